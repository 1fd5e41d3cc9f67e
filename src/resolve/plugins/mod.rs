//! The checks of compiler plugins that read a dependency's declarations.

mod compose;
mod serialization;

pub use self::compose::Composing;
