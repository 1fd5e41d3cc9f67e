//! The versions of the Kotlin plugin at which its wiring changes.

/// Major, minor, patch and stage, in which a release follows its betas and candidates.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PluginVersion([u32; 4]);

const CANDIDATE: u32 = 100;
const RELEASE: u32 = 200;

impl PluginVersion {
    pub const K2: Self = Self([2, 0, 0, 0]);
    pub const FLAG: Self = Self([2, 2, 20, 0]);
    /// Shared tests get their main code as a friend.
    pub const FRIENDS: Self = Self([2, 3, 0, 0]);
    /// A source set with a single compilation gets dependencies too.
    pub const V2_5_BETA1: Self = Self([2, 5, 0, 1]);
    /// A friend is no longer passed again to the source sets below.
    pub const V2_5_BETA2: Self = Self([2, 5, 0, 2]);

    pub fn parse(text: &str) -> Option<Self> {
        let (numbers, stage) = text.split_once('-').unwrap_or((text, ""));
        let mut numbers = numbers.split('.').map(|number| number.parse().ok());
        let count = |prefix| Some(stage.strip_prefix(prefix)?.split('-').next()?.parse().unwrap_or(1));
        let stage = match (count("Beta"), count("RC")) {
            (Some(beta), _) => beta,
            (_, Some(candidate)) => CANDIDATE.saturating_add(candidate),
            _ if stage.starts_with("dev") => 0,
            _ => RELEASE,
        };
        Some(Self([numbers.next()??, numbers.next()??, numbers.next()??, stage]))
    }
}

#[cfg(test)]
mod tests {
    use super::PluginVersion;

    #[test]
    fn a_release_follows_its_previews() {
        let versions = "2.4.21 2.5.0-dev-7 2.5.0-Beta1 2.5.0-Beta2-33 2.5.0-RC 2.5.0-RC2 2.5.0 2.5.10-RC 2.10.0";
        assert!(versions.split(' ').map(|text| PluginVersion::parse(text).unwrap()).is_sorted_by(|a, b| a < b));
    }
}
