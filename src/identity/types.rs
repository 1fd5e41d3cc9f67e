//! Whether two types whose aliases are expanded are the same.

use crate::decl::jvm;
use crate::name::ClassId;
use crate::types::{ClassType, Contents, Type, TypeArg, TypeKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// The type of a value.
    Value,
    /// A member and its `actual` may inherit their type parameters from different classes, and Java writes variance
    /// at each use.
    Signature,
}

pub fn agree(left: Type, right: Type, precision: Precision) -> bool {
    if left == right {
        return true;
    }
    // A platform type leaves nullability, mutability and variance open.
    let is_open = |ty: Type| matches!(ty.kind(), TypeKind::Flexible { .. });
    let is_open = is_open(left) || is_open(right);
    let plain = |ty: Type| match ty.lower().kind() {
        TypeKind::DefinitelyNotNull(inner) if is_open || precision == Precision::Signature => *inner,
        _ => ty.lower(),
    };
    let (left, right) = (plain(left), plain(right));
    let marks_agree = is_open || left.is_marked_nullable() == right.is_marked_nullable();
    match (left.kind(), right.kind()) {
        (TypeKind::Class(own), TypeKind::Class(other)) => marks_agree && classes_agree(own, other, is_open, precision),
        (TypeKind::Param(own), TypeKind::Param(other)) => {
            marks_agree && (precision == Precision::Signature || own.name == other.name)
        }
        (TypeKind::DefinitelyNotNull(own), TypeKind::DefinitelyNotNull(other)) => agree(*own, *other, precision),
        (TypeKind::Intersection(own), TypeKind::Intersection(other)) => {
            let loosen = |ty: Type| if is_open { ty.with_nullable(false) } else { ty };
            let has = |part: &Type| other.iter().any(|it| agree(loosen(*part), loosen(*it), precision));
            own.len() == other.len() && own.iter().all(has)
        }
        (own, other) => own == other || (is_nameless(own) && is_nameless(other)),
    }
}

fn classes_agree(left: &ClassType, right: &ClassType, is_open: bool, precision: Precision) -> bool {
    let erased = |id: ClassId| jvm::java_class(id).filter(|_| is_open).unwrap_or(id);
    let arguments_agree = |pair: (&TypeArg, &TypeArg)| match pair {
        (TypeArg::Type(own_variance, own), TypeArg::Type(variance, other)) => {
            let is_open = is_open || own.contains(Contents::FLEXIBLE) || other.contains(Contents::FLEXIBLE);
            (own_variance == variance || is_open || precision == Precision::Signature) && agree(*own, *other, precision)
        }
        (own, other) => own == other,
    };
    erased(left.id) == erased(right.id)
        && left.args.len() == right.args.len()
        && left.args.iter().zip(&right.args).all(arguments_agree)
}

/// What inference leaves behind has no identity across views.
fn is_nameless(kind: &TypeKind) -> bool {
    matches!(kind, TypeKind::Captured { .. } | TypeKind::Variable(_) | TypeKind::IntegerLiteral(_))
}
