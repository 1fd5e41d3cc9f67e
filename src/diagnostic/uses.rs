//! What the compiler reports on expressions, types and imports.

use crate::kotlin::{Rule, Version};
use crate::project::Platform;

macro_rules! diagnostics {
    (
        errors { $($(#[$e:meta])* $error:ident,)* }
        warnings { $($(#[$w:meta])* $warning:ident,)* }
        extra { $($extra:ident,)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
        #[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
        pub enum OfUse {
            $($(#[$e])* $error,)*
            $($(#[$w])* $warning,)*
            $($extra,)*
        }

        impl OfUse {
            pub(super) fn is_warning(self) -> bool {
                !matches!(self, $(Self::$error)|*)
            }

            /// A warning that needs `-Wextra`.
            pub fn is_extra(self) -> bool {
                matches!(self, $(Self::$extra)|*)
            }
        }
    };
}

diagnostics! {
    errors {
        AbstractSuperCall,
        AnnotationArgumentMustBeConst,
        ArgumentTypeMismatch,
        AssignmentTypeMismatch,
        BreakOrContinueJumpsAcrossFunctionBoundary,
        CannotCheckForErased,
        CannotInferParameterType,
        CapturedMemberValInitialization,
        CapturedValInitialization,
        ComponentFunctionMissing,
        ComponentFunctionReturnTypeMismatch,
        ConditionTypeMismatch,
        ConstValWithNonConstInitializer,
        CreatingAnInstanceOfAbstractClass,
        /// Only a platform compilation with the flag looks for it, in all its code.
        #[strum(serialize = "MISSING_DEPENDENCY_SUPERCLASS")]
        DeclaredTypeLacksSupertype,
        DelegateSpecialFunctionMissing,
        DelegateSpecialFunctionReturnTypeMismatch,
        DeprecationError,
        DslScopeViolation,
        EqualityNotApplicable,
        ExpectClassAsFunction,
        ExpressionOfNullableTypeInClassLiteralLhs,
        ForbiddenIdentityEquals,
        FunctionCallExpected,
        HasNextMissing,
        IllegalSuspendFunctionCall,
        ImplicitNothingPropertyType,
        ImplicitNothingReturnType,
        ImpossibleIsCheckError,
        #[strum(serialize = "IMPOSSIBLE_IS_CHECK_ERROR")]
        ImpossibleIsCheckOfJsValue,
        ImpossibleIsCheckRelyingOnNullError,
        InapplicableCandidate,
        IncompatibleEnumComparisonError,
        IncompatibleTypes,
        InfixModifierRequired,
        /// The compiler crashes.
        #[strum(serialize = "EXCEPTION")]
        InheritedInternal,
        InitializerTypeMismatch,
        InterfaceAsFunction,
        InvisibleReference,
        InvisibleSetter,
        IteratorMissing,
        JsNoRuntimeForbiddenAsCast,
        JsNoRuntimeForbiddenClassReference,
        JsNoRuntimeInterfaceAsReifiedTypeArgument,
        LessVisibleTypeAccessInInlineError,
        MemberProjectedOut,
        MissingDependencyClass,
        MissingDependencySuperclass,
        MustBeInitialized,
        NamedParameterNotFound,
        NextMissing,
        NoCompanionObject,
        NoContextArgument,
        NoElseInWhen,
        NoImplicitDefaultConstructorOnExpectClass,
        NoReturnInFunctionWithBlockBody,
        NoThis,
        NoTypeArgumentsOnRhs,
        NoValueForParameter,
        NonLocalReturnNotAllowed,
        NonPublicCallFromPublicInline,
        NonPublicInlineCallFromPublicInline,
        NonVarargSpread,
        NoneApplicable,
        OperatorModifierRequired,
        OptInUsageError,
        OptionalDeclarationOutsideOfAnnotationEntry,
        OverloadResolutionAmbiguity,
        ProtectedCallFromPublicInlineError,
        ProtectedConstructorNotInSuperCall,
        RecursionInInline,
        ReifiedTypeForbiddenSubstitution,
        ResolutionToClassifier,
        ReturnNotAllowed,
        ReturnTypeMismatch,
        SmartcastImpossible,
        SubclassCantCallCompanionProtectedNonStatic,
        SuperCallWithDefaultParameters,
        ThrowableTypeMismatch,
        TooManyArguments,
        TypeInferenceOnlyInputTypesError,
        TypeIntersectionAsReifiedError,
        TypeMismatch,
        TypeParameterAsReified,
        TypealiasExpansionDeprecationError,
        TypecheckerHasRunIntoRecursiveProblem,
        UninitializedVariable,
        UnresolvedImport,
        UnresolvedReference,
        UnresolvedReferenceWrongReceiver,
        UnsafeCall,
        UnsafeCallableReference,
        UpperBoundViolated,
        UpperBoundViolatedInTypealiasExpansion,
        UsageIsNotInlinable,
        ValReassignment,
        VariableExpected,
        WrongNumberOfTypeArguments,
    }
    warnings {
        CastNeverSucceeds,
        #[strum(serialize = "CAST_NEVER_SUCCEEDS")]
        CastOfJsValueNeverSucceeds,
        DeprecatedIdentityEquals,
        Deprecation,
        EqualityNotApplicableWarning,
        ForbiddenIdentityEqualsWarning,
        ImplicitBoxingInIdentityEquals,
        ImpossibleIsCheckRelyingOnNullWarning,
        ImpossibleIsCheckWarning,
        IncompatibleEnumComparison,
        IncompatibleTypesWarning,
        InferredInvisibleReifiedTypeArgumentWarning,
        InferredInvisibleReturnTypeWarning,
        InferredInvisibleVarargTypeArgumentWarning,
        InferredInvisibleWhenTypeWarning,
        InferredTypeVariableIntoEmptyIntersectionWarning,
        InferredTypeVariableIntoPossibleEmptyIntersection,
        LeakedInPlaceLambda,
        MissingDependencyClassInExpressionType,
        MissingDependencyClassInParameterWithDefaultValue,
        MissingDependencySuperclassWarning,
        NonTailRecursiveCall,
        NumericCastNeverSucceedsButCanBeReplacedWithToCall,
        OptInUsage,
        RedundantCallOfConversionMethod,
        RedundantElseInWhen,
        ReturnValueNotUsed,
        ReturnValueNotUsedCoercion,
        SafeCastRelyingOnNull,
        SenselessComparison,
        SenselessNullInWhen,
        TypeIntersectionAsReifiedWarning,
        TypealiasExpansionDeprecation,
        UncheckedCast,
        UnnecessaryNotNullAssertion,
        UnnecessarySafeCall,
        UnsafeCastRelyingOnNull,
        UnusedExpression,
        UselessCast,
        UselessElvis,
        UselessIsCheck,
        WrongInvocationKind,
    }
    extra {
        AssignedValueIsNeverRead,
        CanBeVal,
        CanBeValDelayedInitialization,
        UnreachableCode,
        UselessCallOnNotNull,
        VariableInitializerIsRedundant,
    }
}

impl OfUse {
    /// A metadata compilation has no platform.
    pub fn is_reported_on(self, platform: Option<Platform>) -> bool {
        match self {
            Self::JsNoRuntimeForbiddenAsCast
            | Self::JsNoRuntimeForbiddenClassReference
            | Self::JsNoRuntimeInterfaceAsReifiedTypeArgument => platform == Some(Platform::Js),
            Self::SubclassCantCallCompanionProtectedNonStatic => platform == Some(Platform::Jvm),
            Self::InheritedInternal => platform.is_some(),
            Self::ImpossibleIsCheckOfJsValue | Self::CastOfJsValueNeverSucceeds => platform != Some(Platform::WasmJs),
            Self::DeprecatedIdentityEquals | Self::ImplicitBoxingInIdentityEquals => platform != Some(Platform::Js),
            _ => true,
        }
    }

    /// The compiler's defect that this version has, if nothing else gives the diagnostic.
    pub fn defect(self, compiler: Version) -> Option<Rule> {
        let rule = match self {
            Self::InheritedInternal => Rule::FailsOnInheritedInternals,
            Self::SubclassCantCallCompanionProtectedNonStatic => Rule::IgnoresCommonJvmStatic,
            _ => return None,
        };
        compiler.has(rule).then_some(rule)
    }

    pub(super) fn is_unresolved(self) -> bool {
        matches!(self, Self::UnresolvedImport | Self::UnresolvedReference | Self::UnresolvedReferenceWrongReceiver)
    }

    pub(super) fn advice(self) -> Option<&'static str> {
        Some(match self {
            Self::NoElseInWhen => "An `actual` may have more cases than its `expect`. Add an `else` branch.",
            Self::OptInUsageError | Self::OptInUsage => "The common declaration needs the opt-in. Add `@OptIn`.",
            Self::DeprecationError | Self::Deprecation => {
                "The common declaration is deprecated. Use its replacement, or move the use into a platform source set."
            }
            Self::OverloadResolutionAmbiguity => "Cast an argument to choose an overload, or give today's an `expect`.",
            Self::MissingDependencyClass
            | Self::MissingDependencyClassInExpressionType
            | Self::MissingDependencyClassInParameterWithDefaultValue
            | Self::MissingDependencySuperclass
            | Self::MissingDependencySuperclassWarning => {
                "Only the platform source sets have that class. Add its library to this source set's dependencies."
            }
            Self::DeclaredTypeLacksSupertype => {
                "Add the supertype's library to this source set's dependencies, or have the dependency expose it with `api`."
            }
            Self::UnnecessarySafeCall
            | Self::UnnecessaryNotNullAssertion
            | Self::UselessElvis
            | Self::SenselessComparison
            | Self::SenselessNullInWhen
            | Self::UselessCallOnNotNull => "The common declaration excludes null. Remove the check.",
            Self::UselessCast | Self::UselessIsCheck | Self::RedundantCallOfConversionMethod => {
                "The common declaration has this type already. Remove the cast, test or conversion."
            }
            Self::ReturnValueNotUsed | Self::ReturnValueNotUsedCoercion => {
                "The common declaration wants its result used. Use it, or assign it to `_`."
            }
            Self::UsageIsNotInlinable | Self::NonLocalReturnNotAllowed => {
                "The `actual` inlines more than its `expect`. Give both the same modifiers, or mark your parameter `noinline` or `crossinline`."
            }
            Self::LeakedInPlaceLambda | Self::WrongInvocationKind => {
                "An `expect` function cannot have a contract. Suppress the warning, or drop your own contract."
            }
            Self::NonPublicCallFromPublicInline
            | Self::NonPublicInlineCallFromPublicInline
            | Self::ProtectedCallFromPublicInlineError => {
                "The `actual` is more visible than its `expect`. Widen the `expect`, or make the inline function `internal`."
            }
            Self::SmartcastImpossible => "The value is stable only in platform code. Copy it to a local `val` first.",
            Self::RecursionInInline | Self::TypecheckerHasRunIntoRecursiveProblem => {
                "Today's callee is gone, so the function calls itself. Make it an `expect`, or write it without that callee."
            }
            Self::CannotInferParameterType => "Write the type argument.",
            _ => return None,
        })
    }
}
