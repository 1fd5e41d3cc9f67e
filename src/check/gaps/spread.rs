//! How far the effect of a missing library spreads in a declaration.
//!
//! One half of a library is missing from one view only. So where the two views agree, the damaged one is right, and a
//! site that merely mentions the library spoils nothing after it.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::suspects::{Suspects, takes_unknown};
use crate::identity::Identity;
use crate::resolve::{Fact, Outcome, Site, resolve_with_values};
use crate::syntax::ast::{self, ExprKind, Span};
use crate::syntax::walk::{Node, around};
use crate::types::{Contents, Type};
use crate::view::{FileId, Lookup, stand_in};

pub struct Spread<'a> {
    ast: &'a ast::File,
    /// Where the library is mentioned, or an expression has a type that it can affect.
    touched: BTreeSet<u32>,
    /// Where it may have given a wrong answer, on which the code after it builds.
    sources: BTreeSet<u32>,
    /// The expressions that are not known to have one type in both views, or whose type it can affect, in order.
    unsure: Vec<Span>,
    /// Where the views disagree on a site.
    disputed: BTreeSet<u32>,
}

pub fn has_any(offsets: &BTreeSet<u32>, span: Span) -> bool {
    offsets.range(span.start..span.end.max(span.start + 1)).next().is_some()
}

impl<'a> Spread<'a> {
    pub fn new(
        file: FileId,
        lookups: [&'a Lookup<'a>; 2],
        identity: Identity<'_, '_>,
        suspects: &Suspects,
        reached: &BTreeSet<u32>,
    ) -> Self {
        let ast = lookups[0].ast(file);
        let outcomes = lookups.map(|lookup| resolve_with_values(lookup.db, stand_in(lookup.db, lookup.id), file));
        let agree = |old: Type, new: Type| {
            !old.contains(Contents::UNKNOWN) && !new.contains(Contents::UNKNOWN) && identity.same_type(old, new)
        };
        let (agreed, disputed) = compare_sites(&outcomes, identity, agree);
        let (mut touched, mut sources) = (reached.clone(), reached - &agreed);
        let mut affected = Vec::new();
        for (lookup, outcome) in lookups.iter().zip(&outcomes) {
            for (ty, values) in outcome.values.iter().into_group_map_by(|value| value.ty) {
                if suspects.reach_type(lookup, ty) {
                    touched.extend(values.iter().map(|value| value.span.start));
                    affected.extend(values.iter().map(|value| value.span));
                    if suspects.may_add_members(lookup, ty) {
                        sources.extend(values.iter().map(|value| value.span.start));
                    }
                }
            }
        }
        let types: FxHashMap<Span, Type> = outcomes[1].values.iter().map(|it| (it.span, it.ty)).collect();
        let named: FxHashSet<Span> = outcomes[0].sites.iter().map(|site| site.span).collect();
        let is_variable = |span| !named.contains(&span) && is_name(ast, span);
        // Without either half, both views can be wrong in the same way.
        let unsure = outcomes[0].values.iter().filter(|old| {
            types.get(&old.span).is_some_and(|new| !agree(old.ty, *new))
                || suspects.blindness.is_some() && is_variable(old.span)
        });
        let unsure = unsure.map(|value| value.span).chain(affected).sorted_by_key(|span| span.start).collect();
        let mut spread = Self { ast, touched, sources, unsure, disputed };
        let is_touched = |offset: &&u32| spread.touches(at(**offset));
        let turned = spread.disputed.iter().filter(is_touched).copied().collect_vec();
        spread.sources.extend(turned);
        spread
    }

    pub fn touch(&mut self, offsets: impl Iterator<Item = u32>) {
        self.touched.extend(offsets);
    }

    /// Whether the library has a part in the statement around this place.
    pub fn touches(&self, span: Span) -> bool {
        has_any(&self.touched, self.statement(span))
    }

    pub fn starts_in(&self, span: Span) -> bool {
        has_any(&self.sources, span)
    }

    /// Whether the receiver or an argument of the call at this place may have a wrong type.
    pub fn spoils_operand(&self, span: Span) -> bool {
        let path = around(self.ast, span);
        let Some(call) = path.last().and_then(|node| node.expr()) else { return false };
        let is_lambda = |node: &Node| node.expr().is_some_and(|it| matches!(it.kind, ExprKind::Lambda(_)));
        let is_operand = |value: &Span| {
            *value != call.span
                && call.span.covers(*value)
                && !around(self.ast, *value).iter().skip(path.len()).any(is_lambda)
        };
        call.span.starting_in(&self.unsure, |it| *it).iter().any(is_operand)
    }

    /// Whether the statement around this place takes something from outside that may be wrong: the type of a variable,
    /// or an implicit receiver.
    pub fn spoils_statement(&self, span: Span, implicit: &BTreeSet<u32>) -> bool {
        let statement = self.statement(span);
        statement.starting_in(&self.unsure, |it| *it).iter().any(|value| is_name(self.ast, *value))
            || self.disputed.range(statement.start..statement.end).any(|offset| implicit.contains(offset))
    }

    /// Whether a signature or a call around this place may give it the wrong type to expect.
    pub fn spoils_context(&self, span: Span, declaration: Span) -> bool {
        self.sources.range(declaration.start..declaration.end).any(|offset| self.statement(at(*offset)).covers(span))
    }

    /// Or the declaration, for a place outside its body.
    fn statement(&self, span: Span) -> Span {
        let innermost = around(self.ast, span).into_iter().rfind(|node| !matches!(node, Node::Operand(_)));
        innermost.map_or(span, |node| node.span(self.ast))
    }
}

fn at(offset: u32) -> Span {
    Span { start: offset, end: offset + 1 }
}

fn is_name(ast: &ast::File, span: Span) -> bool {
    match around(ast, span).last().and_then(|node| node.expr()).map(|it| &it.kind) {
        Some(ExprKind::Name(access)) => access.receiver.is_none(),
        kind => matches!(kind, Some(ExprKind::This { .. })),
    }
}

/// The offsets at which the two outcomes have the same sites, and those at which they do not.
fn compare_sites(
    outcomes: &[Outcome; 2],
    identity: Identity<'_, '_>,
    agree: impl Fn(Type, Type) -> bool,
) -> (BTreeSet<u32>, BTreeSet<u32>) {
    let [before, after] = outcomes.each_ref().map(|it| it.sites.iter().into_group_map_by(|site| site.span.start));
    let is_same = |(old, new): (&&Site, &&Site)| match (&old.fact, &new.fact) {
        (Fact::Call { callee, result, .. }, Fact::Call { callee: other, result: ty, .. }) => {
            agree(*result, *ty)
                && identity.same_signature(callee, other)
                && !takes_unknown(callee)
                && !takes_unknown(other)
        }
        (Fact::Class(old), Fact::Class(new)) => identity.same_class(*old, *new),
        (Fact::Inferred { ty: old, .. }, Fact::Inferred { ty: new, .. })
        | (Fact::Reified { ty: old, .. }, Fact::Reified { ty: new, .. }) => agree(*old, *new),
        _ => false,
    };
    before.keys().chain(after.keys()).copied().unique().partition(|offset| {
        let both = before.get(offset).zip(after.get(offset));
        both.is_some_and(|(old, new)| old.len() == new.len() && old.iter().zip(new).all(is_same))
    })
}
