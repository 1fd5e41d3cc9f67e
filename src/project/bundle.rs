//! A model with copies of all that a checkout of the project lacks, so that another machine can check it.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::inputs::BuildRecord;
use super::load::MODEL_FILE;
use super::{Project, ProjectError, cache, paths};

/// It is replaced as a whole, so its name must be one that nothing else has.
pub(super) const FILES_FOLDER: &str = "kmp-sepcheck-files";
/// What the reader of a JDK opens.
const JDK_FILES: [&str; 9] = [
    "release",
    "lib/modules",
    "lib/ct.sym",
    "lib/rt.jar",
    "lib/jce.jar",
    "lib/jsse.jar",
    "jre/lib/rt.jar",
    "jre/lib/jce.jar",
    "jre/lib/jsse.jar",
];

impl Project {
    /// Returns the bundle's model file.
    pub fn bundle(&self, folder: &Path) -> Result<PathBuf, ProjectError> {
        let folder =
            fs::create_dir_all(folder).and_then(|()| dunce::canonicalize(folder)).map_err(ProjectError::io(folder))?;
        if folder == self.root {
            return Err(ProjectError::invalid(&folder, "a bundle needs a folder of its own, not the project's"));
        }
        let (files, model) = (folder.join(FILES_FOLDER), folder.join(MODEL_FILE));
        // An earlier bundle stays until the new one is whole, since this model may have been read from it.
        let staged = tempfile::tempdir_in(&folder).map_err(ProjectError::io(&folder))?;
        let staged = staged.path().join(FILES_FOLDER);
        fs::create_dir(&staged).map_err(ProjectError::io(&staged))?;

        let mut places = BTreeMap::new();
        for (original, parts) in self.outside_checkout() {
            // Reports name a library by its file, so that name is kept.
            let place = Path::new(&cache::key(&original.parent())).join(original.file_name().unwrap_or_default());
            for part in parts.iter().map(Path::new) {
                let (from, to) = (paths::resolve(original, part), paths::resolve(&staged.join(&place), part));
                copy(&from, &to).map_err(ProjectError::io(&from))?;
            }
            places.insert(original, files.join(place));
        }
        let moved = |path: &Path| {
            let mut copies = path.ancestors().filter_map(|original| Some((original, places.get(original)?)));
            copies.next().map(|(original, copy)| paths::resolve(copy, &paths::relative(path, original)))
        };
        let portable = Self { build: self.build.as_ref().map(BuildRecord::without_machine_files), ..self.clone() };
        let json = portable.json_with(&|path| paths::relative(moved(path).as_deref().unwrap_or(path), &folder));

        if files.exists() {
            fs::remove_dir_all(&files).map_err(ProjectError::io(&files))?;
        }
        fs::rename(staged, &files).map_err(ProjectError::io(&files))?;
        crate::atomic::write(&model, |file| file.write_all(json.as_bytes())).map_err(ProjectError::io(&model))?;
        Ok(model)
    }

    /// Each with the parts of it that are needed.
    fn outside_checkout(&self) -> BTreeMap<&Path, &'static [&'static str]> {
        const WHOLE: &[&str] = &["."];
        let mut found = BTreeMap::new();
        for set in self.modules.iter().flat_map(|module| &module.source_sets) {
            let boot_jar = set.leaf.iter().flat_map(|leaf| &leaf.boot_jar);
            let generated = set.roots.iter().filter(|root| self.is_generated(root));
            found.extend(set.libraries().chain(boot_jar).chain(generated).map(|path| (path.as_path(), WHOLE)));
            found.extend(set.leaf.iter().flat_map(|leaf| &leaf.jdk_home).map(|home| (home.as_path(), &JDK_FILES[..])));
        }
        found
    }
}

/// What does not exist is left for the check to report.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    for entry in from.exists().then(|| WalkDir::new(from).follow_links(true)).into_iter().flatten() {
        let entry = entry?;
        let copy = paths::resolve(to, entry.path().strip_prefix(from).expect("the walk began there"));
        if entry.file_type().is_file() {
            fs::create_dir_all(copy.parent().expect("it is inside the bundle"))?;
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}
