//! The hooks through which compiler plugins add declarations, as with K2's `FirDeclarationGenerationExtension`. The rest of
//! `view` calls only these. The plugins' checks are behind the hooks of `resolve/plugins`.

mod all_open;
mod parcelize;
mod serialization;

use super::Lookup;
use crate::decl::{Callable, Class};
use crate::name::{ClassId, Name};

/// Lets the plugins mark a source class and announce its nested classes.
pub fn complete_header(lookup: &Lookup<'_>, class: &mut Class) {
    serialization::prepare(lookup, class);
    parcelize::prepare(lookup, class);
}

/// Whether the class and its members are open where they write no modality.
pub fn opens(lookup: &Lookup<'_>, class: &Class) -> bool {
    all_open::opens(lookup, class)
}

/// Whether the build tells a plugin to look for this annotation.
pub fn may_read(lookup: &Lookup<'_>, annotation: ClassId) -> bool {
    let settings = &lookup.view.settings;
    settings.opening_annotations.iter().chain(&settings.no_arg_annotations).any(|it| *it == annotation.to_string())
}

/// A class that no source or library declares.
pub fn generated_class(lookup: &Lookup<'_>, id: ClassId) -> Option<Class> {
    serialization::companion(lookup, id)
}

/// Every name for which [`generated_member`] may have an answer.
pub fn generated_names(class: &Class) -> impl Iterator<Item = Name> {
    serialization::member_names(class).chain(parcelize::member_names(class))
}

pub fn generated_member(lookup: &Lookup<'_>, class: &Class, name: Name) -> Option<Callable> {
    serialization::serializer(lookup, class, name).or_else(|| parcelize::member(lookup, class, name))
}
