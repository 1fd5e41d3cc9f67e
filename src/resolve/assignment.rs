//! Assignments: plain, indexed and augmented, and increments. Follows
//! `FirExpressionsResolveTransformer.transformAugmentedAssignment`: `a += b` is tried both as `a.plusAssign(b)` and as
//! `a = a.plus(b)`. An assignment replaces the variable's smart casts by those of the new value.

use super::call::{Argument, Call, Candidate, Target};
use super::flow::Place;
use super::operators::function_name;
use super::scope::Variable;
use super::value::{Expect, Value, ValueKind};
use super::{Fact, Resolver};
use crate::decl::Flags;
use crate::diagnostic::{OfUse, OnUse};
use crate::name;
use crate::name::Name;
use crate::syntax::ast::{Access, BinaryOp, Expr, ExprKind, Span};
use crate::types::{Gap, Type};

/// Computes the new value from the old one, or returns nothing if it changed the old one in place. It is told
/// whether the target is a `var`.
type Update<'u, 'a> = &'u mut dyn FnMut(&mut Resolver<'a>, Value, bool) -> Option<Value>;

impl<'a> Resolver<'a> {
    pub(super) fn assignment(&mut self, op: Option<BinaryOp>, op_span: Span, target: &'a Expr, value: &'a Expr) {
        match (op, &target.kind) {
            (_, ExprKind::Annotated { annotations, inner }) => self.scoped(|this| {
                this.annotate_expression(annotations, inner);
                this.assignment(op, op_span, inner, value);
            }),
            (Some(op), _) => {
                _ = self.update(target, &mut |this, old, is_var| this.augment(op, op_span, old, is_var, value))
            }
            (None, ExprKind::Name(access)) => {
                _ = self.with_variable(access, false, &mut |this, variable, old| {
                    let outer = std::mem::replace(&mut this.scope.is_assigned, true);
                    let new = this.expr_of_type(value, old.declared, OfUse::AssignmentTypeMismatch);
                    this.scope.is_assigned = outer;
                    let new = if new.kind == ValueKind::Exact { this.widened(new, old.declared) } else { new };
                    this.store(variable, &old, &new);
                })
            }
            (None, ExprKind::Index { receiver, indices }) => {
                _ = self.continuing_safe_call(target, |this| {
                    let receiver = this.expr(receiver, Expect::Any);
                    let mut call = this.indexed(receiver, name!("set"), indices, target.span);
                    call.args.push(Argument { is_trailing: true, ..this.argument(value) });
                    this.perform(call, Expect::Statement)
                })
            }
            (None, _) => [target, value].into_iter().for_each(|expr| _ = self.expr(expr, Expect::Any)),
        }
    }

    fn augment(&mut self, op: BinaryOp, op_span: Span, old: Value, is_var: bool, operand: &'a Expr) -> Option<Value> {
        let name = function_name(op);
        let mut call = Call { dot: op_span, ..self.convention(old, Name::from(&format!("{name}Assign")), old.span) };
        call.args.push(self.argument(operand));
        let in_place = self.select(&call);
        if !in_place.is_success() {
            let plain = Call { name, ..call.clone() };
            let selection = self.select(&plain);
            if selection.rank() >= in_place.rank() {
                return Some(self.conclude(plain, selection, Expect::Type(old.declared)));
            }
        }
        if in_place.chosen().is_some()
            && in_place.is_success()
            && is_var
            && self.gives_own_type(&Call { name, ..call.clone() }, old.declared)
        {
            self.record(op_span, Fact::Broken);
            self.error(
                op_span,
                OfUse::AssignOperatorAmbiguity,
                OnUse::AmbiguousAssignment(call.name.into(), name.into()),
            );
        }
        self.conclude(call, in_place, Expect::Statement);
        None
    }

    /// Whether the call fits, with a result that can be assigned to a variable of the type.
    fn gives_own_type(&mut self, call: &Call<'a>, ty: Type) -> bool {
        self.tentatively(|this| {
            let call = Call { group: this.copy_group(call.group), ..call.clone() };
            let selection = this.select(&call);
            selection.is_success() && {
                let result = this.conclude(call, selection, Expect::Any).ty;
                result.gap().is_none() && ty.gap().is_none() && this.solver.could_be_subtype(result, ty)
            }
        })
    }

    pub(super) fn step(&mut self, name: Name, is_prefix: bool, op_span: Span, target: &'a Expr) -> Value {
        let mut result = None;
        let old = self.update(target, &mut |this, old, _| {
            result = Some(this.perform(this.convention(old, name, op_span), Expect::Any));
            result
        });
        Value::new(result.filter(|_| is_prefix).unwrap_or(old).ty, target.span)
    }

