//! The compiler's version, arguments and plugins, as far as they change what it accepts. It is K2's
//! `LanguageVersionSettings`.

mod plugins;
mod warnings;

use self::warnings::Warnings;
use crate::kotlin::{Feature, Rule, Version};
use crate::project::{COMPOSE_PLUGIN, Leaf, Module, PARCELIZE_PLUGIN, SERIALIZATION_PLUGIN};

#[derive(Debug, PartialEq, Eq)]
pub struct Settings {
    /// The version that the prediction is for.
    pub compiler: Version,
    pub language_version: Version,
    pub api_version: Version,
    /// Fully qualified marker names.
    pub opt_ins: Vec<String>,
    is_progressive: bool,
    asks_for_exhaustive_flow: bool,
    pub has_contextual_names: bool,
    /// The checker of unused results is on.
    pub checks_results: bool,
    /// The results of the module's own functions must be used.
    pub marks_results: bool,
    /// An annotation on a constructor's `val` goes to the property or field as well as to the parameter.
    pub annotates_beyond_parameter: bool,
    /// `val (a, b)` reads the properties of those names.
    pub destructures_by_name: bool,
    /// An `expect` or `actual` class gets no warning.
    pub allows_expect_classes: bool,
    pub warnings: Warnings,
    /// The ids of the compiler plugins.
    plugins: Vec<String>,
    /// The annotations that the all-open, no-arg and Parcelize plugins look for, fully qualified.
    pub opening_annotations: Vec<String>,
    pub no_arg_annotations: Vec<String>,
    pub parcel_annotations: Vec<String>,
}

impl Settings {
    /// `own` are the arguments that only this compilation of the module has.
    pub(super) fn new(compiler: Version, own_kotlin: Option<&str>, module: &Module, own: &[String]) -> Self {
        let arguments = Arguments::with(module, own);
        let version = |option| arguments.values(option).last().and_then(Version::parse_language);
        let opt_ins = ["-opt-in", "-Xopt-in"].into_iter().flat_map(|option| arguments.values(option));
        // Code that predates the flag is read in its own language, so that only the flag's effect is seen.
        let older = own_kotlin.and_then(Version::parse).filter(|own| !own.has(Rule::Flag));
        let language_version = version("-language-version").unwrap_or(older.unwrap_or(compiler).of_language());
        let is_stable = language_version >= Version::language(2, 5);
        let results = arguments.values("-Xreturn-value-checker").last();
        Self {
            compiler,
            language_version,
            api_version: version("-api-version").unwrap_or(language_version),
            opt_ins: opt_ins.flat_map(|list| list.split(',')).map(str::to_owned).collect(),
            is_progressive: arguments.has("-progressive"),
            asks_for_exhaustive_flow: arguments.has("-Xdata-flow-based-exhaustiveness"),
            has_contextual_names: arguments.has("-Xcontext-sensitive-resolution")
                || arguments.has("-XXLanguage:+ContextSensitiveResolutionUsingExpectedType"),
            checks_results: results.map_or(is_stable, |mode| mode != "disable"),
            marks_results: results == Some("full"),
            annotates_beyond_parameter: (arguments.values("-Xannotation-default-target").last())
                .map_or(language_version >= Version::language(2, 4), |mode| mode == "param-property")
                || arguments.has("-XXLanguage:+PropertyParamAnnotationDefaultTargetMode"),
            destructures_by_name: arguments.values("-Xname-based-destructuring").last() == Some("complete")
                || arguments.has("-XXLanguage:+EnableNameBasedDestructuringShortForm"),
            allows_expect_classes: arguments.has("-Xexpect-actual-classes")
                || arguments.has("-XXLanguage:+ExpectActualClasses"),
            warnings: Warnings::new(&arguments, language_version),
            plugins: module.plugins.clone(),
            opening_annotations: plugins::annotations(&arguments, "allopen"),
            no_arg_annotations: plugins::annotations(&arguments, "noarg"),
            parcel_annotations: plugins::parcel_annotations(&arguments, module),
        }
    }

