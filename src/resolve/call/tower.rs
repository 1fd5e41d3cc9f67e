//! The scope tower: the declarations that a name can mean, level by level, closest first. Follows `FirTowerResolveTask`
//! and `TowerGroup`. Without a receiver the order is locals, implicit receivers, imports. With one, its members come
//! first, and then extensions in that same order.

use std::cmp::Ordering;
use std::ops::ControlFlow::{self, Continue};
use std::rc::Rc;

use smallvec::SmallVec;

use super::{Candidate, Receiver, Target};
use crate::decl::{CallableKind, Flags, Modality, Visibility};
use crate::name;
use crate::name::{ClassId, Name};
use crate::resolve::Resolver;
use crate::resolve::locals::Local;
use crate::resolve::scope::Implicit;
use crate::resolve::value::{Value, ValueKind};
use crate::syntax::ast::{Ident, Span};
use crate::types::{Type, TypeKind};
use crate::view::{ClassifierMatch, ImportedCallables, Lookup, Member, Siblings};

pub type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Resolver<'a>, Level, &[Candidate<'a>]) -> ControlFlow<()>;

/// Where the candidates of one level come from.
#[derive(Clone, Copy)]
pub enum Level {
    Local,
    /// Of a receiver of this type.
    Members(Type),
    /// Of the supertypes, after `super`.
    Inherited,
    Statics(ClassId),
    /// The extensions with `@HidesMembers`.
    Hiding,
    /// With the rank of the imports.
    Imported(u32),
    Package(Name),
    /// What `this(...)`, `super(...)` or a supertype's entry can call.
    Constructors,
}

struct Tower<'v, 'a> {
    resolver: &'v mut Resolver<'a>,
    name: Name,
    span: Span,
    is_reference: bool,
    has_hidden_member: bool,
    imports: Option<Rc<[ImportedCallables<'a>]>>,
    level: SmallVec<[Candidate<'a>; 2]>,
    visit: Visit<'v, 'a>,
}

impl<'a> Resolver<'a> {
    pub(super) fn walk<'v>(&'v mut self, receiver: &Receiver, name: Ident, is_reference: bool, visit: Visit<'v, 'a>) {
        let Ident { name, span } = name;
        let mut tower = Tower {
            resolver: self,
            name,
            span,
            is_reference,
            has_hidden_member: false,
            imports: None,
            level: SmallVec::new(),
            visit,
        };
        let _ = match receiver {
            Receiver::None => tower.without_receiver(),
            Receiver::Value(value) => tower.on_value(*value),
            Receiver::Package(package) => tower.in_package(*package),
            Receiver::Class(class) => tower.on_class(*class),
            Receiver::Super(this, supertypes) => tower.on_super(*this, supertypes),
        };
    }
}

impl<'a> Tower<'_, 'a> {
    fn lookup(&self) -> &'a Lookup<'a> {
        self.resolver.lookup
    }

    fn end_level(&mut self, level: Level) -> ControlFlow<()> {
        if self.level.is_empty() {
            return Continue(());
        }
        let flow = (self.visit)(self.resolver, level, &self.level);
        self.level.clear();
        flow
    }

    /// Adds those of the members that fit the presence of an extension receiver.
    fn offer(
        &mut self,
        members: impl IntoIterator<Item = &'a Member>,
        owner: Option<(Value, Type)>,
        receiver: Option<Value>,
    ) {
        let view = self.lookup().view;
        for member in members {
            let callable = &member.callable;
            let takes_receiver = match receiver {
                Some(receiver) => {
                    callable.receiver.is_some() || (callable.kind == CallableKind::Property && is_explicit(&receiver))
                }
                None => callable.receiver.is_none(),
            };
            if takes_receiver && !view.is_hidden(&callable.annotations) {
                let (dispatch, owner) = owner.unzip();
                self.level.push(Candidate { target: Target::Member(member), dispatch, owner, receiver });
            }
        }
    }

    fn without_receiver(&mut self) -> ControlFlow<()> {
        self.locals(None)?;
        for level in self.resolver.scope.implicits.clone().iter() {
            match level {
                Implicit::Receiver { value, .. } => {
                    let value = self.resolver.smart_cast(*value);
                    self.on_value(value)?;
                }
                Implicit::Statics(class) => self.statics(*class)?,
                Implicit::Context(_) => {}
            }
        }
        self.imported(None)
    }

