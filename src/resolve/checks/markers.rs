//! Deprecation and opt-in. Follows `FirDeprecationChecker` and `FirOptInUsageBaseChecker`. Each use of a marked
//! declaration is reported at the marker's level, unless the code around it has opted in.

use crate::class_id;
use crate::decl::{Annotations, Callable, CallableKind, DeprecationLevel, Flags};
use crate::diagnostic::{Diagnostic, OfUse, OnUse, Quoted};
use crate::kotlin::{Feature, Version};
use crate::name::ClassId;
use crate::resolve::scope::Enclosing;
use crate::resolve::{Fact, Resolver};
use crate::syntax::ast::{Expr, ExprKind, Import, Span};
use crate::types::Type;

pub(super) const USAGE: [OfUse; 2] = [OfUse::OptInUsage, OfUse::OptInUsageError];

impl<'a> Resolver<'a> {
    pub(in crate::resolve) fn check_callable(&mut self, callable: &Callable, is_target: bool, span: Span) {
        if !(is_target && callable.flags.contains(Flags::DEPRECATED_GETTER)) {
            self.check_deprecation(&callable.annotations, span, false, &|| callable.into());
        }
        self.check_opt_in(&callable.annotations, span);
        if callable.kind == CallableKind::Constructor
            && let Some(class) = callable.owner.and_then(|owner| self.lookup.header(owner))
        {
            self.check_deprecation(&class.annotations, span, false, &|| class.id.relative().into());
        }
        callable.annotations.aliases.iter().for_each(|alias| self.check_alias_opt_in(*alias, span));
        if let Some(alias) = self.inferred_alias(callable) {
            self.suspect_alias_opt_in(alias, span);
        }
        if self.inferring.is_some()
            && let Some(missing) = callable.annotations.of_expansion.iter().find(|id| self.lookup.is_missing(**id))
        {
            self.suspect(span, self.missing_annotation_code(), OnUse::MissingClass((*missing).into()));
        }
        let types = callable.params.iter().map(|param| param.ty).chain(callable.receiver).chain(callable.returns);
        types.for_each(|ty| self.check_type_opt_in(ty, span));
    }

    /// An import of a member uses the classes around it.
    pub(in crate::resolve) fn check_imported_owners(&mut self, import: &Import) {
        let Some(first) = import.path.first() else { return };
        let checks_outer = self.lookup.view.settings.enforces(Version::language(2, 5));
        let owners = std::iter::successors(self.lookup.import_owner(import), |id| id.outer().filter(|_| checks_outer));
        let is_used = !self.has_feature(Feature::ImportsIgnoreDeprecation);
        let itself = is_used.then(|| self.lookup.imported_top_level_class(import)).flatten();
        for class in owners.chain(itself).filter_map(|id| self.lookup.header(id)) {
            self.check_deprecation(&class.annotations, first.span, false, &|| class.id.relative().into());
        }
    }

    pub(in crate::resolve) fn check_alias_opt_in(&mut self, id: ClassId, span: Span) {
        self.lookup.alias(id).inspect(|alias| self.check_opt_in(&alias.annotations, span));
    }

    /// A type may have kept the alias through inference, which we do not follow.
    pub(in crate::resolve) fn suspect_alias_opt_in(&mut self, id: ClassId, span: Span) {
        self.suspecting(|this| this.check_alias_opt_in(id, span));
    }

    /// A library's alias that the result of a call, of those from this site on, can have given to the type.
    pub(in crate::resolve) fn alias_within(&self, ty: Type, first_site: usize) -> Option<ClassId> {
        if !self.lookup.view.reads_metadata {
            return None;
        }
        let callees = self.outcome.sites[first_site..].iter().filter_map(|site| site.fact.callee());
        let mut aliases = callees.filter_map(|callee| result_alias(callee).or_else(|| self.inferred_alias(callee)));
        aliases.find(|id| {
            let alias = self.lookup.alias(*id).filter(|it| !it.annotations.classes.is_empty());
            alias
                .and_then(|it| self.lookup.expand(it.expanded).class_id())
                .is_some_and(|class| mentions_class(ty, class))
        })
    }

