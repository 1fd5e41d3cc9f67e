//! Types and the relations between them. Nothing here knows syntax or scopes.

pub(crate) mod display;
mod ty;

pub use ty::*;
