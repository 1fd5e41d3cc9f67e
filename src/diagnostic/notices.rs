//! The codes of unchecked entries and advisories. `explain` is held to them.

use serde::{Deserialize, Serialize};

macro_rules! codes {
    ($(#[$doc:meta])* $name:ident: $($variant:ident)*) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[derive(strum::AsRefStr, strum::Display, strum::EnumIter)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub enum $name {
            $($variant,)*
            /// A model file may bring codes of its own.
            #[serde(untagged)]
            #[strum(transparent)]
            Other(String),
        }
    };
}

codes! {
    /// Why a change could be hidden.
    UncheckedCode:
    CompilerVersion GeneratedRoot IncompleteExport InternalError LowCoverage MissingArtifact
    MissingTarget NoSources PluginVersion StaleModel SyntaxError UnknownReference UnreadableArtifact UnreadableFile
}

codes! {
    /// A remark that sets no status.
    AdvisoryCode:
    AndroidLimits Cinterop NewerCompiler NewerMetadata NoMetadataKlib StaleBaseline
}
