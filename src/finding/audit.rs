//! What the flag does to the users of a library.

use super::{Ground, Mismatch, Severity, Unchecked};

#[derive(Debug, Default)]
pub struct Audit {
    pub libraries: Vec<AuditedLibrary>,
    pub unchecked: Vec<Unchecked>,
}

#[derive(Debug)]
pub struct AuditedLibrary {
    pub name: String,
    /// Those that were checked.
    pub targets: Vec<String>,
    /// By kind, and then by name.
    pub hazards: Vec<Hazard>,
}

#[derive(Debug)]
pub struct Hazard {
    pub kind: HazardKind,
    /// The qualified name of a class, or a callable with its package.
    pub subject: String,
    pub targets: Vec<String>,
    pub severity: Severity,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HazardKind {
    Unpaired(Mismatch),
    Twin(Ground),
    /// The subject wins over this common callable today.
    Hides {
        common: String,
        ground: Ground,
    },
    NotCommon,
}

impl HazardKind {
    pub const CODES: [&str; 4] = ["unpaired", "twin", "hiding-overload", "not-common"];

    /// An index into the codes.
    pub fn rank(&self) -> usize {
        match self {
            Self::Unpaired(_) => 0,
            Self::Twin(_) => 1,
            Self::Hides { .. } => 2,
            Self::NotCommon => 3,
        }
    }
}
