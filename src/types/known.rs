//! The types that the language itself relies on. Follows `StandardTypes` and `FunctionTypeKind`: a function type is a
//! class such as `Function2`, of a family that depends on its colour.

use std::sync::LazyLock;

use super::{ClassType, IntegerTypes, Marks, Type, TypeArg, TypeKind, Variance};
use crate::class_id;
use crate::name::ClassId;

macro_rules! known_types {
    ($($function:ident = $id:literal $($nullable:ident)?,)*) => {
        impl Type {
            $(pub fn $function() -> Self {
                static TYPE: LazyLock<Type> = LazyLock::new(|| {
                    Type::simple(class_id!($id)).with_nullable(!stringify!($($nullable)?).is_empty())
                });
                *TYPE
            })*
        }
    };
}

known_types! {
    any = "kotlin/Any",
    nullable_any = "kotlin/Any" nullable,
    nothing = "kotlin/Nothing",
    null = "kotlin/Nothing" nullable,
    unit = "kotlin/Unit",
    boolean = "kotlin/Boolean",
    char = "kotlin/Char",
    byte = "kotlin/Byte",
    short = "kotlin/Short",
    int = "kotlin/Int",
    long = "kotlin/Long",
    float = "kotlin/Float",
    double = "kotlin/Double",
    ubyte = "kotlin/UByte",
    ushort = "kotlin/UShort",
    uint = "kotlin/UInt",
    ulong = "kotlin/ULong",
    string = "kotlin/String",
    throwable = "kotlin/Throwable",
}

/// The families of `FunctionN`, which no library stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunctionKind {
    pub colour: Colour,
    pub is_reflective: bool,
}

/// What a function needs of its caller. Functions of different colours have unrelated types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Colour {
    #[default]
    Plain,
    Suspend,
    /// The Compose plugin's.
    Composable,
}

impl Colour {
    /// The colour that an annotation gives a function or its type.
    pub fn of_annotation(class: ClassId) -> Option<Self> {
        (class == class_id!("androidx.compose.runtime/Composable")).then_some(Self::Composable)
    }

    /// What stands before a function type.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::Suspend => "suspend ",
            Self::Composable => "@Composable ",
        }
    }
}

impl FunctionKind {
    const ALL: [(Self, &'static str); 6] = [
        (Self::plain(Colour::Plain), "kotlin/Function"),
        (Self::reflective(Colour::Plain), "kotlin.reflect/KFunction"),
        (Self::plain(Colour::Suspend), "kotlin.coroutines/SuspendFunction"),
        (Self::reflective(Colour::Suspend), "kotlin.reflect/KSuspendFunction"),
        (Self::plain(Colour::Composable), "androidx.compose.runtime.internal/ComposableFunction"),
        (Self::reflective(Colour::Composable), "androidx.compose.runtime.internal/KComposableFunction"),
    ];

    pub const fn plain(colour: Colour) -> Self {
        Self { colour, is_reflective: false }
    }

    pub const fn reflective(colour: Colour) -> Self {
        Self { colour, is_reflective: true }
    }

    /// The family and the number of parameters.
    pub fn of(id: ClassId) -> Option<(Self, usize)> {
        let text = id.0.as_str();
        if !text.ends_with(|last: char| last.is_ascii_digit()) {
            return None;
        }
        Self::ALL.iter().find_map(|(kind, prefix)| Some((*kind, text.strip_prefix(prefix)?.parse::<u8>().ok()?.into())))
    }

    pub fn class(self, arity: usize) -> ClassId {
        let prefix = Self::ALL[2 * self.colour as usize + usize::from(self.is_reflective)].1;
        ClassId(format!("{prefix}{arity}").as_str().into())
    }
}

/// A function type taken apart. `inputs` are the contexts, the receiver and the parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionType {
    pub kind: FunctionKind,
    pub marks: Marks,
    pub inputs: Vec<Type>,
    pub returns: Type,
}

