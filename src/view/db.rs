//! The salsa database and its inputs.

use std::sync::Arc;

use super::{FileId, Layout};
use crate::syntax::{ast, parse_java, parse_kotlin};

pub use salsa::Database as Db;
pub type Database = salsa::DatabaseImpl;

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
