//! Whether a common class pairs with the platform's. Of two compiled classes, `AbstractExpectActualChecker` only has
//! `AbstractExpectActualMatcher` find exactly one platform member for each common one, used or not.

use std::sync::Arc;

use itertools::Itertools;

use super::outline::{is_paired, mentions, outline};
use crate::decl::{Callable, CallableKind, Class, ClassKind, Flags, Modality, Origin, TypeParamDecl, Visibility};
use crate::kotlin::Rule;
use crate::name::{ClassId, Name};
use crate::types::{Contents, Solver, Substitution, Type, TypeArg};
use crate::view::{ClassInfo, ClassKey, Db, Lookup, Member};
use crate::{class_id, name};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The platform's class has no member of that name.
    Missing(Arc<Callable>),
    MissingNested(ClassId),
    /// The platform's class does not even extend `Any`, which has this member.
    WithoutAny(Arc<Callable>),
    /// With the platform's member that comes closest.
    Mismatch(Arc<Callable>, Arc<Callable>),
    Ambiguous(Arc<Callable>, [Arc<Callable>; 2]),
    /// The common property is a `var`, and the platform's is not.
    NoSetter(Arc<Callable>, Arc<Callable>),
    /// The member takes a type parameter of an outer class.
    OuterParameter(Arc<Callable>),
    /// The class inherits the member from a supertype and again from a later one.
    RepeatedSupertype {
        member: Arc<Callable>,
        is_sure: bool,
    },
    /// Two test source sets each load the generic class, and share the member that it inherits from a library.
    RepeatedFriend(Arc<Callable>),
    /// The module's own platform code declares the class again.
    Replaced,
    /// The platform's class, or with it the member of the same signature, allows less or is of another kind.
    Incompatible(Option<[Arc<Callable>; 2]>),
    /// No dependency has this supertype.
    HiddenSupertype(ClassId),
    /// Nor this class, for which the platform has an alias.
    HiddenTarget(ClassId),
    /// It is nested in this class, which is an alias on the platform.
    NestedInAlias(ClassId),
}

pub struct Pair<'a> {
    pub common: &'a Lookup<'a>,
    pub platform: &'a Lookup<'a>,
    pub expected: &'a ClassInfo,
    pub actual: &'a ClassInfo,
}

/// Most pairs are of the standard library, and the same in every module.
#[salsa::tracked]
fn standard_fault<'a>(db: &'a dyn Db, expected: ClassKey<'a>, actual: ClassKey<'a>) -> Option<Fault> {
    let ((common, expected), (platform, actual)) = (expected.open(db), actual.open(db));
    let (expected, actual) = common.class(expected).zip(platform.class(actual))?;
    Pair { common: &common, platform: &platform, expected, actual }.find_fault()
}

impl<'a> Pair<'a> {
    /// The first fault, in the class or in one nested in it.
    pub fn fault(&self) -> Option<Fault> {
        match self.common.standard_key(self.expected.class.id).zip(self.platform.standard_key(self.actual.class.id)) {
            Some((expected, actual)) => standard_fault(self.common.db, expected, actual).clone(),
            None => self.find_fault(),
        }
    }

    fn find_fault(&self) -> Option<Fault> {
        if self.expected.own_params().len() != self.actual.own_params().len() {
            return self.incompatible_replacement();
        }
        let mut faults = self.suspects().into_iter().filter_map(|name| self.member_fault(name));
        let nested = || self.expected.class.nested.iter().find_map(|name| self.nested_fault(name));
        faults.next().or_else(|| self.inherited_twins()).or_else(|| self.incompatible_replacement()).or_else(nested)
    }

