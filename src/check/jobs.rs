//! Which files have to be compared, and in which views.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::faults::State;
use super::{Checker, Done};
use crate::compare::Pairing;
use crate::resolve::problems_on_platform;
use crate::view::{Compilation, FileId, Fragment, Lookup, Provider, ViewId};

/// One file in one compilation.
#[derive(Clone, Copy)]
pub struct Job<'c> {
    pub compilation: &'c Compilation,
    pub fragment: Fragment,
    pub file: FileId,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The flag changes what the file sees.
    Shared,
    /// It sees the same libraries either way, so only a changed declaration can reach it.
    Bystander,
    /// Its views are the target's with the flag, and that of the metadata compilation.
    Metadata,
}

impl<'c> Job<'c> {
    pub fn leaf(&self) -> Fragment {
        self.compilation.fragments[0]
    }

    pub fn pairing(&self) -> Pairing {
        Pairing { fragment: self.fragment, leaf: self.leaf() }
    }

    pub fn target(&self) -> &'c str {
        if self.role == Role::Metadata { "metadata" } else { &self.compilation.target }
    }
}

fn role(compilation: &Compilation, fragment: Fragment) -> Role {
    if compilation.switches && fragment != compilation.fragments[0] { Role::Shared } else { Role::Bystander }
}

impl Checker {
    fn jobs_of<'c>(
        &'c self,
        compilation: &'c Compilation,
        fragment: Fragment,
        role: Role,
    ) -> impl Iterator<Item = Job<'c>> {
        let files = self.layout()[fragment.set].kotlin.files(&self.db).iter();
        files.map(move |file| Job { compilation, fragment, file: file.id(&self.db), role })
    }

    pub(super) fn jobs<'c>(
        &'c self,
        compilations: impl IntoIterator<Item = &'c Compilation>,
        is_wanted: impl Fn(Fragment, Role) -> bool,
    ) -> Vec<Job<'c>> {
        let fragments =
            compilations.into_iter().flat_map(|it| it.fragments.iter().map(move |own| (it, *own, role(it, *own))));
        let wanted = fragments.filter(|(_, fragment, role)| is_wanted(*fragment, *role));
        wanted.flat_map(|(compilation, fragment, role)| self.jobs_of(compilation, fragment, role)).collect()
    }

    pub(super) fn shared_jobs<'c>(&'c self, compilations: &[&'c Compilation]) -> Vec<Job<'c>> {
        self.jobs(compilations.iter().copied(), |_, role| role == Role::Shared)
    }

    /// The bystanders that can see a declaration whose type changes, and those whose `actual` classes fail.
    pub(super) fn reached_jobs<'c>(&'c self, compilations: &[&'c Compilation], shared: &[Done<'_>]) -> Vec<Job<'c>> {
        let spreading = shared.iter().filter(|(_, judgement)| judgement.is_some_and(|it| it.difference.spreads));
        let changed: FxHashSet<ViewId> = spreading.map(|(job, _)| job.fragment.today).collect();
        let is_changed =
            |provider: &Provider| matches!(provider, Provider::Sources { view, .. } if changed.contains(view));
        let layout = self.layout();
        let is_reached = |fragment: Fragment| layout[fragment.today].providers.iter().any(is_changed);
        let modules: FxHashSet<usize> = compilations.iter().map(|it| it.module).collect();
        let followers = layout.followers.iter().filter(|it| modules.contains(&it.module));
        let mut jobs = self.jobs(compilations.iter().copied().chain(followers), |fragment, role| {
            role == Role::Bystander && is_reached(fragment)
        });
        let mut leaves = self.jobs(compilations.iter().copied().filter(|it| it.switches), |fragment, role| {
            role == Role::Bystander && !is_reached(fragment)
        });
        // An `actual` class that is otherwise unchanged can cease to match its `expect`.
        leaves.retain(|job| layout[job.file].input.text(&self.db).contains("actual"));
        let fail = self.in_parallel(&leaves, |db, job| {
            let platform = Lookup::new(db, job.fragment.separate);
            !problems_on_platform(&platform, &platform, job.file, &[]).is_empty()
        });
        jobs.extend(leaves.into_iter().zip(fail).filter(|(_, fails)| *fails != Some(false)).map(|(job, _)| job));
        jobs
    }

    /// The files of the metadata compilations that the flag makes necessary, each beside its soundest target.
    pub(super) fn metadata_jobs<'c>(
        &'c self,
        compilations: &[&'c Compilation],
        mut state: impl FnMut(&'c Compilation) -> State,
    ) -> Vec<Job<'c>> {
        let layout = self.layout();
        let compiled = compilations.iter().flat_map(|it| it.fragments[1..].iter().map(move |own| (*it, *own)));
        let compiled = compiled.filter(|(_, own)| layout.metadata.contains_key(&own.set) && self.has_code(own.set));
        let mut jobs = Vec::new();
        for (set, targets) in compiled.into_group_map_by(|(_, fragment)| fragment.set) {
            let soundest = targets.into_iter().min_by_key(|(compilation, _)| Reverse(state(compilation)));
            if let Some((compilation, fragment)) = soundest.filter(|(it, _)| state(it) > State::Uncheckable) {
                let views = Fragment { set, today: fragment.separate, separate: layout.metadata[&set] };
                jobs.extend(self.jobs_of(compilation, views, Role::Metadata));
            }
        }
        jobs
    }
}
