//! The short dependency forms of `kmp-project.json`, which name a whole library. Each becomes the parts of it that a
//! source set, and every one below it, would see under Gradle.

mod module;
mod published;
mod repository;
mod variants;

use crate::diagnostic::UncheckedCode;
use itertools::Itertools;
use rustc_hash::FxHashSet;

pub(super) use repository::Coordinates;

use self::published::PublishedLibraries;
use super::{Dependency, Leaf, ModelGap, Module, Platform, Project, SourceSet};

/// A dependency as it was written.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Entry {
    Exact(Dependency),
    Module(String),
    Maven(Coordinates),
}

/// The lists of one source set.
pub(super) struct Written {
    pub dependencies: Vec<Entry>,
    pub friends: Vec<Entry>,
}

/// A source set that asks for a library, with the leaves that compile it.
struct Consumer<'p> {
    set: &'p SourceSet,
    leaves: Vec<&'p Leaf>,
}

/// What a source set gets of a library.
enum Parts {
    /// Platform output, or a library that is not multiplatform.
    Whole(Vec<Dependency>),
    /// Metadata klibs, narrowest first.
    Shared(Vec<Dependency>),
}

/// Fills in every source set's lists. `written` has the order of the modules and source sets, whose `depends_on` must
/// be valid. A library that cannot be had is a gap, and a mistake in the model is an error.
pub(super) fn expand(
    project: &mut Project,
    written: &[Vec<Written>],
    targets: &[String],
    status: &dyn Fn(&str),
) -> Result<(), String> {
    let chosen = project.leaves().filter(|leaf| targets.is_empty() || targets.contains(&leaf.target));
    let chosen = chosen.unique_by(|leaf| (leaf.platform, &leaf.target)).collect();
    let mut expansion =
        Expansion { project, written, chosen, published: PublishedLibraries::new(status), gaps: Vec::new() };
    let lists: Vec<_> = (project.modules.iter().zip(written))
        .map(|(module, written)| expansion.module(module, written))
        .try_collect()?;
    let gaps = expansion.gaps;

    let sets = project.modules.iter_mut().flat_map(|module| &mut module.source_sets);
    for (set, lists) in sets.zip(lists.into_iter().flatten()) {
        (set.dependencies, set.friends) = lists;
    }
    for gap in gaps {
        if !project.gaps.contains(&gap) {
            project.gaps.push(gap);
        }
    }
    Ok(())
}

type Lists = (Vec<Dependency>, Vec<Dependency>);

struct Expansion<'p> {
    project: &'p Project,
    written: &'p [Vec<Written>],
    /// One leaf of each target that is to be checked.
    chosen: Vec<&'p Leaf>,
    published: PublishedLibraries<'p>,
    gaps: Vec<ModelGap>,
}

impl Expansion<'_> {
    fn module(&mut self, module: &Module, written: &[Written]) -> Result<Vec<Lists>, String> {
        let is_exact = |set: &Written| set.dependencies.iter().chain(&set.friends).all(|entry| !entry.is_short());
        if written.iter().all(is_exact) {
            let exact = |entries: &[Entry]| entries.iter().filter_map(Entry::exact).cloned().collect();
            return Ok(written.iter().map(|set| (exact(&set.dependencies), exact(&set.friends))).collect());
        }

        let lineages = (0..written.len()).map(|set| module.lineage(set)).collect_vec();
        let (mut dependencies, mut friends) = (Vec::new(), Vec::new());
        for (index, set) in module.source_sets.iter().enumerate() {
            let below = module.source_sets.iter().zip(&lineages).filter(|(_, lineage)| lineage.contains(&index));
            let consumer = Consumer { set, leaves: below.filter_map(|(set, _)| set.leaf.as_ref()).collect() };
            let lineage = lineages[index].iter().map(|&set| &written[set]);
            dependencies.push(self.parts(module, &consumer, lineage.clone().map(|set| &*set.dependencies))?);
            friends.push(self.parts(module, &consumer, lineage.map(|set| &*set.friends))?);
        }

        let lists = lineages.iter().enumerate().map(|(set, lineage)| {
            let above = lineage[1..].iter().flat_map(|&ancestor| &dependencies[ancestor]);
            let inherited = above.filter(|parts| matches!(parts, Parts::Shared(_))).flat_map(Parts::all).collect();
            (flatten(&dependencies[set], &inherited), flatten(&friends[set], &FxHashSet::default()))
        });
        Ok(lists.collect())
    }

    /// `lists` holds the consumer's own list, then its ancestors'. Only their short entries reach down.
    fn parts<'w>(
        &mut self,
        module: &Module,
        consumer: &Consumer,
        mut lists: impl Iterator<Item = &'w [Entry]>,
    ) -> Result<Vec<Parts>, String> {
        let own = lists.next().unwrap_or_default();
        let mut all = Vec::new();
        for entry in own.iter().chain(lists.flatten().filter(|entry| entry.is_short())).unique() {
            let parts = match entry {
                Entry::Exact(dependency) => Ok(Parts::Whole(vec![dependency.clone()])),
                Entry::Maven(_) if !self.may_be_read(consumer) => continue,
                Entry::Maven(coordinates) => self.published.parts(coordinates, consumer),
                Entry::Module(name) => {
                    let found = self.project.modules.iter().zip(self.written).find(|(it, _)| it.name == *name);
                    let (library, written) = found.ok_or_else(|| {
                        let set = &consumer.set.name;
                        format!("source set `{set}` of `{}` refers to the unknown module `{name}`", module.name)
                    })?;
                    module::parts(library, written, consumer)
                }
            };
            match parts {
                Ok(parts) => all.push(parts),
                Err(reason) => {
                    let target = consumer.set.leaf.as_ref().map(|leaf| leaf.target.as_str());
                    self.gaps.push(ModelGap::new(UncheckedCode::MissingArtifact, &module.name, target, reason));
                }
            }
        }
        Ok(all)
    }

    /// Whether a chosen target may be compiled against it. Nothing is fetched for the others.
    fn may_be_read(&self, consumer: &Consumer) -> bool {
        consumer.leaves.iter().cartesian_product(&self.chosen).any(|(leaf, chosen)| {
            match (leaf.platform, chosen.platform) {
                (Platform::Native, Platform::Native) => leaf.target == chosen.target,
                (Platform::Jvm, Platform::Android) => true,
                (own, other) => own == other,
            }
        })
    }
}

impl Entry {
    pub fn exact(&self) -> Option<&Dependency> {
        if let Self::Exact(dependency) = self { Some(dependency) } else { None }
    }

    fn is_short(&self) -> bool {
        self.exact().is_none()
    }
}

impl Parts {
    fn all(&self) -> &[Dependency] {
        let (Self::Whole(all) | Self::Shared(all)) = self;
        all
    }
}

fn flatten(parts: &[Parts], inherited: &FxHashSet<&Dependency>) -> Vec<Dependency> {
    parts.iter().flat_map(Parts::all).filter(|part| !inherited.contains(part)).unique().cloned().collect()
}
