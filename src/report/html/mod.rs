//! One self-contained page. It has no script: the filters are style rules on the state of their controls.

mod graph;

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::causes::{Group, SCHEMES, groups, resolutions};
use super::concise::unknown_line;
use super::entries::{Site, marked_text, position};
use super::escape::printable_lines;
use super::folds::{advisory_lines, unchecked_lines};
use super::modules::{Readiness, Row, rows};
use super::summary::{self, Answer};
use super::wording::spelt;
use super::{Options, counted, printable};
use crate::finding::{Location, Report, Severity};

const STYLE: &str = include_str!("page.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
const CONTEXT_LINES: usize = 2;
/// Generated code can have a whole table on one line.
const MAX_LINE_CHARS: usize = 200;

/// The kinds of cause that can be hidden, by class.
const KINDS: [(&str, &str); 4] =
    [("error", "Errors"), ("warning", "Warnings"), ("note", "Notes"), ("accepted", "Accepted")];

pub(super) fn render(report: &Report, options: Options) -> String {
    // The page has every entry, and its controls do the folding.
    let everything = Options { all: true, ..options };
    let (answer, rows, groups) = (Answer::of(report), rows(report), groups(report));
    let unknowns = report.unknowns.iter().filter(|_| options.show_unknown).map(unknown_line).collect_vec();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "kmp-sepcheck: " (answer.readiness.name()) }
                style { (PreEscaped(STYLE)) (PreEscaped(module_filters(rows.len()))) }
            }
            body {
                header class=(class(answer.readiness)) {
                    p { "kmp-sepcheck on " code { "kotlin.kmp.separateCompilation=true" } }
                    h1 { (answer.headline) }
                    ul { @for fact in &answer.facts { li { (fact) } } }
                }
                @if !rows.is_empty() {
                    h2 { "Modules, in the order to migrate them" }
                    section.modules { (graph::render(&rows)) figure.table { (module_table(&rows)) } }
                }
                @if !groups.is_empty() {
                    h2 { "Causes" }
                    (filters(&groups, &rows, options))
                    @for group in &groups { (cause(report, group, &rows)) }
                }
                (list("Not resolved", &unknowns))
                (list("Not checked", &unchecked_lines(report, everything)))
                (list("Advisories", &advisory_lines(report, everything)))
                footer {
                    @for line in summary::coverage(report, options) { p { (printable(&line)) } }
                    p { (summary::verdict(report, everything)) }
                }
            }
        }
    };
    page.into_string() + "\n"
}

fn class(readiness: Readiness) -> String {
    readiness.name().replace(' ', "-")
}

fn kind(group: &Group) -> &'static str {
    if group.is_accepted() { "accepted" } else { group.first().severity.name() }
}

/// Modules are named by their row, so that no text of the project gets into the style sheet.
fn module_filters(modules: usize) -> String {
    let rule =
        |row| format!("body:has(option[value=m{row}]:checked) :is(article, .site):not(.m{row}) {{ display: none; }}\n");
    (0..modules).map(rule).collect()
}

/// The classes by which the filters keep these sites.
fn filter_classes(sites: &[Site], rows: &[Row]) -> String {
    let modules = rows.iter().positions(|row| sites.iter().any(|site| site.module == row.module.name));
    let shipped = sites.iter().any(|site| !site.is_test).then(|| "shipped".to_owned());
    modules.map(|row| format!("m{row}")).chain(shipped).join(" ")
}

fn filters(groups: &[Group], rows: &[Row], options: Options) -> Markup {
    let counts = groups.iter().counts_by(kind);
    let has_only_minor = groups.iter().all(|group| group.is_accepted() || group.first().severity == Severity::Note);
    html! {
        form.filters {
            @for (kind, title) in KINDS {
                @if let Some(count) = counts.get(kind) {
                    @let is_shown = options.all || has_only_minor || matches!(kind, "error" | "warning");
                    label { input type="checkbox" id={ "show-" (kind) } checked[is_shown]; (title) " (" (count) ")" }
                }
            }
            label { input type="checkbox" id="show-tests" checked; "Test code" }
            label {
                "Module"
                select id="module" {
                    option value="all" { "all" }
                    @for (index, row) in rows.iter().enumerate() {
                        option value={ "m" (index) } { (printable(&row.label)) }
                    }
                }
            }
        }
    }
}