    /// Two members of one supertype stay two, although its arguments give them one signature.
    fn inherited_twins(&self) -> Option<Fault> {
        let (lookup, class) = (self.platform, self.actual);
        let bases = class.shape.ancestors[1..].iter().filter_map(|(id, _)| lookup.header(*id));
        let bases = bases.filter(|base| !base.type_params.is_empty() && !base.flags.contains(Flags::JAVA));
        bases.flat_map(|base| &outline(lookup.db, base.origin, base.id).generic_overloads).find_map(|name| {
            let offered = lookup.offered(class, *name);
            let twins = offered.iter().array_combinations().find(|[one, other]| {
                let (own, rival) = (&one.callable, &other.callable);
                own.owner == rival.owner
                    && own != rival
                    && is_paired(&class.class, own)
                    && is_paired(&class.class, rival)
                    && one.has_signature_of(other)
                    && lookup
                        .members(class.class.id, *name)
                        .iter()
                        .any(|it| it.callable == *own || it.callable == *rival)
            })?;
            Some(Fault::Ambiguous(twins[0].callable.clone(), twins.map(|it| it.callable.clone())))
        })
    }

    /// A class that the module declares again must be all that an `actual` has to be.
    fn incompatible_replacement(&self) -> Option<Fault> {
        let is_replaced = self.platform.is_own(self.actual.class.origin);
        is_replaced.then(|| self.incompatible_header().or_else(|| self.incompatible_member()))?
    }

    fn nested_fault(&self, name: &str) -> Option<Fault> {
        let is_visible = |info: &&ClassInfo| info.class.visibility != Visibility::Private;
        let expected = self.common.class(self.expected.class.id.nested(name)).filter(is_visible)?;
        match self.platform.class(self.actual.class.id.nested(name)).filter(is_visible) {
            Some(actual) => Self { expected, actual, ..*self }.find_fault(),
            None if expected.class.annotations.classes.contains(&class_id!("kotlin/OptionalExpectation")) => None,
            None => Some(Fault::MissingNested(expected.class.id)),
        }
    }

    /// The names that need a closer look. Most classes are the same on both sides, and have none.
    fn suspects(&self) -> Vec<Name> {
        let db = self.common.db;
        let ancestors = |lookup: &Lookup<'a>, info: &'a ClassInfo| {
            info.shape.ancestors.iter().filter_map(|(id, ty)| Some((lookup.header(*id)?, *ty))).collect_vec()
        };
        let actuals = ancestors(self.platform, self.actual);
        let is_plain =
            !is_rootless(&self.actual.class) && !actuals.iter().any(|(class, _)| class.flags.contains(Flags::JAVA));
        let mut names = Vec::new();
        for (class, ty) in ancestors(self.common, self.expected) {
            let own = &outline(db, class.origin, class.id).signatures;
            let twin = actuals.iter().find(|(_, other)| is_plain && *other == ty);
            let others = twin.map_or(&[][..], |(twin, _)| &outline(db, twin.origin, twin.id).signatures);
            let is_changed = |it: &&(Name, u64)| others.binary_search(it).is_err();
            let hides_changes = self.has_nullable_alias(class);
            names.extend(own.iter().filter(|it| hides_changes || is_changed(it)).map(|(name, _)| *name));
        }
        names.extend(actuals.iter().flat_map(|(class, _)| &outline(db, class.origin, class.id).crowded));
        if self.expected.class.kind == ClassKind::Enum {
            names.extend([name!("<init>"), name!("entries"), name!("name"), name!("ordinal")]);
        }
        names.into_iter().sorted().dedup().collect()
    }

    /// In sources, such an alias stands unexpanded in the signatures of both sides.
    fn has_nullable_alias(&self, class: &Class) -> bool {
        let is_one = |id| self.platform.alias(id).is_some_and(|alias| alias.expanded.is_marked_nullable());
        !matches!(class.origin, Origin::Library(_))
            && mentions(self.common.db, class.origin, class.id).iter().any(|(id, _)| is_one(*id))
    }

