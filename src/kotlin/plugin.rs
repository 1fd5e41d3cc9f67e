//! The shapes of a build that older Kotlin Gradle plugins get wrong.

use serde::{Deserialize, Serialize};

use super::Rule;

/// Model files and baselines store these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PluginDefect {
    /// A shared source set that one compilation has gets no dependencies.
    SingleCompilation,
    /// A Native source set gets no platform libraries or cinterops if it is for tests, or has another's targets.
    NativeLibraries,
    /// No source set gets its module's commonized cinterops.
    OwnCinterops,
    /// Gradle finds no variant of a plain Android module for a source set of `androidTarget()`.
    PlainAndroidModule,
    /// The flag may not work with the configuration cache. Builds without a commonized cinterop were seen to work.
    ConfigurationCache,
}

impl PluginDefect {
    pub fn rule(self) -> Rule {
        match self {
            Self::SingleCompilation => Rule::BareSingleTarget,
            Self::NativeLibraries => Rule::WithholdsNativeLibraries,
            Self::OwnCinterops => Rule::WithholdsOwnCinterops,
            Self::PlainAndroidModule => Rule::ResolvesAndroidLeaves,
            Self::ConfigurationCache => Rule::FailsWithConfigurationCache,
        }
    }
}
