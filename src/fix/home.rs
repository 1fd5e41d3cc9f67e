//! The file that gets a new top-level declaration.

use itertools::Itertools;

use super::names::escaped;
use super::source::{Source, is_named};
use super::{Edit, Fix};
use crate::name::Name;
use crate::syntax::ast::Span;
use crate::view::{Db, FileId, Layout, SetId};

/// Other annotations of a file, such as `@file:JsExport`, would apply to what is added.
const HARMLESS_FILE_ANNOTATIONS: [&str; 4] = ["Suppress", "OptIn", "JvmName", "JvmMultifileClass"];

/// It may be yet to be made.
pub struct Home<'a> {
    path: String,
    package: Name,
    pub existing: Option<Source<'a>>,
}

/// The files of a package in the whole project, with their names. On the JVM two of one name would be one class.
#[salsa::tracked]
pub fn files_of(db: &dyn Db, package: Name, _: ()) -> Vec<(SetId, String, FileId)> {
    let of_set = |set| {
        let files = Source::all_in(db, set).filter(|source| source.ast.package == package);
        files.map(move |source| (set, source.name().to_owned(), source.id()))
    };
    Layout::of(db).set_ids().flat_map(of_set).collect()
}

impl<'a> Home<'a> {
    /// The package's file of this name in the set. A new one goes in the folder that corresponds to that of `beside`.
    pub fn named(db: &'a dyn Db, set: SetId, package: Name, name: &str, beside: Source<'_>) -> Option<Self> {
        match files_of(db, package, ()).iter().find(|(own, file_name, _)| *own == set && file_name == name) {
            Some((.., file)) => Self::of(Source::of(db, *file)),
            None => {
                let path = format!("{}/{name}", beside.folder_in(set)?);
                // One folder can hold several packages.
                Source::all_in(db, set).all(|source| source.path != path).then_some(Self {
                    path,
                    package,
                    existing: None,
                })
            }
        }
    }

    /// The same for a platform's part of `stem.kt`.
    pub fn on_platform(db: &'a dyn Db, set: SetId, package: Name, stem: &str, beside: Source<'_>) -> Option<Self> {
        let platform = Layout::of(db)[set].name.trim_end_matches("Main").trim_end_matches("Test");
        Self::named(db, set, package, &format!("{stem}.{platform}.kt"), beside)
    }

    /// Any file of the package, best the one that is named like `beside`.
    pub fn any(db: &'a dyn Db, set: SetId, beside: Source<'_>) -> Option<Self> {
        let (package, root) = (beside.ast.package, Layout::of(db)[set].first_root.as_ref()?);
        let files = files_of(db, package, ()).iter().filter(|(own, ..)| *own == set);
        let files = files.map(|(.., file)| Source::of(db, *file)).filter(|source| source.path.starts_with(root));
        let mut homes = files.sorted_by_key(|source| source.stem() != beside.stem()).filter_map(Self::of);
        homes.next().or_else(|| Self::named(db, set, package, &format!("{}.kt", beside.stem()), beside))
    }

    fn of(source: Source<'a>) -> Option<Self> {
        let is_harmless = |annotation| HARMLESS_FILE_ANNOTATIONS.iter().any(|name| is_named(annotation, name));
        let home = Self { path: source.path.to_owned(), package: source.ast.package, existing: Some(source) };
        source.ast.annotations.iter().all(is_harmless).then_some(home)
    }

    pub fn has(&self, declaration: &str) -> bool {
        let line = format!("{declaration}\n");
        self.existing
            .is_some_and(|source| source.text.starts_with(&line) || source.text.contains(&format!("\n\n{line}")))
    }

    pub fn declare(&self, fix: &mut Fix, imports: &[String], declaration: &str) -> Option<()> {
        if let Some(source) = self.existing {
            source.append(fix, declaration);
            return source.add_imports(fix, imports);
        }
        let package = (!self.package.is_empty()).then(|| format!("package {}", escaped(&self.package)));
        let imports = imports.iter().map(|name| format!("import {name}")).sorted().dedup().join("\n");
        let parts = package.into_iter().chain([imports, declaration.to_owned()]);
        let text = parts.filter(|part| !part.is_empty()).join("\n\n") + "\n";
        let name = self.path.rsplit('/').next()?;
        fix.claims.push((format!("{}/{name}", self.package), self.path.clone()));
        fix.edits.push(Edit { path: self.path.clone(), span: Span::default(), text });
        Some(())
    }
}
