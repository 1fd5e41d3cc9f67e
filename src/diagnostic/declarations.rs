//! What the compiler and its plugins report on declarations.

use super::message::messages;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum OfDeclaration {
    AbstractClassMemberNotImplemented,
    AbstractMemberNotImplemented,
    AbstractMemberNotImplementedByEnumEntry,
    ActualFunctionWithDefaultArguments,
    ActualWithoutExpect,
    CannotWeakenAccessPrivilege,
    DifferentNamesForTheSameParameterInSupertypes,
    ExpectActualIncompatibleClassScope,
    ExpectActualIncompatibleModality,
    ExpectActualIncompatibleReturnType,
    ExpectActualIncompatibleSupertypes,
    ExpectActualIncompatibleVisibility,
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
    ForbiddenVarargParameterType,
    InapplicableJvmField,
    InapplicableJvmName,
    InapplicableOperatorModifier,
    IncompatibleThrowsOverride,
    InconsistentBackingFieldType,
    InconsistentTypeParameterValues,
    InvalidTypeOfAnnotationMember,
    JvmStaticNotInObjectOrCompanion,
    ManyImplMemberNotImplemented,
    ManyInterfacesMemberNotImplemented,
    MissingExceptionInThrowsOnSuspend,
    MultipleDefaultsInheritedFromSupertypes,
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
    SupertypeNotInitialized,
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

    // The no-arg plugin's.
    NoNoargConstructorInSuperclass,

    // The Compose plugin's.
    CapturedComposableInvocation,
    ComposableInvocation,
    ComposeApplierCallMismatch,
    DeprecatedOpenComposableDefaultParameterValue,
    IllegalRunCatchingAroundComposable,
    MissingDisallowComposableCallsAnnotation,
    NonreadonlyCallInReadonlyComposable,
}

