//! Says which findings explain each change of the class files.
//!
//! It goes by where a finding stands and never by its code or its text, so it holds for every kind of finding.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::consequences::{Hierarchy, spread};
use super::origin::{Origin, Sources};
use super::outline::{Outline, Sort};
use super::relative;
use crate::bytecode::{Change, Comparison, Kind};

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
    pub comparison: Comparison,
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
    /// It explains a change that makes other code of the method reachable or not, or moves its return.
    Flow,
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
        let is_lambda = self.change.member.as_ref().is_some_and(|member| member.is_lambda());
        if self.change.is_on_line || is_lambda { own } else { self.declaration_line.or(own) }
    }
}

/// All compilations are given at once, because a change in one can follow from a change in another.
pub fn explain(root: &Path, compilations: Vec<Changed>, sites: &[Site]) -> Vec<Explained> {
    let mut by_file: HashMap<String, Vec<usize>> = HashMap::new();
    for (finding, site) in sites.iter().enumerate() {
        by_file.entry(relative(&site.path, root)).or_default().push(finding);
    }
    let (mut explained, mut origins, mut hierarchy) = (Vec::new(), Vec::new(), Hierarchy::default());
    for (compilation, Changed { target, sources, comparison }) in compilations.into_iter().enumerate() {
        let Comparison { changes, supertypes, .. } = comparison;
        hierarchy.extend(supertypes);
        let mut sources = Sources::new(if changes.is_empty() { &[] } else { sources });
        for mut change in changes {
            let origin = sources.origin(&change);
            if change.kind == Kind::Incidental && origin.as_ref().is_some_and(|it| alters_written_cast(&change, it)) {
                change.kind = Kind::Code;
            }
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
    spread(&mut explained, &origins, &hierarchy);
    explained
}

/// A class file does not tell a cast that the compiler adds, and that cannot fail, from an `as` on a non-null value.
fn alters_written_cast(change: &Change, origin: &Origin) -> bool {
    let classes = |side: &[String]| -> Vec<String> {
        side.iter()
            .filter_map(|it| it.strip_prefix("checkcast ")?.rsplit(['/', '$']).next().map(str::to_owned))
            .collect()
    };
    let (before, after) = (classes(&change.before), classes(&change.after));
    let parts =
        change.source.line.filter(|_| !before.is_empty() && !after.is_empty()).map(|it| origin.outline.on_line(it));
    let mut written = parts.iter().flatten().flat_map(|part| &origin.outline.parts[*part].casts);
    written.any(|name| before.iter().chain(&after).any(|class| name == class))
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

/// What is local is code on its line, also where it is its signature that changes.
pub(super) fn code_line(change: &Change, origin: &Origin) -> Option<u32> {
    change.source.line.filter(|_| change.is_on_line || origin.is_local)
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