    fn on_value(&mut self, receiver: Value) -> ControlFlow<()> {
        if receiver.ty.is_bottom() || matches!(receiver.ty.kind(), TypeKind::Variable(_) | TypeKind::Dynamic) {
            // It can take the extensions that a sibling has for classes of its own.
            self.lookup().suspect(Siblings::ALL);
        }
        // The compiler honours `@HidesMembers` in calls of these names alone.
        if !self.is_reference && (self.name == name!("forEach") || self.name == name!("addSuppressed")) {
            for imported in self.imports().iter() {
                let hiding = imported.members().filter(|member| member.callable.flags.contains(Flags::HIDES_MEMBERS));
                self.offer(hiding, None, Some(receiver));
            }
            self.end_level(Level::Hiding)?;
        }
        self.members(receiver, None)?;
        self.locals(Some(receiver))?;
        for level in self.resolver.scope.implicits.clone().iter() {
            if let Implicit::Receiver { value, .. } = level {
                let dispatch = self.resolver.smart_cast(*value);
                self.members(dispatch, Some(receiver))?;
            }
        }
        self.imported(Some(receiver))
    }

    fn members(&mut self, dispatch: Value, receiver: Option<Value>) -> ControlFlow<()> {
        let ty = if dispatch.ty.is_bottom() { dispatch.declared } else { dispatch.ty };
        match ty.as_class() {
            None if ty.is_unknown() => self.offer_members(dispatch, Type::any(), receiver),
            Some(_) if ty.is_bottom() => {}
            Some(_) => self.offer_members(dispatch, ty.lower(), receiver),
            None => self
                .resolver
                .solver
                .member_owners(ty)
                .into_iter()
                .for_each(|owner| self.offer_members(dispatch, owner, receiver)),
        }
        if ty.as_class().is_none() {
            self.drop_overridden();
        }
        self.end_level(Level::Members(ty))?;
        // What a smart cast makes invisible is still reached through the declared type.
        if self.has_hidden_member && self.resolver.solver.not_null(dispatch.declared) != ty {
            self.has_hidden_member = false;
            return self.members(dispatch.with_type(self.resolver.solver.not_null(dispatch.declared)), receiver);
        }
        Continue(())
    }

    /// Of the classes of an intersection, one may override what another offers.
    fn drop_overridden(&mut self) {
        let (lookup, name, all) = (self.lookup(), self.name, self.level.clone());
        self.level.retain(|base| {
            let Some((member, owner)) = base.member().and_then(|it| Some((it, it.callable.owner?))) else {
                return true;
            };
            !all.iter().filter_map(|it| it.owner?.class_id()).any(|class| {
                lookup.class(class).is_some_and(|info| class != owner && info.shape.ancestor(owner).is_some())
                    && lookup.members(class, name).iter().all(|it| it.callable.owner != member.callable.owner)
            })
        });
    }

    fn offer_members(&mut self, dispatch: Value, owner: Type, receiver: Option<Value>) {
        let Some(class) = owner.class_id() else { return };
        self.resolver.note_receiver(self.span, class);
        let members = self
            .lookup()
            .members(class, self.name)
            .iter()
            .filter(|member| !member.callable.flags.contains(Flags::STATIC));
        self.has_hidden_member |= dispatch.ty != dispatch.declared
            && members.clone().any(|member| !self.resolver.is_visible(&member.callable, Some(&dispatch)));
        self.offer(members, Some((dispatch, owner)), receiver);
    }

    fn locals(&mut self, receiver: Option<Value>) -> ControlFlow<()> {
        let (name, mut current) = (self.name, None);
        for local in self.resolver.scope.locals.named(name).iter() {
            let block = if let Local::Function { block, .. } = local { Some(*block) } else { None };
            if block.is_none() || block != current {
                self.end_level(Level::Local)?;
            }
            current = block;
            let of = |target| Candidate { receiver, ..Candidate::of(target) };
            match *local {
                Local::Function { member, .. } => self.offer([member], None, receiver),
                Local::Variable(id) if receiver.as_ref().is_none_or(is_explicit) => {
                    self.level.push(of(Target::Variable(id)))
                }
                Local::Class(id) if receiver.is_none() => self.level.push(of(Target::Class(id))),
                _ => {}
            }
        }
        self.end_level(Level::Local)
    }

