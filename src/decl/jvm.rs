//! How Java's types appear in Kotlin. Class files and Java sources share these rules.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::class_id;
use crate::name::{ClassId, Name};
use crate::types::{Args, Type, TypeArg, TypeKind, Variance};

/// The keyword, the descriptor, the box and the Kotlin class of each primitive type.
const PRIMITIVES: [(&str, char, &str, &str); 8] = [
    ("boolean", 'Z', "Boolean", "Boolean"),
    ("byte", 'B', "Byte", "Byte"),
    ("char", 'C', "Character", "Char"),
    ("short", 'S', "Short", "Short"),
    ("int", 'I', "Integer", "Int"),
    ("long", 'J', "Long", "Long"),
    ("float", 'F', "Float", "Float"),
    ("double", 'D', "Double", "Double"),
];

/// The other classes with one Kotlin form: Java's id, the name in `kotlin`, and the number of type parameters.
const CLASSES: [(&str, &str, usize); 9] = [
    ("java.lang/Object", "Any", 0),
    ("java.lang/String", "String", 0),
    ("java.lang/CharSequence", "CharSequence", 0),
    ("java.lang/Throwable", "Throwable", 0),
    ("java.lang/Cloneable", "Cloneable", 0),
    ("java.lang/Number", "Number", 0),
    ("java.lang/Comparable", "Comparable", 1),
    ("java.lang/Enum", "Enum", 1),
    ("java.lang.annotation/Annotation", "Annotation", 0),
];

/// Java's id, the read-only and the mutable name in `kotlin.collections`, and the number of type parameters.
const COLLECTIONS: [(&str, &str, &str, usize); 8] = [
    ("java.lang/Iterable", "Iterable", "MutableIterable", 1),
    ("java.util/Iterator", "Iterator", "MutableIterator", 1),
    ("java.util/ListIterator", "ListIterator", "MutableListIterator", 1),
    ("java.util/Collection", "Collection", "MutableCollection", 1),
    ("java.util/List", "List", "MutableList", 1),
    ("java.util/Set", "Set", "MutableSet", 1),
    ("java.util/Map", "Map", "MutableMap", 2),
    ("java.util/Map.Entry", "Map.Entry", "MutableMap.MutableEntry", 2),
];

#[derive(Clone, Copy)]
struct Mapped {
    read_only: ClassId,
    mutable: Option<ClassId>,
    arity: usize,
}

static TO_KOTLIN: LazyLock<FxHashMap<ClassId, Mapped>> = LazyLock::new(|| {
    let single = |name, arity| Mapped { read_only: ClassId::new("kotlin", name), mutable: None, arity };
    let collection = |name| ClassId::new("kotlin.collections", name);
    let boxes = PRIMITIVES.map(|(_, _, java, kotlin)| (ClassId::new("java.lang", java), single(kotlin, 0)));
    let classes = CLASSES.map(|(java, kotlin, arity)| (ClassId(java.into()), single(kotlin, arity)));
    let collections = COLLECTIONS.map(|(java, read_only, mutable, arity)| {
        (ClassId(java.into()), Mapped { read_only: collection(read_only), mutable: Some(collection(mutable)), arity })
    });
    boxes.into_iter().chain(classes).chain(collections).collect()
});

static TO_JAVA: LazyLock<FxHashMap<ClassId, ClassId>> = LazyLock::new(|| {
    let forms = |mapped: &Mapped| [Some(mapped.read_only), mapped.mutable].into_iter().flatten();
    TO_KOTLIN.iter().flat_map(|(&java, mapped)| forms(mapped).map(move |kotlin| (kotlin, java))).collect()
});

/// The Kotlin class that stands for a Java class, and its mutable form if it is a collection.
pub fn kotlin_class(java: ClassId) -> Option<(ClassId, Option<ClassId>)> {
    TO_KOTLIN.get(&java).map(|mapped| (mapped.read_only, mapped.mutable))
}

/// The inverse of [`kotlin_class`].
pub fn java_class(kotlin: ClassId) -> Option<ClassId> {
    TO_JAVA.get(&kotlin).copied()
}

/// The number of type parameters of a mapped Java class.
pub fn mapped_arity(java: ClassId) -> Option<usize> {
    TO_KOTLIN.get(&java).map(|mapped| mapped.arity)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nullability {
    Unknown,
    NotNull,
    Nullable,
}

/// What annotations say of a Java type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Qualifiers {
    pub nullability: Option<Nullability>,
    pub is_mutable: Option<bool>,
}

