//! Whether code may use a declaration: visibility, constants, imports and written types. Follows
//! `FirVisibilityChecker`, `FirImportsChecker` and `FirUpperBoundViolatedTypeChecker`. Visibility depends on the
//! module, the enclosing classes and the receiver.

use super::Resolver;
use super::scope::Enclosing;
use super::value::{Value, ValueKind};
use crate::decl::{Callable, ClassKind, Flags, Visibility};
use crate::diagnostic::{Diagnostic, OfDeclaration, OfUse, OnUse};
use crate::kotlin::Version;
use crate::name::ClassId;
use crate::project::Platform;
use crate::syntax::ast::{Import, Span, TypeRef, TypeRefKind};
use crate::types::{Substitution, Type, TypeArg, Variance};
use crate::view::View;
use crate::view::source::TypeEvent;

/// A platform's errors are recorded in every view, so that targets can share an outcome.
pub fn is_reported_in(code: Diagnostic, view: &View) -> bool {
    match code {
        Diagnostic::Use(OfUse::DeclaredTypeLacksSupertype) => view.has_flag,
        Diagnostic::Use(own) => own.is_reported_on(view.platform),
        Diagnostic::Declaration(
            OfDeclaration::MissingExceptionInThrowsOnSuspend | OfDeclaration::IncompatibleThrowsOverride,
        ) => view.platform == Some(Platform::Native),
        Diagnostic::Declaration(
            OfDeclaration::InapplicableJvmField
            | OfDeclaration::InapplicableJvmName
            | OfDeclaration::JvmStaticNotInObjectOrCompanion,
        ) => view.platform == Some(Platform::Jvm),
        _ => true,
    }
}

