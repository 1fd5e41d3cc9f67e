//! The answer, what disagrees, what could not be built, and each real change under the finding that explains it.

use std::collections::BTreeMap;
use std::io;

use codespan_reporting::term::termcolor::Color;
use itertools::Itertools;

use crate::bytecode::Kind;
use crate::finding::{Finding, Severity};
use crate::project::TaskFailure;
use crate::report::folds::fold;
use crate::report::terminal::screen::{Screen, bold, plain};
use crate::report::{Options, counted};
use crate::verify::explain::Explained;
use crate::verify::{Agreement, Compilation, Outcome, RealError, Verdict, Verification};

const WITHHELD: &str = "Not run, because it writes into the project; the builds use what it wrote earlier";
const SHOWN_FOR_A_FINDING: usize = 4;

pub(super) fn render(verification: &Verification, options: Options) -> io::Result<String> {
    let mut page = Page { screen: Screen::new(options), verification, options };
    page.answer()?;
    let (unexplained, explained): (Vec<_>, Vec<_>) =
        page.observations().into_iter().partition(|it| it.finding.is_none());
    let (incidental, unexplained): (Vec<_>, Vec<_>) = unexplained.into_iter().partition(|it| it.is_incidental);
    page.list("Real, and not predicted", Color::Red, &unexplained)?;
    page.screen.section("Predicted, and not real", Color::Red, &page.predictions(Verdict::NotReal))?;
    page.screen.section("Not verified", Color::Magenta, &page.gaps())?;
    page.confirmed(explained)?;
    if options.all {
        page.list("Incidental changes without a finding", Color::Cyan, &incidental)?;
        page.screen.section("Notes whose code stays the same", Color::Cyan, &page.predictions(Verdict::NoTrace))?;
        page.screen.section(
            "Findings that class files cannot show",
            Color::Cyan,
            &page.predictions(Verdict::NotCompared),
        )?;
    }
    page.screen.line(&format!("Both builds are in {}", verification.folder.display()), &plain())?;
    Ok(page.screen.finish())
}

struct Page<'v> {
    screen: Screen,
    verification: &'v Verification,
    options: Options<'v>,
}

/// An error or a change of the class files, on all the targets that have it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Observation {
    finding: Option<usize>,
    is_incidental: bool,
    place: (String, Option<u32>),
    title: String,
    details: Vec<(&'static str, String)>,
    targets: Vec<String>,
}

