//! Replaces a file so that a reader, an interrupt or a full disk meets all of the new content or none.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// New content that is on the disk beside its file. Dropping it leaves the file as it was.
pub struct Staged {
    content: NamedTempFile,
    path: PathBuf,
}

pub fn write(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    stage(path, write)?.commit()
}

/// A file that exists keeps its permissions, and a symbolic link stays one.
pub fn stage(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<Staged> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    // `NamedTempFile::new_in` would make a file that only its owner can read.
    let mut content = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Ok(existing) = fs::metadata(&path) {
        content.as_file().set_permissions(existing.permissions())?;
    }
    write(content.as_file_mut())?;
    content.as_file().sync_all()?;
    Ok(Staged { content, path })
}

impl Staged {
    pub fn commit(self) -> io::Result<()> {
        self.content.persist(self.path)?;
        Ok(())
    }
}
