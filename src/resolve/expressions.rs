//! The entry point for expressions, and those that need no file of their own. Follows
//! `FirExpressionsResolveTransformer`: the expected type goes down the tree, and each expression's own type comes back
//! up.

use super::Resolver;
use super::conditions::Comparison;
use super::flow::Assumption;
use super::scope::{Implicit, Role};
use super::value::{Expect, Value, ValueKind};
use crate::diagnostic::{OfUse, OnUse};
use crate::kotlin::Feature;
use crate::name::Name;
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, Span, UnaryOp};
use crate::types::{Contents, Gap, IntegerTypes, Type, TypeKind};
use crate::{class_id, name};

impl<'a> Resolver<'a> {
    pub(super) fn expr(&mut self, expr: &'a Expr, expect: Expect) -> Value {
        let first_site = self.outcome.sites.len();
        let mut value = match self.lookup.view.settings.has_contextual_names {
            true => self.in_context(expr, expect),
            false => self.unsettled(expr, expect),
        };
        if expect.drops_value() && self.minds_warnings() {
            self.check_dropped(expr, expect, first_site);
        }
        if value.ty.contains(Contents::LITERAL) && expect != Expect::Argument {
            let expected = if let Expect::Type(ty) = expect { Some(ty) } else { None };
            value = value.with_type(self.solver.settle_literals(value.ty, expected));
        }
        self.note_platform_value(expr.span, &value);
        self.note_value(expr.span, value.ty, expect);
        // A block stands for its last statement, where errors about its value belong.
        if matches!(expr.kind, ExprKind::Block(_)) { value } else { Value { span: expr.span, ..value } }
    }

    /// Resolves an expression that gives a declaration its type.
    pub(super) fn initializer(&mut self, expr: &'a Expr) -> Value {
        let value = self.expr(expr, Expect::Any);
        self.lower_initializer(&value);
        value
    }

    /// Resolves an expression whose value must have the type. `code` is the error if it has not.
    pub(super) fn expr_of_type(&mut self, expr: &'a Expr, ty: Type, code: OfUse) -> Value {
        let value = self.expr(expr, Expect::Type(ty));
        self.require(&value, ty, code);
        if code != OfUse::ConditionTypeMismatch {
            self.lower_results(expr, ty);
        }
        value
    }

    pub(super) fn require(&mut self, value: &Value, ty: Type, code: OfUse) {
        if !self.solver.try_subtype(value.ty, ty) {
            let (actual, expected) = (self.solver.resolved(value.ty), self.solver.resolved(ty));
            self.error(value.span, code, OnUse::NotSubtype(actual.into(), expected.into()));
        }
    }

    /// Keeps the expected type for the bare names among the expression's branches.
    fn in_context(&mut self, expr: &'a Expr, expect: Expect) -> Value {
        let outer = self.context;
        self.context = match expect {
            Expect::Type(ty) => Some(ty),
            Expect::Argument => outer,
            _ => None,
        };
        let value = self.context.and_then(|ty| self.contextual_value(expr, ty));
        let value = value.unwrap_or_else(|| self.unsettled(expr, expect));
        self.context = outer;
        value
    }

    fn unsettled(&mut self, expr: &'a Expr, expect: Expect) -> Value {
        let span = expr.span;
        let of = |ty: Type| Value::new(ty, span);
        match &expr.kind {
            ExprKind::Null => of(Type::null()),
            ExprKind::Boolean(value) => of(Type::boolean()).with_kind(ValueKind::Boolean(*value)),
            ExprKind::Char => of(Type::char()),
            ExprKind::Integer { value, is_long, is_unsigned } => integer((*value).into(), *is_long, *is_unsigned, span),
            ExprKind::Float => of(Type::float()),
            ExprKind::Double => of(Type::double()),
            ExprKind::String { parts, .. } => {
                parts.iter().for_each(|part| _ = self.expr(part, Expect::Any));
                of(Type::string()).with_kind(if parts.is_empty() { ValueKind::Text } else { ValueKind::Plain })
            }
            ExprKind::Name(access) => self.name(access, expect),
            ExprKind::Call(call) if self.suspend_lambda(call).is_some() => self.function_value(expr, expect),
            ExprKind::Call(call) => self.named_call(call, span, expect),
            ExprKind::Invoke { callee, type_args, args } => {
                self.continuing_safe_call(expr, |this| this.value_call(callee, type_args, args, expect))
            }
            ExprKind::Index { receiver, indices } => {
                self.continuing_safe_call(expr, |this| this.index(receiver, indices, span, expect))
            }
            ExprKind::Reference { .. } | ExprKind::Lambda(_) | ExprKind::AnonymousFunction { .. } => {
                self.function_value(expr, expect)
            }
            ExprKind::ClassLiteral(operand) => self.class_literal(operand, span),
            ExprKind::This { label } => self.this(*label, span),
            ExprKind::Unary { op: UnaryOp::NotNull, op_span, operand } => {
                self.not_null_assertion(operand, *op_span, expect)
            }
            ExprKind::Unary { op, op_span, operand } => self.unary(*op, *op_span, operand, span, expect),
            ExprKind::Binary { op, op_span, left, right } => match op {
                BinaryOp::And | BinaryOp::Or => self.logical(*op == BinaryOp::And, left, right),
                BinaryOp::Elvis => self.elvis(left, *op_span, right, expect),
                BinaryOp::Equal | BinaryOp::NotEqual | BinaryOp::Identical | BinaryOp::NotIdentical => {
                    let left = self.expr(left, Expect::Any);
                    let right = self.expr_beside(right, left.ty);
                    let is_identity = matches!(op, BinaryOp::Identical | BinaryOp::NotIdentical);
                    let kind = if is_identity { Comparison::Identity } else { Comparison::Equality };
                    self.equality(kind, &left, &right, matches!(op, BinaryOp::NotEqual | BinaryOp::NotIdentical))
                }
                _ => self.binary(*op, *op_span, left, right, expect),
            },
            ExprKind::Assign { op, op_span, target, value } => {
                self.assignment(*op, *op_span, target, value);
                of(Type::unit())
            }
            ExprKind::Is { operand, ty, negated } => {
                let operand = self.expr(operand, Expect::Any);
                let ty = self.tested_type(ty, &operand, span);
                self.type_test(&operand, ty, *negated)
            }
            ExprKind::As { operand, ty, is_safe } => self.cast(operand, ty, *is_safe),
            ExprKind::Object(id) => of(self.local_class(*id, None)),
            ExprKind::Block(statements) => self.scoped(|this| this.block(statements, span, expect)),
            ExprKind::If { condition, then, otherwise } => {
                self.if_else(condition, then.as_deref(), otherwise.as_deref(), span, expect)
            }
            ExprKind::When(when) => self.scoped(|this| this.when(when, span, expect)),
            ExprKind::Try(attempt) => self.try_catch(attempt, span, expect),
            ExprKind::Loop(repeated) => {
                self.scoped(|this| this.run_loop(repeated, span));
                of(Type::unit())
            }
            ExprKind::Return { label, value } => {
                self.return_from(*label, value.as_deref(), span);
                of(Type::nothing())
            }
            ExprKind::Break(label) | ExprKind::Continue(label) => {
                self.leave_loop(*label, matches!(expr.kind, ExprKind::Break(_)), span);
                of(Type::nothing())
            }
            ExprKind::Throw(thrown) => {
                self.expr_of_type(thrown, Type::throwable(), OfUse::TypeMismatch);
                self.flow.is_dead = true;
                of(Type::nothing())
            }
            ExprKind::Collection(elements) => {
                elements.iter().for_each(|element| _ = self.expr(element, Expect::Any));
                // In an annotation it is whichever array the parameter wants.
                of(if self.is_in_annotation() { Type::nothing() } else { Type::unknown(Gap::Unsupported) })
            }
            ExprKind::Annotated { annotations, inner } => self.scoped(|this| {
                this.annotate_expression(annotations, inner);
                this.expr(inner, expect)
            }),
            ExprKind::Super { .. } | ExprKind::Error => Value::unknown(Gap::Unsupported, span),
        }
    }

