//! The representation of types. They are interned, so a [`Type`] is a pointer that compares by address. It is K2's
//! `ConeKotlinType`. The unknown type stands for `ConeErrorType`, and also for what we could not work out.

use std::cell::Cell;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{LazyLock, OnceLock};

use bitflags::bitflags;
use dashmap::DashSet;
use rustc_hash::FxBuildHasher;

use crate::name::{ClassId, Name};

#[derive(Clone, Copy)]
pub struct Type(&'static TypeData);

#[derive(Debug)]
struct TypeData {
    /// Of the kind and `nullable`.
    hash: u64,
    kind: TypeKind,
    nullable: bool,
    contents: Contents,
    /// The number of types in it when it is written out.
    size: u16,
    /// The same type with the opposite of `nullable`.
    opposite: OnceLock<Type>,
}

impl PartialEq for TypeData {
    fn eq(&self, other: &Self) -> bool {
        (self.hash, self.nullable) == (other.hash, other.nullable) && self.kind == other.kind
    }
}

impl Eq for TypeData {}

impl Hash for TypeData {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Class(ClassType),
    Param(TypeParam),
    /// A type that inference has yet to choose.
    Variable(u32),
    /// A Java platform type: anything between the two bounds.
    Flexible {
        lower: Type,
        upper: Type,
    },
    Dynamic,
    DefinitelyNotNull(Type),
    Intersection(Box<[Type]>),
    /// The unknown type behind the projection at `index` in the arguments of `source`.
    Captured {
        source: Type,
        index: u8,
    },
    /// An integer literal, which can still become any of the types that its value fits.
    IntegerLiteral(IntegerTypes),
    Unknown(Gap),
}

/// `suspend (A) -> R` is `kotlin.coroutines/SuspendFunction1<A, R>`, however it was stored.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ClassType {
    pub id: ClassId,
    /// The arguments of an inner class are followed by those of its outer classes.
    pub args: Args,
    pub marks: Marks,
}

pub type Args = smallvec::SmallVec<[TypeArg; 2]>;

/// Annotations on a function type that change resolution but not subtyping.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Marks {
    pub has_receiver: bool,
    pub contexts: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeArg {
    Star,
    Type(Variance, Type),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Variance {
    #[default]
    Invariant,
    In,
    Out,
}

/// `owner` is the declaring class's id, or the declaring function's or property's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeParam {
    pub owner: Name,
    pub name: Name,
}

/// Why a type is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Gap {
    /// It follows from an error that is recorded where it occurred.
    Error,
    /// The type of a name that is not declared. It is an `Error` about whose members the compiler says nothing more.
    Undeclared,
    /// A type argument that an error has left open. It is an `Error` that can still be the argument of another call.
    Uninferred,
    MissingClass,
    Recursion,
    /// The type of a declaration whose own body needs it, which is an error.
    CallsItself,
    NotInferred,
    Unsupported,
}

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct IntegerTypes: u8 {
        const INT = 1;
        const LONG = 2;
        const SHORT = 4;
        const BYTE = 8;
        const UNSIGNED = 16;
    }

    /// What occurs anywhere inside a type, so that traversals can skip it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Contents: u8 {
        const PARAM = 1;
        const VARIABLE = 2;
        const CAPTURED = 4;
        const LITERAL = 8;
        const INTERSECTION = 16;
        const FLEXIBLE = 32;
        const UNKNOWN = 64;
    }
}

static INTERNED: LazyLock<DashSet<&'static TypeData, FxBuildHasher>> = LazyLock::new(DashSet::default);

const RECENT_SLOTS: usize = 1 << 13;

thread_local! {
    /// What this thread has last seen of [`INTERNED`], whose locks the threads would fight over. A hash has one slot.
    static RECENT: [Cell<Option<&'static TypeData>>; RECENT_SLOTS] = const { [const { Cell::new(None) }; RECENT_SLOTS] };
}

/// A few lines of code can double a type until nothing could walk it.
const MAX_SIZE: u16 = 5_000;

fn intern(hash: u64, kind: TypeKind, nullable: bool) -> Option<&'static TypeData> {
    let (contents, size) = Some(kind.summary()).filter(|(_, size)| *size <= MAX_SIZE)?;
    let data = TypeData { hash, kind, nullable, contents, size, opposite: OnceLock::new() };
    if let Some(known) = INTERNED.get(&data) {
        return Some(*known);
    }
    let leaked: &'static TypeData = Box::leak(Box::new(data));
    Some(if INTERNED.insert(leaked) { leaked } else { *INTERNED.get(leaked).expect("interned types stay") })
}

