//! One change at one place on one target.

use std::sync::Arc;

use super::Effect;
use crate::decl::{Callable, Class, Origin, TypeAlias};
use crate::diagnostic::{Diagnostic, OnChange};
use crate::finding::{Code, Severity, Statement};
use crate::identity::Renderer;
use crate::name::Name;
use crate::resolve::Exposure;
use crate::syntax::ast::Span;
use crate::types::Type;

#[derive(Debug, PartialEq, Eq)]
pub struct Change {
    pub span: Span,
    pub code: Code,
    pub severity: Severity,
    pub message: Statement,
    pub diagnostic: Option<Diagnostic>,
    pub subject: Subject,
    pub today: Option<Meaning>,
    pub separate: Option<Meaning>,
    /// The symbols that change, unless the compiler's message has them. Changes of several targets are one finding if
    /// these are equal.
    pub identity: String,
    pub is_suppressed: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Subject {
    /// With what the name means today.
    Error(Option<Declared>),
    Shift {
        old: Arc<Callable>,
        new: Arc<Callable>,
    },
    Receiver(Arc<Callable>),
    Link {
        old: Arc<Callable>,
        twin: Arc<Callable>,
        extent: Span,
        result: Type,
    },
    /// At least one of the two is a class or an alias.
    Class {
        old: Declared,
        new: Declared,
    },
    /// A reified argument has its callee's name and no exposure.
    Type {
        name: Name,
        before: Type,
        after: Type,
        exposure: Option<Exposure>,
        reason: Reason,
    },
    Effect(Effect),
}

/// Why an inferred type changes.
#[derive(Debug, PartialEq, Eq)]
pub enum Reason {
    Call(Name),
    Supertypes,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Declared {
    Callable(Arc<Callable>),
    Class(Arc<Class>),
    Alias(Arc<TypeAlias>),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Meaning {
    pub text: String,
    pub origin: Origin,
}

impl Declared {
    pub fn origin(&self) -> Origin {
        match self {
            Self::Callable(callable) => callable.origin,
            Self::Class(class) => class.origin,
            Self::Alias(alias) => alias.origin,
        }
    }

    pub fn meaning(&self) -> Meaning {
        let text = match self {
            Self::Callable(callable) => callable.to_string(),
            Self::Class(class) => class.to_string(),
            Self::Alias(alias) => alias.to_string(),
        };
        Meaning { text, origin: self.origin() }
    }

    pub fn qualified_name(&self) -> String {
        match self {
            Self::Callable(own) => {
                let holder = own.owner.map_or_else(|| own.package.to_string(), |class| class.to_string());
                format!("{holder}.{}", own.name).trim_start_matches('.').to_owned()
            }
            Self::Class(class) => class.id.to_string(),
            Self::Alias(alias) => alias.id.to_string(),
        }
    }
}

impl Subject {
    /// The code of a silent change, and its severity before any grading.
    pub(super) fn class(&self) -> (Code, Severity) {
        match self {
            Self::Error(_) => (Code::NewError, Severity::Error),
            Self::Shift { .. } | Self::Receiver(_) => (Code::OverloadShift, Severity::Warning),
            Self::Link { .. } => (Code::LinkShift, Severity::Warning),
            Self::Class { .. } => (Code::ClassShift, Severity::Warning),
            Self::Type { exposure: None | Some(Exposure::Public), .. } => (Code::InferenceChange, Severity::Warning),
            Self::Type { exposure: Some(Exposure::Module), .. } => (Code::InferenceChange, Severity::Note),
            Self::Type { exposure: Some(Exposure::Local), .. } => (Code::LocalInferenceChange, Severity::Note),
            Self::Effect(effect) => effect.class(),
        }
    }

    /// What a silent change is known by. Baselines store it, so it must not change between releases.
    pub(super) fn key(&self, today: &Renderer, separate: &Renderer) -> String {
        let callees = |old, new| format!("{} -> {}", today.callee(old), separate.callee(new));
        match self {
            Self::Error(_) => String::new(),
            Self::Shift { old, new } | Self::Link { old, twin: new, .. } => callees(old, new),
            Self::Receiver(callee) => callees(callee, callee),
            Self::Class { old, new } => format!("{} -> {}", old.qualified_name(), new.qualified_name()),
            Self::Type { name, before, after, .. } => {
                format!("{name}: {} -> {}", today.ty(*before), separate.ty(*after))
            }
            Self::Effect(effect) => effect.key(),
        }
    }

    /// An error has the compiler's instead.
    pub(super) fn message(&self) -> Option<OnChange> {
        Some(match self {
            Self::Error(_) => return None,
            Self::Shift { old, .. } => OnChange::OtherCallee(old.written_name().into()),
            Self::Receiver(callee) => OnChange::OtherReceiver(callee.name.into()),
            Self::Link { old, .. } => OnChange::Twin(old.name.into()),
            Self::Class { old, new } => OnChange::OtherClass(old.qualified_name().into(), new.qualified_name().into()),
            Self::Type { name, before, after, exposure, .. } => {
                let message = if exposure.is_some() { OnChange::OtherType } else { OnChange::OtherReifiedType };
                message(name.into(), before.into(), after.into())
            }
            Self::Effect(effect) => effect.message(),
        })
    }

    /// What stands there today and with the flag, as Kotlin would write it.
    pub(super) fn meanings(&self) -> Option<[Meaning; 2]> {
        let callee = |callee: &Arc<Callable>| Declared::Callable(callee.clone()).meaning();
        let written = |text: String| Meaning { text, origin: Origin::Synthetic };
        Some(match self {
            Self::Shift { old, new } | Self::Link { old, twin: new, .. } => [old, new].map(callee),
            Self::Receiver(own) => [own, own].map(callee),
            Self::Class { old, new } => [old, new].map(Declared::meaning),
            Self::Type { before, after, .. } => [before, after].map(|ty| written(format!("{ty:#}"))),
            Self::Effect(effect) => effect.meanings()?.map(written),
            Self::Error(_) => return None,
        })
    }
}
