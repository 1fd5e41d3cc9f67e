//! When two callables have one signature: an override and its base, an `actual` and its `expect`, or twins. Follows
//! `FirStandardOverrideChecker`: receivers, parameters and bounds must be equal once the type parameters are matched by
//! position. The return type does not count.

use crate::decl::Callable;
use crate::types::{Substitution, Type, TypeArg, TypeKind};

/// Compares receivers and parameters after each side's substitution. Names of type parameters do not count.
pub fn same_signature(
    left: &Callable,
    left_bindings: &Substitution,
    right: &Callable,
    right_bindings: &Substitution,
) -> bool {
    if left.kind != right.kind
        || left.params.len() != right.params.len()
        || left.receiver.is_some() != right.receiver.is_some()
        || left.contexts.len() != right.contexts.len()
        || left.type_params.len() != right.type_params.len()
    {
        return false;
    }
    let mut renamed = right_bindings.clone();
    for (own, other) in left.type_params.iter().zip(&right.type_params) {
        renamed.bind(other.param, Type::param(own.param));
    }
    let matches = |own: Type, other: Type| same_type(left_bindings.apply(own), renamed.apply(other));
    let effective = |bounds: &[Type]| -> Vec<Type> {
        bounds.iter().copied().filter(|bound| bound.upper() != Type::nullable_any()).collect()
    };
    left.receiver.zip(right.receiver).is_none_or(|(own, other)| matches(own, other))
        && left.contexts.iter().zip(&right.contexts).all(|(own, other)| matches(*own, *other))
        && left.params.iter().zip(&right.params).all(|(own, other)| {
            match own.vararg_element.zip(other.vararg_element) {
                Some((own, other)) => matches(own, other),
                None => matches(own.ty, other.ty),
            }
        })
        && left.type_params.iter().zip(&right.type_params).all(|(own, other)| {
            let (own, other) = (effective(&own.bounds), effective(&other.bounds));
            own.len() == other.len()
                && own.iter().all(|bound| other.iter().any(|candidate| matches(*bound, *candidate)))
        })
}

pub fn is_equivalent(left: &Callable, right: &Callable) -> bool {
    same_signature(left, &Substitution::default(), right, &Substitution::default())
}

/// A flexible type matches each type between its bounds.
fn same_type(left: Type, right: Type) -> bool {
    if left == right {
        return true;
    }
    match (left.kind(), right.kind()) {
        (TypeKind::Unknown(_), _) | (_, TypeKind::Unknown(_)) => true,
        (TypeKind::Flexible { lower, upper }, _) => {
            let plain = |ty: Type| match ty.kind() {
                TypeKind::DefinitelyNotNull(inner) => *inner,
                _ => ty.with_nullable(false),
            };
            let is_boxed = lower.is_number() && right == *lower;
            !is_boxed && [lower, upper].into_iter().any(|bound| same_type(plain(*bound), plain(right.lower())))
        }
        (_, TypeKind::Flexible { .. }) => same_type(right, left),
        (TypeKind::Class(own), TypeKind::Class(other)) => {
            own.id == other.id
                && left.is_marked_nullable() == right.is_marked_nullable()
                && own.args.iter().zip(&other.args).all(|pair| match pair {
                    (TypeArg::Type(own_variance, own), TypeArg::Type(variance, other)) => {
                        let is_flexible = own.lower() != *own || other.lower() != *other;
                        (own_variance == variance || is_flexible) && same_argument(*own, *other)
                    }
                    (TypeArg::Star, TypeArg::Star) => true,
                    (TypeArg::Star, TypeArg::Type(_, ty)) | (TypeArg::Type(_, ty), TypeArg::Star) => {
                        ty.upper() == Type::nullable_any()
                    }
                })
        }
        _ => false,
    }
}

/// In an argument a number is always boxed.
fn same_argument(left: Type, right: Type) -> bool {
    left.lower() == right.lower() || same_type(left, right)
}

/// An override or an `actual` has the default values of what it stands for.
pub fn with_defaults_of(callable: &Callable, base: &Callable) -> Option<Callable> {
    let gains = callable.params.iter().zip(&base.params).any(|(own, base)| base.has_default && !own.has_default);
    gains.then(|| {
        let mut merged = callable.clone();
        merged.params.iter_mut().zip(&base.params).for_each(|(own, base)| own.has_default |= base.has_default);
        merged
    })
}
