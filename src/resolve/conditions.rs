//! The expressions that tell something about types: tests, casts, comparisons and logic. Follows
//! `FirDataFlowAnalyzer`: a condition carries implications, such as "if this is true, `x` is a `String`", which become
//! smart casts in the branch that assumes it.

use super::Resolver;
use super::flow::{Assumption, Case, Casts, Implications};
use super::value::{Expect, Value, ValueKind};
use crate::decl::{Callable, ClassKind, Flags};
use crate::diagnostic::{OfUse, OnUse};
use crate::kotlin::Feature;
use crate::name::ClassId;
use crate::syntax::ast::{Expr, Span, TypeRef, TypeRefKind};
use crate::types::{Substitution, Type, TypeArg, TypeKind, TypeParam};
use crate::view::{ClassInfo, Member};
use crate::{class_id, name};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Equality,
    Identity,
    /// Of the subject of a `when` with a branch's value.
    Branch,
}

impl<'a> Resolver<'a> {
    pub(super) fn condition(&mut self, expr: &'a Expr) -> Value {
        self.expr_of_type(expr, Type::boolean(), OfUse::ConditionTypeMismatch)
    }

    /// A Boolean that implies `holds` when it is `!negated`, and else `fails`.
    fn test(&mut self, at: &Value, holds: Casts, fails: Casts, negated: bool) -> Value {
        let (when_true, when_false) = if negated { (fails, holds) } else { (holds, fails) };
        self.implying(
            Value::new(Type::boolean(), at.span),
            Implications { when_true, when_false, ..Implications::default() },
        )
    }

    pub(super) fn negation(&mut self, value: &Value) -> Value {
        let (holds, fails) =
            (self.consequences(value, Assumption::Is(true)), self.consequences(value, Assumption::Is(false)));
        self.test(value, holds, fails, true)
    }

    /// `left && right` or `left || right`. The comments are for `&&`; for `||`, true and false change places.
    pub(super) fn logical(&mut self, is_and: bool, left: &'a Expr, right: &'a Expr) -> Value {
        let (goes_on, stops) = (Assumption::Is(is_and), Assumption::Is(!is_and));
        let left = self.condition(left);
        let is_thorough = self.has_feature(Feature::ThoroughLogic);
        let after_left = (!is_thorough).then(|| self.flow.clone());
        // The right side runs only where the left is true.
        let mut left_stopped = self.branch(&left, goes_on, stops);
        left_stopped.is_dead |= is_thorough && left.kind == ValueKind::Boolean(is_and);
        let right = self.condition(right);
        let after_right = self.flow.clone();
        // The whole is true on one path, where both sides are, and false on two.
        let both_went_on = self.branch(&right, stops, goes_on);
        self.flow.is_dead |= is_thorough && right.kind == ValueKind::Boolean(is_and);
        let after_left = after_left.filter(|_| !after_right.is_dead);
        if let Some(flow) = after_left.clone() {
            let right_stopped = std::mem::replace(&mut self.flow, flow);
            self.assume(&left, goes_on);
            self.assume(&right, stops);
            self.merge(right_stopped);
        }
        self.merge(left_stopped.clone());
        let either_stopped = std::mem::replace(&mut self.flow, after_right);
        // The code after it knows what all paths do. The rest is implied by the result.
        self.merge(after_left.unwrap_or(left_stopped));
        self.test(&left, both_went_on.gained_since(&self.flow), either_stopped.gained_since(&self.flow), !is_and)
    }

    pub(super) fn equality(&mut self, kind: Comparison, left: &Value, right: &Value, negated: bool) -> Value {
        self.check_comparison(kind, left, right);
        if kind != Comparison::Identity {
            self.lower_comparison(false, left, right);
        }
        let (mut equal, mut different) = (Casts::new(), Casts::new());
        let is_null = |value: &Value| value.place.is_none() && value.ty == Type::null();
        let types = [left.ty, left.declared, right.ty, right.declared].map(|ty| ty.with_nullable(false));
        let has_platform_type = [left.ty, right.ty].iter().any(|ty| *ty != ty.lower());
        let can_tell_more =
            !is_null(left) && !is_null(right) && (has_platform_type || types.iter().any(|ty| *ty != types[0]));
        let casts_operands = (left.place.is_some() || right.place.is_some())
            && can_tell_more
            && (kind == Comparison::Identity || left.kind == ValueKind::Text || self.has_plain_equals(left.ty));
        for (value, other) in [(left, right), (right, left)] {
            let case = self.singleton(other);
            if matches!(case, Some(Case::Class(_))) {
                self.note_test(other.span, value, other.declared);
            }
            different.extend(case.and_then(|case| self.excluding(value, case)));
            if let ValueKind::Boolean(constant) = other.kind {
                equal.extend(self.consequences(value, Assumption::Is(constant)));
                if value.ty == Type::boolean() {
                    different.extend(self.consequences(value, Assumption::Is(!constant)));
                }
            } else if other.ty == Type::null() {
                equal.extend(self.consequences(value, Assumption::Null));
                different.extend(self.consequences(value, Assumption::NotNull));
            } else {
                if self.rules_out_null(other.ty, value.ty) {
                    equal.extend(self.consequences_of_type(value, Type::any()));
                }
                if casts_operands
                    && !other.ty.is_unknown()
                    && !(value.ty.is_marked_nullable() && other.ty.is_marked_nullable())
                {
                    equal.extend(self.consequences_of_type(value, other.ty));
                }
            }
        }
        self.test(left, equal, different, negated)
    }

