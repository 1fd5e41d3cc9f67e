//! The one type for a version of the compiler, its Gradle plugin, the language or the metadata format.

use std::fmt;

use super::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    major: u16,
    minor: u16,
    /// A version of the language has none.
    patch: Option<u16>,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Stage {
    Dev,
    Beta(u8),
    Candidate(u8),
    Release,
}

impl Version {
    /// The newest that has been measured.
    pub const REFERENCE: Self = Self::release(2, 5, 0);
    /// The newest of the releases before it, which all give nearly the same answers.
    pub const PREVIOUS: Self = Self::release(2, 4, 21);

    pub const fn language(major: u16, minor: u16) -> Self {
        Self { major, minor, patch: None, stage: Stage::Release }
    }

    pub const fn release(major: u16, minor: u16, patch: u16) -> Self {
        Self { major, minor, patch: Some(patch), stage: Stage::Release }
    }

    pub const fn beta(self, number: u8) -> Self {
        Self { stage: Stage::Beta(number), ..self }
    }

    pub const fn candidate(self, number: u8) -> Self {
        Self { stage: Stage::Candidate(number), ..self }
    }

    /// The first build on the way to this release.
    pub const fn dev(self) -> Self {
        Self { stage: Stage::Dev, ..self }
    }

    /// Reads `2.5`, `2.4.20` or `2.5.0-Beta1`.
    pub fn parse(text: &str) -> Option<Self> {
        let (numbers, stage) = text.split_once('-').unwrap_or((text, ""));
        let (major, minor, patch) =
            match numbers.split('.').map(str::parse::<u16>).collect::<Result<Vec<_>, _>>().ok()?[..] {
                [major, minor] => (major, minor, None),
                [major, minor, patch] => (major, minor, Some(patch)),
                _ => return None,
            };
        let count = |prefix| Some(stage.strip_prefix(prefix)?.split('-').next()?.parse().unwrap_or(1));
        let stage = match (count("Beta"), count("RC")) {
            (Some(number), _) => Stage::Beta(number),
            (_, Some(number)) => Stage::Candidate(number),
            _ if stage.is_empty() => Stage::Release,
            _ => Stage::Dev,
        };
        Some(Self { major, minor, patch, stage })
    }

    /// Reads only the major and minor number.
    pub fn parse_language(text: &str) -> Option<Self> {
        Self::parse(text).map(Self::of_language)
    }

    pub const fn of_language(self) -> Self {
        Self::language(self.major, self.minor)
    }

    /// Reads a version that a prediction can be for.
    pub fn parse_with_flag(text: &str) -> Result<Self, String> {
        let version = Self::parse(text).filter(|version| version.patch.is_some());
        let version = version.ok_or_else(|| format!("expected a version such as {}", Self::REFERENCE))?;
        match version.has(Rule::Flag) {
            true => Ok(version),
            false => Err(format!("Kotlin has the flag since {}", Rule::Flag.versions().start.final_release())),
        }
    }

    /// The project's own version if that has the flag, and else the reference.
    pub fn predicted_for(project: Option<&str>) -> Self {
        project.and_then(|text| Self::parse_with_flag(text).ok()).unwrap_or(Self::REFERENCE)
    }

    /// Whether the table of rules describes it. Any other pre-release may have some rules of either neighbour.
    pub fn is_modelled(self) -> bool {
        self.stage == Stage::Release || (Self::REFERENCE.beta(1)..Self::REFERENCE).contains(&self)
    }

    pub fn has(self, rule: Rule) -> bool {
        rule.versions().contains(&self)
    }

    pub fn final_release(self) -> Self {
        Self { stage: Stage::Release, ..self }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)?;
        self.patch.iter().try_for_each(|patch| write!(f, ".{patch}"))?;
        match self.stage {
            Stage::Dev => f.write_str("-dev"),
            Stage::Beta(number) => write!(f, "-Beta{number}"),
            Stage::Candidate(1) => f.write_str("-RC"),
            Stage::Candidate(number) => write!(f, "-RC{number}"),
            Stage::Release => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Version;

    #[test]
    fn a_release_follows_its_previews() {
        let versions = "2.4.21 2.5.0-dev-7 2.5.0-Beta1 2.5.0-Beta2-33 2.5.0-RC 2.5.0-RC2 2.5.0 2.5.10-RC 2.10.0";
        assert!(versions.split(' ').map(|text| Version::parse(text).unwrap()).is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn a_version_is_shown_as_it_is_written() {
        for text in ["2.5", "2.4.21", "2.5.0-Beta1", "2.5.0-RC", "2.5.0-RC2"] {
            assert_eq!(Version::parse(text).unwrap().to_string(), text);
        }
    }
}
