//! What the compiler reports on expressions, types and imports.

use super::message::messages;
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
        AssignOperatorAmbiguity,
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
        DelegateSpecialFunctionNoneApplicable,
        DelegateSpecialFunctionReturnTypeMismatch,
        DeprecationError,
        DslScopeViolation,
        EqualityNotApplicable,
        ExpectClassAsFunction,
        ExpressionExpectedPackageFound,
        ExpressionOfNullableTypeInClassLiteralLhs,
        ForbiddenIdentityEquals,
        FunctionCallExpected,
        HasNextMissing,
        IllegalRestrictedSuspendingFunctionCall,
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
        MissingDependencyInInferredTypeAnnotationError,
        MissingDependencySuperclass,
        MustBeInitialized,
        NamedArgumentsNotAllowed,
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
        NullForNonnullType,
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
        UpperBoundViolatedInTypeOperatorOrParameterBoundsError,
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
        LessVisibleTypeAccessInInlineWarning,
        MissingDependencyClassInExpressionType,
        MissingDependencyClassInLambdaParameter,
        MissingDependencyClassInLambdaReceiver,
        MissingDependencyClassInParameterWithDefaultValue,
        MissingDependencyClassInTypealias,
        MissingDependencyInInferredTypeAnnotationWarning,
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
        UpperBoundViolatedInTypeOperatorOrParameterBoundsWarning,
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

