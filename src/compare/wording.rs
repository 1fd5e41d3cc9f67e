//! The sentences for silent changes and doubts.

use itertools::Itertools;

use super::{Effect, Subject, Why};
use crate::decl::CallableKind;
use crate::decl::annotations::Targets;
use crate::types::Gap;

impl Subject {
    pub(super) fn message(&self) -> String {
        let what = match self {
            Self::Error(_) => "it fails".to_owned(),
            Self::Shift { old, .. } => {
                let class = old.owner.filter(|_| old.kind == CallableKind::Constructor);
                format!("`{}` resolves to another declaration", class.map_or(old.name.as_str(), |it| it.short_name()))
            }
            Self::Receiver(callee) => format!("`{}` is called on another implicit receiver", callee.name),
            Self::Link { old, .. } => format!("`{}` is linked to a platform twin", old.name),
            Self::Class { old, new } => {
                format!("this name means `{}` instead of `{}`", new.qualified_name(), old.qualified_name())
            }
            Self::Type { name, before, after, exposure, .. } => {
                let subject = if exposure.is_some() { "the type" } else { "the reified type argument" };
                format!("{subject} of `{name}` changes from `{before}` to `{after}`")
            }
            Self::Effect(effect) => effect.message(),
        };
        format!("with the flag, {what}")
    }
}

impl Effect {
    fn message(&self) -> String {
        match self {
            Self::Comparison { is_order, operand, primitive, is_lost } => {
                let method = if *is_order { "compareTo" } else { "equals" };
                let [method, number] = [format!("by `{method}`"), format!("as a `{}` number", primitive.relative())];
                let (before, after) = if *is_lost { (number, method) } else { (method, number) };
                format!("a `{operand}` is compared {after} instead of {before}")
            }
            Self::Hash { property, is_lost, .. } => {
                let (before, after) = if *is_lost { ("elements", "identity") } else { ("identity", "elements") };
                format!("the generated `hashCode` uses the {after} of the array `{property}` instead of its {before}")
            }
            Self::Vararg { parameter, before, after } => {
                format!("the type of the vararg `{parameter}` changes from `{before}` to `{after}`")
            }
            Self::Visibility { member, before, after } => {
                format!("the override `{member}` is {} instead of {}", after.keyword(), before.keyword())
            }
            Self::Landing { annotation, before, after } => {
                format!("`@{}` lands on {} instead of {}", annotation.relative(), parts(*after), parts(*before))
            }
            Self::NullCheck { source, .. } => {
                format!("a value from `{}` is no longer checked for null", source.brief())
            }
        }
    }

    /// What can go wrong, and what to do.
    pub fn consequence(&self) -> (&'static str, &'static str) {
        match self {
            Self::Comparison { .. } => (
                "The two differ for NaN and for negative zero. Only a type that shared code knows as a `Double` or a `Float` is compared as a number.",
                "Compare in an `expect` function, whose `actual` knows the type, or make sure that neither value occurs.",
            ),
            Self::Hash { .. } => (
                "Shared code no longer knows whether the property is an array. `equals` compares its identity either way.",
                "Write `hashCode` yourself if anything depends on its value.",
            ),
            Self::Vararg { .. } => (
                "Shared code no longer knows that the element is a primitive type. The binary signature changes, so callers that are compiled already fail to link.",
                "Take a `List` instead, or compile all callers again.",
            ),
            Self::Visibility { .. } => (
                "An override takes its visibility from the member that shared code sees, and that member differs or is only in platform code.",
                "Write the visibility.",
            ),
            Self::Landing { .. } => (
                "The place follows the `@Target` of the `expect` annotation instead of the platform's. A library that reads it by reflection may no longer find it.",
                "Write today's use-site target, or give the `expect` annotation the platform's `@Target`.",
            ),
            Self::NullCheck { .. } => (
                "Java may return null where the `expect` promises a value. Today that throws here; with the flag the null goes on.",
                "Make the type nullable in the `expect`, or make sure that the Java code never gives null.",
            ),
        }
    }
}

fn parts(parts: Targets) -> String {
    let name = |site| match site {
        "param" => "parameter",
        "get" => "getter",
        "setparam" => "setter's parameter",
        other => other,
    };
    if parts.is_empty() {
        "nothing".to_owned()
    } else {
        parts.use_sites().into_iter().map(|it| format!("the {}", name(it))).join(" and ")
    }
}

impl Why {
    pub fn message(&self) -> String {
        match self {
            Self::Unknown(gap) => describe(*gap).to_owned(),
            Self::FailsBothWays(problem) => format!("it fails under both schemes: {}", problem.message),
            Self::UnsureError(problem) => {
                format!("its line is not fully resolved today, and with the flag {}", problem.message)
            }
            Self::NoCallee => "no callee fits it".to_owned(),
            Self::NoCounterpart => "it was resolved under one scheme only".to_owned(),
            Self::UnknownSignature => "a type in its callee's signature is not known".to_owned(),
            Self::UnknownType(gap) => format!("its type is not known: {}", describe(*gap)),
            Self::VariableWarnings => {
                "whether `-Wextra` then warns about the variables around it is not modelled".to_owned()
            }
            Self::TailCall => "whether it is then a tail call, as `tailrec` needs, is not modelled".to_owned(),
        }
    }
}

fn describe(gap: Gap) -> &'static str {
    match gap {
        Gap::Error | Gap::Undeclared => "it depends on code that fails under both schemes",
        Gap::MissingClass => "a class that it needs is not among the dependencies",
        Gap::Recursion | Gap::CallsItself => "a type that it needs depends on itself",
        Gap::NotInferred => "a type that it needs was not inferred",
        Gap::Unsupported => "it uses a language feature that is not modelled",
    }
}