fn module_table(rows: &[Row]) -> Markup {
    html! {
        table {
            thead { tr { th { "Module" } th { "State" } th { "Found" } th { "Checked on" } } }
            tbody {
                @for row in rows {
                    @let readiness = row.outlook.readiness();
                    tr {
                        td { code { (printable(&row.label)) } }
                        td { span class={ "badge " (class(readiness)) } { (readiness.name()) } }
                        td { (row.remarks()) }
                        td { (printable(&row.module.targets.join(", "))) }
                    }
                }
            }
        }
    }
}

fn cause(report: &Report, group: &Group, rows: &[Row]) -> Markup {
    let first = group.first();
    let declarations = resolutions(first).filter_map(|(scheme, resolution)| {
        Some((scheme, resolution.location.as_ref().filter(|&location| *location != first.location)?))
    });
    let places = group.places();
    let site = |(site, targets): &(&Site, Vec<&String>), is_open: bool| {
        html! {
            details class={ "site " (filter_classes(std::slice::from_ref(*site), rows)) } open[is_open] {
                summary {
                    code { (printable(&position(&site.location))) }
                    @if !site.enclosing.is_empty() { " in " code { (printable(&spelt(&site.enclosing))) } }
                    " on " (printable(&targets.iter().join(", "))) (prose(&group.remark(site)))
                }
                (excerpt(report, &site.location))
            }
        }
    };
    html! {
        article class={ (kind(group)) " " (filter_classes(&group.sites, rows)) } {
            p.tags {
                span.badge { (first.severity.name()) (group.sites[0].mark()) }
                @if group.is_dangerous() { span.badge.blocked { "behaves differently" } }
                code { (first.code.name()) }
                span { (group.extent()) }
            }
            h3 { (prose(&group.title().to_string())) }
            dl {
                @for (label, text) in group.details(report) {
                    dt { (label) }
                    dd { @if SCHEMES.contains(&label) || label == "cause" { code { (printable(&text)) } } @else { (prose(&text)) } }
                }
                @for change in group.build_changes() {
                    dt { "build" }
                    dd {
                        "In " code { (printable(&change.script)) } ":"
                        pre.script { (printable_lines(&change.lines().join("\n"))) }
                    }
                }
            }
            (site(&places[0], true))
            @for (scheme, location) in declarations {
                details {
                    summary { code { (printable(&position(location))) } " the declaration " (scheme) }
                    (excerpt(report, location))
                }
            }
            @if places.len() > 1 {
                details.others {
                    summary { (counted(places.len() - 1, "more site")) }
                    @for other in &places[1..] { (site(other, false)) }
                }
            }
        }
    }
}

fn list(title: &str, lines: &[String]) -> Markup {
    html! {
        @if !lines.is_empty() {
            h2 { (title) }
            ul.entries { @for line in lines { li { (printable(line)) } } }
        }
    }
}

/// Sets what is between backticks as code.
fn prose(text: &str) -> Markup {
    let text = printable(text);
    html! {
        @if text.matches('`').count() % 2 == 1 {
            (text)
        } @else {
            @for (index, part) in text.split('`').enumerate() {
                @if index % 2 == 1 { code { (part) } } @else { (part) }
            }
        }
    }
}

/// The lines around a location, which is marked. It is empty if the report lacks the file.
fn excerpt(report: &Report, location: &Location) -> Markup {
    let Some(marked) = marked_text(report, location) else { return html! {} };
    let (before, rest) = report.sources[&location.path].split_at(location.range.start);
    let mut above = before.rsplit('\n').take(CONTEXT_LINES + 1);
    let mut below = rest[marked.len()..].split_terminator('\n').take(CONTEXT_LINES + 1);
    let (start, end) = (above.next().unwrap_or_default(), below.next().unwrap_or_default());
    let plain = |line: &str| html! { (printable_lines(&head(line))) };
    let above = above.map(plain).collect_vec();
    let first_number = (location.line as usize).saturating_sub(above.len());
    let own = html! { (printable_lines(&tail(start))) mark { (plain(marked)) } (plain(end)) };
    let lines = above.into_iter().rev().chain([own]).chain(below.map(plain));
    html! {
        pre { @for (number, line) in (first_number..).zip(lines) { span data-line=(number) { (line) "\n" } } }
    }
}

fn head(line: &str) -> String {
    line.char_indices().nth(MAX_LINE_CHARS).map_or_else(|| line.to_owned(), |(end, _)| format!("{}…", &line[..end]))
}

fn tail(line: &str) -> String {
    let cut = line.char_indices().nth_back(MAX_LINE_CHARS);
    cut.map_or_else(|| line.to_owned(), |(start, _)| format!("…{}", &line[start..]))
}