impl Qualifiers {
    pub const NOT_NULL: Self = Self { nullability: Some(Nullability::NotNull), is_mutable: None };

    /// `when` gives the name of the annotation's first enum argument. `Unmodifiable` is enforced from Kotlin 2.5 on.
    pub fn of(annotation: ClassId, when: impl FnOnce() -> Option<Name>) -> Self {
        let when = (annotation == class_id!("javax.annotation/Nonnull")).then(when).flatten();
        let nullability = match when.as_deref() {
            Some("MAYBE" | "NEVER") => Some(Nullability::Nullable),
            Some("UNKNOWN") => Some(Nullability::Unknown),
            _ => nullability(annotation),
        };
        let is_mutable = match (annotation.package(), annotation.relative()) {
            ("org.jetbrains.annotations" | "kotlin.annotations.jvm", "Mutable") => Some(true),
            ("org.jetbrains.annotations" | "kotlin.annotations.jvm", "ReadOnly")
            | ("org.jetbrains.annotations", "Unmodifiable" | "UnmodifiableView") => Some(false),
            _ => None,
        };
        Self { nullability, is_mutable }
    }

    pub fn or(self, other: Self) -> Self {
        Self { nullability: self.nullability.or(other.nullability), is_mutable: self.is_mutable.or(other.is_mutable) }
    }

    /// Makes `(Mutable)List<T>!` a `List<T>!` or a `MutableList<T>!`.
    pub fn settle_mutability(self, ty: Type) -> Type {
        let (lower, upper) = (ty.lower(), ty.upper());
        let Some(is_mutable) = self.is_mutable.filter(|_| lower.class_id() != upper.class_id()) else { return ty };
        let kept = if is_mutable { lower } else { upper };
        Type::flexible(kept.with_nullable(lower.is_marked_nullable()), kept.with_nullable(upper.is_marked_nullable()))
    }
}

/// What an annotation says of a Java type, if the compiler enforces it. The names are those of `JvmAnnotationNames.kt`
/// that `JavaNullabilityAnnotationSettings.kt` makes strict; `RecentlyNullable` and its twin only cause warnings.
pub fn nullability(annotation: ClassId) -> Option<Nullability> {
    let (not_null, nullable): (&[&str], &[&str]) = match annotation.package() {
        "org.jetbrains.annotations" => (&["NotNull"], &["Nullable"]),
        "org.jspecify.annotations"
        | "androidx.annotation"
        | "android.annotation"
        | "android.support.annotation"
        | "com.android.annotations"
        | "org.checkerframework.checker.nullness.qual"
        | "org.eclipse.jdt.annotation"
        | "io.reactivex.annotations"
        | "io.reactivex.rxjava3.annotations" => (&["NonNull"], &["Nullable"]),
        "org.checkerframework.checker.nullness.compatqual" => (&["NonNullDecl"], &["NullableDecl"]),
        "edu.umd.cs.findbugs.annotations" => (&["NonNull"], &["Nullable", "CheckForNull", "PossiblyNull"]),
        "javax.annotation" => (&["Nonnull"], &["Nullable", "CheckForNull"]),
        "jakarta.annotation" => (&["Nonnull"], &["Nullable"]),
        "org.jspecify.nullness" | "io.vertx.codegen.annotations" => (&[], &["Nullable"]),
        "lombok" => (&["NonNull"], &[]),
        _ => return None,
    };
    let name = annotation.relative();
    not_null
        .contains(&name)
        .then_some(Nullability::NotNull)
        .or(nullable.contains(&name).then_some(Nullability::Nullable))
}

/// A use of a Java class. `List<T>` becomes `(Mutable)List<T>!`.
pub fn reference_type(java: ClassId, args: Args, n: Nullability) -> Type {
    let (read_only, mutable) = kotlin_class(java).unwrap_or((java, None));
    let lower = mutable.unwrap_or(read_only);
    // Nothing useful can be read from `List<? super T>`, so the compiler takes it to be mutable.
    let only_written = matches!(args.last(), Some(TypeArg::Type(Variance::In, _)))
        && !matches!(java.relative(), "Iterable" | "Iterator");
    let upper = if only_written { lower } else { read_only };
    between(Type::class(lower, args.clone()), Type::class(upper, args), n)
}

