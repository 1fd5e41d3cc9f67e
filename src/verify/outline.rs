//! The declarations and statements of a source file, as far as they say what a finding can reach.

mod build;

use std::ops::RangeInclusive;

use crate::name::Name;

/// A line and a column, both from 1.
pub type Point = (u32, u32);

pub struct Outline {
    pub package: Name,
    /// A parent comes before its children.
    pub parts: Vec<Part>,
}

/// A declaration or a statement.
#[derive(Default)]
pub struct Part {
    pub start: Point,
    pub end: Point,
    pub parent: Option<usize>,
    /// It is a branch, a loop's body or a class's member, which means the same whatever its parent's head means.
    pub stands_alone: bool,
    pub declares: Option<Declared>,
    /// The variables that it introduces.
    pub binds: Vec<Name>,
    /// The names that it reads or calls without a receiver, outside its children.
    pub plain_names: Vec<Name>,
    /// Those with a receiver.
    pub member_names: Vec<Name>,
    /// The simple names of the classes that it casts to with `as`.
    pub casts: Vec<Name>,
}

pub struct Declared {
    pub name: Name,
    pub line: u32,
    pub sort: Sort,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Class,
    Companion,
    Constructor,
    Property,
    Other,
}

impl Outline {
    pub fn children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> {
        (0..self.parts.len()).filter(move |part| self.parts[*part].parent == parent)
    }

    /// The part itself, and those around it.
    pub fn ancestors(&self, part: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(part), |part| self.parts[*part].parent)
    }

    /// The smallest parts that overlap the range. A constructor and a property can share a parameter.
    pub fn innermost(&self, range: RangeInclusive<Point>) -> Vec<usize> {
        let overlaps = |part: &Part| part.start <= *range.end() && *range.start() <= part.end;
        let all: Vec<_> = (0..self.parts.len()).filter(|part| overlaps(&self.parts[*part])).collect();
        all.iter().copied().filter(|part| !all.iter().any(|it| self.parts[*it].parent == Some(*part))).collect()
    }

    pub fn on_line(&self, line: u32) -> Vec<usize> {
        self.innermost((line, 0)..=(line, u32::MAX))
    }

    /// Whether the code on the line can depend on what the part's own text means.
    pub fn governs(&self, part: usize, line: u32) -> bool {
        let is_exempt = |child: usize| self.parts[child].stands_alone && self.parts[child].spans(line);
        let own = &self.parts[part];
        own.spans(line) && (own.start.0 == line || !self.children(Some(part)).any(is_exempt))
    }

    /// The statements that get a value from these through local variables.
    pub fn users_of_variables(&self, sources: &[usize]) -> Vec<usize> {
        let mut found = sources.to_vec();
        let mut next = 0;
        while let Some(&source) = found.get(next) {
            // The value of a branch or a lambda may be that of the statement around it.
            for binder in self.ancestors(source).take_while(|it| self.parts[*it].declares.is_none()) {
                let scope = self.parts[binder].parent;
                let uses = |part: &usize| {
                    self.parts[*part].plain_names.iter().any(|name| self.parts[binder].binds.contains(name))
                        && self.ancestors(*part).any(|it| Some(it) == scope)
                };
                let new: Vec<_> = (binder + 1..self.parts.len()).filter(|it| uses(it) && !found.contains(it)).collect();
                found.extend(new);
            }
            next += 1;
        }
        found.split_off(sources.len())
    }
}

impl Part {
    pub fn spans(&self, line: u32) -> bool {
        (self.start.0..=self.end.0).contains(&line)
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.plain_names.iter().chain(&self.member_names)
    }

    pub fn is(&self, sorts: &[Sort]) -> bool {
        self.declares.as_ref().is_some_and(|it| sorts.contains(&it.sort))
    }
}