    /// Reads the target, and writes back what `update` makes of it. Returns the old value.
    fn update(&mut self, target: &'a Expr, update: Update<'_, 'a>) -> Value {
        match &target.kind {
            ExprKind::Name(access) => self.with_variable(access, true, &mut |this, variable, old| {
                let is_var = variable.is_some_and(|it| match it.target {
                    Target::Variable(id) => this.variables[id].is_var,
                    Target::Member(member) => member.callable.flags.contains(Flags::VAR),
                    Target::Class(_) => false,
                });
                if let Some(new) = update(this, Value { span: target.span, ..old }, is_var) {
                    this.require(&new, old.declared, OfUse::AssignmentTypeMismatch);
                    if matches!(variable.map(|it| it.target), Some(Target::Variable(id)) if !this.variables[id].is_var)
                    {
                        this.error(old.span, OfUse::ValReassignment, OnUse::NotAssignable(access.name.name.into()));
                    }
                    this.store(variable, &old, &new);
                }
            }),
            ExprKind::Index { receiver, indices } => self.continuing_safe_call(target, |this| {
                let receiver = this.expr(receiver, Expect::Any);
                let read = this.indexed(receiver, name!("get"), indices, target.span);
                let args = read.args.clone();
                let old = this.perform(read, Expect::Any);
                if let Some(new) = update(this, old, false) {
                    let mut write = Call { args, ..this.convention(receiver, name!("set"), target.span) };
                    write.args.push(Argument { is_trailing: true, ..Argument::of(new) });
                    this.perform(write, Expect::Statement);
                }
                old
            }),
            _ => {
                let old = self.expr(target, Expect::Any);
                if update(self, old, false).is_some_and(|new| !new.ty.is_unknown()) {
                    self.error(target.span, OfUse::VariableExpected, OnUse::NotVariable);
                }
                old
            }
        }
    }

    /// Resolves the variable, and runs `action` where its receiver is not null.
    fn with_variable(
        &mut self,
        access: &'a Access,
        is_read: bool,
        action: &mut dyn FnMut(&mut Self, Option<Candidate<'a>>, Value),
    ) -> Value {
        self.with_receiver(access, |this, receiver| {
            let call = Call { is_target: !is_read, ..this.variable_access(access, receiver) };
            let selection = this.select(&call);
            let variable = selection.chosen();
            let old = match variable.map(|variable| variable.target) {
                Some(Target::Variable(id)) if !is_read => this.variable_value(id, call.span),
                _ => this.conclude(call, selection, Expect::Any),
            };
            action(this, variable, old);
            old
        })
    }

    /// The value as one of the variable's type, which still tells whether it can be null.
    fn widened(&self, value: Value, declared: Type) -> Value {
        let like = |own: Type| if self.solver.is_nullable(own) { declared } else { self.solver.not_null(declared) };
        let own = self.solver.resolved(value.ty);
        match own.is_unknown() || declared.is_unknown() {
            true => value,
            false => value.with_type(Type::flexible(like(own.lower()).lower(), like(own.upper()).upper())),
        }
    }

    fn store(&mut self, variable: Option<Candidate<'a>>, old: &Value, new: &Value) {
        match variable.map(|variable| variable.target) {
            Some(Target::Variable(id)) => self.store_variable(id, new.ty, old.span),
            Some(Target::Member(member)) => {
                self.check_assignment(&member.callable, variable.and_then(|variable| variable.dispatch), old.span);
            }
            _ => {}
        }
        if let Some(place) = old.place {
            self.store_in(place, old, new);
            self.note_interruption();
        }
    }

    fn store_in(&mut self, place: Place, old: &Value, new: &Value) {
        let source = self.own_place(new).filter(|source| self.places.chain(*source).all(|owner| owner != place));
        self.forget(place);
        if self.places.is_unstable(place) {
            return;
        }
        if let Some(source) = source {
            self.alias(place, source);
        }
        let ty = self.solver.resolved(new.ty);
        if ty != old.declared && ty != Type::nothing() && ty.gap() != Some(Gap::Error) {
            let ty = self.solver.approximate_local(ty);
            self.add_casts(&[(place, ty)]);
        }
        // What the new value implies may be about the old one.
        let mentions_old = |id: u32| {
            self.implications[id as usize]
                .when_not_null
                .iter()
                .any(|(other, _)| self.places.chain(*other).any(|owner| owner == place))
        };
        let is_local_var = self.places.variables.contains_key(&place);
        if !new.implications.is_some_and(mentions_old) && (!is_local_var || source.is_some()) {
            self.remember_implications(place, new);
        }
    }

    fn store_variable(&mut self, id: usize, ty: Type, span: Span) {
        self.flow.unassigned.retain(|other| *other != id);
        let Variable { place, is_var, body, inner_frames, .. } = self.variables[id];
        if is_var {
            self.writes.types.insert(span.start, self.solver.resolved(ty));
        } else if body != self.scope.body || self.may_repeat_since(inner_frames) {
            self.report_repeated_initialization(span, OfUse::CapturedValInitialization);
        }
        self.forget(place);
    }
}
