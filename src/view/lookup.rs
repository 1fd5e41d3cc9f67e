//! The one interface through which code reaches a view. It also holds the classes that are local to a body. It is what
//! a `FirSession` and its `FirSymbolProvider` are to K2: the first provider that has a class wins.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use typed_arena::Arena;

use super::classes::{self, ClassKey, Found};
use super::imports::ImportCache;
use super::member_filter::{MemberFilter, member_filter};
use super::offers::PackageTable;
use super::{
    Answer, ClassInfo, Db, FileId, Layout, LibraryId, Member, Siblings, SourceDecl, View, ViewId, members, syntax,
};
use crate::class_id;
use crate::decl::{Callable, Class, Origin, TypeAlias, Visibility};
use crate::kotlin::Feature;
use crate::name::{ClassId, Name};
use crate::syntax::ast;
use crate::types::{ClassShape, ClassType, Contents, Gap, Hierarchy, Substitution, Type, TypeKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalClass {
    pub class: Arc<Class>,
    pub members: Vec<Arc<Callable>>,
}

/// Lives for one query, so its caches hide no dependency from salsa.
pub struct Lookup<'a> {
    pub db: &'a dyn Db,
    pub id: ViewId,
    pub layout: &'a Layout,
    pub view: &'a View,
    pub(super) differs: Cell<Siblings>,
    classes: RefCell<FxHashMap<ClassId, Known<'a>>>,
    pub(super) imports: ImportCache<'a>,
    pub(super) packages: OnceCell<&'a PackageTable>,
    pub(super) standard_packages: OnceCell<&'a PackageTable>,
    members: Answers<(ClassId, Name), &'a [Member]>,
    expansions: Answers<Type, Type>,
    locals: RefCell<FxHashMap<ClassId, LocalClass>>,
    storage: OnceCell<Storage>,
}

pub(super) type Answers<Key, T> = RefCell<FxHashMap<Key, Answer<T>>>;

type Storage = (Arena<Answer<Option<ClassInfo>>>, Arena<Member>);

/// What has been asked about a class so far.
#[derive(Default)]
struct Known<'a> {
    /// A local class has none.
    key: Option<ClassKey<'a>>,
    found: Option<&'a Answer<Option<Found>>>,
    header: Option<Answer<Option<&'a Arc<Class>>>>,
    info: Option<&'a Answer<Option<ClassInfo>>>,
    filter: Option<&'a Answer<MemberFilter>>,
}

const MAX_ALIAS_CHAIN: u32 = 32;

impl<'a> Lookup<'a> {
    pub fn new(db: &'a dyn Db, id: ViewId) -> Self {
        let layout = Layout::of(db);
        Self {
            db,
            id,
            layout,
            view: &layout[id],
            classes: RefCell::default(),
            differs: Cell::default(),
            imports: ImportCache::default(),
            packages: OnceCell::new(),
            standard_packages: OnceCell::new(),
            members: RefCell::default(),
            expansions: RefCell::default(),
            locals: RefCell::default(),
            storage: OnceCell::new(),
        }
    }

