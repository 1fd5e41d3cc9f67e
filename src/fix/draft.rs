//! A file with the edits of several rounds, kept as one list of edits to the text that was read.

use std::sync::Arc;

use super::{Edit, FileChange};
use crate::syntax::ast::Span;

/// Edits to one text, sorted and without overlaps, with the way from its offsets to the new ones and back.
#[derive(Clone, Default)]
pub struct Patch {
    edits: Vec<Edit>,
    /// Where the text of each is afterwards.
    written: Vec<Span>,
}

impl Patch {
    /// Insertions in one place keep their order, but for imports, which are sorted.
    pub fn new(mut edits: Vec<Edit>) -> Self {
        let import = |edit: &Edit| edit.text.trim_start().starts_with("import ").then(|| edit.text.clone());
        edits.sort_by_cached_key(|edit| (edit.span, import(edit)));
        let (mut old_end, mut new_end) = (0, 0);
        let written = edits.iter().map(|edit| {
            let start = new_end + (edit.span.start - old_end);
            (old_end, new_end) = (edit.span.end, start + edit.text.len() as u32);
            Span { start, end: new_end }
        });
        Self { written: written.collect(), edits }
    }

    pub fn apply(&self, text: &str) -> String {
        let (mut edited, mut copied) = (String::new(), 0);
        for Edit { span, text: written, .. } in &self.edits {
            edited.extend([&text[copied..span.start as usize], written]);
            copied = span.end as usize;
        }
        edited + &text[copied..]
    }

    /// Where the character at this offset goes. The first of a replaced text stays the first, and the others are gone.
    pub fn forward(&self, offset: u32) -> Option<u32> {
        let Some(last) = self.edits.partition_point(|edit| edit.span.start <= offset).checked_sub(1) else {
            return Some(offset);
        };
        let (Edit { span, text, .. }, written) = (&self.edits[last], self.written[last]);
        match offset.checked_sub(span.end) {
            Some(beyond) => Some(written.end + beyond),
            None => (offset == span.start && !text.is_empty()).then_some(written.start),
        }
    }

    /// The same, where a character that is gone counts as being behind what replaces it.
    pub fn place(&self, offset: u32) -> u32 {
        let replacing = || self.edits.partition_point(|edit| edit.span.start <= offset) - 1;
        self.forward(offset).unwrap_or_else(|| self.written[replacing()].end)
    }

    /// Where the character at this new offset was, or else the edit that wrote it.
    pub fn back(&self, offset: u32) -> Result<u32, &Edit> {
        let Some(last) = self.written.partition_point(|written| written.start <= offset).checked_sub(1) else {
            return Ok(offset);
        };
        let edit = &self.edits[last];
        offset.checked_sub(self.written[last].end).map(|beyond| edit.span.end + beyond).ok_or(edit)
    }

    /// The same, where all that an edit wrote counts as being in its place.
    pub fn origin(&self, offset: u32) -> u32 {
        self.back(offset).unwrap_or_else(|edit| edit.span.start)
    }

    /// One patch that does what this and then `next` do. `edited` is the text between them.
    fn then(&self, next: &Self, edited: &str) -> Self {
        // Edits of both that touch each other become one.
        let own = self.written.iter().zip(&self.edits).map(|(written, edit)| (*written, edit, true));
        let mut all: Vec<_> = own.chain(next.edits.iter().map(|edit| (edit.span, edit, false))).collect();
        all.sort_by_key(|(span, ..)| *span);
        let (mut merged, mut growth, mut rest) = (Vec::new(), 0, &all[..]);
        while let [(Span { start, end }, first, _), ..] = *rest {
            let mut end = end;
            let touches = |(span, ..): &&(Span, &Edit, bool)| {
                span.start <= end && {
                    end = end.max(span.end);
                    true
                }
            };
            let group;
            (group, rest) = rest.split_at(rest.iter().take_while(touches).count());
            let (mut text, mut copied, old_start) = (String::new(), start as usize, i64::from(start) - growth);
            for (span, edit, is_own) in group {
                if *is_own {
                    growth += edit.text.len() as i64 - i64::from(edit.span.end - edit.span.start);
                } else {
                    text.extend([&edited[copied..span.start as usize], &edit.text]);
                    copied = span.end as usize;
                }
            }
            let span = Span { start: old_start as u32, end: (i64::from(end) - growth) as u32 };
            merged.push(Edit { path: first.path.clone(), span, text: text + &edited[copied..end as usize] });
        }
        Self::new(merged)
    }
}

#[derive(Clone)]
pub struct Draft {
    /// Where the file is on the disk, and its text, unless it is new.
    pub original_path: String,
    original: Option<Arc<str>>,
    pub patch: Patch,
    pub text: Arc<str>,
}

impl Draft {
    pub fn new(path: &str, original: Option<Arc<str>>) -> Self {
        let text = original.clone().unwrap_or_default();
        Self { original_path: path.to_owned(), original, patch: Patch::default(), text }
    }

    pub fn edit(&mut self, patch: &Patch) {
        self.patch = self.patch.then(patch, &self.text);
        self.text = patch.apply(&self.text).into();
    }

    /// `path` is where it is now.
    pub fn into_change(self, path: String) -> FileChange {
        FileChange {
            moved_to: (path != self.original_path).then_some(path),
            path: self.original_path,
            before: self.original.map(|text| text.to_string()),
            edits: self.patch.edits,
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    fn random_patch(random: &mut fastrand::Rng, length: usize) -> Patch {
        let bounds = (0..2 * random.usize(..5)).map(|_| random.u32(..=length as u32)).sorted().collect_vec();
        let edit = |(start, end)| {
            let text = (0..random.usize(..4)).map(|_| random.uppercase()).collect();
            Edit { path: String::new(), span: Span { start, end: if random.bool() { start } else { end } }, text }
        };
        Patch::new(bounds.into_iter().tuples().map(edit).collect())
    }

    #[test]
    fn rounds_add_up_to_one_patch_that_keeps_the_other_characters() {
        let (mut random, original) = (fastrand::Rng::with_seed(1), "abcdefghijkl");
        for _ in 0..2_000 {
            let mut draft = Draft::new("A.kt", Some(original.into()));
            for _ in 0..4 {
                draft.edit(&random_patch(&mut random, draft.text.len()));
                assert_eq!(draft.patch.apply(original), *draft.text);
            }
            for (offset, letter) in (0..).zip(draft.text.bytes()) {
                if let Ok(old) = draft.patch.back(offset) {
                    assert_eq!((original.as_bytes()[old as usize], draft.patch.forward(old)), (letter, Some(offset)));
                }
            }
        }
    }
}
