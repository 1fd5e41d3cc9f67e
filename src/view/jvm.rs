//! Where Kotlin's built-in classes and the JDK's meet: extra supertypes and members, and Java's getters. Follows
//! `JvmMappedScope` and `FirSyntheticPropertiesScope`: a built-in class shows some listed members of its Java class,
//! and `getName()` can be read as `name`.

use std::sync::Arc;

use super::jdk_nullability::enhance;
use super::{ClassInfo, Lookup, Member};
use crate::decl::jvm::is_array;
use crate::decl::{self, Callable, CallableKind, Class, Flags, Modality, Visibility};
use crate::name::{ClassId, Name};
use crate::types::{Substitution, Type, TypeArg, TypeKind};
use crate::{class_id, name};

/// The JDK class that a built-in is at run time. A shared source set's built-ins are not mapped, even if it has a JDK.
fn java_counterpart(lookup: &Lookup<'_>, id: ClassId) -> Option<ClassId> {
    lookup.view.jdk.filter(|_| !lookup.view.reads_metadata).and_then(|_| decl::jvm::java_class(id))
}

/// Whether the JDK adds to a built-in.
pub fn is_mapped(lookup: &Lookup<'_>, id: ClassId) -> bool {
    java_counterpart(lookup, id).is_some() || (lookup.view.jdk.is_some() && is_array(id))
}

pub fn extra_supertypes(lookup: &Lookup<'_>, id: ClassId) -> Vec<Type> {
    let serializable = Type::simple(class_id!("java.io/Serializable"));
    if lookup.view.jdk.is_some() && is_array(id) {
        let mapped = (!lookup.view.reads_metadata).then_some(serializable);
        return std::iter::once(Type::simple(class_id!("kotlin/Cloneable"))).chain(mapped).collect();
    }
    let java = java_counterpart(lookup, id).and_then(|java| lookup.header(java));
    java.filter(|java| java.supertypes.contains(&serializable)).map(|_| serializable).into_iter().collect()
}

/// The JDK classes whose type arguments reach their Kotlin supertypes as they are, not as platform types.
pub fn implements_purely(id: ClassId) -> bool {
    match id.package() {
        "java.util" => {
            ["ArrayList", "LinkedList", "HashSet", "TreeSet", "LinkedHashSet", "HashMap", "TreeMap", "LinkedHashMap"]
                .contains(&id.relative())
        }
        "java.util.concurrent" => ["ConcurrentHashMap", "ConcurrentSkipListMap"].contains(&id.relative()),
        _ => false,
    }
}

/// Gives a Java member the types of the Kotlin member behind it, where a class is known to implement that one.
pub fn purify(member: &mut Member) {
    member.bindings = member.bindings.map(rigid);
    if member.is_from_java && !member.callable.flags.contains(Flags::JAVA) {
        member.callable = Arc::new(member.callable.map_types(rigid));
    }
}

/// The type with `T` for every `T!`.
pub fn rigid(ty: Type) -> Type {
    match ty.lower().kind() {
        TypeKind::Param(_) => ty.lower(),
        _ => ty.map_parts(&mut rigid),
    }
}

/// The JDK's methods that Kotlin code may call on a built-in.
fn visible_jdk_methods(id: ClassId) -> &'static [&'static str] {
    match id.0.as_str() {
        "kotlin/CharSequence" => &["chars", "codePoints"],
        "kotlin/Throwable" => &[
            "getStackTrace",
            "setStackTrace",
            "fillInStackTrace",
            "getLocalizedMessage",
            "printStackTrace",
            "initCause",
            "getSuppressed",
            "addSuppressed",
        ],
        "kotlin.collections/Iterator" => &["forEachRemaining"],
        "kotlin.collections/Iterable" => &["forEach", "spliterator"],
        "kotlin.collections/Collection" => &["spliterator", "stream", "parallelStream"],
        "kotlin.collections/MutableCollection" => &["removeIf"],
        "kotlin.collections/MutableList" => &["replaceAll", "addFirst", "addLast", "removeFirst", "removeLast"],
        "kotlin.collections/Map" => &["getOrDefault", "forEach"],
        "kotlin.collections/MutableMap" => {
            &["replaceAll", "merge", "compute", "computeIfAbsent", "computeIfPresent", "putIfAbsent", "replace"]
        }
        _ => &[],
    }
}

