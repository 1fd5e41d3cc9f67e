//! Lists the differences between two sets of class files that were compiled from the same sources.
//!
//! It knows only the class-file format and the habits of Kotlin's JVM back end, and nothing of how the check decides
//! that two things are the same. That is what makes it a second opinion.

mod attributes;
mod class;
mod code;
mod declarations;
mod instructions;
mod jumps;
mod lines;
mod listing;
mod output;
mod pairing;
mod pool;
mod standard;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use self::output::Output;

/// One difference. Those in code are split by source line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    #[serde(flatten)]
    pub source: Source,
    /// The instructions differ on [`Source::line`] itself. Otherwise that is only where the member or class begins.
    pub is_on_line: bool,
    /// The binary name, such as `app.Cart$Line`.
    pub class: String,
    /// As it is today, if it exists today. A change of the class itself has none.
    pub member: Option<Symbol>,
    pub kind: Kind,
    pub before: Vec<String>,
    pub after: Vec<String>,
    /// The lines of inline functions that the differing instructions were copied from.
    pub inlined_from: Vec<Source>,
    /// The methods and fields that the differing instructions name.
    pub uses: Vec<Use>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Use {
    /// The class that the instruction names, which may only inherit the member.
    #[serde(skip)]
    pub class: String,
    #[serde(flatten)]
    pub member: Symbol,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Source {
    /// With dots. It is that of the class, which `@JvmPackageName` can set apart from the file's.
    pub package: String,
    /// The file's name alone. The facade of a multi-file class has none.
    pub file: Option<String>,
    pub line: Option<u32>,
}

/// A method or a field.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Symbol {
    pub name: String,
    pub descriptor: String,
}

/// Where several apply to a line, the first counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Added,
    Removed,
    /// A name, descriptor, generic signature, supertype or `throws` clause.
    Signature,
    Modifiers,
    Annotation,
    /// The value of a constant field, or the default of an annotation's parameter.
    Constant,
    /// The class that an exception handler catches.
    Handler,
    Code,
    NullCheck,
    /// Casts, boxing and the like, which follow the type of an expression and compute the same.
    Incidental,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}", path.display())]
pub struct Unreadable {
    path: PathBuf,
    cause: Fault,
}

type Fault = Box<dyn std::error::Error + Send + Sync>;
type Parsed<T> = Result<T, Fault>;

#[derive(Debug, Default, Serialize)]
pub struct Comparison {
    /// How many classes the larger output has.
    pub classes: usize,
    /// In the order of the sources.
    pub changes: Vec<Change>,
    /// The classes whose `kotlin.Metadata` differs, which only the Kotlin compiler and its reflection read.
    #[serde(skip)]
    pub restated: Vec<Source>,
    /// The direct supertypes of every class, in either output.
    #[serde(skip)]
    pub supertypes: BTreeSet<(String, String)>,
}

/// Each output is a folder of class files or a jar.
pub fn compare(before: &Path, after: &Path) -> Result<Comparison, Unreadable> {
    let (before, after) = (Output::read(before)?, Output::read(after)?);
    let pairs = pairing::classes(before.classes_unlike(&after)?, after.classes_unlike(&before)?);
    let mut changes: Vec<Change> = pairs.iter().flat_map(declarations::changes).collect();
    changes.sort();
    changes.dedup();
    let both = pairs.iter().filter_map(|pair| pair.as_ref().both());
    let restated = both.filter(|(old, new)| old.metadata != new.metadata).map(|(old, _)| old.source.clone()).collect();
    let supertypes = before.supertypes()?.into_iter().chain(after.supertypes()?).collect();
    Ok(Comparison { classes: before.count().max(after.count()), changes, restated, supertypes })
}
