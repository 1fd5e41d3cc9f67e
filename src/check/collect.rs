//! Merges the differences of all files and targets into a report.

use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use super::chains::Uses;
use super::contrast::show_difference;
use super::faults::{Condition, State};
use super::gaps::{Screen, Unparsed, may_follow_from_unparsed};
use super::jobs::{Job, Role};
use super::judge::{Judgement, Verdict};
use super::omissions::Omissions;
use super::pairing::Failure;
use super::roots::Roots;
use crate::compare::{Change, Difference, Doubt, Meaning, Risk};
use crate::diagnostic::{Message, UncheckedCode};
use crate::finding::{
    Advisory, Code, Evidence, Finding, Hindrance, Lack, Location, ModuleSummary, Report, Resolution, Severity, Summary,
    Unchecked, UnknownReference, Why,
};
use crate::project::{Dependency, Module};
use crate::syntax::LineIndex;
use crate::syntax::ast::{self, DeclId, Span};
use crate::view::{Compilation, FileId, Fragment, SetId, SourceDecl, SourceFile, ViewId, syntax};

/// A source set in which fewer references resolve is unchecked as a whole, instead of line by line.
const MIN_RESOLVED_PERCENT: usize = 98;

/// Changes merge across targets if their place, their code and both outcomes are the same.
type FindingKey<'c> = (FileId, u32, Code, &'c str, Option<&'c Message>);

