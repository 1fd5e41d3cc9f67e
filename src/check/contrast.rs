//! Makes what a site means today and with the flag read differently, since the difference is the point.

use crate::compare::{Change, Subject};
use crate::decl::{Callable, Deprecation, DeprecationLevel};
use crate::diagnostic::OnChange;
use crate::finding::{Finding, Statement};

pub fn show_difference(change: &Change, finding: &mut Finding) {
    let Finding { today: Some(today), separate: Some(separate), cause, .. } = finding else { return };
    if let Subject::Shift { old, new } | Subject::Link { old, twin: new, .. } = &change.subject {
        let forms: [fn(&Callable) -> String; 4] =
            [Callable::to_string, with_marks, with_holder, |it| format!("{it:#}")];
        if let Some(form) = forms.into_iter().find(|form| form(old) != form(new)) {
            (today.text, separate.text) = (form(old), form(new));
        }
        if let Some(Statement::Change(OnChange::GivesWay(first, second))) = &mut cause.title
            && first == second
        {
            (*first, *second) = ((&today.text).into(), (&separate.text).into());
        }
    }
    // The declaration is the same, and the difference is in how it is used.
    if today.text == separate.text {
        finding.separate = None;
    }
}

fn with_marks(callable: &Callable) -> String {
    let is_hidden = match callable.annotations.deprecation {
        Some(Deprecation::Level(level)) => level == DeprecationLevel::Hidden,
        Some(Deprecation::Since { hidden, .. }) => hidden.is_some(),
        None => false,
    };
    format!("{}{callable}", if is_hidden { "@Deprecated(level = HIDDEN) " } else { "" })
}

fn with_holder(callable: &Callable) -> String {
    let holder = callable.owner.map_or_else(|| callable.package.to_string(), |class| class.to_string());
    format!("{callable} // {holder}")
}
