//! `when` and its exhaustiveness. Follows `FirControlFlowStatementsResolveTransformer` and
//! `FirWhenExhaustivenessComputer`: each branch knows that the earlier ones did not match. The branches must cover
//! every entry, sealed subclass, Boolean value and null that the subject can be.

use super::Resolver;
use super::conditions::Comparison;
use super::flow::{Assumption, Case, Flow, Place};
use super::value::{Expect, Value, ValueKind};
use crate::decl::{ClassKind, Flags, Modality};
use crate::diagnostic::{OfUse, OnUse};
use crate::kotlin::Feature;
use crate::name::ClassId;
use crate::syntax::ast::{Span, When, WhenCondition};
use crate::types::{Gap, Type};

/// What the unguarded branches match.
#[derive(Default)]
struct Cases {
    values: Vec<Value>,
    types: Vec<Type>,
    excluded_types: Vec<Type>,
    /// The subject's place, and what was known before the first branch.
    before: Option<(Place, Flow)>,
}

impl<'a> Resolver<'a> {
    pub(super) fn when(&mut self, when: &'a When, span: Span, expect: Expect) -> Value {
        let subject = when.subject.as_ref().map(|subject| match &when.binding {
            Some(binding) => {
                self.annotate_binding(binding);
                let id = self.initialized_variable(binding.name, binding.ty.as_ref(), subject, false);
                self.read_variable(id, subject.span)
            }
            None => self.expr(subject, Expect::Any),
        });
        let group = self.begin();
        let (mut cases, mut values, mut has_else) = (Cases::default(), Vec::new(), false);
        if self.has_feature(Feature::ExhaustiveByFlow) {
            cases.before = subject.and_then(|subject| Some((subject.place?, self.flow.clone())));
        }
        let (mut end, mut ends) = (self.flow.unreachable(), Vec::new());
        for branch in &when.branches {
            let mut guarded = Cases::default();
            let cases = if branch.guard.is_some() { &mut guarded } else { &mut cases };
            let mut rest = self.match_any(&branch.conditions, subject, cases);
            has_else |= branch.conditions.is_empty() && branch.guard.is_none();
            if let Some(guard) = &branch.guard {
                let guard = self.condition(guard);
                let refused = self.branch(&guard, Assumption::Is(true), Assumption::Is(false));
                let taken = std::mem::replace(&mut self.flow, refused);
                self.merge(rest);
                rest = std::mem::replace(&mut self.flow, taken);
            }
            let others = Span { start: branch.span.end, ..span };
            let value = self.in_branch(others, |this| this.expr(&branch.body, expect.of_branch()));
            values.push(value);
            ends.extend((!expect.drops_value()).then(|| (self.flow.clone(), value.ty)));
            self.merge(end);
            end = std::mem::replace(&mut self.flow, rest);
        }
        // Where the compiler demands exhaustiveness, it goes on as if there were.
        let is_exhaustive =
            has_else || subject.is_some_and(|subject| self.check_exhaustive(subject.ty, &cases, span, expect));
        if let Some(subject) = subject.filter(|_| self.minds_warnings()) {
            self.check_last_branch(when, subject.ty, &cases, is_exhaustive);
        }
        self.flow.is_dead |= is_exhaustive;
        self.merge(end);
        if !is_exhaustive && !expect.drops_value() {
            self.branching_value(group, &values, span, Expect::Any);
            return Value::new(Type::unit(), span);
        }
        let value = self.branching_value(group, &values, span, expect);
        self.drop_endless_branches(&ends);
        value
    }

    /// An `else` may be needless, and a last test that makes the `when` exhaustive is not.
    fn check_last_branch(&mut self, when: &When, subject: Type, cases: &Cases, is_exhaustive: bool) {
        let Some(last) = when.branches.last() else { return };
        match &last.conditions[..] {
            [] if last.guard.is_none() && self.covers_all(subject.upper(), cases) => {
                self.error(last.span, OfUse::RedundantElseInWhen, OnUse::NeedlessElse(subject.into()));
            }
            [WhenCondition::Is { ty, .. }] if is_exhaustive && when.branches.len() > 1 => {
                self.outcome.problems.retain(|it| it.span != ty.span || it.code != OfUse::UselessIsCheck.into());
            }
            _ => {}
        }
    }

    /// Continues where one of the conditions holds, and returns the flow in which none does.
    fn match_any(&mut self, conditions: &'a [WhenCondition], subject: Option<Value>, cases: &mut Cases) -> Flow {
        let mut matched = self.flow.unreachable();
        if conditions.is_empty() {
            return matched;
        }
        for (index, condition) in conditions.iter().enumerate() {
            let test = self.when_condition(condition, subject, cases);
            let failed = self.branch(&test, Assumption::Is(true), Assumption::Is(false));
            if index > 0 {
                self.merge(matched);
            }
            matched = std::mem::replace(&mut self.flow, failed);
        }
        std::mem::replace(&mut self.flow, matched)
    }

