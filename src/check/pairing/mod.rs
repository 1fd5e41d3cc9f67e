//! With the flag, the compiler pairs the common library classes that it looks up with the platform's, and fails without
//! naming a place if a pair differs. This finds those pairs, and the first use that reaches each.

mod defects;
mod matcher;
mod outline;
mod reach;
mod wording;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::matcher::{Fault, Pair};
use self::outline::Step;
use self::reach::{Reach, Seed};
use super::jobs::{Job, Role};
use super::judge::Verdict;
use super::{Checker, Done};
use crate::compare::{Change, Lookups, lookups};
use crate::decl::Origin;
use crate::kotlin::Rule;
use crate::name::ClassId;
use crate::resolve::resolve_file;
use crate::syntax::ast::Span;
use crate::view::{Compilation, Db, FileId, Fragment, Lookup, ViewId};

/// A pair of classes that fails a compilation.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Rejection {
    seed: usize,
    path: Vec<(ClassId, Step)>,
    class: ClassId,
    /// The shared source set's view that has the common class.
    view: ViewId,
    common: Origin,
    platform: Origin,
    fault: Fault,
}

#[salsa::tracked]
fn platform_lookups(db: &dyn Db, view: ViewId, file: FileId) -> Lookups {
    lookups(&Lookup::new(db, view), file, &resolve_file(db, view, file))
}

/// `views` are those of a compilation with the flag, from the leaf upwards. Seeds have no positions, so most edits
/// leave the answer as it is.
#[salsa::tracked]
fn rejections(db: &dyn Db, views: Vec<ViewId>, seeds: Vec<Seed>) -> Vec<Rejection> {
    let lookups = views.iter().map(|view| Lookup::new(db, *view)).collect_vec();
    let (platform, shared) = (&lookups[0], &lookups[1..]);
    let reach = Reach::of(platform, shared, &seeds);
    let is_deep = platform.view.settings.compiler.has(Rule::DeepPairing);
    let reject = |(position, reached): (usize, &reach::Reached)| {
        let class = reached.class;
        let nearest = shared.iter().find(|lookup| lookup.exists(class)).filter(|_| is_deep);
        let asking = shared.iter().filter(|lookup| reached.views.contains(&lookup.id));
        let commons = nearest.into_iter().chain(asking).filter_map(|lookup| Some((lookup, lookup.class(class)?)));
        let mut commons =
            commons.filter(|(lookup, info)| !lookup.is_own(info.class.origin)).unique_by(|(_, info)| info.class.origin);
        commons.find_map(|(common, expected)| {
            let (fault, origin) = match platform.actual_class(class) {
                Some(actual) => {
                    let pair = Pair { common, platform, expected, actual };
                    (pair.defect(&reach).or_else(|| pair.fault())?, actual.class.origin)
                }
                None => {
                    let alias = platform.alias(class)?;
                    let target =
                        alias.expanded.class_id().filter(|id| platform.is_missing(*id) && common.is_missing(*id))?;
                    (Fault::HiddenTarget(target), alias.origin)
                }
            };
            Some(Rejection {
                fault,
                seed: reached.seed,
                path: reach.path(position),
                class,
                view: common.id,
                common: expected.class.origin,
                platform: origin,
            })
        })
    };
    // A class that fails by what it nests or inherits says nothing new.
    reach.classes.iter().enumerate().filter_map(reject).unique_by(Rejection::subject).collect()
}

impl Checker {
    /// `done` has the shared files of the compilations.
    pub(super) fn pairing_failures<'c>(
        &'c self,
        compilations: Vec<&'c Compilation>,
        done: &[Done<'c>],
    ) -> Vec<(Job<'c>, Option<(Change, Verdict)>)> {
        let is_deep = |leaf: Fragment| self.layout()[leaf.separate].settings.compiler.has(Rule::DeepPairing);
        let leaves = compilations.iter().map(|it| it.fragments[0]).filter(|leaf| is_deep(*leaf)).collect_vec();
        let platform = self.jobs(compilations.iter().copied(), |fragment, _| leaves.contains(&fragment));
        let resolved = self.in_parallel(&platform, |db, job| _ = platform_lookups(db, job.fragment.separate, job.file));
        let mut failures = Vec::new();
        let mut files: FxHashMap<Fragment, Vec<(Job<'c>, &Lookups)>> = FxHashMap::default();
        for (job, judgement) in done.iter().filter(|(job, _)| job.role == Role::Shared) {
            files.entry(job.leaf()).or_default().extend(judgement.map(|it| (*job, &it.difference.lookups)));
        }
        for (job, resolved) in platform.into_iter().zip(resolved) {
            match resolved {
                Some(()) => files
                    .entry(job.leaf())
                    .or_default()
                    .push((job, platform_lookups(&self.db, job.fragment.separate, job.file))),
                None => failures.push((job, None)),
            }
        }
        let mut uses = Vec::new();
        for mut files in compilations.iter().filter_map(|it| files.remove(&it.fragments[0])).filter(|it| !it.is_empty())
        {
            files.sort_by_cached_key(|(job, _)| {
                (job.role != Role::Shared, self.layout()[job.file].input.path(&self.db))
            });
            uses.push(files);
        }
        let seeded = self.in_parallel(&uses, |db, files| {
            let all = files.iter().flat_map(|(job, lookups)| {
                lookups.iter().map(move |(span, mention)| ((job.fragment.separate, *mention), (*job, *span)))
            });
            let (seeds, places): (Vec<Seed>, Vec<(Job<'c>, Span)>) = all.unique_by(|(seed, _)| *seed).unzip();
            let views = files[0].0.compilation.fragments.iter().map(|it| it.separate).collect();
            rejections(db, views, seeds).iter().map(|it| (places[it.seed], it.clone())).collect_vec()
        });
        for (files, found) in uses.iter().zip(seeded) {
            match found {
                Some(found) => failures.extend(
                    found.iter().map(|((job, span), it)| (*job, Some(self.describe_rejection(job, *span, it)))),
                ),
                None => failures.push((files[0].0, None)),
            }
        }
        failures
    }
}
