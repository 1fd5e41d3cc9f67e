//! What the compiler and its plugins report on declarations.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum OfDeclaration {
    AbstractClassMemberNotImplemented,
    AbstractMemberNotImplemented,
    ActualFunctionWithDefaultArguments,
    ActualWithoutExpect,
    CannotWeakenAccessPrivilege,
    ExpectActualIncompatibleClassScope,
    ExpectActualIncompatibleModality,
    ExpectActualIncompatibleReturnType,
    ExpectActualIncompatibleSupertypes,
    ExposedFunctionReturnType,
    ExposedParameterType,
    ExposedPropertyType,
    ExposedPropertyTypeInConstructorError,
    ExposedReceiverType,
    ExposedSuperClass,
    ExposedSuperInterface,
    ExposedTypeParameterBound,
    ExposedTypeParameterBoundDeprecationWarning,
    ExposedTypealiasExpandedType,
    ExtensionShadowedByMember,
    ExternalTypeExtendsNonExternalType,
    FinalSupertype,
    FunInterfaceWrongCountOfAbstractMembers,
    InapplicableOperatorModifier,
    IncompatibleThrowsOverride,
    InconsistentBackingFieldType,
    InconsistentTypeParameterValues,
    InvalidTypeOfAnnotationMember,
    ManyImplMemberNotImplemented,
    ManyInterfacesMemberNotImplemented,
    MissingExceptionInThrowsOnSuspend,
    NoActualClassMemberForExpectedClass,
    NonExportableType,
    NothingToOverride,
    OptInOverride,
    OptInOverrideError,
    OptInToInheritance,
    OptInToInheritanceError,
    OverrideDeprecation,
    OverridingFinalMember,
    ParameterNameChangedOnOverride,
    PropertyTypeMismatchOnInheritance,
    PropertyTypeMismatchOnOverride,
    RepeatedAnnotation,
    ReturnTypeMismatchOnInheritance,
    ReturnTypeMismatchOnOverride,
    VarTypeMismatchOnOverride,
    VirtualMemberHidden,
    WrongAnnotationTarget,
    WrongAnnotationTargetWithUseSiteTarget,
    WrongGetterReturnType,
    WrongSetterParameterType,

    // The serialization plugin's.
    IncorrectTransient,
    NonSerializableParentMustHaveNoargCtor,
    SerializerNotFound,
    SerializerTypeIncompatible,

    // The Compose plugin's.
    ComposableInvocation,
    ComposeApplierCallMismatch,
    DeprecatedOpenComposableDefaultParameterValue,
    NonreadonlyCallInReadonlyComposable,
}

impl OfDeclaration {
    pub(super) fn is_warning(self) -> bool {
        matches!(
            self,
            Self::ComposeApplierCallMismatch
                | Self::DeprecatedOpenComposableDefaultParameterValue
                | Self::ExposedTypeParameterBoundDeprecationWarning
                | Self::ExtensionShadowedByMember
                | Self::IncorrectTransient
                | Self::NonExportableType
                | Self::OptInOverride
                | Self::OptInToInheritance
                | Self::OverrideDeprecation
                | Self::ParameterNameChangedOnOverride
                | Self::SerializerTypeIncompatible
        )
    }

