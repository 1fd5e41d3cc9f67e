//! Walks a file's declarations, and resolves functions and constructors. Follows `FirDeclarationsResolveTransformer`: a
//! body is resolved with the receiver, contexts and parameters in scope, against the written return type.

use std::sync::Arc;

use itertools::Itertools;

use super::classes::ClassScopes;
use super::flow::Flow;
use super::jumps::Frame;
use super::locals::Local;
use super::scope::{Enclosing, Role, Scope};
use super::value::Expect;
use super::{Problem, Resolver};
use crate::decl::annotations::Targets;
use crate::decl::{Callable, ClassKind, Flags};
use crate::diagnostic::{OfUse, OnUse};
use crate::name::Name;
use crate::syntax::ast::{Body, ClassKeyword, ConstructorDecl, DeclId, DeclKind, FunctionDecl, ParamDecl, Span};
use crate::types::{Contents, Type};
use crate::view::Siblings;
use crate::view::source::TypeEvent;

impl<'a> Resolver<'a> {
    pub(super) fn file(&mut self) {
        let ast = self.ast;
        if !self.traced.is_empty() {
            self.lookup.suspect(Siblings::ALL);
        }
        let around = self.scope.clone();
        if !self.is_left_out(None) {
            self.part(None, |this| {
                this.as_unit(|this| this.annotate(&ast.annotations, Targets::FILE));
                ast.imports.iter().for_each(|import| this.check_import(import));
            });
        }
        self.scope = around;
        self.allow(&ast.annotations);
        let scopes = ClassScopes::outside_classes(&self.scope);
        ast.top_level.iter().for_each(|id| self.declaration(*id, &scopes));
        self.check_initializations();
        // A signature's annotations are read both for what they mean and for their arguments.
        let problems = std::mem::take(&mut self.outcome.problems).into_iter().sorted_by_key(|it| it.span.start);
        self.outcome.problems = problems.unique_by(Problem::key).collect();
    }

    /// Runs `action` on a part of a declaration. Outside bodies, nothing of it outlives that.
    pub(super) fn unit(&mut self, id: DeclId, action: impl FnOnce(&mut Self)) {
        if id.is_local() {
            return action(self);
        }
        self.flow = Flow::default();
        self.as_unit(action);
    }

    pub(super) fn declaration(&mut self, id: DeclId, scopes: &ClassScopes<'a>) {
        let decl = self.ast.decl(id);
        match decl.kind {
            _ if self.is_left_out(Some(id)) => {}
            DeclKind::Class(_) => self.class(id, scopes),
            _ => self.part(Some(id), |this| this.member(id, scopes)),
        }
    }

    /// Any declaration but a class.
    fn member(&mut self, id: DeclId, scopes: &ClassScopes<'a>) {
        let decl = self.ast.decl(id);
        self.suspect_parameters(id, scopes);
        self.unit(id, |this| {
            let callable = this.within(scopes.members.clone(), |this| {
                this.annotate_declaration(id);
                this.written_parameters(id).iter().for_each(|param| this.allow(&param.annotations));
                if this.reader.alias(id, &this.scope.types).is_some() {
                    // An alias has no bounds of its own, so its parameters need not meet any.
                    this.reader.events.retain(
                        |event| !matches!(event, TypeEvent::Applied { ty, .. } if ty.contains(Contents::PARAM)),
                    );
                }
                let callable = this.reader.callable(id, &this.scope.types);
                let hidden = this.solver.declare(callable.as_ref().map_or(&[], |callable| &callable.type_params));
                decl.type_params.iter().flat_map(|it| &it.bounds).for_each(|it| this.check_outermost_bounds(it));
                this.check_written_types();
                this.solver.restore(hidden);
                callable.iter().for_each(|callable| this.check_declared_signature(id, callable));
                callable
            });
            match (&decl.kind, callable) {
                (DeclKind::Function(function), Some(callable)) => this.function(id, function, &callable, scopes),
                (DeclKind::Property(property), Some(callable)) => this.property(id, property, &callable, scopes),
                (DeclKind::Constructor(constructor), Some(callable)) => {
                    this.constructor(id, constructor, &callable, scopes)
                }
                (DeclKind::EnumEntry { args, body }, Some(Callable { returns: Some(class), flags, .. })) => this
                    .within(scopes.statics.clone(), |this| {
                        if !flags.contains(Flags::EXPECT) {
                            this.delegating_call(class, decl.name.span, args);
                        }
                        body.map(|body| this.local_class(body, Some(class)));
                    }),
                (DeclKind::Init(statements), _) => {
                    this.within(scopes.initializers.clone(), |this| {
                        this.detached(decl.span, |this| this.block(statements, decl.span, Expect::Statement))
                    });
                }
                _ => {}
            }
            this.check_declaration(id, scopes);
        });
    }

