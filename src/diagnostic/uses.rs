//! What the compiler reports on expressions, types and imports.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum OfUse {
    AbstractSuperCall,
    AnnotationArgumentMustBeConst,
    ArgumentTypeMismatch,
    AssignmentTypeMismatch,
    BreakOrContinueJumpsAcrossFunctionBoundary,
    CapturedValInitialization,
    ComponentFunctionMissing,
    ComponentFunctionReturnTypeMismatch,
    ConditionTypeMismatch,
    ConstValWithNonConstInitializer,
    DelegateSpecialFunctionMissing,
    DelegateSpecialFunctionReturnTypeMismatch,
    DeprecationError,
    DslScopeViolation,
    ExpectClassAsFunction,
    FunctionCallExpected,
    HasNextMissing,
    IllegalSuspendFunctionCall,
    ImplicitNothingPropertyType,
    ImplicitNothingReturnType,
    ImpossibleIsCheckError,
    InapplicableCandidate,
    InfixModifierRequired,
    InitializerTypeMismatch,
    InterfaceAsFunction,
    InvisibleReference,
    InvisibleSetter,
    IteratorMissing,
    JsNoRuntimeForbiddenAsCast,
    MemberProjectedOut,
    NamedParameterNotFound,
    NextMissing,
    NoCompanionObject,
    NoContextArgument,
    NoElseInWhen,
    NoImplicitDefaultConstructorOnExpectClass,
    NoReturnInFunctionWithBlockBody,
    NoValueForParameter,
    NoneApplicable,
    OperatorModifierRequired,
    OptInUsageError,
    OverloadResolutionAmbiguity,
    ResolutionToClassifier,
    ReturnNotAllowed,
    ReturnTypeMismatch,
    ThrowableTypeMismatch,
    TooManyArguments,
    TypeInferenceOnlyInputTypesError,
    TypeIntersectionAsReifiedError,
    TypeMismatch,
    UninitializedVariable,
    UnresolvedImport,
    UnresolvedReference,
    UnresolvedReferenceWrongReceiver,
    UnsafeCall,
    UpperBoundViolated,
    ValReassignment,
    WrongNumberOfTypeArguments,
}

impl OfUse {
    pub(super) fn is_warning(self) -> bool {
        false
    }

    pub(super) fn is_unresolved(self) -> bool {
        matches!(self, Self::UnresolvedImport | Self::UnresolvedReference | Self::UnresolvedReferenceWrongReceiver)
    }

    pub(super) fn advice(self) -> Option<&'static str> {
        Some(match self {
            Self::NoElseInWhen => "An `actual` may have more cases than its `expect`. Add an `else` branch.",
            Self::OptInUsageError => "The common declaration needs the opt-in. Add `@OptIn`.",
            Self::DeprecationError => {
                "The common declaration is deprecated. Use its replacement, or move the use into a platform source set."
            }
            Self::OverloadResolutionAmbiguity => "Cast an argument to choose an overload, or give today's an `expect`.",
            _ => return None,
        })
    }
}
