//! What pairing needs of one class. It depends on no view, so a library's class is outlined once for all modules.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::compatibility::MODIFIERS;
use crate::compare::for_each_class;
use crate::decl::{self, Callable, CallableKind, Class, ClassKind, Classifier, Flags, Origin, Visibility};
use crate::name::{ClassId, Name};
use crate::resolve::return_type;
use crate::types::{Contents, Type};
use crate::view::{Db, Layout, LibraryId, Lookup, SourceDecl};

/// How one class leads to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Supertype,
    Member(Name),
    Nested,
    /// An annotation or a bound.
    Header,
    Alias,
    /// From a built-in to its class in the JDK.
    Mapped,
    /// From a sealed class to a subclass.
    Subclass,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// The name and a digest of each declared member that is paired, sorted.
    pub signatures: Vec<(Name, u64)>,
    /// The names under which it declares members that may have one signature.
    pub crowded: Vec<Name>,
    /// Those under which they may come to have one in a subclass.
    pub generic_overloads: Vec<Name>,
}

/// The classes in the declaration, as `referenceAllCommonDependencies` visits them: private members count, and the
/// members of a Java class do not, because their types are not resolved yet.
#[salsa::tracked]
pub fn mentions(db: &dyn Db, origin: Origin, id: ClassId) -> Vec<(ClassId, Step)> {
    let Some(class) = header(db, origin, id) else { return Vec::new() };
    let mut found = Vec::new();
    let mut add = |ty: Type, step| for_each_class(ty, &mut |class| found.push((class, step)));
    class.supertypes.iter().for_each(|ty| add(*ty, Step::Supertype));
    class.type_params.iter().flat_map(|decl| &decl.bounds).for_each(|ty| add(*ty, Step::Header));
    class.annotations.classes.iter().for_each(|annotation| add(Type::simple(*annotation), Step::Header));
    if !class.flags.contains(Flags::JAVA) {
        for member in members(db, &class) {
            let annotations = member.annotation_classes().map(Type::simple);
            let types = member.inputs().chain([return_type(db, &member)]).chain(annotations);
            types.for_each(|ty| add(ty, Step::Member(member.name)));
        }
        found.extend(class.nested.iter().map(|name| (id.nested(name), Step::Nested)));
    }
    found.into_iter().unique_by(|(class, _)| *class).collect()
}

/// The classes in those members of a Java class that a subclass gets, even the private ones.
#[salsa::tracked]
pub fn inherited_mentions(db: &dyn Db, origin: Origin, id: ClassId) -> Vec<(ClassId, Step)> {
    let mut found = Vec::new();
    for member in header(db, origin, id).iter().flat_map(|class| members(db, class)) {
        if member.kind != CallableKind::Constructor && !member.flags.contains(Flags::STATIC) {
            for ty in member.inputs().chain(member.returns) {
                for_each_class(ty, &mut |class| found.push((class, Step::Member(member.name))));
            }
        }
    }
    found.into_iter().unique_by(|(class, _)| *class).collect()
}

/// A digest of what a subclass depends on, beside the signatures.
#[salsa::tracked(returns(copy))]
pub fn traits(db: &dyn Db, origin: Origin, id: ClassId) -> u64 {
    let members = header(db, origin, id).iter().flat_map(|class| members(db, class)).collect_vec();
    let of = |it: &Callable| digest((it.name, it.visibility, it.modality, it.flags & MODIFIERS, it.returns));
    members.iter().filter(|it| it.visibility != Visibility::Private).map(|it| of(it)).fold(0, u64::wrapping_add)
}

#[salsa::tracked]
pub fn outline(db: &dyn Db, origin: Origin, id: ClassId) -> Outline {
    let Some(class) = header(db, origin, id) else { return Outline::default() };
    let mut members = members(db, &class);
    members.retain(|member| is_paired(&class, member));
    let crowded = members.iter().map(|member| (member.name, digest(erased(member)))).duplicates();
    let of_generic_class = members.iter().filter(|_| !class.type_params.is_empty());
    let by_shape = of_generic_class.into_group_map_by(|member| (member.name, member.kind, member.params.len()));
    let is_generic = |member: &&Arc<Callable>| member.params.iter().any(|it| it.ty.contains(Contents::PARAM));
    let generic = by_shape.iter().filter(|(_, all)| all.len() > 1 && all.iter().any(is_generic));
    Outline {
        generic_overloads: generic.map(|((name, ..), _)| *name).sorted().dedup().collect(),
        signatures: members.iter().map(|member| (member.name, digest(exact(member)))).sorted().collect(),
        crowded: crowded.map(|(name, _)| name).unique().collect(),
    }
}

/// `Fir2IrLazyClass` leaves out what is private, but for the constructors of enums and objects.
pub fn is_paired(class: &Class, member: &Callable) -> bool {
    member.visibility != Visibility::Private
        || (member.kind == CallableKind::Constructor && matches!(class.kind, ClassKind::Enum | ClassKind::Object))
}

fn header(db: &dyn Db, origin: Origin, id: ClassId) -> Option<Arc<Class>> {
    match origin {
        Origin::Library(library) => match Layout::of(db)[LibraryId(library)].content.as_ref().ok()?.classifier(id)? {
            Classifier::Class(class) => Some(class),
            Classifier::Alias(_) => None,
        },
        _ => Lookup::new(db, SourceDecl::of(origin)?.view).header(id).cloned(),
    }
}

fn members(db: &dyn Db, class: &Class) -> Vec<Arc<Callable>> {
    match (class.origin, SourceDecl::of(class.origin)) {
        (Origin::Library(library), _) => {
            let Ok(library) = &Layout::of(db)[LibraryId(library)].content else { return Vec::new() };
            library
                .member_names(class.id)
                .into_iter()
                .flat_map(|name| library.members(class.id, name))
                .cloned()
                .collect()
        }
        (_, Some(source)) => Lookup::new(db, source.view).all_declared(class),
        _ => Vec::new(),
    }
}

fn digest(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

fn exact(member: &Callable) -> impl Hash {
    let shape = (member.kind, member.receiver.is_some(), member.params.len(), member.type_params.len());
    (shape, member.flags & (Flags::STATIC | Flags::VAR), member.inputs().collect_vec())
}

/// Members with equal signatures have equal erasures.
fn erased(member: &Callable) -> impl Hash {
    let class = |ty: Type| ty.class_id().map(|id| decl::jvm::java_class(id).unwrap_or(id));
    let types = member.receiver.into_iter().chain(member.params.iter().map(|param| param.ty));
    (member.kind == CallableKind::Function, types.map(class).collect_vec())
}
