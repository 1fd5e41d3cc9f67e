//! The answer, the modules, each cause as a compiler-style diagnostic, what was not checked, and the summary.

pub(super) mod screen;
mod sources;

use std::io;

use codespan_reporting::diagnostic::{self, Diagnostic, Label, LabelStyle};
use codespan_reporting::files::Error;
use codespan_reporting::term::termcolor::{Color, ColorSpec};
use codespan_reporting::term::{Config, emit_to_write_style};
use itertools::Itertools;
use textwrap::core::display_width;

use self::screen::{Screen, bold, plain};
use self::sources::Sources;
use super::causes::{Group, groups, resolutions};
use super::concise::unknown_line;
use super::entries::{marked_text, position};
use super::folds::{advisory_lines, fold, unchecked_lines};
use super::modules::{self, Readiness, Row, rows};
use super::summary::{self, Answer};
use super::{Options, counted};
use crate::finding::{Code, Location, Report, Severity};

/// In a longer table, ready modules that follow each other share a row.
const UNFOLDED_MODULES: usize = 12;
const DETAIL_INDENT: usize = 17;

pub(super) fn render(report: &Report, options: Options) -> Result<String, Error> {
    let mut screen = Screen::new(options);
    answer(&mut screen, report)?;
    module_table(&mut screen, &rows(report), options)?;

    let is_in_full = |group: &Group| {
        let is_baselined = group.is_accepted() && !group.first().is_switched;
        options.all || (group.first().severity > Severity::Note && !is_baselined)
    };
    let (in_full, folded): (Vec<_>, Vec<_>) = groups(report).into_iter().partition(is_in_full);
    let sources = Sources::new(report);
    for group in &in_full {
        cause(&mut screen, report, &sources, group, options)?;
    }
    let (accepted, notes): (Vec<_>, Vec<_>) =
        folded.into_iter().partition(|group| group.is_accepted() && !group.first().is_switched);
    screen.section("Notes", Color::Green, &note_lines(notes))?;
    screen.section("Accepted", Color::Cyan, &accepted.iter().map(accepted_line).collect_vec())?;

    let unknowns = report.unknowns.iter().filter(|_| options.show_unknown).map(unknown_line);
    screen.section("Not resolved", Color::Cyan, &unknowns.collect_vec())?;
    screen.section("Not checked", Color::Magenta, &unchecked_lines(report, options))?;
    screen.section("Advisories", Color::Cyan, &advisory_lines(report, options))?;
    summary::coverage(report, options).iter().try_for_each(|line| screen.line(line, &plain()))?;
    screen.line(&summary::verdict(report, options), &bold(None))?;
    Ok(screen.finish())
}

fn style(readiness: Readiness) -> ColorSpec {
    bold(Some(match readiness {
        Readiness::Ready => Color::Green,
        Readiness::Review => Color::Yellow,
        Readiness::Blocked => Color::Red,
        Readiness::NotChecked => Color::Magenta,
    }))
}

fn answer(screen: &mut Screen, report: &Report) -> io::Result<()> {
    let Answer { readiness, headline, facts, .. } = Answer::of(report);
    screen.line(headline, &style(readiness))?;
    facts.iter().try_for_each(|fact| screen.item(fact))?;
    screen.blank_line()
}

fn module_table(screen: &mut Screen, rows: &[Row], options: Options) -> io::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let is_folded =
        |row: &Row| !options.all && rows.len() > UNFOLDED_MODULES && row.outlook.readiness() == Readiness::Ready;
    let cells = |run: &[Row]| match run {
        [row] => (row.label.clone(), row.outlook.readiness(), row.remarks()),
        _ => (counted(run.len(), "module"), Readiness::Ready, run.iter().map(|row| &row.label).join(", ")),
    };
    let table = rows.chunk_by(|a, b| is_folded(a) && is_folded(b)).map(cells).collect_vec();
    let name_width = table.iter().map(|(name, ..)| display_width(name)).max().unwrap_or(0);
    let state_width = table.iter().map(|(_, readiness, _)| readiness.name().len()).max().unwrap_or(0);
    screen.line("Modules, in the order to migrate them", &bold(None))?;
    for (name, readiness, remarks) in &table {
        let name = format!("  {name}{}  ", " ".repeat(name_width - display_width(name)));
        let state = format!("{:state_width$}  ", readiness.name());
        screen.paragraph(&[(&name, plain()), (&state, style(*readiness))], remarks, &plain())?;
    }
    screen.blank_line()
}

