//! Calls and variable accesses: finding candidates, choosing one, and applying it. Follows `FirCallResolver`. `tower`
//! offers candidates, `fit` tries each, `search` keeps the best level, `ranking` chooses within it, and `apply` commits
//! to the winner.

mod apply;
mod arguments;
mod contracts;
mod failure;
mod fit;
mod invoke;
mod mapping;
mod ranking;
mod reference;
mod search;
mod tower;
mod trace;

use std::rc::Rc;

pub use self::mapping::parameters_of;
pub use self::reference::Reference;
pub use self::trace::{TRACE_TARGET, TracedLine, traced_offsets};
use super::Resolver;
use super::infer::{FunctionLiteral, Group};
use super::value::{Expect, Value};
use crate::diagnostic::OfUse;
use crate::name::{ClassId, Name};
use crate::syntax::ast::{Expr, Ident, Span};
use crate::types::{Type, Types};
use crate::view::Member;

#[derive(Clone)]
pub struct Call<'a> {
    pub receiver: Receiver,
    pub name: Name,
    /// What its lambdas are known by. For `invoke`, it is the name of the variable that is called.
    pub label: Name,
    pub span: Span,
    /// The dot or the operator.
    pub dot: Span,
    pub extent: Span,
    pub syntax: Syntax,
    pub is_written: bool,
    /// A variable that is assigned without being read.
    pub is_target: bool,
    /// `None` for `_`.
    pub type_args: Vec<Option<Type>>,
    pub args: Vec<Argument<'a>>,
    /// The error that replaces the usual ones if there is no fitting callee.
    pub missing: Option<OfUse>,
    pub group: Group,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Variable,
    Function,
    Infix,
    Operator,
}

#[derive(Clone)]
pub enum Receiver {
    None,
    Value(Value),
    Package(Name),
    Class(ClassId),
    /// `this`, and the supertypes in which to look.
    Super(Value, Types),
}

#[derive(Clone)]
pub struct Argument<'a> {
    pub name: Option<Ident>,
    pub is_spread: bool,
    /// It goes to the last parameter.
    pub is_trailing: bool,
    pub span: Span,
    pub kind: ArgumentKind<'a>,
}

#[derive(Clone)]
pub enum ArgumentKind<'a> {
    Value(Value),
    Literal(Rc<FunctionLiteral<'a>>),
    Reference(Rc<Reference<'a>>),
    /// A bare name that only the parameter's type can explain.
    Name(&'a Expr),
}

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Member(&'a Member),
    Variable(usize),
    Class(ClassId),
}

#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub target: Target<'a>,
    pub dispatch: Option<Value>,
    /// The class type in which the member was found.
    pub owner: Option<Type>,
    /// The extension receiver. For a variable that has none, it is the first argument of `invoke`.
    pub receiver: Option<Value>,
}

/// How well a candidate fits, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Missing,
    WrongReceiver,
    WrongShape,
    WrongTypes,
    NoCompanion,
    Invisible,
    UnsafeCall,
    LacksModifier,
    LowPriority,
    Resolved,
}

impl Rank {
    pub fn is_success(self) -> bool {
        self >= Self::LowPriority
    }
}

impl<'a> Candidate<'a> {
    fn of(target: Target<'a>) -> Self {
        Self { target, dispatch: None, owner: None, receiver: None }
    }

    fn member(&self) -> Option<&'a Member> {
        if let Target::Member(member) = self.target { Some(member) } else { None }
    }
}

impl Argument<'_> {
    pub fn of(value: Value) -> Self {
        Self { name: None, is_spread: false, is_trailing: false, span: value.span, kind: ArgumentKind::Value(value) }
    }

    pub fn value(&self) -> Option<Value> {
        if let ArgumentKind::Value(value) = self.kind { Some(value) } else { None }
    }
}

impl<'a> Resolver<'a> {
    /// A call without arguments. They must be resolved after this, so that they are inferred together with it.
    pub(super) fn call(&self, receiver: Receiver, name: Name, span: Span, syntax: Syntax) -> Call<'a> {
        let (type_args, args) = (Vec::new(), Vec::new());
        Call {
            receiver,
            name,
            label: name,
            span,
            dot: span,
            extent: span,
            syntax,
            is_written: true,
            is_target: false,
            type_args,
            args,
            missing: None,
            group: self.begin(),
        }
    }

    pub(super) fn perform(&mut self, call: Call<'a>, expect: Expect) -> Value {
        let selection = self.select(&call);
        self.conclude(call, selection, expect)
    }
}
