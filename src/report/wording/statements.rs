//! What the flag does at a site.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use super::{fixed, sentences, spelt};
use crate::diagnostic::{Message, OnUse, Quoted};
use crate::finding::{PluginLapse, Statement, UNKNOWN_TYPE};
use crate::kotlin::PluginDefect;

/// One sentence that stands alone. `{:#}` leaves out "with the flag", for a list that says so once.
impl Display for Statement {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !f.alternate() && !matches!(self, Self::ErrorRemoved(_)) {
            f.write_str("with the flag, ")?;
        }
        match self {
            Self::Error(message) => write!(f, "{message}"),
            Self::Warning(message) => write!(f, "{message}, and this warning counts as an error"),
            Self::ErrorRemoved(message) => write!(f, "the flag removes an error: {message}"),
            Self::Change(change) => f.write_str(&change.fill(word)),
            Self::Unpaired { class } => write!(f, "the compiler cannot pair the common `{class}` with the platform's"),
            Self::JarShowsClasses { set } => write!(f, "a jar shows `{set}` JVM classes that the compiler cannot pair"),
            Self::VersionsDiffer { library, common, platform } => {
                write!(f, "shared code gets {library} {common}, and the target {platform}")
            }
            Self::SeesNothingOf { set, library } => write!(f, "`{set}` sees nothing of {library}"),
            Self::LosesPlatform { set } => write!(f, "`{set}` loses what only its platform has"),
            Self::LacksSupertype { class, base } => {
                write!(f, "`{class}` lacks the supertype `{base}`, which only its `actual` has")
            }
            Self::NotInlined { function } => {
                write!(f, "`{function}` is not inlined, since only its `actual` is `inline`")
            }
            Self::NoAlias { class, target } => write!(f, "`{class}` is a class of its own, and no alias of `{target}`"),
            Self::Plugin(lapse) => write!(f, "{lapse}"),
            Self::PluginUntilFixed(lapse) => write!(f, "{lapse}; {}", fixed(lapse.defect.rule())),
        }
    }
}

sentences!(Message {
    Self::Use(OnUse::Undeclared(Quoted::Symbol(name))) if name == "<init>" => (
        "the `expect` of the superclass declares no constructor"
    ),
    message => ("{}", message.fill(word)),
});

impl Display for PluginLapse {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { defect, plugin, set, is_bare } = self;
        write!(f, "Kotlin plugin {plugin} ")?;
        match defect {
            PluginDefect::SingleCompilation => {
                write!(f, "passes no dependencies to `{set}`, which has only one target")
            }
            PluginDefect::NativeLibraries => write!(f, "passes no platform libraries to `{set}`"),
            PluginDefect::ConfigurationCache => write!(f, "may fail on a cinterop if the configuration cache is on"),
            PluginDefect::OwnCinterops => write!(f, "does not pass the module's cinterops to `{set}`"),
            PluginDefect::PlainAndroidModule => {
                write!(f, "cannot choose a variant of a plain Android module that `{set}` depends on")
            }
        }?;
        f.write_str(if *is_bare { ", not even the standard library" } else { "" })
    }
}

fn word(argument: &Quoted) -> String {
    match argument {
        Quoted::Symbol(symbol) if symbol == UNKNOWN_TYPE => "a type that does not resolve".to_owned(),
        Quoted::Symbol(symbol) if symbol == "<init>" => "the constructor".to_owned(),
        Quoted::Symbol(symbol) if symbol == "<anonymous>" => "the anonymous object".to_owned(),
        Quoted::Symbol(symbol) => format!("`{}`", spelt(symbol)),
        Quoted::On { member, receiver } if receiver == UNKNOWN_TYPE => format!("`{member}`"),
        Quoted::On { member, receiver } => format!("`{member}` on `{}`", spelt(receiver)),
        Quoted::List(symbols) => symbols.iter().map(|symbol| format!("`{}`", spelt(symbol))).join(", "),
        Quoted::Member(symbol) => format!("the member `{}`", spelt(symbol)),
        Quoted::Extension(symbol) => format!("the extension `{}`", spelt(symbol)),
        Quoted::Keyword(keyword) => (*keyword).to_owned(),
        Quoted::UseSites(sites) if sites.is_empty() => "nothing".to_owned(),
        Quoted::UseSites(sites) => sites.iter().map(|site| format!("the {}", part(site))).join(" and "),
        Quoted::Defect(rule) => fixed(*rule),
    }
}

fn part(use_site: &str) -> &str {
    match use_site {
        "param" => "parameter",
        "get" => "getter",
        "setparam" => "setter's parameter",
        other => other,
    }
}
