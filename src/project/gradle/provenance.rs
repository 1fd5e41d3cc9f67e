//! Which declared dependency brings each library file, so that a finding can name what to change in the build.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::PathBuf;

use itertools::Itertools;

use super::export::{Edge, GradleProject, Resolution};
use super::shared::MetadataJars;
use crate::project::SourceSet;

/// For each file that the source sets list: the components from a declared dependency down to the file's own.
pub(super) fn of(project: &GradleProject, sets: &[SourceSet], jars: &MetadataJars) -> BTreeMap<PathBuf, Vec<String>> {
    // What brings a jar to shared code matters more than what brings it to a target, and main code more than tests.
    let is_test = |set: &str| project.compilations_of(set).all(|it| !it.associates.is_empty());
    let shared = project.shared_sets().sorted_by_key(|set| (is_test(&set.name), project.ancestors(set).len()));
    let classpaths = project.compilations.iter().sorted_by_key(|it| it.associates.len()).map(|it| &it.classpath);
    let graphs = shared.flat_map(|set| &set.metadata).chain(classpaths).map(Graph::new).collect_vec();

    let mut due: BTreeSet<_> = sets.iter().flat_map(SourceSet::libraries).map(PathBuf::as_path).collect();
    let mut chains = BTreeMap::new();
    for graph in &graphs {
        for artifact in graph.resolution.artifacts.iter().filter(|it| graph.askers.contains_key(&*it.component)) {
            for file in jars.klibs_in(&artifact.file).chain([artifact.file.as_path()]).filter(|it| due.remove(it)) {
                chains.insert(file.to_owned(), chain(&artifact.component, graph, &graphs));
            }
        }
    }
    chains
}

/// The plugin gives all source sets the same version of a library's metadata, so another graph may be what asks for it.
fn chain<'e>(component: &'e str, mut graph: &'e Graph<'e>, graphs: &'e [Graph<'e>]) -> Vec<String> {
    let mut chain = vec![component];
    while let Some(&last) = chain.last() {
        let asks = |graph: &&Graph| graph.askers.get(last).is_some_and(|asker| asker.wants_this_version);
        graph = [graph].into_iter().chain(graphs).find(asks).unwrap_or(graph);
        match graph.askers.get(last).and_then(|asker| asker.component) {
            Some(asker) if !chain.contains(&asker) => chain.push(asker),
            _ => break,
        }
    }
    chain.into_iter().rev().map(str::to_owned).collect()
}

struct Graph<'e> {
    resolution: &'e Resolution,
    /// By component: the nearest that asks for its selected version, or else the nearest.
    askers: BTreeMap<&'e str, Asker<'e>>,
}

struct Asker<'e> {
    /// `None` for the build itself.
    component: Option<&'e str>,
    wants_this_version: bool,
}

impl<'e> Graph<'e> {
    fn new(resolution: &'e Resolution) -> Self {
        let mut askers = BTreeMap::<&str, Asker>::new();
        let mut pending: VecDeque<(Option<&str>, &Edge)> = resolution.edges.iter().map(|edge| (None, edge)).collect();
        while let Some((from, edge)) = pending.pop_front() {
            let Some(component) = resolution.components.get(&edge.to) else { continue };
            let asker = Asker { component: from, wants_this_version: component.project || edge.requested == edge.to };
            let known = askers.get(&*edge.to).map(|it| it.wants_this_version);
            if known.is_none() {
                pending.extend(component.edges.iter().map(|next| (Some(&*edge.to), next)));
            }
            if known < Some(asker.wants_this_version) {
                askers.insert(&edge.to, asker);
            }
        }
        Self { resolution, askers }
    }
}
