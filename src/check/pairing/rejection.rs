//! The pairs of one compilation that the compiler rejects.

use itertools::Itertools;

use super::matcher::{Fault, Pair};
use super::outline::{Step, traits};
use super::reach::{Reach, Seed};
use crate::check::gaps::Suspects;
use crate::decl::{Callable, Flags, Origin};
use crate::finding::Why;
use crate::name::{ClassId, Name};
use crate::view::{ClassInfo, Db, Lookup, SourceDecl, ViewId, is_standard_package, stand_in};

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
    /// The pair passes, and only shows that the two are versions which the other checks may not cover.
    is_skew: bool,
}

/// `views` are those of a compilation with the flag, from the leaf upwards.
pub fn rejections(db: &dyn Db, views: &[ViewId], seeds: &[Seed]) -> Vec<Rejection> {
    let lookups = views.iter().map(|view| Lookup::new(db, stand_in(db, *view))).collect_vec();
    let in_stand_in = |(view, mention): &Seed| {
        (views.iter().position(|own| own == view).map_or(*view, |index| lookups[index].id), *mention)
    };
    let in_stand_ins = seeds.iter().map(in_stand_in).collect_vec();
    let reach = Reach::of(&lookups[0], &lookups[1..], &in_stand_ins);
    // A class that fails by what it nests or inherits says nothing new.
    (0..reach.classes.len())
        .filter_map(|position| reject(&reach, seeds, position))
        .unique_by(Rejection::subject)
        .collect()
}

fn reject<'a>(reach: &Reach<'a>, seeds: &[Seed], position: usize) -> Option<Rejection> {
    let (class, seed) = (reach.classes[position].class, reach.classes[position].seed);
    reach.common_classes(position).find_map(|(common, expected)| {
        let (seed, (fault, platform), is_skew) = match fault(reach, common, expected) {
            Some(found) => (seed, found, false),
            None => skew(reach, common, expected, seed).map(|(seed, found)| (seed, found, true))?,
        };
        let (seed, path, view) = (seeds[seed], reach.path(position), common.id);
        Some(Rejection { seed, path, class, view, common: expected.class.origin, platform, fault, is_skew })
    })
}

/// How two versions of a class differ, with the seed that depends on that. A member matters only to a subclass, since
/// its uses are compared anyway.
fn skew<'a>(
    reach: &Reach<'a>,
    common: &'a Lookup<'a>,
    expected: &'a ClassInfo,
    seed: usize,
) -> Option<(usize, (Fault, Origin))> {
    let (class, platform) = (&expected.class, reach.platform);
    if class.flags.intersects(Flags::EXPECT | Flags::JAVA)
        || is_standard_package(class.id.package())
        || !reach.is_asked_for(class.id, common.id)
    {
        return None;
    }
    let declaration = |origin| SourceDecl::of(origin).map(|it| (it.file, it.decl)).ok_or(origin);
    let actual = platform.class(class.id).filter(|it| declaration(it.class.origin) != declaration(class.origin))?;
    let (pair, origin) = (Pair { common, platform, expected, actual }, actual.class.origin);
    if let Some(fault) = pair.incompatible_header() {
        return Some((seed, (fault, origin)));
    }
    let extends = |base: ClassId| common.actual_class(base).is_some_and(|it| it.shape.ancestor(class.id).is_some());
    let (_, seed) = reach.extended.iter().find(|(base, _)| extends(*base))?;
    let differs = traits(common.db, class.origin, class.id) != traits(common.db, origin, class.id);
    Some((*seed, (differs.then(|| pair.incompatible_member())??, origin)))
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
    /// Why it is no sure failure.
    pub fn doubt(&self) -> Option<Why> {
        match self.fault {
            _ if self.is_skew => Some(Why::OtherVersion(self.class.relative().to_owned())),
            Fault::RepeatedSupertype { is_sure: false, .. } => {
                Some(Why::PairingOrder(self.class.relative().to_owned()))
            }
            _ => None,
        }
    }

    /// Whether the pair might match if no library were missing.
    pub fn may_follow_from(&self, db: &dyn Db, leaf: ViewId, suspects: &Suspects) -> bool {
        let (common, platform) = (Lookup::new(db, self.view), Lookup::new(db, leaf));
        let (expected, actual) = self.fault.members();
        let takes_suspect = |lookup, member: Option<&Callable>| {
            member.is_some_and(|member| member.inputs().any(|ty| suspects.reach_type(lookup, ty)))
        };
        matches!(self.fault, Fault::HiddenSupertype(id) | Fault::HiddenTarget(id) if suspects.may_have(&platform, id))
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
