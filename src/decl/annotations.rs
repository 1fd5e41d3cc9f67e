//! What annotations mean to resolution, whether they come from source or from a library.

use super::Flags;
use crate::kotlin::Version;
use crate::name::ClassId;

/// What resolution needs to know of annotations, beside the marks in [`Flags`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Annotations {
    /// The class of each annotation. Opt-in and DSL markers are found among them.
    pub classes: Vec<ClassId>,
    pub deprecation: Option<Deprecation>,
    pub since_kotlin: Option<Version>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deprecation {
    Level(DeprecationLevel),
    /// `@DeprecatedSinceKotlin`: the level depends on the API version.
    Since {
        warning: Option<Version>,
        error: Option<Version>,
        hidden: Option<Version>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeprecationLevel {
    Warning,
    Error,
    Hidden,
}

impl Annotations {
    pub fn deprecation_at(&self, api: Version) -> Option<DeprecationLevel> {
        match self.deprecation? {
            Deprecation::Level(level) => Some(level),
            Deprecation::Since { warning, error, hidden } => [
                (hidden, DeprecationLevel::Hidden),
                (error, DeprecationLevel::Error),
                (warning, DeprecationLevel::Warning),
            ]
            .into_iter()
            .find_map(|(since, level)| since.is_some_and(|since| since <= api).then_some(level)),
        }
    }
}

/// The flag that an annotation sets on its declaration. [`Annotations::add`] also looks at the arguments.
pub fn flag_of(annotation: ClassId) -> Flags {
    match annotation.0.as_str() {
        "kotlin.internal/LowPriorityInOverloadResolution" => Flags::LOW_PRIORITY,
        "kotlin.internal/HidesMembers" => Flags::HIDES_MEMBERS,
        "kotlin.internal/PlatformDependent" => Flags::PLATFORM_DEPENDENT,
        "kotlin.internal/OnlyInputTypes" => Flags::ONLY_INPUT_TYPES,
        "kotlin/OverloadResolutionByLambdaReturnType" => Flags::OVERLOADS_BY_LAMBDA_RETURN,
        "kotlin/DslMarker" => Flags::DSL_MARKER,
        "kotlin/RequiresOptIn" => Flags::REQUIRES_OPT_IN,
        _ => Flags::empty(),
    }
}

impl Annotations {
    /// Records one annotation and returns the flags that it sets. `argument` gives, by parameter name, the value of a
    /// string argument or the name of an enum entry.
    pub fn add<S: AsRef<str>>(&mut self, class: ClassId, argument: impl Fn(&str) -> Option<S>) -> Flags {
        let version = |parameter| Version::parse_language(argument(parameter)?.as_ref());
        let level = || match argument("level")?.as_ref() {
            "WARNING" => Some(DeprecationLevel::Warning),
            "ERROR" => Some(DeprecationLevel::Error),
            "HIDDEN" => Some(DeprecationLevel::Hidden),
            _ => None,
        };
        self.classes.push(class);
        match class.0.as_str() {
            // `@DeprecatedSinceKotlin` refines `@Deprecated`, in whichever order they come.
            "kotlin/Deprecated" | "java.lang/Deprecated" => {
                self.deprecation.get_or_insert(Deprecation::Level(level().unwrap_or(DeprecationLevel::Warning)));
            }
            "kotlin/DeprecatedSinceKotlin" => {
                self.deprecation = Some(Deprecation::Since {
                    warning: version("warningSince"),
                    error: version("errorSince"),
                    hidden: version("hiddenSince"),
                });
            }
            "kotlin/SinceKotlin" => self.since_kotlin = version("version"),
            "kotlin/RequiresOptIn" if level() == Some(DeprecationLevel::Warning) => return Flags::empty(),
            _ => {}
        }
        flag_of(class)
    }
}
