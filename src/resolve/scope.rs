//! What is in scope at a place in a body. Follows `BodyResolveContext` and `FirTowerDataContext`: each class, function,
//! lambda and block adds to the scope around it, and the innermost comes first.

use super::Resolver;
use super::flow::Place;
use super::locals::{Local, Locals};
use super::plugins::PluginScope;
use super::value::{Value, ValueKind};
use crate::decl::Visibility;
use crate::list::List;
use crate::name::{ClassId, Name};
use crate::syntax::ast::{DeclId, Ident, Span, TypeRef};
use crate::types::{Type, TypeParam};
use crate::view::source::TypeScope;

#[derive(Clone, Default)]
pub struct Scope<'a> {
    pub types: TypeScope,
    pub locals: Locals<'a>,
    pub implicits: List<Implicit>,
    pub enclosing: List<Enclosing<'a>>,
    /// Tells apart the bodies that can run at other times than the code around them.
    pub body: u32,
    pub can_suspend: bool,
    /// Where the function or lambda starts that a suspension here would suspend.
    pub suspending: u32,
    pub plugins: PluginScope,
    /// In an inline function that other modules can call, who they are: `Public` or `Protected`.
    pub inlined_for: Option<Visibility>,
    pub inline_function: Option<DeclId>,
    pub suppressed_findings: List<Name>,
    /// The innermost block. Its functions overload each other.
    pub block: Span,
    /// The code is in the value of an assignment, whose own type becomes the variable's smart cast.
    pub is_assigned: bool,
}

/// The levels of the scope tower between the locals and the imports.
#[derive(Clone, Copy)]
pub enum Implicit {
    Receiver {
        value: Value,
        label: Option<Name>,
        role: Role,
    },
    Context(Value),
    /// The static members and nested classes of a class.
    Statics(ClassId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Instance,
    Extension,
    Companion,
}

pub enum Enclosing<'a> {
    Class(ClassId),
    /// Code that may assign the `val`s of this class.
    Initializer(ClassId),
    Frame(usize),
    Loop(Option<Name>, usize),
    /// A body that can run at any time.
    Deferred(Span),
    /// The code of the branches that do not run if this one does.
    Excluded(Span),
    /// An exception leads to catch clauses, or to a `finally`. Each has the number of the flow that those start with.
    Caught(usize),
    Finalized(usize),
    /// An annotation, or a constructor of an annotation class.
    Annotation,
    /// The initializer of a `const val`.
    Constant,
    OptIn(ClassId),
    Reified(TypeParam),
    Suppress(&'a str),
}

pub struct Variable {
    pub ty: Type,
    pub place: Place,
    pub is_var: bool,
    pub is_delegated: bool,
    /// The library's alias that its inferred type was written as.
    pub alias: Option<ClassId>,
    /// One that it may have kept through a generic call or a branch.
    pub possible_alias: Option<ClassId>,
    /// An index into the resolver's function parameters.
    pub parameter: Option<u32>,
    /// The body that declares it.
    pub body: u32,
    /// The frames from this one on are inside its scope.
    pub inner_frames: usize,
}

impl Scope<'_> {
    pub fn classes(&self) -> impl Iterator<Item = ClassId> {
        self.enclosing.iter().filter_map(|level| if let Enclosing::Class(id) = level { Some(*id) } else { None })
    }

    /// The implicit receivers without smart casts, innermost first.
    pub fn receivers(&self) -> impl Iterator<Item = Value> {
        self.implicits
            .iter()
            .filter_map(|level| if let Implicit::Receiver { value, .. } = level { Some(*value) } else { None })
    }

    pub fn variable(&self, name: Name) -> Option<usize> {
        self.locals.named(name).iter().find_map(|local| if let Local::Variable(id) = local { Some(*id) } else { None })
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn declare(&mut self, name: Ident, ty: Type, is_var: bool) -> usize {
        let id = self.variables.len();
        let place = self.places.fresh();
        self.places.variables.extend(is_var.then_some((place, name.span.start)));
        self.variables.push(Variable {
            ty,
            place,
            is_var,
            is_delegated: false,
            alias: None,
            possible_alias: None,
            parameter: None,
            body: self.scope.body,
            inner_frames: self.frames.next_id(),
        });
        self.scope.locals.add(name.name, Local::Variable(id));
        id
    }

    /// `owner` is the class, function or lambda that introduces the receiver.
    pub(super) fn add_receiver(&mut self, ty: Type, label: Option<Name>, role: Role, owner: Span) {
        let place = self.places.fresh();
        self.push_receiver(ty, place, label, role, owner);
    }

    /// An object is one place, whether it is reached as `this` or by its name.
    pub(super) fn add_object(&mut self, object: ClassId, label: Option<Name>, role: Role, owner: Span) {
        let place = self.places.member(None, object.0);
        self.push_receiver(Type::simple(object), place, label, role, owner);
    }

    fn push_receiver(&mut self, ty: Type, place: Place, label: Option<Name>, role: Role, owner: Span) {
        let value = Value { place: Some(place), ..Value::new(ty, owner) }.with_kind(ValueKind::Implicit(owner.start));
        self.scope.implicits.push(Implicit::Receiver { value, label, role });
    }

    pub(super) fn add_context(&mut self, name: Option<Ident>, ty: Type) {
        let place = match name {
            Some(name) => {
                let id = self.declare(name, ty, false);
                self.variables[id].place
            }
            None => self.places.fresh(),
        };
        self.scope.implicits.push(Implicit::Context(Value { place: Some(place), ..Value::new(ty, Span::default()) }));
    }

    /// The innermost receiver or context parameter that has this type, with the constraints that make it so.
    pub(super) fn implicit_value(&mut self, wanted: Type) -> Option<Value> {
        self.scope.implicits.clone().iter().find_map(|level| {
            let (Implicit::Receiver { value, .. } | Implicit::Context(value)) = level else { return None };
            let value = self.smart_cast(*value);
            self.solver.try_subtype(value.ty, wanted).then_some(value)
        })
    }

    /// With the class or alias, if that is written without arguments.
    pub(super) fn written_bare_type(&mut self, written: &'a TypeRef) -> (Type, Option<ClassId>) {
        let found = self.reader.resolve_bare(written, &self.scope.types);
        self.check_outermost_bounds(written);
        self.check_written_types();
        self.annotate_type(written);
        found
    }

    pub(super) fn written_type(&mut self, written: &'a TypeRef) -> Type {
        let ty = self.reader.resolve(written, &self.scope.types);
        self.check_written_types();
        self.annotate_type(written);
        ty
    }
}
