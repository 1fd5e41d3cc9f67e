//! `kmp-sepcheck.toml`: severities, excluded files, and the causes and unchecked entries that are accepted.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use serde::Deserialize;

use super::reach::only_file;
use super::{FileError, Versioned};
use crate::diagnostic::AdvisoryCode;
use crate::finding::{Advisory, Code, Finding, Lack, Remark, Report, Severity, Unchecked};

const FILE_NAME: &str = "kmp-sepcheck.toml";
const VERSION: u64 = 1;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct Config {
    #[serde(rename = "version")]
    _version: u64,
    exclude: Vec<Glob>,
    severity: BTreeMap<Code, Level>,
    accept: Vec<Decision>,
    accept_unchecked: Vec<Acceptance>,
}

/// A cause that the team has looked at, with all its sites to come.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `cause` and a `reason`")]
struct Decision {
    cause: String,
    reason: Reason,
    module: Option<Glob>,
    path: Option<Glob>,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
struct Reason(String);

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Level {
    Error,
    Warning,
    Note,
    Off,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `code`")]
struct Acceptance {
    code: String,
    module: Option<Glob>,
    target: Option<Glob>,
    path: Option<Glob>,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
struct Glob(Pattern);

impl Config {
    pub fn path_in(project: &Path) -> PathBuf {
        project.join(FILE_NAME)
    }

    /// Reads `file`, else the project's own if it has one.
    pub fn load(project: &Path, file: Option<&Path>) -> Result<Self, FileError> {
        let own = Self::path_in(project);
        file.or(own.exists().then_some(&own)).map_or_else(|| Ok(Self::default()), |path| super::read(path, Self::parse))
    }

    pub(super) fn parse(text: &str) -> Result<Self, String> {
        toml::from_str::<Versioned>(text).map_err(|error| error.to_string())?.check(VERSION)?;
        toml::from_str(text).map_err(|error| error.to_string())
    }

    pub fn apply(&self, report: &mut Report) {
        self.note_decisions(report);
        let is_excluded = |path: &str| self.exclude.iter().any(|glob| glob.matches_path(path));
        let before = report.findings.len() + report.unchecked.len();
        report.findings.retain_mut(|finding| {
            let Some(severity) = self.severity(finding) else { return false };
            finding.severity = severity;
            !is_excluded(&finding.location.path)
        });
        report.unchecked.retain(|entry| !only_file(entry).is_some_and(is_excluded));
        report.unknowns.retain(|unknown| !is_excluded(&unknown.location.path));
        report.omissions.retain(|it| !(matches!(it.lack, Lack::Meaning | Lack::Result) && is_excluded(&it.path)));
        report.excluded += before - report.findings.len() - report.unchecked.len();

        let is_accepted = |it: &mut Finding| it.is_switched || it.is_suppressed || it.cause.reason.is_some();
        report.accepted.findings.extend(report.findings.extract_if(.., is_accepted));
        let is_accepted = |entry: &mut Unchecked| self.accept_unchecked.iter().any(|rule| rule.matches(entry));
        report.accepted.unchecked.extend(report.unchecked.extract_if(.., is_accepted));
    }

    fn note_decisions(&self, report: &mut Report) {
        let ids: Vec<String> =
            report.findings.iter().filter(|_| !self.accept.is_empty()).map(Finding::cause_id).collect();
        for decision in &self.accept {
            let sites = report.findings.iter_mut().zip(&ids).filter(|(_, id)| **id == decision.cause);
            let mut sites = sites.map(|(finding, _)| finding).filter(|finding| decision.covers(finding)).peekable();
            if sites.peek().is_none() {
                report.advisories.push(Advisory {
                    code: AdvisoryCode::StaleAcceptance,
                    module: ":".to_owned(),
                    library: None,
                    message: Remark::UnusedAcceptance(decision.cause.clone()),
                });
            }
            sites.for_each(|finding| finding.cause.reason = Some(decision.reason.0.clone()));
        }
    }

    /// `None` if its code is turned off.
    fn severity(&self, finding: &Finding) -> Option<Severity> {
        // Raising a code is meant for the sites that can do harm.
        let is_shown_harmless = finding.severity == Severity::Note
            && !matches!(finding.code, Code::LocalInferenceChange | Code::FixedError);
        match self.severity.get(&finding.code) {
            Some(Level::Off) => None,
            Some(Level::Note) => Some(Severity::Note),
            Some(Level::Warning) if !is_shown_harmless => Some(Severity::Warning),
            Some(Level::Error) if !is_shown_harmless => Some(Severity::Error),
            _ => Some(finding.severity),
        }
    }
}

impl Decision {
    fn covers(&self, finding: &Finding) -> bool {
        self.module.as_ref().is_none_or(|glob| glob.matches_name(&finding.module))
            && self.path.as_ref().is_none_or(|glob| glob.matches_path(&finding.location.path))
    }
}

impl TryFrom<String> for Reason {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, &'static str> {
        if text.trim().is_empty() { Err("the reason must say something") } else { Ok(Self(text.trim().to_owned())) }
    }
}

impl Acceptance {
    fn matches(&self, entry: &Unchecked) -> bool {
        let fits = |glob: &Option<Glob>, value: Option<&String>, matches: fn(&Glob, &str) -> bool| {
            glob.as_ref().is_none_or(|glob| value.is_some_and(|value| matches(glob, value)))
        };
        self.code == entry.code.as_ref()
            && fits(&self.module, Some(&entry.module), Glob::matches_name)
            && fits(&self.target, entry.target.as_ref(), Glob::matches_name)
            && fits(&self.path, entry.path.as_ref(), Glob::matches_path)
    }
}

impl Glob {
    fn matches_name(&self, name: &str) -> bool {
        self.0.matches(name)
    }

    /// A folder's pattern matches all that is in it.
    fn matches_path(&self, path: &str) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        Path::new(path).ancestors().any(|path| self.0.matches_path_with(path, options))
    }
}

impl TryFrom<String> for Glob {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.trim_start_matches("./").trim_end_matches('/') {
            "" => Err("a pattern must name something".to_owned()),
            pattern if pattern.contains('\\') => Err(format!("`{text}` must use `/` between folders")),
            pattern => Pattern::new(pattern).map(Self).map_err(|error| format!("`{text}`: {}", error.msg)),
        }
    }
}
