//! Classes: the scopes that they open, their headers, and local classes. Follows
//! `BodyResolveContext.withScopesForClass`: a member sees `this`, the companions and the static scopes. A header sees
//! no `this`, and only initializers see the constructor's parameters.

mod actuals;
mod checks;
mod exposure;
mod inheritance;
mod inherited_expectations;
mod overrides;
mod platform;
mod signatures;
mod supertypes;
mod throws;
mod web;

use std::rc::Rc;
use std::sync::Arc;

pub use self::exposure::visibility_of_member;
pub use self::platform::problems_on_platform;
use super::Resolver;
use super::implicit::LocalType;
use super::locals::{Local, Locals};
use super::scope::{Enclosing, Implicit, Role, Scope};
use crate::class_id;
use crate::decl::{Callable, Class, ClassKind, Flags};
use crate::diagnostic::OfUse;
use crate::list::List;
use crate::name::ClassId;
use crate::syntax::ast::{ClassDecl, Decl, DeclId, DeclKind, Modifiers, Span, Supertype};
use crate::types::Type;
use crate::view::source::{TypeLevel, TypeScope, class_id_of, implied_members};
use crate::view::{LocalClass, Siblings, SourceDecl};

/// The scopes of the declarations in a class, or at the top of a file.
#[derive(Clone)]
pub struct ClassScopes<'a> {
    pub class: Option<Type>,
    /// Without `this`.
    pub statics: Scope<'a>,
    pub members: Scope<'a>,
    /// With those parameters of the primary constructor that declare no property.
    pub initializers: Scope<'a>,
    /// With all of them.
    pub parameters: Locals<'a>,
    parameters_differ: Siblings,
}

impl<'a> ClassScopes<'a> {
    pub fn outside_classes(scope: &Scope<'a>) -> Self {
        Self {
            class: None,
            statics: scope.clone(),
            members: scope.clone(),
            initializers: scope.clone(),
            parameters: scope.locals.clone(),
            parameters_differ: Siblings::NONE,
        }
    }
}

/// Each supertype as it is written and as it is resolved.
fn written_supertypes<'c>(body: &'c ClassDecl, class: &Class) -> impl Iterator<Item = (&'c Supertype, Type)> {
    body.supertypes.iter().zip(class.supertypes.iter().copied().skip(usize::from(class.kind == ClassKind::Enum)))
}

