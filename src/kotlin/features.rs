//! The table of what the language versions resolve, infer or check differently, in code that compiles in both. A check
//! that went from a warning to an error asks `Settings::enforces` instead, since `-progressive` has a say in that.

use super::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// An enum's own `entries` wins over a property of that name that is further away.
    EntriesComeFirst,
    /// `x is A || false` casts `x`, and so does `x is A || (x as A).test()`.
    ThoroughLogic,
    /// The left side of `?:` is inferred with the right, even where the value is dropped.
    JointElvis,
    /// The branches on the right of an assignment are inferred to have exactly the variable's type.
    ExactAssignedBranches,
    /// A `when` need not repeat the cases that an earlier test has ruled out.
    ExhaustiveByFlow,
    /// Needless guards against null, and needless or impossible casts, get a warning.
    WarnsByFlow,
    /// `suspend { }` is a lambda with a modifier, and no call of `kotlin.suspend`.
    SuspendModifiesLambdas,
    /// The import of a deprecated class is no use of it.
    ImportsIgnoreDeprecation,
    /// A Java method that returns its type parameter returns null if the written argument allows that.
    KeepsNullableJavaArguments,
    /// A reference can take the elements of a `vararg` where its parameter's type is still to be inferred.
    AdaptsVarargsToVariables,
    /// Being equal to a value of a type parameter or a platform type does not rule out null.
    EqualityMindsBounds,
    /// An intersection that is made non-null keeps the bound that it is declared as.
    IntersectionsKeepBounds,
    /// `T::class` is a `KClass<T & Any>`.
    ClassLiteralsExcludeNull,
}

impl Feature {
    pub const fn since(self) -> Version {
        let minor = match self {
            Self::EntriesComeFirst | Self::ThoroughLogic | Self::JointElvis => 1,
            Self::ExhaustiveByFlow | Self::ExactAssignedBranches | Self::WarnsByFlow | Self::SuspendModifiesLambdas => {
                3
            }
            Self::ImportsIgnoreDeprecation | Self::KeepsNullableJavaArguments | Self::AdaptsVarargsToVariables => 4,
            Self::EqualityMindsBounds | Self::IntersectionsKeepBounds | Self::ClassLiteralsExcludeNull => 5,
        };
        Version::language(2, minor)
    }
}
