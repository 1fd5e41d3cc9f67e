//! The types of functions and properties that do not write one. They are inferred on demand, in their own view. Follows
//! `ReturnTypeCalculatorWithJump`: a use resolves the body of the declaration first, and a cycle is an error.

use std::rc::Rc;
use std::sync::Arc;

use super::classes::ClassScopes;
use super::jumps::Frame;
use super::{Exposure, Fact, Outcome, Resolver};
use crate::decl::{Callable, Visibility};
use crate::diagnostic::{OfUse, OnUse};
use crate::name::ClassId;
use crate::syntax::ast::{Body, DeclId, DeclKind, Modifiers};
use crate::types::{Gap, Type};
use crate::view::{Answer, Db, FileId, LocalClass, Lookup, Member, SourceDecl, ViewId};

#[derive(Clone, Debug, PartialEq, Eq)]
struct Inferred {
    ty: Type,
    /// The anonymous classes that the type mentions, each after those that it extends.
    classes: Vec<LocalClass>,
    /// A library's alias that the type may have kept.
    alias: Option<ClassId>,
}

/// The type of a local function or of a local class's member.
pub enum LocalType<'a> {
    Waiting(Rc<ClassScopes<'a>>),
    InProgress,
    Known(Type),
}

/// Without the outcome, whose positions move with any edit above the declaration.
#[salsa::tracked(cycle_result = recursive)]
fn inferred(db: &dyn Db, view: ViewId, file: FileId, decl: DeclId) -> Answer<Inferred> {
    Lookup::new(db, view).confirm(infer_declaration(db, view, file, decl).0.clone(), |own, sibling| {
        own.classes.is_empty() && !own.ty.is_unknown() && *own == inferred(db, sibling, file, decl).value
    })
}

#[salsa::tracked(cycle_result = recursive_declaration)]
fn infer_declaration(db: &dyn Db, view: ViewId, file: FileId, decl: DeclId) -> (Answer<Inferred>, Outcome) {
    infer_anew(db, SourceDecl { view, file, decl }, false)
}

fn infer_anew(
    db: &dyn Db,
    SourceDecl { view, file, decl }: SourceDecl,
    keeps_values: bool,
) -> (Answer<Inferred>, Outcome) {
    let lookup = Lookup::new(db, view);
    let mut resolver = Resolver { keeps_values, ..Resolver::new(&lookup, file) };
    resolver.inferring = Some(decl);
    resolver.allow(&resolver.ast.annotations);
    let scopes = resolver.scopes_around(decl);
    let ty = resolver.as_unit(|this| this.infer(decl, &scopes));
    let mut classes = Vec::new();
    resolver.export_classes(ty, &mut Vec::new(), &mut classes);
    let alias = resolver.alias_within(ty, 0);
    (Answer { value: Inferred { ty, classes, alias }, differs: lookup.suspected() }, resolver.outcome)
}

fn recursive(_: &dyn Db, _: salsa::Id, _: ViewId, _: FileId, _: DeclId) -> Answer<Inferred> {
    Answer::unsure(Inferred { ty: Type::unknown(Gap::Recursion), classes: Vec::new(), alias: None })
}

fn recursive_declaration(
    db: &dyn Db,
    id: salsa::Id,
    view: ViewId,
    file: FileId,
    decl: DeclId,
) -> (Answer<Inferred>, Outcome) {
    (recursive(db, id, view, file, decl), Outcome::default())
}

/// The written or inferred type of a callable outside bodies.
pub fn return_type(db: &dyn Db, callable: &Callable) -> Type {
    let implicit = || SourceDecl::of(callable.origin).map(|it| inferred(db, it.view, it.file, it.decl).value.ty);
    callable.returns.or_else(implicit).unwrap_or_else(|| Type::unknown(Gap::NotInferred))
}

impl<'a> Resolver<'a> {
    pub(super) fn return_type(&mut self, member: &Member) -> Type {
        member.callable.returns.unwrap_or_else(|| match SourceDecl::of(member.callable.origin) {
            Some(source) => self.implicit_type(source),
            None => Type::unknown(Gap::NotInferred),
        })
    }

    pub(super) fn implicit_type(&mut self, SourceDecl { view, file, decl }: SourceDecl) -> Type {
        if decl.is_local() {
            return self.local_type(decl);
        }
        if self.inferring == Some(decl) && (view, file) == (self.lookup.id, self.reader.file) {
            return Type::unknown(Gap::CallsItself);
        }
        let Inferred { ty, classes, .. } = self.lookup.take(inferred(self.lookup.db, view, file, decl));
        for class in classes.iter().filter(|local| !self.lookup.exists(local.class.id)) {
            self.lookup.add_local_class(class.clone());
        }
        if view == self.lookup.id { *ty } else { self.lookup.expand(*ty) }
    }

    pub(super) fn inferred_alias(&self, callable: &Callable) -> Option<ClassId> {
        let source = SourceDecl::of(callable.origin)
            .filter(|_| callable.returns.is_none() && self.lookup.view.reads_metadata)?;
        let is_pending = self.inferring == Some(source.decl) && source.file == self.reader.file;
        if source.decl.is_local() || is_pending {
            None
        } else {
            self.lookup.take(inferred(self.lookup.db, source.view, source.file, source.decl)).alias
        }
    }