    pub(super) fn local_function(&mut self, id: DeclId) {
        let Some(callable) = self.signature(id, &ClassScopes::outside_classes(&self.scope)) else { return };
        let member = &self.lookup.keep_all(vec![Arc::clone(&callable).into()])[0];
        self.scope.locals.add(callable.name, Local::Function { member, block: self.scope.block });
        self.declaration(id, &ClassScopes::outside_classes(&self.scope));
    }

    /// Runs `action` with the callable's annotations and type parameters in scope.
    pub(super) fn in_header<R>(
        &mut self,
        id: DeclId,
        callable: &Callable,
        around: &Scope<'a>,
        action: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let hidden = self.solver.declare(&callable.type_params);
        let result = self.within(around.clone(), |this| {
            this.allow(&this.ast.decl(id).annotations);
            this.scope.types = this.reader.with_type_params(id, &this.scope.types);
            if callable.flags.contains(Flags::CONST) {
                this.scope.enclosing.push(Enclosing::Constant);
            }
            for decl in callable.type_params.iter().filter(|decl| decl.reified) {
                this.scope.enclosing.push(Enclosing::Reified(decl.param));
            }
            if callable.flags.contains(Flags::INLINE) {
                this.enter_inline_body(callable);
            }
            this.plugins_enter_callable(callable);
            this.scope.can_suspend = callable.flags.contains(Flags::SUSPEND);
            this.scope.suspending = this.ast.decl(id).span.start;
            this.detached(this.ast.decl(id).span, action)
        });
        self.solver.restore(hidden);
        result
    }

    /// Runs `action` with the callable's receiver and parameters in scope too.
    pub(super) fn in_callable<R>(
        &mut self,
        id: DeclId,
        callable: &Callable,
        around: &Scope<'a>,
        action: impl FnOnce(&mut Self) -> R,
    ) -> R {
        self.in_header(id, callable, around, |this| {
            let decl = this.ast.decl(id);
            let contexts = match &decl.kind {
                DeclKind::Function(function) => &function.contexts[..],
                DeclKind::Property(property) => &property.contexts,
                _ => &[],
            };
            contexts.iter().zip(&callable.contexts).for_each(|(written, ty)| this.add_context(Some(written.name), *ty));
            if let DeclKind::Function(function) = &decl.kind
                && let Some(receiver) = &function.receiver
            {
                let annotations = this.reader.receiver_marks(receiver, &this.scope.types);
                this.mark_receiver(decl.span, &annotations);
            }
            callable
                .receiver
                .iter()
                .for_each(|ty| this.add_receiver(*ty, Some(callable.name), Role::Extension, decl.span));
            this.declare_parameters(id, callable);
            action(this)
        })
    }