fn cause(
    screen: &mut Screen,
    report: &Report,
    sources: &Sources,
    group: &Group,
    options: Options,
) -> Result<(), Error> {
    let first = group.first();
    let severity = match first.severity {
        Severity::Note => diagnostic::Severity::Note,
        Severity::Warning => diagnostic::Severity::Warning,
        Severity::Error => diagnostic::Severity::Error,
    };
    let declarations = resolutions(first).filter_map(|(scheme, resolution)| {
        let location = resolution.location.as_ref().filter(|&location| *location != first.location)?;
        Some(label(report, LabelStyle::Secondary, location)?.with_message(scheme))
    });
    let site = label(report, LabelStyle::Primary, &first.location);
    let place = if site.is_some() { modules::label(report, &first.module) } else { position(&first.location) };
    let indent = format!("{}[{}]: ", first.severity.name(), first.code.name()).len();
    let title = screen.wrap(&format!("{}{}", group.title(), group.sites[0].mark()), indent);
    let diagnostic = Diagnostic::new(severity)
        .with_code(first.code.name())
        .with_message(title.join(&format!("\n{:indent$}", "")))
        .with_labels_iter(site.into_iter().chain(declarations));
    emit_to_write_style(&mut screen.buffer, &Config::default(), sources, &diagnostic)?;

    let places = group.places();
    let others =
        places[1..].iter().map(|(site, targets)| on_targets(&position(&site.location), targets) + &group.remark(site));
    let others = others.collect();
    let others = fold(others, options, |count| format!("... and {count} more; --all lists them"));
    let others = others.into_iter().enumerate().map(|(index, line)| (if index == 0 { "also at" } else { "" }, line));
    let extent = ("where", format!("{} ({})", on_targets(&place, &places[0].1), group.extent()));
    for (label, text) in [extent].into_iter().chain(group.details(report)) {
        detail(screen, label, &text)?;
    }
    for change in group.build_changes() {
        detail(screen, "build", &format!("in {}", change.script))?;
        change.lines().iter().try_for_each(|line| screen.code(line, DETAIL_INDENT))?;
    }
    for (label, text) in others {
        detail(screen, label, &text)?;
    }
    Ok(screen.blank_line()?)
}

fn detail(screen: &mut Screen, label: &str, text: &str) -> io::Result<()> {
    let label = if label.is_empty() { String::new() } else { format!("  {label}:") };
    screen.paragraph(&[(&format!("{label:DETAIL_INDENT$}"), bold(None))], text, &plain())
}

fn on_targets(place: &str, targets: &[&String]) -> String {
    format!("{place} on {}", targets.iter().join(", "))
}

/// `None` if the report lacks the location's text.
fn label<'r>(report: &Report, style: LabelStyle, location: &'r Location) -> Option<Label<&'r str>> {
    let start = location.range.start;
    Some(Label::new(style, location.path.as_str(), start..start + marked_text(report, location)?.len()))
}

fn counted_line(group: &Group) -> String {
    format!("{} × {}: {:#}", group.sites.len(), group.first().code.name(), group.title())
}

fn accepted_line(group: &Group) -> String {
    let reason = group.first().cause.reason.as_ref().map(|reason| format!(" ({reason})"));
    counted_line(group) + &reason.unwrap_or_default()
}

/// The largest cause comes first, and the local variables share the last line.
fn note_lines(notes: Vec<Group>) -> Vec<String> {
    let (locals, others): (Vec<_>, Vec<_>) =
        notes.into_iter().partition(|group| group.first().code == Code::LocalInferenceChange);
    let others = others.iter().sorted_by_key(|group| std::cmp::Reverse(group.sites.len())).map(|group| {
        match group.first().cause.evidence.first() {
            Some(reason) => format!("{}. {reason}", counted_line(group).trim_end_matches('.')),
            None => counted_line(group),
        }
    });
    let locals: usize = locals.iter().map(|group| group.sites.len()).sum();
    let locals = (locals > 0)
        .then(|| format!("{locals} × {}: a local variable's inferred type changes", Code::LocalInferenceChange.name()));
    others.chain(locals).collect()
}