impl Type {
    pub fn new(kind: TypeKind, nullable: bool) -> Self {
        let hash = FxBuildHasher.hash_one((&kind, nullable));
        let data = RECENT.with(|recent| {
            let slot = &recent[hash as usize % RECENT_SLOTS];
            let known = slot.get().filter(|it| (it.hash, it.nullable) == (hash, nullable) && it.kind == kind);
            known.or_else(|| intern(hash, kind, nullable).inspect(|data| slot.set(Some(data))))
        });
        data.map_or_else(|| Self::unknown(Gap::Unsupported), Self)
    }

    pub fn class(id: ClassId, args: impl IntoIterator<Item = TypeArg>) -> Self {
        Self::new(TypeKind::Class(ClassType { id, args: args.into_iter().collect(), marks: Marks::default() }), false)
    }

    pub fn simple(id: ClassId) -> Self {
        Self::new(TypeKind::Class(ClassType { id, args: Args::new(), marks: Marks::default() }), false)
    }

    pub fn param(param: TypeParam) -> Self {
        Self::new(TypeKind::Param(param), false)
    }

    pub fn variable(id: u32) -> Self {
        Self::new(TypeKind::Variable(id), false)
    }

    pub fn flexible(lower: Self, upper: Self) -> Self {
        let (lower, upper) = (lower.lower(), upper.upper());
        if lower == upper { lower } else { Self::new(TypeKind::Flexible { lower, upper }, false) }
    }

    pub fn unknown(gap: Gap) -> Self {
        Self::new(TypeKind::Unknown(gap), false)
    }

    pub fn kind(self) -> &'static TypeKind {
        &self.0.kind
    }

    /// Whether the type is written with `?`. A type parameter can hold null without it.
    pub fn is_marked_nullable(self) -> bool {
        self.0.nullable
    }

    pub fn contains(self, contents: Contents) -> bool {
        self.0.contents.intersects(contents)
    }

    pub fn lower(self) -> Self {
        if let TypeKind::Flexible { lower, .. } = self.kind() { *lower } else { self }
    }

    pub fn upper(self) -> Self {
        if let TypeKind::Flexible { upper, .. } = self.kind() { *upper } else { self }
    }

    /// The class type, or that of a flexible type's lower bound.
    pub fn as_class(self) -> Option<&'static ClassType> {
        if let TypeKind::Class(class) = self.lower().kind() { Some(class) } else { None }
    }

    /// Adds or removes the `?`. Removing it from a type parameter does not exclude null.
    pub fn with_nullable(self, nullable: bool) -> Self {
        match self.kind() {
            TypeKind::Unknown(_) | TypeKind::Dynamic => self,
            TypeKind::Flexible { lower, upper } => {
                Self::flexible(lower.with_nullable(nullable), upper.with_nullable(nullable))
            }
            TypeKind::DefinitelyNotNull(inner) if nullable => inner.with_nullable(true),
            TypeKind::Intersection(parts) => Self::new(
                TypeKind::Intersection(parts.iter().map(|part| part.with_nullable(nullable)).collect()),
                false,
            ),
            _ if self.0.nullable == nullable => self,
            kind => *self.0.opposite.get_or_init(|| Self::new(kind.clone(), nullable)),
        }
    }
}

impl TypeKind {
    /// What it contains, and its size.
    fn summary(&self) -> (Contents, u16) {
        let add = |(contents, size): (Contents, u16), part: Type| {
            (contents | part.0.contents, size.saturating_add(part.0.size))
        };
        let of = |own: Contents, parts: &[Type]| parts.iter().copied().fold((own, 1), add);
        match self {
            Self::Class(class) => class.args.iter().filter_map(|arg| arg.ty()).fold((Contents::empty(), 1), add),
            Self::Param(_) => of(Contents::PARAM, &[]),
            Self::Variable(_) => of(Contents::VARIABLE, &[]),
            Self::Flexible { lower, upper } => of(Contents::FLEXIBLE, &[*lower, *upper]),
            Self::Dynamic => of(Contents::FLEXIBLE, &[]),
            Self::DefinitelyNotNull(inner) => of(Contents::empty(), &[*inner]),
            Self::Intersection(parts) => of(Contents::INTERSECTION, parts),
            Self::Captured { source, .. } => of(Contents::CAPTURED, &[*source]),
            Self::IntegerLiteral(_) => of(Contents::LITERAL, &[]),
            Self::Unknown(_) => of(Contents::UNKNOWN, &[]),
        }
    }
}

impl TypeArg {
    pub fn invariant(ty: Type) -> Self {
        Self::Type(Variance::Invariant, ty)
    }

    pub fn ty(self) -> Option<Type> {
        if let Self::Type(_, ty) = self { Some(ty) } else { None }
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Type {}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}{}", self.0.kind, if self.0.nullable { "?" } else { "" })
    }
}