impl FunctionType {
    pub fn to_type(&self) -> Type {
        let args = self.inputs.iter().chain([&self.returns]).map(|ty| TypeArg::invariant(*ty)).collect();
        Type::new(TypeKind::Class(ClassType { id: self.kind.class(self.inputs.len()), args, marks: self.marks }), false)
    }

    /// How many of the inputs a lambda receives implicitly.
    pub fn implicit_inputs(&self) -> usize {
        (usize::from(self.marks.contexts) + usize::from(self.marks.has_receiver)).min(self.inputs.len())
    }
}

impl Type {
    pub fn generic(id: ClassId, args: impl IntoIterator<Item = Type>) -> Self {
        Self::class(id, args.into_iter().map(TypeArg::invariant))
    }

    pub fn class_id(self) -> Option<ClassId> {
        self.as_class().map(|class| class.id)
    }

    pub fn is_unknown(self) -> bool {
        matches!(self.kind(), TypeKind::Unknown(_))
    }

    pub fn is_composable(self) -> bool {
        self.class_id().and_then(FunctionKind::of).is_some_and(|(kind, _)| kind.colour == Colour::Composable)
    }

    /// `Nothing` or `Nothing?`.
    pub fn is_bottom(self) -> bool {
        self.class_id() == Some(class_id!("kotlin/Nothing"))
    }

    pub fn is_number(self) -> bool {
        let numbers = [Self::int, Self::long, Self::double, Self::float, Self::short, Self::byte];
        let unsigned = [Self::uint, Self::ulong, Self::ushort, Self::ubyte];
        numbers.iter().chain(&unsigned).any(|number| number() == self)
    }

    pub fn as_function(self) -> Option<FunctionType> {
        let class = self.as_class()?;
        let (kind, _) = FunctionKind::of(class.id)?;
        let (returns, inputs) = class.args.split_last()?;
        Some(FunctionType {
            kind,
            marks: class.marks,
            inputs: inputs.iter().map(|arg| arg.ty().unwrap_or_else(Self::nothing)).collect(),
            returns: returns.ty().unwrap_or_else(Self::nullable_any),
        })
    }

    /// A plain function type as an annotation on it makes it.
    pub fn annotated(self, annotation: ClassId) -> Self {
        match Colour::of_annotation(annotation).zip(self.as_function()) {
            Some((colour, function)) => {
                FunctionType { kind: FunctionKind::plain(colour), ..function }.to_type().nullable_like(self)
            }
            None => self,
        }
    }

    /// The type of a vararg parameter with these elements.
    pub fn vararg_array(self) -> Self {
        match self.class_id() {
            Some(id) if self.is_number() || self == Self::char() || self == Self::boolean() => {
                Self::simple(ClassId::new("kotlin", &format!("{}Array", id.relative())))
            }
            _ => Self::class(class_id!("kotlin/Array"), [TypeArg::Type(Variance::Out, self)]),
        }
    }
}

impl IntegerTypes {
    pub fn fitting(value: i128, is_unsigned: bool) -> Self {
        let fits = |bits: u32| match is_unsigned {
            true => value < 1 << bits,
            false => (-(1 << (bits - 1))..1 << (bits - 1)).contains(&value),
        };
        let sizes = [(Self::INT, 32), (Self::SHORT, 16), (Self::BYTE, 8)];
        let sign = if is_unsigned { Self::UNSIGNED } else { Self::empty() };
        sizes.into_iter().filter(|(_, bits)| fits(*bits)).fold(Self::LONG | sign, |all, (size, _)| all | size)
    }

    /// The possible types, the preferred one first.
    pub fn types(self) -> impl Iterator<Item = Type> {
        let types = match self.contains(Self::UNSIGNED) {
            true => [Type::uint(), Type::ulong(), Type::ushort(), Type::ubyte()],
            false => [Type::int(), Type::long(), Type::short(), Type::byte()],
        };
        let sizes = [Self::INT, Self::LONG, Self::SHORT, Self::BYTE];
        sizes.into_iter().zip(types).filter(move |(size, _)| self.contains(*size)).map(|(_, ty)| ty)
    }

    pub fn preferred(self) -> Type {
        self.types().next().unwrap_or_else(Type::long)
    }
}