    pub fn has_plugin(&self, id: &str) -> bool {
        self.plugins.iter().any(|plugin| plugin == id)
    }

    /// Whether a plugin that is not modelled looks for annotations, as all-open and no-arg do.
    pub fn has_unmodelled_plugin(&self) -> bool {
        self.plugins.iter().any(|plugin| {
            ![COMPOSE_PLUGIN, PARCELIZE_PLUGIN, SERIALIZATION_PLUGIN].contains(&plugin.as_str())
                && !plugin.ends_with(".atomicfu")
        })
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.language_version >= feature.since()
            || (feature == Feature::ExhaustiveByFlow && self.asks_for_exhaustive_flow)
    }

    /// Whether a check that became an error in this language version is one.
    pub fn enforces(&self, since: Version) -> bool {
        self.language_version >= since || (self.is_progressive && self.compiler.of_language() >= since)
    }
}

/// Each changes which declaration a name means, which type is inferred, or what is checked.
const UNMODELLED_ARGUMENTS: [&str; 9] = [
    "-Xcallable-references-to-contextual",
    "-Xcollection-literals",
    "-Xcompanion-blocks",
    "-Xcompanion-blocks-and-extensions",
    "-Xcontext-receivers",
    "-Xeager-lambda-analysis",
    "-Xexplicit-context-arguments",
    "-Xfull-value-classes",
    "-Xstrict-equality-for-structural-classes",
];

/// What `-XXLanguage:+` may name: it is modelled, or it only allows a declaration.
const MODELLED_FEATURES: [&str; 22] = [
    "AllowContractsOnPropertyAccessors",
    "AllowContractsOnSomeOperators",
    "AnnotationAllUseSiteTarget",
    "BreakContinueInInlineLambdas",
    "ConditionImpliesReturnsContracts",
    "ContextParameters",
    "ContextSensitiveResolutionUsingExpectedType",
    "DataObjects",
    "EnableNameBasedDestructuringShortForm",
    "EnumEntries",
    "ExpectActualClasses",
    "ExplicitBackingFields",
    "HoldsInContracts",
    "InlineClasses",
    "LocalTypeAliases",
    "MultiDollarInterpolation",
    "MultiPlatformProjects",
    "NameBasedDestructuring",
    "NestedTypeAliases",
    "PropertyParamAnnotationDefaultTargetMode",
    "RangeUntilOperator",
    "WhenGuards",
];

/// Whether it switches on a part of the language that the resolver does not have.
pub fn is_unmodelled_argument(argument: &str) -> bool {
    match argument.strip_prefix("-XXLanguage:") {
        Some(switch) => !switch.strip_prefix('+').is_some_and(|feature| MODELLED_FEATURES.contains(&feature)),
        None => UNMODELLED_ARGUMENTS.contains(&argument.trim_end_matches("=true")),
    }
}

/// The arguments of one compilation.
pub(super) struct Arguments<'m>(Vec<&'m str>);

impl<'m> Arguments<'m> {
    pub fn of(module: &'m Module, leaf: Option<&'m Leaf>) -> Self {
        Self::with(module, leaf.map_or(&[], |leaf| &leaf.compiler_args))
    }

    fn with(module: &'m Module, own: &'m [String]) -> Self {
        Self(module.compiler_args.iter().chain(own).map(String::as_str).collect())
    }

    pub fn has(&self, option: &str) -> bool {
        self.0.iter().any(|argument| matches!(argument.strip_prefix(option), Some("" | "=true")))
    }

    /// The values of `-option=value` and `-option value`.
    pub fn values(&self, option: &str) -> impl Iterator<Item = &'m str> {
        self.0.iter().enumerate().filter_map(move |(index, argument)| match argument.strip_prefix(option)? {
            "" => self.0.get(index + 1).copied(),
            rest => rest.strip_prefix('='),
        })
    }
}
