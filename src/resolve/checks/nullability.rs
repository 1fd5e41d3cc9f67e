//! Guards and conversions that a Java platform type justifies, and a common type does not. Follows
//! `FirUnnecessarySafeCallChecker` and its siblings, and `RedundantCallOfConversionMethodChecker`.

use crate::decl::Callable;
use crate::diagnostic::{OfUse, OnUse};
use crate::name;
use crate::resolve::Resolver;
use crate::resolve::call::Candidate;
use crate::resolve::value::ValueKind;
use crate::syntax::ast::Span;
use crate::types::Type;

impl Resolver<'_> {
    /// Unlike in the checks for errors, a platform type can.
    pub(super) fn can_be_null(&self, ty: Type) -> bool {
        self.solver.is_nullable(self.solver.resolved(ty).upper())
    }

    /// `code` is the warning if a value that is guarded against null cannot be null.
    pub(in crate::resolve) fn check_nullable(&mut self, ty: Type, span: Span, code: OfUse) {
        if self.warns(code) && self.bounds(ty).is_some() && !self.can_be_null(ty) {
            self.error(span, code, OnUse::NeverNull(self.solver.resolved(ty).into()));
        }
    }

    pub(super) fn check_needless_call(&mut self, candidate: &Candidate, callable: &Callable, span: Span) {
        match (candidate.dispatch, candidate.receiver) {
            (Some(value), None) if value.kind != ValueKind::Integer => {
                let ty = self.solver.resolved(value.ty);
                // The compiler exempts commonized C numbers, which our types do not tell from others.
                let is_number = || ty.is_number() && !self.lookup.has_package(name!("kotlinx.cinterop"));
                if (ty == Type::string() || ty == Type::char() || is_number())
                    && callable.name.strip_prefix("to") == ty.class_id().map(|id| id.relative())
                {
                    self.error(span, OfUse::RedundantCallOfConversionMethod, OnUse::NeedlessConversion(ty.into()));
                }
            }
            (None, Some(value))
                if matches!(callable.name.as_str(), "orEmpty" | "isNullOrBlank" | "isNullOrEmpty")
                    && (callable.package == "kotlin.text"
                        || (callable.name == "orEmpty" && callable.package.starts_with("kotlin.")))
                    && !matches!(value.kind, ValueKind::Implicit(_)) =>
            {
                self.check_nullable(value.ty, span, OfUse::UselessCallOnNotNull);
            }
            _ => {}
        }
    }
}