/// The names that the JDK's methods and the getters among all `declared` ones add to a class.
pub fn added_names(class: &Class, declared: &[Name]) -> Vec<Name> {
    let methods = visible_jdk_methods(class.id).iter().map(|method| Name::from(method)).chain([name!("clone")]);
    let mut names: Vec<Name> = methods.collect();
    for suffix in [declared, &names].concat().iter().filter_map(|name| name.as_str().strip_prefix("get")) {
        // `getURLPath` is `urlPath`, and `getURL` is `url`.
        let capitals = suffix.find(|letter: char| !letter.is_ascii_uppercase()).unwrap_or(suffix.len());
        let lowered = |length: usize| Name::from(&(suffix[..length].to_ascii_lowercase() + &suffix[length..]));
        names.extend([capitals.min(1), capitals.saturating_sub(1), capitals].map(lowered));
    }
    names
}

/// Adds the JDK's methods to a built-in, or shows a Java class's methods as the Kotlin members that they override.
pub fn adjust_declared<'a>(
    lookup: &'a Lookup<'a>,
    info: &ClassInfo,
    name: Name,
    declared: &mut Vec<Member>,
    inherited: &mut Vec<Member>,
) {
    if info.class.flags.contains(Flags::JAVA) {
        let is_function = |member: &Member| member.callable.kind == CallableKind::Function;
        declared.iter_mut().filter(|it| is_function(it)).for_each(|it| enhance(info, &mut it.callable));
        // A method overrides its Java base even if Kotlin then knows it in another shape.
        inherited.retain(|base| {
            let overrides =
                |own: &Member| is_function(own) && own.has_signature_of(base) && is_reshaped(lookup, info, own);
            let is_due = base.callable.flags.contains(Flags::JAVA) && base.callable.modality == Modality::Abstract;
            !(is_due && declared.iter().any(overrides))
        });
        inherited.iter_mut().for_each(|base| take_renamed_implementation(lookup, &info.class, base));
        declared.retain_mut(|member| {
            member.callable.kind != CallableKind::Function
                || member.callable.flags.contains(Flags::STATIC)
                || (!is_renamed(lookup, info, &member.callable) && stands_beside_kotlin(member, inherited))
        });
    } else if name == name!("clone") && is_array(info.class.id) {
        declared
            .push(Arc::new(info.class.synthetic_member(CallableKind::Function, name, info.shape.own_type())).into());
    } else if declared.is_empty()
        && visible_jdk_methods(info.class.id).contains(&name.as_str())
        && let Some(java) = java_counterpart(lookup, info.class.id).and_then(|java| lookup.header(java))
    {
        let own: Vec<TypeArg> =
            info.shape.params.iter().map(|decl| TypeArg::invariant(Type::param(decl.param))).collect();
        let bindings = Substitution::new(&java.type_params, &own);
        let methods = lookup.declared(java, name).into_iter().filter(|method| method.visibility == Visibility::Public);
        declared.extend(methods.map(|method| {
            let mut method = Callable { owner: Some(info.class.id), ..Callable::clone(&method) };
            // These count as members of Kotlin's list, which a Java class then overrides.
            method.flags.set(Flags::JAVA, !name.ends_with("First") && !name.ends_with("Last"));
            let mut method = Arc::new(method);
            enhance(info, &mut method);
            Member { bindings: bindings.clone(), ..method.into() }
        }));
    }
}

fn is_reshaped<'a>(lookup: &'a Lookup<'a>, info: &ClassInfo, member: &Member) -> bool {
    let takes_any = member.callable.params.first().is_some_and(|first| first.ty.lower() == Type::any());
    is_renamed(lookup, info, &member.callable)
        || (takes_any && info.shape.ancestor(class_id!("kotlin.collections/Map")).is_some())
}

/// A Kotlin member is implemented by the method that Java has for it, as `keys` is by `keySet()`.
fn take_renamed_implementation(lookup: &Lookup<'_>, class: &Class, base: &mut Member) {
    let (own, name) = (&base.callable, base.callable.name);
    if own.modality != Modality::Abstract || own.flags.contains(Flags::JAVA) {
        return;
    }
    let java_name = match name.as_str() {
        "size" | "length" | "values" => name,
        "keys" => name!("keySet"),
        "entries" => name!("entrySet"),
        "get" => name!("charAt"),
        "removeAt" => name!("remove"),
        _ if own.kind == CallableKind::Property => format!("get{}", capitalized(&name)).as_str().into(),
        other => match other.strip_prefix("to") {
            Some(number) => format!("{}Value", decapitalized(number)).as_str().into(),
            None => return,
        },
    };
    let implements = |method: &&Arc<Callable>| {
        method.kind == CallableKind::Function
            && method.modality != Modality::Abstract
            && method.params.iter().map(|it| it.ty).eq(own.params.iter().map(|it| it.ty))
    };
    if let Some(method) = lookup.declared(class, java_name).iter().find(implements) {
        base.callable = Arc::new(Callable { owner: Some(class.id), modality: method.modality, ..Callable::clone(own) });
    }
}

