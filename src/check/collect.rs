//! Merges the differences of all files and targets into a report.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use super::chains::Uses;
use super::jobs::{Job, Role};
use super::judge::{Judgement, Verdict};
use super::pairing::Failure;
use crate::compare::{Change, Difference, Doubt, Meaning, Risk};
use crate::diagnostic::{AdvisoryCode, Message, UncheckedCode};
use crate::finding::{
    Advisory, Code, Evidence, Finding, Hindrance, Location, ModuleSummary, Remark, Report, Resolution, Severity,
    Summary, Unchecked, UnknownReference, Why,
};
use crate::fix::{Edit, Fix};
use crate::project::{Dependency, Module};
use crate::syntax::LineIndex;
use crate::syntax::ast::{self, Span};
use crate::view::{Compilation, FileId, Fragment, SetId, SourceDecl, SourceFile, ViewId, syntax};

/// A source set in which fewer references resolve is unchecked as a whole, instead of line by line.
const MIN_RESOLVED_PERCENT: usize = 98;

/// Changes merge across targets if their place, their code and both outcomes are the same.
type FindingKey<'c> = (FileId, u32, Code, &'c str, Option<&'c Message>);

pub struct Collector<'c> {
    checker: &'c Checker,
    report: Report,
    findings: BTreeMap<FindingKey<'c>, (Finding, Option<Fix>)>,
    uses: Uses,
    unknowns: BTreeMap<(FileId, u32, Why), UnknownReference>,
    /// The doubts that show no sign of a change, by source set and target. Low coverage stands for all of them.
    possible: BTreeMap<(SetId, &'c str), Vec<Unchecked>>,
    lines: FxHashMap<FileId, LineIndex>,
    counted: FxHashSet<FileId>,
    /// The references and the unresolved ones, by source set and target.
    coverage: BTreeMap<(SetId, &'c str), (usize, usize)>,
    /// By the leaf's views: what kept the compilation from being checked at all.
    faults: FxHashMap<Fragment, Option<Vec<Unchecked>>>,
    /// By the same: whether all that was decoded for it since is sound.
    stayed_sound: FxHashMap<Fragment, bool>,
    /// By view: the files with syntax errors that it reads.
    broken: FxHashMap<ViewId, Vec<SourceFile>>,
}

impl<'c> Collector<'c> {
    pub fn new(checker: &'c Checker) -> Self {
        let project = &checker.project;
        let modules = project.modules.iter().map(module_summary);
        let summary = Summary {
            model_origin: project.origin.clone(),
            kotlin_version: project.kotlin_version.clone(),
            modules: modules.collect(),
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
            unknowns: BTreeMap::new(),
            possible: BTreeMap::new(),
            lines: FxHashMap::default(),
            counted: FxHashSet::default(),
            coverage: BTreeMap::new(),
            faults: FxHashMap::default(),
            stayed_sound: FxHashMap::default(),
            broken: FxHashMap::default(),
        }
    }

    fn faults(&mut self, compilation: &Compilation) -> &mut Option<Vec<Unchecked>> {
        self.faults.entry(compilation.fragments[0]).or_insert_with(|| self.checker.faults(compilation))
    }

    pub fn is_sound(&mut self, compilation: &Compilation) -> bool {
        self.faults(compilation).as_ref().is_some_and(Vec::is_empty)
    }

    /// The jobs that can be run. For the others, the report says why not.
    pub fn sound(&mut self, mut jobs: Vec<Job<'c>>) -> Vec<Job<'c>> {
        jobs.retain(|job| {
            let faults = self.faults(job.compilation).take_if(|faults| !faults.is_empty());
            self.report.unchecked.extend(faults.into_iter().flatten());
            self.is_sound(job.compilation)
        });
        jobs
    }

    /// `judgement` is absent if the comparison failed.
    pub fn add(&mut self, job: &Job<'c>, judgement: Option<&'c Judgement>) {
        let Some(Judgement { difference, verdicts }) = judgement else {
            return self.report.unchecked.push(self.checker.internal_fault(job));
        };
        let broken = self.broken_sources(job);
        let input = self.checker.layout()[job.file].input;
        if !self.is_still_sound(job.compilation) || broken.contains(&input) {
            return;
        }
        let db = &self.checker.db;
        let lacks_file = !difference.changes.is_empty() && self.checker.reads_unreadable_file(job.fragment);
        for (change, verdict) in difference.changes.iter().zip(verdicts) {
            if job.role == Role::Metadata && change.severity != Severity::Error {
                continue;
            }
            // A file that does not parse may have lost the declaration that this is about.
            let name = input.text(db).get(change.span.start as usize..change.span.end as usize).unwrap_or_default();
            // No name can be found in a file that was saved as UTF-16.
            let may_declare = |text: &str| text.contains(name) || text.contains('\0');
            if !lacks_file && !broken.iter().any(|file| may_declare(file.text(db))) {
                self.add_change(job, change, verdict);
            } else {
                let reason = Hindrance::DeclarationUnread { name: name.to_owned() };
                let entry = self.unchecked_line(job, change.span, reason);
                self.report.unchecked.push(entry);
            }
        }
        self.uses.add(job.file, &difference.uses);
        // Other code sees the same libraries under both schemes.
        let doubts = difference.doubts.iter().filter(|it| job.role == Role::Shared || it.risk == Risk::Signalled);
        doubts.for_each(|doubt| self.add_doubt(job, doubt));
        if job.role == Role::Shared {
            self.count(job, difference);
        }
    }

    pub fn add_failure(&mut self, (job, failure): &'c Failure<'c>) {
        match failure {
            Some((change, verdict)) if self.is_still_sound(job.compilation) => self.add_change(job, change, verdict),
            Some(_) => {}
            None => self.report.unchecked.push(self.checker.internal_fault(job)),
        }
    }

    fn is_still_sound(&mut self, compilation: &Compilation) -> bool {
        let Self { checker, report, stayed_sound, .. } = self;
        *stayed_sound.entry(compilation.fragments[0]).or_insert_with(|| {
            let module = &checker.project.modules[compilation.module].name;
            for entry in checker.libraries(compilation) {
                let Some(version) = entry.content.as_ref().ok().and_then(|library| library.newer_metadata()) else {
                    continue;
                };
                let message = Remark::NewerMetadata { version };
                report.advisories.push(Advisory {
                    code: AdvisoryCode::NewerMetadata,
                    module: module.clone(),
                    library: Some(entry.label.clone()),
                    message,
                });
            }
            let faults = checker.compilation_faults(compilation);
            report.unchecked.extend_from_slice(&faults);
            faults.is_empty()
        })
    }

    fn broken_sources(&mut self, job: &Job) -> Vec<SourceFile> {
        let Self { checker, report, broken, .. } = self;
        let files = broken.entry(job.fragment.today).or_insert_with(|| {
            let mut files = checker.sources([job.fragment.today, job.fragment.separate]);
            files.retain(|file| checker.syntax_fault(*file).map(|fault| report.unchecked.push(fault)).is_some());
            files
        });
        files.clone()
    }

    fn add_change(&mut self, job: &Job<'c>, change: &'c Change, verdict: &Verdict) {
        let key = (job.file, change.span.start, change.code, change.identity.as_str(), change.message.message());
        let (checker, severity) = (self.checker, verdict.severity);
        let is_generated = |edit: &Edit| checker.project.is_generated(&checker.absolute(&edit.path));
        let proposal = verdict.fix.clone().filter(|fix| !fix.edits.iter().any(is_generated));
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
            is_fixable: proposal.is_some(),
            is_suppressed: change.is_suppressed,
            is_switched: job.role != Role::Metadata
                && job.compilation.switches
                && checker.project.modules[job.compilation.module].flag_is_on,
        };
        if job.role == Role::Metadata {
            finding.cause.evidence.push(Evidence::NeedsMetadata);
        }
        let places = verdict.declared_in.iter().filter_map(|origin| checker.provider(*origin)).unique().collect_vec();
        if places.len() > 1 {
            finding.cause.evidence.push(Evidence::DeclaredOnlyIn(places));
        }
        // A change is harmless only if it is on every target.
        let (mut finding, proposal) = match self.findings.remove(&key) {
            Some((known, earlier))
                if (known.severity, known.cause.is_dangerous) >= (severity, finding.cause.is_dangerous) =>
            {
                (known, earlier)
            }
            Some((known, _)) => {
                finding.targets = known.targets;
                (finding, proposal)
            }
            None => (finding, proposal),
        };
        add_target(&mut finding.targets, job);
        self.findings.insert(key, (finding, proposal));
    }

    fn add_doubt(&mut self, job: &Job<'c>, doubt: &Doubt) {
        let (location, reason) = (self.location(job.file, doubt.span), doubt.why.clone());
        let entry = self.unchecked_line(
            job,
            doubt.span,
            Hindrance::Undecided { name: doubt.name.to_string(), why: reason.clone() },
        );
        match doubt.risk {
            Risk::Signalled => self.report.unchecked.push(entry),
            Risk::Possible => self.possible.entry((job.fragment.set, &job.compilation.target)).or_default().push(entry),
            Risk::Excluded => {}
        }
        let key = (job.file, doubt.span.start, reason.clone());
        let unknown = UnknownReference { location, targets: Vec::new(), name: doubt.name.to_string(), reason };
        add_target(&mut self.unknowns.entry(key).or_insert(unknown).targets, job);
    }

    fn unchecked_line(&mut self, job: &Job, span: Span, reason: Hindrance) -> Unchecked {
        let Location { path, line, .. } = self.location(job.file, span);
        let module = &self.checker.project.modules[job.compilation.module].name;
        Unchecked {
            target: Some(job.compilation.target.clone()),
            path: Some(path),
            line: Some(line),
            ..Unchecked::new(UncheckedCode::UnknownReference, module, reason)
        }
    }

    fn count(&mut self, job: &Job<'c>, difference: &Difference) {
        let summary = &mut self.report.summary.modules[job.compilation.module];
        add_target(&mut summary.targets, job);
        summary.references += difference.references;
        summary.resolved += difference.references - difference.doubts.len();
        if self.counted.insert(job.file) {
            summary.files += 1;
            summary.lines += difference.lines;
        }
        let (references, unresolved) = self.coverage.entry((job.fragment.set, &job.compilation.target)).or_default();
        *references += difference.references;
        *unresolved += difference.doubts.len();
    }

    fn resolution(&mut self, meaning: &Meaning) -> Resolution {
        let checker = self.checker;
        let location = SourceDecl::of(meaning.origin).map(|SourceDecl { file, decl, .. }| {
            self.location(file, syntax(&checker.db, checker.layout()[file].input).decl(decl).name.span)
        });
        Resolution { text: meaning.text.clone(), provider: checker.provider(meaning.origin), location }
    }

    fn location(&mut self, file: FileId, span: Span) -> Location {
        let (db, input) = (&self.checker.db, self.checker.layout()[file].input);
        let (path, text) = (input.path(db), input.text(db));
        let (line, column) = self.lines.entry(file).or_insert_with(|| LineIndex::new(text)).position(text, span.start);
        self.report.sources.entry(path.clone()).or_insert_with(|| text.clone());
        Location { path: path.clone(), line, column, range: span.start as usize..span.end as usize }
    }

    pub fn finish(self) -> (Report, Vec<Option<Fix>>) {
        let Self { checker, mut report, findings, uses, unknowns, coverage, mut possible, .. } = self;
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
        let mut findings = findings.into_iter().map(|((file, ..), (finding, fix))| (file, finding, fix)).collect_vec();
        findings.sort_by_cached_key(|(_, finding, _)| (position(&finding.location), finding.code));
        uses.describe_reach(checker, findings.iter_mut().map(|(file, finding, _)| (*file, finding)).collect());
        let mut fixes: Vec<Option<Fix>>;
        (report.findings, fixes) = findings.into_iter().map(|(_, finding, fix)| (finding, fix)).unzip();
        report.unknowns = unknowns.into_values().collect();
        report.unknowns.sort_by_cached_key(|unknown| position(&unknown.location));
        checker.describe_scope(&mut report);
        // The scope adds the plugin's errors, which have no fixes.
        fixes.resize(report.findings.len(), None);
        let all =
            report.findings.into_iter().zip(fixes).sorted_by_cached_key(|(it, _)| (position(&it.location), it.code));
        (report.findings, fixes) = all.unzip();
        report.unchecked.sort();
        report.unchecked.dedup();
        report.advisories.sort();
        // What is said of a library is said once, not for each module that uses it.
        let subject = |it: &Advisory| {
            (it.code.clone(), it.message.clone(), it.library.clone().unwrap_or_else(|| it.module.clone()))
        };
        report.advisories = report.advisories.into_iter().unique_by(subject).collect();
        (report, fixes)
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
    let around = file.decls.iter().filter(|decl| decl.span.start <= site.start && site.start < decl.span.end);
    around.map(|decl| decl.name.name).filter(|name| !name.is_empty()).join(".")
}

fn add_target(targets: &mut Vec<String>, job: &Job) {
    if !targets.iter().any(|target| target == job.target()) {
        targets.push(job.target().to_owned());
    }
}
