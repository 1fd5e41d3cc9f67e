//! Trying something out and undoing it. K2 has no counterpart: it gives each `Candidate` a copy of the constraint system,
//! and analyses nothing else until one is chosen. Here one store serves all candidates, so a trial is rolled back.

use std::ops::{Index, IndexMut, Range};

use super::Resolver;
use super::flow::Flow;
use super::outcome::Length;
use crate::types::Mark;

/// A state to return to. Taking one allocates nothing.
struct Snapshot {
    solver: Mark,
    flow: Flow,
    frames: TableMark,
    loops: TableMark,
    open: usize,
    pending: usize,
    interruptions: TableMark,
    captured_writes: usize,
    inferences: usize,
    uninformed: usize,
    initializations: usize,
    outcome: Length,
    traced: Range<u32>,
}

impl Resolver<'_> {
    /// Runs `action` and undoes all that it did. It must leave earlier open calls alone.
    pub(super) fn tentatively<R>(&mut self, action: impl FnOnce(&mut Self) -> R) -> R {
        let snapshot = self.snapshot();
        let result = action(self);
        self.restore(snapshot);
        result
    }

    fn snapshot(&mut self) -> Snapshot {
        // There is no `..` here, so that a new field does not compile until it has been given its place.
        let Self {
            solver,
            flow,
            frames,
            loops,
            open,
            pending,
            interruptions,
            writes,
            inferences,
            uninformed,
            initializations,
            outcome,
            traced,
            // What is resolved, and where.
            lookup: _,
            ast: _,
            reader: _,
            inferring: _,
            keeps_values: _,
            selection: _,
            // These follow the nesting of the code: the function that sets one also puts it back.
            scope: _,
            context: _,
            safe_receiver: _,
            // These only hand out numbers. What a trial adds is out of reach once its scopes are left.
            places: _,
            implications: _,
            variables: _,
            function_parameters: _,
            // Answers that stay true, and that a trial is there to find.
            local_types: _,
            lambda_results: _,
            mentions: _,
            searched_classes: _,
            platform_values: _,
            receiver_annotations: _,
        } = self;
        Snapshot {
            solver: solver.mark(),
            flow: flow.clone(),
            frames: frames.mark(),
            loops: loops.mark(),
            open: open.len(),
            pending: pending.len(),
            interruptions: interruptions.mark(),
            captured_writes: writes.captured.len(),
            inferences: inferences.len(),
            uninformed: uninformed.len(),
            initializations: initializations.len(),
            outcome: outcome.length(),
            traced: std::mem::take(traced),
        }
    }

    fn restore(&mut self, snapshot: Snapshot) {
        self.solver.rollback(snapshot.solver);
        self.flow = snapshot.flow;
        self.frames.rollback(snapshot.frames);
        self.loops.rollback(snapshot.loops);
        self.open.truncate(snapshot.open);
        self.pending.truncate(snapshot.pending);
        self.interruptions.rollback(snapshot.interruptions);
        self.writes.captured.truncate(snapshot.captured_writes);
        self.inferences.truncate(snapshot.inferences);
        self.uninformed.truncate(snapshot.uninformed);
        self.initializations.truncate(snapshot.initializations);
        self.outcome.truncate(snapshot.outcome);
        self.traced = snapshot.traced;
    }
}

/// Numbered entries whose changes a trial undoes. A number is never handed out twice.
#[derive(Default)]
pub struct Table<T> {
    entries: Vec<T>,
    /// How many entries are older than the innermost trial.
    older: usize,
    /// The values that those had before each change.
    trail: Vec<(usize, T)>,
}

struct TableMark {
    older: usize,
    trail: usize,
}

impl<T> Table<T> {
    /// The number that the next entry gets.
    pub fn next_id(&self) -> usize {
        self.entries.len()
    }

    pub fn add(&mut self, entry: T) -> usize {
        self.entries.push(entry);
        self.entries.len() - 1
    }

    fn mark(&mut self) -> TableMark {
        TableMark { older: std::mem::replace(&mut self.older, self.entries.len()), trail: self.trail.len() }
    }

    fn rollback(&mut self, mark: TableMark) {
        self.trail.drain(mark.trail..).rev().for_each(|(id, entry)| self.entries[id] = entry);
        self.older = mark.older;
    }
}

impl<T> Index<usize> for Table<T> {
    type Output = T;

    fn index(&self, id: usize) -> &T {
        &self.entries[id]
    }
}

impl<T: Clone> IndexMut<usize> for Table<T> {
    fn index_mut(&mut self, id: usize) -> &mut T {
        self.trail.extend((id < self.older).then(|| (id, self.entries[id].clone())));
        &mut self.entries[id]
    }
}

#[cfg(test)]
mod tests {
    use super::Table;

    #[test]
    fn nested_trials_undo_their_own_changes() {
        let mut table = Table::default();
        let first = table.add("before");
        let outer = table.mark();
        table[first] = "outer";
        let second = table.add("added");
        let inner = table.mark();
        (table[first], table[second]) = ("inner", "inner");
        table.rollback(inner);
        assert_eq!([table[first], table[second]], ["outer", "added"]);
        table.rollback(outer);
        assert_eq!(table[first], "before");
        assert_ne!(table.add("later"), second);
    }
}
