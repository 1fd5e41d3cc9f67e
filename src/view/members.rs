//! The members of a class: what it declares, and what it inherits and does not override. Follows
//! `FirClassUseSiteMemberScope` and `FirTypeIntersectionScope`: a declared member hides the inherited ones with its
//! signature, and those that several supertypes share count as one.

use std::sync::Arc;

use super::classes::{ClassKey, declarations};
use super::likeness::Likeness;
use super::overrides::{is_equivalent, same_signature, with_defaults_of};
use super::{Answer, ClassInfo, Db, LibraryId, Lookup, Siblings, SourceDecl, ViewId, builtins, jvm, plugins, source};
use crate::decl::{Callable, CallableKind, Class, ClassKind, Flags, Modality, Origin, Visibility};
use crate::library::Library;
use crate::name;
use crate::name::{ClassId, Name};
use crate::types::{Solver, Substitution, Type};

/// A callable as found in a scope.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub callable: Arc<Callable>,
    /// The declaring class's type parameters in terms of those of the class that was asked.
    pub bindings: Substitution,
    /// It is declared in Java or overrides something that is.
    pub is_from_java: bool,
    /// A property that stands for a Java getter.
    pub is_synthetic: bool,
}

impl From<Arc<Callable>> for Member {
    fn from(callable: Arc<Callable>) -> Self {
        let is_from_java = callable.flags.contains(Flags::JAVA);
        Self { callable, bindings: Substitution::default(), is_from_java, is_synthetic: false }
    }
}

impl Member {
    pub fn has_signature_of(&self, other: &Self) -> bool {
        same_signature(&self.callable, &self.bindings, &other.callable, &other.bindings)
    }

    fn is_field(&self) -> bool {
        self.callable.flags.contains(Flags::JAVA) && self.callable.kind == CallableKind::Property
    }

    /// The override that a class gets by delegating the interface.
    fn forwarded_by(self, class: &Class) -> Self {
        let callable = Callable {
            owner: Some(class.id),
            modality: Modality::Open,
            ..self.callable.map_types(|ty| self.bindings.apply(ty))
        };
        match callable.returns {
            Some(_) => Self { callable: Arc::new(callable), bindings: Substitution::default(), ..self },
            None => self,
        }
    }

    /// The substitution for a receiver that binds the asked class's type parameters like this.
    pub fn substitution(&self, receiver: &Substitution) -> Substitution {
        if self.bindings == Substitution::default() { receiver.clone() } else { self.bindings.then(receiver) }
    }
}

#[salsa::tracked(cycle_result = cyclic_members)]
pub fn members(db: &dyn Db, view: ViewId, class: ClassId, name: Name) -> Answer<Box<[Member]>> {
    let lookup = Lookup::new(db, view);
    let members = lookup.answer(|| lookup.collect_members(class, name).into_boxed_slice());
    // A source class differs only by what it is made of, which has been confirmed.
    if members.differs.is_empty() || !lookup.header(class).is_some_and(|it| matches!(it.origin, Origin::Library(_))) {
        return members;
    }
    let unlike = lookup.answer(|| lookup.class(class)).differs;
    lookup.confirm(members, |own, sibling| {
        let sibling = Lookup::new(db, sibling);
        let likeness = Likeness { own: &lookup, sibling: &sibling };
        let are_alike = if name == name!("<init>") { Likeness::callees } else { Likeness::members };
        !lookup.view.place_of(sibling.id).meets(unlike) && are_alike(&likeness, own, sibling.members(class, name))
    })
}

fn cyclic_members(_: &dyn Db, _: salsa::Id, _: ViewId, _: ClassId, _: Name) -> Answer<Box<[Member]>> {
    Answer::unsure(Box::default())
}

/// The name of the one abstract function of a `fun interface` or a Java interface.
#[salsa::tracked]
fn single_abstract_name<'a>(db: &'a dyn Db, key: ClassKey<'a>) -> Answer<Option<Name>> {
    let (lookup, class) = key.open(db);
    let name = lookup.answer(|| {
        let mut names = lookup.member_names(class);
        names.retain(|name| lookup.abstract_members(class, *name).next().is_some());
        match names[..] {
            [only] if lookup.abstract_members(class, only).count() == 1 => Some(only),
            _ => None,
        }
    });
    lookup.confirm(name, |own, sibling| {
        Lookup::new(db, sibling).key(class).is_some_and(|key| single_abstract_name(db, key).value == *own)
    })
}

