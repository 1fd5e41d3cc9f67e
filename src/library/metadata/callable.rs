//! Converts stored functions, properties, constructors, enum entries and type aliases.

use prost::Message;
use prost::bytes::Bytes;
use thin_vec::ThinVec;

use super::types::{TypeField, TypeReader};
use super::{Bits, annotations_of, proto};
use crate::decl::{
    Annotations, Callable, CallableKind, Class, Deprecation, Flags, Inlining, Modality, Origin, Param, TypeAlias,
    Visibility,
};
use crate::library::error::Decoded;
use crate::library::jvm::default_descriptor;
use crate::name::{ClassId, Name};
use crate::types::{Type, TypeArg};
use crate::{class_id, name};

const FUNCTION_BITS: [(u8, Flags); 9] = [
    (8, Flags::OPERATOR),
    (9, Flags::INFIX),
    (10, Flags::INLINE),
    (12, Flags::EXTERNAL),
    (13, Flags::SUSPEND),
    (14, Flags::EXPECT),
    (15, Flags::UNSTABLE_NAMES),
    (16, Flags::MUST_USE),
    (18, Flags::STATIC),
];

const PROPERTY_BITS: [(u8, Flags); 7] = [
    (8, Flags::VAR),
    (11, Flags::CONST),
    (14, Flags::EXTERNAL),
    (15, Flags::COMPUTED),
    (16, Flags::EXPECT),
    (17, Flags::MUST_USE),
    (19, Flags::STATIC),
];

const CONSTRUCTOR_BITS: [(u8, Flags); 2] = [(5, Flags::UNSTABLE_NAMES), (6, Flags::MUST_USE)];

const ACCESSOR_IS_WRITTEN: u8 = 6;

/// Where a callable is declared.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub package: Name,
    pub owner: Option<&'a Class>,
    pub origin: Origin,
}