    pub(super) fn this(&mut self, label: Option<Name>, span: Span) -> Value {
        let found = self.scope.implicits.iter().find_map(|level| match level {
            Implicit::Receiver { value, label: own, .. } if label.is_none() || label == *own => Some(*value),
            _ => None,
        });
        let Some(value) = found else {
            let gap = self.unknown_receiver();
            match gap {
                Some(gap) => self.give_up(span, name!("this"), gap),
                None => self.error(span, OfUse::NoThis, OnUse::NoThis),
            }
            return Value::unknown(gap.unwrap_or(Gap::Error), span);
        };
        self.smart_cast(value.with_kind(ValueKind::Plain))
    }

    /// The `this` of the class that `super` or `super@label` belongs to.
    pub(super) fn instance(&self, label: Option<Name>) -> Option<Value> {
        self.scope.implicits.iter().find_map(|level| match level {
            Implicit::Receiver { value, label: own, role: Role::Instance } if label.is_none() || label == *own => {
                Some(*value)
            }
            _ => None,
        })
    }

    fn not_null_assertion(&mut self, operand: &'a Expr, op_span: Span, expect: Expect) -> Value {
        let group = self.begin();
        let value = self.expr(operand, Expect::Argument);
        self.check_nullable(value.ty, op_span, OfUse::UnnecessaryNotNullAssertion);
        let ty = self.solver.stripped_of_null(self.solver.resolved(value.ty));
        let ty = if ty == Type::unknown(Gap::Undeclared) { Type::unknown(Gap::Error) } else { ty };
        let ty = self.finish(group, ty, expect);
        self.assume(&value, Assumption::NotNull);
        self.flow.is_dead |= ty == Type::nothing();
        Value { place: value.place, implications: value.implications, ..Value::new(ty, value.span) }
    }

    fn class_literal(&mut self, operand: &'a Expr, span: Span) -> Value {
        use crate::types::{TypeArg, Variance};
        let argument = match self.type_or_value(operand) {
            Ok(ty) if self.has_feature(Feature::ClassLiteralsExcludeNull) => {
                TypeArg::invariant(self.solver.not_null(ty))
            }
            Ok(ty) => TypeArg::invariant(ty.with_nullable(false)),
            Err(value) => {
                if value.ty.is_marked_nullable() {
                    let message = OnUse::NullableClassLiteral(value.ty.into());
                    self.error(value.span, OfUse::ExpressionOfNullableTypeInClassLiteralLhs, message);
                }
                TypeArg::Type(Variance::Out, self.solver.without_captured(value.ty))
            }
        };
        argument.ty().inspect(|ty| self.check_runtime_type(*ty, span, OfUse::JsNoRuntimeForbiddenClassReference));
        Value::new(Type::class(class_id!("kotlin.reflect/KClass"), [argument]), span)
    }
}

pub(super) fn integer(value: i128, is_long: bool, is_unsigned: bool, span: Span) -> Value {
    let types = IntegerTypes::fitting(value, is_unsigned);
    match (is_long || !types.contains(IntegerTypes::INT), is_unsigned) {
        (true, true) => Value::new(Type::ulong(), span),
        (true, false) => Value::new(Type::long(), span),
        (false, _) => Value::new(Type::new(TypeKind::IntegerLiteral(types), false), span).with_kind(ValueKind::Integer),
    }
}
