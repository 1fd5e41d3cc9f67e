//! Where a missing library shows in a file, or may be the reason why something is not resolved.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Screening;
use crate::check::gaps::spread::has_any;
use crate::check::gaps::suspects::{follows_error, is_unexplained, takes_unknown};
use crate::resolve::{Fact, Outcome, Site};
use crate::syntax::ast::Span;
use crate::types::{Contents, Type};
use crate::view::{Lookup, SourceDecl};

impl Screening<'_> {
    /// Only the target's view shows that an `expect` of the project is an alias of the library's class.
    pub(super) fn mark(&mut self, [lookup, platform]: [&Lookup<'_>; 2], outcome: &Outcome) {
        let (suspects, mut types) = (self.suspects, FxHashMap::default());
        let mut occur = |ty: Type| {
            *types
                .entry(ty)
                .or_insert_with(|| suspects.occur_in_type(lookup, ty) || suspects.occur_in_type(platform, ty))
        };
        for site in &outcome.sites {
            let (is_mentioned, is_unknown) = match &site.fact {
                Fact::Call { callee, receivers, result, .. } => (
                    occur(*result)
                        || receivers.iter().flatten().filter_map(|it| it.class).any(|it| occur(Type::simple(it)))
                        || suspects.occur_in_callable(lookup, callee),
                    is_unexplained(*result) || takes_unknown(callee),
                ),
                Fact::Class(class) => (occur(Type::simple(*class)), false),
                Fact::Inferred { ty, .. } | Fact::Reified { ty, .. } => (occur(*ty), is_unexplained(*ty)),
                Fact::Broken => continue,
            };
            // The library may show only where the callee is declared.
            let is_of_source = site.fact.callee().is_some_and(|callee| SourceDecl::of(callee.origin).is_some());
            let is_lacking = is_unknown && (is_of_source || suspects.lacks_platform_in(lookup));
            self.mentioned.extend((is_mentioned || is_lacking).then_some(site.span.start));
            self.reached.extend((is_mentioned || is_unknown).then_some(site.span.start));
        }
        self.reached.extend(outcome.unknowns.iter().filter(|it| !follows_error(it.gap)).map(|it| it.span.start));
    }

    /// The project builds today, so what fails there may use a part of the platform's half that no other shows.
    pub(super) fn mark_failures(&mut self, before: &Outcome) {
        let errors = || before.errors().filter(|error| !error.is_deferred).map(|error| error.span.start);
        self.reached.extend(errors());
        if self.suspects.lacks_platform_in(self.today) {
            let untyped = before.sites.iter().filter(|site| match site.fact {
                Fact::Call { result, .. } => result.contains(Contents::UNKNOWN),
                _ => false,
            });
            self.mentioned.extend(errors().chain(untyped.map(|site| site.span.start)));
            self.mentioned.extend(before.unknowns.iter().map(|it| it.span.start));
        }
    }

    /// The type of a source declaration may be spoilt, or differ, for a reason that only its own place shows.
    pub(super) fn mark_results(&mut self, before: &Outcome, after: &Outcome) {
        let errors: BTreeSet<u32> = after.errors().map(|error| error.span.start).collect();
        let after = after.sites.iter().into_group_map_by(|site| site.span.start);
        for site in &before.sites {
            let Fact::Call { callee, result, receivers, extent, .. } = &site.fact else { continue };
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
            let others = after.get(&site.span.start).map_or(&[][..], Vec::as_slice);
            let is_spoilt = SourceDecl::of(callee.origin).is_some()
                && !errors.contains(&site.span.start)
                && !others.iter().any(is_sound);
            if is_spoilt || classes.any(|info| info.shape.is_incomplete) {
                self.reached.insert(site.span.start);
            }
            // A call that fails by an argument has no type, and that error is judged where it is.
            let fails = others.iter().all(|it| it.fact.callee().is_none())
                && has_any(&errors, Span { start: site.span.start, ..*extent });
            if is_spoilt && !fails {
                self.mentioned.insert(site.span.start);
            }
        }
    }
}