impl<'a> Resolver<'a> {
    pub(super) fn scopes_around(&mut self, id: DeclId) -> ClassScopes<'a> {
        let Some(class) = self.ast.decl(id).parent else { return ClassScopes::outside_classes(&self.scope) };
        let outer = self.scopes_around(class);
        self.class_scopes(class, &outer)
    }

    fn class_body(&self, id: DeclId) -> &'a ClassDecl {
        let DeclKind::Class(body) = &self.ast.decl(id).kind else { unreachable!("only a class has members") };
        body
    }

    /// The scope in which a class stands. Only an inner class, or one in an object, has the outer `this`.
    fn scope_of_class(&self, id: DeclId, outer: &ClassScopes<'a>) -> Scope<'a> {
        let in_object = outer
            .class
            .and_then(|ty| self.lookup.header(ty.class_id()?))
            .is_some_and(|class| class.kind == ClassKind::Object);
        if self.ast.decl(id).modifiers.contains(Modifiers::COMPANION) {
            // It is no receiver in its own header.
            let own = Type::simple(class_id_of(self.ast, self.reader.file, id));
            let is_own = |level: &&Implicit| matches!(level, Implicit::Receiver { value, .. } if value.ty == own);
            let others: Vec<_> = outer.statics.implicits.iter().filter(|level| !is_own(level)).copied().collect();
            let implicits = others.into_iter().rfold(List::default(), |list, level| list.with(level));
            Scope { implicits, ..outer.statics.clone() }
        } else if in_object || self.ast.decl(id).modifiers.contains(Modifiers::INNER) {
            outer.members.clone()
        } else {
            outer.statics.clone()
        }
    }

    fn class_scopes(&mut self, id: DeclId, outer: &ClassScopes<'a>) -> ClassScopes<'a> {
        let (decl, class_id) = (self.ast.decl(id), class_id_of(self.ast, self.reader.file, id));
        self.within(self.scope_of_class(id, outer), |this| {
            this.allow(&decl.annotations);
            this.scope.types = this.reader.class_scope(id, &this.scope.types);
            this.scope.enclosing.push(Enclosing::Class(class_id));
            let Some(info) = this.lookup.class(class_id) else { return ClassScopes::outside_classes(&this.scope) };

            let superclasses = info.shape.ancestors[1..].iter().filter_map(|(id, _)| this.lookup.header(*id));
            let superclasses: Vec<_> = superclasses.filter(|class| class.kind != ClassKind::Interface).collect();
            superclasses.into_iter().rev().chain([&info.class]).for_each(|class| this.add_statics(class));
            let statics = this.scope.clone();
            let is_entry = |it: &&Decl| matches!(it.kind, DeclKind::EnumEntry { body: Some(own), .. } if own == id);
            let extends_enum = id.is_local() && info.shape.ancestor(class_id!("kotlin/Enum")).is_some();
            let entry = extends_enum.then(|| this.ast.decls.iter().find(is_entry)).flatten();
            let label = Some(entry.unwrap_or(decl).name.name);
            match info.class.kind == ClassKind::Object && !id.is_local() {
                true => this.add_object(class_id, label, Role::Instance, decl.span),
                false => this.add_receiver(info.shape.own_type(), label, Role::Instance, decl.span),
            }
            let mut scopes = ClassScopes {
                class: Some(info.shape.own_type()),
                statics,
                ..ClassScopes::outside_classes(&this.scope)
            };
            this.scope.enclosing.push(Enclosing::Initializer(class_id));
            let around = this.lookup.suspected();
            if let Some(primary) = this.class_body(id).primary_constructor
                && let Some(constructor) = this.signature(primary, &scopes)
            {
                this.declare_parameters(primary, &constructor);
                scopes.parameters = std::mem::replace(&mut this.scope.locals, scopes.members.locals.clone());
                // In an initializer, the name of a `val` or `var` means the property.
                for written in this.written_parameters(primary) {
                    let variable = scopes.parameters.named(written.name.name).iter().next().copied();
                    if let Some(local) = variable.filter(|_| this.property_of_parameter(primary, written).is_none()) {
                        this.scope.locals.add(written.name.name, local);
                    }
                }
            }
            scopes.parameters_differ = this.lookup.replace_suspected(around);
            scopes.initializers = this.scope.clone();
            scopes
        })
    }

    /// All that a class declares may see the parameters of its constructor, but for its functions.
    pub(super) fn suspect_parameters(&self, id: DeclId, scopes: &ClassScopes<'a>) {
        if !matches!(self.ast.decl(id).kind, DeclKind::Function(_)) {
            self.lookup.suspect(scopes.parameters_differ);
        }
    }

    fn add_statics(&mut self, class: &Class) {
        if let Some(companion) = class.companion.and_then(|name| self.lookup.header(class.id.nested(&name))) {
            self.add_object(companion.id, class.companion, Role::Companion, Span::default());
            if !companion.nested.is_empty() {
                self.scope.implicits.push(Implicit::Statics(companion.id));
            }
        }
        if !class.nested.is_empty()
            || class.kind == ClassKind::Enum
            || class.flags.intersects(Flags::JAVA | Flags::HAS_STATICS)
        {
            self.scope.implicits.push(Implicit::Statics(class.id));
        }
    }

    pub(super) fn signature(&mut self, id: DeclId, scopes: &ClassScopes<'a>) -> Option<Arc<Callable>> {
        if !id.is_local() {
            return self
                .lookup
                .signature(SourceDecl { view: self.lookup.id, file: self.reader.file, decl: id })
                .cloned();
        }
        let callable = self.reader.callable(id, &scopes.members.types);
        self.reader.events.clear();
        callable.map(Arc::new)
    }

    pub(super) fn class(&mut self, id: DeclId, outer: &ClassScopes<'a>) {
        let (body, around) = (self.class_body(id), self.lookup.suspected());
        let header = self.part(Some(id), |this| {
            this.within(this.scope_of_class(id, outer), |this| {
                this.unit(id, |this| this.annotate_declaration(id));
                let header = this.reader.class(id, &this.scope.types);
                this.check_written_types();
                header
            })
        });
        let scopes = Rc::new(self.class_scopes(id, outer));
        if id.is_local() {
            self.local_types.extend(body.members.iter().map(|member| (*member, LocalType::Waiting(scopes.clone()))));
        }
        if let Some(header) = header {
            self.part(Some(id), |this| this.supertype_calls(id, &header, &scopes));
            body.members.iter().for_each(|member| self.declaration(*member, &scopes));
            self.part(Some(id), |this| {
                this.within(scopes.statics.clone(), |this| this.check_class(id, body, &header, &scopes))
            });
        }
        if !id.is_local() {
            self.lookup.replace_suspected(around);
        }
    }

    /// The calls of constructors and the delegates in a class's header.
    fn supertype_calls(&mut self, id: DeclId, header: &Class, scopes: &ClassScopes<'a>) {
        let body = self.class_body(id);
        self.suspect_parameters(id, scopes);
        let before_this = Scope { locals: scopes.parameters.clone(), ..scopes.statics.clone() };
        self.within(before_this, |this| {
            for (supertype, ty) in written_supertypes(body, header) {
                this.unit(id, |this| {
                    let implied = || this.calls_expected_superclass(id, body, ty).then_some(&[][..]);
                    if let Some(args) = supertype.args.as_deref().or_else(implied) {
                        this.delegating_call(ty, supertype.ty.span, args);
                    }
                    supertype
                        .delegate
                        .iter()
                        .for_each(|delegate| _ = this.expr_of_type(delegate, ty, OfUse::TypeMismatch));
                });
            }
        });
    }

    /// Declares and resolves a class or object inside a body. An enum entry's body has its enum as `supertype`.
    pub(super) fn local_class(&mut self, id: DeclId, supertype: Option<Type>) -> Type {
        let (name, class_id) = (self.ast.decl(id).name.name, class_id_of(self.ast, self.reader.file, id));
        if !name.is_empty() {
            self.scope.types.push(TypeLevel::Local(name, class_id));
            self.scope.locals.add(name, Local::Class(class_id));
        }
        let mut classes = Vec::new();
        self.add_local_headers(id, supertype, self.scope.types.clone(), &mut classes);
        for (id, class, scope) in classes {
            let body = self.class_body(id);
            let written: Vec<_> = body
                .members
                .iter()
                .filter_map(|member| Some((*member, Arc::new(self.reader.callable(*member, &scope)?))))
                .collect();
            let signature =
                |id: DeclId| written.iter().find(|(own, _)| *own == id).map(|(_, callable)| callable.clone());
            let implied = implied_members(self.ast, body, &class, None, &signature);
            self.lookup.add_local_class(LocalClass {
                class,
                members: written.into_iter().map(|(_, callable)| callable).chain(implied).collect(),
            });
        }
        self.reader.events.clear();
        self.class(id, &ClassScopes::outside_classes(&self.scope));
        self.own_type(class_id)
    }

    fn add_local_headers(
        &mut self,
        id: DeclId,
        supertype: Option<Type>,
        around: TypeScope,
        classes: &mut Vec<(DeclId, Arc<Class>, TypeScope)>,
    ) {
        let Some(mut class) = self.reader.class(id, &around) else { return };
        class.supertypes.extend(supertype);
        let (class, scope) = (Arc::new(class), self.reader.class_scope(id, &around));
        self.lookup.add_local_class(LocalClass { class: class.clone(), members: Vec::new() });
        classes.push((id, class, scope.clone()));
        for member in &self.class_body(id).members {
            self.add_local_headers(*member, None, scope.clone(), classes);
        }
    }

    fn own_type(&self, class: ClassId) -> Type {
        self.lookup.class(class).map_or_else(|| Type::simple(class), |info| info.shape.own_type())
    }
}
