//! Predicts what `kotlin.kmp.separateCompilation=true` changes in a Kotlin Multiplatform project.
//! `docs/architecture.md` maps the modules.

pub mod adoption;
mod atomic;
pub mod bytecode;
pub mod check;
pub mod cli;
pub mod compare;
pub mod decl;
pub mod diagnostic;
pub mod finding;
pub mod fix;
pub mod grade;
pub mod identity;
pub mod kotlin;
pub mod library;
mod list;
pub mod live;
pub mod lsp;
pub mod name;
pub mod project;
pub mod report;
pub mod resolve;
pub mod syntax;
pub mod trace;
pub mod types;
pub mod verify;
pub mod view;
