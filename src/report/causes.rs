//! Groups findings by cause, orders the causes, and words what the formats say about each.

use std::cmp::Reverse;

use itertools::Itertools;

use super::counted;
use super::entries::{Site, sites};
use super::wording::spelt;
use crate::diagnostic::{Diagnostic, OnChange};
use crate::finding::{
    Actor, Advice, BuildChange, Code, Finding, Part, Report, Resolution, Severity, Statement, UNKNOWN_TYPE,
};

const MAX_LOST_NAMES: usize = 20;

/// The sites of one cause that are graded alike: uses before imports and consequences, and shipped code first. It is never empty.
pub(super) struct Group<'r> {
    pub sites: Vec<Site<'r>>,
}

pub const SCHEMES: [&str; 2] = ["today", "with the flag"];

/// A label and its text.
pub(super) type Detail = (&'static str, String);

/// What needs attention most comes first.
pub(super) fn groups<'r>(report: &'r Report) -> Vec<Group<'r>> {
    let key = |site: &Site<'_>| (site.is_accepted, site.is_switched, Reverse(site.severity), task(site.item));
    let ordered = |sites: Vec<Site<'r>>| sites.into_iter().sorted_by_key(|site| (site.part(), site.is_test)).collect();
    let mut groups: Vec<Group> =
        sites(report).into_group_map_by(key).into_values().map(|sites| Group { sites: ordered(sites) }).collect();
    groups.sort_by_cached_key(|group| {
        let Finding { severity, is_test, location, .. } = group.first();
        let is_local = !group.title().is_structural();
        let urgency = (group.is_accepted(), Reverse(*severity), is_local, *is_test, !group.is_dangerous());
        (urgency, &location.path, location.line, location.column, group.first().code, group.first().cause_id())
    });
    groups
}

/// Whatever severity the configuration gives it.
pub(super) fn breaks_build(finding: &Finding) -> bool {
    matches!(finding.code, Code::UnresolvedReference | Code::NewError)
}

pub(super) fn can_change_behaviour(finding: &Finding) -> bool {
    finding.severity > Severity::Note && !breaks_build(finding) && finding.code != Code::FixedError
}

pub(super) fn count_causes<'r>(findings: impl IntoIterator<Item = &'r Finding>) -> usize {
    findings.into_iter().map(task).unique().count()
}

/// A place counts once, also if it has a finding for each target.
pub(super) fn count_sites<'r>(findings: impl IntoIterator<Item = &'r Finding>) -> usize {
    findings.into_iter().unique_by(|it| (place(it), task(it))).count()
}

fn place(finding: &Finding) -> (&str, u32, u32, Code) {
    (&finding.location.path, finding.location.line, finding.location.column, finding.code)
}

/// What is one thing to do. That can be several ids, which must not depend on what else is found.
fn task(finding: &Finding) -> String {
    match (finding.title(), &finding.cause.build, &finding.separate) {
        (Statement::JarShowsClasses { .. }, Some(build), _)
            if matches!(finding.cause.advice, Advice::KeepJarsOut { .. }) =>
        {
            format!("{} {:?}", build.script, build.edits)
        }
        // An id has the classes as each target names them.
        (title @ Statement::Change(OnChange::GivesWay(..)), _, Some(new)) => {
            format!("{title} {} {:?}", new.text, new.provider)
        }
        _ => finding.cause_id(),
    }
}

impl<'r> Group<'r> {
    pub fn first(&self) -> &'r Finding {
        self.sites[0].item
    }

    pub fn is_accepted(&self) -> bool {
        self.sites[0].is_accepted
    }

    pub fn is_dangerous(&self) -> bool {
        self.sites.iter().any(|site| site.cause.is_dangerous)
    }

    pub fn title(&self) -> &'r Statement {
        self.first().title()
    }

    /// The first site at each place, with the targets of all that are there.
    pub fn places(&self) -> Vec<(&Site<'r>, Vec<&'r String>)> {
        let mut by_place = self.sites.iter().into_group_map_by(|site| place(site.item));
        let alike = self.sites.iter().filter_map(|site| by_place.remove(&place(site.item)));
        alike.map(|sites| (sites[0], sites.iter().flat_map(|site| &site.item.targets).unique().collect())).collect()
    }

    /// Such as `3 sites, 2 in tests`.
    pub fn extent(&self) -> String {
        let findings = || self.sites.iter().map(|site| site.item);
        let all = count_sites(findings());
        let sites = counted(all, "site");
        match count_sites(findings().filter(|site| site.is_test)) {
            0 => sites,
            tests if tests == all => format!("{sites} in tests"),
            tests => format!("{sites}, {tests} in tests"),
        }
    }

    pub fn details(&self, report: &Report) -> Vec<Detail> {
        let mut details = details(report, &self.sites.iter().map(|site| site.item).collect_vec());
        let first = self.first();
        details.extend(first.cause.reason.clone().map(|reason| ("accepted", reason)));
        if first.severity > Severity::Note && !self.is_accepted() {
            let ids = self.sites.iter().map(|site| site.cause_id()).unique().filter(|id| !id.contains(UNKNOWN_TYPE));
            details.extend(ids.map(|id| ("cause", id)));
        }
        details
    }

    /// One for each script, since a cause may have sites in several modules.
    pub fn build_changes(&self) -> impl Iterator<Item = &'r BuildChange> {
        self.sites.iter().filter_map(|site| site.item.cause.build.as_ref()).unique_by(|change| &change.script)
    }

    /// What a further site is, if the cause's title does not say so.
    pub fn remark(&self, site: &Finding) -> String {
        match (site.part(), site.cause.root.as_ref().and_then(|root| root.lost.as_ref())) {
            (Part::Import, _) => ", an import".to_owned(),
            (Part::Consequence, _) => ", which follows from it".to_owned(),
            (Part::Use, Some(name)) if self.title().is_structural() => format!(", for `{name}`"),
            (Part::Use, _) => String::new(),
        }
    }
}