impl TypeReader<'_> {
    pub fn callable(mut self, kind: CallableKind, name: Name, message: &Bytes, place: Place<'_>) -> Decoded<Callable> {
        let mut callable = Callable {
            kind,
            name,
            package: place.package,
            owner: place.owner.map(|class| class.id),
            visibility: Visibility::Public,
            modality: Modality::Final,
            flags: Flags::empty(),
            type_params: Vec::new(),
            contexts: ThinVec::new(),
            receiver: None,
            params: Vec::new(),
            returns: None,
            contract: ThinVec::new(),
            annotations: Annotations::default(),
            file_class: self.tables.file_class,
            origin: place.origin,
        };
        let message = &message[..];
        let own_type = || {
            let class = place.owner?;
            Some(Type::class(
                class.id,
                class.type_params.iter().map(|decl| TypeArg::invariant(Type::param(decl.param))),
            ))
        };
        match kind {
            CallableKind::Function => self.function(&proto::Function::decode(message)?, &mut callable)?,
            CallableKind::Property => self.property(&proto::Property::decode(message)?, &mut callable)?,
            CallableKind::Constructor => {
                callable.returns = own_type();
                callable.flags = place.owner.map_or(Flags::empty(), |class| class.flags & Flags::EXPECT);
                self.constructor(&proto::Constructor::decode(message)?, &mut callable)?;
            }
            CallableKind::EnumEntry => {
                callable.returns = own_type();
                callable.flags = Flags::STATIC;
                let stored = proto::EnumEntry::decode(message)?;
                callable.annotations = match &self.tables.class_file {
                    Some(class_file) => class_file.of_field(name)?,
                    None => self.annotations(annotations_of!(stored))?.0,
                };
            }
        }
        callable.annotations.of_types = self.met.into_inner();
        Ok(callable)
    }

    pub fn alias(mut self, id: ClassId, message: &Bytes, origin: Origin) -> Decoded<TypeAlias> {
        let stored = proto::TypeAlias::decode(&message[..])?;
        let expanded = (stored.expanded.as_ref(), stored.expanded_id);
        let marks = self.receiver_annotations(expanded)?.into_iter().chain(self.alias_of(expanded)?);
        Ok(TypeAlias {
            id,
            visibility: Bits(stored.flags()).visibility(),
            type_params: self.declare(id.0, &stored.type_parameters)?.0,
            expanded: self.required(expanded)?,
            annotations: Annotations {
                of_expansion: self.annotations_on(expanded)?.into_iter().chain(marks).collect(),
                ..self.annotations(stored.annotations.iter())?.0
            },
            origin,
        })
    }

    fn function(&mut self, stored: &proto::Function, callable: &mut Callable) -> Decoded<()> {
        let bits = Bits(stored.flags());
        (callable.visibility, callable.modality) = (bits.visibility(), bits.modality());
        (callable.type_params, callable.flags) = self.declare(callable.name, &stored.type_parameters)?;
        callable.flags |= bits.flags(&FUNCTION_BITS);
        callable.contexts =
            self.contexts(&stored.context_parameters, &stored.context_receivers, &stored.context_receiver_ids)?.into();
        let companion = (stored.companion_receiver.as_ref(), stored.companion_receiver_id);
        self.receiver((stored.receiver.as_ref(), stored.receiver_id), companion, callable)?;
        callable.params = self.params(&stored.parameters)?;
        callable.returns = Some(self.required((stored.returns.as_ref(), stored.returns_id))?);
        if let Some(contract) = &stored.contract {
            callable.contract = self.contract(contract, callable.params.len())?.into();
            callable.flags.set(Flags::RETURNS_RESULT_OF, contract.returns_result_of_lambda());
        }
        self.annotate(bits, annotations_of!(stored), Some(stored.jvm_signature.unwrap_or_default()), callable)?;
        callable.annotations.jvm_name = self.jvm_name(stored.jvm_signature)?;
        let params = stored.parameters.iter().map(|param| (param.ty.as_ref(), param.ty_id));
        let returns = (stored.returns.as_ref(), stored.returns_id);
        let types = callable.params.iter().map(|param| param.ty).chain(callable.returns);
        for (field, _) in params.clone().chain([returns]).zip(types).filter(|(_, ty)| ty.is_composable()) {
            callable.annotations.of_composable_types.extend(self.annotations_on(field)?);
        }
        self.note_aliases(returns, params, callable)
    }

    fn property(&mut self, stored: &proto::Property, callable: &mut Callable) -> Decoded<()> {
        let bits = Bits(stored.flags());
        (callable.visibility, callable.modality) = (bits.visibility(), bits.modality());
        (callable.type_params, callable.flags) = self.declare(callable.name, &stored.type_parameters)?;
        callable.flags |= bits.flags(&PROPERTY_BITS);
        callable.flags |= Bits(stored.getter_flags()).flags(&[(ACCESSOR_IS_WRITTEN, Flags::COMPUTED)]);
        callable.flags.extend(stored.setter_flags.map(|flags| Flags::of_setter(Bits(flags).visibility())));
        callable.contexts =
            self.contexts(&stored.context_parameters, &stored.context_receivers, &stored.context_receiver_ids)?.into();
        let companion = (stored.companion_receiver.as_ref(), stored.companion_receiver_id);
        self.receiver((stored.receiver.as_ref(), stored.receiver_id), companion, callable)?;
        callable.returns = Some(self.required((stored.returns.as_ref(), stored.returns_id))?);
        let holder = stored.jvm_signature.and_then(|signature| signature.annotation_holder);
        let getter = stored.jvm_signature.and_then(|signature| signature.getter);
        let on_getter = stored.getter_annotations.iter().chain(&stored.klib_getter_annotations);
        let of_getter = self.annotations_at(Bits(stored.getter_flags()), on_getter, getter, callable)?.0;
        self.annotate(bits, annotations_of!(stored), holder, callable)?;
        callable.add_getter(of_getter);
        callable.annotations.jvm_name = self.jvm_name(getter)?;
        let on_setter = stored.setter_annotations.iter().chain(&stored.klib_setter_annotations);
        let setter = stored.jvm_signature.and_then(|signature| signature.setter);
        let of_setter = self.annotations_at(Bits(stored.setter_flags()), on_setter, setter, callable)?.0;
        if let Some(Deprecation::Level(level)) = of_setter.deprecation {
            callable.flags |= Flags::of_deprecated_setter(level);
        }
        callable.annotations.of_setter = of_setter.classes.into();
        self.note_aliases((stored.returns.as_ref(), stored.returns_id), std::iter::empty(), callable)
    }

    /// Only those of an `expect` can differ from the platform's. The commonizer marks some as needing an opt-in.
    fn note_aliases<'m>(
        &self,
        returns: TypeField<'_>,
        params: impl Iterator<Item = TypeField<'m>>,
        callable: &mut Callable,
    ) -> Decoded<()> {
        callable.annotations.of_expansion = self.annotations_on(returns)?.into();
        self.meet_alias(returns)?;
        if callable.flags.contains(Flags::EXPECT) {
            let aliases = &mut callable.annotations.aliases;
            aliases.extend(self.alias_of(returns)?);
            callable.flags.set(Flags::RETURNS_ALIAS, !aliases.is_empty());
            for param in params {
                aliases.extend(self.alias_of(param)?);
            }
        }
        Ok(())
    }

    fn constructor(&self, stored: &proto::Constructor, callable: &mut Callable) -> Decoded<()> {
        let bits = Bits(stored.flags());
        callable.visibility = bits.visibility();
        callable.flags |= bits.flags(&CONSTRUCTOR_BITS);
        callable.params = self.params(&stored.parameters)?;
        self.annotate(bits, annotations_of!(stored), Some(stored.jvm_signature.unwrap_or_default()), callable)
    }

    fn receiver(&self, plain: TypeField<'_>, companion: TypeField<'_>, callable: &mut Callable) -> Decoded<()> {
        callable.receiver = self.optional(plain)?;
        self.meet_alias(plain)?;
        callable.flags.set(Flags::EXACT_RECEIVER, self.is_annotated(plain, class_id!("kotlin.internal/Exact"))?);
        if let Some(class) = self.optional(companion)? {
            callable.receiver = Some(class);
            callable.flags |= Flags::STATIC;
        }
        Ok(())
    }

    /// Context parameters are also stored in the older form, as receivers.
    fn contexts(&self, params: &[proto::ValueParameter], inline: &[proto::Type], ids: &[i32]) -> Decoded<Vec<Type>> {
        if params.is_empty() {
            return self.list(inline, ids);
        }
        params.iter().map(|param| self.required((param.ty.as_ref(), param.ty_id))).collect()
    }

    fn params(&self, stored: &[proto::ValueParameter]) -> Decoded<Vec<Param>> {
        let convert = |param: &proto::ValueParameter| {
            let ty = (param.ty.as_ref(), param.ty_id);
            let marks = self.annotations_on(ty)?;
            self.meet_alias(ty)?;
            Ok(Param {
                name: self.tables.names.name(param.name)?,
                ty: self.required(ty)?,
                vararg_element: self.optional((param.vararg_element.as_ref(), param.vararg_element_id))?,
                has_default: Bits(param.flags()).has(1),
                no_infer: marks.contains(&class_id!("kotlin.internal/NoInfer")),
                bars_composing: marks.contains(&class_id!("androidx.compose.runtime/DisallowComposableCalls")),
                annotations: self.annotations(annotations_of!(param))?.0.classes.into(),
                receiver_annotations: self.receiver_annotations(ty)?.into(),
                inlining: Inlining::of_modifiers(Bits(param.flags()).has(3), Bits(param.flags()).has(2)),
            })
        };
        // Collecting results makes room for four.
        let mut params = Vec::with_capacity(stored.len());
        stored.iter().try_for_each(|param| convert(param).map(|param| params.push(param))).map(|()| params)
    }

    fn jvm_name(&self, method: Option<proto::JvmSignature>) -> Decoded<Option<Name>> {
        method.and_then(|method| method.name).map(|name| self.tables.names.name(name)).transpose()
    }

    fn annotate<'m>(
        &self,
        bits: Bits,
        stored: impl Iterator<Item = &'m proto::Annotation>,
        method: Option<proto::JvmSignature>,
        callable: &mut Callable,
    ) -> Decoded<()> {
        let (annotations, flags) = self.annotations_at(bits, stored, method, callable)?;
        callable.annotations = annotations;
        callable.flags |= flags;
        Ok(())
    }

    /// Takes the annotations from the metadata, or else from the JVM method that `method` describes.
    fn annotations_at<'m>(
        &self,
        bits: Bits,
        stored: impl Iterator<Item = &'m proto::Annotation>,
        method: Option<proto::JvmSignature>,
        callable: &Callable,
    ) -> Decoded<(Annotations, Flags)> {
        match (&self.tables.class_file, method) {
            (Some(class_file), Some(method)) if bits.has_annotations() => {
                let names = &self.tables.names;
                let name = method.name.map_or(Ok(callable.name), |name| names.name(name))?;
                let descriptor = match method.descriptor {
                    Some(descriptor) => names.string(descriptor)?,
                    None => default_descriptor(callable, name == name!("<init>")).into(),
                };
                class_file.of_method(name, &descriptor)
            }
            _ => self.annotations(stored),
        }
    }
}