messages! {
    OnUse:
    Undeclared(name) => "{name} is not declared",
    OnlyFunctions(name) => "{name} is not declared, only functions of that name",
    Ambiguous(call, candidates) => "{call} is ambiguous between {candidates}",
    AmbiguousAssignment(assign, plain) => "both {assign} and {plain} fit",
    AmbiguousReference(name) => "{name} has several overloads that fit",
    AmbiguousImport(name) => "several imports offer {name}",
    NoOverloadFits(call) => "no overload of {call} fits",
    MayBeCalledOnNull(call) => "the receiver of {call} may be null",
    NullableReceiver(ty) => "the receiver is a {ty}, which may be null",
    InterfaceCalled(class) => "the interface {class} has no constructor",
    ExpectClassCalled(class) keyed("expect", class) => "the `expect` class {class} has no constructor",
    NoConstructor(class) => "{class} has no constructor here",
    ExpectWithoutConstructor(class) keyed("expect", class) => "the `expect` of {class} declares no constructor",
    UnstableNames(callee) => "{callee} takes no named arguments",
    UnknownParameter(callee, name) => "{callee} has no parameter {name}",
    TooManyArguments(callee) => "{callee} takes fewer arguments",
    NothingToSpreadInto(callee) keyed(callee, "vararg") => "{callee} has no `vararg` to spread into",
    MissingArguments(callee, names) => "{callee} needs a value for {names}",
    MissingContext(callee) => "{callee} lacks a context argument",
    OtherTypeParameters(declaration) => "{declaration} has other type parameters",
    OutOfBounds(callee) => "a type argument is outside the bounds of {callee}",
    ValueDoesNotFit(ty, wanted) => "{ty} does not fit {wanted}",
    ValueDoesNotFitParameter(ty) => "{ty} does not fit the parameter",
    FunctionDoesNotFit(wanted) => "this function does not fit {wanted}",
    FunctionDoesNotFitParameter => "this function does not fit the parameter",
    NotSubtype(ty, wanted) => "{ty} is not a {wanted}",
    UnrelatedInputs(call) => "no operand of {call} has a type that covers the others",
    Invisible(declaration) => "{declaration} is not visible here",
    NotInfix(callee) keyed(callee, "infix") => "{callee} is not `infix`",
    NotOperator(callee) keyed(callee, "operator") => "{callee} is not an `operator`",
    Abstract(declaration) => "{declaration} is abstract",
    RestrictedSuspension(callee, scope) => "{scope} restricts suspension, and {callee} may not suspend here",
    Suspends(callee) => "{callee} suspends, and this code cannot",
    Unstable(ty) => "the value may change, so it is not cast to {ty}",
    TypeNeedsItself(callee) => "{callee} calls itself, so its type cannot be inferred",
    NotAssignable(variable) => "{variable} cannot be assigned",
    NotVariable => "only a variable can be assigned",
    DeprecatedSetter(property) => "the setter of {property} is deprecated",
    InvisibleSetter(property) => "the setter of {property} is not visible here",
    RepeatedInitialization keyed("val") => "a lambda that may run again cannot initialize a `val`",
    UnsureInitialization(property) => "{property} is assigned only in a lambda that may not run",
    Unassigned => "the variable may have no value here",
    DefaultsInSuperCall(callee) keyed("super", callee) => "a `super` call must give every argument of {callee}",
    RecursiveInline(function) => "the inline function {function} calls itself",
    ProtectedConstructor(constructor) keyed(constructor, "super") =>
        "{constructor} is protected, so only a `super` call can use it",
    OptionalClass(class) => "{class} exists only on some platforms, so it can only annotate",
    InheritedInternal(member) keyed("internal", member) =>
        "the compiler crashes on the `internal` {member} of a subclass in tests",
    ProtectedInCompanion(callee) keyed(callee, "@JvmStatic") =>
        "{callee} is protected in a companion, and is not seen as `@JvmStatic`",
    ErasedArguments(tested, known) => "the arguments of {tested} do not follow from a {known}",
    NeverInstance(ty, tested) => "a {ty} is never a {tested}",
    AlwaysInstance(ty, tested) => "a {ty} is always a {tested}",
    NeedlessCast(ty) => "the value is a {ty} without the cast",
    NeedlessConversion(ty) => "the value is a {ty} already",
    AbsentAtRunTime(ty) => "{ty} does not exist at run time, so nothing can be tested for it",
    MissingClass(class) => "this needs {class}, which is not among the dependencies",
    MissingSupertype(class, supertype) => "{class} extends {supertype}, which is not among the dependencies",
    NoIdentity(left, right) => "{left} and {right} have no identity to compare",
    NeverEqual(left, right) => "a {left} never equals a {right}",
    NeverNull(ty) => "a {ty} is never null",
    InlinedEscapes(parameter) => "the inlined {parameter} is passed to a parameter that is not inlined",
    ReturnEscapes(parameter) keyed(parameter, "return") =>
        "{parameter} may `return`, and is called from code that is not inlined",
    LambdaLeaks(parameter) => "{parameter} may be called after the function ends",
    BrokenPromise(parameter) => "{parameter} is not known to be called as often as the contract says",
    NotPublicInInline(declaration) => "{declaration} is not public, so a public inline function cannot use it",
    ProtectedInInline(declaration) => "{declaration} is protected, so a public inline function cannot use it",
    Deprecated(declaration) => "{declaration} is deprecated",
    DeprecatedWithError(declaration) => "{declaration} is deprecated with an error",
    NeedsOptIn(marker) => "this needs an opt-in to {marker}",
    NotInferred(parameter, callee) => "nothing tells what {parameter} of {callee} is",
    ReifiedIntersection(callee, ty) => "the reified type argument of {callee} is the intersection {ty}",
    ReifiedErased(callee, ty) => "the reified type argument of {callee} is {ty}, which is erased",
    ReifiedForbidden(callee, ty) => "the reified type argument of {callee} is {ty}",
    EmptyIntersection(left, right) => "a type argument must be both a {left} and a {right}",
    InvisibleInferred(class) => "the inferred type {class} is not visible here",
    DroppedValue => "the lambda drops this value",
    UnusedResult(callee) => "the result of {callee} must be used",
    MissingReturn(ty) => "the body may end without a {ty}",
    NoThis keyed("this") => "there is no such `this` here",
    NullableClassLiteral(ty) => "a {ty} may be null, which has no class",
    ImplicitNothing keyed("Nothing") => "the type `Nothing` must be written",
    ReturnLeavesLambda keyed("return") => "`return` cannot leave a lambda that is not inlined",
    JumpLeavesLambda => "a jump cannot leave a lambda that is not inlined",
    NoCompanion(class) => "{class} has no companion object",
    Unreachable => "this code cannot be reached",
    HiddenReceiver(ty) => "the receiver {ty} must be explicit here",
    NotConstant(property) => "{property} is not a constant",
    NeedlessElse(subject) => "the other branches cover every {subject}",
    MissingElse(subject) keyed("when", subject, "else") => "`when` over {subject} needs an `else` branch",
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

    /// A warning that needs [`Feature::WarnsByFlow`](crate::kotlin::Feature).
    pub fn rests_on_flow(self) -> bool {
        matches!(
            self,
            Self::CastNeverSucceeds
                | Self::CastOfJsValueNeverSucceeds
                | Self::NumericCastNeverSucceedsButCanBeReplacedWithToCall
                | Self::SafeCastRelyingOnNull
                | Self::UnnecessaryNotNullAssertion
                | Self::UnnecessarySafeCall
                | Self::UnsafeCastRelyingOnNull
                | Self::UselessCast
                | Self::UselessElvis
        )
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
            | Self::MissingDependencyClassInLambdaParameter
            | Self::MissingDependencyClassInLambdaReceiver
            | Self::MissingDependencyClassInParameterWithDefaultValue
            | Self::MissingDependencyClassInTypealias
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