    /// Whether a value of type `own` is not null if it equals one of type `other`.
    fn rules_out_null(&self, other: Type, own: Type) -> bool {
        match self.has_feature(Feature::EqualityMindsBounds) {
            true => !other.is_unknown() && !self.solver.is_nullable(other.upper()),
            false => own.is_marked_nullable() && !other.is_marked_nullable(),
        }
    }

    fn singleton(&self, value: &Value) -> Option<Case> {
        match value.kind {
            ValueKind::EnumEntry(name) => return Some(Case::Entry(name)),
            ValueKind::Boolean(constant) => return Some(Case::Boolean(constant)),
            _ => {}
        }
        let class = self.lookup.header(value.place.and(value.declared.class_id())?)?;
        (class.kind == ClassKind::Object && !value.declared.is_marked_nullable()).then_some(Case::Class(class.id))
    }

    /// Whether a value of the type can equal only another of its class. Follows `FirEqualsOverrideContractCalculator`,
    /// which trusts no `expect` class. In the common standard library `Any` is one, which most classes extend.
    fn has_plain_equals(&self, ty: Type) -> bool {
        let lookup = self.lookup;
        let is_plain = |info: &ClassInfo| {
            let is_trusted = |owner: ClassId| {
                [class_id!("kotlin/Any"), class_id!("kotlin/Enum"), class_id!("kotlin/String")].contains(&owner)
            };
            let is_custom = |member: &Member| {
                let Callable { params, receiver, owner, .. } = &*member.callable;
                matches!(&params[..], [only] if only.ty.upper() == Type::nullable_any())
                    && receiver.is_none()
                    && !owner.is_some_and(is_trusted)
            };
            info.is_final_class()
                && !info.class.flags.intersects(Flags::DATA | Flags::VALUE)
                && !info.shape.own_type().is_number()
                && !self.extends_expect_class(info)
                && !lookup.members(info.class.id, name!("equals")).iter().any(is_custom)
        };
        self.solver.class_types(ty).iter().filter_map(|ty| lookup.class(ty.class_id()?)).any(is_plain)
    }

    /// A class that names only interfaces does not count as extending `Any`.
    fn extends_expect_class(&self, info: &ClassInfo) -> bool {
        let is_class = |it: &&ClassInfo| it.class.kind != ClassKind::Interface;
        let superclass = |own: &ClassInfo| match &own.class.supertypes[..] {
            [] => self.lookup.class(class_id!("kotlin/Any")).filter(|any| any.class.id != own.class.id),
            named => named.iter().filter_map(|ty| self.lookup.actual_class(ty.class_id()?)).find(is_class),
        };
        let chain = std::iter::successors(Some(info), |own| superclass(own));
        chain.take(info.shape.ancestors.len()).any(|it| self.lookup.is_expect(&it.class))
    }

    pub(super) fn type_test(&mut self, operand: &Value, ty: Type, negated: bool) -> Value {
        let mut fails =
            if ty.is_marked_nullable() { self.consequences(operand, Assumption::NotNull) } else { Casts::new() };
        fails.extend(ty.class_id().and_then(|id| self.excluding(operand, Case::Class(id))));
        self.test(operand, self.consequences_of_type(operand, ty), fails, negated)
    }

    pub(super) fn cast(&mut self, operand: &'a Expr, written: &'a TypeRef, is_safe: bool) -> Value {
        let ty = self.possibly_bare(written);
        let operand = self.expr(
            operand,
            if self.is_bare(ty) {
                Expect::Any
            } else {
                Expect::Cast(if is_safe { ty.with_nullable(true) } else { ty })
            },
        );
        let ty = self.completed(ty, operand.ty, written.span);
        self.check_cast(&operand, ty, is_safe, written.span);
        self.note_test(written.span, &operand, ty);
        if is_safe {
            let when_not_null = self.consequences_of_type(&operand, self.solver.not_null(ty));
            return self.implying(
                Value::new(ty.with_nullable(true), operand.span),
                Implications { when_not_null, ..Implications::default() },
            );
        }
        self.add_casts(&self.consequences_of_type(&operand, ty));
        let cast = Value::new(ty, operand.span);
        if !ty.is_marked_nullable() {
            return cast;
        }
        let when_not_null = self.consequences(&operand, Assumption::NotNull);
        self.implying(cast, Implications { when_not_null, ..Implications::default() })
    }

