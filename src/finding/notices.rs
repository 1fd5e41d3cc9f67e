//! Unchecked entries and advisories.

use std::ops::Range;

use serde::{Deserialize, Serialize, Serializer};

use super::Code;
use crate::diagnostic::{AdvisoryCode, Message, UncheckedCode};
use crate::kotlin::{PluginDefect, Version};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unchecked {
    pub code: UncheckedCode,
    pub module: String,
    pub target: Option<String>,
    /// The file or artifact.
    pub path: Option<String>,
    pub line: Option<u32>,
    pub reason: Hindrance,
}

impl Unchecked {
    /// An entry for a whole module.
    pub fn new(code: UncheckedCode, module: &str, reason: Hindrance) -> Self {
        Self { code, module: module.to_owned(), target: None, path: None, line: None, reason }
    }
}

/// Lines of one shared file that were not checked on one target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Omission {
    pub lack: Lack,
    pub module: String,
    pub target: String,
    pub path: String,
    /// From 1. They may overlap.
    pub lines: Vec<Range<u32>>,
}

/// What lines need in order to be checked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lack {
    /// The missing and damaged ones, as far as their names are known.
    Libraries(Vec<String>),
    Jdk,
    StandardLibrary,
    /// Their file does not parse.
    Syntax,
    /// A reference in them was not resolved.
    Meaning,
    /// The check of their file panicked.
    Result,
}

/// What keeps something from being checked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Hindrance {
    /// As the model, a parser or the operating system says it.
    Given(String),
    NoKotlinFile,
    NoSuchArtifact {
        path: String,
    },
    DamagedArtifact {
        path: String,
        cause: String,
    },
    NoJdk,
    NoStandardLibrary {
        set: String,
    },
    Panicked,
    Undecided {
        name: String,
        why: Why,
    },
    DeclarationUnread {
        name: String,
    },
    LowCoverage {
        set: String,
        unresolved: usize,
        references: usize,
    },
    UnknownPreRelease(Version),
    OtherRulesForTests(Version),
    UnmodelledArgument(String),
    UnknownPlugin(String),
    PluginMayFail(PluginDefect, Version),
}

/// Why a site was not decided.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Why {
    Unknown(Obstacle),
    FailsBothWays(Message),
    /// The error with the flag is in a line that is not fully resolved today.
    UnsureError(Message),
    /// Only with the flag does the code meet a check that is not fully modelled.
    Suspected(Message),
    /// A call has no callee under one scheme, and no error says why.
    NoCallee,
    /// Only one scheme gives the place a meaning.
    NoCounterpart,
    UnknownSignature,
    UnknownType(Obstacle),
    /// The views differ here, but a library that is missing may be the reason.
    LacksLibrary,
    VariableWarnings,
    TailCall,
    /// A compiler plugin may act on the platform's annotation, and not on its `expect`.
    PluginAnnotation,
    /// The compiler compares the annotation with those of another declaration, and its `actual` means more.
    MatchedAnnotation,
    /// Shared code and the target have versions of this class that differ in more than an `expect` and its `actual` may.
    OtherVersion(String),
    /// Whether the pairing crashes on this class depends on the order of the compiler's lookups.
    PairingOrder(String),
    /// Platform code has it, and it may lead to a Java class that fails to pair.
    HidesPairs,
}

/// Why a type is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Obstacle {
    Error,
    MissingClass,
    Recursion,
    NotInferred,
    Unsupported,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Advisory {
    pub code: AdvisoryCode,
    pub module: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub library: Option<String>,
    pub message: Remark,
}

/// A model file stores it as its sentence.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(from = "String")]
pub enum Remark {
    Given(String),
    NoMetadataKlib {
        library: String,
        is_disabled: bool,
    },
    Cinterop,
    AndroidLimits,
    MissingRoot(String),
    NewerCompiler(Version),
    NewerMetadata {
        version: String,
    },
    UnusedAcceptance(String),
    /// A baseline's entry has fewer sites than it accepts, or none. `targets` are those of a finding on which it has.
    Stale {
        entry: BaselineEntry,
        is_gone: bool,
        targets: Vec<String>,
    },
}

impl From<String> for Remark {
    fn from(text: String) -> Self {
        Self::Given(text)
    }
}

impl Serialize for Remark {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BaselineEntry {
    Finding { code: Code, path: String, enclosing: String, symbols: String },
    Unchecked { code: String, target: Option<String>, subject: String },
}
