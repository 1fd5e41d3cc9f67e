//! Adds an import that the platform made unnecessary, and removes one that nothing uses any more.

use super::names::escaped;
use super::{Fix, Site};
use crate::class_id;
use crate::compare::{Change, Declared};
use crate::finding::{Code, Repair};
use crate::identity::Identity;
use crate::syntax::ast::Span;
use crate::view::ClassifierMatch;

/// Only the platform imports `kotlin.jvm` and its kin by default.
pub fn add(site: Site<'_>, name: Span, declared: &Declared) -> Option<Fix> {
    let id = match declared {
        Declared::Class(class) => class.id,
        Declared::Alias(alias) => alias.id,
        Declared::Callable(_) => return None,
    };
    let (source, common, platform) = (site.source(), site.common(), site.platform());
    // Common code may not use the first, of which the second is an alias on the JVM.
    let wanted = if id == class_id!("kotlin.jvm/Volatile") { class_id!("kotlin.concurrent/Volatile") } else { id };
    if common.file_classifier(site.file, id.relative().into()) == Some(ClassifierMatch::One(wanted))
        || source.at(name) != id.relative()
        || !common.exists(wanted)
        || !Identity::within(&platform).same_class(id, wanted)
    {
        return None;
    }
    let mut fix = Fix::new(Repair::AddImport { name: wanted.to_string() });
    fix.names.push(id.relative().into());
    source.add_imports(&mut fix, &[escaped(&wanted.to_string())])?;
    Some(fix)
}

/// Trying it shows whether the file still needs it.
pub fn remove(site: Site<'_>, change: &Change) -> Option<Fix> {
    let source = site.source();
    let mut directives = source.anchors()?.imports.iter().zip(&source.ast.imports);
    let (span, import) =
        directives.find(|(span, _)| change.code == Code::UnresolvedReference && span.covers(change.span))?;
    let name = source.at(Span { start: import.path.first()?.span.start, ..*span }).to_owned();
    let mut fix = Fix::editing(Repair::RemoveImport { name }, [source.remove(*span)]);
    fix.names.push(import.alias.unwrap_or(import.path.last()?.name));
    Some(fix)
}
