//! The pairs of one compilation that the compiler rejects.

use itertools::Itertools;

use super::matcher::{Fault, Pair};
use super::outline::Step;
use super::reach::{Reach, Seed};
use crate::check::gaps::Suspects;
use crate::decl::{Callable, Origin};
use crate::name::{ClassId, Name};
use crate::view::{ClassInfo, Db, Lookup, ViewId, stand_in};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    /// The first that reaches the class.
    pub seed: Seed,
    pub path: Vec<(ClassId, Step)>,
    pub class: ClassId,
    /// The shared source set's view that has the common class.
    pub view: ViewId,
    pub common: Origin,
    pub platform: Origin,
    pub fault: Fault,
}

/// `views` are those of a compilation with the flag, from the leaf upwards.
pub fn rejections(db: &dyn Db, views: &[ViewId], seeds: &[Seed]) -> Vec<Rejection> {
    let lookups = views.iter().map(|view| Lookup::new(db, stand_in(db, *view))).collect_vec();
    let in_stand_in = |(view, mention): &Seed| {
        (views.iter().position(|own| own == view).map_or(*view, |index| lookups[index].id), *mention)
    };
    let reach = Reach::of(&lookups[0], &lookups[1..], &seeds.iter().map(in_stand_in).collect_vec());
    // A class that fails by what it nests or inherits says nothing new.
    (0..reach.classes.len())
        .filter_map(|position| reject(&reach, seeds, position))
        .unique_by(Rejection::subject)
        .collect()
}

fn reject<'a>(reach: &Reach<'a>, seeds: &[Seed], position: usize) -> Option<Rejection> {
    let (class, seed) = (reach.classes[position].class, seeds[reach.classes[position].seed]);
    reach.common_classes(position).find_map(|(common, expected)| {
        let (fault, platform) = fault(reach, common, expected)?;
        let (path, view) = (reach.path(position), common.id);
        Some(Rejection { seed, path, class, view, common: expected.class.origin, platform, fault })
    })
}

/// With the origin of the platform's class or alias.
fn fault<'a>(reach: &Reach<'a>, common: &'a Lookup<'a>, expected: &'a ClassInfo) -> Option<(Fault, Origin)> {
    let (platform, class) = (reach.platform, expected.class.id);
    if let Some(fault) = nested_in_alias(reach, common, class) {
        return Some(fault);
    }
    if let Some(actual) = platform.actual_class(class) {
        let pair = Pair { common, platform, expected, actual };
        return Some((pair.defect(reach).or_else(|| pair.fault())?, actual.class.origin));
    }
    let alias = platform.alias(class)?;
    let target = alias.expanded.class_id().filter(|id| platform.is_missing(*id) && common.is_missing(*id))?;
    Some((Fault::HiddenTarget(target), alias.origin))
}

/// The platform has no class of this name, so shared code's lookup pairs it with itself. Pairing the class around it with
/// the alias's target then gives it a second partner.
fn nested_in_alias(reach: &Reach<'_>, common: &Lookup<'_>, class: ClassId) -> Option<(Fault, Origin)> {
    let mut around = std::iter::successors(class.outer(), |id| id.outer());
    let alias = around.find_map(|id| reach.platform.alias(id)).filter(|_| reach.is_asked_for(class, common.id))?;
    // If the target lacks it, that is the fault of the class around it.
    let inside = class.relative().strip_prefix(alias.id.relative())?.trim_start_matches('.');
    reach
        .platform
        .exists(alias.expanded.class_id()?.nested(inside))
        .then_some((Fault::NestedInAlias(alias.id), alias.origin))
}

impl Rejection {
    /// Whether the pair might match if no library were missing.
    pub fn may_follow_from(&self, db: &dyn Db, leaf: ViewId, suspects: &Suspects) -> bool {
        let (common, platform) = (Lookup::new(db, self.view), Lookup::new(db, leaf));
        let (expected, actual) = self.fault.members();
        let takes_suspect = |lookup, member: Option<&Callable>| {
            member.is_some_and(|member| member.inputs().any(|ty| suspects.reach_type(lookup, ty)))
        };
        matches!(self.fault, Fault::HiddenSupertype(_) | Fault::HiddenTarget(_))
            || [&common, &platform]
                .into_iter()
                .any(|it| suspects.reach_class(it, self.class) || takes_suspect(it, expected))
            || takes_suspect(&platform, actual)
    }

    /// The declaration that fails, in whichever class it is met.
    fn subject(&self) -> (ClassId, Option<Name>) {
        match (&self.fault, self.fault.members().0) {
            (Fault::MissingNested(class) | Fault::HiddenSupertype(class), _) => (*class, None),
            // A C library has hundreds of such enums.
            (Fault::WithoutAny(member), _) => (member.owner.unwrap_or(self.class), None),
            (_, Some(member)) => (member.owner.unwrap_or(self.class), Some(member.name)),
            (_, None) => (self.class, None),
        }
    }
}
