//! Types and the relations between them. Nothing here knows syntax or scopes. K2 shares this layer with other front
//! ends through `TypeSystemContext`.

mod approximate;
mod constraints;
pub(crate) mod display;
mod forks;
mod join;
mod known;
mod solver;
mod subst;
mod subtype;
mod ty;

pub use constraints::{Bound, Constraint, Mark};
pub use known::{Colour, FunctionKind, FunctionType};
pub use solver::{ClassShape, Hierarchy, Solver, Types};
pub use subst::Substitution;
pub use subtype::variable_of;
pub use ty::*;
