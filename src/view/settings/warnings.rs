//! Which warnings fail a compilation. Follows `KtDiagnosticFactory.getEffectiveSeverity` and `-Werror`.

use super::Arguments;
use crate::diagnostic::Diagnostic;
use crate::kotlin::{Feature, Version};

/// `-nowarn` has no part in it: it hides no error, and `-Werror` overrules it.
#[derive(Debug, PartialEq, Eq)]
pub struct Warnings {
    all_fail: bool,
    has_extra_checks: bool,
    has_flow_checks: bool,
    /// The warnings that have a level of their own, and whether that is `error`.
    levels: Vec<(String, bool)>,
}

impl Warnings {
    pub(super) fn new(arguments: &Arguments, language: Version) -> Self {
        let listed = |option| arguments.values(option).flat_map(|list| list.split(','));
        let levels = listed("-Xwarning-level").filter_map(|entry| entry.split_once(':'));
        let disabled = listed("-Xsuppress-warning").map(|name| (name, "disabled"));
        Self {
            all_fail: arguments.has("-Werror"),
            has_extra_checks: arguments.has("-Wextra"),
            has_flow_checks: language >= Feature::WarnsByFlow.since(),
            levels: levels.chain(disabled).map(|(name, level)| (name.to_owned(), level == "error")).collect(),
        }
    }

    pub fn can_fail(&self) -> bool {
        self.all_fail || self.levels.iter().any(|(_, is_error)| *is_error)
    }

    pub fn fails(&self, warning: impl Into<Diagnostic>) -> bool {
        if !self.can_fail() {
            return false;
        }
        let warning = warning.into();
        let level = self.levels.iter().find(|(name, _)| name == warning.name());
        let is_checked = match warning {
            Diagnostic::Use(own) if own.is_extra() => self.has_extra_checks,
            Diagnostic::Use(own) if own.rests_on_flow() => self.has_flow_checks,
            _ => true,
        };
        is_checked && level.map_or(self.all_fail, |(_, is_error)| *is_error)
    }
}
