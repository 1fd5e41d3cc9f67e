//! Replaces a file so that a reader, an interrupt or a full disk meets all of the new content or none.

use std::fs::{self, File};
use std::io;
use std::path::Path;

/// A file that exists keeps its permissions, and a symbolic link stays one.
pub fn write(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    // `NamedTempFile::new_in` would make a file that only its owner can read.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Ok(existing) = fs::metadata(&path) {
        file.as_file().set_permissions(existing.permissions())?;
    }
    write(file.as_file_mut())?;
    file.persist(path)?;
    Ok(())
}