    /// The alias that a variable's type keeps from the initializer, which has just been resolved.
    pub(in crate::resolve) fn alias_of_value(&self, initializer: &Expr) -> Option<ClassId> {
        let name = match &initializer.kind {
            ExprKind::Call(call) => call.callee.name.span,
            ExprKind::Name(access) => access.name.span,
            _ => return None,
        };
        let Fact::Call { callee, .. } = &self.outcome.sites.last().filter(|site| site.span == name)?.fact else {
            return None;
        };
        result_alias(callee)
    }

    pub(in crate::resolve) fn check_class_markers(&mut self, id: ClassId, span: Span) {
        let alias = self.lookup.alias(id);
        if let Some(alias) = alias {
            self.check_deprecation(&alias.annotations, span, false, &|| id.relative().into());
            self.check_opt_in(&alias.annotations, span);
        }
        let named = alias.map_or(Some(id), |alias| self.lookup.expand(alias.expanded).class_id());
        let Some(class) = named.and_then(|id| self.lookup.header(id)) else { return };
        self.check_deprecation(&class.annotations, span, alias.is_some(), &|| class.id.relative().into());
        self.class_markers(class.id).for_each(|marker| self.require_opt_in(marker, span, USAGE));
    }

    fn check_deprecation(&mut self, marks: &Annotations, span: Span, is_aliased: bool, subject: &dyn Fn() -> Quoted) {
        match marks.deprecation_at(self.lookup.view.settings.api_version) {
            None => {}
            Some(DeprecationLevel::Warning) => {
                let code = if is_aliased { OfUse::TypealiasExpansionDeprecation } else { OfUse::Deprecation };
                if self.warns(code) {
                    self.error(span, code, OnUse::Deprecated(subject()));
                }
            }
            Some(_) => {
                let code = if is_aliased { OfUse::TypealiasExpansionDeprecationError } else { OfUse::DeprecationError };
                self.error(span, code, OnUse::DeprecatedWithError(subject()));
            }
        }
    }

    /// A declaration needs the opt-ins of the classes in its signature.
    pub(in crate::resolve) fn check_type_opt_in(&mut self, ty: Type, span: Span) {
        if self.mentions(ty).needs_opt_in {
            let markers = ty.class_id().map(|id| self.class_markers(id));
            markers.into_iter().flatten().for_each(|marker| self.require_opt_in(marker, span, USAGE));
            ty.any_child(&mut |child| {
                self.check_type_opt_in(child, span);
                false
            });
        }
    }

    fn check_opt_in(&mut self, annotations: &Annotations, span: Span) {
        annotations.classes.iter().for_each(|annotation| self.require_opt_in(*annotation, span, USAGE));
    }

    /// The opt-in markers of a class and of those around it.
    pub(super) fn class_markers(&self, id: ClassId) -> impl Iterator<Item = ClassId> + use<'a> {
        let lookup = self.lookup;
        let classes = std::iter::successors(Some(id), |id| id.outer()).filter_map(|id| lookup.header(id));
        let annotations = classes.flat_map(|class| class.annotations.classes.iter().copied());
        annotations.filter(move |id| lookup.header(*id).is_some_and(|class| is_marker(&class.annotations)))
    }

    /// Reports the one of a warning and an error that the marker's level asks for.
    pub(in crate::resolve) fn require_opt_in(
        &mut self,
        marker: ClassId,
        span: Span,
        [warning, error]: [impl Into<Diagnostic> + Copy; 2],
    ) {
        let Some(class) = self.lookup.header(marker).filter(|class| is_marker(&class.annotations)) else { return };
        let is_error = class.flags.contains(Flags::REQUIRES_OPT_IN);
        let accepts = |level: &Enclosing| matches!(level, Enclosing::OptIn(accepted) if *accepted == marker);
        if (is_error || self.warns(warning))
            && !self.scope.enclosing.iter().any(accepts)
            && !self.lookup.view.settings.opt_ins.contains(&marker.to_string())
        {
            let code = if is_error { error } else { warning };
            self.error(span, code, OnUse::NeedsOptIn(marker.into()));
        }
    }
}

fn is_marker(annotations: &Annotations) -> bool {
    annotations.classes.contains(&class_id!("kotlin/RequiresOptIn"))
}

fn result_alias(callee: &Callable) -> Option<ClassId> {
    callee.annotations.aliases.first().copied().filter(|_| callee.flags.contains(Flags::RETURNS_ALIAS))
}

fn mentions_class(ty: Type, class: ClassId) -> bool {
    ty.class_id() == Some(class) || ty.any_child(&mut |child| mentions_class(child, class))
}