    /// `start` is where the test begins.
    pub(super) fn tested_type(&mut self, written: &'a TypeRef, subject: &Value, start: Span) -> Type {
        let ty = self.scoped(|this| {
            this.admit_contextual_type(written, subject.ty);
            this.possibly_bare(written)
        });
        let ty = self.completed(ty, subject.ty, written.span);
        self.check_type_test(subject, ty, start, written.span);
        self.note_test(written.span, subject, ty);
        ty
    }

    /// A bare type needs a subject of a related generic class.
    fn completed(&mut self, ty: Type, subject: Type, span: Span) -> Type {
        if let Some(id) = ty.class_id().filter(|id| self.is_bare(ty) && !id.is_local()) {
            let tells = |known: &Type| {
                known.as_class().is_some_and(|class| {
                    let is_known = self.solver.shape(class.id).is_some_and(|shape| !shape.is_incomplete);
                    let is_above = !class.args.is_empty() && self.solver.is_subclass(id, class.id);
                    !is_known || is_above || self.solver.is_subclass(class.id, id)
                })
            };
            let known = self.solver.class_types(subject);
            if !known.is_empty() && !known.iter().any(tells) {
                let message = OnUse::ErasedArguments(id.relative().into(), subject.into());
                self.error(span, OfUse::NoTypeArgumentsOnRhs, message);
            }
        }
        self.with_inferred_arguments(ty, subject)
    }

    /// A generic alias without arguments is as bare as its class.
    fn possibly_bare(&mut self, written: &'a TypeRef) -> Type {
        let (ty, named) = self.written_bare_type(written);
        self.check_runtime_type(ty, written.span, OfUse::JsNoRuntimeForbiddenAsCast);
        let is_plain_alias = named.and_then(|id| self.lookup.alias(id)).is_some_and(|it| it.type_params.is_empty());
        let has_arguments = is_plain_alias
            || !matches!(&written.kind, TypeRefKind::Path(path) if path.iter().all(|segment| segment.args.is_empty()));
        match ty.as_class() {
            Some(class) if !has_arguments && class.args.iter().all(|arg| *arg == TypeArg::Star) => {
                Type::simple(class.id).nullable_like(ty)
            }
            _ => ty,
        }
    }

    /// Whether a generic class is written without its arguments.
    fn is_bare(&self, ty: Type) -> bool {
        ty.as_class()
            .is_some_and(|class| self.solver.shape(class.id).is_some_and(|shape| shape.params.len() > class.args.len()))
    }

    /// Gives a bare type the arguments that follow from the subject's type.
    pub(super) fn with_inferred_arguments(&mut self, ty: Type, subject: Type) -> Type {
        let Some((id, shape)) =
            ty.class_id().filter(|_| self.is_bare(ty)).and_then(|id| Some((id, self.solver.shape(id)?)))
        else {
            return ty;
        };
        let mut bound = Vec::new();
        for known in self.solver.class_types(subject) {
            let Some(class) = known.as_class() else { continue };
            if let Some(ancestor) = shape.ancestor(class.id) {
                match_arguments(ancestor, known, &mut bound);
            } else if let Some(known_shape) = self.solver.shape(class.id)
                && let Some(instance) = known_shape.ancestor(id)
            {
                match_arguments(
                    shape.own_type(),
                    Substitution::new(&known_shape.params, &class.args).apply(instance),
                    &mut bound,
                );
            }
        }
        let argument =
            |param: TypeParam| bound.iter().find(|(known, _)| *known == param).map_or(TypeArg::Star, |(_, arg)| *arg);
        Type::class(id, shape.params.iter().map(|decl| argument(decl.param))).nullable_like(ty)
    }
}

/// Finds the arguments in `actual` that stand where `pattern` has type parameters.
fn match_arguments(pattern: Type, actual: Type, bound: &mut Vec<(TypeParam, TypeArg)>) {
    let Some((pattern, actual)) = pattern.as_class().zip(actual.as_class()).filter(|(own, other)| own.id == other.id)
    else {
        return;
    };
    for (own, other) in pattern.args.iter().zip(&actual.args) {
        match (own.ty().map(|ty| (ty, ty.lower().kind())), other) {
            (_, TypeArg::Star) | (None, _) => {}
            (Some((_, TypeKind::Param(param))), _) => bound.push((*param, *other)),
            (Some((own, _)), TypeArg::Type(_, other)) => match_arguments(own, *other, bound),
        }
    }
}
