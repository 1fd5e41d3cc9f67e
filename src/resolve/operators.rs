//! The operators that are calls by convention. Follows `AbstractRawFirBuilder`: `a + b` is `a.plus(b)`, `a in b` is
//! `b.contains(a)`, and `a < b` calls `compareTo`. Arithmetic on literals stays a literal, as in
//! `IntegerLiteralAndOperatorApproximationTransformer`.

use super::Resolver;
use super::call::{Argument, Call, Receiver, Syntax};
use super::expressions::integer;
use super::value::{Expect, Value, ValueKind};
use crate::name;
use crate::name::Name;
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, Span, UnaryOp};
use crate::types::{IntegerTypes, Type, TypeKind};

pub fn function_name(op: BinaryOp) -> Name {
    match op {
        BinaryOp::Plus => name!("plus"),
        BinaryOp::Minus => name!("minus"),
        BinaryOp::Times => name!("times"),
        BinaryOp::Div => name!("div"),
        BinaryOp::Rem => name!("rem"),
        BinaryOp::RangeTo => name!("rangeTo"),
        BinaryOp::RangeUntil => name!("rangeUntil"),
        BinaryOp::In | BinaryOp::NotIn => name!("contains"),
        _ => name!("compareTo"),
    }
}

/// The signs before an integer literal are a part of it.
fn signed_literal(sign: UnaryOp, operand: &Expr) -> Option<i128> {
    let value = match &operand.kind {
        ExprKind::Integer { value, is_long: false, is_unsigned: false } => (*value).into(),
        ExprKind::Unary { op, operand, .. } => signed_literal(*op, operand)?,
        _ => return None,
    };
    match sign {
        UnaryOp::Plus => Some(value),
        UnaryOp::Minus => Some(-value),
        _ => None,
    }
}

/// The functions of `Int` whose result on literals can still become a `Long`.
const LITERAL_ARITHMETIC: [&str; 14] = [
    "plus",
    "minus",
    "times",
    "div",
    "rem",
    "and",
    "or",
    "xor",
    "shl",
    "shr",
    "ushr",
    "inv",
    "unaryPlus",
    "unaryMinus",
];

impl Call<'_> {
    /// Keeps arithmetic on integer literals a literal.
    pub(super) fn literal_result(&self, result: Value) -> Value {
        let is_literal = |value: &Value| value.kind == ValueKind::Integer;
        let on_literals = matches!(&self.receiver, Receiver::Value(receiver) if is_literal(receiver))
            && self.args.iter().all(|arg| arg.value().is_some_and(|value| is_literal(&value)));
        if !on_literals || result.ty != Type::int() || !LITERAL_ARITHMETIC.contains(&self.name.as_str()) {
            return result;
        }
        let ty = Type::new(TypeKind::IntegerLiteral(IntegerTypes::INT | IntegerTypes::LONG), false);
        result.with_type(ty).with_kind(ValueKind::Integer)
    }
}

impl<'a> Resolver<'a> {
    /// An operator call that the compiler generates. Arguments must be resolved after this.
    pub(super) fn convention(&self, receiver: Value, name: Name, span: Span) -> Call<'a> {
        Call { is_written: false, ..self.call(Receiver::Value(receiver), name, span, Syntax::Operator) }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, op_span: Span, operand: &'a Expr, span: Span, expect: Expect) -> Value {
        let name = match op {
            UnaryOp::Plus => name!("unaryPlus"),
            UnaryOp::Minus => name!("unaryMinus"),
            UnaryOp::Not | UnaryOp::NotNull => name!("not"),
            UnaryOp::PreIncrement | UnaryOp::PostIncrement => {
                return self.step(name!("inc"), op == UnaryOp::PreIncrement, op_span, operand);
            }
            UnaryOp::PreDecrement | UnaryOp::PostDecrement => {
                return self.step(name!("dec"), op == UnaryOp::PreDecrement, op_span, operand);
            }
        };
        if let Some(value) = signed_literal(op, operand) {
            return integer(value, false, false, span);
        }
        let operand = self.expr(operand, Expect::Any);
        self.perform(self.call(Receiver::Value(operand), name, op_span, Syntax::Operator), expect)
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        op_span: Span,
        left: &'a Expr,
        right: &'a Expr,
        expect: Expect,
    ) -> Value {
        let is_containment = matches!(op, BinaryOp::In | BinaryOp::NotIn);
        let (receiver, argument) = if is_containment { (right, left) } else { (left, right) };
        let receiver = self.expr(receiver, Expect::Any);
        let mut call = self.call(Receiver::Value(receiver), function_name(op), op_span, Syntax::Operator);
        // The compiler writes `a !in b` as `b.contains(a).not()`, and gives the operator's place to the `not`.
        call.is_written = op != BinaryOp::NotIn;
        call.args.push(self.argument(argument));
        if !is_containment && op != BinaryOp::Compare {
            return self.perform(call, expect);
        }
        if let Some(right) = call.args[0].value().filter(|_| op == BinaryOp::Compare) {
            self.lower_comparison(true, &receiver, &right);
        }
        self.perform(call, Expect::Any);
        Value::new(Type::boolean(), op_span)
    }

    /// The `in` or `!in` of a `when` branch.
    pub(super) fn containment(&mut self, element: Value, range: &'a Expr, op_span: Span, negated: bool) -> Value {
        let range = self.expr(range, Expect::Any);
        let mut call = self.call(Receiver::Value(range), name!("contains"), op_span, Syntax::Operator);
        call.is_written = !negated;
        call.args.push(Argument::of(element));
        self.perform(call, Expect::Any);
        Value::new(Type::boolean(), op_span)
    }

    pub(super) fn index(&mut self, receiver: &'a Expr, indices: &'a [Expr], span: Span, expect: Expect) -> Value {
        let receiver = self.expr(receiver, Expect::Any);
        let call = self.indexed(receiver, name!("get"), indices, span);
        self.perform(call, expect)
    }

    pub(super) fn indexed(&mut self, receiver: Value, name: Name, indices: &'a [Expr], span: Span) -> Call<'a> {
        let mut call = self.convention(receiver, name, span);
        call.args.extend(indices.iter().map(|index| self.argument(index)));
        call
    }
}
