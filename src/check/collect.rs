//! Merges the differences of all files and targets into a report.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::chains::Uses;
use super::{Checker, Job};
use crate::compare::{Change, Difference, Doubt, Meaning};
use crate::decl::Origin;
use crate::finding::{
    Advisory, Code, Finding, Location, ModuleSummary, Report, Resolution, Severity, Summary, Unchecked,
    UnknownReference,
};
use crate::fix::{self, Fix};
use crate::project::{Dependency, Module};
use crate::syntax::LineIndex;
use crate::syntax::ast::{self, Span};
use crate::view::{Compilation, FileId, LibraryId, SetId, SourceDecl, SourceFile, ViewId, syntax};

/// A source set in which fewer references resolve is unchecked.
const MIN_RESOLVED_PERCENT: usize = 98;

/// Changes merge across targets if their place, their code and both outcomes are the same.
type FindingKey<'c> = (FileId, u32, Code, &'c str);

pub struct Collector<'c> {
    checker: &'c Checker,
    report: Report,
    findings: BTreeMap<FindingKey<'c>, (Finding, Option<Fix>)>,
    uses: Uses,
    unknowns: BTreeMap<(FileId, u32, &'c str), UnknownReference>,
    lines: FxHashMap<FileId, LineIndex>,
    counted: FxHashSet<FileId>,
    /// The references and the unresolved ones, by source set and target.
    coverage: BTreeMap<(SetId, &'c str), (usize, usize)>,
    /// By the leaf's view: whether its libraries are sound.
    is_sound: FxHashMap<ViewId, bool>,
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
            lines: FxHashMap::default(),
            counted: FxHashSet::default(),
            coverage: BTreeMap::new(),
            is_sound: FxHashMap::default(),
            broken: FxHashMap::default(),
        }
    }

    /// Whether the compilation can be checked. If not, the report says why.
    pub fn accepts(&mut self, compilation: &Compilation) -> bool {
        let checker = self.checker;
        if checker.lacks_dependency(compilation) {
            return false;
        }
        let mut faults = checker.compilation_faults(compilation);
        if faults.is_empty() {
            faults.extend(checker.missing_standard_library(compilation));
        }
        let is_sound = faults.is_empty();
        if checker.jobs(compilation).iter().any(|job| checker.is_shared(job)) {
            self.report.unchecked.extend(faults);
        }
        is_sound
    }

    /// `difference` is absent if the comparison failed.
    pub fn add(&mut self, job: &Job<'c>, difference: Option<&'c Difference>) {
        let Some(difference) = difference else { return self.report.unchecked.push(self.checker.internal_fault(job)) };
        let broken = self.broken_sources(job);
        let input = self.checker.layout()[job.file].input;
        if !self.is_still_sound(job.compilation) || broken.contains(&input) {
            return;
        }
        let db = &self.checker.db;
        for change in &difference.changes {
            // A file that does not parse may have lost the declaration that this is about.
            let name = input.text(db).get(change.span.start as usize..change.span.end as usize).unwrap_or_default();
            if !broken.iter().any(|file| file.text(db).contains(name)) {
                self.add_change(job, change);
            }
        }
        self.uses.add(job.file, &difference.uses);
        if self.checker.is_shared(job) {
            difference.doubts.iter().for_each(|doubt| self.add_doubt(job, doubt));
            self.count(job, difference);
        }
    }

    fn is_still_sound(&mut self, compilation: &Compilation) -> bool {
        let Self { checker, report, is_sound, .. } = self;
        *is_sound.entry(compilation.fragments[0].today).or_insert_with(|| {
            let module = &checker.project.modules[compilation.module].name;
            for entry in checker.libraries(compilation) {
                let Some(version) = entry.content.as_ref().ok().and_then(|library| library.newer_metadata()) else {
                    continue;
                };
                let message =
                    format!("its metadata version {version} is newer than this reader, so declarations may be misread");
                report.advisories.push(Advisory {
                    code: "newer-metadata".to_owned(),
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

    fn add_change(&mut self, job: &Job<'c>, change: &'c Change) {
        let key = (job.file, change.span.start, change.code, change.identity.as_str());
        let checker = self.checker;
        let site = fix::Site { db: &checker.db, fragment: job.fragment, file: job.file };
        let proposal = (change.code != Code::FixedError).then(|| fix::propose(site, change)).flatten();
        let (severity, cause) = checker.explain(job, change, proposal.as_ref());
        let proposal = proposal.filter(|_| severity > Severity::Note || change.code == Code::InferenceChange);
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
            cause,
            is_fixable: proposal.is_some(),
        };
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

    fn add_doubt(&mut self, job: &Job<'c>, doubt: &'c Doubt) {
        let location = self.location(job.file, doubt.span);
        if doubt.may_hide_change {
            let module = &self.checker.project.modules[job.compilation.module].name;
            self.report.unchecked.push(Unchecked {
                target: Some(job.compilation.target.clone()),
                path: Some(location.path.clone()),
                line: Some(location.line),
                ..Unchecked::new(
                    "unknown-reference",
                    module,
                    format!("`{}` could change, but {}", doubt.name, doubt.reason),
                )
            });
        }
        let unknown = || UnknownReference {
            location,
            targets: Vec::new(),
            name: doubt.name.to_string(),
            reason: doubt.reason.clone(),
        };
        add_target(
            &mut self.unknowns.entry((job.file, doubt.span.start, &doubt.reason)).or_insert_with(unknown).targets,
            job,
        );
    }

    fn count(&mut self, job: &Job<'c>, difference: &Difference) {
        let summary = &mut self.report.summary.modules[job.compilation.module];
        add_target(&mut summary.targets, job);
        summary.references += difference.references;
        summary.resolved += difference.references - difference.doubts.len();
        if self.counted.insert(job.file) {
            summary.files += 1;
            summary.lines += self.checker.layout()[job.file].input.text(&self.checker.db).lines().count();
        }
        let (references, unresolved) = self.coverage.entry((job.fragment.set, &job.compilation.target)).or_default();
        *references += difference.references;
        *unresolved += difference.doubts.len();
    }

    fn resolution(&mut self, meaning: &Meaning) -> Resolution {
        let (checker, text) = (self.checker, meaning.text.clone());
        let layout = checker.layout();
        match (meaning.origin, SourceDecl::of(meaning.origin)) {
            (Origin::Library(id), _) => {
                Resolution { text, provider: Some(layout[LibraryId(id)].label.clone()), location: None }
            }
            (_, Some(SourceDecl { file, decl, .. })) => {
                let set = layout[file].set;
                let provider =
                    format!("{} {}", checker.project.modules[layout[set].module].name, checker.set_name(set));
                let name = syntax(&checker.db, layout[file].input).decl(decl).name;
                Resolution { text, provider: Some(provider), location: Some(self.location(file, name.span)) }
            }
            _ => Resolution { text, provider: None, location: None },
        }
    }

    fn location(&mut self, file: FileId, span: Span) -> Location {
        let (db, input) = (&self.checker.db, self.checker.layout()[file].input);
        let (path, text) = (input.path(db), input.text(db));
        let (line, column) = self.lines.entry(file).or_insert_with(|| LineIndex::new(text)).position(text, span.start);
        self.report.sources.entry(path.clone()).or_insert_with(|| text.clone());
        Location { path: path.clone(), line, column, range: span.start as usize..span.end as usize }
    }

    pub fn finish(self) -> (Report, Vec<Option<Fix>>) {
        let Self { checker, mut report, mut findings, uses, unknowns, coverage, .. } = self;
        for ((set, target), (references, unresolved)) in coverage {
            if (references - unresolved) * 100 < references * MIN_RESOLVED_PERCENT {
                let reason = format!(
                    "{unresolved} of the {references} references in {} were not resolved",
                    checker.set_name(set)
                );
                let module = &checker.project.modules[checker.layout()[set].module].name;
                report.unchecked.push(Unchecked {
                    target: Some(target.to_owned()),
                    ..Unchecked::new("low-coverage", module, reason)
                });
            }
        }
        let position = |location: &Location| (location.path.clone(), location.line, location.column);
        uses.describe_reach(checker, findings.iter_mut().map(|((file, ..), (finding, _))| (*file, finding)).collect());
        let sorted =
            findings.into_values().sorted_by_cached_key(|(finding, _)| (position(&finding.location), finding.code));
        let fixes;
        (report.findings, fixes) = sorted.unzip();
        report.unknowns = unknowns.into_values().collect();
        report.unknowns.sort_by_cached_key(|unknown| position(&unknown.location));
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
    if !targets.contains(&job.compilation.target) {
        targets.push(job.compilation.target.clone());
    }
}