pub struct Collector<'c> {
    checker: &'c Checker,
    report: Report,
    findings: BTreeMap<FindingKey<'c>, Finding>,
    uses: Uses,
    pub roots: Roots<'c>,
    unknowns: BTreeMap<(FileId, u32, Why), UnknownReference>,
    /// The doubts that show no sign of a change, by source set and target. Low coverage stands for all of them.
    possible: BTreeMap<(SetId, &'c str), Vec<Unchecked>>,
    lines: FxHashMap<FileId, LineIndex>,
    counted: FxHashSet<FileId>,
    /// The references and the unresolved ones, by source set and target.
    coverage: BTreeMap<(SetId, &'c str), (usize, usize)>,
    omissions: Omissions<'c>,
    /// By the leaf's views.
    conditions: FxHashMap<Fragment, Condition>,
    /// The same for those whose faults are in the report.
    reported: FxHashSet<Fragment>,
    /// By view: the files with syntax errors that it reads.
    broken: FxHashMap<ViewId, Vec<Rc<Unparsed<'c>>>>,
    unparsed: FxHashMap<SourceFile, Option<Rc<Unparsed<'c>>>>,
}

impl<'c> Collector<'c> {
    pub fn new(checker: &'c Checker) -> Self {
        let project = &checker.project;
        let modules = project.modules.iter().map(module_summary);
        let summary = Summary {
            model_origin: project.origin.clone(),
            kotlin_version: project.kotlin_version.clone(),
            modules: modules.collect(),
            root_name: project.root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            ..Summary::default()
        };
        Self {
            checker,
            report: Report {
                summary,
                unchecked: checker.project_faults(),
                advisories: project.advisories.clone(),
                ..Report::default()
            },
            findings: BTreeMap::new(),
            uses: Uses::default(),
            roots: Roots::default(),
            unknowns: BTreeMap::new(),
            possible: BTreeMap::new(),
            lines: FxHashMap::default(),
            counted: FxHashSet::default(),
            coverage: BTreeMap::new(),
            omissions: Omissions::default(),
            conditions: FxHashMap::default(),
            reported: FxHashSet::default(),
            broken: FxHashMap::default(),
            unparsed: FxHashMap::default(),
        }
    }

    pub fn condition(&mut self, compilation: &Compilation) -> &Condition {
        self.conditions.entry(compilation.fragments[0]).or_insert_with(|| self.checker.condition(compilation))
    }

    pub fn forget_conditions(&mut self) {
        self.conditions.clear();
    }

    /// The jobs that can be run. For the others, the report says why not.
    pub fn checkable(&mut self, mut jobs: Vec<Job<'c>>) -> Vec<Job<'c>> {
        jobs.retain(|job| self.condition(job.compilation).state > State::Uncheckable || self.admit(job));
        jobs
    }

    /// Reports what the job's compilation lacks, and tells whether any of the file can be checked without it.
    fn admit(&mut self, job: &Job<'c>) -> bool {
        if self.reported.insert(job.leaf()) {
            let faults = self.condition(job.compilation).faults.clone();
            self.report.unchecked.extend(faults);
            self.report.advisories.extend(self.checker.newer_metadata(job.compilation));
        }
        let Condition { state: State::Uncheckable, lack: Some(lack), .. } = self.condition(job.compilation) else {
            return true;
        };
        let lack = lack.clone();
        self.omit_from(job, 1, lack);
        false
    }

    /// The result is absent if the comparison failed.
    pub fn add(&mut self, job: &Job<'c>, result: Option<(&'c Judgement, Option<&'c Screen>)>) {
        if !self.admit(job) {
            return;
        }
        let Some((judgement, screen)) = result else {
            self.omit_from(job, 1, Lack::Result);
            return self.report.unchecked.push(self.checker.internal_fault(job));
        };
        let (broken, difference) = (self.broken_sources(job), &judgement.difference);
        let damaged_from = broken.iter().find(|it| it.file == job.file).map(|own| own.damaged_from);
        self.add_changes(job, judgement, screen, &broken, damaged_from);
        if let Some(offset) = damaged_from {
            let line = self.position(job.file, offset).0;
            if job.role == Role::Shared && line > 1 {
                self.count_lines(job, line as usize - 1);
            }
            return self.omit_from(job, line, Lack::Syntax);
        }
        self.uses.add(job.file, &difference.uses);
        // Other code sees the same libraries under both schemes.
        let doubts = difference.doubts.iter().filter(|it| job.role == Role::Shared || it.risk == Risk::Signalled);
        doubts.for_each(|doubt| self.add_doubt(job, doubt, screen.is_some()));
        if let Some((screen, lack)) = screen.zip(self.condition(job.compilation).lack.clone()) {
            let doubted = difference.doubts.iter().filter(|it| it.risk > Risk::Excluded).map(|it| it.span.start);
            let lines = screen.reached.iter().copied().chain(doubted).map(|it| self.position(job.file, it).0);
            let lines = lines.sorted().dedup().map(|line| line..line + 1).collect_vec();
            self.omissions.add(job, lack, lines);
        }
        if job.role == Role::Shared {
            self.count_lines(job, difference.lines);
            self.count_references(job, difference, screen);
        }
    }

    /// Those that nothing missing can have caused.
    fn add_changes(
        &mut self,
        job: &Job<'c>,
        Judgement { difference, verdicts }: &'c Judgement,
        screen: Option<&Screen>,
        broken: &[Rc<Unparsed>],
        damaged_from: Option<u32>,
    ) {
        if difference.changes.is_empty() {
            return;
        }
        let (db, input) = (&self.checker.db, self.checker.layout()[job.file].input);
        let lacks_file = self.checker.reads_unreadable_file(job.fragment);
        let unread = may_follow_from_unparsed(&difference.changes, input.text(db), syntax(db, input), broken);
        for (index, (change, verdict)) in difference.changes.iter().zip(verdicts).enumerate() {
            let span = change.span;
            let name = || input.text(db).get(span.start as usize..span.end as usize).unwrap_or_default().to_owned();
            if (job.role == Role::Metadata && change.severity != Severity::Error)
                || damaged_from.is_some_and(|offset| span.start >= offset || unread[index])
            {
                continue;
            }
            if screen.is_some_and(|screen| screen.withheld[index]) {
                self.add_unknown(job, span, name(), Why::LacksLibrary);
            } else if lacks_file || unread[index] {
                let entry = self.unchecked_line(job, span, Hindrance::DeclarationUnread { name: name() });
                self.report.unchecked.push(entry);
            } else {
                self.add_change(job, change, verdict);
            }
        }
    }

    pub fn add_failure(&mut self, (job, failure): &'c (Job<'c>, Failure)) {
        match failure {
            _ if self.condition(job.compilation).state == State::Uncheckable => {}
            Failure::Sure(found) => self.add_change(job, &found.0, &found.1),
            Failure::Possible(doubt) => {
                let lacks_library = self.condition(job.compilation).state == State::Partial;
                self.add_doubt(job, doubt, lacks_library);
            }
            Failure::Unknown => self.report.unchecked.push(self.checker.internal_fault(job)),
        }
    }

    fn broken_sources(&mut self, job: &Job) -> Vec<Rc<Unparsed<'c>>> {
        let Self { checker, report, broken, unparsed, .. } = self;
        let mut examine = |file: SourceFile| {
            let fault = checker.syntax_fault(file)?;
            let known = unparsed.entry(file).or_insert_with(|| {
                report.unchecked.push(fault);
                Unparsed::of(&checker.db, file).map(Rc::new)
            });
            known.clone()
        };
        let views = [job.fragment.today, job.fragment.separate];
        broken
            .entry(views[0])
            .or_insert_with(|| checker.sources(views).into_iter().filter_map(&mut examine).collect())
            .clone()
    }

    fn omit_from(&mut self, job: &Job<'c>, line: u32, lack: Lack) {
        let lines = self.checker.layout()[job.file].input.text(&self.checker.db).lines().count() as u32;
        self.omissions.add(job, lack, std::iter::once(line..lines + 1));
    }

    fn add_change(&mut self, job: &Job<'c>, change: &'c Change, verdict: &Verdict) {
        let key = (job.file, change.span.start, change.code, change.identity.as_str(), change.message.message());
        let (checker, severity) = (self.checker, verdict.severity);
        let is_allowed = |path: &String| checker.project.may_edit(&checker.absolute(path));
        let mut finding = Finding {
            location: self.location(job.file, change.span),
            code: change.code,
            severity,
            module: checker.project.modules[job.compilation.module].name.clone(),
            targets: Vec::new(),
            message: change.message.clone(),
            diagnostic: change.diagnostic,
            today: change.today.as_ref().map(|meaning| self.resolution(meaning)),
            separate: change.separate.as_ref().map(|meaning| self.resolution(meaning)),
            enclosing: enclosing(syntax(&checker.db, checker.layout()[job.file].input), change.span),
            is_test: is_test(checker.set_name(job.fragment.set)),
            cause: verdict.cause.clone(),
            is_fixable: verdict.cause.repair.is_some() && verdict.edited.iter().all(is_allowed),
            is_suppressed: change.is_suppressed,
            is_switched: job.role != Role::Metadata
                && job.compilation.switches
                && checker.project.modules[job.compilation.module].flag_is_on,
        };
        show_difference(change, &mut finding);
        checker.confirm_actor(job, change, &mut finding.cause);
        if job.role == Role::Metadata {
            finding.cause.evidence.push(Evidence::NeedsMetadata);
        }
        let places = verdict.declared_in.iter().filter_map(|origin| checker.provider(*origin)).unique().collect_vec();
        if places.len() > 1 {
            finding.cause.evidence.push(Evidence::DeclaredOnlyIn(places));
        }
        // A change is harmless only if it is on every target.
        let mut finding = match self.findings.remove(&key) {
            Some(known) if (known.severity, known.cause.is_dangerous) >= (severity, finding.cause.is_dangerous) => {
                known
            }
            Some(known) => Finding { targets: known.targets, ..finding },
            None => finding,
        };
        add_target(&mut finding.targets, job);
        self.findings.insert(key, finding);
    }

    /// In a compilation that lacks a library, the entry for that library stands for all doubts.
    fn add_doubt(&mut self, job: &Job<'c>, doubt: &Doubt, lacks_library: bool) {
        self.add_unknown(job, doubt.span, doubt.name.to_string(), doubt.why.clone());
        if lacks_library || doubt.risk == Risk::Excluded {
            return;
        }
        let reason = Hindrance::Undecided { name: doubt.name.to_string(), why: doubt.why.clone() };
        let entry = self.unchecked_line(job, doubt.span, reason);
        match doubt.risk {
            Risk::Signalled => self.report.unchecked.push(entry),
            _ => self.possible.entry((job.fragment.set, &job.compilation.target)).or_default().push(entry),
        }
    }

    fn add_unknown(&mut self, job: &Job, span: Span, name: String, reason: Why) {
        let (key, location) = ((job.file, span.start, reason.clone()), self.location(job.file, span));
        let unknown = UnknownReference { location, targets: Vec::new(), name, reason };
        add_target(&mut self.unknowns.entry(key).or_insert(unknown).targets, job);
    }

    fn unchecked_line(&mut self, job: &Job<'c>, span: Span, reason: Hindrance) -> Unchecked {
        let Location { path, line, .. } = self.location(job.file, span);
        self.omissions.add(job, Lack::Meaning, std::iter::once(line..line + 1));
        let module = &self.checker.project.modules[job.compilation.module].name;
        Unchecked {
            target: Some(job.compilation.target.clone()),
            path: Some(path),
            line: Some(line),
            ..Unchecked::new(UncheckedCode::UnknownReference, module, reason)
        }
    }

    fn count_lines(&mut self, job: &Job, lines: usize) {
        let summary = &mut self.report.summary.modules[job.compilation.module];
        add_target(&mut summary.targets, job);
        if self.counted.insert(job.file) {
            summary.files += 1;
            summary.lines += lines;
        }
    }

    fn count_references(&mut self, job: &Job<'c>, difference: &Difference, screen: Option<&Screen>) {
        let withheld = screen.map_or(0, |screen| screen.withheld.iter().filter(|it| **it).count());
        let summary = &mut self.report.summary.modules[job.compilation.module];
        summary.references += difference.references;
        summary.resolved += (difference.references - difference.doubts.len()).saturating_sub(withheld);
        if screen.is_none() {
            let (references, unresolved) =
                self.coverage.entry((job.fragment.set, &job.compilation.target)).or_default();
            *references += difference.references;
            *unresolved += difference.doubts.len();
        }
    }

    fn resolution(&mut self, meaning: &Meaning) -> Resolution {
        let checker = self.checker;
        let location = SourceDecl::of(meaning.origin).map(|SourceDecl { file, decl, .. }| {
            self.location(file, syntax(&checker.db, checker.layout()[file].input).decl(decl).name.span)
        });
        Resolution { text: meaning.text.clone(), provider: checker.provider(meaning.origin), location }
    }

    fn position(&mut self, file: FileId, offset: u32) -> (u32, u32) {
        let text = self.checker.layout()[file].input.text(&self.checker.db);
        self.lines.entry(file).or_insert_with(|| LineIndex::new(text)).position(text, offset)
    }

    fn location(&mut self, file: FileId, span: Span) -> Location {
        let (db, input) = (&self.checker.db, self.checker.layout()[file].input);
        let (path, text) = (input.path(db), input.text(db));
        let (line, column) = self.position(file, span.start);
        self.report.sources.entry(path.clone()).or_insert_with(|| text.clone());
        Location { path: path.clone(), line, column, range: span.start as usize..span.end as usize }
    }

    pub fn finish(self) -> Report {
        let Self { checker, mut report, findings, uses, roots, unknowns, coverage, mut possible, omissions, .. } = self;
        report.omissions = omissions.finish(checker);
        for ((set, target), (references, unresolved)) in coverage {
            if (references - unresolved) * 100 < references * MIN_RESOLVED_PERCENT {
                let reason = Hindrance::LowCoverage { set: checker.set_name(set).to_owned(), unresolved, references };
                let module = &checker.project.modules[checker.layout()[set].module].name;
                report.unchecked.push(Unchecked {
                    target: Some(target.to_owned()),
                    ..Unchecked::new(UncheckedCode::LowCoverage, module, reason)
                });
            } else {
                let entries = possible.remove(&(set, target)).into_iter().flatten();
                report.unchecked.extend(entries.unique_by(|entry| (entry.path.clone(), entry.line)));
            }
        }
        let position = |location: &Location| (location.path.clone(), location.line, location.column);
        let mut findings = findings.into_iter().map(|((file, ..), finding)| (file, finding)).collect_vec();
        findings.sort_by_cached_key(|(_, finding)| (position(&finding.location), finding.code));
        uses.describe_reach(checker, findings.iter_mut().map(|(file, finding)| (*file, finding)).collect());
        roots.explain(checker, findings.iter_mut().map(|(file, finding)| (*file, finding)).collect());
        report.findings = findings.into_iter().map(|(_, finding)| finding).collect();
        report.unknowns = unknowns.into_values().collect();
        report.unknowns.sort_by_cached_key(|unknown| position(&unknown.location));
        checker.describe_scope(&mut report);
        // The scope adds the plugin's errors.
        report.findings.sort_by_cached_key(|it| (position(&it.location), it.code));
        report.unchecked.sort();
        report.unchecked.dedup();
        report.advisories.sort();
        // What is said of a library is said once, not for each module that uses it.
        let subject = |it: &Advisory| {
            (it.code.clone(), it.message.clone(), it.library.clone().unwrap_or_else(|| it.module.clone()))
        };
        report.advisories = report.advisories.into_iter().unique_by(subject).collect();
        report
    }
}

