//! Which changes of a file a missing library can have caused.

mod marks;
mod offers;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;

use super::control::confirmed;
use super::spread::{Spread, has_any};
use super::suspects::Suspects;
use crate::check::counterparts::common_form;
use crate::check::imports::{import_at, supertype_spans};
use crate::check::judge::judge_file;
use crate::compare::{Change, Declared, Pairing, Reason, Subject};
use crate::decl::{Callable, CallableKind};
use crate::diagnostic::{Diagnostic, OfUse};
use crate::finding::{Code, Severity};
use crate::identity::Identity;
use crate::resolve::{Exposure, Fact, Site, resolve_file};
use crate::syntax::ast::{self, Decl, Modifiers, Span};
use crate::types::Type;
use crate::view::{Db, FileId, Lookup, stand_in};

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
    fails_today: bool,
    /// Where the library shows for certain, and where today's build seems to need something of it.
    mentioned: BTreeSet<u32>,
    /// Those, and all places that are not resolved, for whatever reason.
    reached: BTreeSet<u32>,
    /// Where a call has an implicit receiver, which any class or lambda around it may supply.
    implicit: BTreeSet<u32>,
    /// Most files have no change that needs it.
    spread: OnceCell<Spread<'a>>,
}

/// `index` chooses one of the pairings in which the file is judged.
#[salsa::tracked]
pub fn screen_file(
    db: &dyn Db,
    file: FileId,
    pairings: Vec<Pairing>,
    index: usize,
    suspects: Arc<Suspects>,
    control: Option<Pairing>,
) -> Screen {
    let Pairing { fragment, leaf } = pairings[index];
    let changes = &judge_file(db, file, pairings)[index].difference.changes;
    let views = [fragment.today, fragment.separate, leaf.today, leaf.separate];
    let lookups = views.map(|view| Lookup::new(db, view));
    let [today, separate, old, new] = &lookups;
    let identity = Identity { today: old, separate: new };
    let [before, after] = [today, separate].map(|lookup| resolve_file(db, stand_in(db, lookup.id), file));
    let is_implicit = |site: &&Site| matches!(&site.fact, Fact::Call { receivers, .. } if receivers.iter().flatten().any(|it| it.introduced.is_some()));
    let implicit = before.sites.iter().chain(&after.sites).filter(is_implicit).map(|site| site.span.start).collect();
    let (ast, fails_today) = (today.ast(file), before.errors().next().is_some());
    let (mentioned, reached, spread) = Default::default();
    let mut screening = Screening {
        file,
        ast,
        today,
        separate,
        identity,
        suspects: &suspects,
        fails_today,
        mentioned,
        reached,
        implicit,
        spread,
    };
    screening.mark([today, old], &before);
    screening.mark([separate, new], &after);
    screening.mark_failures(&before);
    screening.mark_results(&before, &after);
    let confirmed = control.filter(|_| !changes.is_empty()).map(|control| confirmed(db, file, control, changes));
    let withheld = screening.withhold(changes, confirmed.as_deref());
    Screen { withheld, reached: screening.reached }
}

impl<'a> Screening<'a> {
    /// `confirmed` is absent if there is no control.
    fn withhold(&mut self, changes: &[Change], confirmed: Option<&[bool]>) -> Vec<bool> {
        let start = |index: &usize| changes[*index].span.start;
        let indices = || 0..changes.len();
        let is_doubted = |index: &usize| confirmed.is_some_and(|it| !it[*index]) || self.is_doubted(&changes[*index]);
        let doubted = indices().filter(is_doubted).collect_vec();
        self.mentioned.extend(doubted.iter().map(start));
        // A library that fails to decode is known only after the controls have been planned.
        let is_controlled = self.suspects.are_known() && (confirmed.is_some() || self.suspects.substitutes.is_empty());
        let is_apart = changes.iter().map(|change| is_controlled && self.is_apart(change)).collect_vec();
        let unsure = indices().filter(|index| !is_apart[*index] && follows_from_any_gap(&changes[*index]));
        self.reached.extend(unsure.chain(doubted).map(|index| start(&index)));

        // A type or an effect follows from the calls and errors in its declaration, so those are judged first.
        let is_late = |change: &Change| matches!(change.subject, Subject::Type { .. }) || change.subject.needs_code();
        let mut withheld = vec![false; changes.len()];
        for of_types in [false, true] {
            let has_error = indices().any(|index| changes[index].severity == Severity::Error && !withheld[index]);
            let is_withheld = |index: &usize| {
                let change = &changes[*index];
                is_late(change) == of_types
                    && (has_error && change.subject.needs_code() || !is_apart[*index] && self.is_reached(change))
            };
            let found = indices().filter(is_withheld).collect_vec();
            self.reached.extend(found.iter().map(start));
            self.spread.get_mut().into_iter().for_each(|spread| spread.touch(found.iter().map(start)));
            found.into_iter().for_each(|index| withheld[index] = true);
        }
        withheld
    }

    /// Whether the library has no part in the declaration around the change, nor in the supertypes around that. What is
    /// not resolved there then has another reason, provided that the control has the change too.
    fn is_apart(&self, change: &Change) -> bool {
        let mut around = self.declarations_around(change.span);
        let own = around.clone().next().map_or(change.span, |decl| decl.span);
        let may_lack_class =
            change.diagnostic.is_some_and(names_missing_class) && self.suspects.lacks_platform_in(self.separate);
        !may_lack_class
            && !has_any(&self.mentioned, own)
            && !around.any(|decl| supertype_spans(decl).any(|it| has_any(&self.mentioned, it)))
    }

    /// The innermost first.
    fn declarations_around(&self, span: Span) -> impl Iterator<Item = &'a Decl> + Clone + use<'a> {
        let ast = self.ast;
        std::iter::successors(ast.decls.iter().rfind(|it| it.span.covers(span)), |it| it.parent.map(|id| ast.decl(id)))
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
        let mut around = self.declarations_around(span);
        let inherits = around.clone().flat_map(supertype_spans).any(|it| has_any(&self.reached, it));
        let declaration = around.clone().next().map_or(span, |decl| decl.span);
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

/// A class that is missing gives these wherever it is mentioned, also in an overload that the code does not call.
fn follows_from_any_gap(change: &Change) -> bool {
    let may_follow = |it| {
        names_missing_class(it)
            || matches!(
                it,
                Diagnostic::Use(OfUse::NoReturnInFunctionWithBlockBody | OfUse::OverloadResolutionAmbiguity)
            )
    };
    change.code == Code::FixedError || change.diagnostic.is_some_and(may_follow)
}

fn names_missing_class(diagnostic: Diagnostic) -> bool {
    matches!(
        diagnostic,
        Diagnostic::Use(
            OfUse::DeclaredTypeLacksSupertype
                | OfUse::MissingDependencyClass
                | OfUse::MissingDependencyClassInExpressionType
                | OfUse::MissingDependencyClassInParameterWithDefaultValue
                | OfUse::MissingDependencySuperclass
                | OfUse::MissingDependencySuperclassWarning
        )
    )
}
