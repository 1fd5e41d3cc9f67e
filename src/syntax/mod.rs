//! Parses Kotlin and Java and lowers them to one tree. The only user of the parser crate.

pub mod ast;
