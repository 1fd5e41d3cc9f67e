//! Classes that a dependency mentions and the code cannot see. Follows `FirMissingDependencyClassChecker` and
//! `FirMissingDependencySupertypeInQualifiedAccessExpressionsChecker`. The types that a call involves, and their
//! supertypes, must all be in view.

use crate::class_id;
use crate::decl::{Callable, CallableKind, Flags};
use crate::diagnostic::{OfUse, OnUse};
use crate::kotlin::{Rule, Version};
use crate::name::ClassId;
use crate::resolve::Resolver;
use crate::resolve::call::Candidate;
use crate::syntax::ast::{Body, DeclId, DeclKind, ExprKind, Span};
use crate::types::Type;

/// What is notable about the classes anywhere in a type.
#[derive(Clone, Copy, Default)]
pub struct Mentions {
    missing: Option<ClassId>,
    pub(super) needs_opt_in: bool,
}

impl Resolver<'_> {
    /// Every use asks this of several types, so the answers are kept.
    pub(super) fn mentions(&mut self, ty: Type) -> Mentions {
        if let Some(known) = self.mentions.get(&ty) {
            return *known;
        }
        let id = ty.class_id().filter(|id| !id.is_local());
        let mut mentions = Mentions {
            missing: id.filter(|id| self.lookup.is_missing(*id)),
            needs_opt_in: id.is_some_and(|id| self.class_markers(id).next().is_some()),
        };
        ty.any_child(&mut |child| {
            let inner = self.mentions(child);
            mentions.missing = mentions.missing.or(inner.missing);
            mentions.needs_opt_in |= inner.needs_opt_in;
            false
        });
        self.mentions.insert(ty, mentions);
        mentions
    }

    pub(in crate::resolve) fn check_class_exists(&mut self, ty: Type, span: Span) {
        let Some(missing) = self.mentions(ty).missing else { return };
        let is_error = ty.class_id() == Some(missing) || self.lookup.view.settings.enforces(Version::language(2, 2));
        let code = if is_error { OfUse::MissingDependencyClass } else { OfUse::MissingDependencyClassInExpressionType };
        self.report_missing(missing, span, code);
    }

    /// For the types whose arguments the compiler does not look into. It is a `warning` before that language version.
    pub(in crate::resolve) fn check_outer_class_exists(
        &mut self,
        ty: Type,
        span: Span,
        warning: OfUse,
        since: Version,
    ) {
        if let Some(missing) = self.mentions(ty).missing.filter(|id| ty.class_id() == Some(*id)) {
            let is_error = self.lookup.view.settings.enforces(since);
            self.report_missing(missing, span, if is_error { OfUse::MissingDependencyClass } else { warning });
        }
    }

    fn report_missing(&mut self, missing: ClassId, span: Span, code: OfUse) {
        self.error(span, code, OnUse::MissingClass(missing.into()));
    }

    /// `params` are those that get an argument.
    pub(super) fn check_signature_exists(
        &mut self,
        candidate: &Candidate,
        callable: &Callable,
        params: &[Option<usize>],
        span: Span,
    ) {
        let given = params.iter().flatten().map(|index| callable.params[*index].ty);
        given.chain(callable.receiver).for_each(|ty| self.check_class_exists(ty, span));
        if self.warns(OfUse::MissingDependencyClassInParameterWithDefaultValue) && self.checks_declared_types() {
            let omitted = callable.params.iter().enumerate().filter(|(index, _)| !params.contains(&Some(*index)));
            if let Some(missing) = omitted.filter_map(|(_, it)| it.ty.class_id()).find(|id| self.lookup.is_missing(*id))
            {
                self.report_missing(missing, span, OfUse::MissingDependencyClassInParameterWithDefaultValue);
            }
        }
        let is_constructor = callable.kind == CallableKind::Constructor;
        let code = match is_constructor && !self.lookup.view.settings.enforces(Version::language(2, 5)) {
            true => OfUse::MissingDependencySuperclassWarning,
            false => OfUse::MissingDependencySuperclass,
        };
        let owner = candidate.owner.filter(|_| !is_constructor).and_then(Type::class_id).or(callable.owner);
        for class in owner.into_iter().chain(callable.receiver.and_then(Type::class_id)) {
            self.check_supertypes_exist(class, span, code);
        }
    }

    pub(super) fn missing_annotation_code(&self) -> OfUse {
        match self.lookup.view.settings.enforces(Version::language(2, 4)) {
            true => OfUse::MissingDependencyInInferredTypeAnnotationError,
            false => OfUse::MissingDependencyInInferredTypeAnnotationWarning,
        }
    }

    /// A call that is the whole initializer surely gives the inferred type its annotations. Follows
    /// `FirImplicitReturnTypeAnnotationMissingDependencyChecker`.
    pub(in crate::resolve) fn check_inferred_annotations(&mut self, id: DeclId) {
        let (decl, code) = (self.ast.decl(id), self.missing_annotation_code());
        let value = match &decl.kind {
            DeclKind::Property(property) => property.initializer.as_ref(),
            DeclKind::Function(function) if let Some(Body::Expr(body)) = &function.body => Some(body),
            _ => None,
        };
        let name = match value.map(|it| &it.kind) {
            Some(ExprKind::Call(call)) => call.callee.name.span,
            Some(ExprKind::Name(access)) => access.name.span,
            _ => return,
        };
        if let Some(index) = self.outcome.suspicions.iter().position(|it| (it.span, it.code) == (name, code.into())) {
            let message = self.outcome.suspicions.remove(index).message;
            self.deferred(|this| this.error(name, code, message));
        }
    }

    fn checks_declared_types(&self) -> bool {
        self.lookup.view.settings.compiler.has(Rule::ChecksDeclaredSupertypes)
    }

    /// The type of a parameter, a receiver, a variable or a result, whether written or inferred.
    pub(in crate::resolve) fn check_declared_type(&mut self, ty: Type, span: Span) {
        if let Some(class) = ty.class_id().filter(|_| self.checks_declared_types()) {
            self.check_supertypes_exist(class, span, OfUse::DeclaredTypeLacksSupertype);
        }
    }

    pub(in crate::resolve) fn check_declared_signature(&mut self, id: DeclId, callable: &Callable) {
        let name = self.ast.decl(id).name.span;
        let has_components = callable.kind == CallableKind::Constructor
            && callable.owner.and_then(|id| self.lookup.header(id)).is_some_and(|it| it.flags.contains(Flags::DATA));
        for (written, param) in self.written_parameters(id).iter().zip(&callable.params) {
            if let Some(class) = param.ty.class_id().filter(|_| has_components) {
                self.check_supertypes_exist(class, written.name.span, OfUse::MissingDependencySuperclass);
            }
            self.check_declared_type(param.ty, written.name.span);
        }
        let returns = callable.returns.filter(|_| callable.kind != CallableKind::Constructor);
        callable.receiver.into_iter().chain(returns).for_each(|ty| self.check_declared_type(ty, name));
    }

    pub(in crate::resolve) fn check_converted_interface(&mut self, interface: Type, span: Span) {
        if let Some(class) = interface.class_id().filter(|_| self.checks_declared_types()) {
            self.check_supertypes_exist(class, span, OfUse::MissingDependencySuperclassWarning);
        }
    }

    pub(in crate::resolve) fn check_supertypes_exist(&mut self, class: ClassId, span: Span, code: OfUse) {
        if class != class_id!("kotlin/Any")
            && let Some(missing) = self.lookup.missing_supertypes(class).next()
        {
            let class = class.display_name();
            self.error(span, code, OnUse::MissingSupertype(class.into(), missing.into()));
        }
    }
}
