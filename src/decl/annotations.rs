//! What annotations mean to resolution, whether they come from source or from a library.

use bitflags::bitflags;
use thin_vec::ThinVec;

use super::{Class, Flags};
use crate::class_id;
use crate::kotlin::Version;
use crate::name::{ClassId, Name};

/// What resolution needs to know of annotations, beside the marks in [`Flags`]. Every declaration has one, and
/// most of its lists are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Annotations {
    /// The class of each annotation. Opt-in and DSL markers are found among them.
    pub classes: Vec<ClassId>,
    pub deprecation: Option<Deprecation>,
    pub since_kotlin: Option<Version>,
    /// For the annotations that [`lists_values`], each enum entry or class among their arguments.
    pub listed: ThinVec<(ClassId, Name)>,
    /// For a property, the annotations on its getter.
    pub of_getter: ThinVec<ClassId>,
    /// And those on its setter, whose opt-in markers count for an assignment.
    pub of_setter: ThinVec<ClassId>,
    /// For a type alias, the annotations on the type that it stands for and on that type's receiver, and the aliases
    /// that those are written as. For a callable, the annotations on its result.
    pub of_expansion: ThinVec<ClassId>,
    /// For a function, the annotations on those types of its parameters and result that are `@Composable`.
    pub of_composable_types: ThinVec<ClassId>,
    /// For a callable, the annotations anywhere in the types of its signature, and the aliases that its result, receiver
    /// and parameters are written as, apart from the compiler's own. A use looks them all up.
    pub of_types: ThinVec<ClassId>,
    /// The type aliases through which a library's signature is written. Their opt-in markers count too.
    pub aliases: ThinVec<ClassId>,
    /// The name of a JVM library's method or getter, if its metadata says one.
    pub jvm_name: Option<Name>,
}

bitflags! {
    /// The entries of `kotlin.annotation.AnnotationTarget`, by their names.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Targets: u16 {
        const CLASS = 1;
        const ANNOTATION_CLASS = 1 << 1;
        const TYPE_PARAMETER = 1 << 2;
        const PROPERTY = 1 << 3;
        const FIELD = 1 << 4;
        const LOCAL_VARIABLE = 1 << 5;
        const VALUE_PARAMETER = 1 << 6;
        const CONSTRUCTOR = 1 << 7;
        const FUNCTION = 1 << 8;
        const PROPERTY_GETTER = 1 << 9;
        const PROPERTY_SETTER = 1 << 10;
        const TYPE = 1 << 11;
        const EXPRESSION = 1 << 12;
        const FILE = 1 << 13;
        const TYPEALIAS = 1 << 14;
    }
}

impl Targets {
    /// Java's targets are not read, since the flag cannot change them.
    pub fn allowed_by(annotation: &Class) -> Self {
        let target = class_id!("kotlin.annotation/Target");
        if annotation.flags.contains(Flags::JAVA) {
            return Self::all();
        }
        if !annotation.annotations.has(target) {
            return Self::all() - (Self::TYPE_PARAMETER | Self::TYPE | Self::EXPRESSION | Self::FILE | Self::TYPEALIAS);
        }
        let listed = annotation.annotations.listed(target).map(|name| Self::from_name(&name).unwrap_or(Self::all()));
        listed.reduce(Self::union).unwrap_or(Self::all())
    }

    /// Where an annotation that is written on a property can go.
    pub fn around_property(annotation: &Class) -> Self {
        let java = class_id!("java.lang.annotation/Target");
        let of_java = annotation.annotations.listed(java).map(|name| match name.as_str() {
            "FIELD" => Self::FIELD,
            "PARAMETER" => Self::VALUE_PARAMETER,
            "METHOD" => Self::PROPERTY_GETTER | Self::PROPERTY_SETTER,
            _ => Self::empty(),
        });
        match annotation.flags.contains(Flags::JAVA) && annotation.annotations.has(java) {
            true => of_java.collect(),
            false => Self::allowed_by(annotation),
        }
    }

    /// The use-site targets that name these parts of a property. The setter stands for its parameter.
    pub fn use_sites(self) -> Vec<&'static str> {
        let parts = [
            (Self::VALUE_PARAMETER, "param"),
            (Self::PROPERTY, "property"),
            (Self::FIELD, "field"),
            (Self::PROPERTY_GETTER, "get"),
            (Self::PROPERTY_SETTER, "setparam"),
        ];
        parts.into_iter().filter(|(part, _)| self.contains(*part)).map(|(_, site)| site).collect()
    }

    /// What `site` in `@site:Name` asks for.
    pub fn of_use_site(site: &str) -> Self {
        match site {
            "file" => Self::FILE,
            "property" => Self::PROPERTY,
            "field" | "delegate" => Self::FIELD,
            "get" => Self::PROPERTY_GETTER,
            "set" => Self::PROPERTY_SETTER,
            "param" | "setparam" | "receiver" => Self::VALUE_PARAMETER,
            _ => Self::all(),
        }
    }
}

/// Whether the annotation or alias counts among [`Annotations::of_types`].
pub fn is_kept_on_types(class: ClassId) -> bool {
    class.package().split('.').next() != Some("kotlin")
}

/// Whether the enum entries and classes among the annotation's arguments are kept.
fn lists_values(annotation: ClassId) -> bool {
    matches!(
        annotation.0.as_str(),
        "kotlin.annotation/Target"
            | "kotlin.annotation/Retention"
            | "java.lang.annotation/Target"
            | "java.lang.annotation/Retention"
            | "kotlin/SubclassOptInRequired"
            | "kotlin/Throws"
            | "kotlin/WasExperimental"
            | "kotlinx.serialization/Serializable"
    )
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
    pub fn has(&self, annotation: ClassId) -> bool {
        self.classes.contains(&annotation)
    }

    /// The names of the annotation's enum entries, or the ids of its classes.
    pub fn listed(&self, annotation: ClassId) -> impl Iterator<Item = Name> {
        self.listed.iter().filter(move |(own, _)| *own == annotation).map(|(_, value)| *value)
    }

    pub fn listed_classes(&self, annotation: ClassId) -> impl Iterator<Item = ClassId> {
        self.listed(annotation).map(ClassId)
    }

    /// On an annotation class: its uses do not reach the compiler's output.
    pub fn has_source_retention(&self) -> bool {
        let retentions = [class_id!("kotlin.annotation/Retention"), class_id!("java.lang.annotation/Retention")];
        retentions.into_iter().flat_map(|retention| self.listed(retention)).any(|value| value == "SOURCE")
    }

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
    /// Records the annotation's enum entries and classes, if they are kept.
    pub fn add_values<V: IntoIterator<Item = Name>>(&mut self, class: ClassId, values: impl FnOnce() -> V) {
        if lists_values(class) {
            self.listed.extend(values().into_iter().map(|value| (class, value)));
        }
    }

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
