//! Workflow commands, which GitHub Actions shows as annotations.

use itertools::Itertools;

use super::causes::{full_message, groups};
use super::entries::{Site, end_column};
use super::folds::{advisory_lines, unchecked_lines};
use super::summary::{self, Answer};
use super::{Options, printable};
use crate::finding::{Report, Severity};

/// Every line is a command, because the runner also looks for commands inside plain lines.
pub(super) fn render(report: &Report, options: Options) -> String {
    let Answer { headline, facts, .. } = Answer::of(report);
    let answer = [&facts[..], &summary::coverage(report, options), &[summary::verdict(report, options)]].concat();
    let mut commands = vec![command("notice", &[("title", headline.to_owned())], &answer)];

    // GitHub shows only a step's first annotations, so each cause's first site goes before the others.
    let groups = groups(report);
    let sites = groups.iter().flat_map(|group| group.sites.iter().enumerate()).sorted_by_key(|(index, _)| *index > 0);
    let listed = sites.filter(|(_, site)| options.all || (site.severity > Severity::Note && !site.is_accepted));
    commands.extend(listed.map(|(_, site)| annotation(report, site, options)));

    let unchecked_level = if report.unchecked.is_empty() { "notice" } else { "warning" };
    let lists = [
        (unchecked_level, "Not checked", unchecked_lines(report, options)),
        ("notice", "Advisories", advisory_lines(report, options)),
    ];
    for (level, title, lines) in lists.iter().filter(|(.., lines)| !lines.is_empty()) {
        commands.push(command(level, &[("title", (*title).to_owned())], lines));
    }
    commands.concat()
}

fn annotation(report: &Report, site: &Site, options: Options) -> String {
    let level = if site.is_accepted || site.severity == Severity::Note { "notice" } else { site.severity.name() };
    let location = &site.location;
    let properties = [
        ("file", format!("{}{}", options.repository_prefix, location.path)),
        ("line", location.line.to_string()),
        ("col", location.column.to_string()),
        ("endColumn", end_column(report, location).to_string()),
        ("title", site.code.name().to_owned()),
    ];
    command(level, &properties, &full_message(report, site))
}

fn command(level: &str, properties: &[(&str, String)], lines: &[String]) -> String {
    let escape = |text: &str| printable(text).replace('%', "%25");
    let property =
        |(name, value): &(&str, String)| format!("{name}={}", escape(value).replace(':', "%3A").replace(',', "%2C"));
    format!(
        "::{level} {}::{}\n",
        properties.iter().map(property).join(","),
        lines.iter().map(|line| escape(line)).join("%0A")
    )
}
