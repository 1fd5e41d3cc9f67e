//! The result of a check as plain data, which is all that the output formats see. It holds no sentences of ours:
//! `report` words it. Names, types and declarations are as Kotlin writes them.

mod audit;
mod cause;
mod notices;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::audit::*;
pub use self::cause::*;
pub use self::notices::*;
pub use crate::diagnostic::Code;
use crate::diagnostic::Diagnostic;
use crate::kotlin::Version;

/// How a message spells a type that an earlier error has spoilt. No report shows it.
pub const UNKNOWN_TYPE: &str = "<unknown>";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// Sorted by position, then code.
    pub findings: Vec<Finding>,
    pub unchecked: Vec<Unchecked>,
    /// The lines of shared code that those entries stand for.
    pub omissions: Vec<Omission>,
    pub advisories: Vec<Advisory>,
    /// Every reference that was not resolved, for `--show-unknown`.
    pub unknowns: Vec<UnknownReference>,
    pub summary: Summary,
    /// The text of each file that a [`Location`] names.
    pub sources: BTreeMap<String, Arc<str>>,
    /// Taken out of `findings` and `unchecked`, so that it sets no status.
    pub accepted: Accepted,
    /// How many findings and unchecked entries the configuration dropped.
    pub excluded: usize,
}

/// What the baseline or the configuration accepts, and what the flag has already changed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Accepted {
    pub findings: Vec<Finding>,
    pub unchecked: Vec<Unchecked>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub location: Location,
    pub code: Code,
    pub severity: Severity,
    pub module: String,
    pub targets: Vec<String>,
    pub message: Statement,
    pub diagnostic: Option<Diagnostic>,
    pub today: Option<Resolution>,
    pub separate: Option<Resolution>,
    /// The path of the declaration around the site, such as `Cart.total`. It is empty at the top of a file.
    pub enclosing: String,
    pub is_test: bool,
    pub cause: Cause,
    /// `--fix` has an edit for it.
    pub is_fixable: bool,
    /// Its module has the flag already, so this is what the flag has changed.
    pub is_switched: bool,
    /// A `@Suppress` around it names its code. That accepts it, as a baseline would.
    pub is_suppressed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// Relative to the project, with `/`.
    pub path: String,
    /// From 1.
    pub line: u32,
    /// From 1, in UTF-16 units.
    pub column: u32,
    /// Bytes of the file's text in [`Report::sources`].
    pub range: Range<usize>,
}

/// What a site means under one scheme.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resolution {
    /// A Kotlin-like declaration or a type.
    pub text: String,
    /// Where the declaration lives: a library's file name, or a module and source set.
    pub provider: Option<String>,
    /// Its place, if it is in the project's sources.
    pub location: Option<Location>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownReference {
    pub location: Location,
    pub targets: Vec<String>,
    pub name: String,
    pub reason: Why,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub model_origin: String,
    pub kotlin_version: Option<String>,
    /// The version of Kotlin that the prediction is for.
    pub compiler: String,
    /// The modules that `--module` names, each with the file in which to set the flag.
    pub switches: Vec<(String, String)>,
    /// Those that `--target` keeps from being checked.
    pub left_out_targets: Vec<String>,
    pub modules: Vec<ModuleSummary>,
    /// The name of the project's folder, which stands for the module `:`.
    pub root_name: String,
    pub other_version: Option<OtherVersion>,
}

/// How the compile errors differ with another version of Kotlin. The numbers are of causes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OtherVersion {
    pub version: Version,
    pub is_newer: bool,
    pub ended: usize,
    pub remaining: usize,
    pub added: usize,
    /// Those that have the added ones.
    pub modules: Vec<String>,
    /// Nothing was unchecked with that version.
    pub is_complete: bool,
}

/// Why the flag does nothing to a module's own compilations.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unaffected {
    /// `--module` names others.
    NotSelected,
    /// `--target` names none of its targets.
    NoChosenTarget,
    NotMultiplatform,
    InIncludedBuild,
    /// As a model file says it.
    Given(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ModuleSummary {
    pub name: String,
    pub not_affected: Option<Unaffected>,
    /// The build already sets the flag for it.
    pub has_flag: bool,
    /// The modules whose sources it is compiled against.
    pub dependencies: Vec<String>,
    /// For each target that has tests, their Gradle task, such as `:app:jvmTest`.
    pub test_tasks: BTreeMap<String, String>,
    /// The targets that were checked.
    pub targets: Vec<String>,
    /// Files and lines of shared code.
    pub files: usize,
    pub lines: usize,
    /// References in shared code, counted once for each target.
    pub references: usize,
    pub resolved: usize,
}

/// One row of `kmp-sepcheck facts`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FactRow {
    pub path: String,
    pub line: u32,
    pub column: u32,
    pub kind: &'static str,
    pub written: bool,
    pub name: String,
    pub value: String,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl Finding {
    /// Equal for all sites that one change would end.
    pub fn cause_id(&self) -> String {
        let own = || format!("{} {}", self.code.name(), self.cause.symbols);
        self.cause.root.as_ref().map_or_else(own, |root| root.id.clone())
    }

    pub fn part(&self) -> Part {
        self.cause.root.as_ref().map_or(Part::Use, |root| root.part)
    }

    /// What changes, at whichever site of its cause.
    pub fn title(&self) -> &Statement {
        self.cause.title.as_ref().unwrap_or(&self.message)
    }
}