    fn when_condition(&mut self, condition: &'a WhenCondition, subject: Option<Value>, cases: &mut Cases) -> Value {
        let subject = subject.map(|value| {
            if value.place.is_some() && value.kind != ValueKind::SafeCall { self.smart_cast(value) } else { value }
        });
        match (condition, subject) {
            (WhenCondition::Expr(expr), None) => self.condition(expr),
            (WhenCondition::Expr(expr), Some(subject)) => {
                let value = self.expr_beside(expr, subject.ty);
                cases.values.push(value);
                self.equality(Comparison::Branch, &subject, &value, false)
            }
            (WhenCondition::Is { ty, negated }, Some(subject)) => {
                let ty = self.tested_type(ty, &subject, ty.span);
                if *negated { &mut cases.excluded_types } else { &mut cases.types }.push(ty);
                self.type_test(&subject, ty, *negated)
            }
            (WhenCondition::In { range, op_span, negated }, Some(subject)) => {
                self.containment(subject, range, *op_span, *negated)
            }
            (_, None) => Value::new(Type::boolean(), Span::default()),
        }
    }

    fn covers_all(&self, subject: Type, cases: &Cases) -> bool {
        let covers_null = cases.values.iter().any(|value| value.ty == Type::null())
            || cases.types.iter().any(|ty| ty.is_marked_nullable())
            || cases.excluded_types.iter().any(|ty| !ty.is_marked_nullable());
        let mut classes = self.solver.class_types(subject).into_iter().filter_map(|ty| ty.class_id());
        // The `actual` may have more cases. The compiler thinks of that only for the subject's own class.
        let is_open_ended = |id: ClassId| {
            self.lookup.header(id).is_some_and(|it| it.own_type() != Type::boolean() && self.lookup.is_expect(it))
        };
        (covers_null || !self.solver.is_nullable(subject))
            && (subject.is_bottom() || classes.any(|class| self.covers(class, cases, 0) && !is_open_ended(class)))
    }

    /// Whether the `when` is exhaustive or has to be.
    fn check_exhaustive(&mut self, subject: Type, cases: &Cases, span: Span, expect: Expect) -> bool {
        if self.covers_all(subject, cases) {
            return true;
        }
        let classes: Vec<ClassId> = self.solver.class_types(subject).iter().filter_map(|ty| ty.class_id()).collect();
        let mentioned = cases.values.iter().map(|value| value.ty).chain(cases.types.iter().copied());
        let is_expect = classes
            .iter()
            .filter_map(|class| self.lookup.header(*class))
            .any(|class| class.flags.contains(Flags::EXPECT));
        let is_unknown = |ty: Type| ty.gap().is_some_and(|gap| gap != Gap::Error || !is_expect);
        if mentioned.chain([subject]).any(is_unknown) {
            return true;
        }
        let is_closed = classes.iter().filter_map(|class| self.lookup.header(*class)).any(|class| {
            class.kind == ClassKind::Enum || class.modality == Modality::Sealed || class.own_type() == Type::boolean()
        });
        let is_required = is_closed || matches!(expect, Expect::Any | Expect::Type(_));
        if is_required {
            let keyword = Span { start: span.start, end: span.start + "when".len() as u32 };
            self.error(keyword, OfUse::NoElseInWhen, OnUse::MissingElse(subject.into()));
        }
        is_required
    }

    fn covers(&self, id: ClassId, cases: &Cases, depth: u32) -> bool {
        let is_below = |ty: &Type| ty.class_id().is_some_and(|tested| self.solver.is_subclass(id, tested));
        let is_above = |ty: &Type| ty.class_id().is_some_and(|tested| self.solver.is_subclass(tested, id));
        if cases.types.iter().any(is_below) || cases.excluded_types.iter().any(|ty| !is_below(ty) && !is_above(ty)) {
            return true;
        }
        let Some(class) = self.lookup.header(id).filter(|_| depth < MAX_SEALED_DEPTH) else { return false };
        let is_ruled_out =
            |case| cases.before.as_ref().is_some_and(|(place, flow)| self.is_excluded(flow, *place, case));
        let ancestors = self.solver.shape(id).map_or(&[][..], |shape| &shape.ancestors);
        if ancestors.iter().any(|(id, _)| is_ruled_out(Case::Class(*id))) {
            return true;
        }
        let has = |kind: ValueKind| cases.values.iter().any(|value| value.kind == kind);
        match class.kind {
            _ if class.own_type() == Type::boolean() => {
                [true, false].into_iter().all(|it| has(ValueKind::Boolean(it)) || is_ruled_out(Case::Boolean(it)))
            }
            ClassKind::Object => cases.values.iter().any(|value| value.ty.class_id() == Some(id)),
            ClassKind::Enum => class
                .enum_entries
                .iter()
                .all(|entry| has(ValueKind::EnumEntry(*entry)) || is_ruled_out(Case::Entry(*entry))),
            _ if class.modality == Modality::Sealed => {
                self.lookup.sealed_subclasses(id).iter().all(|subclass| self.covers(*subclass, cases, depth + 1))
            }
            _ => false,
        }
    }
}

/// Cyclic inheritance is an error in Kotlin, and must not hang us.
const MAX_SEALED_DEPTH: u32 = 16;
