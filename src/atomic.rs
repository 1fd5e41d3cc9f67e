//! Replaces a file so that a reader, an interrupt or a full disk meets all of the new content or none.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// New content that is on the disk beside its file. Dropping it leaves the file as it was.
pub struct Staged {
    content: NamedTempFile,
    path: PathBuf,
    /// The file itself, if another one in its place would lose its owner or its hard links.
    in_place: Option<File>,
}

pub fn write(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    stage(path, write)?.commit()
}

/// A file that exists keeps its permissions, owner and hard links, and a symbolic link stays one.
pub fn stage(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<Staged> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    create_folder(folder)?;
    // `NamedTempFile::new_in` would make a file that only its owner can read.
    let mut content = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    let mut in_place = None;
    match fs::metadata(&path) {
        Ok(existing) if can_stand_for(content.path(), &existing) => {
            content.as_file().set_permissions(existing.permissions())?;
        }
        Ok(_) => in_place = Some(File::options().write(true).open(&path)?),
        Err(_) => inherit_owner(content.path(), folder),
    }
    write(content.as_file_mut())?;
    content.as_file().sync_all()?;
    Ok(Staged { content, path, in_place })
}

/// With its parents.
pub fn create_folder(folder: &Path) -> io::Result<()> {
    if let Some(parent) = folder.parent().filter(|_| !folder.exists()) {
        create_folder(parent)?;
        fs::create_dir_all(folder)?;
        inherit_owner(folder, parent);
    }
    Ok(())
}

impl Staged {
    /// Only writing in place is not atomic.
    pub fn commit(self) -> io::Result<()> {
        let Some(mut file) = self.in_place else { return Ok(self.content.persist(self.path).map(drop)?) };
        let length = io::copy(&mut self.content.reopen()?, &mut file)?;
        file.set_len(length)?;
        file.sync_all()
    }

    /// For content that is the same whoever writes it: another process may be reading the copy that came first.
    pub fn commit_if_absent(self) -> io::Result<()> {
        match self.content.persist_noclobber(&self.path) {
            Err(failure) if !self.path.is_file() => Err(failure.error),
            _ => Ok(()),
        }
    }
}

/// Gives the new file the owner of the old one, and tells whether nothing else tells them apart.
#[cfg(unix)]
fn can_stand_for(new: &Path, old: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, chown};
    let has_owner = fs::metadata(new).is_ok_and(|own| (own.uid(), own.gid()) == (old.uid(), old.gid()));
    old.nlink() <= 1 && (has_owner || chown(new, Some(old.uid()), Some(old.gid())).is_ok())
}

/// What root makes in somebody's folder is theirs. Nobody else can give a file away.
#[cfg(unix)]
fn inherit_owner(new: &Path, folder: &Path) {
    use std::os::unix::fs::{MetadataExt, chown};
    if let Ok(folder) = fs::metadata(folder) {
        let _ = chown(new, Some(folder.uid()), Some(folder.gid()));
    }
}

#[cfg(not(unix))]
fn can_stand_for(_: &Path, _: &Metadata) -> bool {
    true
}

#[cfg(not(unix))]
fn inherit_owner(_: &Path, _: &Path) {}