    fn statics(&mut self, class: ClassId) -> ControlFlow<()> {
        let Some(info) = self.lookup().actual_class(class) else { return Continue(()) };
        let members = self
            .lookup()
            .members(info.class.id, self.name)
            .iter()
            .filter(|member| member.callable.flags.contains(Flags::STATIC));
        self.offer(members, None, None);
        if info.class.nested.contains(&self.name) || info.class.flags.contains(Flags::JAVA) {
            self.level.extend(
                self.lookup().nested_classifier(info.class.id, self.name).map(|id| Candidate::of(Target::Class(id))),
            );
        }
        self.end_level(Level::Statics(class))
    }

    fn imports(&mut self) -> Rc<[ImportedCallables<'a>]> {
        let (lookup, file, name) = (self.lookup(), self.resolver.reader.file, self.name);
        self.imports.get_or_insert_with(|| lookup.file_callables(file, name)).clone()
    }

    fn imported(&mut self, receiver: Option<Value>) -> ControlFlow<()> {
        let (lookup, file, imports) = (self.lookup(), self.resolver.reader.file, self.imports());
        let class = match receiver.is_none().then(|| lookup.file_classifier(file, self.name)).flatten() {
            Some(ClassifierMatch::One(id) | ClassifierMatch::Invisible(id)) if imports.is_empty() => Some((0, id)),
            Some(ClassifierMatch::One(id) | ClassifierMatch::Invisible(id)) => {
                Some((lookup.import_rank(file, self.name, id), id))
            }
            _ => None,
        };
        for rank in 0..=Lookup::DEFAULT_IMPORT_RANK {
            for imported in imports.iter().filter(|imported| imported.rank == rank) {
                let dispatch = imported.object.and_then(|object| self.resolver.object_value(object, self.span));
                self.offer(imported.members(), dispatch.map(|object| (object, object.declared)), receiver);
            }
            // A class without a fitting constructor or companion lets a further one have its turn.
            let offered = class.and_then(|(own, id)| match own.cmp(&rank) {
                Ordering::Less => lookup.classifier_of_rank(file, self.name, rank).filter(|other| {
                    lookup.expand(Type::simple(*other)).class_id() != lookup.expand(Type::simple(id)).class_id()
                }),
                order => order.is_eq().then_some(id),
            });
            self.level.extend(offered.map(|id| Candidate::of(Target::Class(id))));
            if receiver.is_some() && rank == Lookup::DEFAULT_IMPORT_RANK {
                self.offer(lookup.aliased_inner_constructors(file, self.name), None, receiver);
            }
            self.end_level(Level::Imported(rank))?;
        }
        Continue(())
    }

    fn in_package(&mut self, package: Name) -> ControlFlow<()> {
        self.offer(self.lookup().package_callables(package, self.name), None, None);
        let class = self.lookup().package_classifier(package, self.name);
        self.level.extend(class.map(|id| Candidate::of(Target::Class(id))));
        self.end_level(Level::Package(package))
    }

    fn on_class(&mut self, class: ClassId) -> ControlFlow<()> {
        self.statics(class)?;
        self.resolver.object_value(class, self.span).map_or(Continue(()), |object| self.on_value(object))
    }

    fn on_super(&mut self, this: Value, supertypes: &[Type]) -> ControlFlow<()> {
        supertypes.iter().for_each(|supertype| self.offer_members(this, *supertype, None));
        let is_concrete = |candidate: &Candidate| {
            let callable = candidate.member().map(|member| &member.callable);
            callable.is_some_and(|it| it.modality != Modality::Abstract && it.visibility != Visibility::Private)
        };
        if self.level.iter().any(is_concrete) {
            self.level.retain(|candidate| is_concrete(candidate));
        }
        self.end_level(Level::Inherited)
    }
}

fn is_explicit(receiver: &Value) -> bool {
    !matches!(receiver.kind, ValueKind::Implicit(_))
}
