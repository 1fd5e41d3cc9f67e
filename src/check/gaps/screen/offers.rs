//! Which names a missing library can give another meaning.

use super::Screening;
use crate::check::gaps::suspects::takes_unknown;
use crate::check::imports::{dotted, import_at, imported, libraries_with};
use crate::compare::{Change, Declared, Subject};
use crate::decl::{Callable, CallableKind};
use crate::name::Name;
use crate::syntax::ast::Import;
use crate::view::{ClassifierMatch, Lookup};

/// No other library has anything in these.
const PLATFORM_PACKAGES: [&str; 3] = ["kotlin", "java", "javax"];

impl<'a> Screening<'a> {
    /// Whether the missing library can declare something of the very name, or be the class that an error misses.
    pub(super) fn is_doubted(&self, change: &Change) -> bool {
        if let Some(import) = import_at(self.ast, change.span) {
            return self.is_import_doubted(import);
        }
        match &change.subject {
            // A member wins over whatever is imported.
            Subject::Shift { new, .. } if new.owner.is_some() && new.kind != CallableKind::Constructor => false,
            // The missing klib may have more constructors for a class of the standard library.
            Subject::Shift { old, .. } if old.kind == CallableKind::Constructor && self.suspects.offer(old) => true,
            // An alias gives a declaration another name than its own.
            _ if self.written_name(change).is_some_and(|name| self.is_offered(name)) => true,
            Subject::Shift { old, .. } | Subject::Link { old, .. } | Subject::Receiver(old) => {
                self.is_offered(name_of(old))
            }
            Subject::Class { old: declared, .. } | Subject::Error(Some(declared)) => {
                self.suspects.reach(self.today, declared)
                    || self.is_offered(match declared {
                        Declared::Callable(callable) => name_of(callable),
                        Declared::Class(class) => class.id.short_name().into(),
                        Declared::Alias(alias) => alias.id.short_name().into(),
                    })
            }
            Subject::Error(None) => self.ends_in_package(change) || self.imports_unknown_package(),
            Subject::Type { .. } | Subject::Effect(_) => false,
        }
    }

    fn text(&self) -> &'a str {
        self.today.layout[self.file].input.text(self.today.db)
    }

    /// Whether a qualified name fails at a package of the missing library.
    fn ends_in_package(&self, change: &Change) -> bool {
        let before = self.text().get(..change.span.end as usize).unwrap_or_default();
        let path = before.rsplit(|letter: char| !letter.is_alphanumeric() && !"_.".contains(letter)).next();
        path.filter(|path| !path.is_empty())
            .is_some_and(|path| libraries_with(self.today, Name::from(path)).any(|library| self.suspects.has(library)))
    }

    fn written_name(&self, change: &Change) -> Option<Name> {
        let written = self.text().get(change.span.start as usize..change.span.end as usize)?.trim_matches('`');
        let is_use = !matches!(change.subject, Subject::Type { .. } | Subject::Effect(_) | Subject::Error(None));
        (is_use && written.chars().all(|letter| letter.is_alphanumeric() || letter == '_')).then(|| Name::from(written))
    }

    fn is_import_doubted(&self, import: &Import) -> bool {
        let declarations = imported(self.today, self.file, import);
        // A declaration that the platform hides can still be imported.
        let package = dotted(&import.path[..import.path.len() - usize::from(!import.is_star)]);
        let mut libraries = libraries_with(self.today, dotted(&import.path)).chain(libraries_with(self.today, package));
        declarations.iter().any(|it| self.suspects.declare_itself(self.today, it))
            || (declarations.is_empty() && libraries.any(|library| self.suspects.has(library)))
            || self.today.missing_segment(import).is_some()
            || (import.is_star && self.may_be_of_library(dotted(&import.path)))
    }

    /// Whether the file's imports can bring in something of this name from what is missing.
    fn is_offered(&self, name: Name) -> bool {
        let offers = |lookup: &'a Lookup<'a>| {
            let is_suspect = |it: &Callable| self.suspects.offer(it) || takes_unknown(it);
            lookup.file_callables(self.file, name).iter().flat_map(|it| it.members()).any(|it| is_suspect(&it.callable))
                || matches!(lookup.file_classifier(self.file, name),
                    Some(ClassifierMatch::One(class)) if self.suspects.reach_class(lookup, class))
        };
        let is_named = |it: &&Import| !it.is_star && it.alias.or(it.path.last().map(|last| last.name)) == Some(name);
        offers(self.today)
            || offers(self.separate)
            || self.ast.imports.iter().filter(is_named).any(|import| self.today.missing_segment(import).is_some())
            || self.imports_unknown_package()
    }

    fn imports_unknown_package(&self) -> bool {
        let stars = self.ast.imports.iter().filter(|it| it.is_star && imported(self.today, self.file, it).is_empty());
        let own = Some(self.ast.package).filter(|package| !package.is_empty());
        stars.map(|import| dotted(&import.path)).chain(own).any(|package| self.may_be_of_library(package))
    }

    /// Whether a library of which nothing is there may have the package. One that only the project's sources have is
    /// taken to be its own. Libraries share packages, which shows in their names or in a name that is not found.
    fn may_be_of_library(&self, package: Name) -> bool {
        let Some(blindness) = &self.suspects.blindness else { return false };
        let is_shared = || {
            libraries_with(self.today, package).next().is_some()
                && (self.fails_today || blindness.is_named_like(package))
        };
        !package.split('.').next().is_some_and(|first| PLATFORM_PACKAGES.contains(&first))
            && (!self.today.has_package(package) || is_shared())
    }
}

/// As it is written in a call.
fn name_of(callable: &Callable) -> Name {
    let class = callable.owner.filter(|_| callable.kind == CallableKind::Constructor);
    class.map_or(callable.name, |class| class.short_name().into())
}
