//! What the kotlinx.serialization plugin adds to a source class. Follows its `SerializationFirResolveExtension`: a
//! serializable class gets a companion object with a `serializer()`.

use crate::decl::{Callable, CallableKind, Class, ClassKind, Flags, Param, TypeParamDecl};
use crate::name::{ClassId, Name};
use crate::project::SERIALIZATION_PLUGIN;
use crate::types::{Type, TypeParam, Variance};
use crate::view::Lookup;
use crate::{class_id, name};

/// Marks the class if the plugin works on it, and gives it a companion unless it has one or is an object.
pub fn prepare(lookup: &Lookup<'_>, class: &mut Class) {
    if lookup.view.settings.has_plugin(SERIALIZATION_PLUGIN)
        && class.kind != ClassKind::Annotation
        && lookup.is_serializable(class)
    {
        class.flags |= Flags::SERIALIZABLE;
        if class.kind != ClassKind::Object && class.companion.is_none() && !class.id.is_local() {
            class.companion = Some(name!("Companion"));
            class.nested.push(name!("Companion"));
        }
    }
}

impl Lookup<'_> {
    /// Whether the class has `@Serializable`, or an annotation that stands for it. Only one at the top level can.
    pub fn is_serializable(&self, class: &Class) -> bool {
        let is_meta = |id: ClassId| {
            let mark = class_id!("kotlinx.serialization/MetaSerializable");
            id.outer().is_none() && self.header(id).is_some_and(|annotation| annotation.annotations.has(mark))
        };
        class.annotations.has(class_id!("kotlinx.serialization/Serializable"))
            || class.annotations.classes.iter().copied().any(is_meta)
    }
}

/// The companion that no source declares.
pub fn companion(lookup: &Lookup<'_>, id: ClassId) -> Option<Class> {
    // The header of a companion that names itself asks for one inside it.
    let host = id.outer().filter(|host| id.short_name() == "Companion" && host.short_name() != "Companion")?;
    let host = lookup.header(host)?;
    let is_generated = host.flags.contains(Flags::SERIALIZABLE) && host.companion == Some(name!("Companion"));
    is_generated.then(|| Class { flags: Flags::COMPANION, ..Class::synthetic(id, ClassKind::Object) })
}

pub fn member_names(class: &Class) -> impl Iterator<Item = Name> {
    [name!("serializer"), name!("generatedSerializer")].into_iter().filter(|_| class.kind == ClassKind::Object)
}

/// It takes a serializer for each type parameter.
pub fn serializer(lookup: &Lookup<'_>, object: &Class, name: Name) -> Option<Callable> {
    if !member_names(object).any(|own| own == name) {
        return None;
    }
    let host = if object.flags.contains(Flags::COMPANION) { lookup.header(object.id.outer()?)? } else { object };
    if name != name!("serializer") && !host.annotations.has(class_id!("kotlinx.serialization/KeepGeneratedSerializer"))
    {
        return None;
    }
    let serializer_of = |ty: Type| Type::generic(class_id!("kotlinx.serialization/KSerializer"), [ty]);
    let type_params: Vec<TypeParamDecl> =
        (host.type_params.iter().map(|decl| TypeParam { owner: name, name: decl.param.name }))
            .map(|param| TypeParamDecl { param, variance: Variance::Invariant, reified: false, bounds: Vec::new() })
            .collect();
    let own = || type_params.iter().map(|decl| Type::param(decl.param));
    let params =
        own().zip(0..).map(|(ty, index)| Param::plain(format!("typeSerial{index}").as_str().into(), serializer_of(ty)));
    let function = Callable {
        params: params.collect(),
        ..object.synthetic_member(CallableKind::Function, name, serializer_of(Type::generic(host.id, own())))
    };
    host.flags.contains(Flags::SERIALIZABLE).then_some(Callable { type_params, ..function })
}
