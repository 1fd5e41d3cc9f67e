//! The cache folder, which is outside every project.

use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use super::ProjectError;

const FOLDER_VARIABLE: &str = "KMP_SEPCHECK_CACHE";

/// A part of the cache, created if need be.
pub(super) fn folder(name: &str) -> Result<PathBuf, ProjectError> {
    let chosen = std::env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let root = chosen.or_else(|| Some(dirs::cache_dir()?.join("kmp-sepcheck")));
    let failure = |cause: String| ProjectError::Cache { cause, variable: FOLDER_VARIABLE };
    let folder = root.ok_or_else(|| failure("this user has no cache folder".to_owned()))?.join(name);
    (fs::create_dir_all(&folder).and_then(|()| dunce::canonicalize(&folder)))
        .map_err(|cause| failure(format!("{}: {cause}", folder.display())))
}

/// Keeps other processes out of the folder until the result is dropped.
pub(super) fn lock(folder: &Path, on_waiting: impl FnOnce()) -> Result<File, ProjectError> {
    let lock = File::create(folder.join("lock")).map_err(ProjectError::io(folder))?;
    if lock.try_lock().is_err() {
        on_waiting();
        lock.lock().map_err(ProjectError::io(folder))?;
    }
    Ok(lock)
}

/// Keeps other runs from fixing the project until the result is dropped. A project model needs no cache, so without one
/// nothing is locked.
pub fn lock_for_fixing(directory: &Path, on_waiting: impl FnOnce()) -> Option<File> {
    let root = dunce::canonicalize(directory).ok()?;
    lock(&folder(&format!("fixes/{}", key(&root))).ok()?, on_waiting).ok()
}

/// Changes when the file does.
pub(super) fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// A name for `value` that is the same in every run.
pub(super) fn key(value: &impl Hash) -> String {
    struct Stable(Sha256);

    impl Hasher for Stable {
        fn write(&mut self, bytes: &[u8]) {
            self.0.update(bytes);
        }

        fn finish(&self) -> u64 {
            self.0.clone().finalize()[..8].iter().fold(0, |hash, byte| hash << 8 | u64::from(*byte))
        }
    }

    let mut hasher = Stable(Sha256::new());
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
