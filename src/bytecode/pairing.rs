//! Finds which class or member of one output stands for which of the other.
//!
//! The compiler numbers lambdas and anonymous classes, so one more of them renames all that follow. Both outputs come
//! from the same sources, which lets the line tell them apart instead.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use itertools::{EitherOrBoth, Itertools};
use noak::AccessFlags;

use super::Symbol;
use super::class::{Class, Member};

pub fn classes(before: Vec<Class>, after: Vec<Class>) -> Vec<EitherOrBoth<Class>> {
    let by_name = |class: &Class| unnumbered(&class.name);
    Pairing::new(before, after)
        .by(|class| (by_name(class), class.first_line(), class.members.len()))
        .by(|class| (by_name(class), class.first_line()))
        .by(by_name)
        .finish()
}

pub fn members<'a>(before: &'a Class, after: &'a Class) -> Vec<EitherOrBoth<&'a Member>> {
    let whole = |member: &&Member| unnumbered(&member.symbol.to_string());
    let stem = |member: &&Member| {
        let is_bridge = member.symbol.is_method() && member.flags.contains(AccessFlags::BRIDGE);
        (unnumbered(&member.symbol.unmangled_name()), member.symbol.is_method(), is_bridge)
    };
    Pairing::new(before.members.iter().collect(), after.members.iter().collect())
        .by(|member| (whole(member), member.first_line()))
        .by(|member| (stem(member), member.first_line()))
        .by(whole)
        .by(stem)
        .finish()
}

/// Replaces the number in `main$1` and `main$lambda$0` with `#`.
pub fn unnumbered(text: &str) -> String {
    let mut parts = text.split('$');
    let first = parts.next().into_iter().map(str::to_owned);
    let later = parts.map(|part| {
        let rest = part.trim_start_matches(|letter: char| letter.is_ascii_digit());
        if rest.len() == part.len() { part.to_owned() } else { format!("#{rest}") }
    });
    first.chain(later).join("$")
}

impl Symbol {
    pub fn is_lambda(&self) -> bool {
        self.name.split('$').tuple_windows().any(|(word, next)| word == "lambda" && next.parse::<u32>().is_ok())
    }

    /// It passes captured variables to an anonymous class, or keeps one there.
    pub(super) fn captures_in(&self, class: &str) -> bool {
        (self.name == "<init>" || self.name.starts_with('$')) && unnumbered(class) != class
    }

    /// Without the hash that a value class in the signature adds, as in `scale-8Feqmps$default`.
    pub fn unmangled_name(&self) -> String {
        self.name.split('$').map(|part| part.split('-').next().unwrap_or(part)).join("$")
    }
}

struct Pairing<T> {
    pairs: Vec<EitherOrBoth<T>>,
    before: Vec<T>,
    after: Vec<T>,
}

impl<T> Pairing<T> {
    fn new(before: Vec<T>, after: Vec<T>) -> Self {
        Self { pairs: Vec::new(), before, after }
    }

    /// Pairs, in their order, those that are left and have the same key.
    fn by<Key: Eq + Hash>(mut self, key: impl Fn(&T) -> Key) -> Self {
        let mut waiting: HashMap<Key, VecDeque<usize>> = HashMap::new();
        for (index, item) in self.after.iter().enumerate() {
            waiting.entry(key(item)).or_default().push_back(index);
        }
        let mut after: Vec<_> = self.after.into_iter().map(Some).collect();
        let mut unpaired = Vec::new();
        for item in self.before {
            match waiting.get_mut(&key(&item)).and_then(|indices| after[indices.pop_front()?].take()) {
                Some(partner) => self.pairs.push(EitherOrBoth::Both(item, partner)),
                None => unpaired.push(item),
            }
        }
        Self { pairs: self.pairs, before: unpaired, after: after.into_iter().flatten().collect() }
    }

    fn finish(mut self) -> Vec<EitherOrBoth<T>> {
        self.pairs.extend(self.before.into_iter().map(EitherOrBoth::Left));
        self.pairs.extend(self.after.into_iter().map(EitherOrBoth::Right));
        self.pairs
    }
}