impl Page<'_> {
    fn answer(&mut self) -> io::Result<()> {
        let Verification { compilations, errors, changes, predictions, unchecked, .. } = self.verification;
        let failing = compilations.iter().filter(|it| matches!(it.outcome, Outcome::Fails(_))).count();
        let (headline, color) = match self.verification.agreement() {
            Agreement::Disagrees => ("The builds differ from the prediction.", Color::Red),
            Agreement::Incomplete => ("Not everything could be verified. The rest is as predicted.", Color::Magenta),
            Agreement::Agrees if failing > 0 => {
                ("The prediction is right: the build fails with the flag.", Color::Yellow)
            }
            Agreement::Agrees => ("The prediction is right, and the build succeeds with the flag.", Color::Green),
        };
        self.screen.line(headline, &bold(Some(color)))?;

        let building = compilations.iter().filter(|it| matches!(it.outcome, Outcome::Builds)).count();
        let (total, others) = (counted(compilations.len(), "compilation"), compilations.len() - building - failing);
        let mut facts =
            vec![format!("{total}: {building} succeeded, {failing} failed with the flag, {others} not verified")];
        if !errors.is_empty() {
            let missed = errors.iter().filter(|error| error.finding.is_none()).count();
            facts.push(format!(
                "{} on all targets together, {missed} not predicted",
                counted(errors.len(), "new error")
            ));
        }
        let incidental = changes.iter().filter(|it| it.change.kind == Kind::Incidental).count();
        let unexplained = changes.iter().filter(|it| it.is_unexplained()).count();
        facts.push(match compilations.iter().filter_map(|it| it.classes).sum() {
            0 => "No class files were compared, so silent changes are not verified".to_owned(),
            classes => format!(
                "{} compared: {}, {unexplained} unexplained, and {incidental} more that only follow types",
                counted(classes, "class file"),
                counted(changes.len() - incidental, "change"),
            ),
        });
        let unseen =
            predictions.iter().filter(|it| it.verdict == Verdict::NotCompared).unique_by(|it| it.finding).count();
        if unseen > 0 {
            facts.push(format!("{} on targets whose output was not compared", counted(unseen, "finding")));
        }
        if *unchecked > 0 {
            facts.push(format!("The check left {} unchecked; `kmp-sepcheck` lists them", counted(*unchecked, "item")));
        }
        facts.iter().try_for_each(|fact| self.screen.item(fact))?;
        self.screen.blank_line()
    }

    fn observations(&self) -> Vec<Observation> {
        let Verification { compilations, errors, changes, .. } = self.verification;
        let errors = errors.iter().map(|it| {
            let own = &compilations[it.compilation];
            (error_observation(&it.error, it.finding, own), &own.target)
        });
        let changes = changes.iter().map(|it| (self.change_observation(it), &compilations[it.compilation].target));
        let mut targets: BTreeMap<_, Vec<_>> = BTreeMap::new();
        errors.chain(changes).for_each(|(seen, target)| targets.entry(seen).or_default().push(target.clone()));
        let with_targets =
            |(seen, targets): (_, Vec<_>)| Observation { targets: targets.into_iter().unique().collect(), ..seen };
        targets.into_iter().map(with_targets).collect()
    }

    fn change_observation(&self, explained: &Explained) -> Observation {
        let change = &explained.change;
        let subject =
            change.member.as_ref().map_or_else(|| change.class.clone(), |it| format!("{}.{}", change.class, it.name));
        let side = |label, texts: &[String]| {
            let texts = fold(texts.to_vec(), self.options, |count| format!("and {count} more"));
            (label, if texts.is_empty() { "nothing".to_owned() } else { texts.join("; ") })
        };
        let file = explained.path.as_ref().or(change.source.file.as_ref()).unwrap_or(&change.class);
        Observation {
            finding: explained.causes.first().map(|cause| cause.finding),
            is_incidental: change.kind == Kind::Incidental,
            place: (file.clone(), explained.line()),
            title: format!("{} `{subject}`", what_changes(change.kind)),
            details: vec![side("today", &change.before), side("with the flag", &change.after)],
            targets: Vec::new(),
        }
    }

    fn confirmed(&mut self, mut explained: Vec<Observation>) -> io::Result<()> {
        let findings = &self.verification.findings;
        explained.retain(|it| self.options.all || !it.is_incidental);
        let groups = explained.chunk_by(|left, right| left.finding == right.finding);
        let groups = groups.filter_map(|group| Some((&findings[group[0].finding?], group)));
        let (notes, shown): (Vec<_>, Vec<_>) =
            groups.partition(|(finding, _)| finding.severity == Severity::Note && !self.options.all);
        if notes.len() + shown.len() == 0 {
            return Ok(());
        }
        self.screen.line("Predicted, and real", &bold(Some(Color::Green)))?;
        for (finding, group) in shown.into_iter().sorted_by_key(|(finding, _)| std::cmp::Reverse(finding.severity)) {
            self.screen.item(&finding_line(finding))?;
            let shown = if self.options.all { group } else { &group[..group.len().min(SHOWN_FOR_A_FINDING)] };
            shown.iter().try_for_each(|observation| self.observation("      ", observation))?;
            if shown.len() < group.len() {
                self.screen.paragraph(&[("      ", plain())], &rest(group.len() - shown.len()), &plain())?;
            }
        }
        if !notes.is_empty() {
            let changes = counted(notes.iter().map(|(_, group)| group.len()).sum(), "change");
            self.screen.item(&format!("{} with {changes}; --all lists them", counted(notes.len(), "note")))?;
        }
        self.screen.blank_line()
    }

    fn list(&mut self, title: &str, color: Color, observations: &[Observation]) -> io::Result<()> {
        if observations.is_empty() {
            return Ok(());
        }
        self.screen.line(title, &bold(Some(color)))?;
        observations.iter().try_for_each(|observation| self.observation("  - ", observation))?;
        self.screen.blank_line()
    }

    fn observation(&mut self, lead: &str, observation: &Observation) -> io::Result<()> {
        let Observation { place: (file, line), title, details, targets, .. } = observation;
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        self.screen.paragraph(
            &[(lead, plain())],
            &format!("{file}{line} [{}] {title}", targets.join(" ")),
            &plain(),
        )?;
        details.iter().try_for_each(|(label, text)| {
            let label = format!("{}  {:15}", " ".repeat(lead.len()), format!("{label}:"));
            self.screen.paragraph(&[(&label, bold(None))], text, &plain())
        })
    }

    fn predictions(&self, verdict: Verdict) -> Vec<String> {
        let judged = self.verification.predictions.iter().filter(|it| it.verdict == verdict);
        let by_finding = judged.chunk_by(|prediction| prediction.finding);
        let line = |finding: usize, targets: String| {
            format!("{} [{targets}]", finding_line(&self.verification.findings[finding]))
        };
        by_finding.into_iter().map(|(finding, group)| line(finding, group.map(|it| &it.target).join(" "))).collect()
    }

    fn gaps(&self) -> Vec<String> {
        let Verification { compilations, withheld, .. } = self.verification;
        let unbuilt = compilations.iter().filter_map(|it| Some((gap(&it.outcome, compilations)?, it.task.clone())));
        let withheld = withheld.iter().map(|task| (WITHHELD.to_owned(), task.clone()));
        let by_reason = unbuilt.chain(withheld).into_group_map().into_iter().sorted();
        let tasks = |all| fold(all, self.options, |count| format!("and {count} more")).join(", ");
        let unbuilt = by_reason.map(|(reason, all)| format!("{reason}: {}", tasks(all)));
        let unreached = self.predictions(Verdict::NotReached).into_iter().map(|it| format!("Not reached: {it}"));
        let unreached = fold(unreached.collect(), self.options, rest);
        unbuilt.chain(unreached).collect()
    }
}

