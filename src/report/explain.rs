//! `kmp-sepcheck explain`, which quotes the manual: a `## code` section, or the rows of tables that start with `Code`.

use itertools::Itertools;

const FINDINGS: &str = include_str!("../../docs/findings.md");
const PAGES: [&str; 4] = [
    FINDINGS,
    include_str!("../../docs/gradle.md"),
    include_str!("../../docs/adoption.md"),
    include_str!("../../docs/cli.md"),
];

/// `None` if there is no such code.
pub fn explain(code: &str) -> Option<String> {
    let rows = rows().into_iter().filter(|row| row.code == code);
    let cells = rows.flat_map(|row| row.cells).map(|(title, text)| format!("{title}: {text}"));
    let text = section(code).into_iter().chain(cells).join("\n");
    (!text.is_empty()).then(|| format!("{code}\n\n{text}\n"))
}

/// Every code that has an explanation.
pub fn codes() -> Vec<&'static str> {
    let is_code = |title: &&str| title.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    let titles = FINDINGS.lines().filter_map(|line| line.strip_prefix("## ")).filter(is_code);
    titles.chain(rows().iter().map(|row| row.code)).unique().collect()
}

/// The Markdown of a finding's code.
pub(super) fn section(code: &str) -> Option<String> {
    let mut lines = FINDINGS.lines().skip_while(|line| line.strip_prefix("## ") != Some(code));
    lines.next().filter(|_| codes().contains(&code))?;
    let body = lines.take_while(|line| !line.starts_with("## ")).join("\n");
    Some(without_links(body.trim()))
}

struct Row {
    code: &'static str,
    /// With their columns' titles.
    cells: Vec<(&'static str, String)>,
}

fn rows() -> Vec<Row> {
    let (mut rows, mut titles) = (Vec::new(), Vec::new());
    for line in PAGES.iter().flat_map(|page| page.lines()) {
        let cells = line.trim_start_matches("| ").trim_end_matches(" |").split(" | ").collect_vec();
        if line.starts_with("| Code |") {
            titles = cells;
        } else if !line.starts_with('|') {
            titles.clear();
        } else if let Some(code) = cells[0].strip_prefix('`').and_then(|cell| cell.strip_suffix('`'))
            && !titles.is_empty()
        {
            let cells = titles.iter().zip(&cells).skip(1).map(|(title, cell)| (*title, without_links(cell)));
            rows.push(Row { code, cells: cells.collect() });
        }
    }
    rows
}

/// Links between the manual's pages lead nowhere from a terminal.
fn without_links(markdown: &str) -> String {
    let link = || {
        let (before, after) = markdown.split_once("](")?;
        let ((before, text), (_, after)) = (before.rsplit_once('[')?, after.split_once(')')?);
        Some(format!("{before}{text}{}", without_links(after)))
    };
    link().unwrap_or_else(|| markdown.to_owned())
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use crate::diagnostic::{AdvisoryCode, UncheckedCode};

    #[test]
    fn every_notice_is_explained() {
        let unchecked = UncheckedCode::iter().map(|code| code.to_string());
        let codes = unchecked.chain(AdvisoryCode::iter().map(|code| code.to_string())).filter(|code| !code.is_empty());
        assert_eq!(Vec::from_iter(codes.filter(|code| super::explain(code).is_none())), Vec::<String>::new());
    }
}