impl Resolver<'_> {
    pub(super) fn is_visible(&self, callable: &Callable, dispatch: Option<&Value>) -> bool {
        match (callable.visibility, callable.owner) {
            (Visibility::Public, _) => true,
            (Visibility::Private, Some(owner)) => {
                let host = self.host_of_companion(owner);
                self.scope.classes().any(|class| class == owner || Some(class) == host)
            }
            (Visibility::Protected, Some(owner)) => {
                let is_neighbour = callable.flags.contains(Flags::JAVA) && callable.package == self.ast.package;
                is_neighbour || self.sees_protected(owner, dispatch)
            }
            _ => self.lookup.is_visible_from(self.reader.file, callable.visibility, callable.origin, &callable.package),
        }
    }

    pub(super) fn can_assign(&self, property: &Callable, dispatch: Option<&Value>) -> bool {
        let sees_setter = |visibility| self.is_visible(&Callable { visibility, ..property.clone() }, dispatch);
        property.flags.contains(Flags::VAR) && property.setter_visibility().is_none_or(sees_setter)
    }

    pub(super) fn host_of_companion(&self, id: ClassId) -> Option<ClassId> {
        self.lookup.header(id).filter(|class| class.flags.contains(Flags::COMPANION)).and_then(|_| id.outer())
    }

    /// Inference can give a value an `internal` class of a library, and then its members are out of reach too.
    pub(super) fn has_invisible_class(&self, value: &Value) -> bool {
        let class = value.ty.class_id().filter(|_| value.ty == value.declared).and_then(|id| self.lookup.header(id));
        class.is_some_and(|class| class.visibility == Visibility::Internal && !self.lookup.sees_internals(class.origin))
    }

    fn sees_protected(&self, owner: ClassId, dispatch: Option<&Value>) -> bool {
        let host = self.host_of_companion(owner);
        let companion = |class: ClassId| Some(class.nested(&self.lookup.header(class)?.companion?));
        self.scope.classes().flat_map(|class| std::iter::once(class).chain(companion(class))).any(|class| {
            let is_own_instance =
                |value: &Value| value.kind == ValueKind::Super || self.solver.as_instance_of(value.ty, class).is_some();
            host.is_some_and(|host| self.solver.is_subclass(class, host))
                || (self.solver.is_subclass(class, owner) && dispatch.is_none_or(is_own_instance))
        })
    }

    pub(super) fn check_classifier(&mut self, id: ClassId, span: Span) {
        self.record(span, super::Fact::Class(id));
        if !self.reader.is_visible(id) {
            self.error(span, OfUse::InvisibleReference, OnUse::Invisible(id.relative().into()));
        }
        self.check_class_markers(id, span);
    }

    /// Where a constant is needed, a property that is not a value's own must be `const`.
    pub(super) fn check_constant(&mut self, property: &Callable, span: Span) {
        let code = self.scope.enclosing.iter().find_map(|level| match level {
            Enclosing::Annotation => Some(OfUse::AnnotationArgumentMustBeConst),
            Enclosing::Constant => Some(OfUse::ConstValWithNonConstInitializer),
            _ => None,
        });
        let is_of_object = |owner| self.lookup.header(owner).is_some_and(|class| class.kind == ClassKind::Object);
        if let Some(code) = code.filter(|_| {
            !property.flags.contains(Flags::CONST)
                && property.receiver.is_none()
                && property.owner.is_none_or(is_of_object)
        }) {
            self.error(span, code, OnUse::NotConstant(property.name.into()));
        }
    }

    pub(super) fn check_import(&mut self, import: &Import) {
        match self.lookup.missing_segment(import) {
            Some(segment) => self.error(segment.span, OfUse::UnresolvedImport, OnUse::Undeclared(segment.name.into())),
            None if let Some(last) = import.path.last()
                && self.lookup.imports_only_invisible(self.reader.file, import) =>
            {
                self.error(last.span, OfUse::InvisibleReference, OnUse::Invisible(last.name.into()));
            }
            None => {
                self.outcome.plain_references += 1;
                self.check_imported_owners(import);
            }
        }
    }

    /// Checks the types that the reader has resolved since the last call.
    pub(super) fn check_written_types(&mut self) {
        let mut events = std::mem::take(&mut self.reader.events);
        for event in events.drain(..) {
            match event {
                TypeEvent::Unresolved(name) => {
                    self.error(name.span, OfUse::UnresolvedReference, OnUse::Undeclared(name.name.into()))
                }
                TypeEvent::Ambiguous(name) => {
                    self.error(name.span, OfUse::OverloadResolutionAmbiguity, OnUse::AmbiguousImport(name.name.into()));
                }
                TypeEvent::Classifier { span, id, arguments } => {
                    arguments.inspect(|count| self.check_arity(id, *count, span));
                    self.check_classifier(id, span);
                    self.note_type(span, Type::simple(id));
                    self.check_not_optional(id, span);
                    if let Some(alias) = self.lookup.alias(id) {
                        let warning = OfUse::MissingDependencyClassInTypealias;
                        self.check_outer_class_exists(alias.expanded, span, warning, Version::language(2, 4));
                    }
                }
                TypeEvent::Annotation { span, id } => self.check_classifier(id, span),
                TypeEvent::Applied { ty, spans } if ty.class_id().is_some_and(|id| self.lookup.alias(id).is_some()) => {
                    self.check_expansion_bounds(self.lookup.expand(ty), spans[0]);
                }
                TypeEvent::Applied { ty, spans } => self.check_bounds(ty, spans.into_iter(), OfUse::UpperBoundViolated),
            }
        }
        self.reader.events = events;
    }

    /// For the type after `is` or `as`, and a bound of a callable's type parameter, before the other checks.
    pub(super) fn check_outermost_bounds(&mut self, written: &TypeRef) {
        let TypeRefKind::Path(_) = written.kind else { return };
        let is_inside =
            |event: &TypeEvent| matches!(event, TypeEvent::Applied { spans, .. } if written.span.covers(spans[0]));
        let Some(last) = self.reader.events.iter().rposition(is_inside) else { return };
        let TypeEvent::Applied { ty, spans } = &self.reader.events[last] else { return };
        if ty.class_id().is_some_and(|id| self.lookup.alias(id).is_some()) {
            return;
        }
        let code = match self.lookup.view.settings.enforces(Version::language(2, 5)) {
            true => OfUse::UpperBoundViolatedInTypeOperatorOrParameterBoundsError,
            false => OfUse::UpperBoundViolatedInTypeOperatorOrParameterBoundsWarning,
        };
        self.check_bounds(*ty, spans.clone().into_iter(), code);
        self.reader.events.remove(last);
    }

    fn check_arity(&mut self, id: ClassId, count: usize, span: Span) {
        let class = self.lookup.header(id).map(|class| &class.type_params);
        let Some(params) = class.or_else(|| Some(&self.lookup.alias(id)?.type_params)) else { return };
        // Those of outer classes may come from the scope.
        let own = params.iter().filter(|decl| decl.param.owner == id.0).count();
        if !(own..=params.len()).contains(&count) {
            self.error(span, OfUse::WrongNumberOfTypeArguments, OnUse::OtherTypeParameters(id.relative().into()));
        }
    }

    fn check_expansion_bounds(&mut self, ty: Type, span: Span) {
        self.check_bounds(ty, std::iter::repeat(span), OfUse::UpperBoundViolatedInTypealiasExpansion);
        ty.any_child(&mut |child| {
            self.check_expansion_bounds(child, span);
            false
        });
    }

    fn check_bounds(&mut self, ty: Type, spans: impl Iterator<Item = Span>, code: OfUse) {
        let Some((class, shape)) = ty.as_class().and_then(|class| Some((class, self.solver.shape(class.id)?))) else {
            return;
        };
        let substitution = Substitution::new(&shape.params, &class.args);
        for ((decl, arg), span) in shape.params.iter().zip(&class.args).zip(spans) {
            let TypeArg::Type(Variance::Invariant, argument) = *arg else { continue };
            for bound in decl.bounds.iter().map(|bound| substitution.apply(*bound)) {
                if !self.solver.could_be_subtype(argument, bound) {
                    self.error(span, code, OnUse::NotSubtype(argument.into(), bound.into()));
                }
            }
        }
    }
}
