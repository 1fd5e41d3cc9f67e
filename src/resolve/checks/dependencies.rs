//! Classes that a dependency mentions and the code cannot see. Follows `FirMissingDependencyClassChecker` and
//! `FirMissingDependencySupertypeInQualifiedAccessExpressionsChecker`.

use crate::class_id;
use crate::decl::{Callable, CallableKind};
use crate::diagnostic::OfUse;
use crate::kotlin::Version;
use crate::name::ClassId;
use crate::resolve::Resolver;
use crate::resolve::call::Candidate;
use crate::syntax::ast::Span;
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
        self.error(span, code, format!("this needs `{missing}`, which is not among the dependencies"));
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

    pub(in crate::resolve) fn check_supertypes_exist(&mut self, class: ClassId, span: Span, code: OfUse) {
        if class != class_id!("kotlin/Any")
            && let Some(missing) = self.lookup.missing_supertypes(class).next()
        {
            let class = class.display_name();
            self.error(span, code, format!("`{class}` extends `{missing}`, which is not among the dependencies"));
        }
    }
}
