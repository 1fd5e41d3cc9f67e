//! The lowered tree of a source file. Names are without backticks, and parentheses are dropped. The trees are a large part
//! of a check's memory, so a list that is mostly empty is a `ThinVec`.

use bitflags::bitflags;
use thin_vec::ThinVec;

use crate::name::Name;

/// Bytes of the normalised text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct File {
    pub is_java: bool,
    pub package: Name,
    pub annotations: ThinVec<Annotation>,
    pub imports: Vec<Import>,
    pub top_level: Vec<DeclId>,
    /// Declarations outside bodies. Their ids do not move when a body is edited.
    pub decls: Vec<Decl>,
    /// Declarations inside bodies and enum entries, with their members.
    pub locals: Vec<Decl>,
    /// Those of local variables, sorted by their ends.
    pub assignments: Vec<Assignment>,
    /// The same, sorted by their variables first.
    pub assignments_by_variable: Vec<Assignment>,
    pub errors: Vec<SyntaxError>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub target: Ident,
    /// Where the variable's name is declared.
    pub variable: u32,
    /// Where the whole assignment ends.
    pub end: u32,
    /// `+=`, `++` and their kin.
    pub is_operator: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
}

/// An index into [`File::decls`], or with [`DeclId::LOCAL`] set, into [`File::locals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DeclId(pub u32);

impl DeclId {
    pub const LOCAL: u32 = 1 << 31;

    pub fn is_local(self) -> bool {
        self.0 & Self::LOCAL != 0
    }
}

impl Assignment {
    /// Those of a list, sorted by their ends, that lie in the span. `x = f { }` ends with its lambda, and is not in it.
    pub fn within(all: &[Self], span: Span) -> &[Self] {
        let rest = &all[all.partition_point(|it| it.end <= span.start)..];
        let ended = &rest[..rest.partition_point(|it| it.end <= span.end)];
        let around = ended.iter().rev().take_while(|it| it.end == span.end && it.target.span.start < span.start);
        &ended[..ended.len() - around.count()]
    }
}

impl File {
    pub fn assignments_in(&self, span: Span) -> &[Assignment] {
        Assignment::within(&self.assignments, span)
    }

    pub fn assignments_to(&self, variable: u32) -> &[Assignment] {
        let all = &self.assignments_by_variable;
        let rest = &all[all.partition_point(|it| it.variable < variable)..];
        &rest[..rest.partition_point(|it| it.variable == variable)]
    }