impl<'a> Lookup<'a> {
    pub(super) fn collect_members(&'a self, class: ClassId, name: Name) -> Vec<Member> {
        let Some(info) = self.class(class) else { return Vec::new() };
        let mut declared: Vec<Member> =
            self.declared(&info.class, name).iter().map(|own| self.adopt(own).into()).collect();
        self.add_expected_defaults(&info.class, name, &mut declared);
        if name == name!("<init>") {
            return declared;
        }
        let mut inherited = self.inherited(info, name);
        if info.has_java {
            jvm::adjust_declared(self, info, name, &mut declared, &mut inherited);
        }
        for member in &mut declared {
            inherited.retain(|base| {
                let overrides = member.has_signature_of(base) && (base.is_field() || !member.is_field());
                let is_out_of_sight = match base.callable.visibility {
                    Visibility::Internal => {
                        self.is_own(info.class.origin) && !self.sees_internals(base.callable.origin)
                    }
                    other => other == Visibility::Private,
                };
                if overrides && !is_out_of_sight {
                    inherit_traits(member, base);
                }
                !overrides
            });
        }
        declared.extend(inherited);
        declared.extend(self.inner_constructors(&info.class, name));
        if info.has_java {
            declared.extend(jvm::synthetic_property(self, class, name));
        }
        declared
    }

    pub fn declared(&self, class: &Class, name: Name) -> Vec<Arc<Callable>> {
        let mut declared = match (class.origin, SourceDecl::of(class.origin)) {
            _ if class.id.is_local() => {
                let members = self.local_class(class.id).map(|local| local.members).unwrap_or_default();
                members.into_iter().filter(|member| member.name == name).collect()
            }
            (Origin::Library(id), _) => self.library(id).map_or(Vec::new(), |it| it.members(class.id, name).to_vec()),
            (_, Some(decl)) => source::declared_members(self, class, decl, name),
            _ => Vec::new(),
        };
        declared.retain(|own| !(self.view.reads_metadata && own.flags.contains(Flags::PLATFORM_DEPENDENT)));
        // The compiler reads no deprecation from the stored form of a Kotlin enum's entry.
        if class.kind == ClassKind::Enum && !class.flags.contains(Flags::JAVA) && !self.is_own(class.origin) {
            let entries = declared.iter_mut().filter(|it| it.kind == CallableKind::EnumEntry);
            for entry in entries.filter(|it| it.annotations.deprecation.is_some()) {
                Arc::make_mut(entry).annotations.deprecation = None;
            }
        }
        if let Some(made_up) = builtins::member(class, name).or_else(|| plugins::generated_member(self, class, name)) {
            // A class file holds an enum's `values` and `valueOf`, but with platform types.
            let is_static = |callable: &Callable| callable.flags.contains(Flags::STATIC);
            declared.retain(|own| is_static(own) != is_static(&made_up) || !is_equivalent(own, &made_up));
            declared.push(Arc::new(made_up));
        }
        declared
    }

