//! The shifts inside the standard library and the JDK whose effect is known. `tools/referee harmless` runs both callees
//! of each that is listed as harmless.

use super::Grade::{self, Dangerous, Harmless};
use crate::decl::{Callable, CallableKind, Origin};
use crate::finding::Ground;
use crate::identity::Identity;
use crate::name::ClassId;
use crate::types::Type;
use crate::view::Lookup;

const PRIMITIVES: [&str; 8] = ["Boolean", "Char", "Byte", "Short", "Int", "Long", "Float", "Double"];

/// `StringBuilder`'s members on JS and Wasm that are extensions in common code.
const BUILDER_MEMBERS: [&str; 8] =
    ["appendRange", "clear", "deleteAt", "deleteRange", "insertRange", "set", "setRange", "toCharArray"];

pub fn grade(platform: &Lookup<'_>, old: &Callable, new: &Callable) -> Option<Grade> {
    let [old, new] = [old, new].map(|callee| Standard::of(platform, callee));
    let shift = Shift { identity: Identity::within(platform), old: old?, new: new? };
    let (old, new) = (&shift.old, &shift.new);
    if old.name != new.name || old.params.len() != new.params.len() {
        None
    } else if old.home == new.home {
        shift.grade_wider_overload()
    } else {
        shift.grade_common_counterpart().filter(|_| shift.keeps_parameters(old.params.len()))
    }
}

/// A callee of the platform's own, not a namesake of the project's or of another library. Its aliases are expanded, and
/// a platform type counts as not null.
struct Standard {
    home: Home,
    name: &'static str,
    params: Vec<Type>,
}

/// Classes are given by their ids.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Member,
    Constructor(&'static str),
    Package(&'static str),
    /// With its package, and the class of its receiver, which a type parameter lacks.
    Extension(&'static str, Option<&'static str>),
}

impl Standard {
    fn of(platform: &Lookup<'_>, callee: &Callable) -> Option<Self> {
        let owner = callee.owner.and_then(|owner| platform.actual_class(owner)).map(|info| info.class.id);
        let package = owner.map_or(callee.package.as_str(), ClassId::package);
        let plain = |ty: Type| platform.expand(ty).lower();
        let home = match (callee.kind, owner, callee.receiver) {
            (CallableKind::Constructor, Some(class), _) => Home::Constructor(class.0.as_str()),
            (CallableKind::Function, Some(_), None) => Home::Member,
            (CallableKind::Function, None, None) => Home::Package(package),
            (CallableKind::Function, None, Some(ty)) => {
                Home::Extension(package, plain(ty).class_id().map(|id| id.0.as_str()))
            }
            _ => return None,
        };
        let name = owner
            .filter(|_| callee.kind == CallableKind::Constructor)
            .map_or(callee.name.as_str(), ClassId::short_name);
        let is_standard =
            matches!(callee.origin, Origin::Library(_)) && matches!(package.split('.').next(), Some("kotlin" | "java"));
        is_standard.then(|| Self { home, name, params: callee.params.iter().map(|param| plain(param.ty)).collect() })
    }

    fn takes_only(&self, class: &str) -> bool {
        matches!(self.params[..], [only] if only.class_id().is_some_and(|id| id.0 == class))
    }
}

struct Shift<'r, 'a> {
    identity: Identity<'r, 'a>,
    old: Standard,
    new: Standard,
}

impl Shift<'_, '_> {
    fn grade_wider_overload(&self) -> Option<Grade> {
        Some(match (self.old.name, self.old.home) {
            ("print" | "println", Home::Package("kotlin.io")) if self.widens(&["CharArray"]) => {
                Dangerous(Ground::PrintsIdentity)
            }
            ("print" | "println", Home::Package("kotlin.io")) if self.widens(&PRIMITIVES) => {
                Harmless(Ground::PrintsTheSame)
            }
            (_, Home::Constructor("kotlin/AssertionError" | "java.lang/AssertionError"))
                if self.widens(&PRIMITIVES) || self.widens(&["String"]) =>
            {
                Harmless(Ground::SameMessage)
            }
            ("append" | "insert", Home::Member) if self.widens(&["Byte", "Short"]) => Harmless(Ground::AddsTheSame),
            ("appendLine", Home::Extension("kotlin.text", Some("java.lang/StringBuilder")))
                if self.old.takes_only("java.lang/StringBuilder") && self.new.takes_only("kotlin/CharSequence") =>
            {
                Harmless(Ground::SameEffect)
            }
            _ => return None,
        })
    }

    fn grade_common_counterpart(&self) -> Option<Grade> {
        use Home::{Constructor, Extension, Member, Package};
        Some(match (self.old.name, self.old.home, self.new.home) {
            ("reversed", Member, Extension("kotlin.collections", Some("kotlin.collections/Iterable"))) => {
                Dangerous(Ground::ViewBecomesCopy)
            }
            (
                "removeFirst" | "removeLast",
                Member,
                Extension("kotlin.collections", Some("kotlin.collections/MutableList")),
            ) => Harmless(Ground::RemovesTheSame),
            ("addSuppressed", Member, Extension("kotlin", Some("kotlin/Throwable"))) => {
                Harmless(Ground::SuppressesTheSame)
            }
            ("printStackTrace", Member, Extension("kotlin", Some("kotlin/Throwable")))
            | ("reversed", Member, Extension("kotlin.comparisons", Some("java.util/Comparator")))
            | ("use", Extension("kotlin.io", None), Extension("kotlin", None)) => Harmless(Ground::SameEffect),
            (
                "contentEquals",
                Extension("kotlin.text", Some("kotlin/String")),
                Extension("kotlin.text", Some("kotlin/CharSequence")),
            ) if self.old.takes_only("kotlin/CharSequence") => Harmless(Ground::SameEffect),
            (name, Member, Extension("kotlin.text", Some("kotlin.text/StringBuilder")))
                if BUILDER_MEMBERS.contains(&name) =>
            {
                Harmless(Ground::SameEffect)
            }
            (
                _,
                Constructor("kotlin.coroutines.cancellation/CancellationException"),
                Package("kotlin.coroutines.cancellation"),
            ) => Harmless(Ground::SameMessageAndCause),
            _ => return None,
        })
    }

    /// Whether the first `count` have the same types, but for nullability.
    fn keeps_parameters(&self, count: usize) -> bool {
        let mut pairs = self.old.params.iter().zip(&self.new.params).take(count);
        pairs.all(|(old, new)| self.identity.same_declared_type(old.with_nullable(false), new.with_nullable(false)))
    }

    /// Whether the last parameter goes from one of these classes of the package `kotlin` to `Any?`, and no other changes.
    fn widens(&self, classes: &[&str]) -> bool {
        let Some((last, others)) = self.old.params.split_last() else { return false };
        last.class_id().is_some_and(|id| id.package() == "kotlin" && classes.contains(&id.relative()))
            && self.new.params.last() == Some(&Type::nullable_any())
            && self.keeps_parameters(others.len())
    }
}
