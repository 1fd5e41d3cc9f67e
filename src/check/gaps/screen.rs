//! Which changes of a file a missing library can have caused.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::spread::{Spread, has_any};
use super::suspects::{Suspects, follows_error};
use crate::check::counterparts::common_form;
use crate::check::imports::{dotted, import_at, imported, libraries_with, supertype_spans};
use crate::check::judge::judge_file;
use crate::compare::{Change, Declared, Pairing, Reason, Subject};
use crate::decl::{Callable, CallableKind};
use crate::diagnostic::{Diagnostic, OfUse};
use crate::finding::{Code, Severity};
use crate::identity::Identity;
use crate::name::Name;
use crate::resolve::{Exposure, Fact, Outcome, Site, resolve_file};
use crate::syntax::ast::{self, Decl, Import, Modifiers};
use crate::types::{Contents, Type};
use crate::view::{ClassifierMatch, Db, FileId, Lookup, SourceDecl, stand_in};

/// No other library has anything in these.
const PLATFORM_PACKAGES: [&str; 3] = ["kotlin", "java", "javax"];

#[derive(Debug, PartialEq, Eq)]
pub struct Screen {
    /// One for each change.
    pub withheld: Vec<bool>,
    /// The offsets at which the file may depend on what is missing.
    pub reached: BTreeSet<u32>,
}

struct Screening<'a> {
    file: FileId,
    ast: &'a ast::File,
    today: &'a Lookup<'a>,
    separate: &'a Lookup<'a>,
    identity: Identity<'a, 'a>,
    suspects: &'a Suspects,
    reached: BTreeSet<u32>,
    /// Where a call has an implicit receiver, which any class or lambda around it may supply.
    implicit: BTreeSet<u32>,
    /// Most files have no change that needs it.
    spread: OnceCell<Spread<'a>>,
}

/// `index` chooses one of the pairings in which the file is judged.
#[salsa::tracked]
pub fn screen_file(db: &dyn Db, file: FileId, pairings: Vec<Pairing>, index: usize, suspects: Arc<Suspects>) -> Screen {
    let Pairing { fragment, leaf } = pairings[index];
    let changes = &judge_file(db, file, pairings)[index].difference.changes;
    let views = [fragment.today, fragment.separate, leaf.today, leaf.separate];
    let lookups = views.map(|view| Lookup::new(db, view));
    let [today, separate, old, new] = &lookups;
    let identity = Identity { today: old, separate: new };
    let [before, after] = [today, separate].map(|lookup| resolve_file(db, stand_in(db, lookup.id), file));
    let is_implicit = |site: &&Site| matches!(&site.fact, Fact::Call { receivers, .. } if receivers.iter().flatten().any(|it| it.introduced.is_some()));
    let implicit = before.sites.iter().chain(&after.sites).filter(is_implicit).map(|site| site.span.start).collect();
    let (ast, reached, spread) = (today.ast(file), BTreeSet::new(), OnceCell::new());
    let mut screening =
        Screening { file, ast, today, separate, identity, suspects: &suspects, reached, implicit, spread };
    screening.mark([today, old], &before);
    screening.mark([separate, new], &after);
    screening.reached.extend(before.errors().map(|error| error.span.start));
    screening.mark_results(&before, &after);
    let doubted = changes.iter().filter(|change| screening.is_doubted(change)).map(|it| it.span.start).collect_vec();
    screening.reached.extend(doubted);
    // A type or an effect follows from the calls and errors in its declaration, so those are judged first.
    let mut withheld = vec![false; changes.len()];
    for of_types in [false, true] {
        let is_late = |change: &Change| matches!(change.subject, Subject::Type { .. }) || change.subject.needs_code();
        let is_kept = |(change, withheld): (&Change, &bool)| change.severity == Severity::Error && !withheld;
        let has_error = changes.iter().zip(&withheld).any(is_kept);
        let is_withheld = |change: &Change| has_error && change.subject.needs_code() || screening.is_reached(change);
        let found = changes.iter().positions(|change| is_late(change) == of_types && is_withheld(change)).collect_vec();
        screening.reached.extend(found.iter().map(|index| changes[*index].span.start));
        screening
            .spread
            .get_mut()
            .into_iter()
            .for_each(|spread| spread.touch(found.iter().map(|index| changes[*index].span.start)));
        found.into_iter().for_each(|index| withheld[index] = true);
    }
    Screen { withheld, reached: screening.reached }
}