    pub fn ast(&self, file: FileId) -> &'a ast::File {
        syntax(self.db, self.layout[file].input)
    }

    /// `read` must not ask this lookup about a class.
    fn known<R>(&self, id: ClassId, read: impl FnOnce(&mut Known<'a>) -> R) -> R {
        let key = || (!id.is_local()).then(|| ClassKey::new(self.db, self.home(id.package()), id));
        read(self.classes.borrow_mut().entry(id).or_insert_with(|| Known { key: key(), ..Known::default() }))
    }

    pub(super) fn key(&self, id: ClassId) -> Option<ClassKey<'a>> {
        self.known(id, |known| known.key)
    }

    fn found(&self, known: &mut Known<'a>) -> Option<&'a Found> {
        let key = known.key?;
        self.take(*known.found.get_or_insert_with(|| classes::find(self.db, key))).as_ref()
    }

    pub(super) fn find(&self, id: ClassId) -> Option<&'a Found> {
        self.known(id, |known| self.found(known))
    }

    pub fn exists(&self, id: ClassId) -> bool {
        self.find(id).is_some() || self.locals.borrow().contains_key(&id)
    }

    /// Whether a class that a declaration mentions is not among the dependencies.
    pub fn is_missing(&self, id: ClassId) -> bool {
        // The compiler makes up the forward declarations of C and Objective-C.
        let is_forward = || matches!(id.package(), "cnames.structs" | "objcnames.classes" | "objcnames.protocols");
        !id.is_local() && self.find(id).is_none() && !is_forward() && self.exists(class_id!("kotlin/Any"))
    }

    /// The direct supertypes of the class and its ancestors, if some are not known.
    fn unsure_supertypes(&self, id: ClassId) -> impl Iterator<Item = Type> {
        let ancestors = self.class(id).filter(|info| info.shape.is_incomplete).map(|info| &info.shape.ancestors);
        let classes = ancestors.into_iter().flatten().filter_map(|(id, _)| self.class(*id));
        classes.flat_map(|info| info.supertypes.iter().copied())
    }

    pub fn missing_supertypes(&self, id: ClassId) -> impl Iterator<Item = ClassId> {
        self.unsure_supertypes(id).filter_map(Type::class_id).filter(|id| self.is_missing(*id))
    }

    /// Whether the compiler, too, knows no more of the class than that it or a supertype is missing.
    pub fn ends_at_missing_class(&self, id: ClassId) -> bool {
        self.view.reads_metadata
            && (self.is_missing(id) || self.missing_supertypes(id).next().is_some())
            && !self.unsure_supertypes(id).any(Type::is_unknown)
    }

    /// The class as declared. Unlike [`Self::class`], it does not resolve the supertypes' own headers.
    pub fn header(&self, id: ClassId) -> Option<&'a Arc<Class>> {
        self.known(id, |known| {
            let header = known.header.unwrap_or_else(|| self.answer(|| self.found(known)?.class(self)));
            self.copy(*known.header.insert(header))
        })
    }

    pub fn alias(&self, id: ClassId) -> Option<&'a Arc<TypeAlias>> {
        self.find(id)?.alias(self)
    }

    pub fn class(&self, id: ClassId) -> Option<&'a ClassInfo> {
        let answer = self.known(id, |known| {
            known.info = known.info.or_else(|| Some(classes::class_info(self.db, known.key?)));
            known.info
        });
        self.take(answer?).as_ref()
    }

    /// A local class has none.
    pub(super) fn filter(&self, id: ClassId) -> Option<&'a MemberFilter> {
        let answer = self.known(id, |known| {
            known.filter = known.filter.or_else(|| Some(member_filter(self.db, known.key?)));
            known.filter
        });
        Some(self.take(answer?))
    }

    /// The class that an alias stands for, or the class itself.
    pub fn actual_class(&self, id: ClassId) -> Option<&'a ClassInfo> {
        self.class(id).or_else(|| self.class(self.expand(self.alias(id)?.expanded).class_id()?))
    }

    pub fn sealed_subclasses(&self, id: ClassId) -> &'a [ClassId] {
        self.key(id).map_or(&[], |key| self.take(classes::sealed_subclasses(self.db, key)).as_slice())
    }

    /// Declared and inherited members, statics and constructors (`<init>`) included.
    pub fn members(&'a self, class: ClassId, name: Name) -> &'a [Member] {
        if self.filter(class).is_some_and(|filter| !filter.may_contain(name)) {
            return &[];
        }
        if let Some(known) = self.members.borrow().get(&(class, name)) {
            return self.copy(*known);
        }
        let found = self.answer(|| match self.key(class) {
            None => self.keep_all(self.collect_members(class, name)),
            Some(key) => self.take(members::members(self.db, key.view(self.db), class, name)).as_ref(),
        });
        self.members.borrow_mut().insert((class, name), found);
        self.copy(found)
    }

    /// Gives made-up members the lifetime of the others.
    pub fn keep_all(&'a self, members: Vec<Member>) -> &'a [Member] {
        self.storage().1.alloc_extend(members)
    }

    /// Makes a local class known, or replaces it as its header and then its members get resolved.
    pub fn add_local_class(&'a self, local: LocalClass) {
        let id = local.class.id;
        let info = &*self.storage().0.alloc(self.answer(|| Some(self.describe(local.class.clone()))));
        let header = Answer { value: self.take(info).as_ref().map(|info| &info.class), differs: info.differs };
        self.classes.borrow_mut().insert(id, Known { info: Some(info), header: Some(header), ..Known::default() });
        self.members.borrow_mut().retain(|(class, _), _| *class != id);
        self.locals.borrow_mut().insert(id, local);
    }

    pub fn local_class(&self, id: ClassId) -> Option<LocalClass> {
        self.locals.borrow().get(&id).cloned()
    }

    fn storage(&self) -> &Storage {
        self.storage.get_or_init(Default::default)
    }

    /// Replaces each class that is an `actual typealias` in this view by what it stands for.
    pub fn expand(&self, ty: Type) -> Type {
        self.expand_within(ty, 0)
    }

    fn expand_within(&self, ty: Type, chain: u32) -> Type {
        if matches!(ty.kind(), TypeKind::Param(_)) {
            return ty;
        }
        if let Some(known) = self.expansions.borrow().get(&ty) {
            return self.copy(*known);
        }
        let expanded = self.answer(|| self.expand_anew(ty, chain));
        self.expansions.borrow_mut().insert(ty, expanded);
        self.copy(expanded)
    }

    fn expand_anew(&self, ty: Type, chain: u32) -> Type {
        let mut expanded = ty.map_parts(&mut |part| self.expand_within(part, chain));
        if let TypeKind::Class(ClassType { id, args, .. }) = expanded.kind()
            && let Some(found) = self.find(*id).filter(|found| found.is_alias())
        {
            expanded = match found.alias(self).filter(|_| chain < MAX_ALIAS_CHAIN) {
                Some(alias) => {
                    let target = self.expand_within(alias.expanded, chain + 1);
                    let raw = vec![crate::types::TypeArg::Star; alias.type_params.len()];
                    let args = if args.is_empty() && target.contains(Contents::PARAM) { &raw[..] } else { args };
                    Substitution::new(&alias.type_params, args).apply(target).nullable_like(ty)
                }
                None => Type::unknown(Gap::Recursion),
            };
        }
        if let Some(nested) = expanded.as_class().and_then(|class| self.nested_in_alias(class.id))
            && let TypeKind::Class(class) = expanded.kind()
        {
            expanded = Type::new(TypeKind::Class(ClassType { id: nested, ..class.clone() }), ty.is_marked_nullable());
        }
        expanded
    }

    /// The `actual` of a class that is nested in an `expect` which this view makes an alias.
    fn nested_in_alias(&self, id: ClassId) -> Option<ClassId> {
        let outer = Some(id).filter(|id| !id.is_local() && self.find(*id).is_none())?.outer()?;
        let actual = self.expand(Type::simple(outer)).class_id().filter(|actual| *actual != outer)?;
        Some(actual.nested(id.short_name())).filter(|nested| self.exists(*nested))
    }

    /// The callable with its types as this view sees them.
    pub fn adopt(&self, callable: &Arc<Callable>) -> Arc<Callable> {
        let is_current = match callable.origin {
            Origin::Source { view, .. } => view == self.id.0,
            Origin::Library(_) => !self.view.reads_metadata && !self.view.has_substitutes,
            Origin::Synthetic => true,
        };
        if is_current || callable.types().all(|ty| self.expand(ty) == ty) {
            return callable.clone();
        }
        Arc::new(callable.map_types(|ty| self.expand(ty)))
    }

    /// Whether the declaration belongs to the compilation that this view is of.
    pub fn is_own(&self, origin: Origin) -> bool {
        SourceDecl::of(origin).is_some_and(|decl| self.view.own_sets.contains(&self.layout[decl.file].set))
    }

    pub fn sees_internals(&self, origin: Origin) -> bool {
        match origin {
            Origin::Synthetic => true,
            Origin::Library(id) => self.view.friend_libraries.contains(&LibraryId(id)),
            Origin::Source { file, .. } => self.view.friend_sets.contains(&self.layout[FileId(file)].set),
        }
    }

    /// The rule for what is not a member, for which only the file matters.
    pub fn is_visible_from(&self, file: FileId, visibility: Visibility, origin: Origin, package: &str) -> bool {
        match visibility {
            Visibility::Public | Visibility::Local | Visibility::Protected => true,
            Visibility::Internal => self.sees_internals(origin),
            Visibility::Package => self.ast(file).package == package,
            Visibility::Private => SourceDecl::of(origin).is_some_and(|decl| decl.file == file),
        }
    }
}

impl<'a> Hierarchy<'a> for Lookup<'a> {
    fn shape(&self, id: ClassId) -> Option<&'a ClassShape> {
        self.class(id).map(|info| &info.shape)
    }

    fn ancestors(&self, id: ClassId) -> &'a [(ClassId, Type)] {
        let Some(info) = self.class(id) else { return &[] };
        self.suspect(info.ancestors_differ);
        &info.shape.ancestors
    }

    fn has(&self, feature: Feature) -> bool {
        self.view.settings.has(feature)
    }

    fn may_extend(&self, incomplete: ClassId, other: ClassId) -> bool {
        let is_error = |ty: Type| ty.is_unknown() && ty.gap() == Some(Gap::Error);
        let is_open = |ty: Type| ty.class_id().map_or(!is_error(ty), |id| self.is_missing(id));
        // The compiler has no more use for a supertype that is written and not found than for a missing one.
        let ends_at_error =
            self.unsure_supertypes(incomplete).any(is_error) && !self.unsure_supertypes(incomplete).any(is_open);
        !ends_at_error && (!self.ends_at_missing_class(incomplete) || self.is_missing(other))
    }
}

impl Callable {
    fn types(&self) -> impl Iterator<Item = Type> {
        let bounds = self.type_params.iter().flat_map(|decl| decl.bounds.iter().copied());
        let params = self.params.iter().map(|param| param.ty);
        bounds.chain(self.contexts.iter().copied()).chain(self.receiver).chain(params).chain(self.returns)
    }

    pub fn map_types(&self, mut map: impl FnMut(Type) -> Type) -> Self {
        let mut mapped = self.clone();
        let Self { type_params, contexts, receiver, params, returns, .. } = &mut mapped;
        let bounds = type_params.iter_mut().flat_map(|decl| &mut decl.bounds);
        let params =
            params.iter_mut().flat_map(|param| std::iter::once(&mut param.ty).chain(&mut param.vararg_element));
        bounds.chain(contexts).chain(receiver).chain(params).chain(returns).for_each(|ty| *ty = map(*ty));
        mapped
    }
}
