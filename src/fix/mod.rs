//! Edits that keep today's behaviour under the flag. Each is only a proposal until `check` has tried it in memory.

mod bridge;
mod casts;
mod draft;
mod equivalents;
mod expect;
mod home;
mod imports;
mod marks;
mod meanings;
mod names;
mod relocate;
mod site;
mod source;
mod write;

pub use self::draft::{Draft, Patch};
pub use self::meanings::{Kind, Meaning, Meanings, meanings_of};
pub use self::relocate::destination;
pub use self::site::Site;
pub use self::write::{FileChange, WriteError, diff, write};
use crate::compare::Change;
use crate::finding::{Code, Repair, Severity};
use crate::name::Name;
use crate::syntax::ast::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fix {
    pub repair: Repair,
    /// No other fix may edit in or beside these in the same round.
    pub edits: Vec<Edit>,
    /// Insertions that can stand beside those of other fixes, such as an import or a member.
    pub additions: Vec<Edit>,
    /// What it declares, with the text. Two fixes of one round must not declare one thing differently.
    pub claims: Vec<(String, String)>,
    /// The names that can mean something else afterwards, wherever they are used.
    pub names: Vec<Name>,
    /// The path of a file, and the one that it gets.
    pub moves: Option<(String, String)>,
}

/// A file that does not exist counts as empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    /// Relative to the project.
    pub path: String,
    /// Bytes of the normalised text.
    pub span: Span,
    pub text: String,
}

/// The kinds of fixes, in the order in which they are tried. One that ends a cause comes before those for its symptoms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumIter)]
pub enum Stage {
    Equivalents,
    Declarations,
    Bridges,
    Types,
    Casts,
    Marks,
    UnusedImports,
}

impl Fix {
    fn new(repair: Repair) -> Self {
        let (edits, additions, claims, names) = Default::default();
        Self { repair, edits, additions, claims, names, moves: None }
    }

    fn editing(repair: Repair, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self { edits: edits.into_iter().collect(), ..Self::new(repair) }
    }

    pub fn all_edits(&self) -> impl Iterator<Item = &Edit> {
        self.edits.iter().chain(&self.additions)
    }

    /// Whether it calls another function than today, on purpose.
    pub fn replaces_call(&self) -> bool {
        matches!(self.repair, Repair::CallOrNull { .. } | Repair::CallEquivalent { .. })
    }

    /// Whether it relies on knowing every target of the modules that it edits.
    pub fn needs_all_targets(&self) -> bool {
        !self.replaces_call() && !matches!(self.repair, Repair::WriteType { .. } | Repair::Suppress { .. })
    }
}

impl Stage {
    /// The edits that look right for a change, best first.
    pub fn propose(self, site: Site<'_>, change: &Change) -> Vec<Fix> {
        match self {
            Self::Equivalents => Vec::from_iter(equivalents::propose(site, change)),
            Self::Declarations => expect::propose(site, change),
            Self::Bridges => bridge::propose(site, change),
            Self::Types => Vec::from_iter(marks::write_down(site, change)),
            Self::Casts => casts::propose(site, change),
            Self::Marks => Vec::from_iter(marks::accept(site, change)),
            Self::UnusedImports => Vec::from_iter(imports::remove(site, change)),
        }
    }
}

/// An inferred type that only its module sees is a note, and is written down all the same.
pub fn is_needed(code: Code, severity: Severity) -> bool {
    severity > Severity::Note || code == Code::InferenceChange
}

/// What `--fix` would try first, as far as that shows without resolving the file again, and the files that it edits.
pub fn foresee(site: Site<'_>, change: &Change) -> Option<(Repair, Vec<String>)> {
    let plain = |propose: fn(Site<'_>, &Change) -> Option<Fix>| {
        let fix = propose(site, change)?;
        let paths = fix.all_edits().map(|edit| edit.path.clone()).collect();
        Some((fix.repair, paths))
    };
    plain(equivalents::propose)
        .or_else(|| plain(expect::foresee))
        .or_else(|| Some((bridge::foresee(site, change)?, vec![site.source().path.to_owned()])))
        .or_else(|| plain(marks::write_down))
        .or_else(|| plain(marks::accept))
}
