//! When a sibling's answer is as good as that of the metadata view: code that has no error resolves to the same with
//! either. It is only for speed, and K2 has no counterpart. Whatever is not named here must be equal.

use itertools::Itertools;

use super::classes::Found;
use super::standard::is_standard_package;
use super::{ClassInfo, Lookup, Member, SourceDecl, plugins};
use crate::class_id;
use crate::decl::{Annotations, Callable, Class, ClassKind, Classifier, Flags, Origin, Param, TypeAlias, Visibility};
use crate::name::ClassId;
use crate::types::{FunctionKind, Type, TypeKind};

/// A metadata view, and one of its siblings.
pub(super) struct Likeness<'r, 'a, 'b> {
    pub own: &'r Lookup<'a>,
    pub sibling: &'r Lookup<'b>,
}

/// Platforms add these to standard classes. Shared code cannot name them, so they show only in a common supertype.
fn is_marker_interface(id: ClassId) -> bool {
    [
        class_id!("java.io/Serializable"),
        class_id!("kotlin.io/Serializable"),
        class_id!("kotlin/Cloneable"),
        class_id!("kotlin.reflect/KAnnotatedElement"),
        class_id!("kotlin.reflect/KDeclarationContainer"),
    ]
    .contains(&id)
}

/// Whether they are the same in any order, but for the markers and `Any`, which a library may leave out.
fn same_supertypes<'t>(own: impl Iterator<Item = &'t Type>, other: impl Iterator<Item = &'t Type>) -> bool {
    let counts = |ty: &&Type| **ty != Type::any() && !ty.class_id().is_some_and(is_marker_interface);
    let (own, other) = (own.filter(counts).collect_vec(), other.filter(counts).collect_vec());
    own.len() == other.len() && own.iter().all(|ty| other.contains(ty))
}