    pub(super) fn written_parameters(&self, id: DeclId) -> &'a [ParamDecl] {
        match &self.ast.decl(id).kind {
            DeclKind::Function(function) => &function.params,
            DeclKind::Constructor(constructor) => &constructor.params,
            _ => &[],
        }
    }

    pub(super) fn declare_parameters(&mut self, id: DeclId, callable: &Callable) {
        for (index, (written, param)) in self.written_parameters(id).iter().zip(&callable.params).enumerate() {
            let variable = self.declare(written.name, param.ty, false);
            self.variables[variable].parameter = self.track_parameter(id, callable, index);
        }
    }

    fn check_parameters(&mut self, id: DeclId, callable: &Callable) {
        for (written, param) in self.written_parameters(id).iter().zip(&callable.params) {
            if !written.annotations.is_empty() || written.default.is_some() {
                self.detached(written.name.span, |this| {
                    this.annotate_parameter(id, written);
                    written
                        .default
                        .as_ref()
                        .map(|default| this.expr_of_type(default, param.ty, OfUse::InitializerTypeMismatch));
                });
            }
        }
    }

    fn function(&mut self, id: DeclId, function: &'a FunctionDecl, callable: &Callable, scopes: &ClassScopes<'a>) {
        match callable.returns {
            None => _ = self.infer_in_order(id, scopes),
            Some(unit) if function.returns.is_none() => self.record_inferred(id, unit),
            Some(_) => {}
        }
        self.in_callable(id, callable, &scopes.members, |this| {
            this.check_parameters(id, callable);
            if let Some((body, returns)) = function.body.as_ref().zip(callable.returns) {
                let (span, before) = (this.ast.decl(id).span, this.outcome.unknowns.len());
                this.body(body, Some(callable.name), returns, span);
                // A call that has no known callee may be one that never returns.
                if matches!(body, Body::Block(_)) && !this.outcome.is_blind_since(before) {
                    this.check_end_is_unreachable(returns, span);
                }
            }
        });
    }

    fn check_end_is_unreachable(&mut self, returns: Type, span: Span) {
        if !self.flow.is_dead && !returns.is_unknown() && returns.with_nullable(false) != Type::unit() {
            let (brace, message) = (Span { start: span.end - 1, ..span }, OnUse::MissingReturn(returns.into()));
            self.error(brace, OfUse::NoReturnInFunctionWithBlockBody, message);
        }
    }

    pub(super) fn body(&mut self, body: &'a Body, label: Option<Name>, returns: Type, span: Span) {
        let frame = self.enter_frame(Frame { label, returns: Some(returns), ..Frame::default() });
        match body {
            Body::Expr(expr) => self.result(frame, expr),
            Body::Block(statements) => _ = self.block(statements, span, Expect::Statement),
        }
    }

    fn calls_super_implicitly(&self, id: DeclId, constructor: &Callable) -> bool {
        let class = self.ast.decl(id).parent.map(|class| &self.ast.decl(class).kind);
        let is_secondary = matches!(class, Some(DeclKind::Class(class)) if class.primary_constructor.is_none() && class.keyword == ClassKeyword::Class);
        is_secondary && !constructor.flags.intersects(Flags::EXPECT | Flags::EXTERNAL)
    }

    fn constructor(
        &mut self,
        id: DeclId,
        constructor: &'a ConstructorDecl,
        callable: &Callable,
        scopes: &ClassScopes<'a>,
    ) {
        let Some((own, class)) = scopes.class.zip(callable.owner) else { return };
        self.in_callable(id, callable, &scopes.statics, |this| {
            if this.lookup.header(class).is_some_and(|class| class.kind == ClassKind::Annotation) {
                this.scope.enclosing.push(Enclosing::Annotation);
            }
            this.check_parameters(id, callable);
            let is_class = |ty: &&Type| {
                ty.class_id()
                    .and_then(|id| this.lookup.header(id))
                    .is_none_or(|class| class.kind != ClassKind::Interface)
            };
            let superclass = this
                .lookup
                .class(class)
                .and_then(|info| info.supertypes.iter().find(is_class).copied())
                .unwrap_or_else(Type::any);
            match &constructor.delegation {
                Some(written) => this.delegating_call(
                    if written.is_super { superclass } else { own },
                    written.keyword,
                    &written.args,
                ),
                None if this.calls_super_implicitly(id, callable) => {
                    this.delegating_call(superclass, this.ast.decl(id).name.span, &[])
                }
                None => {}
            }
            this.scope.implicits = scopes.members.implicits.clone();
            this.scope.enclosing.push(Enclosing::Initializer(class));
            this.enter_frame(Frame { returns: Some(Type::unit()), ..Frame::default() });
            this.block(&constructor.body, this.ast.decl(id).span, Expect::Statement);
        });
    }
}
