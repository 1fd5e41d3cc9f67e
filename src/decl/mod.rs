//! The one declaration model that source files and libraries both produce.

pub mod annotations;
pub mod behaviour;
mod display;
pub mod jvm;

use std::sync::Arc;

use bitflags::bitflags;
use thin_vec::ThinVec;

pub use self::annotations::{Annotations, Deprecation, DeprecationLevel, is_kept_on_types};
use crate::name::{ClassId, Name};
use crate::types::{Colour, FunctionKind, Type, TypeParam, Variance};

/// A class's header. Its members are asked for by name, since most are never needed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Class {
    pub id: ClassId,
    pub kind: ClassKind,
    pub visibility: Visibility,
    pub modality: Modality,
    pub flags: Flags,
    /// An inner class's own parameters are followed by those of its outer classes.
    pub type_params: Vec<TypeParamDecl>,
    /// `kotlin/Any` may be left out.
    pub supertypes: Vec<Type>,
    pub companion: Option<Name>,
    /// The names of nested classes and type aliases.
    pub nested: Vec<Name>,
    pub enum_entries: Vec<Name>,
    pub sealed_subclasses: Vec<ClassId>,
    pub annotations: Annotations,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClassKind {
    Class,
    Interface,
    Enum,
    Annotation,
    Object,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeAlias {
    pub id: ClassId,
    pub visibility: Visibility,
    pub type_params: Vec<TypeParamDecl>,
    pub expanded: Type,
    pub annotations: Annotations,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Classifier {
    Class(Arc<Class>),
    Alias(Arc<TypeAlias>),
}

/// A function, property, constructor or enum entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Callable {
    pub kind: CallableKind,
    /// `<init>` for a constructor.
    pub name: Name,
    pub package: Name,
    pub owner: Option<ClassId>,
    pub visibility: Visibility,
    pub modality: Modality,
    pub flags: Flags,
    /// Without those of the class, also for a constructor.
    pub type_params: Vec<TypeParamDecl>,
    pub contexts: ThinVec<Type>,
    pub receiver: Option<Type>,
    pub params: Vec<Param>,
    /// `None` if the type is not written and must be inferred. A constructor returns its class applied to its own
    /// type parameters.
    pub returns: Option<Type>,
    pub contract: ThinVec<Effect>,
    pub annotations: Annotations,
    /// For a top-level callable of a JVM library, the class that holds it. It decides which twin is linked.
    pub file_class: Option<FileClass>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallableKind {
    Function,
    /// Also a Java field.
    Property,
    Constructor,
    EnumEntry,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Param {
    pub name: Name,
    /// The array type, for a vararg.
    pub ty: Type,
    pub vararg_element: Option<Type>,
    pub has_default: bool,
    /// The type is marked `@NoInfer`, so arguments do not constrain its type parameters.
    pub no_infer: bool,
    /// The type is marked `@DisallowComposableCalls`.
    pub bars_composing: bool,
    /// The most that its modifiers allow. See [`Callable::inlining`].
    pub inlining: Inlining,
    /// The class of each annotation, as far as Kotlin metadata or source has them.
    pub annotations: ThinVec<ClassId>,
    /// For a function type with a receiver, the annotations on the two, and the aliases that they are written as. DSL
    /// markers are found among them.
    pub receiver_annotations: ThinVec<ClassId>,
}

/// What becomes of a lambda that is passed for a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inlining {
    None,
    /// `crossinline`: it is inlined, but perhaps into another lambda.
    Crossing,
    Whole,
}

impl Inlining {
    pub fn of_modifiers(is_noinline: bool, is_crossinline: bool) -> Self {
        match (is_noinline, is_crossinline) {
            (true, _) => Self::None,
            (_, true) => Self::Crossing,
            _ => Self::Whole,
        }
    }
}

impl Param {
    pub fn plain(name: Name, ty: Type) -> Self {
        Self {
            name,
            ty,
            vararg_element: None,
            has_default: false,
            no_infer: false,
            bars_composing: false,
            inlining: Inlining::Whole,
            annotations: ThinVec::new(),
            receiver_annotations: ThinVec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeParamDecl {
    pub param: TypeParam,
    pub variance: Variance,
    pub reified: bool,
    /// Empty means `Any?`.
    pub bounds: Vec<Type>,
}

/// Ordered as the compiler lists them: parts of multi-file classes first, then by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileClass {
    /// The part's own simple name, such as `CollectionsKt___CollectionsKt`.
    Part(Name),
    Facade(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Visibility {
    Public,
    Protected,
    Internal,
    /// Java's default.
    Package,
    Private,
    Local,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Modality {
    Final,
    Open,
    Abstract,
    Sealed,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u64 {
        const EXPECT = 1;
        const INNER = 1 << 1;
        const DATA = 1 << 2;
        const VALUE = 1 << 3;
        const FUN_INTERFACE = 1 << 4;
        const COMPANION = 1 << 5;
        const OPERATOR = 1 << 6;
        const INFIX = 1 << 7;
        const INLINE = 1 << 8;
        const SUSPEND = 1 << 9;
        const EXTERNAL = 1 << 10;
        const VAR = 1 << 11;
        const CONST = 1 << 12;
        /// A delegated property, or one with a getter of its own: it cannot be smart cast.
        const COMPUTED = 1 << 13;
        /// Reached through the class name: Java statics and enum entries.
        const STATIC = 1 << 14;
        /// Declared in Java.
        const JAVA = 1 << 15;
        /// Marked `override` in source, and so takes its visibility from what it overrides unless one is written.
        const INHERITS_VISIBILITY = 1 << 16;
        const LOW_PRIORITY = 1 << 17;
        const HIDES_MEMBERS = 1 << 18;
        const OVERLOADS_BY_LAMBDA_RETURN = 1 << 19;
        /// On an annotation class: `@DslMarker`.
        const DSL_MARKER = 1 << 20;
        /// On an annotation class: `@RequiresOptIn` at the error level.
        const REQUIRES_OPT_IN = 1 << 21;
        /// `@PlatformDependent`: a built-in member that exists only on the JVM.
        const PLATFORM_DEPENDENT = 1 << 22;
        /// The receiver type is marked `@Exact`.
        const EXACT_RECEIVER = 1 << 23;
        /// A type parameter is marked `@OnlyInputTypes`.
        const ONLY_INPUT_TYPES = 1 << 24;
        /// A source class on which the serialization plugin works.
        const SERIALIZABLE = 1 << 25;
        const PRIVATE_SETTER = 1 << 26;
        const PROTECTED_SETTER = 1 << 27;
        const INTERNAL_SETTER = 1 << 28;
        /// A source class with a `companion { }` block.
        const HAS_STATICS = 1 << 29;
        /// Dropping its result is a warning.
        const MUST_USE = 1 << 30;
        /// Its contract says that it returns what its lambda does.
        const RETURNS_RESULT_OF = 1 << 31;
        /// The first of its annotations' `aliases` is that of its result.
        const RETURNS_ALIAS = 1 << 32;
        /// The setter alone is deprecated, with a warning or with an error.
        const SETTER_WARNS = 1 << 33;
        const SETTER_FAILS = 1 << 34;
        /// Its deprecation is the getter's, and does not hold for assignments.
        const DEPRECATED_GETTER = 1 << 35;
        /// The function that makes an instance of an interface from a lambda.
        const SAM_CONSTRUCTOR = 1 << 36;
        /// Its parameters have other names elsewhere, as those of a C function may.
        const UNSTABLE_NAMES = 1 << 37;
        /// A source class for which the Parcelize plugin declares the members of `Parcelable`.
        const PARCELIZED = 1 << 38;
    }
}

const SETTER_VISIBILITIES: [(Flags, Visibility); 3] = [
    (Flags::PRIVATE_SETTER, Visibility::Private),
    (Flags::PROTECTED_SETTER, Visibility::Protected),
    (Flags::INTERNAL_SETTER, Visibility::Internal),
];

impl Flags {
    pub fn of_deprecated_setter(level: DeprecationLevel) -> Self {
        if level == DeprecationLevel::Warning { Self::SETTER_WARNS } else { Self::SETTER_FAILS }
    }

    pub fn of_setter(visibility: Visibility) -> Self {
        SETTER_VISIBILITIES.iter().filter(|(_, own)| *own == visibility).map(|(flag, _)| *flag).collect()
    }
}

impl Callable {
    pub fn colour(&self) -> Colour {
        let annotated =
            || self.annotations.classes.iter().find_map(|class| Colour::of_annotation(*class)).unwrap_or_default();
        if self.flags.contains(Flags::SUSPEND) { Colour::Suspend } else { annotated() }
    }

    /// Takes over what the annotations of a property's getter mean.
    pub fn add_getter(&mut self, getter: Annotations) {
        if self.annotations.deprecation.is_none() && getter.deprecation.is_some() {
            self.annotations.deprecation = getter.deprecation;
            self.flags |= Flags::DEPRECATED_GETTER;
        }
        self.annotations.of_getter = getter.classes.into();
    }

    pub fn is_ignorable(&self) -> bool {
        self.annotations.classes.contains(&crate::class_id!("kotlin/IgnorableReturnValue"))
    }

    pub fn inlining(&self, index: usize) -> Inlining {
        let fills_array = self.kind == CallableKind::Constructor
            && self.owner.is_some_and(|class| class.package() == "kotlin" && class.relative().ends_with("Array"));
        let Param { ty, inlining, .. } = self.params[index];
        let is_function = || !ty.is_marked_nullable() && ty.class_id().and_then(FunctionKind::of).is_some();
        if (self.flags.contains(Flags::INLINE) || fills_array) && is_function() { inlining } else { Inlining::None }
    }

    /// Only if it is not public.
    pub fn setter_visibility(&self) -> Option<Visibility> {
        SETTER_VISIBILITIES.iter().find(|(flag, _)| self.flags.contains(*flag)).map(|(_, visibility)| *visibility)
    }
}

/// One promise of a function's contract.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    CallsInPlace {
        param: Operand,
        at_least_once: bool,
        at_most_once: bool,
    },
    Implies {
        returns: Returns,
        condition: Condition,
    },
    /// `condition implies returnsNotNull()`
    NotNullIf(Condition),
    HoldsIn {
        lambda: Operand,
        condition: Condition,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returns {
    Normally,
    True,
    False,
    Null,
    NotNull,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Receiver,
    /// An index into `params`.
    Param(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// A Boolean operand has this value.
    Boolean(Operand, bool),
    IsNull {
        operand: Operand,
        negated: bool,
    },
    Is {
        operand: Operand,
        ty: Type,
        negated: bool,
    },
    And(Vec<Condition>),
    Or(Vec<Condition>),
}

/// Who provided a declaration. The numbers mean something only to whoever handed them out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// Made by the compiler, as the function types are.
    Synthetic,
    Library(u32),
    Source {
        file: u32,
        decl: u32,
        view: u32,
    },
}