impl Likeness<'_, '_, '_> {
    pub fn found(&self, own: Option<&Found>, other: Option<&Found>) -> bool {
        match (own, other) {
            (None, None) => true,
            (Some(Found::Source(own, view)), Some(Found::Source(other, sibling))) => {
                own == other && self.are_paired(*view, *sibling)
            }
            (Some(Found::Decoded(Classifier::Class(own))), Some(Found::Decoded(Classifier::Class(other)))) => {
                self.headers(own, other)
            }
            (Some(Found::Decoded(Classifier::Alias(own))), Some(Found::Decoded(Classifier::Alias(other)))) => {
                self.origins(own.origin, other.origin)
                    && self.annotations(&own.annotations, &other.annotations)
                    && **own
                        == TypeAlias { annotations: own.annotations.clone(), origin: own.origin, ..(**other).clone() }
            }
            _ => false,
        }
    }

    /// Whether what the first view says of its siblings covers the second, and on this target.
    fn are_paired(&self, view: super::ViewId, sibling: super::ViewId) -> bool {
        self.own.layout[view].place_of(sibling).meets(self.own.view.place_of(self.sibling.id))
    }

    fn origins(&self, own: Origin, other: Origin) -> bool {
        std::mem::discriminant(&own) == std::mem::discriminant(&other)
            && self.own.sees_internals(own) == self.sibling.sees_internals(other)
    }

    fn headers(&self, own: &Class, other: &Class) -> bool {
        let Class { id, kind, visibility, modality, flags, type_params, companion, nested, enum_entries, .. } = own;
        let Class { supertypes, sealed_subclasses, annotations, origin, .. } = own;
        let ignored = if is_standard_package(id.package()) { Flags::EXPECT | Flags::EXTERNAL } else { Flags::empty() };
        // The collections have one on JavaScript. Asking an interface for its companion in vain is suspect.
        let extra_companion = other.companion.filter(|_| *kind == ClassKind::Interface && companion.is_none());
        // What such an interface nests is not inherited, and nothing else can follow its name.
        let is_bare = *kind == ClassKind::Interface && companion.is_none() && !flags.contains(Flags::JAVA);
        let other_nested = other.nested.iter().filter(|name| !is_bare || nested.contains(name));
        (id, kind, visibility, modality, type_params)
            == (&other.id, &other.kind, &other.visibility, &other.modality, &other.type_params)
            && *flags - ignored == other.flags - ignored
            && companion.or(extra_companion) == other.companion
            && nested.iter().sorted().eq(other_nested.sorted())
            && *enum_entries == other.enum_entries
            && sealed_subclasses.iter().sorted().eq(other.sealed_subclasses.iter().sorted())
            && same_supertypes(supertypes.iter(), other.supertypes.iter())
            && self.annotations(annotations, &other.annotations)
            && (!flags.contains(Flags::JAVA) || annotations.listed == other.annotations.listed)
            && self.origins(*origin, other.origin)
    }

    /// For a class whose headers are alike.
    pub fn hierarchies(own: &ClassInfo, other: &ClassInfo) -> bool {
        !own.shape.is_incomplete
            && !other.shape.is_incomplete
            && own.shape.params == other.shape.params
            && same_supertypes(
                own.shape.ancestors.iter().map(|(_, ty)| ty),
                other.shape.ancestors.iter().map(|(_, ty)| ty),
            )
    }

    pub fn members(&self, own: &[Member], other: &[Member]) -> bool {
        self.overloads(own, other, |extra| extra.visibility == Visibility::Private)
    }

    /// For callables that nothing overrides: those of a package, and constructors.
    pub fn callees(&self, own: &[Member], other: &[Member]) -> bool {
        self.overloads(own, other, |extra| match extra.visibility {
            Visibility::Private => !self.sibling.is_own(extra.origin),
            Visibility::Internal if !self.sibling.sees_internals(extra.origin) => true,
            _ => {
                self.sibling.view.is_hidden(&extra.annotations) || extra.receiver.is_some_and(|ty| self.is_foreign(ty))
            }
        })
    }

    /// Whether no value of a class that is alike has this type.
    fn is_foreign(&self, ty: Type) -> bool {
        let is_missing = |id: ClassId| {
            is_standard_package(id.package())
                && !is_marker_interface(id)
                && !self.own.answer(|| self.own.exists(id)).value
        };
        *ty.kind() == TypeKind::Dynamic || ty.class_id().is_some_and(is_missing)
    }

    /// Each of `own` has its counterpart, and no call can choose what the sibling has besides.
    fn overloads(&self, own: &[Member], other: &[Member], is_out_of_reach: impl Fn(&Callable) -> bool) -> bool {
        let mut unmatched: Vec<&Member> = other.iter().collect();
        let mut take = |member: &Member| {
            let position = unmatched.iter().position(|other| self.member(member, other));
            position.map(|position| unmatched.remove(position)).is_some()
        };
        own.iter().all(&mut take) && unmatched.iter().all(|extra| is_out_of_reach(&extra.callable))
    }

    fn member(&self, own: &Member, other: &Member) -> bool {
        self.callables(&own.callable, &other.callable)
            && (&own.bindings, own.is_from_java, own.is_synthetic)
                == (&other.bindings, other.is_from_java, other.is_synthetic)
    }

    fn callables(&self, own: &Callable, other: &Callable) -> bool {
        let Callable {
            kind,
            name,
            package,
            owner,
            visibility,
            modality,
            flags,
            type_params,
            contexts,
            receiver,
            params,
            returns,
            contract,
            annotations,
            origin,
            file_class: _,
        } = own;
        (receiver, returns, kind, name, package, owner, visibility, modality)
            == (
                &other.receiver,
                &other.returns,
                &other.kind,
                &other.name,
                &other.package,
                &other.owner,
                &other.visibility,
                &other.modality,
            )
            && (type_params, contexts, contract) == (&other.type_params, &other.contexts, &other.contract)
            && params.len() == other.params.len()
            && params.iter().zip(&other.params).all(|(own, other)| same_parameter(own, other))
            && (*flags ^ other.flags).difference(self.ignored_flags(own)).is_empty()
            && self.annotations(annotations, &other.annotations)
            && self.origins(*origin, other.origin)
            && (returns.is_some() || self.is_same_source(*origin, other.origin))
    }

    fn ignored_flags(&self, callable: &Callable) -> Flags {
        let takes_function = callable.params.iter().any(|it| it.ty.class_id().and_then(FunctionKind::of).is_some());
        let mut ignored = Flags::EXTERNAL;
        ignored.set(Flags::INLINE, !takes_function);
        // They decide on smart casts, which only the declaring module and its friends get.
        ignored.set(Flags::EXPECT | Flags::COMPUTED, !self.own.sees_internals(callable.origin));
        ignored.set(Flags::MUST_USE | Flags::RETURNS_RESULT_OF, !self.own.view.settings.warnings.can_fail());
        ignored
    }

    /// Only then does the type that is inferred for it say where it differs.
    fn is_same_source(&self, own: Origin, other: Origin) -> bool {
        SourceDecl::of(own).zip(SourceDecl::of(other)).is_some_and(|(own, other)| {
            (own.file, own.decl) == (other.file, other.decl) && self.are_paired(own.view, other.view)
        })
    }

    fn annotations(&self, own: &Annotations, other: &Annotations) -> bool {
        if own == other {
            return true;
        }
        let effective = |lookup: &Lookup<'_>, all: &Annotations| {
            let since_kotlin = all.since_kotlin.filter(|since| *since > lookup.view.settings.api_version);
            let counts = |id: &ClassId| match *id == class_id!("kotlin/WasExperimental") {
                true => since_kotlin.is_some(),
                false => !is_for_back_end(lookup, *id),
            };
            let counted = |classes: &[ClassId]| classes.iter().copied().filter(counts).sorted().collect_vec();
            let lists = [&all.classes[..], &all.of_getter, &all.of_setter].map(counted);
            let rest = Annotations {
                classes: Vec::new(),
                of_getter: Default::default(),
                of_setter: Default::default(),
                // Only the pairing reads them.
                of_types: Default::default(),
                since_kotlin,
                listed: all.listed.iter().copied().filter(|(id, _)| counts(id)).sorted().collect(),
                jvm_name: None,
                ..all.clone()
            };
            (lists, rest)
        };
        effective(self.own, own) == effective(self.sibling, other)
    }
}

