//! What an error or a change is about, as data. Each kind of message has its sentence beside it, which only `report` fills in.

use std::fmt::Display;

use super::{OnDeclaration, OnUse};
use crate::kotlin::Rule;

/// Several of the compiler's diagnostics can share a message, and one can have several.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Message {
    Use(OnUse),
    Declaration(OnDeclaration),
}

/// An argument of a message. Names, types and declarations are as Kotlin writes them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Quoted {
    Symbol(String),
    On {
        member: String,
        receiver: String,
    },
    List(Vec<String>),
    /// A declaration that needs its kind to tell it from another.
    Member(String),
    Extension(String),
    /// A modifier that reads as a word of the sentence.
    Keyword(&'static str),
    /// The parts of a property, by the use-site targets that name them.
    UseSites(Vec<&'static str>),
    /// It stands for the release that fixes the defect.
    Defect(Rule),
}

impl<T: Display> From<T> for Quoted {
    fn from(symbol: T) -> Self {
        Self::Symbol(symbol.to_string())
    }
}

impl Quoted {
    pub fn list(symbols: impl IntoIterator<Item: Display>) -> Self {
        Self::List(symbols.into_iter().map(|symbol| symbol.to_string()).collect())
    }
}

/// A part of a message's key.
pub(super) trait Symbols {
    fn symbols(&self) -> Vec<&str>;
}

impl Symbols for Quoted {
    fn symbols(&self) -> Vec<&str> {
        match self {
            Self::Symbol(symbol) | Self::Member(symbol) | Self::Extension(symbol) => vec![symbol],
            Self::Keyword(keyword) => vec![keyword],
            Self::UseSites(sites) => sites.clone(),
            Self::On { member, receiver } => vec![member, receiver],
            Self::List(symbols) => symbols.iter().map(String::as_str).collect(),
            Self::Defect(_) => Vec::new(),
        }
    }
}

impl Symbols for str {
    fn symbols(&self) -> Vec<&str> {
        vec![self]
    }
}

impl Message {
    /// What a baseline knows it by. Rewording its sentence does not change that.
    pub fn symbols(&self) -> Vec<&str> {
        match self {
            Self::Use(own) => own.symbols(),
            Self::Declaration(own) => own.symbols(),
        }
    }

    /// Its sentence, with each argument as `word` gives it.
    pub fn fill(&self, word: fn(&Quoted) -> String) -> String {
        match self {
            Self::Use(own) => own.fill(word),
            Self::Declaration(own) => own.fill(word),
        }
    }
}

impl From<OnUse> for Message {
    fn from(own: OnUse) -> Self {
        Self::Use(own)
    }
}

impl From<OnDeclaration> for Message {
    fn from(own: OnDeclaration) -> Self {
        Self::Declaration(own)
    }
}

/// Declares messages as `Name(arguments) => "sentence"`. A baseline knows one by its arguments, in order. Those of which
/// existing baselines hold more than that give their key after `keyed`.
macro_rules! messages {
    ($table:ident: $($name:ident $(($($argument:ident),*))? $(keyed($($key:expr),*))? => $sentence:literal,)*) => {
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $table {
            $(#[doc = $sentence] $name $(($(messages!(@type $argument)),*))?,)*
        }

        impl $table {
            pub fn symbols(&self) -> Vec<&str> {
                use super::message::Symbols;
                match self {
                    $(Self::$name $(($($argument),*))? => messages!(@key $([$($key),*])? [$($($argument),*)?]),)*
                }
            }

            pub fn fill(&self, word: fn(&super::Quoted) -> String) -> String {
                match self {
                    $(Self::$name $(($($argument),*))? => format!($sentence $($(, $argument = word($argument))*)?),)*
                }
            }
        }
    };
    (@type $argument:ident) => { super::Quoted };
    (@key [$($part:expr),*] $($arguments:tt)?) => { <[Vec<&str>]>::concat(&[$($part.symbols()),*]) };
}

pub(super) use messages;
