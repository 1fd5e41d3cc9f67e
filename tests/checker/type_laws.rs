//! The laws of subtyping, joins and approximation, on random types over a small hierarchy.

use std::collections::HashMap;
use std::sync::LazyLock;

use kmp_sepcheck::decl::TypeParamDecl;
use kmp_sepcheck::name::ClassId;
use kmp_sepcheck::types::{ClassShape, Hierarchy, Solver, Type, TypeArg, TypeParam, Variance};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// Each class with the variance of its parameter, if it has one, and all its superclasses.
const CLASSES: [(&str, Option<Variance>, &[&str]); 8] = [
    ("Named", None, &[]),
    ("Animal", None, &[]),
    ("Cat", None, &["Animal", "Named"]),
    ("Dog", None, &["Animal", "Named"]),
    ("Source", Some(Variance::Out), &[]),
    ("Sink", Some(Variance::In), &[]),
    ("Cell", Some(Variance::Invariant), &["Source", "Sink"]),
    ("Queue", Some(Variance::Invariant), &["Source"]),
];

struct Classes(HashMap<ClassId, ClassShape>);

static HIERARCHY: LazyLock<Classes> = LazyLock::new(|| {
    let any = ClassId::new("kotlin", "Any");
    let shape = |(name, variance, supertypes): (&str, Option<Variance>, &[&str])| {
        let param = TypeParam { owner: id(name).0, name: "T".into() };
        let params = Vec::from_iter(variance.map(|variance| TypeParamDecl {
            param,
            variance,
            reified: false,
            bounds: Vec::new(),
        }));
        let applied = |class: &&str| (id(class), Type::generic(id(class), variance.map(|_| Type::param(param))));
        let ancestors = [name].iter().chain(supertypes).map(applied).chain([(any, Type::any())]).collect();
        (id(name), ClassShape { params, ancestors, is_incomplete: false })
    };
    let top = ClassShape { params: Vec::new(), ancestors: vec![(any, Type::any())], is_incomplete: false };
    Classes(CLASSES.map(shape).into_iter().chain([(any, top)]).collect())
});

impl Hierarchy<'static> for Classes {
    fn shape(&self, id: ClassId) -> Option<&'static ClassShape> {
        HIERARCHY.0.get(&id)
    }
}

fn id(name: &str) -> ClassId {
    ClassId::new("zoo", name)
}

fn solver() -> Solver<'static> {
    Solver::new(&*HIERARCHY)
}

fn types() -> impl Strategy<Value = Type> {
    let plain = ["Named", "Animal", "Cat", "Dog"].map(|name| Type::simple(id(name)));
    let leaves = select([&plain[..], &[Type::any(), Type::nothing()]].concat());
    let nullable = |inner: BoxedStrategy<Type>| {
        (inner, prop::bool::weighted(0.2)).prop_map(|(ty, nullable)| ty.with_nullable(nullable))
    };
    nullable(leaves.boxed()).prop_recursive(3, 8, 1, move |inner| {
        let applied = (select(&CLASSES[4..]), inner, 0..5).prop_map(|((name, variance, _), argument, projection)| {
            let argument = match (projection, variance) {
                (0, _) => TypeArg::Star,
                (1, Some(Variance::Invariant)) => TypeArg::Type(Variance::Out, argument),
                (2, Some(Variance::Invariant)) => TypeArg::Type(Variance::In, argument),
                _ => TypeArg::invariant(argument),
            };
            Type::class(id(name), [argument])
        });
        nullable(applied.boxed())
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_type_lies_between_nothing_and_nullable_any(ty in types()) {
        let mut solver = solver();
        prop_assert!(solver.is_subtype(Type::nothing(), ty) && solver.is_subtype(ty, ty.with_nullable(true)));
        prop_assert_eq!(solver.is_subtype(ty, Type::any()), !ty.is_marked_nullable());
    }

    #[test]
    fn subtyping_is_transitive(low in types(), first in types(), second in types()) {
        let mut solver = solver();
        let mut above = |left, right| {
            let joined = solver.join(&[left, right]);
            solver.without_captured(joined)
        };
        let middle = above(low, first);
        let high = above(middle, second);
        prop_assert!(solver.is_subtype(low, high), "{low} <: {middle} <: {high}");
    }

    #[test]
    fn a_join_is_above_its_operands(left in types(), right in types()) {
        let mut solver = solver();
        let joined = solver.join(&[left, right]);
        prop_assert!(solver.is_subtype(left, joined) && solver.is_subtype(right, joined), "{left}, {right}: {joined}");
    }

    #[test]
    fn an_intersection_is_below_its_operands(left in types(), right in types()) {
        let mut solver = solver();
        let both = solver.intersect(&[left, right]);
        prop_assert!(solver.is_subtype(both, left) && solver.is_subtype(both, right), "{left}, {right}: {both}");
    }

    #[test]
    fn approximation_only_widens(left in types(), right in types()) {
        let mut solver = solver();
        let captured = [left, right].map(|ty| solver.capture(ty));
        let joined = solver.join(&captured);
        let declared = solver.approximate_public(joined, &|_| false);
        prop_assert!(solver.is_subtype(left, declared) && solver.is_subtype(right, declared), "{left}, {right}: {declared}");
    }

    #[test]
    fn inference_finds_a_type_that_meets_the_constraints(left in types(), right in types()) {
        let mut solver = solver();
        let variable = solver.fresh_variable(false);
        prop_assert!(solver.is_subtype(left, variable) && solver.is_subtype(right, variable));
        solver.fix(0, 0);
        let chosen = solver.resolved(variable);
        prop_assert!(solver.is_subtype(left, chosen) && solver.is_subtype(right, chosen), "{left}, {right}: {chosen}");
    }
}
