//! `is` and `as`: impossible, needless and erased ones. Follows `FirCastOperatorsChecker` and
//! `FirJsNoRuntimeUsageCheckers`. A type argument can be tested only if it follows from the value's known type.

use crate::class_id;
use crate::diagnostic::{OfUse, OnUse};
use crate::kotlin::Version;
use crate::resolve::Resolver;
use crate::resolve::value::Value;
use crate::syntax::ast::Span;
use crate::types::{Contents, Type};

impl Resolver<'_> {
    /// `span` is that of the written type, and `start` that of the test.
    pub(in crate::resolve) fn check_type_test(&mut self, value: &Value, ty: Type, start: Span, span: Span) {
        if self.is_erased(value.ty, ty) {
            let message = OnUse::ErasedArguments(ty.into(), value.ty.into());
            return self.error(span, OfUse::CannotCheckForErased, message);
        }
        let is_enforced = self.lookup.view.settings.enforces(Version::language(2, 4));
        for (own, is_error) in [(value.declared, is_enforced), (value.ty, false)] {
            if !self.are_disjoint(own, ty) {
                continue;
            }
            let code = match (self.can_be_null(value.ty) && self.can_be_null(ty), is_error) {
                (true, true) => OfUse::ImpossibleIsCheckRelyingOnNullError,
                (true, false) => OfUse::ImpossibleIsCheckRelyingOnNullWarning,
                (false, true) if is_js_value(own) => OfUse::ImpossibleIsCheckOfJsValue,
                (false, true) => OfUse::ImpossibleIsCheckError,
                (false, false) => OfUse::ImpossibleIsCheckWarning,
            };
            return self.error(start, code, OnUse::NeverInstance(own.into(), ty.into()));
        }
        if self.warns(OfUse::UselessIsCheck)
            && self.bounds(value.ty).and(self.bounds(ty)).is_some()
            && self.solver.could_be_subtype(value.ty.upper(), ty)
        {
            self.error(start, OfUse::UselessIsCheck, OnUse::AlwaysInstance(value.ty.into(), ty.into()));
        }
    }

    pub(in crate::resolve) fn check_cast(&mut self, value: &Value, ty: Type, is_safe: bool, span: Span) {
        let own = self.solver.resolved(value.ty);
        if !self.minds_warnings() || own.is_bottom() || self.bounds(own).and(self.bounds(ty)).is_none() {
            return;
        }
        let same = if is_safe { ty.nullable_like(own.upper()) } else { ty };
        if self.solver.could_be_subtype(own.upper(), same.lower()) && self.solver.could_be_subtype(same, own.upper()) {
            self.error(span, OfUse::UselessCast, OnUse::NeedlessCast(ty.into()));
        } else if self.are_disjoint(value.declared, ty) || self.are_disjoint(own, ty) {
            let code = match self.can_be_null(own) && self.can_be_null(ty) {
                _ if is_js_value(own) => OfUse::CastOfJsValueNeverSucceeds,
                true if is_safe => OfUse::SafeCastRelyingOnNull,
                true => OfUse::UnsafeCastRelyingOnNull,
                false if own.is_number() && ty.is_number() => OfUse::NumericCastNeverSucceedsButCanBeReplacedWithToCall,
                false => OfUse::CastNeverSucceeds,
            };
            self.error(span, code, OnUse::NeverInstance(own.into(), ty.into()));
        } else if self.is_erased(own, ty) {
            self.error(span, OfUse::UncheckedCast, OnUse::ErasedArguments(ty.into(), own.into()));
        }
    }

    fn are_disjoint(&self, left: Type, right: Type) -> bool {
        self.bounds(left).zip(self.bounds(right)).is_some_and(|(left, right)| left.excludes(&right))
    }

    /// Whether the target has type arguments that neither the run time nor the value's type can vouch for.
    fn is_erased(&mut self, own: Type, target: Type) -> bool {
        let (own, target) = (self.solver.not_null(self.solver.resolved(own)), target.with_nullable(false));
        let Some(class) = target.as_class().filter(|class| !class.id.is_local()) else { return false };
        if class.args.iter().all(|arg| arg.ty().is_none())
            || own.contains(Contents::VARIABLE)
            || self.bounds(own).and(self.bounds(target)).is_none()
            || self.solver.could_be_subtype(own, target)
        {
            return false;
        }
        let known = self.with_inferred_arguments(Type::simple(class.id), own);
        !self.solver.could_be_subtype(known, target)
    }

    /// A test, a cast, a class literal and a reified argument need a class that exists at run time.
    pub(in crate::resolve) fn check_runtime_type(&mut self, ty: Type, span: Span, code: OfUse) {
        let class = ty.class_id().and_then(|id| self.lookup.header(id));
        if class.is_some_and(|class| class.annotations.classes.contains(&class_id!("kotlin.js/JsNoRuntime"))) {
            self.error(span, code, OnUse::AbsentAtRunTime(ty.into()));
        }
    }
}

/// Wasm lets these be cast to anything.
fn is_js_value(ty: Type) -> bool {
    ty.class_id().is_some_and(|id| id == class_id!("kotlin.js/JsAny") || id == class_id!("kotlin.js/JsReference"))
}
