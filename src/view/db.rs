//! The salsa database and its inputs. K2 has no counterpart, since it resolves everything once, phase by phase.

use std::sync::Arc;

use super::{FileId, Layout};
use crate::syntax::{ast, parse_java, parse_kotlin};

pub use salsa::Database as Db;

#[salsa::db]
#[derive(Clone, Default)]
pub struct Database {
    storage: salsa::Storage<Self>,
}

#[salsa::db]
impl Db for Database {}

impl Database {
    /// One that tells `observer` what it does, such as which queries it runs.
    pub fn observed(observer: impl Fn(salsa::Event) + Send + Sync + 'static) -> Self {
        Self { storage: salsa::Storage::new(Some(Box::new(observer))) }
    }
}

#[salsa::input(singleton)]
pub struct Workspace {
    pub layout: Layout,
}

#[salsa::input]
pub struct SourceFile {
    #[returns(copy)]
    pub id: FileId,
    /// Relative to the project, with `/`.
    pub path: String,
    pub text: Arc<str>,
}

#[salsa::input]
pub struct SourceSet {
    pub files: Vec<SourceFile>,
}

#[salsa::tracked]
pub fn syntax(db: &dyn Db, file: SourceFile) -> ast::File {
    match file.path(db).ends_with(".java") {
        true => parse_java(file.text(db)),
        false => parse_kotlin(file.text(db)),
    }
}