impl<'a> Screening<'a> {
    /// Only the target's view shows that an `expect` of the project is an alias of the library's class.
    fn mark(&mut self, [lookup, platform]: [&Lookup<'_>; 2], outcome: &Outcome) {
        let (suspects, mut types) = (self.suspects, FxHashMap::default());
        let mut reach_type = |ty: Type| {
            *types.entry(ty).or_insert_with(|| suspects.reach_type(lookup, ty) || suspects.reach_type(platform, ty))
        };
        let sites = outcome.sites.iter().filter(|site| match &site.fact {
            Fact::Call { callee, receivers, result, .. } => {
                reach_type(*result)
                    || receivers.iter().flatten().filter_map(|it| it.class).any(|it| reach_type(Type::simple(it)))
                    || suspects.reach_callable(lookup, callee)
            }
            Fact::Class(class) => reach_type(Type::simple(*class)),
            Fact::Inferred { ty, .. } | Fact::Reified { ty, .. } => reach_type(*ty),
            Fact::Broken => false,
        });
        self.reached.extend(sites.map(|site| site.span.start));
        self.reached.extend(outcome.unknowns.iter().filter(|it| !follows_error(it.gap)).map(|it| it.span.start));
    }

    /// The type of a source declaration may be spoilt, or differ, for a reason that only its own place shows.
    fn mark_results(&mut self, before: &Outcome, after: &Outcome) {
        let errors: FxHashSet<u32> = after.errors().map(|error| error.span.start).collect();
        let after = after.sites.iter().into_group_map_by(|site| site.span.start);
        for site in &before.sites {
            let Fact::Call { callee, result, receivers, .. } = &site.fact else { continue };
            // Today's classes do not show that a supertype is an alias of the missing library's.
            let mut classes = receivers.iter().flatten().filter_map(|it| self.separate.class(it.class?));
            let is_sound = |other: &&Site| match &other.fact {
                Fact::Call { callee: new, result: ty, .. } => {
                    !ty.contains(Contents::UNKNOWN)
                        && (callee.returns.is_some()
                            || !self.identity.same_signature(callee, new)
                            || self.identity.same_type(*result, *ty))
                }
                _ => false,
            };
            let is_spoilt = SourceDecl::of(callee.origin).is_some()
                && !errors.contains(&site.span.start)
                && !after.get(&site.span.start).is_some_and(|sites| sites.iter().any(is_sound));
            if is_spoilt || classes.any(|info| info.shape.is_incomplete) {
                self.reached.insert(site.span.start);
            }
        }
    }

    /// Whether the missing library can declare something of the very name, or be the class that an error misses.
    fn is_doubted(&self, change: &Change) -> bool {
        if let Some(import) = import_at(self.ast, change.span) {
            return self.is_import_doubted(import);
        }
        match &change.subject {
            _ if change.code == Code::FixedError || change.diagnostic.is_some_and(follows_from_any_gap) => true,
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
            Subject::Error(None) => {
                self.ends_in_package(change) || self.suspects.is_blind && self.imports_unknown_package()
            }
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
        path.is_some_and(|path| libraries_with(self.today, Name::from(path)).any(|library| self.suspects.has(library)))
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
        declarations.iter().any(|it| self.suspects.reach(self.today, it))
            || (declarations.is_empty() && libraries.any(|library| self.suspects.has(library)))
            || self.today.missing_segment(import).is_some()
            || (self.suspects.is_blind && import.is_star && self.may_be_of_library(dotted(&import.path)))
    }

    /// Whether the file's imports can bring in something of this name from what is missing.
    fn is_offered(&self, name: Name) -> bool {
        let offers = |lookup: &'a Lookup<'a>| {
            let is_suspect =
                |it: &Callable| self.suspects.offer(it) || it.inputs().any(|ty| ty.contains(Contents::UNKNOWN));
            lookup.file_callables(self.file, name).iter().flat_map(|it| it.members()).any(|it| is_suspect(&it.callable))
                || matches!(lookup.file_classifier(self.file, name),
                    Some(ClassifierMatch::One(class)) if self.suspects.reach_class(lookup, class))
        };
        let is_named = |it: &&Import| !it.is_star && it.alias.or(it.path.last().map(|last| last.name)) == Some(name);
        offers(self.today)
            || offers(self.separate)
            || self.ast.imports.iter().filter(is_named).any(|import| self.today.missing_segment(import).is_some())
            || (self.suspects.is_blind && self.imports_unknown_package())
    }

    fn imports_unknown_package(&self) -> bool {
        let stars = self.ast.imports.iter().filter(|it| it.is_star && imported(self.today, self.file, it).is_empty());
        let own = Some(self.ast.package).filter(|package| !package.is_empty());
        stars.map(|import| dotted(&import.path)).chain(own).any(|package| self.may_be_of_library(package))
    }

    /// Libraries share packages with each other. One that only the project's sources have is taken to be its own.
    fn may_be_of_library(&self, package: Name) -> bool {
        !package.split('.').next().is_some_and(|first| PLATFORM_PACKAGES.contains(&first))
            && (!self.today.has_package(package) || libraries_with(self.today, package).next().is_some())
    }

    fn is_reached(&self, change: &Change) -> bool {
        let span = change.span;
        let is_marked = self.reached.contains(&span.start);
        match &change.subject {
            // No type argument changes what a callee is linked to.
            Subject::Link { old, .. }
                if !is_marked || self.is_doubted(change) || self.suspects.reach_callable(self.today, old) =>
            {
                return is_marked;
            }
            Subject::Link { .. } => {}
            _ if is_marked || import_at(self.ast, span).is_some() => return is_marked,
            _ => {}
        }
        let spread = self.spread.get_or_init(|| {
            Spread::new(self.file, [self.today, self.separate], self.identity, self.suspects, &self.reached)
        });
        let own = self.ast.decls.iter().rfind(|it| it.span.covers(span));
        let mut around = std::iter::successors(own, |decl| decl.parent.map(|it| self.ast.decl(it)));
        let inherits = around.clone().flat_map(supertype_spans).any(|it| has_any(&self.reached, it));
        let declaration = own.map_or(span, |decl| decl.span);
        let is_spoilt = inherits || spread.starts_in(declaration);
        let is_explicit = !self.implicit.contains(&span.start);
        let is_local = || self.ast.locals.iter().any(|decl| decl.name.span == span);
        let by_statement = || spread.touches(span) || is_spoilt && spread.spoils_statement(span, &self.implicit);
        match &change.subject {
            // These follow from the operands alone.
            Subject::Link { .. } => spread.spoils_operand(span),
            Subject::Shift { old, new } if is_explicit && !self.is_still_declared(old, new) => {
                (is_spoilt || spread.touches(span)) && spread.spoils_operand(span)
            }
            Subject::Error(Some(declared))
                if is_explicit && change.code == Code::UnresolvedReference && self.is_gone(declared) =>
            {
                (is_spoilt || spread.touches(span)) && spread.spoils_operand(span)
            }
            // These do not depend on the type that the code around their statement expects.
            Subject::Shift { .. } if is_explicit => by_statement(),
            Subject::Type { exposure: Some(Exposure::Local), reason: Reason::Call(_), .. } if is_local() => {
                by_statement()
            }
            Subject::Type { .. } | Subject::Effect(_) => {
                inherits || by_statement() || spread.spoils_context(span, declaration)
            }
            // An error can follow from the flow of the whole body.
            _ => {
                let is_actual = |decl: &Decl| {
                    decl.modifiers.contains(Modifiers::ACTUAL)
                        && matches!(change.diagnostic, Some(Diagnostic::Declaration(_)))
                };
                is_spoilt || spread.touches(span) || around.any(is_actual)
            }
        }
    }

    /// Whether today's callee is there with the flag too, so that it loses only by the types of the operands.
    fn is_still_declared(&self, old: &Callable, new: &Callable) -> bool {
        let Some(owner) = old.owner else { return !self.is_gone(&Declared::Callable(old.clone().into())) };
        let classes = [Some(owner), new.owner, new.receiver.and_then(Type::class_id)].into_iter().flatten();
        let mut members = classes.flat_map(|class| self.separate.members(class, old.name));
        members.any(|member| self.identity.same_signature(old, &member.callable))
    }

    /// Nothing tells that of a member whose class shared code knows only by an alias, or not at all.
    fn is_gone(&self, declared: &Declared) -> bool {
        let owner = match declared {
            Declared::Callable(own) if own.kind != CallableKind::Constructor => own.owner,
            _ => None,
        };
        owner.is_none_or(|owner| self.separate.exists(owner))
            && common_form(self.separate, self.identity, declared).is_none()
    }
}

/// As it is written in a call.
fn name_of(callable: &Callable) -> Name {
    let class = callable.owner.filter(|_| callable.kind == CallableKind::Constructor);
    class.map_or(callable.name, |class| class.short_name().into())
}

/// A class that is missing gives these wherever it is mentioned, also in an overload that the code does not call.
fn follows_from_any_gap(diagnostic: Diagnostic) -> bool {
    matches!(
        diagnostic,
        Diagnostic::Use(
            OfUse::DeclaredTypeLacksSupertype
                | OfUse::MissingDependencyClass
                | OfUse::MissingDependencyClassInExpressionType
                | OfUse::MissingDependencyClassInParameterWithDefaultValue
                | OfUse::MissingDependencySuperclass
                | OfUse::MissingDependencySuperclassWarning
                | OfUse::NoReturnInFunctionWithBlockBody
                | OfUse::OverloadResolutionAmbiguity
        )
    )
}
