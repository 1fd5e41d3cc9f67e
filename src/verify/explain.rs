//! Says which findings explain each change of the class files.
//!
//! It goes by where a finding stands and never by its code or its text, so it holds for every kind of finding.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::origin::{Origin, Sources, is_named};
use super::outline::{Outline, Sort};
use super::relative;
use crate::bytecode::{Change, Kind};

/// Where a finding stands.
#[derive(Deserialize)]
pub struct Site {
    /// Relative to the project.
    pub path: PathBuf,
    pub line: u32,
    pub column: u32,
    pub targets: Vec<String>,
}

/// The changes in the output of one compilation.
pub struct Changed<'a> {
    pub target: &'a str,
    /// Its source folders or files.
    pub sources: &'a [PathBuf],
    pub changes: Vec<Change>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explained {
    /// The position of its compilation among those that were given.
    pub compilation: usize,
    /// The source file, relative to the project.
    pub path: Option<String>,
    pub declaration_line: Option<u32>,
    #[serde(flatten)]
    pub change: Change,
    /// The closest first.
    pub causes: Vec<Cause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Cause {
    pub link: Link,
    /// The position of the finding among those that were given.
    pub finding: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Link {
    /// The finding is on the line of the changed code.
    Line,
    /// It is on the changed declaration, or on the class for which the member is generated.
    Declaration,
    /// It is in the same statement.
    Statement,
    /// It is where a local variable that the changed code uses gets its value.
    Variable,
    /// It explains the inline function that the changed code was copied from.
    Inlined,
    /// It explains a member that the changed code uses or overrides, or the code that needs the changed member.
    Use,
}

impl Explained {
    pub fn is_unexplained(&self) -> bool {
        self.causes.is_empty() && self.change.kind != Kind::Incidental
    }

    /// The line to show.
    pub fn line(&self) -> Option<u32> {
        let own = self.change.source.line;
        if self.change.is_on_line { own } else { self.declaration_line.or(own) }
    }
}

/// All compilations are given at once, because a change in one can follow from a change in another.
pub fn explain(root: &Path, compilations: Vec<Changed>, sites: &[Site]) -> Vec<Explained> {
    let mut by_file: HashMap<String, Vec<usize>> = HashMap::new();
    for (finding, site) in sites.iter().enumerate() {
        by_file.entry(relative(&site.path, root)).or_default().push(finding);
    }
    let (mut explained, mut origins) = (Vec::new(), Vec::new());
    for (compilation, Changed { target, sources, changes }) in compilations.into_iter().enumerate() {
        let mut sources = Sources::new(if changes.is_empty() { &[] } else { sources });
        for change in changes {
            let origin = sources.origin(&change);
            let path = origin.as_ref().map(|origin| relative(&origin.path, root));
            let in_file = path.as_ref().and_then(|path| by_file.get(path)).into_iter().flatten().copied();
            let mut causes: Vec<_> = (in_file.filter(|finding| sites[*finding].targets.iter().any(|it| it == target)))
                .filter_map(|finding| Some(Cause { link: link(&sites[finding], &change, origin.as_ref()?)?, finding }))
                .collect();
            causes.sort();
            let declaration_line = origin.as_ref().and_then(Origin::declaration_line);
            explained.push(Explained { compilation, path, declaration_line, change, causes });
            origins.push(origin);
        }
    }
    spread(&mut explained, &origins);
    explained
}

fn link(site: &Site, change: &Change, origin: &Origin) -> Option<Link> {
    let point = (site.line, site.column);
    let homes = origin.outline.innermost(point..=point);
    match code_line(change, origin) {
        Some(line) if line == site.line => Some(Link::Line),
        _ if homes.iter().any(|home| is_on_declaration(*home, change, origin)) => Some(Link::Declaration),
        line => link_in_code(&homes, line?, &origin.outline),
    }
}

/// A lambda and a local class are code on their line, also where it is their signature that changes.
fn code_line(change: &Change, origin: &Origin) -> Option<u32> {
    let is_code =
        change.is_on_line || origin.is_inside_class || change.member.as_ref().is_some_and(|it| it.is_lambda());
    change.source.line.filter(|_| is_code)
}

/// How a finding in one of `homes` reaches the code on another line of its file.
pub(super) fn link_in_code(homes: &[usize], line: u32, outline: &Outline) -> Option<Link> {
    let govern = |parts: &[usize]| parts.iter().any(|part| outline.governs(*part, line));
    if govern(homes) {
        return Some(Link::Statement);
    }
    govern(&outline.users_of_variables(homes)).then_some(Link::Variable)
}

fn is_on_declaration(home: usize, change: &Change, origin: &Origin) -> bool {
    let outline = &origin.outline;
    let is_class = Some(home) == origin.class;
    let is_state = outline.parts[home].parent == origin.class
        && origin.class.is_some()
        && outline.parts[home].is(&[Sort::Constructor, Sort::Property]);
    let is_generated = origin.declarations.is_empty() && (change.member.is_some() || origin.is_inside_class);
    match change.kind {
        // Other rules place the code that the sources spell out.
        _ if change.is_on_line => {
            let is_on_header =
                change.source.line.is_some_and(|line| origin.class.is_some_and(|it| outline.governs(it, line)));
            is_generated && is_state && is_on_header
        }
        // What a class holds and extends decides the members that the compiler writes for it.
        _ if is_generated => (is_class || is_state) && code_line(change, origin).is_none(),
        _ if change.member.is_none() => is_class,
        Kind::Added | Kind::Removed if is_class => true,
        // A finding in a body is no warning that the signature changes, so only one on the declaration will do.
        Kind::Signature | Kind::Modifiers | Kind::Annotation | Kind::NullCheck if !is_delegate_field(change) => {
            origin.declarations.contains(&home)
        }
        _ => outline.ancestors(home).any(|part| origin.declarations.contains(&part)),
    }
}

fn is_delegate_field(change: &Change) -> bool {
    change.member.as_ref().is_some_and(|member| member.name.ends_with("$delegate"))
}

/// Hands the causes of each explained change on to the changes that follow from it.
fn spread(all: &mut [Explained], origins: &[Option<Origin>]) {
    let (mut ready, mut open): (Vec<_>, Vec<_>) = (0..all.len()).partition(|index| !all[*index].causes.is_empty());
    while let Some(from) = ready.pop() {
        open.retain(|&to| {
            let Some(link) = consequence(&all[from], &all[to], origins[to].as_ref()) else { return true };
            all[to].causes = all[from].causes.iter().map(|cause| Cause { link, ..*cause }).collect();
            ready.push(to);
            false
        });
    }
}

fn consequence(cause: &Explained, effect: &Explained, origin: Option<&Origin>) -> Option<Link> {
    let (from, to) = (&cause.change, &effect.change);
    if from.is_on_line && to.inlined_from.contains(&from.source) {
        return Some(Link::Inlined);
    }
    if from.kind == Kind::Incidental {
        return None;
    }
    if uses_changed_member(from, to, origin) || needs_member(from, to) {
        return Some(Link::Use);
    }
    // Code that follows from elsewhere has no finding of its own, and reaches as far as one would.
    let link = cause.causes.first().map(|it| it.link).filter(|link| *link >= Link::Inlined)?;
    let origin = origin.filter(|_| from.is_on_line && cause.path == effect.path)?;
    link_in_code(&origin.outline.on_line(from.source.line?), code_line(to, origin)?, &origin.outline).map(|_| link)
}

fn uses_changed_member(from: &Change, to: &Change, origin: Option<&Origin>) -> bool {
    let Some(member) = from.member.as_ref().filter(|_| !from.is_on_line) else { return false };
    // An override, a bridge and the facade of a multi-file class repeat a signature.
    let repeats = to.member.as_ref() == Some(member) && (&to.before, &to.after) == (&from.before, &from.after);
    // A constant is copied into its users, and a type argument is erased in them, so only their sources name it.
    let leaves_no_trace = from.kind == Kind::Constant || from.before.iter().any(|it| it.starts_with("generic "));
    let mentions = |origin: &Origin| {
        let parts = to.source.line.or(origin.declaration_line()).map(|line| origin.outline.on_line(line));
        parts.iter().flatten().flat_map(|it| &origin.outline.parts[*it].mentions).any(|name| is_named(member, name))
    };
    repeats || to.uses.contains(member) || (leaves_no_trace && origin.is_some_and(mentions))
}

/// The compiler adds accessors, tables and wrappers for the code that needs them.
fn needs_member(from: &Change, to: &Change) -> bool {
    let class = to.class.replace('.', "/");
    matches!(to.kind, Kind::Added | Kind::Removed)
        && match &to.member {
            Some(member) => from.uses.contains(member),
            None => from.before.iter().chain(&from.after).any(|instruction| instruction.contains(&class)),
        }
}
