//! Shows and writes edits. A file keeps its line endings, its byte order mark and every byte that is not edited.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use itertools::Itertools;

use super::Edit;
use crate::atomic;
use crate::syntax::{normalize, raw_offsets};

pub struct FileChange {
    pub path: String,
    /// The text that was checked. A new file has none.
    pub before: Option<String>,
    /// Sorted, and without overlaps.
    pub edits: Vec<Edit>,
    pub moved_to: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("{0} has changed since it was read, so nothing was fixed")]
    Changed(String),
    #[error("cannot write {0}: {1}")]
    Failed(String, io::Error),
}

/// A change with the file's bytes.
struct Rewrite<'c> {
    change: &'c FileChange,
    before: Option<Vec<u8>>,
    after: Vec<u8>,
}

/// A new file gets the line endings of the first one that is edited, or else of a source file beside a new one.
fn rewrites<'c>(root: &Path, changes: &'c [FileChange]) -> Result<Vec<Rewrite<'c>>, WriteError> {
    let read = |change: &FileChange| {
        let path = root.join(&change.path);
        let raw = fs::read(&path).ok();
        let is_in_the_way = change.moved_to.as_ref().is_some_and(|target| root.join(target).exists());
        let is_as_checked = raw.as_deref().map(normalize) == change.before && (raw.is_some() || !path.exists());
        if is_as_checked && !is_in_the_way { Ok(raw) } else { Err(WriteError::Changed(change.path.clone())) }
    };
    let contents: Vec<Option<Vec<u8>>> = changes.iter().map(read).try_collect()?;
    let usual = contents.iter().flatten().find_map(|raw| line_end(raw));
    let usual = usual.or_else(|| changes.iter().find_map(|it| line_end_beside(&root.join(&it.path)))).unwrap_or("\n");
    let rewrite = |(change, before): (&'c FileChange, Option<Vec<u8>>)| {
        let raw = before.as_deref().unwrap_or_default();
        Rewrite { change, after: edited(raw, &change.edits, line_end(raw).unwrap_or(usual)), before }
    };
    Ok(changes.iter().zip(contents).map(rewrite).collect())
}

fn line_end_beside(file: &Path) -> Option<&'static str> {
    let neighbours = fs::read_dir(file.parent()?).ok()?.flatten().map(|entry| entry.path()).sorted();
    let sources = neighbours.filter(|path| path.is_file() && path.extension() == file.extension());
    sources.filter_map(|path| fs::read(path).ok()).find_map(|raw| line_end(&raw))
}

fn line_end(raw: &[u8]) -> Option<&'static str> {
    let end = raw.iter().position(|byte| *byte == b'\n')?;
    Some(if raw[..end].ends_with(b"\r") { "\r\n" } else { "\n" })
}

fn edited(raw: &[u8], edits: &[Edit], line_end: &str) -> Vec<u8> {
    let offsets = raw_offsets(raw, edits.iter().flat_map(|edit| [edit.span.start, edit.span.end]));
    let (mut edited, mut copied) = (Vec::new(), 0);
    for (edit, (start, end)) in edits.iter().zip(offsets.tuples()) {
        edited.extend(&raw[copied..start]);
        edited.extend(edit.text.replace('\n', line_end).bytes());
        copied = end;
    }
    edited.extend(&raw[copied..]);
    edited
}

/// Replaces no file until the new content of all is on the disk.
pub fn write(root: &Path, changes: &[FileChange]) -> Result<(), WriteError> {
    let failed = |path: &String| {
        let path = path.clone();
        move |error| WriteError::Failed(path, error)
    };
    let mut staged = Vec::new();
    for Rewrite { change, after, .. } in rewrites(root, changes)? {
        if !change.edits.is_empty() {
            let content = atomic::stage(&root.join(&change.path), |file| file.write_all(&after));
            staged.push((&change.path, content.map_err(failed(&change.path))?));
        }
        if let Some(target) = &change.moved_to {
            root.join(target).parent().into_iter().try_for_each(atomic::create_folder).map_err(failed(target))?;
        }
    }
    for (path, content) in staged {
        content.commit().map_err(failed(path))?;
    }
    for (path, target) in changes.iter().filter_map(|change| Some((&change.path, change.moved_to.as_ref()?))) {
        fs::rename(root.join(path), root.join(target)).map_err(failed(target))?;
    }
    Ok(())
}

/// A unified diff of the files' bytes. A move is a removal and a new file, since Git's own header for it would tie the
/// paths to the root of the repository.
pub fn diff(root: &Path, changes: &[FileChange]) -> Result<Vec<u8>, WriteError> {
    let mut diff = Vec::new();
    for Rewrite { change, before, after } in rewrites(root, changes)? {
        let before = before.as_deref().map(|raw| (change.path.as_str(), raw));
        match &change.moved_to {
            Some(target) => diff.extend([unified(before, None), unified(None, Some((target, &after)))].concat()),
            None => diff.extend(unified(before, Some((&change.path, &after)))),
        }
    }
    Ok(diff)
}

/// Each side is a path with its content, unless there is no such file.
fn unified(before: Option<(&str, &[u8])>, after: Option<(&str, &[u8])>) -> Vec<u8> {
    // Each byte passes through the library as one character.
    let letters = |bytes: &[u8]| bytes.iter().copied().map(char::from).collect::<String>();
    let side = |prefix: &str, side: Option<(&str, &[u8])>| match side {
        // The tab ends a name that has spaces.
        Some((path, content)) => (
            format!("{prefix}/{}{}", letters(path.as_bytes()), if path.contains(' ') { "\t" } else { "" }),
            letters(content),
        ),
        None => ("/dev/null".to_owned(), String::new()),
    };
    let ((old_name, old), (new_name, new)) = (side("a", before), side("b", after));
    let [old, new] = [&old, &new].map(|text| text.split_inclusive('\n').collect_vec());
    let lines = similar::TextDiff::configure().newline_terminated(true).diff_slices(&old, &new);
    lines.unified_diff().header(&old_name, &new_name).to_string().chars().map(|letter| letter as u8).collect()
}
