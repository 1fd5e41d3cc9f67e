//! Types and the relations between them. Nothing here knows syntax or scopes.

mod ty;

pub use ty::*;
