//! The compiler's checks on resolved expressions that the flag can make fail.
//!
//! All are of its `MppCheckerKind.Common`, so they see the classes of the code's own view. Those of kind `Platform`
//! see the target's classes under both schemes, and are left out.

mod assignments;
mod callees;
mod casts;
mod compatibility;
mod dependencies;
mod equality;
mod function_parameters;
mod inline_visibility;
mod markers;
mod nullability;
mod receivers;
mod type_arguments;
mod unused;

pub use self::dependencies::Mentions;
pub use self::function_parameters::FunctionParameter;
pub use self::type_arguments::Inference;
