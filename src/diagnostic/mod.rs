//! The registry of all that the compiler and kmp-sepcheck report: each name, with its sentences and its advice.

mod declarations;
mod findings;
mod message;
mod notices;
mod pairing;
mod uses;

pub use declarations::{OfDeclaration, OnDeclaration};
pub use findings::{Code, OnChange};
pub use message::{Message, Quoted};
pub use notices::{AdvisoryCode, Notice, UncheckedCode};
pub use pairing::OfPairing;
pub use uses::{OfUse, OnUse};

use crate::kotlin::{Rule, Version};

/// An error or a warning of the compiler, by the kind of check that gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Diagnostic {
    Use(OfUse),
    Declaration(OfDeclaration),
    Pairing(OfPairing),
}

impl Diagnostic {
    /// The compiler's own name for it, such as `UNRESOLVED_REFERENCE`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Use(own) => own.into(),
            Self::Declaration(own) => own.into(),
            Self::Pairing(own) => own.into(),
        }
    }

    /// It fails a build only where the compiler's options make it an error.
    pub fn is_warning(self) -> bool {
        match self {
            Self::Use(own) => own.is_warning(),
            Self::Declaration(own) => own.is_warning(),
            Self::Pairing(_) => false,
        }
    }

    pub fn is_unresolved(self) -> bool {
        matches!(self, Self::Use(own) if own.is_unresolved())
    }

    /// The defect of this compiler that alone gives it.
    pub fn defect(self, compiler: Version) -> Option<Rule> {
        match self {
            Self::Use(own) => own.defect(compiler),
            Self::Declaration(_) | Self::Pairing(_) => None,
        }
    }

    /// What to do, if that does not depend on who declares the thing.
    pub fn advice(self) -> Option<&'static str> {
        match self {
            Self::Use(own) => own.advice(),
            Self::Declaration(own) => own.advice(),
            Self::Pairing(_) => None,
        }
    }
}

impl From<OfUse> for Diagnostic {
    fn from(own: OfUse) -> Self {
        Self::Use(own)
    }
}

impl From<OfDeclaration> for Diagnostic {
    fn from(own: OfDeclaration) -> Self {
        Self::Declaration(own)
    }
}