/// All about one site, for the formats that have no causes.
pub(super) fn full_message(report: &Report, site: &Site) -> Vec<String> {
    let details = details(report, &[site.item]).into_iter().map(|(label, text)| format!("{label}: {text}"));
    let root = site
        .cause
        .root
        .as_ref()
        .filter(|_| *site.title() != site.message)
        .map(|_| format!("cause: {:#}", site.title()));
    let build = site.cause.build.iter().flat_map(|it| [format!("in {}:", it.script)].into_iter().chain(it.lines()));
    let head = format!("{} [{}]{}", site.message, site.targets.join(" "), site.mark());
    [head].into_iter().chain(root).chain(details).chain(build).collect()
}

pub(super) fn resolutions(finding: &Finding) -> impl Iterator<Item = (&'static str, &Resolution)> {
    let schemes = SCHEMES.into_iter().zip([&finding.today, &finding.separate]);
    schemes.filter_map(|(scheme, resolution)| Some((scheme, resolution.as_ref()?)))
}

/// The first of `sites` speaks for all. Empty parts are left out.
fn details(report: &Report, sites: &[&Finding]) -> Vec<Detail> {
    let (first, cause) = (sites[0], &sites[0].cause);
    let meanings = resolutions(first).map(|(scheme, Resolution { text, provider, .. })| {
        (scheme, provider.as_ref().map_or_else(|| spelt(text), |provider| format!("{} (in {provider})", spelt(text))))
    });
    let lost = sites.iter().filter_map(|site| site.cause.root.as_ref()?.lost.as_ref()).unique().collect_vec();
    let mut details: Vec<Detail> = Vec::new();
    if first.title().is_structural() && lost.len() > 1 {
        let more = (lost.len() > MAX_LOST_NAMES).then(|| format!("and {} more", lost.len() - MAX_LOST_NAMES));
        details
            .push(("loses", lost.iter().take(MAX_LOST_NAMES).map(|name| format!("`{name}`")).chain(more).join(", ")));
    } else {
        details.extend(meanings);
        details.push(("compiler", first.diagnostic.map_or("", Diagnostic::name).to_owned()));
    }
    details.push(("why", cause.evidence.iter().join(" ")));
    if first.severity > Severity::Note {
        details.push(("who acts", actor(&cause.actor)));
    }
    details.push(("advice", cause.full_advice()));
    details.push(("fix", fix(sites)));
    if can_change_behaviour(first) {
        details.push(("test", tests(report, sites)));
    }
    details.retain(|(_, text)| !text.is_empty());
    details
}

fn actor(actor: &Actor) -> String {
    match actor {
        Actor::User => "you".to_owned(),
        Actor::LibraryAuthor(library) => format!("the author of {library}"),
        Actor::CompilerTeam => "the Kotlin compiler team".to_owned(),
    }
}

fn fix(sites: &[&Finding]) -> String {
    // The other sites end with the uses.
    let uses = sites.iter().filter(|site| site.part() == sites[0].part()).collect_vec();
    let all = count_sites(uses.iter().map(|site| **site));
    match count_sites(uses.iter().map(|site| **site).filter(|site| site.is_fixable)) {
        0 if sites[0].severity == Severity::Note => String::new(),
        0 => "by hand".to_owned(),
        fixable if fixable == all => "--fix handles it".to_owned(),
        fixable => format!("--fix handles {fixable} of {all} uses"),
    }
}

fn tests(report: &Report, sites: &[&Finding]) -> String {
    let tasks = report.summary.modules.iter().flat_map(|module| {
        let is_hit = |target| sites.iter().any(|site| site.module == module.name && site.targets.contains(target));
        module.test_tasks.iter().filter(move |(target, _)| is_hit(*target)).map(|(_, task)| task)
    });
    let tasks = tasks.unique().join(" ");
    if tasks.is_empty() { tasks } else { format!("run {tasks} with and without the flag") }
}
