//! Finding classes in a view, and their hierarchies. Follows `FirCachingCompositeSymbolProvider` and
//! `lookupSuperTypes`: providers are asked in order, and an `actual` hides its `expect`.

use std::sync::Arc;

use itertools::Itertools;

use super::index::{IndexedClassifier, set_index};
use super::likeness::Likeness;
use super::{Answer, Db, Lookup, Provider, Siblings, SourceDecl, ViewId, builtins, jvm, plugins, source};
use crate::class_id;
use crate::decl::{
    Callable, Class, ClassKind, Classifier, Flags, Modality, Origin, TypeAlias, TypeParamDecl, Visibility,
};
use crate::name::ClassId;
use crate::types::{ClassShape, Substitution, Type};

/// A class in a view. All queries about it share this key, which is then interned once.
#[salsa::interned]
pub struct ClassKey<'db> {
    #[returns(copy)]
    pub view: ViewId,
    #[returns(copy)]
    pub id: ClassId,
}

impl<'a> ClassKey<'a> {
    pub fn open(self, db: &'a dyn Db) -> (Lookup<'a>, ClassId) {
        (Lookup::new(db, self.view(db)), self.id(db))
    }
}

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

    pub fn class<'s, 'a: 's>(&'s self, lookup: &Lookup<'a>) -> Option<&'s Arc<Class>> {
        match self {
            Self::Decoded(Classifier::Class(class)) => Some(class),
            Self::Source(indexed, view) if !indexed.is_alias => {
                lookup.take(source::read_header(lookup.db, *view, indexed.file, indexed.decl)).as_ref()
            }
            _ => None,
        }
    }

    pub fn alias<'a>(&'a self, lookup: &Lookup<'a>) -> Option<&'a Arc<TypeAlias>> {
        match self {
            Self::Decoded(Classifier::Alias(alias)) => Some(alias),
            Self::Source(indexed, view) if indexed.is_alias => {
                lookup.take(source::read_alias(lookup.db, *view, indexed.file, indexed.decl)).as_ref()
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
    /// The siblings in which it is alike, and still has not just these ancestors in this order.
    pub(super) ancestors_differ: Siblings,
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
        Provider::Sources { files, view, .. } => set_index(lookup.db, files)
            .classifiers
            .get(&id)
            .map(|indexed| Found::Source(*indexed, lookup.declaring(view))),
        Provider::Library(library) => {
            let content = lookup.layout[library].content.as_ref().ok()?;
            let found = content.classifier(id)?;
            let has = |flag| matches!(&found, Classifier::Class(class) if class.flags.contains(flag));
            // A jar's only `expect` classes are optional annotations, which shared code with the flag does not get.
            let is_withheld = has(Flags::EXPECT) && lookup.view.reads_metadata && !content.is_klib();
            (!is_withheld && (has(Flags::JAVA) || !lookup.view.java_only.contains(&library)))
                .then_some(Found::Decoded(found))
        }
    })
}

#[salsa::tracked]
pub fn find<'a>(db: &'a dyn Db, key: ClassKey<'a>) -> Answer<Option<Found>> {
    let (lookup, id) = key.open(db);
    let made_up = |class: Class| Found::Decoded(Classifier::Class(Arc::new(class)));
    let found = lookup.answer(|| {
        builtins::function_class(id).map(made_up).or_else(|| first_declaration(&lookup, id)).or_else(|| {
            let is_cloneable = id == class_id!("kotlin/Cloneable") && lookup.view.jdk.is_some();
            let cloneable = is_cloneable.then(|| Class::synthetic(id, ClassKind::Interface));
            cloneable.or_else(|| plugins::generated_class(&lookup, id)).map(made_up)
        })
    });
    lookup.confirm(found, |found, sibling| {
        let sibling = Lookup::new(db, sibling);
        Likeness { own: &lookup, sibling: &sibling }.found(found.as_ref(), sibling.find(id))
    })
}

fn first_declaration(lookup: &Lookup<'_>, id: ClassId) -> Option<Found> {
    if !lookup.view.siblings.is_empty() {
        let may_have = |provider| match provider {
            Provider::Sources { files, .. } => set_index(lookup.db, files).classifiers.contains_key(&id),
            Provider::Library(_) => true,
        };
        for (index, offer) in lookup.offers(id.package().into()).filter(|it| may_have(it.provider)).enumerate() {
            // A sibling may ask two that it shares in the other order.
            lookup.suspect(if index == 0 { offer.differs } else { Siblings::ALL });
        }
    }
    declarations(lookup, id).next()
}

#[salsa::tracked(cycle_result = cyclic_class)]
pub fn class_info<'a>(db: &'a dyn Db, key: ClassKey<'a>) -> Answer<Option<ClassInfo>> {
    let (lookup, id) = key.open(db);
    let found = find(db, key);
    let mut info = lookup.answer(|| Some(lookup.describe(lookup.take(found).as_ref()?.class(&lookup)?.clone())));
    if let Some(own) = info.value.as_mut().filter(|it| matches!(it.class.origin, Origin::Library(_))) {
        (info.differs, own.ancestors_differ) = (found.differs, Siblings::NONE);
        for (place, sibling) in lookup.view.siblings.iter().filter(|(place, _)| !place.meets(found.differs)) {
            match Lookup::new(db, *sibling).class(id).filter(|other| Likeness::hierarchies(own, other)) {
                Some(other) if other.shape.ancestors == own.shape.ancestors => {}
                Some(_) => own.ancestors_differ |= *place,
                None => info.differs |= *place,
            }
        }
    }
    info
}

fn cyclic_class(_: &dyn Db, _: salsa::Id, _: ClassKey<'_>) -> Answer<Option<ClassInfo>> {
    Answer::unsure(None)
}

#[salsa::tracked]
pub fn sealed_subclasses<'a>(db: &'a dyn Db, key: ClassKey<'a>) -> Answer<Vec<ClassId>> {
    let (lookup, id) = key.open(db);
    let subclasses = lookup.answer(|| lookup.collect_sealed_subclasses(id));
    lookup.confirm(subclasses, |own, sibling| own == Lookup::new(db, sibling).sealed_subclasses(id))
}

impl Lookup<'_> {
    /// Source classes do not list their subclasses, but those are in the same package and compilation.
    fn collect_sealed_subclasses(&self, id: ClassId) -> Vec<ClassId> {
        let Some(class) = self.header(id).filter(|class| class.modality == Modality::Sealed) else { return Vec::new() };
        if SourceDecl::of(class.origin).is_none() {
            return class.sealed_subclasses.clone();
        }
        self.suspect(self.offers(id.package().into()).map(|offer| offer.differs).collect());
        let neighbours = self
            .indexes(id.package().into())
            .flat_map(|index| index.classifiers.keys().copied())
            .filter(|other| other.package() == id.package());
        let extends_it = |other: &ClassId| {
            self.header(*other).is_some_and(|other| other.supertypes.iter().any(|ty| ty.class_id() == Some(id)))
        };
        neighbours.filter(extends_it).sorted().dedup().collect()
    }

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
        let mut ancestors_differ = Siblings::NONE;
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
            ancestors_differ |= info.ancestors_differ;
            has_java |= info.has_java && ty.id != class_id!("kotlin/Any");
        }
        if shape.ancestor(class_id!("kotlin/Any")).is_none() {
            shape.ancestors.push((class_id!("kotlin/Any"), Type::any()));
            supertypes.push(Type::any());
        }
        if shape.is_incomplete {
            self.suspect(Siblings::ALL);
        }
        ClassInfo { class, supertypes, shape, has_java, ancestors_differ }
    }
}