    pub fn decl(&self, id: DeclId) -> &Decl {
        if id.is_local() { &self.locals[(id.0 ^ DeclId::LOCAL) as usize] } else { &self.decls[id.0 as usize] }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Import {
    pub path: Vec<Ident>,
    pub alias: Option<Name>,
    pub is_star: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Annotation {
    /// `get` in `@get:Keep`.
    pub use_site: Option<Name>,
    pub ty: TypeRef,
    pub args: Vec<Argument>,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Modifiers: u32 {
        const PUBLIC = 1;
        const PROTECTED = 1 << 1;
        const INTERNAL = 1 << 2;
        const PRIVATE = 1 << 3;
        const FINAL = 1 << 4;
        const OPEN = 1 << 5;
        const ABSTRACT = 1 << 6;
        const SEALED = 1 << 7;
        const OVERRIDE = 1 << 8;
        const EXPECT = 1 << 9;
        const ACTUAL = 1 << 10;
        const INNER = 1 << 11;
        const DATA = 1 << 12;
        /// `value class` or `inline class`.
        const VALUE = 1 << 13;
        /// `fun interface`.
        const FUN = 1 << 14;
        const COMPANION = 1 << 15;
        const OPERATOR = 1 << 16;
        const INFIX = 1 << 17;
        const INLINE = 1 << 18;
        const SUSPEND = 1 << 19;
        const EXTERNAL = 1 << 20;
        const CONST = 1 << 21;
        const LATEINIT = 1 << 22;
        const VARARG = 1 << 23;
        const REIFIED = 1 << 24;
        const IN = 1 << 25;
        const OUT = 1 << 26;
        /// Java's `static`, and members of a `companion { }` block.
        const STATIC = 1 << 27;
        const NOINLINE = 1 << 28;
        const CROSSINLINE = 1 << 29;
        const TAILREC = 1 << 30;
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Decl {
    /// `Companion` for an unnamed companion, `<init>` for a constructor, and empty for other unnamed declarations,
    /// whose span is then their keyword's.
    pub name: Ident,
    pub span: Span,
    /// The class that this is a direct member of.
    pub parent: Option<DeclId>,
    pub modifiers: Modifiers,
    pub annotations: ThinVec<Annotation>,
    /// Bounds from a `where` clause are merged in.
    pub type_params: ThinVec<TypeParamRef>,
    pub kind: DeclKind,
}

#[derive(Debug, PartialEq, Eq)]
pub enum DeclKind {
    Class(Box<ClassDecl>),
    Function(Box<FunctionDecl>),
    Property(Box<PropertyDecl>),
    Constructor(Box<ConstructorDecl>),
    /// The body is a local object declaration without supertypes.
    EnumEntry {
        args: Vec<Argument>,
        body: Option<DeclId>,
    },
    TypeAlias(TypeRef),
    Init(Vec<Stmt>),
}

#[derive(Debug, PartialEq, Eq)]
pub struct ClassDecl {
    pub keyword: ClassKeyword,
    pub supertypes: Vec<Supertype>,
    /// Only if one is written. It is also the first of `members`, followed by a property for each `val` and `var`
    /// parameter.
    pub primary_constructor: Option<DeclId>,
    pub members: Vec<DeclId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassKeyword {
    Class,
    Interface,
    Enum,
    Annotation,
    Object,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Supertype {
    pub ty: TypeRef,
    /// Present if the constructor is called.
    pub args: Option<Vec<Argument>>,
    pub delegate: Option<Expr>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct FunctionDecl {
    pub contexts: ThinVec<ParamDecl>,
    pub receiver: Option<TypeRef>,
    pub params: Vec<ParamDecl>,
    pub returns: Option<TypeRef>,
    pub body: Option<Body>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Body {
    Block(Vec<Stmt>),
    Expr(Expr),
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct PropertyDecl {
    pub is_var: bool,
    pub contexts: ThinVec<ParamDecl>,
    pub receiver: Option<TypeRef>,
    /// For a property of the primary constructor it is absent, and the parameter has it.
    pub ty: Option<TypeRef>,
    /// The index of the primary constructor's parameter that declares this property.
    pub constructor_param: Option<usize>,
    pub initializer: Option<Expr>,
    pub delegate: Option<Expr>,
    pub getter: Option<Box<Accessor>>,
    pub setter: Option<Box<Accessor>>,
    /// An explicit backing field: `field: T = value`.
    pub field: Option<Box<(Option<TypeRef>, Option<Expr>)>>,
    pub field_annotations: ThinVec<Annotation>,
}

impl PropertyDecl {
    /// It surely has no backing field.
    pub fn is_only_computed(&self) -> bool {
        let has_body = |accessor: &Option<Box<Accessor>>| accessor.as_ref().is_some_and(|it| it.body.is_some());
        self.initializer.is_none() && has_body(&self.getter) && (!self.is_var || has_body(&self.setter))
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Accessor {
    pub modifiers: Modifiers,
    pub annotations: ThinVec<Annotation>,
    pub param: Option<ParamDecl>,
    pub returns: Option<TypeRef>,
    pub body: Option<Body>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct ConstructorDecl {
    pub params: Vec<ParamDecl>,
    pub delegation: Option<Delegation>,
    pub body: Vec<Stmt>,
}

/// A written `this(...)` or `super(...)`.
#[derive(Debug, PartialEq, Eq)]
pub struct Delegation {
    pub is_super: bool,
    pub keyword: Span,
    pub args: Vec<Argument>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct ParamDecl {
    pub name: Ident,
    pub modifiers: Modifiers,
    pub annotations: ThinVec<Annotation>,
    /// The element type, for a vararg. Only an anonymous function may leave it out.
    pub ty: Option<TypeRef>,
    pub default: Option<Expr>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct TypeParamRef {
    pub name: Ident,
    pub modifiers: Modifiers,
    pub annotations: ThinVec<Annotation>,
    pub bounds: Vec<TypeRef>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct TypeRef {
    pub span: Span,
    pub nullable: bool,
    pub annotations: ThinVec<Annotation>,
    pub kind: TypeRefKind,
}

#[derive(Debug, PartialEq, Eq)]
pub enum TypeRefKind {
    /// Java's primitives and `void` are one segment too.
    Path(Vec<TypeSegment>),
    Function(Box<FunctionTypeRef>),
    /// `T & Any`, holding the left side.
    DefinitelyNotNull(Box<TypeRef>),
    Dynamic,
    JavaArray(Box<TypeRef>),
    Error,
}

#[derive(Debug, PartialEq, Eq)]
pub struct TypeSegment {
    pub name: Ident,
    pub args: ThinVec<TypeArgRef>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum TypeArgRef {
    Star,
    /// `_`
    Inferred,
    Invariant(TypeRef),
    In(TypeRef),
    Out(TypeRef),
}

impl TypeArgRef {
    pub fn written(&self) -> Option<&TypeRef> {
        match self {
            Self::Invariant(ty) | Self::In(ty) | Self::Out(ty) => Some(ty),
            Self::Star | Self::Inferred => None,
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct FunctionTypeRef {
    pub is_suspend: bool,
    pub contexts: Vec<TypeRef>,
    pub receiver: Option<TypeRef>,
    pub params: Vec<TypeRef>,
    pub returns: TypeRef,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Stmt {
    Expr(Expr),
    /// A local variable, function, class or type alias.
    Decl(DeclId),
    Destructure {
        annotations: ThinVec<Annotation>,
        entries: ThinVec<Binding>,
        is_var: bool,
        value: Expr,
    },
}

/// A name that a lambda, loop, `catch`, `when` or destructuring introduces.
#[derive(Debug, PartialEq, Eq)]
pub struct Binding {
    pub name: Ident,
    pub annotations: ThinVec<Annotation>,
    pub ty: Option<TypeRef>,
    pub source: Component,
}

/// What an entry of a destructuring declaration reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Component {
    /// `_`, or no destructuring at all.
    None,
    /// In square brackets.
    Positional,
    Property(Ident),
    /// In plain parentheses. A compiler option says which of the two it is.
    Short,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Pattern {
    Single(Binding),
    Destructure { entries: Vec<Binding>, ty: Option<TypeRef> },
}

#[derive(Debug, PartialEq, Eq)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Debug, PartialEq, Eq)]
pub enum ExprKind {
    Null,
    Boolean(bool),
    Char,
    /// A minus sign before it is a [`UnaryOp`].
    Integer {
        value: u64,
        is_long: bool,
        is_unsigned: bool,
    },
    Float,
    Double,
    /// `text` is the content of a string without templates, with escapes as written.
    String {
        text: Option<Box<str>>,
        parts: ThinVec<Expr>,
    },
    /// `name` or `receiver.name`, not called. Type arguments occur before `::`.
    Name(Box<Access>),
    /// `name(...)`, `receiver.name(...)`, or the infix form.
    Call(Box<Call>),
    /// Calls the value of any other expression, a parenthesised name included.
    Invoke {
        callee: Box<Expr>,
        type_args: ThinVec<TypeArgRef>,
        args: ThinVec<Argument>,
    },
    Index {
        receiver: Box<Expr>,
        indices: ThinVec<Expr>,
    },
    /// `receiver::name`. `nullable` is the `?` in `String?::name`.
    Reference {
        receiver: Option<Box<Expr>>,
        nullable: bool,
        name: Ident,
    },
    ClassLiteral(Box<Expr>),
    This {
        label: Option<Name>,
    },
    Super {
        ty: Option<Box<TypeRef>>,
        label: Option<Name>,
    },
    Unary {
        op: UnaryOp,
        op_span: Span,
        operand: Box<Expr>,
    },
    Binary {
        op: BinaryOp,
        op_span: Span,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// `op` is that of an augmented assignment.
    Assign {
        op: Option<BinaryOp>,
        op_span: Span,
        target: Box<Expr>,
        value: Box<Expr>,
    },
    Is {
        operand: Box<Expr>,
        ty: Box<TypeRef>,
        negated: bool,
    },
    As {
        operand: Box<Expr>,
        ty: Box<TypeRef>,
        is_safe: bool,
    },
    Lambda(Box<Lambda>),
    AnonymousFunction {
        decl: DeclId,
        label: Option<Name>,
    },
    Object(DeclId),
    /// The braces of a branch or a loop.
    Block(Vec<Stmt>),
    If {
        condition: Box<Expr>,
        then: Option<Box<Expr>>,
        otherwise: Option<Box<Expr>>,
    },
    When(Box<When>),
    Try(Box<Try>),
    Loop(Box<Loop>),
    Return {
        label: Option<Name>,
        value: Option<Box<Expr>>,
    },
    Break(Option<Name>),
    Continue(Option<Name>),
    Throw(Box<Expr>),
    /// `[a, b]`
    Collection(ThinVec<Expr>),
    Annotated {
        annotations: ThinVec<Annotation>,
        inner: Box<Expr>,
    },
    Error,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Access {
    pub receiver: Option<Expr>,
    /// `?.`
    pub is_safe: bool,
    /// The `.` or `?.`, or the name where there is none.
    pub dot: Span,
    pub name: Ident,
    pub type_args: ThinVec<TypeArgRef>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Call {
    pub callee: Access,
    pub is_infix: bool,
    pub args: Vec<Argument>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Argument {
    pub name: Option<Ident>,
    pub is_spread: bool,
    /// A lambda after the parentheses.
    pub is_trailing: bool,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Plus,
    Minus,
    Not,
    /// `!!`
    NotNull,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Plus,
    Minus,
    Times,
    Div,
    Rem,
    RangeTo,
    RangeUntil,
    /// `<`, `<=`, `>` or `>=`.
    Compare,
    Equal,
    NotEqual,
    Identical,
    NotIdentical,
    In,
    NotIn,
    And,
    Or,
    Elvis,
}

/// Annotations on a lambda are kept here, so that it stays recognisable as an argument.
#[derive(Debug, PartialEq, Eq)]
pub struct Lambda {
    pub label: Option<Name>,
    pub annotations: ThinVec<Annotation>,
    /// `None` without an arrow.
    pub params: Option<Vec<Pattern>>,
    pub body: Vec<Stmt>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct When {
    /// The `val` that the subject declares.
    pub binding: Option<Binding>,
    pub subject: Option<Expr>,
    pub branches: Vec<WhenBranch>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct WhenBranch {
    pub span: Span,
    /// Empty for `else`.
    pub conditions: Vec<WhenCondition>,
    pub guard: Option<Expr>,
    pub body: Expr,
}

#[derive(Debug, PartialEq, Eq)]
pub enum WhenCondition {
    Expr(Expr),
    Is { ty: TypeRef, negated: bool },
    In { range: Expr, op_span: Span, negated: bool },
}

#[derive(Debug, PartialEq, Eq)]
pub struct Try {
    /// Each is an [`ExprKind::Block`].
    pub body: Expr,
    pub catches: Vec<(Binding, Expr)>,
    pub finally: Option<Expr>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Loop {
    pub label: Option<Name>,
    pub kind: LoopKind,
    /// The statements in the braces, or the single one.
    pub body: Vec<Stmt>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum LoopKind {
    For { pattern: Pattern, range: Expr },
    While(Expr),
    DoWhile(Expr),
}
