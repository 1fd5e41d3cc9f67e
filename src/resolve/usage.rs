//! Whether code may use a declaration: visibility, deprecation, opt-in, DSL markers and the bounds of type arguments.

use super::Resolver;
use super::scope::Enclosing;
use super::value::{Value, ValueKind};
use crate::class_id;
use crate::decl::{Annotations, Callable, ClassKind, DeprecationLevel, Flags, Modality, Visibility};
use crate::diagnostic::{Diagnostic, OfUse};
use crate::kotlin::Version;
use crate::name::ClassId;
use crate::project::Platform;
use crate::syntax::ast::{Import, Span};
use crate::types::{Substitution, Type, TypeArg, Variance};
use crate::view::View;
use crate::view::source::TypeEvent;

/// A platform's errors are recorded in every view, so that targets can share an outcome.
pub fn is_reported_in(code: Diagnostic, view: &View) -> bool {
    code != OfUse::JsNoRuntimeForbiddenAsCast.into() || view.platform == Some(Platform::Js)
}

impl Resolver<'_> {
    pub(super) fn is_visible(&self, callable: &Callable, dispatch: Option<&Value>) -> bool {
        match (callable.visibility, callable.owner) {
            (Visibility::Public, _) => true,
            (Visibility::Private, Some(owner)) => {
                let host = self
                    .lookup
                    .header(owner)
                    .filter(|class| class.flags.contains(Flags::COMPANION))
                    .and_then(|_| owner.outer());
                self.scope.classes().any(|class| class == owner || Some(class) == host)
            }
            (Visibility::Protected, Some(owner)) => {
                let is_neighbour = callable.flags.contains(Flags::JAVA) && callable.package == self.ast.package;
                is_neighbour || self.sees_protected(owner, dispatch)
            }
            _ => self.lookup.is_visible_from(self.reader.file, callable.visibility, callable.origin, &callable.package),
        }
    }

    fn sees_protected(&self, owner: ClassId, dispatch: Option<&Value>) -> bool {
        let host = self
            .lookup
            .header(owner)
            .filter(|class| class.flags.contains(Flags::COMPANION))
            .and_then(|_| owner.outer());
        self.scope.classes().any(|class| {
            let is_own_instance =
                |value: &Value| value.kind == ValueKind::Super || self.solver.as_instance_of(value.ty, class).is_some();
            host.is_some_and(|host| self.solver.is_subclass(class, host))
                || (self.solver.is_subclass(class, owner) && dispatch.is_none_or(is_own_instance))
        })
    }

    pub(super) fn check_callable(&mut self, callable: &Callable, span: Span) {
        self.check_markers(&callable.annotations, span, &|| callable.to_string());
        if let Some(owner) = callable.owner.and_then(|owner| self.lookup.class(owner)) {
            if callable.kind == crate::decl::CallableKind::Constructor {
                self.check_markers(&owner.class.annotations, span, &|| owner.class.id.relative().to_owned());
            } else {
                self.check_opt_in(&owner.class.annotations, span);
            }
        }
    }

    pub(super) fn check_classifier(&mut self, id: ClassId, span: Span) {
        self.record(span, super::Fact::Class(id));
        if !self.reader.is_visible(id) {
            self.error(span, OfUse::InvisibleReference, format!("`{}` is not visible here", id.relative()));
        }
        let class = self.lookup.header(id).map(|class| &class.annotations);
        if let Some(annotations) = class.or_else(|| Some(&self.lookup.alias(id)?.annotations)) {
            self.check_markers(annotations, span, &|| id.relative().to_owned());
        }
    }

    fn check_markers(&mut self, annotations: &Annotations, span: Span, subject: &dyn Fn() -> String) {
        if annotations.deprecation_at(self.lookup.view.settings.api_version) >= Some(DeprecationLevel::Error) {
            self.error(span, OfUse::DeprecationError, format!("`{}` is deprecated with an error", subject()));
        }
        self.check_opt_in(annotations, span);
    }

    fn check_opt_in(&mut self, annotations: &Annotations, span: Span) {
        for &marker in &annotations.classes {
            if self.lookup.class(marker).is_some_and(|info| info.class.flags.contains(Flags::REQUIRES_OPT_IN))
                && !self
                    .scope
                    .enclosing
                    .iter()
                    .any(|level| matches!(level, Enclosing::OptIn(accepted) if *accepted == marker))
                && !self.lookup.view.settings.opt_ins.contains(&marker.to_string())
            {
                self.error(span, OfUse::OptInUsageError, format!("this needs an opt-in to `{marker}`"));
            }
        }
    }

    /// An implicit receiver is out of reach if a closer one has the same DSL marker.
    pub(super) fn check_dsl_scope(&mut self, receiver: &Value, span: Span) {
        let closer: Vec<Value> = self.scope.receivers().take_while(|other| other.place != receiver.place).collect();
        if closer.is_empty() {
            return;
        }
        let markers = self.dsl_markers(receiver.ty);
        if !markers.is_empty()
            && closer.iter().any(|other| self.dsl_markers(other.ty).iter().any(|marker| markers.contains(marker)))
        {
            self.record(span, super::Fact::Broken);
            self.error(span, OfUse::DslScopeViolation, format!("the receiver `{}` must be explicit here", receiver.ty));
        }
    }

    fn dsl_markers(&self, ty: Type) -> Vec<ClassId> {
        let shapes = self.solver.class_types(ty).into_iter().filter_map(|ty| self.solver.shape(ty.class_id()?));
        let classes = shapes.flat_map(|shape| &shape.ancestors).filter_map(|(id, _)| self.lookup.class(*id));
        let annotations = classes.flat_map(|info| info.class.annotations.classes.iter().copied());
        annotations
            .filter(|id| self.lookup.class(*id).is_some_and(|info| info.class.flags.contains(Flags::DSL_MARKER)))
            .collect()
    }

    pub(super) fn check_possible_instance(&mut self, value: &Value, ty: Type) {
        let class = |ty: Type| {
            self.lookup.class(ty.class_id().filter(|_| !ty.is_bottom())?).filter(|info| !info.shape.is_incomplete)
        };
        let Some((own, tested)) = class(value.declared).zip(class(ty)) else { return };
        let are_related = own.shape.ancestor(tested.class.id).or(tested.shape.ancestor(own.class.id)).is_some();
        let may_meet = [own, tested].iter().all(|it| it.class.modality != Modality::Final)
            && [own, tested].iter().any(|it| it.class.kind == ClassKind::Interface);
        let share_null = value.declared.is_marked_nullable() && ty.is_marked_nullable();
        if !are_related
            && !may_meet
            && !share_null
            && self.lookup.view.settings.language_version >= Version::language(2, 4)
        {
            self.error(value.span, OfUse::ImpossibleIsCheckError, format!("a `{}` is never a `{ty}`", value.declared));
        }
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
            self.error(span, code, format!("`{}` is not a constant", property.name));
        }
    }

    /// A test or a cast needs a class that exists at run time.
    pub(super) fn check_runtime_type(&mut self, ty: Type, span: Span) {
        let class = ty.class_id().and_then(|id| self.lookup.class(id));
        if class.is_some_and(|info| info.class.annotations.classes.contains(&class_id!("kotlin.js/JsNoRuntime"))) {
            self.error(
                span,
                OfUse::JsNoRuntimeForbiddenAsCast,
                format!("`{ty}` does not exist at run time, so nothing can be tested for it"),
            );
        }
    }

    pub(super) fn check_import(&mut self, import: &Import) {
        match self.lookup.missing_segment(import) {
            Some(segment) => {
                self.error(segment.span, OfUse::UnresolvedImport, format!("`{}` is not declared", segment.name))
            }
            None if let Some(last) = import.path.last()
                && self.lookup.imports_only_invisible(self.reader.file, import) =>
            {
                self.error(last.span, OfUse::InvisibleReference, format!("`{}` is not visible here", last.name));
            }
            None => self.outcome.plain_references += 1,
        }
    }

    /// Checks the types that the reader has resolved since the last call.
    pub(super) fn check_written_types(&mut self) {
        let mut events = std::mem::take(&mut self.reader.events);
        for event in events.drain(..) {
            match event {
                TypeEvent::Unresolved(name) => {
                    self.error(name.span, OfUse::UnresolvedReference, format!("`{}` is not declared", name.name))
                }
                TypeEvent::Ambiguous(name) => {
                    self.error(
                        name.span,
                        OfUse::OverloadResolutionAmbiguity,
                        format!("several imports offer `{}`", name.name),
                    );
                }
                TypeEvent::Classifier { span, id } => self.check_classifier(id, span),
                TypeEvent::Applied { ty, spans } => self.check_bounds(ty, &spans),
            }
        }
        self.reader.events = events;
    }

    fn check_bounds(&mut self, ty: Type, spans: &[Span]) {
        let Some((class, shape)) = ty.as_class().and_then(|class| Some((class, self.solver.shape(class.id)?))) else {
            return;
        };
        let substitution = Substitution::new(&shape.params, &class.args);
        for ((decl, arg), span) in shape.params.iter().zip(&class.args).zip(spans) {
            let TypeArg::Type(Variance::Invariant, argument) = *arg else { continue };
            for bound in decl.bounds.iter().map(|bound| substitution.apply(*bound)) {
                if !self.solver.could_be_subtype(argument, bound) {
                    self.error(*span, OfUse::UpperBoundViolated, format!("`{argument}` is not a `{bound}`"));
                }
            }
        }
    }
}