    /// For reading a class's members. A sibling has them from another library.
    fn library(&self, id: u32) -> Option<&'a Library> {
        self.suspect(Siblings::ALL);
        self.layout[LibraryId(id)].content.as_ref().ok()
    }

    fn add_expected_defaults(&self, class: &Class, name: Name, declared: &mut [Member]) {
        if declared.iter().all(|member| member.callable.params.is_empty()) || SourceDecl::of(class.origin).is_none() {
            return;
        }
        for hidden in declarations(self, class.id).skip(1) {
            let Some(expected) = hidden.class(self).filter(|other| other.flags.contains(Flags::EXPECT)) else {
                continue;
            };
            for base in self.declared(expected, name).iter().map(|base| self.adopt(base)) {
                for member in declared.iter_mut().filter(|member| is_equivalent(&member.callable, &base)) {
                    if let Some(merged) = with_defaults_of(&member.callable, &base) {
                        member.callable = Arc::new(merged);
                    }
                }
            }
        }
    }

    /// The members of the direct supertypes. Several may have one signature.
    pub fn offered(&'a self, info: &ClassInfo, name: Name) -> Vec<Member> {
        let mut offered = Vec::new();
        for (position, supertype) in
            info.supertypes.iter().enumerate().filter_map(|(position, ty)| Some((position, ty.as_class()?)))
        {
            let Some(base_class) = self.class(supertype.id) else { continue };
            let inherits_statics =
                base_class.class.flags.contains(Flags::JAVA) && base_class.class.kind == ClassKind::Class;
            let bases = self.members(supertype.id, name);
            let is_delegated = !bases.is_empty() && source::delegates(self, &info.class, position);
            for base in bases {
                if base.is_synthetic || (base.callable.flags.contains(Flags::STATIC) && !inherits_statics) {
                    continue;
                }
                let bindings = base.substitution(&Substitution::new(&base_class.shape.params, &supertype.args));
                let mut member = Member { bindings, ..base.clone() };
                if jvm::implements_purely(info.class.id) {
                    jvm::purify(&mut member);
                }
                if is_delegated && member.callable.owner != Some(crate::class_id!("kotlin/Any")) {
                    member = member.forwarded_by(&info.class);
                }
                offered.push(member);
            }
        }
        offered
    }

    /// What the supertypes offer, with one member for each signature.
    pub(super) fn inherited(&'a self, info: &ClassInfo, name: Name) -> Vec<Member> {
        let mut inherited: Vec<Member> = Vec::new();
        for mut member in self.offered(info, name) {
            match inherited
                .iter_mut()
                .find(|known| known.has_signature_of(&member) && known.is_field() == member.is_field())
            {
                Some(known) => {
                    if self.is_more_specific(&member, known) {
                        std::mem::swap(known, &mut member);
                    }
                    if known.is_from_java && !member.is_from_java && !info.class.flags.contains(Flags::JAVA) {
                        jvm::purify(known);
                    }
                    if (known.callable.visibility, member.callable.visibility)
                        == (Visibility::Internal, Visibility::Public)
                    {
                        Arc::make_mut(&mut known.callable).visibility = Visibility::Public;
                    }
                    inherit_traits(known, &member);
                }
                None => inherited.push(member),
            }
        }
        inherited
    }

    /// Which of two inherited members of one signature a call sees.
    fn is_more_specific(&'a self, member: &Member, than: &Member) -> bool {
        let mut solver = Solver::new(self);
        if let (Some(own), Some(other)) = (member.callable.owner, than.callable.owner) {
            if solver.is_subclass(other, own) {
                return false;
            }
            if solver.is_subclass(own, other) {
                return true;
            }
        }
        let returns = |member: &Member| member.callable.returns.map(|ty| member.bindings.apply(ty));
        if let (Some(own), Some(other)) = (returns(member), returns(than)) {
            let (is_below, is_above) = (solver.is_subtype(own, other), solver.is_subtype(other, own));
            if is_below != is_above {
                return is_below;
            }
        }
        let rank = |member: &Member| {
            let callable = &member.callable;
            (
                callable.visibility != Visibility::Private,
                callable.flags.contains(Flags::VAR),
                callable.modality != Modality::Abstract,
            )
        };
        rank(member) > rank(than)
    }

    /// The names of all members, inherited ones included.
    pub fn member_names(&self, class: ClassId) -> Vec<Name> {
        let ancestors = self.class(class).map_or(&[][..], |info| &info.shape.ancestors);
        let classes = ancestors.iter().filter_map(|(id, _)| self.header(*id));
        let mut names: Vec<Name> = classes.flat_map(|class| self.declared_names(class)).collect();
        names.sort();
        names.dedup();
        names
    }

    pub fn declared_names(&self, class: &Class) -> Vec<Name> {
        match (class.origin, SourceDecl::of(class.origin)) {
            (Origin::Library(id), _) => self.library(id).map_or(Vec::new(), |it| it.member_names(class.id)),
            (_, Some(decl)) => source::member_names(self, decl),
            _ => vec![name!("invoke")],
        }
    }

    pub fn abstract_members(&'a self, class: ClassId, name: Name) -> impl Iterator<Item = &'a Member> {
        self.members(class, name).iter().filter(move |member| {
            let callable = &member.callable;
            let is_of_any = self
                .members(Type::any().class_id().unwrap_or(class), name)
                .iter()
                .any(|own| own.has_signature_of(member));
            callable.modality == Modality::Abstract && !member.is_synthetic && !is_of_any
        })
    }

    /// The function that a lambda implements when it is converted to this interface.
    pub fn single_abstract_function(&'a self, class: ClassId) -> Option<&'a Member> {
        let header = self.header(class).filter(|header| header.kind == ClassKind::Interface && !class.is_local())?;
        if !header.flags.intersects(Flags::FUN_INTERFACE | Flags::JAVA) {
            return None;
        }
        self.abstract_members(class, (*self.take(single_abstract_name(self.db, self.key(class)?)))?).next()
    }
}

fn inherit_traits(member: &mut Member, base: &Member) {
    member.is_from_java |= base.is_from_java;
    if let Some(merged) = with_defaults_of(&member.callable, &base.callable) {
        member.callable = Arc::new(merged);
    }
    let mut inherited = Flags::OPERATOR | Flags::INFIX;
    // A Kotlin library stores what its overrides have inherited.
    let is_stored =
        matches!(member.callable.origin, Origin::Library(_)) && !member.callable.flags.contains(Flags::JAVA);
    inherited.set(Flags::MUST_USE, !is_stored && !member.callable.is_ignorable());
    let gained = (base.callable.flags & inherited) - member.callable.flags;
    let takes_visibility = member.callable.flags.contains(Flags::INHERITS_VISIBILITY)
        && member.callable.visibility != base.callable.visibility;
    if !gained.is_empty() || takes_visibility {
        let callable = Arc::make_mut(&mut member.callable);
        callable.flags |= gained;
        if takes_visibility {
            callable.visibility = base.callable.visibility;
            callable.flags.set(Flags::INHERITS_VISIBILITY, callable.visibility != Visibility::Public);
        }
    }
}
