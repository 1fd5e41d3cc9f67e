//! With the flag, a shared set sees the same libraries on every target, so its code can be resolved once for all. It is
//! only for speed, and K2 has no counterpart.

use aho_corasick::{AhoCorasick, MatchKind};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::builtins::built_in_names;
use super::index::set_index;
use super::{Db, Layout, Lookup, Provider, SourceFile, ViewId, syntax};
use crate::decl::Flags;
use crate::name::Name;
use crate::project::Platform;
use crate::syntax::has_identifier;

/// The set's metadata view if it gives the set's code all the answers that `view` does, and else `view` itself.
pub fn stand_in(db: &dyn Db, view: ViewId) -> ViewId {
    Layout::of(db)[view].similar.filter(|metadata| answers_alike(db, view, *metadata)).unwrap_or(view)
}

impl Lookup<'_> {
    /// The view in which to read what a provider with this view declares.
    pub(super) fn declaring(&self, view: ViewId) -> ViewId {
        // Finding a stand-in asks the shared views, so those must not need one.
        if self.view.has_flag && !self.view.reads_metadata { stand_in(self.db, view) } else { view }
    }
}

#[salsa::tracked(returns(copy))]
fn answers_alike(db: &dyn Db, view: ViewId, metadata: ViewId) -> bool {
    let own = Lookup::new(db, view);
    let set = own.view.own_sets[0];
    let has_own_sources = own.view.providers.iter().any(|provider| match *provider {
        Provider::Sources { set, files, .. } if files == own.layout[set].java => {
            !set_index(db, files).classifiers.is_empty()
        }
        Provider::Sources { set: parent, view, .. } if own.view.own_sets[1..].contains(&parent) => {
            stand_in(db, view) == view
        }
        _ => false,
    });
    let files = own.layout[set].kotlin.files(db);
    let other = Lookup::new(db, metadata);
    let extra = own.view.platform_package.filter(|package| own.layout[metadata].platform_package != Some(*package));
    // Only on the JVM does such a class get the supertype `java.lang.Record`.
    let has_record =
        own.view.platform == Some(Platform::Jvm) && files.iter().any(|file| file.text(db).contains("JvmRecord"));
    let hides_built_in = |file: &SourceFile| {
        let (id, ast) = (file.id(db), syntax(db, *file));
        let packages = ast.imports.iter().filter(|it| it.is_star).map(|it| it.path.iter().map(|it| it.name).join("."));
        let mut offered = packages.flat_map(|package| built_in_namesakes(db, view, Name::from(&package)));
        offered.any(|name| own.file_classifier(id, *name) != other.file_classifier(id, *name))
    };
    if own.view.platform == Some(Platform::Jvm) && files.iter().any(hides_built_in) {
        return false;
    }
    !has_own_sources && !has_record && extra.is_none_or(|package| means_the_same(&own, &other, package, files))
}

#[salsa::tracked]
fn built_in_namesakes(db: &dyn Db, view: ViewId, package: Name) -> Vec<Name> {
    let lookup = Lookup::new(db, view);
    built_in_names().iter().copied().filter(|name| lookup.package_classifier(package, *name).is_some()).collect()
}

/// Whether no name in the files depends on `package` being imported by default.
fn means_the_same<'a>(own: &'a Lookup<'a>, metadata: &'a Lookup<'a>, package: Name, files: &[SourceFile]) -> bool {
    let names: Vec<Name> = own.libraries(package).flat_map(|library| library.top_level_names(package)).collect();
    // An operator is called without its name.
    let is_operator = |name: &Name| {
        own.package_callables(package, *name).iter().any(|it| it.callable.flags.contains(Flags::OPERATOR))
    };
    if own.indexes(package).next().is_some() || names.iter().any(is_operator) {
        return false;
    }
    let Ok(finder) =
        AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(names.iter().map(Name::as_str))
    else {
        return false;
    };
    files.iter().all(|file| {
        let (id, text) = (file.id(own.db), file.text(own.db));
        let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
        let words = finder
            .find_iter(&**text)
            .filter(|it| !text[..it.start()].ends_with(is_letter) && !text[it.end()..].starts_with(is_letter));
        let words: FxHashSet<Name> = words.map(|found| names[found.pattern().as_usize()]).collect();
        words.into_iter().all(|name| {
            let callables = |lookup: &'a Lookup<'a>| -> FxHashSet<Name> {
                lookup
                    .file_callables(id, name)
                    .iter()
                    .flat_map(|it| it.members())
                    .map(|it| it.callable.package)
                    .collect()
            };
            let is_same = own.file_classifier(id, name) == metadata.file_classifier(id, name)
                && callables(own) == callables(metadata);
            // It may be a word of a comment.
            is_same || !has_identifier(text, &name)
        })
    })
}
