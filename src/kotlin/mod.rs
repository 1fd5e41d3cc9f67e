//! Kotlin's versions, and what differs between them.

mod features;
mod plugin;
mod rules;
mod version;

pub use features::Feature;
pub use plugin::PluginDefect;
pub use rules::Rule;
pub use version::Version;
