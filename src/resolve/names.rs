//! Names and what stands before a dot: variables, objects, classes, packages and `super`. Follows
//! `FirCallResolver.resolveVariableAccessAndSelectCandidate` and `QualifiedNameResolution`: a name is a value if one
//! fits, else a class, else a package.

use super::Resolver;
use super::call::{Call, Receiver, Syntax, Target};
use super::flow::Assumption;
use super::value::{Expect, Value, ValueKind};
use crate::decl::{ClassKind, Origin};
use crate::diagnostic::{OfUse, OnUse};
use crate::name::{ClassId, Name};
use crate::syntax::ast::{Access, Expr, ExprKind, Span, TypeRef};
use crate::types::{Args, Gap, Type, TypeArg, variable_of};
use crate::view::Siblings;
use crate::view::source::Named;

impl<'a> Resolver<'a> {
    pub(super) fn name(&mut self, access: &'a Access, expect: Expect) -> Value {
        self.with_receiver(access, |this, receiver| this.perform(this.variable_access(access, receiver), expect))
    }

    pub(super) fn variable_access(&self, access: &Access, receiver: Receiver) -> Call<'a> {
        Call {
            dot: access.dot,
            is_written: false,
            ..self.call(receiver, access.name.name, access.name.span, Syntax::Variable)
        }
    }

    /// Resolves the receiver and runs `member` on it: after `?.`, only where it is not null.
    pub(super) fn with_receiver(
        &mut self,
        access: &'a Access,
        member: impl FnOnce(&mut Self, Receiver) -> Value,
    ) -> Value {
        let Some(written) = &access.receiver else { return member(self, Receiver::None) };
        if !access.is_safe {
            let receiver = self.receiver(written);
            return member(self, receiver);
        }
        if let Some(present) = self.safe_receiver.take() {
            return member(self, present);
        }
        let value = self.receiver_value(written);
        self.check_nullable(value.ty, access.dot, OfUse::UnnecessarySafeCall);
        self.lower_null_test(&value);
        let absent = self.flow.clone();
        self.assume(&value, Assumption::NotNull);
        let present = Value {
            ty: self.solver.not_null(value.ty),
            declared: self.solver.not_null(value.declared),
            kind: ValueKind::Plain,
            ..value
        };
        let result = member(self, Receiver::Value(present));
        let mut implied = result.implications.map(|id| self.implications[id as usize].clone()).unwrap_or_default();
        implied.when_null.clear();
        implied.when_not_null.extend(self.flow.gained_since(&absent));
        self.merge(absent);
        let nullable = result.with_type(result.ty.with_nullable(true)).with_kind(ValueKind::SafeCall);
        self.implying(nullable, implied)
    }

    /// Runs `resolve`, which must resolve `expr` first. In `a?.b[i]` and `a?.f()()`, all of it is a part of the safe call.
    pub(super) fn continuing_safe_call(&mut self, expr: &'a Expr, resolve: impl FnOnce(&mut Self) -> Value) -> Value {
        let Some(access) = continued_safe_call(expr).filter(|_| self.safe_receiver.is_none()) else {
            return resolve(self);
        };
        self.with_receiver(access, |this, present| {
            this.safe_receiver = Some(present);
            resolve(this)
        })
    }

    pub(super) fn receiver(&mut self, expr: &'a Expr) -> Receiver {
        let access = match &expr.kind {
            ExprKind::Name(access) if !access.is_safe => access,
            ExprKind::Super { ty, label } => return self.super_receiver(ty.as_deref(), *label, expr.span),
            _ => return Receiver::Value(self.receiver_value(expr)),
        };
        let outer = access.receiver.as_ref().map_or(Receiver::None, |outer| self.receiver(outer));
        let call = self.variable_access(access, outer);
        let selection = self.select(&call);
        if let Some(class) = selection.qualifier() {
            self.check_classifier(class, access.name.span);
            return Receiver::Class(class);
        }
        if !selection.is_success() {
            let package = match call.receiver {
                Receiver::None => Some(call.name),
                Receiver::Package(parent) => Some(Name::from(&format!("{parent}.{}", call.name))),
                _ => None,
            };
            if let Some(package) = package.filter(|package| self.lookup.has_package(*package)) {
                return Receiver::Package(package);
            }
        }
        let value = self.conclude(call, selection, Expect::Any);
        self.note_value(expr.span, value.ty, Expect::Any);
        Receiver::Value(self.with_members(Value { span: expr.span, ..value }))
    }

    fn receiver_value(&mut self, expr: &'a Expr) -> Value {
        let value = self.expr(expr, Expect::Any);
        self.with_members(value)
    }

    /// A builder's type argument has to be decided once its members are needed.
    pub(super) fn with_members(&mut self, value: Value) -> Value {
        if let Some(id) = variable_of(self.solver.resolved(value.ty))
            && self.has_argument_constraint(id, 0)
        {
            self.solver.fix(id, 0);
        }
        Value { ty: self.solver.resolved(value.ty), declared: self.solver.resolved(value.declared), ..value }
    }

    fn super_receiver(&mut self, written: Option<&'a TypeRef>, label: Option<Name>, span: Span) -> Receiver {
        let chosen = written.map(|written| self.written_bare_type(written).0.class_id());
        let Some((this, info)) =
            self.instance(label).and_then(|this| Some((this, self.lookup.class(this.ty.class_id()?)?)))
        else {
            return Receiver::Value(Value::unknown(Gap::Unsupported, span));
        };
        let supertypes = info.supertypes.iter().copied().filter(|ty| chosen.is_none_or(|class| ty.class_id() == class));
        let supertypes = supertypes.chain(chosen.is_none().then(Type::any)).collect();
        Receiver::Super(Value { place: None, ..this.with_kind(ValueKind::Super) }, supertypes)
    }

    /// The object that a class's name stands for: itself or its companion.
    pub(super) fn object_value(&mut self, class: ClassId, span: Span) -> Option<Value> {
        let class = &self.lookup.actual_class(class)?.class;
        if class.kind == ClassKind::Interface && class.companion.is_none() && matches!(class.origin, Origin::Library(_))
        {
            // A sibling's may have one, and still be alike.
            self.lookup.suspect(Siblings::ALL);
        }
        let object = if class.kind == ClassKind::Object { class.id } else { class.id.nested(&class.companion?) };
        let place = Some(self.places.member(None, object.0));
        Some(self.smart_cast(Value { place, ..Value::new(Type::simple(object), span) }))
    }

    /// What stands before `::`.
    pub(super) fn type_or_value(&mut self, expr: &'a Expr) -> Result<Type, Value> {
        let ExprKind::Name(access) = &expr.kind else { return Err(self.receiver_value(expr)) };
        if access.receiver.is_none()
            && self.scope.variable(access.name.name).is_none()
            && let Some(Named::Type(ty)) = self.reader.named(&self.scope.types, access.name.name)
        {
            return Ok(ty);
        }
        let class = match self.receiver(expr) {
            Receiver::Class(class) => class,
            Receiver::Value(value) => return Err(value),
            _ => return Err(Value::unknown(Gap::Error, expr.span)),
        };
        let mut args: Args =
            access.type_args.iter().map(|arg| self.reader.type_argument(arg, &self.scope.types)).collect();
        self.check_written_types();
        let params = self
            .lookup
            .header(class)
            .map(|class| &class.type_params)
            .or_else(|| Some(&self.lookup.alias(class)?.type_params));
        args.resize(params.map_or(0, Vec::len), TypeArg::Star);
        Ok(self.lookup.expand(Type::class(class, args)))
    }

    pub(super) fn variable_value(&mut self, id: usize, span: Span) -> Value {
        let variable = &self.variables[id];
        self.smart_cast(Value {
            place: (!variable.is_delegated).then_some(variable.place),
            kind: variable.parameter.map_or(ValueKind::Plain, ValueKind::FunctionParameter),
            ..Value::new(variable.ty, span)
        })
    }

    pub(super) fn read_variable(&mut self, id: usize, span: Span) -> Value {
        self.outcome.plain_references += 1;
        if !self.flow.is_dead && self.flow.unassigned.contains(&id) {
            self.error(span, OfUse::UninitializedVariable, OnUse::Unassigned);
        }
        let value = self.variable_value(id, span);
        self.check_class_exists(value.declared, span);
        self.check_type_opt_in(value.declared, span);
        self.variables[id].alias.inspect(|alias| self.check_alias_opt_in(*alias, span));
        self.variables[id].possible_alias.inspect(|alias| self.suspect_alias_opt_in(*alias, span));
        value
    }

    /// The value of a local variable or an object.
    pub(super) fn plain_value(&mut self, target: Target<'a>, span: Span) -> Value {
        match target {
            Target::Variable(id) => self.read_variable(id, span),
            Target::Class(class) => {
                self.check_classifier(class, span);
                self.check_inline_object(class, span);
                let object = self.object_value(class, span);
                if let Some(companion) = object.and_then(|it| it.declared.class_id()).filter(|id| *id != class) {
                    self.check_class_markers(companion, span);
                    self.note_type(span, Type::simple(companion));
                }
                object.unwrap_or_else(|| {
                    self.error(span, OfUse::NoCompanionObject, OnUse::NoCompanion(class.relative().into()));
                    Value::new(Type::unit(), span)
                })
            }
            Target::Member(_) => Value::unknown(Gap::Unsupported, span),
        }
    }
}

fn continued_safe_call(expr: &Expr) -> Option<&Access> {
    let (ExprKind::Index { receiver: operand, .. } | ExprKind::Invoke { callee: operand, .. }) = &expr.kind else {
        return None;
    };
    match &operand.kind {
        // Parentheses end a safe call.
        _ if operand.span.start != expr.span.start => None,
        ExprKind::Name(access) => access.is_safe.then_some(&**access),
        ExprKind::Call(call) => call.callee.is_safe.then_some(&call.callee),
        _ => continued_safe_call(operand),
    }
}