    pub(super) fn advice(self) -> Option<&'static str> {
        Some(match self {
            Self::AbstractClassMemberNotImplemented
            | Self::AbstractMemberNotImplemented
            | Self::ManyImplMemberNotImplemented
            | Self::ManyInterfacesMemberNotImplemented => {
                "Override the member here, or in the `expect` whose `actual`s do. An `expect class` declares it without a body."
            }
            Self::NothingToOverride => {
                "Only the platform has what this overrides. Add it to the supertype's `expect`, or move the override into a platform source set."
            }
            Self::FinalSupertype | Self::OverridingFinalMember => {
                "It is `open` only on the platform. Make its `expect` open, or move this into a platform source set."
            }
            Self::PropertyTypeMismatchOnOverride
            | Self::ReturnTypeMismatchOnOverride
            | Self::VarTypeMismatchOnOverride => "Write the type of the member that this overrides.",
            Self::ActualWithoutExpect | Self::ExpectActualIncompatibleReturnType => {
                "Write the types as the `expect` does. They are the same only on the platform."
            }
            Self::ActualFunctionWithDefaultArguments | Self::ExpectActualIncompatibleClassScope => {
                "The compiler is wrong here. Update Kotlin, or leave the supertype to the `actual` classes."
            }
            Self::NoActualClassMemberForExpectedClass => {
                "The class matches its `expect` only with the platform's libraries. Declare the member in the `actual` itself, or take it or its supertype out of the `expect`."
            }
            Self::ExposedFunctionReturnType
            | Self::ExposedParameterType
            | Self::ExposedPropertyType
            | Self::ExposedPropertyTypeInConstructorError
            | Self::ExposedReceiverType
            | Self::ExposedSuperClass
            | Self::ExposedSuperInterface
            | Self::ExposedTypeParameterBound
            | Self::ExposedTypeParameterBoundDeprecationWarning
            | Self::ExposedTypealiasExpandedType => {
                "Make this declaration less visible, or the `expect` as visible as its `actual`s."
            }
            Self::RepeatedAnnotation => {
                "Add `@Repeatable` to the annotation's `expect`, or move this into a platform source set."
            }
            Self::WrongAnnotationTarget | Self::WrongAnnotationTargetWithUseSiteTarget => {
                "Give the annotation's `expect` the `@Target` of its `actual`s, or move this into a platform source set."
            }
            Self::OptInOverride
            | Self::OptInOverrideError
            | Self::OptInToInheritance
            | Self::OptInToInheritanceError => "The common declaration needs the opt-in. Add `@OptIn`.",
            Self::CannotWeakenAccessPrivilege => "Write the visibility that the platform's member has.",
            Self::VirtualMemberHidden => {
                "Give every source set the same version of the library, and then override or rename the member."
            }
            Self::NonExportableType => "Write a type that JavaScript knows, such as the one that it has today.",
            Self::IncorrectTransient => {
                "The class is a `java.io.Serializable` only on the platform. Suppress the warning, or use the plugin's `@Transient`."
            }
            Self::ExpectActualIncompatibleModality | Self::ExpectActualIncompatibleSupertypes => {
                "The class matches its `expect` only on the platform. Move this `actual` into the platform source sets."
            }
            Self::OverrideDeprecation => "Deprecate the override too, or suppress the warning.",
            Self::ParameterNameChangedOnOverride => "Name the parameter as the common declaration does.",
            Self::ExtensionShadowedByMember => "The common class has this as a member. Remove the extension.",
            Self::MissingExceptionInThrowsOnSuspend => {
                "List `kotlin.coroutines.cancellation.CancellationException` or `Exception` itself."
            }
            Self::IncompatibleThrowsOverride => "Remove `@Throws` from the override, which inherits it.",
            Self::ExternalTypeExtendsNonExternalType => "Move the declaration into the platform source sets.",
            Self::SerializerNotFound => {
                "Only the platform's class has a serializer. Name one with `@Serializable(with = ...)`, here or on the `expect`."
            }
            Self::SerializerTypeIncompatible => "Use a serializer of the `expect` class itself.",
            Self::NonSerializableParentMustHaveNoargCtor => {
                "Declare a constructor without parameters in the superclass's `expect` and its `actual`s."
            }
            Self::ComposableInvocation => {
                "The lambda is inlined only on the platform. Make the `expect` function `inline`, or move the call out of the lambda."
            }
            Self::NonreadonlyCallInReadonlyComposable => {
                "Add `@ReadOnlyComposable` to the callee's `expect`, or remove it from the caller."
            }
            Self::DeprecatedOpenComposableDefaultParameterValue => {
                "No metadata klib records which compiler built a composable function, so the warning is false. Suppress it."
            }
            _ => return None,
        })
    }
}
