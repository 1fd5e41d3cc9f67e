//! Finding classes in a view, and their hierarchies. Follows `FirCachingCompositeSymbolProvider` and
//! `lookupSuperTypes`: providers are asked in order, and an `actual` hides its `expect`.

use std::sync::Arc;

use itertools::Itertools;

use super::index::{IndexedClassifier, set_index};
use super::{Db, Lookup, Provider, SourceDecl, ViewId, builtins, jvm, plugins, source};
use crate::class_id;
use crate::decl::{
    Callable, Class, ClassKind, Classifier, Flags, Modality, Origin, TypeAlias, TypeParamDecl, Visibility,
};
use crate::name::ClassId;
use crate::types::{ClassShape, Substitution, Type};

/// Where a class or alias is. Finding it resolves nothing, so it cannot be cyclic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found {
    Decoded(Classifier),
    Source(IndexedClassifier, ViewId),
}

impl Found {
    pub fn is_alias(&self) -> bool {
        matches!(self, Self::Decoded(Classifier::Alias(_)) | Self::Source(IndexedClassifier { is_alias: true, .. }, _))
    }

    pub fn is_inner(&self) -> bool {
        match self {
            Self::Decoded(Classifier::Class(class)) => class.flags.contains(Flags::INNER),
            Self::Decoded(Classifier::Alias(_)) => false,
            Self::Source(indexed, _) => indexed.is_inner,
        }
    }

    pub fn access(&self) -> (Visibility, Origin) {
        match self {
            Self::Decoded(Classifier::Class(class)) => (class.visibility, class.origin),
            Self::Decoded(Classifier::Alias(alias)) => (alias.visibility, alias.origin),
            Self::Source(indexed, view) => {
                (indexed.visibility, SourceDecl { view: *view, file: indexed.file, decl: indexed.decl }.origin())
            }
        }
    }

    pub fn class<'a>(&'a self, db: &'a dyn Db) -> Option<&'a Arc<Class>> {
        match self {
            Self::Decoded(Classifier::Class(class)) => Some(class),
            Self::Source(indexed, view) if !indexed.is_alias => {
                source::class_header(db, *view, indexed.file, indexed.decl).as_ref()
            }
            _ => None,
        }
    }

    pub fn alias<'a>(&'a self, db: &'a dyn Db) -> Option<&'a Arc<TypeAlias>> {
        match self {
            Self::Decoded(Classifier::Alias(alias)) => Some(alias),
            Self::Source(indexed, view) if indexed.is_alias => {
                source::type_alias(db, *view, indexed.file, indexed.decl).as_ref()
            }
            _ => None,
        }
    }
}

/// A class as one view sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassInfo {
    pub class: Arc<Class>,
    /// The direct ones, with aliases expanded and the platform's additions.
    pub supertypes: Vec<Type>,
    pub shape: ClassShape,
    /// It may have members that are declared in Java.
    pub has_java: bool,
}

impl ClassInfo {
    /// Without those of outer classes and functions.
    pub fn own_params(&self) -> &[TypeParamDecl] {
        let params = &self.shape.params;
        &params[..params.iter().take_while(|decl| decl.param.owner == self.class.id.0).count()]
    }
}

/// Every declaration of `id`: an `actual` first, then the `expect` that it hides.
pub fn declarations(lookup: &Lookup<'_>, id: ClassId) -> impl Iterator<Item = Found> {
    lookup.providers(id.package().into()).filter_map(move |provider| match provider {
        Provider::Sources { files, view, .. } => {
            set_index(lookup.db, files).classifiers.get(&id).map(|indexed| Found::Source(*indexed, view))
        }
        Provider::Library(library) => {
            let found = lookup.layout[library].content.as_ref().ok()?.classifier(id)?;
            let is_java = matches!(&found, Classifier::Class(class) if class.flags.contains(Flags::JAVA));
            (is_java || !lookup.view.java_only.contains(&library)).then_some(Found::Decoded(found))
        }
    })
}

#[salsa::tracked]
pub fn find(db: &dyn Db, view: ViewId, id: ClassId) -> Option<Found> {
    let lookup = Lookup::new(db, view);
    let made_up = |class: Class| Found::Decoded(Classifier::Class(Arc::new(class)));
    builtins::function_class(id).map(made_up).or_else(|| declarations(&lookup, id).next()).or_else(|| {
        let is_cloneable = id == class_id!("kotlin/Cloneable") && lookup.view.jdk.is_some();
        let cloneable = is_cloneable.then(|| Class::synthetic(id, ClassKind::Interface));
        cloneable.or_else(|| plugins::generated_class(&lookup, id)).map(made_up)
    })
}