/// Only the pairing reads a parameter's annotations, and it takes them from the metadata view.
fn same_parameter(own: &Param, other: &Param) -> bool {
    let Param {
        name,
        ty,
        vararg_element,
        has_default,
        no_infer,
        bars_composing,
        inlining,
        receiver_annotations,
        annotations: _,
    } = own;
    (ty, name, vararg_element, has_default) == (&other.ty, &other.name, &other.vararg_element, &other.has_default)
        && (no_infer, bars_composing, inlining) == (&other.no_infer, &other.bars_composing, &other.inlining)
        && *receiver_annotations == other.receiver_annotations
}

/// Whether the annotation says nothing about uses of its declaration, beyond what the declaration's flags hold.
fn is_for_back_end(lookup: &Lookup<'_>, id: ClassId) -> bool {
    let is_internal = id.package().split('.').any(|part| part == "internal");
    let is_plain = || {
        let on_it = lookup.answer(|| lookup.header(id)).value.map(|class| &class.annotations);
        let describes_use = |id: &ClassId| {
            matches!(id.package(), "kotlin.annotation" | "java.lang.annotation")
                || *id == class_id!("kotlin/OptionalExpectation")
        };
        match is_standard_package(id.package()) {
            true => !on_it.is_some_and(|it| it.has(class_id!("kotlin/RequiresOptIn"))),
            false => on_it.is_some_and(|it| it.classes.iter().all(describes_use)) && !plugins::may_read(lookup, id),
        }
    };
    let is_listed = [
        class_id!("kotlin/SinceKotlin"),
        class_id!("kotlin/Suppress"),
        class_id!("kotlin/OptIn"),
        class_id!("kotlin.jvm/JvmName"),
        class_id!("kotlin.jvm/JvmInline"),
        class_id!("kotlin.js/JsName"),
        class_id!("kotlin.js/JsImplicitExport"),
        class_id!("kotlin.js/JsExport.Ignore"),
        class_id!("kotlin.annotation/Retention"),
        class_id!("kotlin.annotation/MustBeDocumented"),
        // A Kotlin class has these as copies of Kotlin's.
        class_id!("java.lang.annotation/Documented"),
        class_id!("java.lang.annotation/Retention"),
        class_id!("java.lang.annotation/Target"),
        // The appliers are checked only in the metadata view.
        class_id!("androidx.compose.runtime/ComposableTarget"),
        class_id!("androidx.compose.runtime/ComposableInferredTarget"),
        // A use that it forbids is an error in the metadata view.
        class_id!("kotlin/OptionalExpectation"),
    ];
    is_listed.contains(&id)
        || (id == class_id!("kotlin/IgnorableReturnValue") && !lookup.view.settings.warnings.can_fail())
        || (is_internal && is_plain())
}
