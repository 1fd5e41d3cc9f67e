//! Kotlin's versions, and what differs between them.

mod rules;
mod version;

pub use rules::Rule;
pub use version::Version;
