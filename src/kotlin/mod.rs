//! Kotlin's versions, and what differs between them.

mod plugin;
mod rules;
mod version;

pub use plugin::PluginDefect;
pub use rules::Rule;
pub use version::Version;