    fn member_fault(&self, name: Name) -> Option<Fault> {
        let expected = paired_members(self.common, self.expected, name);
        let actuals = paired_members(self.platform, self.actual, name);
        let is_known = |member: &&Member| !member.callable.inputs().any(|ty| ty.contains(Contents::UNKNOWN));
        if !expected.iter().chain(&actuals).all(is_known) {
            return None;
        }
        // A supertype that the platform lacks is taken from the common libraries.
        let is_borrowed = |member: &&&Member| {
            self.actual.shape.is_incomplete
                && member
                    .callable
                    .owner
                    .is_some_and(|owner| self.actual.shape.ancestor(owner).is_none() && owner != self.expected.class.id)
        };
        expected.iter().filter(|member| !is_borrowed(member)).find_map(|member| {
            let own = member.callable.clone();
            let rivals = actuals.iter().filter(|it| is_static_function(&it.callable) == is_static_function(&own));
            let matched = rivals.clone().filter(|actual| self.matches(member, actual));
            match &matched.map(|actual| actual.callable.clone()).collect_vec()[..] {
                [] => Some(match rivals.min_by_key(|it| it.callable.params.len().abs_diff(own.params.len())) {
                    Some(closest) => Fault::Mismatch(own, closest.callable.clone()),
                    None if is_rootless(&self.actual.class) && own.owner == Some(class_id!("kotlin/Any")) => {
                        Fault::WithoutAny(own)
                    }
                    None => Fault::Missing(own),
                }),
                [only] => (own.flags.contains(Flags::VAR) && !only.flags.contains(Flags::VAR) && !is_field(only))
                    .then(|| Fault::NoSetter(own, only.clone())),
                [first, second, ..] => Some(Fault::Ambiguous(own, [first.clone(), second.clone()])),
            }
        })
    }

    pub(super) fn matches(&self, member: &Member, candidate: &Member) -> bool {
        let (own, other) = (&*member.callable, &*candidate.callable);
        let is_constructor_of = |kind| {
            own.kind == CallableKind::Constructor && self.expected.class.kind == kind && self.actual.class.kind == kind
        };
        if is_constructor_of(ClassKind::Enum) {
            return true;
        }
        if is_constructor_of(ClassKind::Annotation) && own.params.is_empty() {
            return other.params.iter().all(|param| param.has_default);
        }
        let shape = |it: &Callable| {
            let is_function = matches!(it.kind, CallableKind::Function | CallableKind::Constructor);
            (is_function, it.receiver.is_some(), it.params.len(), it.contexts.len(), it.type_params.len())
        };
        let names = |it: &Callable| it.params.iter().map(|param| param.name).collect_vec();
        shape(own) == shape(other)
            && (!is_field(other) || self.actual.class.kind == ClassKind::Annotation || self.may_be_field(own))
            && (!is_objective_c(own) || !is_objective_c(other) || names(own) == names(other))
            && self.has_types_of(member, candidate)
    }

    fn may_be_field(&self, member: &Callable) -> bool {
        let is_list = self.expected.shape.ancestor(class_id!("kotlin.collections/AbstractMutableList")).is_some();
        (is_list && member.name == name!("modCount"))
            || (is_field(member) && !self.platform.view.settings.compiler.has(Rule::FailsOnJavaFields))
    }

    /// From the type parameters of the common member and its class to the platform's.
    pub(super) fn renaming(&self, member: &Member, other: &Callable) -> Substitution {
        let arguments = self.actual.shape.params.iter().map(|decl| TypeArg::invariant(Type::param(decl.param)));
        let mut renamed =
            member.substitution(&Substitution::new(&self.expected.shape.params, &arguments.collect_vec()));
        for (own, other) in member.callable.type_params.iter().zip(&other.type_params) {
            renamed.bind(own.param, Type::param(other.param));
        }
        renamed
    }

