//! Edits that keep today's behaviour under the flag. Each is only a proposal until `check` has tried it in memory.

mod bridge;
mod casts;
mod draft;
mod enums;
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
pub use self::site::Site;
pub use self::write::{FileChange, WriteError, diff, write};
use crate::compare::{Change, Subject};
use crate::finding::{Code, Repair, Severity};
use crate::name::Name;
use crate::syntax::ast::Span;
use crate::view::SourceDecl;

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumIter)]
pub enum Stage {
    /// Of files that are platform code at heart. They come first, since a file that moves needs no edits.
    EarlyMoves,
    Equivalents,
    Declarations,
    Bridges,
    Types,
    Casts,
    Marks,
    /// Of files that the edits so far have not finished.
    LateMoves,
    Copies,
    UnusedImports,
}

/// What a fix needs to know of a finding.
#[derive(Clone, Copy)]
pub struct Trouble<'t> {
    /// On one of its targets.
    pub change: Option<&'t Change>,
    /// In place of a change, the qualified name of a class that does not pair.
    pub unpaired: Option<&'t str>,
    /// The report has lines for the build script that end it.
    pub ends_in_build: bool,
    pub severity: Severity,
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

    /// Of the files that it edits or moves.
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.all_edits().map(|edit| &edit.path).chain(self.moves.iter().flat_map(|(from, to)| [from, to]))
    }

    /// Whether it calls another function than today, on purpose.
    pub fn replaces_call(&self) -> bool {
        use Repair::*;
        matches!(self.repair, CallOrNull { .. } | CallEquivalent { .. } | LeaveOneConstructor { .. } | CopyToPlatforms)
    }

    /// Whether it leaves alone all that other modules can see, apart from inferred types.
    pub fn stays_in_module(&self) -> bool {
        use Repair::*;
        matches!(
            self.repair,
            AddBridge { .. }
                | CopyToPlatforms
                | CallOrNull { .. }
                | CallEquivalent { .. }
                | Cast { .. }
                | Suppress { .. }
        )
    }

    /// Whether it relies on knowing every target of the modules that it edits.
    pub fn needs_all_targets(&self) -> bool {
        use Repair::*;
        !matches!(self.repair, CallOrNull { .. } | CallEquivalent { .. } | WriteType { .. } | Suppress { .. })
    }
}

impl Stage {
    pub fn moves(self) -> bool {
        matches!(self, Self::EarlyMoves | Self::LateMoves)
    }

    /// The edits that look right for a finding, best first.
    pub fn propose(self, site: Site<'_>, trouble: Trouble<'_>) -> Vec<Fix> {
        let is_import = || trouble.change.is_some_and(|change| imports::remove(site, change).is_some());
        match (self, trouble.change) {
            (Self::EarlyMoves | Self::LateMoves | Self::Copies, _)
                if trouble.severity == Severity::Note || is_import() =>
            {
                Vec::new()
            }
            (Self::EarlyMoves, Some(change)) if uses_platform_api(site, change) => {
                Vec::from_iter(relocate::destination(site))
            }
            (Self::EarlyMoves, _) => Vec::new(),
            (Self::LateMoves, _) => Vec::from_iter(relocate::destination(site)),
            // A new `expect` would break those lines, where they compile its source set as platform code.
            _ if trouble.ends_in_build => Vec::new(),
            (Self::Declarations, None) => {
                Vec::from_iter(trouble.unpaired.and_then(|class| enums::leave_one_constructor(site, class)))
            }
            (_, None) => Vec::new(),
            (Self::Equivalents, Some(change)) => Vec::from_iter(equivalents::propose(site, change)),
            (Self::Declarations, Some(change)) => expect::propose(site, change),
            (Self::Bridges, Some(change)) => bridge::propose(site, change),
            (Self::Types, Some(change)) => Vec::from_iter(marks::write_down(site, change)),
            (Self::Casts, Some(change)) => casts::propose(site, change),
            (Self::Marks, Some(change)) => Vec::from_iter(marks::accept(site, change)),
            (Self::Copies, Some(change)) => bridge::copy::propose(site, change),
            (Self::UnusedImports, Some(change)) => Vec::from_iter(imports::remove(site, change)),
        }
    }
}

/// Whether it loses a declaration of a library or the JDK, for which common code has no equivalent.
fn uses_platform_api(site: Site<'_>, change: &Change) -> bool {
    matches!(&change.subject, Subject::Error(Some(declared)) if SourceDecl::of(declared.origin()).is_none())
        && change.code == Code::UnresolvedReference
        && equivalents::propose(site, change).is_none()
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
