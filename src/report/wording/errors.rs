//! The compiler's errors and warnings.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use crate::diagnostic::{Message, Quoted};

impl Display for Message {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.fill(|argument| match argument {
            Quoted::Symbol(symbol) => format!("`{symbol}`"),
            Quoted::On { member, receiver } => format!("`{member}` on `{receiver}`"),
            Quoted::List(symbols) => symbols.iter().map(|symbol| format!("`{symbol}`")).join(", "),
            Quoted::Defect(rule) => rule.fixed(),
        }))
    }
}