    fn local_type(&mut self, decl: DeclId) -> Type {
        match self.local_types.get(&decl) {
            Some(LocalType::Known(ty)) => *ty,
            Some(LocalType::Waiting(scopes)) => {
                // It is resolved again, for the record, when its turn comes.
                let scopes = scopes.clone();
                self.tentatively(|this| this.infer_in_order(decl, &scopes))
            }
            Some(LocalType::InProgress) => Type::unknown(Gap::Recursion),
            None => Type::unknown(Gap::NotInferred),
        }
    }

    /// Infers the type of the declaration whose turn it is, and records what its initializer or body holds.
    pub(super) fn infer_in_order(&mut self, decl: DeclId, scopes: &ClassScopes<'a>) -> Type {
        if decl.is_local() {
            self.local_types.insert(decl, LocalType::InProgress);
            let ty = self.infer(decl, scopes);
            self.local_types.insert(decl, LocalType::Known(ty));
            return ty;
        }
        let source = SourceDecl { view: self.lookup.id, file: self.reader.file, decl };
        let (inferred, outcome) = infer_declaration(self.lookup.db, source.view, source.file, decl);
        let Inferred { ty, .. } = self.lookup.take(inferred);
        self.outcome.append(outcome);
        if self.keeps_values {
            self.outcome.values.extend(infer_anew(self.lookup.db, source, true).1.values);
        }
        if *ty == Type::unknown(Gap::Recursion) {
            let name = self.ast.decl(decl).name;
            self.give_up(name.span, name.name, Gap::Recursion);
        }
        self.implicit_type(source)
    }

    /// For a property with an explicit backing field, this is the field's type.
    fn infer(&mut self, id: DeclId, scopes: &ClassScopes<'a>) -> Type {
        let decl = self.ast.decl(id);
        self.suspect_parameters(id, scopes);
        let Some(callable) = self.signature(id, scopes) else { return Type::unknown(Gap::Unsupported) };
        let ty = match &decl.kind {
            DeclKind::Property(property) => self.infer_property(id, property, &callable, scopes),
            DeclKind::Function(function) => {
                self.in_callable(id, &callable, &scopes.members, |this| match &function.body {
                    Some(Body::Expr(body)) => this.expression_body(body, Some(decl.name.name)),
                    _ => Type::unit(),
                })
            }
            _ => Type::unit(),
        };
        let ty = self.declarable(self.solver.resolved(ty), id, &callable);
        if callable.returns.is_none() {
            self.within(scopes.members.clone(), |this| {
                this.allow(&decl.annotations);
                this.record_inferred(id, ty);
                if !id.is_local() {
                    this.check_inferred_annotations(id);
                }
                if ty == Type::nothing() && !decl.modifiers.contains(Modifiers::OVERRIDE) {
                    let code = match decl.kind {
                        DeclKind::Property(_) => OfUse::ImplicitNothingPropertyType,
                        _ => OfUse::ImplicitNothingReturnType,
                    };
                    this.error(decl.name.span, code, OnUse::ImplicitNothing);
                }
            });
        }
        ty
    }

    pub(super) fn expression_body(
        &mut self,
        body: &'a crate::syntax::ast::Expr,
        label: Option<crate::name::Name>,
    ) -> Type {
        self.enter_frame(Frame { label, ..Frame::default() });
        self.initializer(body).ty
    }

    fn declarable(&mut self, ty: Type, id: DeclId, callable: &Callable) -> Type {
        if id.is_local() {
            return self.solver.approximate_local(ty);
        }
        let keeps_local =
            callable.visibility == Visibility::Private && !callable.flags.contains(crate::decl::Flags::INLINE);
        let hidden =
            ty.class_id().filter(|class| class.is_local() && !keeps_local).and_then(|it| self.lookup.header(it));
        if let Some(unknown) = hidden.and_then(|class| class.supertypes.first()).filter(|ty| ty.is_unknown()) {
            return *unknown;
        }
        self.solver.approximate_public(ty, &|class: ClassId| class.is_local() && !keeps_local)
    }

    pub(super) fn record_inferred(&mut self, id: DeclId, ty: Type) {
        let mut enclosing =
            std::iter::successors(Some(id), |id| self.ast.decl(*id).parent).map(|id| self.ast.decl(id).modifiers);
        let exposure = match () {
            () if id.is_local() => Exposure::Local,
            () if enclosing.any(|modifiers| modifiers.intersects(Modifiers::PRIVATE | Modifiers::INTERNAL)) => {
                Exposure::Module
            }
            () => Exposure::Public,
        };
        let name = self.ast.decl(id).name;
        self.check_declared_type(ty, name.span);
        self.record(name.span, Fact::Inferred { name: name.name, ty, exposure });
    }

    /// Collects the local classes that can be reached from the type, with their members' types filled in.
    fn export_classes(&mut self, ty: Type, seen: &mut Vec<ClassId>, exported: &mut Vec<LocalClass>) {
        ty.any_child(&mut |child| {
            self.export_classes(child, seen, exported);
            false
        });
        let Some(mut local) = ty.class_id().filter(|id| !seen.contains(id)).and_then(|id| self.lookup.local_class(id))
        else {
            return;
        };
        seen.push(local.class.id);
        local.class.supertypes.iter().for_each(|supertype| self.export_classes(*supertype, seen, exported));
        for member in &mut local.members {
            let returns = self.return_type(&member.clone().into());
            Arc::make_mut(member).returns = Some(self.solver.resolved(returns));
        }
        let results: Vec<Type> = local.members.iter().filter_map(|member| member.returns).collect();
        exported.push(local);
        results.into_iter().for_each(|result| self.export_classes(result, seen, exported));
    }
}