fn rest(count: usize) -> String {
    format!("... and {count} more; --all lists them")
}

fn gap(outcome: &Outcome, all: &[Compilation]) -> Option<String> {
    // The errors of a compilation have their own place in the report.
    let blocker = |TaskFailure { task, message }: &TaskFailure| match all.iter().any(|it| it.task == *task) {
        true => format!("{task} fails"),
        false => format!("{task} fails ({message})"),
    };
    let blockers = |failures: &[TaskFailure]| match failures {
        [] => "Gradle stops earlier".to_owned(),
        _ => failures.iter().map(blocker).join(" and "),
    };
    Some(match outcome {
        Outcome::Builds | Outcome::Fails(_) => return None,
        Outcome::FailsToday(errors) => {
            let first = errors.first().map(|error| match &error.place {
                Some(place) => format!(" ({}:{} {})", place.path, place.line, error.message),
                None => format!(" ({})", error.message),
            });
            format!(
                "Fails today, without the flag, with {}{}",
                counted(errors.len(), "error"),
                first.unwrap_or_default()
            )
        }
        Outcome::Blocked(failures) => format!("Not built with the flag, because {}", blockers(failures)),
        Outcome::BlockedToday(failures) => format!("Not built even today, because {}", blockers(failures)),
        Outcome::Skipped => "Switched off, as is a target that this machine cannot build".to_owned(),
    })
}

fn error_observation(error: &RealError, finding: Option<usize>, compilation: &Compilation) -> Observation {
    let place = error.place.as_ref().map(|place| (place.path.clone(), Some(place.line)));
    Observation {
        finding,
        is_incidental: false,
        place: place.unwrap_or_else(|| (compilation.module.clone(), None)),
        title: format!("error: {}", error.message),
        details: Vec::new(),
        targets: Vec::new(),
    }
}

fn finding_line(Finding { location, severity, code, message, .. }: &Finding) -> String {
    format!("{}:{}:{}: {}[{}] {message}", location.path, location.line, location.column, severity.name(), code.name())
}

fn what_changes(kind: Kind) -> &'static str {
    match kind {
        Kind::Added => "the flag adds",
        Kind::Removed => "the flag removes",
        Kind::Signature => "the signature of",
        Kind::Modifiers => "the modifiers of",
        Kind::Annotation => "the annotations of",
        Kind::Constant => "the value of",
        Kind::Handler => "what is caught in",
        Kind::Code => "the code of",
        Kind::NullCheck => "a null check in",
        Kind::Incidental => "types alone in",
    }
}