fn module_summary(module: &Module) -> ModuleSummary {
    let sets = &module.source_sets;
    let dependencies = sets.iter().flat_map(|set| &set.dependencies).filter_map(|dependency| match dependency {
        Dependency::SourceSet { module: other, .. } if *other != module.name => Some(other.clone()),
        _ => None,
    });
    let tested = sets.iter().filter(|set| is_test(&set.name)).filter_map(|set| set.leaf.as_ref());
    ModuleSummary {
        name: module.name.clone(),
        not_affected: module.not_affected.clone(),
        has_flag: module.flag_is_on,
        dependencies: dependencies.unique().collect(),
        test_tasks: tested
            .map(|leaf| (leaf.target.clone(), format!("{}:{}Test", module.name.trim_end_matches(':'), leaf.target)))
            .collect(),
        ..ModuleSummary::default()
    }
}

fn is_test(source_set: &str) -> bool {
    source_set.ends_with("Test")
}

pub fn enclosing(file: &ast::File, site: Span) -> String {
    declarations_around(file, site.start).map(|(_, decl)| decl.name.name).filter(|name| !name.is_empty()).join(".")
}

/// Those outside bodies, outermost first.
pub fn declarations_around(file: &ast::File, offset: u32) -> impl Iterator<Item = (DeclId, &ast::Decl)> {
    let next = file.top_level.partition_point(|id| file.decl(*id).span.start <= offset);
    let id_at = |index: Option<usize>| Some(file.top_level.get(index?)?.0);
    let ids = id_at(next.checked_sub(1)).unwrap_or(0)..id_at(Some(next)).unwrap_or(file.decls.len() as u32);
    ids.map(|id| (DeclId(id), file.decl(DeclId(id))))
        .filter(move |(_, it)| (it.span.start..it.span.end).contains(&offset))
}

fn add_target(targets: &mut Vec<String>, job: &Job) {
    if !targets.iter().any(|target| target == job.target()) {
        targets.push(job.target().to_owned());
    }
}
