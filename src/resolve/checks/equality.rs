//! Comparisons that can never hold. Follows `FirEqualityCompatibilityChecker`. Types without a common value give an
//! error or a warning, depending on whether they are enums, built-in or value classes.

use super::compatibility::Bounds;
use crate::diagnostic::{OfUse, OnUse};
use crate::resolve::Resolver;
use crate::resolve::conditions::Comparison;
use crate::resolve::value::Value;
use crate::types::{Type, TypeKind};

impl Resolver<'_> {
    pub(in crate::resolve) fn check_comparison(&mut self, kind: Comparison, left: &Value, right: &Value) {
        let span = if kind == Comparison::Branch { right.span } else { left.span };
        for (value, other) in [(left, right), (right, left)] {
            if other.ty == Type::null() {
                let in_when = kind == Comparison::Branch;
                let code = if in_when { OfUse::SenselessNullInWhen } else { OfUse::SenselessComparison };
                return self.check_nullable(value.ty, span, code);
            }
        }
        for (own, other, is_smart_cast) in [(left.declared, right.declared, false), (left.ty, right.ty, true)] {
            if (own != other || kind == Comparison::Identity)
                && (!is_smart_cast || self.minds_warnings())
                && let Some((left, right)) = self.bounds(own).zip(self.bounds(other))
                && let Some(code) = self.comparison_fault(kind, &left, &right, is_smart_cast)
            {
                let message = match code {
                    OfUse::DeprecatedIdentityEquals
                    | OfUse::ImplicitBoxingInIdentityEquals
                    | OfUse::ForbiddenIdentityEqualsWarning
                    | OfUse::ForbiddenIdentityEquals => OnUse::NoIdentity(own.into(), other.into()),
                    _ => OnUse::NeverEqual(own.into(), other.into()),
                };
                return self.error(span, code, message);
            }
        }
    }

    fn comparison_fault(&self, kind: Comparison, left: &Bounds, right: &Bounds, is_smart_cast: bool) -> Option<OfUse> {
        let either = |test: &dyn Fn(&Bounds) -> bool| test(left) || test(right);
        let are_nullable = !either(&|it| !it.ty.upper().is_marked_nullable());
        let lacks_identity = kind == Comparison::Identity && either(&|it| it.is_value());
        let is_checked = match kind {
            Comparison::Identity => !are_nullable,
            _ => either(&|it| it.is_value() || it.is_enum() || it.any(|info| info.shape.own_type() == Type::string())),
        };
        if !(lacks_identity || (is_checked && left.excludes(right))) {
            return None;
        }
        // What the old front end let pass is only a warning.
        let may_overlap = !either(&|it| !self.can_have_subtypes(it.ty.lower().with_nullable(false)));
        let has_enum = either(&|it| it.is_enum());
        let is_lenient =
            is_smart_cast || (may_overlap && (!has_enum || are_nullable || either(&|it| it.ty.class_id().is_none())));
        let pick = |warning, error| Some(if is_lenient { warning } else { error });
        if lacks_identity {
            return identity_warning(left, right)
                .or(pick(OfUse::ForbiddenIdentityEqualsWarning, OfUse::ForbiddenIdentityEquals));
        }
        match kind {
            _ if may_overlap && has_enum && either(&|it| matches!(it.ty.kind(), TypeKind::Intersection(_))) => {
                Some(OfUse::IncompatibleEnumComparison)
            }
            _ if may_overlap && has_enum => {
                pick(OfUse::IncompatibleEnumComparison, OfUse::IncompatibleEnumComparisonError)
            }
            Comparison::Branch => pick(OfUse::IncompatibleTypesWarning, OfUse::IncompatibleTypes),
            _ => pick(OfUse::EqualityNotApplicableWarning, OfUse::EqualityNotApplicable),
        }
    }
}

/// `===` on a primitive is let pass if the other side could hold it.
fn identity_warning(left: &Bounds, right: &Bounds) -> Option<OfUse> {
    let is_unboxed = |it: &Bounds| it.is_primitive() && !it.ty.upper().is_marked_nullable();
    let is_boxed_into = |own: &Bounds, other: &Bounds| is_unboxed(own) && own.is_below(other);
    if is_unboxed(left) && is_unboxed(right) && left.ty == right.ty {
        Some(OfUse::DeprecatedIdentityEquals)
    } else if is_boxed_into(left, right) || is_boxed_into(right, left) {
        Some(OfUse::ImplicitBoxingInIdentityEquals)
    } else {
        let are_related = left.is_below(right) || right.is_below(left);
        (are_related && (left.is_primitive() || right.is_primitive())).then_some(OfUse::ForbiddenIdentityEqualsWarning)
    }
}