#[salsa::tracked(cycle_result = cyclic_class)]
pub fn class_info(db: &dyn Db, view: ViewId, id: ClassId) -> Option<ClassInfo> {
    let class = find(db, view, id).as_ref()?.class(db)?;
    Some(Lookup::new(db, view).describe(class.clone()))
}

fn cyclic_class(_: &dyn Db, _: salsa::Id, _: ViewId, _: ClassId) -> Option<ClassInfo> {
    None
}

/// Source classes do not list their subclasses, but those are in the same package and compilation.
#[salsa::tracked]
pub fn sealed_subclasses(db: &dyn Db, view: ViewId, id: ClassId) -> Vec<ClassId> {
    let lookup = Lookup::new(db, view);
    let Some(class) = lookup.header(id).filter(|class| class.modality == Modality::Sealed) else { return Vec::new() };
    if SourceDecl::of(class.origin).is_none() {
        return class.sealed_subclasses.clone();
    }
    let neighbours = lookup
        .indexes(id.package().into())
        .flat_map(|index| index.classifiers.keys().copied())
        .filter(|other| other.package() == id.package());
    let mut subclasses: Vec<ClassId> = neighbours
        .filter(|other| {
            lookup.header(*other).is_some_and(|other| other.supertypes.iter().any(|ty| ty.class_id() == Some(id)))
        })
        .collect();
    subclasses.sort();
    subclasses.dedup();
    subclasses
}

impl Lookup<'_> {
    /// What a source class declares under any name.
    pub fn all_declared(&self, class: &Class) -> Vec<Arc<Callable>> {
        let names = self.declared_names(class).into_iter().chain([crate::name!("<init>")]).unique();
        names.flat_map(|name| self.declared(class, name)).collect()
    }

    /// Whether the compilation that this view is of extends the class, outside bodies.
    pub fn has_own_subclass(&self, class: ClassId) -> bool {
        let sets = self.view.own_sets.iter().map(|set| set_index(self.db, self.layout[*set].kotlin));
        let mut classes = sets.flat_map(|index| index.classifiers.keys()).filter_map(|id| self.class(*id));
        classes.any(|info| info.shape.ancestor(class).is_some())
    }

    pub(super) fn describe(&self, class: Arc<Class>) -> ClassInfo {
        let mut supertypes: Vec<Type> =
            class.supertypes.iter().map(|ty| self.expand(*ty).lower().with_nullable(false)).collect();
        if class.id.is_local() {
            // Other cycles end in the database.
            let is_cyclic =
                |id| id == class.id || self.class(id).is_some_and(|info| info.shape.ancestor(class.id).is_some());
            supertypes.retain(|ty| !ty.class_id().is_some_and(is_cyclic));
        }
        let is_pure = jvm::implements_purely(class.id);
        if is_pure {
            supertypes = supertypes.into_iter().map(jvm::rigid).collect();
        }
        supertypes.extend(jvm::extra_supertypes(self, class.id));
        if supertypes.is_empty() && class.id != class_id!("kotlin/Any") {
            supertypes.push(Type::any());
        }
        let mut params = class.type_params.clone();
        params.iter_mut().flat_map(|decl| &mut decl.bounds).for_each(|bound| *bound = self.expand(*bound));
        let mut shape = ClassShape { params, ancestors: vec![(class.id, class.own_type())], is_incomplete: false };
        let mut has_java = class.flags.contains(Flags::JAVA) || jvm::is_mapped(self, class.id);
        for supertype in &supertypes {
            let Some((ty, info)) = supertype.as_class().and_then(|ty| Some((ty, self.class(ty.id)?))) else {
                shape.is_incomplete = true;
                continue;
            };
            let substitution = Substitution::new(&info.shape.params, &ty.args);
            for (id, ancestor) in &info.shape.ancestors {
                if shape.ancestor(*id).is_none() {
                    let ancestor = substitution.apply(*ancestor);
                    shape.ancestors.push((*id, if is_pure { jvm::rigid(ancestor) } else { ancestor }));
                }
            }
            shape.is_incomplete |= info.shape.is_incomplete;
            has_java |= info.has_java && ty.id != class_id!("kotlin/Any");
        }
        if shape.ancestor(class_id!("kotlin/Any")).is_none() {
            shape.ancestors.push((class_id!("kotlin/Any"), Type::any()));
            supertypes.push(Type::any());
        }
        ClassInfo { class, supertypes, shape, has_java }
    }
}
