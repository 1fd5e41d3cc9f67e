//! The compiler's version, arguments and plugins, as far as they change what it accepts.

use crate::kotlin::Version;
use crate::project::{self, Leaf, Module};

#[derive(Debug, PartialEq, Eq)]
pub struct Settings {
    /// The version that the prediction is for.
    pub compiler: Version,
    pub language_version: Version,
    pub api_version: Version,
    /// Fully qualified marker names.
    pub opt_ins: Vec<String>,
    pub has_serialization: bool,
    /// The ids of the compiler plugins.
    pub plugins: Vec<String>,
}

impl Settings {
    /// A metadata compilation has no leaf. The language version defaults to that of the project's own Kotlin.
    pub(super) fn new(compiler: Version, own_kotlin: Option<&str>, module: &Module, leaf: Option<&Leaf>) -> Self {
        let arguments = Arguments::of(module, leaf);
        let version = |option| arguments.values(option).last().and_then(Version::parse_language);
        let opt_ins = ["-opt-in", "-Xopt-in"].into_iter().flat_map(|option| arguments.values(option));
        let language_version = version("-language-version")
            .or_else(|| Version::parse_language(own_kotlin?))
            .unwrap_or(Version::REFERENCE.of_language());
        Self {
            compiler,
            language_version,
            api_version: version("-api-version").unwrap_or(language_version),
            opt_ins: opt_ins.flat_map(|list| list.split(',')).map(str::to_owned).collect(),
            has_serialization: module.plugins.iter().any(|plugin| plugin == project::SERIALIZATION_PLUGIN),
            plugins: module.plugins.clone(),
        }
    }
}

/// The arguments of one compilation.
pub(super) struct Arguments<'m>(Vec<&'m str>);

impl<'m> Arguments<'m> {
    pub fn of(module: &'m Module, leaf: Option<&'m Leaf>) -> Self {
        let own = leaf.into_iter().flat_map(|leaf| &leaf.compiler_args);
        Self(module.compiler_args.iter().chain(own).map(String::as_str).collect())
    }

    /// The values of `-option=value` and `-option value`.
    pub fn values(&self, option: &str) -> impl Iterator<Item = &'m str> {
        self.0.iter().enumerate().filter_map(move |(index, argument)| match argument.strip_prefix(option)? {
            "" => self.0.get(index + 1).copied(),
            rest => rest.strip_prefix('='),
        })
    }
}