    /// The compiler replaces an `expect` class with the class of its alias, so the `?` of `actual typealias A = Any?` is lost.
    fn without_nullable_aliases(&self, ty: Type) -> Type {
        let ty = ty.map_parts(&mut |part| self.without_nullable_aliases(part));
        match ty.class_id().and_then(|id| self.platform.alias(id)) {
            Some(alias) if alias.expanded.is_marked_nullable() => {
                self.platform.expand(ty).with_nullable(ty.is_marked_nullable())
            }
            _ => ty,
        }
    }

    fn has_types_of(&self, member: &Member, candidate: &Member) -> bool {
        let (own, other) = (&*member.callable, &*candidate.callable);
        let renamed = self.renaming(member, other);
        let mut solver = Solver::new(self.platform);
        let is_annotation = self.expected.class.kind == ClassKind::Annotation;
        let mut is_equal = |own: Type, other: Type| {
            let own = self.platform.expand(self.without_nullable_aliases(renamed.apply(own)));
            let other = self.platform.expand(candidate.bindings.apply(other));
            let element = |ty: Type| {
                ty.as_class().filter(|it| is_annotation && it.id == class_id!("kotlin/Array"))?.args.first()?.ty()
            };
            let (own, other) = element(own).zip(element(other)).unwrap_or((own, other));
            solver.is_equivalent(own, other)
        };
        let bounds = |of: &Callable, decl: &TypeParamDecl| match decl.bounds[..] {
            [] if of.flags.contains(Flags::JAVA) => vec![Type::flexible(Type::any(), Type::nullable_any())],
            [] => vec![Type::nullable_any()],
            _ => decl.bounds.clone(),
        };
        let count = own.contexts.len() + usize::from(own.receiver.is_some()) + own.params.len();
        own.inputs().zip(other.inputs()).take(count).all(|(own, other)| is_equal(own, other))
            && own.type_params.iter().zip(&other.type_params).all(|(mine, theirs)| {
                let (mine, theirs) = (bounds(own, mine), bounds(other, theirs));
                mine.len() == theirs.len() && mine.into_iter().zip(theirs).all(|(own, other)| is_equal(own, other))
            })
    }
}

/// The declared and inherited members that `Fir2IrLazyClass` has under a name.
pub fn paired_members<'a>(lookup: &'a Lookup<'a>, info: &ClassInfo, name: Name) -> Vec<&'a Member> {
    let class = &info.class;
    let is_there = |member: &&Member| {
        let callable = &member.callable;
        let is_inherited = callable.owner != Some(class.id);
        let is_out_of_reach = callable.visibility == Visibility::Package && callable.package != class.id.package();
        !member.is_synthetic
            && callable.name == name
            && is_paired(class, callable)
            && !(is_inherited
                && (is_out_of_reach
                    || is_rootless(class)
                    || (is_field(callable) && callable.flags.contains(Flags::STATIC))))
    };
    lookup.members(class.id, name).iter().filter(is_there).collect()
}

/// The metadata that cinterop writes lists no supertype for the companion of an enum.
fn is_rootless(class: &Class) -> bool {
    let is_compiled = matches!(class.origin, Origin::Library(_)) && !class.flags.contains(Flags::JAVA);
    is_compiled && class.supertypes.is_empty() && class.id != class_id!("kotlin/Any")
}

/// Also a member of a Java annotation.
pub fn is_field(member: &Callable) -> bool {
    member.kind == CallableKind::Property && member.flags.contains(Flags::JAVA) && member.modality == Modality::Final
}

fn is_static_function(member: &Callable) -> bool {
    member.kind == CallableKind::Function && member.flags.contains(Flags::STATIC)
}

/// Such methods overload by the names of their parameters.
fn is_objective_c(member: &Callable) -> bool {
    let is_mark = |class: &ClassId| {
        class.package() == "kotlinx.cinterop"
            && matches!(class.relative(), "ObjCMethod" | "ObjCConstructor" | "ObjCFactory")
    };
    member.annotations.classes.iter().any(is_mark)
}
