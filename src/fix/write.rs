//! Shows and writes edits. A file keeps its line endings, its byte order mark and every byte that is not edited.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use super::Edit;
use crate::atomic::{self, Staged};
use crate::syntax::{normalize, raw_offset};

pub struct FileChange {
    pub path: String,
    /// The text that was checked. A new file has none.
    pub before: Option<String>,
    /// Sorted, and without overlaps.
    pub edits: Vec<Edit>,
}

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("{0} has changed since it was read, so nothing was fixed")]
    Changed(String),
    #[error("cannot write {0}: {1}")]
    Failed(String, io::Error),
}

impl FileChange {
    pub fn after(&self) -> String {
        String::from_utf8_lossy(&self.edited(self.before.as_deref().unwrap_or_default().as_bytes())).into_owned()
    }

    fn edited(&self, raw: &[u8]) -> Vec<u8> {
        let first_break = raw.iter().position(|byte| *byte == b'\n');
        let line_end = if first_break.is_some_and(|end| raw[..end].ends_with(b"\r")) { "\r\n" } else { "\n" };
        let (mut edited, mut copied) = (Vec::new(), 0);
        for Edit { span, text, .. } in &self.edits {
            edited.extend(&raw[copied..raw_offset(raw, span.start)]);
            edited.extend(text.replace('\n', line_end).bytes());
            copied = raw_offset(raw, span.end);
        }
        edited.extend(&raw[copied..]);
        edited
    }

    /// Writes the new content beside the file.
    fn stage(&self, root: &Path) -> Result<Staged, WriteError> {
        let path = root.join(&self.path);
        let raw = fs::read(&path).ok();
        if raw.as_deref().map(normalize) != self.before || (raw.is_none() && path.exists()) {
            return Err(WriteError::Changed(self.path.clone()));
        }
        let content = self.edited(raw.as_deref().unwrap_or_default());
        atomic::stage(&path, |file| file.write_all(&content))
            .map_err(|error| WriteError::Failed(self.path.clone(), error))
    }
}

/// Replaces no file until the new content of all is on the disk.
pub fn write(root: &Path, changes: &[FileChange]) -> Result<(), WriteError> {
    let staged: Vec<_> = changes.iter().map(|change| change.stage(root)).collect::<Result<_, _>>()?;
    for (staged, change) in staged.into_iter().zip(changes) {
        staged.commit().map_err(|error| WriteError::Failed(change.path.clone(), error))?;
    }
    Ok(())
}

/// A unified diff.
pub fn diff(changes: &[FileChange]) -> String {
    let of = |change: &FileChange| {
        let old = if change.before.is_some() { format!("a/{}", change.path) } else { "/dev/null".to_owned() };
        let (before, after) = (change.before.clone().unwrap_or_default(), change.after());
        similar::TextDiff::from_lines(&before, &after)
            .unified_diff()
            .header(&old, &format!("b/{}", change.path))
            .to_string()
    };
    changes.iter().map(of).collect()
}
