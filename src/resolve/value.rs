//! What an expression evaluates to, and what its context expects of it. K2 keeps the first on each `FirExpression`, and
//! passes the second down as a `ResolutionMode`.

use super::flow::Place;
use crate::name::Name;
use crate::syntax::ast::Span;
use crate::types::{Gap, Type};

#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub ty: Type,
    /// The type without smart casts.
    pub declared: Type,
    pub span: Span,
    /// Set if the value is stable, so that it can be smart cast.
    pub place: Option<Place>,
    /// An index into the resolver's implications.
    pub implications: Option<u32>,
    pub kind: ValueKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Plain,
    Boolean(bool),
    /// An integer literal, or arithmetic on such.
    Integer,
    /// A string without templates.
    Text,
    EnumEntry(Name),
    /// An index into the resolver's function parameters.
    FunctionParameter(u32),
    /// Its place is that of the member, which means something only if the value is not null.
    SafeCall,
    /// An implicit receiver that is introduced at this offset.
    Implicit(u32),
    Super,
    /// The result of a Java member that is declared not to be null. The compiler checks it all the same.
    Promised,
    /// The result of a callee that does not fit, which is one of its type arguments.
    Unfit,
    /// The result of `?:`, which the compiler gives the type that is expected of it.
    Exact,
}

impl Value {
    pub fn new(ty: Type, span: Span) -> Self {
        Self { ty, declared: ty, span, place: None, implications: None, kind: ValueKind::Plain }
    }

    pub fn unknown(gap: Gap, span: Span) -> Self {
        Self::new(Type::unknown(gap), span)
    }

    pub fn with_type(self, ty: Type) -> Self {
        Self { ty, declared: ty, ..self }
    }

    pub fn with_kind(self, kind: ValueKind) -> Self {
        Self { kind, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    /// The value is not used.
    Statement,
    /// The last statement of a lambda that returns `Unit`, whose value is dropped if it is of another type.
    Unit,
    Any,
    Type(Type),
    /// The operand of `as`.
    Cast(Type),
    /// The enclosing call may still add constraints, so inference can stay open.
    Argument,
}

impl Expect {
    pub fn drops_value(self) -> bool {
        matches!(self, Self::Statement | Self::Unit)
    }
}