messages! {
    OnDeclaration:
    WrongTarget(annotation) keyed("@Target", annotation) => "the `@Target` of {annotation} does not allow it here",
    Inapplicable(annotation) => "{annotation} does not apply to such a declaration",
    NotInitialized(class) => "the constructor of the superclass {class} must be called",
    NotRepeatable(annotation) => "{annotation} is not repeatable",
    UnmatchedActual(actual, expect) keyed(actual, "expect", expect) => "{actual} does not match the `expect` {expect}",
    OtherTypeThanExpected(name, ty, expected) keyed(name, ty, "expect", expected) =>
        "{name} has the type {ty}, and its `expect` {expected}",
    LacksExpectedSupertype(class, supertype) => "{class} lacks the expected supertype {supertype}",
    LacksExpectedMember(class, member) => "{class} lacks the expected {member}",
    WeakerActual(declaration) keyed(declaration, "expect") => "{declaration} allows less than its `expect`",
    ConflictingParameters(class, member) => "the supertypes of {class} disagree on the parameters of {member}",
    UnsureSerializer(class) => "the plugin cannot use {class}, which is an `expect` class",
    NotComposing(callee) => "the composable {callee} may not be called here",
    FinalActual(class) keyed(class, "expect") => "{class} is final, and its `expect` is open",
    OnlyJavaField(class, property) keyed("actual", class, property) =>
        "the `actual` {class} has only a Java field for the expected {property}",
    InheritsDefaults(class, base, fixed) keyed("actual", class, base, fixed) =>
        "the `actual` {class} may not inherit the default arguments of {base}. {fixed}",
    ExposesInternal(name, class) => "{name} exposes the internal class {class}",
    ExposesProtected(name, class) => "{name} exposes the protected class {class}",
    NotImplemented(class, member) => "{class} does not implement {member}",
    InheritedTwice(class, member) => "{class} inherits {member} from several supertypes, and must override it",
    WrongInheritedType(member, ty, wanted) => "the inherited {member} is a {ty}, but must be a {wanted}",
    NoAbstractFunction(class) keyed("fun interface", class) => "the `fun interface` {class} has no abstract function",
    HidesMember(name, base) keyed(name, base, "override") => "{name} hides {base}, and needs `override`",
    OverridesNothing(member) => "{member} overrides nothing",
    Final(declaration) => "{declaration} is final",
    WrongOverrideType(name, ty, wanted) => "{name} has the type {ty}, but overrides a {wanted}",
    OverridesDeprecated(name) => "{name} overrides a deprecated member",
    RenamedParameter(name, inherited) => "the parameter {name} is named {inherited} in the supertype",
    BoxedVararg(parameter) => "the `vararg` {parameter} is an array of boxes, which an unsigned type does not allow",
    LessVisible(name, base) => "{name} is less visible than the platform's {base}",
    WrongFieldType(field, property) => "the field's {field} is not the property's {property}",
    WrongOperatorType(name, ty, wanted) => "the operator {name} returns {ty} instead of {wanted}",
    WrongAccessorType(accessor, property) => "the accessor has the type {accessor}, and its property {property}",
    WrongAnnotationMember(class) => "an annotation cannot hold a {class}",
    ShadowedExtension(class, name) => "a member of {class} shadows the extension {name}",
    InconsistentSupertypes(class, one, other) => "{class} inherits both {one} and {other}",
    ThrowsNoCancellation(function) keyed("@Throws", function, "CancellationException") =>
        "the `@Throws` of the suspending {function} lacks `CancellationException`",
    OtherThrows(function) keyed("@Throws", function) =>
        "the `@Throws` of {function} differs from that of the member that it overrides",
    NonExternalSupertype(class, supertype, fixed) =>
        "the external {class} extends {supertype}, which counts as not external. {fixed}",
    NotExportable(name, ty) => "the exported {name} uses {ty}, which is not exportable",
    ComposableNotInlined(callee) => "the composable {callee} is called in a lambda that is not inlined",
    Barred(callee) => "the composable {callee} is called in a lambda that is marked `@DisallowComposableCalls`",
    NotBarred(parameter) =>
        "{parameter} is called in a lambda that is marked `@DisallowComposableCalls`, and lacks that mark",
    Caught(callee) => "the composable {callee} is called inside `runCatching`",
    NotReadOnly(callee) keyed(callee, "@ReadOnlyComposable") =>
        "{callee} is not a `@ReadOnlyComposable`, as its caller is",
    OverridesComposableDefault(function) =>
        "{function} overrides an open composable function with a default argument from a metadata klib",
    UnserializableParent(class) =>
        "the superclass {class} is not serializable and has no constructor without parameters",
    ParentNeedsArguments(class) => "the superclass {class} has no constructor that takes no arguments",
    JvmTransient(property) keyed("@Transient", property) =>
        "the JVM's `@Transient` does not keep {property} from being serialized",
    NoSerializer(class) => "{class} has no serializer",
    WrongSerializer(serializer, served, class) => "{serializer} serializes {served}, not {class}",
}

impl OfDeclaration {
    pub(super) fn is_warning(self) -> bool {
        matches!(
            self,
            Self::ComposeApplierCallMismatch
                | Self::DeprecatedOpenComposableDefaultParameterValue
                | Self::DifferentNamesForTheSameParameterInSupertypes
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
            Self::NoNoargConstructorInSuperclass | Self::NonSerializableParentMustHaveNoargCtor => {
                "Declare a constructor without parameters in the superclass's `expect` and its `actual`s."
            }
            Self::ComposableInvocation => {
                "The lambda is inlined only on the platform. Make the `expect` function `inline`, or move the call out of the lambda."
            }
            Self::CapturedComposableInvocation | Self::IllegalRunCatchingAroundComposable => {
                "Only the platform's function lets its lambda compose. Move the composable call out of the lambda."
            }
            Self::MissingDisallowComposableCallsAnnotation => "Add `@DisallowComposableCalls` to the parameter's type.",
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
