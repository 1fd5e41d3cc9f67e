//! A file in parts, so that a sibling view resolves only those that may mean something else there. It is only for
//! speed, and K2 has no counterpart.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::outcome::Length;
use super::{Outcome, Resolver};
use crate::syntax::ast::{self, DeclId};
use crate::view::Siblings;

/// What a declaration outside bodies has recorded, without the members of a class. The imports have no owner.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub owner: Option<DeclId>,
    pub differs: Siblings,
    pub(super) records: Range<Length>,
}

/// The owners of some parts.
#[derive(Default)]
pub struct Selection(FxHashSet<Option<DeclId>>);

impl Selection {
    /// A member brings the classes around it along.
    pub fn add(&mut self, ast: &ast::File, owner: Option<DeclId>) {
        if self.0.insert(owner)
            && let Some(class) = owner.and_then(|id| ast.decl(id).parent)
        {
            self.add(ast, Some(class));
        }
    }

    pub fn has(&self, owner: Option<DeclId>) -> bool {
        self.0.contains(&owner)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Resolver<'_> {
    pub(super) fn is_left_out(&self, owner: Option<DeclId>) -> bool {
        !owner.is_some_and(DeclId::is_local) && self.selection.is_some_and(|selection| !selection.has(owner))
    }

    /// Runs `action` as a part. It is suspect where the scope around it is, and passes nothing on.
    pub(super) fn part<R>(&mut self, owner: Option<DeclId>, action: impl FnOnce(&mut Self) -> R) -> R {
        if owner.is_some_and(DeclId::is_local) {
            return action(self);
        }
        // What is remembered would no longer say where it differs.
        self.mentions.clear();
        let (around, start) = (self.lookup.suspected(), self.outcome.length());
        let result = action(self);
        let (differs, records) = (self.lookup.replace_suspected(around), start..self.outcome.length());
        self.outcome.parts.push(Part { owner, differs, records });
        result
    }
}

impl Outcome {
    /// The records of these parts that a comparison reads. It has no problems, suspicions or unknowns.
    pub fn of_parts<'p>(&self, parts: impl IntoIterator<Item = &'p Part>) -> Self {
        let mut selected = Self::default();
        for part @ Part { records: Range { start, end }, .. } in parts {
            selected.sites.extend_from_slice(&self.sites[start.sites..end.sites]);
            selected.lowerings.extend_from_slice(&self.lowerings[start.lowerings..end.lowerings]);
            selected.suppressed.extend_from_slice(&self.suppressed[start.suppressed..end.suppressed]);
            selected.plain_references += part.plain_references();
        }
        selected
    }

    pub fn sites_of(&self, part: &Part) -> &[super::Site] {
        &self.sites[part.records.start.sites..part.records.end.sites]
    }
}

impl Part {
    pub fn plain_references(&self) -> usize {
        self.records.end.plain_references - self.records.start.plain_references
    }
}
