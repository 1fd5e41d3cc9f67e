//! Follows an explained change to those that result from it, also in other files and modules.

use std::collections::HashMap;

use super::explain::{Cause, Explained, Link, code_line, link_in_code};
use super::origin::{Origin, is_named};
use crate::bytecode::{Change, Kind, Symbol};

/// The direct supertypes of the classes that were compared.
#[derive(Default)]
pub struct Hierarchy(HashMap<String, Vec<String>>);

impl Hierarchy {
    pub fn extend(&mut self, pairs: impl IntoIterator<Item = (String, String)>) {
        pairs.into_iter().for_each(|(class, supertype)| self.0.entry(class).or_default().push(supertype));
    }

    /// Whether the members of `holder` can be reached through `class`. A part of a multi-file class is `Facade__Part`.
    fn leads_to(&self, class: &str, holder: &str) -> bool {
        let mut found = vec![class];
        let mut next = 0;
        while let Some(&own) = found.get(next) {
            if holder.strip_prefix(own).is_some_and(|rest| rest.is_empty() || rest.starts_with("__")) {
                return true;
            }
            for supertype in self.0.get(own).into_iter().flatten() {
                if !found.contains(&supertype.as_str()) {
                    found.push(supertype);
                }
            }
            next += 1;
        }
        false
    }

    fn is_used(&self, holder: &str, member: &Symbol, by: &Change) -> bool {
        by.uses.iter().any(|used| used.member == *member && self.leads_to(&used.class, holder))
    }
}

pub fn spread(all: &mut [Explained], origins: &[Option<Origin>], hierarchy: &Hierarchy) {
    let (mut ready, mut open): (Vec<_>, Vec<_>) = (0..all.len()).partition(|index| !all[*index].causes.is_empty());
    while let Some(from) = ready.pop() {
        open.retain(|&to| {
            let Some(link) = consequence(&all[from], &all[to], origins[to].as_ref(), hierarchy) else { return true };
            all[to].causes = all[from].causes.iter().map(|cause| Cause { link, ..*cause }).collect();
            ready.push(to);
            false
        });
    }
}

fn consequence(cause: &Explained, effect: &Explained, origin: Option<&Origin>, hierarchy: &Hierarchy) -> Option<Link> {
    let (from, to) = (&cause.change, &effect.change);
    if from.is_on_line && to.inlined_from.contains(&from.source) {
        return Some(Link::Inlined);
    }
    if from.kind == Kind::Incidental {
        return None;
    }
    if cause.compilation == effect.compilation && follows_flow(from, to) {
        return Some(Link::Flow);
    }
    if uses_changed_member(from, to, origin, hierarchy)
        || needs_member(from, to, hierarchy)
        || calls_changed_supertype(from, to)
    {
        return Some(Link::Use);
    }
    // Code that follows from elsewhere has no finding of its own, and reaches as far as one would.
    let link = cause.causes.first().map(|it| it.link).filter(|link| *link >= Link::Inlined)?;
    let origin = origin.filter(|_| from.is_on_line && cause.path == effect.path)?;
    link_in_code(&origin.outline.on_line(from.source.line?), code_line(to, origin)?, &origin.outline).map(|_| link)
}

/// The compiler leaves out the code after a throw, and returns on the closing brace's line where a lambda has no result.
fn follows_flow(from: &Change, to: &Change) -> bool {
    let throws = |side: &[String]| side.iter().any(|it| it == "athrow");
    let only_returns =
        to.before.iter().chain(&to.after).all(|it| it.ends_with("return") && it.len() <= "areturn".len());
    from.is_on_line
        && to.is_on_line
        && (&from.class, &from.member) == (&to.class, &to.member)
        && (to.before.is_empty() || to.after.is_empty())
        && (only_returns || throws(&from.before) != throws(&from.after))
}

fn uses_changed_member(from: &Change, to: &Change, origin: Option<&Origin>, hierarchy: &Hierarchy) -> bool {
    let Some(member) = from.member.as_ref().filter(|_| !from.is_on_line) else { return false };
    // An override, a bridge and the facade of a multi-file class repeat a signature.
    let repeats =
        to.member.as_ref() == Some(member) && member.name != "<init>" && hierarchy.leads_to(&to.class, &from.class);
    // A constant is copied into its users, and a type argument is erased in them, so only their sources name it.
    let leaves_no_trace = from.kind == Kind::Constant || from.before.iter().any(|it| it.starts_with("generic "));
    let mentions = |origin: &Origin| {
        let parts = to.source.line.or(origin.declaration_line()).map(|line| origin.outline.on_line(line));
        parts.iter().flatten().flat_map(|it| origin.outline.parts[*it].names()).any(|name| is_named(member, name))
    };
    (repeats && !to.is_on_line)
        || hierarchy.is_used(&from.class, member, to)
        || (leaves_no_trace && origin.is_some_and(mentions))
}

/// A call through `super` names the supertype.
fn calls_changed_supertype(from: &Change, to: &Change) -> bool {
    let supertypes = from.before.iter().filter_map(|it| it.strip_prefix("extends ").or(it.strip_prefix("implements ")));
    from.member.is_none()
        && from.class == to.class
        && supertypes.map(|name| name.replace('/', ".")).any(|name| to.uses.iter().any(|used| used.class == name))
}

/// The compiler adds accessors, tables and wrappers for the code that needs them.
fn needs_member(from: &Change, to: &Change, hierarchy: &Hierarchy) -> bool {
    matches!(to.kind, Kind::Added | Kind::Removed)
        && match &to.member {
            Some(member) => hierarchy.is_used(&to.class, member, from),
            None => from.uses.iter().any(|used| used.class == to.class),
        }
}