/// Whether Kotlin knows this Java method as a property or under another name.
fn is_renamed<'a>(lookup: &'a Lookup<'a>, info: &ClassInfo, method: &Callable) -> bool {
    let takes_index = matches!(&method.params[..], [only] if only.ty == Type::int());
    let kotlin_name = match (method.name.as_str(), method.params.is_empty()) {
        ("size" | "length" | "values" | "name" | "ordinal", true) => method.name,
        ("keySet", true) => name!("keys"),
        ("entrySet", true) => name!("entries"),
        ("charAt", _) if takes_index => name!("get"),
        ("remove", _) if takes_index => name!("removeAt"),
        (other, true) => match (other.strip_suffix("Value"), other.strip_prefix("get")) {
            (_, Some(property)) => decapitalized(property),
            (Some(number), _) => format!("to{}", capitalized(number)).as_str().into(),
            _ => return false,
        },
        _ => return false,
    };
    lookup.inherited(info, kotlin_name).iter().any(|base| {
        !base.callable.flags.contains(Flags::JAVA)
            && (base.callable.kind == CallableKind::Property || kotlin_name != method.name)
    })
}

/// A Java method that overrides a Kotlin one has the Kotlin signature. It stays only to narrow the return type.
fn stands_beside_kotlin(member: &mut Member, inherited: &[Member]) -> bool {
    let method = member.callable.clone();
    let is_erased =
        |ty: Type| ty.lower() == Type::any() || ty.as_class().is_some_and(|class| class.args[..] == [TypeArg::Star]);
    let base = inherited.iter().find(|base| {
        let is_collection = base.callable.package == name!("kotlin.collections");
        let erases = is_collection
            && base.callable.params.len() == method.params.len()
            && method.params.first().is_some_and(|first| is_erased(first.ty));
        !base.callable.flags.contains(Flags::JAVA)
            && base.callable.kind == CallableKind::Function
            && (erases || member.has_signature_of(base))
    });
    let Some(base) = base else { return true };
    let mut enhanced = base.callable.map_types(|ty| base.bindings.apply(ty));
    if let (Some(own), Some(wanted)) = (method.returns, enhanced.returns)
        && own.class_id().is_some()
        && own.class_id() != wanted.class_id()
    {
        enhanced.returns = Some(own.lower().nullable_like(wanted));
    }
    let Callable { owner, modality, origin, visibility, .. } = *method;
    member.callable = Arc::new(Callable { owner, modality, origin, visibility, ..enhanced });
    true
}

/// The property that `getName()` or `isName()` stands for.
pub fn synthetic_property<'a>(lookup: &'a Lookup<'a>, class: ClassId, name: Name) -> Option<Member> {
    let after_is = name.strip_prefix("is").filter(|rest| rest.starts_with(|first: char| !first.is_lowercase()));
    if !name.starts_with(char::is_lowercase) || name.starts_with("get") && name[3..].starts_with(char::is_uppercase) {
        return None;
    }
    let first_word = name.find(|letter: char| !letter.is_ascii_lowercase()).unwrap_or(name.len());
    let suffixes = [capitalized(&name), name[..first_word].to_ascii_uppercase() + &name[first_word..]];
    let accessors = |prefix: &str, suffix: &str| lookup.members(class, [prefix, suffix].concat().as_str().into());
    let is_getter = |member: &&Member| {
        let method = &member.callable;
        member.is_from_java
            && method.kind == CallableKind::Function
            && method.params.is_empty()
            && method.type_params.is_empty()
            && method.returns != Some(Type::unit())
            && !method.flags.contains(Flags::STATIC)
    };
    let own;
    let (getter, suffix) = match after_is {
        Some(rest) => {
            let info = lookup.class(class)?;
            own = lookup
                .declared(&info.class, name)
                .into_iter()
                .map(Member::from)
                .chain(lookup.inherited(info, name))
                .collect::<Vec<_>>();
            (own.iter().find(is_getter)?, rest)
        }
        None => suffixes
            .iter()
            .find_map(|suffix| Some((accessors("get", suffix).iter().find(is_getter)?, suffix.as_str())))?,
    };
    let has_setter = accessors("set", suffix).iter().any(|setter| setter.callable.params.len() == 1);
    let flags = Flags::COMPUTED | if has_setter { Flags::VAR } else { Flags::empty() };
    let property = Callable { kind: CallableKind::Property, name, flags, ..Callable::clone(&getter.callable) };
    Some(Member { callable: Arc::new(property), is_synthetic: true, ..getter.clone() })
}

fn capitalized(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

fn decapitalized(word: &str) -> Name {
    let mut letters = word.chars();
    letters
        .next()
        .map(|first| first.to_ascii_lowercase())
        .into_iter()
        .chain(letters)
        .collect::<String>()
        .as_str()
        .into()
}
