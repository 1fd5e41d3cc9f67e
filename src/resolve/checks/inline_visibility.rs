//! What the body of a public inline function may use. Follows `FirInlineDeclarationChecker.InlineFunctionBodyContext`.
//! Its body is copied into other modules, so it may use only what they can see, or what is `@PublishedApi`.

use crate::class_id;
use crate::decl::{Annotations, Callable, CallableKind, Flags, Visibility};
use crate::diagnostic::{OfUse, OnUse};
use crate::kotlin::Version;
use crate::name::ClassId;
use crate::resolve::Resolver;
use crate::syntax::ast::Span;
use crate::view::SourceDecl;

impl Resolver<'_> {
    /// Enters the body of an inline function or accessor.
    pub(in crate::resolve) fn enter_inline_body(&mut self, callable: &Callable) {
        self.scope.inline_function = SourceDecl::of(callable.origin).map(|source| source.decl);
        if callable.visibility != Visibility::Local && !callable.owner.is_some_and(|owner| owner.is_local()) {
            self.scope.inlined_for = self.audience(callable);
        }
    }

    pub(in crate::resolve) fn check_inline_access(&mut self, callable: &Callable, span: Span) {
        let Some(own) = self.scope.inlined_for.filter(|_| !self.is_in_annotation()) else { return };
        let (code, message): (_, fn(_) -> _) = match self.audience(callable) {
            None if callable.flags.contains(Flags::INLINE) => {
                (OfUse::NonPublicInlineCallFromPublicInline, OnUse::NotPublicInInline)
            }
            None => (OfUse::NonPublicCallFromPublicInline, OnUse::NotPublicInInline),
            Some(Visibility::Protected) if own == Visibility::Public && callable.kind != CallableKind::Constructor => {
                // An object in the body may use what it inherits.
                if self.scope.classes().any(|class| class.is_local()) {
                    return;
                }
                (OfUse::ProtectedCallFromPublicInlineError, OnUse::ProtectedInInline)
            }
            Some(_) => return,
        };
        self.error(span, code, message(callable.into()));
    }

    pub(in crate::resolve) fn check_inline_object(&mut self, object: ClassId, span: Span) {
        if self.scope.inlined_for.is_some() && !self.is_in_annotation() && self.class_audience(Some(object)).is_none() {
            let message = OnUse::NotPublicInInline(object.relative().into());
            let code = match self.lookup.view.settings.enforces(Version::language(2, 4)) {
                true => OfUse::LessVisibleTypeAccessInInlineError,
                false => OfUse::LessVisibleTypeAccessInInlineWarning,
            };
            self.error(span, code, message);
        }
    }

    /// `Public` or `Protected` if other modules can reach the callable's code, and else nothing.
    fn audience(&self, callable: &Callable) -> Option<Visibility> {
        if callable.owner.is_some_and(|owner| owner.is_local()) {
            return Some(Visibility::Public);
        }
        narrowed(self.class_audience(callable.owner)?, callable.visibility, &callable.annotations)
    }

    fn class_audience(&self, class: Option<ClassId>) -> Option<Visibility> {
        let mut classes = std::iter::successors(class, |id| id.outer()).filter_map(|id| self.lookup.header(id));
        classes.try_fold(Visibility::Public, |widest, class| narrowed(widest, class.visibility, &class.annotations))
    }
}

fn narrowed(widest: Visibility, own: Visibility, annotations: &Annotations) -> Option<Visibility> {
    match own {
        Visibility::Internal if annotations.classes.contains(&class_id!("kotlin/PublishedApi")) => Some(widest),
        Visibility::Internal | Visibility::Private => None,
        Visibility::Protected => Some(own),
        Visibility::Public | Visibility::Package | Visibility::Local => Some(widest),
    }
}
