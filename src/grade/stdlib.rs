//! The shifts inside the standard library and the JDK whose effect is known. `tools/referee harmless` runs both callees
//! of each that is listed as the same.

use crate::decl::{Callable, Origin};
use crate::view::Lookup;

pub enum Known {
    Same(&'static str),
    Differs(&'static str),
}

const PRIMITIVES: [&str; 8] = ["Boolean", "Char", "Byte", "Short", "Int", "Long", "Float", "Double"];

/// `StringBuilder`'s members on JS and Wasm that are extensions in common code.
const BUILDER_MEMBERS: [&str; 8] =
    ["appendRange", "clear", "deleteAt", "deleteRange", "insertRange", "set", "setRange", "toCharArray"];

/// Whether the callee is the platform's own, not a namesake of the project's or of another library.
pub fn declares(platform: &Lookup<'_>, callee: &Callable) -> bool {
    let package = callee
        .owner
        .and_then(|owner| platform.actual_class(owner))
        .map_or(callee.package.as_str(), |info| info.class.id.package());
    matches!(callee.origin, Origin::Library(_)) && matches!(package.split('.').next(), Some("kotlin" | "java"))
}

/// The callees are given as `facts` prints them.
pub fn known(old: &str, new: &str) -> Option<Known> {
    let short = |callee: &str| {
        callee.replace('!', "").replace("kotlin.collections.", "").replace("java.lang.", "").replace("kotlin.", "")
    };
    let (old, new) = (short(old), short(new));
    let widens = |types: &[&str]| {
        types
            .iter()
            .any(|ty| old.strip_suffix(&format!("{ty})")).is_some_and(|rest| new.strip_suffix("Any?)") == Some(rest)))
    };
    let is_print = old.starts_with("io print");
    let as_extension =
        |receiver: &str| old.strip_prefix("member ").filter(|member| new.strip_prefix(receiver) == Some(member));
    Some(match (old.as_str(), new.as_str()) {
        _ if is_print && widens(&["CharArray"]) => {
            Known::Differs("The new callee prints the array's identity, not its characters.")
        }
        ("member reversed()", "collections Iterable<T>.reversed()") => Known::Differs("A live view becomes a copy."),
        _ if is_print && widens(&PRIMITIVES) => Known::Same("Both print the same text."),
        _ if old.starts_with("constructor AssertionError(") && (widens(&PRIMITIVES) || widens(&["String?"])) => {
            Known::Same("Both give the same message.")
        }
        _ if (old.starts_with("member append(") || old.starts_with("member insert(")) && widens(&["Byte", "Short"]) => {
            Known::Same("Both add the same text.")
        }
        ("member removeFirst()" | "member removeLast()", _)
            if as_extension("collections MutableList<T>.").is_some() =>
        {
            Known::Same(
                "Both remove the same element, and the new callee also runs on older Android versions and JDKs.",
            )
        }
        ("member printStackTrace()", "kotlin Throwable.printStackTrace()") => SAME_EFFECT,
        ("member addSuppressed(Throwable)", "kotlin Throwable.addSuppressed(Throwable)") => {
            Known::Same("Both add the exception. Adding one to itself, which throws today, is ignored.")
        }
        _ if as_extension("text text.StringBuilder.")
            .is_some_and(|member| member.split('(').next().is_some_and(|name| BUILDER_MEMBERS.contains(&name))) =>
        {
            SAME_EFFECT
        }
        ("member reversed()", "comparisons java.util.Comparator<T>.reversed()")
        | ("io T.use(Function1<T, T>)", "kotlin T.use(Function1<T, T>)")
        | ("text String.contentEquals(CharSequence)", "text CharSequence?.contentEquals(CharSequence?)")
        | ("text StringBuilder.appendLine(StringBuilder?)", "text StringBuilder.appendLine(CharSequence?)") => {
            SAME_EFFECT
        }
        _ if old.strip_prefix("constructor coroutines.cancellation.")
            == Some(new.strip_prefix("coroutines.cancellation ")?) =>
        {
            Known::Same("Both give the same message and cause.")
        }
        _ => return None,
    })
}

const SAME_EFFECT: Known = Known::Same("Both are the standard library's, and have the same effect.");
