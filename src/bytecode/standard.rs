//! The methods of the JDK and of Kotlin's runtime that the comparison knows by name.

use super::Symbol;

const INTRINSICS: &str = "kotlin/jvm/internal/Intrinsics";
const BOXES: [&str; 9] = ["Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float", "Double", "Number"];

/// The classes that `expect` classes of the standard library are aliases of, apart from exceptions.
const ALIASED: [&str; 9] = [
    "java/lang/Appendable",
    "java/lang/AutoCloseable",
    "java/lang/StringBuilder",
    "java/util/ArrayList",
    COMPARATOR,
    "java/util/HashMap",
    "java/util/HashSet",
    "java/util/LinkedHashMap",
    "java/util/LinkedHashSet",
];
const VIEWS: [&str; 6] = [
    "java/util/Collection",
    "java/util/Iterator",
    "java/util/List",
    "java/util/ListIterator",
    "java/util/Map$Entry",
    "java/util/Set",
];
pub const COMPARATOR: &str = "java/util/Comparator";

/// Java promises nothing about null, so the compiler checks the result when it sees the Java method. These methods
/// keep what their common declarations in the standard library promise, so that check never fails.
/// The same holds for the views and iterators that they give out.
pub fn keeps_contract(owner: &str, method: &Symbol, follows_standard_value: bool) -> bool {
    let is_on_view = follows_standard_value && VIEWS.contains(&owner) && method.descriptor.starts_with("()");
    ALIASED.contains(&owner) || is_on_view || (method.name == "toString" && method.descriptor == "()Ljava/lang/String;")
}

pub fn is_null_check(owner: &str, method: &Symbol) -> bool {
    owner == INTRINSICS && method.name.starts_with("checkNotNull")
}

pub fn is_boxing(owner: &str, method: &Symbol) -> bool {
    let wraps = method.name == "valueOf" && method.descriptor.find(')') == Some(2);
    let unwraps = method.name.ends_with("Value") && method.descriptor.starts_with("()");
    (is_box(owner) && (wraps || unwraps))
        || owner == "kotlin/coroutines/jvm/internal/Boxing"
        || matches!(method.name.as_str(), "box-impl" | "unbox-impl")
}

/// `listOf` and its like never show the class of the array that holds their arguments.
pub fn only_reads_varargs(owner: &str, method: &Symbol) -> bool {
    (owner.starts_with("kotlin/collections/") || owner.starts_with("kotlin/sequences/"))
        && (method.name.ends_with("Of") || method.name.ends_with("OfNotNull"))
        && method.descriptor.starts_with("([Ljava/lang/Object;)")
}

/// Whether it is pushed depends on how a call without a result is laid out. A value that it replaces shows by itself.
pub fn is_unit(owner: &str, field: &Symbol) -> bool {
    owner == "kotlin/Unit" && field.name == "INSTANCE"
}

/// It gives what the box's own `hashCode` does.
pub fn hashes_primitive(owner: &str, method: &Symbol) -> bool {
    is_box(owner) && method.name == "hashCode"
}

fn is_box(class: &str) -> bool {
    class.strip_prefix("java/lang/").is_some_and(|class| BOXES.contains(&class))
}

pub fn compares_longs(owner: &str, method: &Symbol) -> bool {
    owner == INTRINSICS && method.name == "compare" && method.descriptor == "(JJ)I"
}
