//! What the compiler knows of null in some methods of the JDK, which have no annotations. Follows
//! `PREDEFINED_FUNCTION_ENHANCEMENT_INFO_BY_SIGNATURE`. A Java method that overrides one of them has the same types.

use std::sync::Arc;

use super::ClassInfo;
use crate::decl::Callable;
use crate::decl::jvm::{self, Nullability};
use crate::types::{Type, TypeArg, TypeKind};

/// The class, the method, its parameters and its result. A type has a mark for itself and one for each argument: `.` as
/// it is written, `?` nullable, and `!` never null. Without marks it stays as it is.
const KNOWN: [(&str, &str, &[&str], &str); 40] = [
    ("java.lang/Iterable", "spliterator", &[], ".."),
    ("java.lang.ref/Reference", "get", &[], "?"),
    ("java.util/Collection", "parallelStream", &[], ".."),
    ("java.util/Collection", "removeIf", &[".."], ""),
    ("java.util/Collection", "stream", &[], ".."),
    ("java.util/Iterator", "forEachRemaining", &[".."], ""),
    ("java.util/LinkedHashMap", "putFirst", &[".", "."], "?"),
    ("java.util/LinkedHashMap", "putLast", &[".", "."], "?"),
    ("java.util/LinkedHashSet", "addFirst", &["."], ""),
    ("java.util/LinkedHashSet", "addLast", &["."], ""),
    ("java.util/LinkedHashSet", "getFirst", &[], "."),
    ("java.util/LinkedHashSet", "getLast", &[], "."),
    ("java.util/LinkedHashSet", "removeFirst", &[], "."),
    ("java.util/LinkedHashSet", "removeLast", &[], "."),
    ("java.util/List", "addFirst", &["."], ""),
    ("java.util/List", "addLast", &["."], ""),
    ("java.util/List", "removeFirst", &[], "."),
    ("java.util/List", "removeLast", &[], "."),
    ("java.util/List", "replaceAll", &[".."], ""),
    ("java.util/Map", "compute", &[".", "..??"], "?"),
    ("java.util/Map", "computeIfAbsent", &[".", "..."], "."),
    ("java.util/Map", "computeIfPresent", &[".", "..!?"], "?"),
    ("java.util/Map", "forEach", &["..."], ""),
    ("java.util/Map", "merge", &[".", "!", ".!!?"], "?"),
    ("java.util/Map", "putIfAbsent", &[".", "."], "?"),
    ("java.util/Map", "replace", &[".", "."], "?"),
    ("java.util/Map", "replace", &[".", ".", "."], ""),
    ("java.util/Map", "replaceAll", &["...."], ""),
    ("java.util/Optional", "empty", &[], ".!"),
    ("java.util/Optional", "get", &[], "!"),
    ("java.util/Optional", "ifPresent", &[".!"], ""),
    ("java.util/Optional", "of", &["!"], ".!"),
    ("java.util/Optional", "ofNullable", &["?"], ".!"),
    ("java.util.function/BiConsumer", "accept", &[".", "."], ""),
    ("java.util.function/BiFunction", "apply", &[".", "."], "."),
    ("java.util.function/BiPredicate", "test", &[".", "."], ""),
    ("java.util.function/Consumer", "accept", &["."], ""),
    ("java.util.function/Function", "apply", &["."], "."),
    ("java.util.function/Predicate", "test", &["."], ""),
    ("java.util.function/Supplier", "get", &[], "."),
];

/// `method` is declared in Java, by the class or by the JDK's counterpart of it.
pub fn enhance(class: &ClassInfo, method: &mut Arc<Callable>) {
    let extends =
        |base: &str| class.shape.ancestors.iter().any(|(id, _)| jvm::java_class(*id).unwrap_or(*id).0 == base);
    let known = KNOWN
        .iter()
        .find(|(base, name, params, _)| method.name == *name && method.params.len() == params.len() && extends(base));
    if let Some((.., params, result)) = known {
        let method = Arc::make_mut(method);
        method.params.iter_mut().zip(*params).for_each(|(param, marks)| param.ty = marked(param.ty, marks));
        method.returns = method.returns.map(|ty| marked(ty, result));
    }
}

fn marked(ty: Type, marks: &str) -> Type {
    let Some((own, mut rest)) = marks.split_at_checked(1) else { return ty };
    let ty = match (own, ty.lower().kind()) {
        // An annotation has decided it, or it is a primitive of an overload.
        _ if ty.lower() == ty => ty,
        ("?", _) => ty.with_nullable(true),
        (".", TypeKind::Param(_)) => ty.lower(),
        _ => jvm::with_nullability(ty, Nullability::NotNull),
    };
    let TypeKind::Class(class) = ty.kind() else { return ty };
    ty.with_args(class, |arg| {
        let own;
        (own, rest) = rest.split_at_checked(1).unwrap_or_default();
        if let TypeArg::Type(variance, ty) = arg { TypeArg::Type(variance, marked(ty, own)) } else { arg }
    })
}