/// A Java class in an `extends` or `implements` clause.
pub fn supertype(java: ClassId, args: Args) -> Type {
    Type::class(kotlin_class(java).map_or(java, |(read_only, mutable)| mutable.unwrap_or(read_only)), args)
}

/// `IntArray!` for an element that [`primitive`] made, else `Array<(out) T!>!`.
pub fn array_type(element: Type, n: Nullability) -> Type {
    match element.kind() {
        TypeKind::Class(class) if !element.is_marked_nullable() && descriptor_of(class.id).is_some() => {
            with_nullability(Type::simple(ClassId::new("kotlin", &[class.id.relative(), "Array"].concat())), n)
        }
        _ => object_array_type(element, n),
    }
}

/// An array of references, also when they are boxes that cannot be null.
pub fn object_array_type(element: Type, n: Nullability) -> Type {
    let array = |variance| Type::class(class_id!("kotlin/Array"), [TypeArg::Type(variance, element)]);
    between(array(Variance::Invariant), array(Variance::Out), n)
}

/// The type of an annotation's element, which is never null.
pub fn element_type(java: Type) -> Type {
    let ty = java.lower().with_nullable(false).map_parts(&mut element_type);
    match ty.as_class() {
        Some(class) if class.id == class_id!("java.lang/Class") => {
            Type::class(class_id!("kotlin.reflect/KClass"), class.args.iter().copied())
        }
        _ => ty,
    }
}

/// `T!`, `T & Any` or `T?` for a type parameter, and likewise for any other type.
pub fn with_nullability(ty: Type, n: Nullability) -> Type {
    match (ty.lower().kind(), n) {
        (TypeKind::Param(_), Nullability::NotNull) => {
            Type::new(TypeKind::DefinitelyNotNull(ty.lower().with_nullable(false)), false)
        }
        _ => between(ty.lower(), ty.upper(), n),
    }
}

fn between(lower: Type, upper: Type, n: Nullability) -> Type {
    Type::flexible(lower.with_nullable(n == Nullability::Nullable), upper.with_nullable(n != Nullability::NotNull))
}

/// The type that a keyword such as `int` or `void` names.
pub fn primitive(keyword: &str) -> Option<Type> {
    let descriptor = if keyword == "void" { 'V' } else { PRIMITIVES.iter().find(|row| row.0 == keyword)?.1 };
    primitive_of_descriptor(descriptor)
}

/// The type that a descriptor such as `I` or `V` names.
pub fn primitive_of_descriptor(descriptor: char) -> Option<Type> {
    let name = if descriptor == 'V' { "Unit" } else { PRIMITIVES.iter().find(|row| row.1 == descriptor)?.3 };
    Some(Type::simple(ClassId::new("kotlin", name)))
}

/// Whether it is `Array` or an array of one of the eight primitive classes.
pub fn is_array(id: ClassId) -> bool {
    let element = id.0.as_str().strip_prefix("kotlin/").and_then(|name| name.strip_suffix("Array"));
    element.is_some_and(|element| element.is_empty() || PRIMITIVES.iter().any(|row| row.3 == element))
}

/// The descriptor of one of Kotlin's eight primitive classes.
pub fn descriptor_of(kotlin: ClassId) -> Option<char> {
    let name = kotlin.0.as_str().strip_prefix("kotlin/")?;
    PRIMITIVES.iter().find(|row| row.3 == name).map(|row| row.1)
}

/// Whether a Java instance method can be called as an operator. Java has no modifier for it, so the shape decides.
pub fn is_operator(name: &str, params: usize, has_vararg: bool) -> bool {
    match name {
        "invoke" => true,
        "get" => params >= 1,
        "set" => params >= 2 && !has_vararg,
        "getValue" => params >= 2 && !has_vararg,
        "setValue" => params >= 3 && !has_vararg,
        "provideDelegate" => params == 2 && !has_vararg,
        "iterator" | "next" | "hasNext" | "inc" | "dec" | "not" | "unaryPlus" | "unaryMinus" => params == 0,
        "equals" | "compareTo" | "contains" | "rangeTo" | "rangeUntil" | "plus" | "minus" | "times" | "div" | "rem"
        | "plusAssign" | "minusAssign" | "timesAssign" | "divAssign" | "remAssign" => params == 1 && !has_vararg,
        _ => params == 0 && name.strip_prefix("component").is_some_and(|number| number.parse::<u32>().is_ok()),
    }
}
