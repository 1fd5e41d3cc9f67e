//! What the Parcelize plugin adds to a source class. Follows its `FirParcelizeDeclarationGenerator`: a marked class gets
//! the two members of `Parcelable`, even where it sees only an `expect` of that interface.

use crate::decl::{Callable, CallableKind, Class, ClassKind, Flags, Modality, Param};
use crate::name::Name;
use crate::types::Type;
use crate::view::Lookup;
use crate::{class_id, name};

/// The mark is on the class, or on a sealed class that it extends directly.
pub fn prepare(lookup: &Lookup<'_>, class: &mut Class) {
    let marks = &lookup.view.settings.parcel_annotations;
    if marks.is_empty() || class.kind == ClassKind::Interface || class.modality == Modality::Sealed {
        return;
    }
    let has_mark = |class: &Class| class.annotations.classes.iter().any(|id| marks.contains(&id.to_string()));
    let mut bases = class.supertypes.iter().filter_map(|ty| lookup.header(ty.class_id()?));
    if has_mark(class) || bases.any(|base| base.modality == Modality::Sealed && has_mark(base)) {
        class.flags |= Flags::PARCELIZED;
    }
}

pub fn member_names(class: &Class) -> impl Iterator<Item = Name> {
    [name!("describeContents"), name!("writeToParcel")].into_iter().filter(|_| class.flags.contains(Flags::PARCELIZED))
}

/// A metadata compilation does not have the plugin, so other modules find the members only in the supertype.
pub fn member(lookup: &Lookup<'_>, class: &Class, name: Name) -> Option<Callable> {
    if !member_names(class).any(|own| own == name) || !lookup.is_own(class.origin) {
        return None;
    }
    if name == name!("describeContents") {
        return Some(class.synthetic_member(CallableKind::Function, name, Type::int()));
    }
    let parcel = Param::plain(name!("dest"), Type::simple(class_id!("android.os/Parcel")));
    let params = vec![parcel, Param::plain(name!("flags"), Type::int())];
    Some(Callable { params, ..class.synthetic_member(CallableKind::Function, name, Type::unit()) })
}
