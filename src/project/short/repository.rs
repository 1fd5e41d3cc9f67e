//! Finds a published file in the local caches, or else has Maven fetch it, so that the user's mirrors apply.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fmt, fs};

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::project::cache;

const COPY_GOAL: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy";

/// `group:name:version`. Each part is safe to use as a folder's name.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::project) struct Coordinates {
    group: String,
    name: String,
    version: String,
}

/// Gradle's cache keeps a file under its `name`, and a Maven repository under its `url`.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
pub(super) struct PublishedFile {
    name: String,
    url: String,
}

impl Coordinates {
    pub fn parse(text: &str) -> Result<Self, String> {
        match text.split(':').collect::<Vec<_>>()[..] {
            [_, _, version] if version.ends_with("-SNAPSHOT") => {
                Err(format!("`{text}` is a snapshot, which can change"))
            }
            [group, name, version] => Self::new(group, name, version),
            _ => Err(format!("`{text}` is not of the form group:name:version")),
        }
    }

    pub(super) fn new(group: &str, name: &str, version: &str) -> Result<Self, String> {
        if ![group, name, version].into_iter().all(is_plain_name) || version.ends_with('+') {
            return Err(format!("`{group}:{name}:{version}` does not name one version of one library"));
        }
        Ok(Self { group: group.to_owned(), name: name.to_owned(), version: version.to_owned() })
    }

    pub(super) fn file(&self, extension: &str) -> PublishedFile {
        let name = format!("{}-{}.{extension}", self.name, self.version);
        PublishedFile { url: name.clone(), name }
    }

    /// Maven's name for the file: `group:name:version:extension[:classifier]`.
    fn artifact(&self, file: &PublishedFile) -> Option<String> {
        let (rest, extension) = file.url.strip_prefix(&format!("{}-{}", self.name, self.version))?.rsplit_once('.')?;
        let classifier = if rest.is_empty() { String::new() } else { format!(":{}", rest.strip_prefix('-')?) };
        Some(format!("{self}:{extension}{classifier}"))
    }
}

impl fmt::Display for Coordinates {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}:{}", self.group, self.name, self.version)
    }
}

fn is_plain_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || "._+-".contains(it))
}

pub(super) struct Repository<'s> {
    status: &'s dyn Fn(&str),
    /// Failures too, since each run of Maven takes seconds.
    answers: FxHashMap<(Coordinates, PublishedFile), Result<PathBuf, String>>,
}

impl<'s> Repository<'s> {
    pub fn new(status: &'s dyn Fn(&str)) -> Self {
        Self { status, answers: FxHashMap::default() }
    }

    pub fn file(&mut self, library: &Coordinates, file: &PublishedFile) -> Result<PathBuf, String> {
        let key = (library.clone(), file.clone());
        if !self.answers.contains_key(&key) {
            let answer = self.local(library, file).map_or_else(|| self.fetch(library, file), Ok);
            self.answers.insert(key.clone(), answer.map_err(|cause| format!("cannot get {}: {cause}", file.url)));
        }
        self.answers[&key].clone()
    }

    pub fn local(&self, library: &Coordinates, file: &PublishedFile) -> Option<PathBuf> {
        // These names come from a downloaded file, so they must not be able to lead out of the caches.
        if !is_plain_name(&file.name) || !is_plain_name(&file.url) {
            return None;
        }
        let Coordinates { group, name, version } = library;
        let in_gradle = || {
            let home = env::var_os("GRADLE_USER_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
            let cache = home.or_else(|| Some(dirs::home_dir()?.join(".gradle")))?.join("caches/modules-2/files-2.1");
            let by_hash = fs::read_dir(cache.join(group).join(name).join(version)).ok()?;
            by_hash.flatten().map(|folder| folder.path().join(&file.name)).filter(|path| path.is_file()).min()
        };
        let in_repository = |root: PathBuf| {
            let path = root.join(group.replace('.', "/")).join(name).join(version).join(&file.url);
            path.is_file().then_some(path)
        };
        let found = in_gradle()
            .or_else(|| in_repository(dirs::home_dir()?.join(".m2/repository")))
            .or_else(|| in_repository(cache::folder("maven").ok()?))?;
        std::path::absolute(found).ok()
    }

    /// Maven's settings can move its local repository, so the file is copied into our own cache.
    fn fetch(&self, library: &Coordinates, file: &PublishedFile) -> Result<PathBuf, String> {
        let artifact = library.artifact(file).filter(|_| is_plain_name(&file.url));
        let artifact = artifact.ok_or_else(|| format!("a Maven repository cannot hold such a file of {library}"))?;
        let maven = which::which("mvn")
            .map_err(|_| "it is in neither Gradle's nor Maven's local cache, and `mvn` is not on the PATH")?;
        (self.status)(&format!("Fetching {} with Maven", file.url));

        let root = cache::folder("maven").map_err(|error| error.to_string())?;
        let scratch = tempfile::tempdir_in(&root).map_err(|cause| format!("{}: {cause}", root.display()))?;
        let output = Command::new(&maven)
            .current_dir(scratch.path())
            .args(["--batch-mode", "--quiet", COPY_GOAL, &format!("-Dartifact={artifact}")])
            .arg(format!("-DoutputDirectory={}", scratch.path().display()))
            .stdin(Stdio::null())
            .output()
            .map_err(|cause| format!("{}: {cause}", maven.display()))?;
        if !output.status.success() {
            // Maven 3.8 writes colour codes even in batch mode.
            let said = [output.stdout, output.stderr].concat();
            let said = console::strip_ansi_codes(&String::from_utf8_lossy(&said)).into_owned();
            let mut lines = said.lines().filter(|line| !line.trim().is_empty());
            let cause = lines.clone().find_map(|line| line.strip_prefix("[ERROR] ")).or_else(|| lines.next());
            return Err(format!("Maven failed: {}", cause.map_or_else(|| output.status.to_string(), str::to_owned)));
        }

        let folder = root.join(library.group.replace('.', "/")).join(&library.name).join(&library.version);
        let kept = folder.join(&file.url);
        (fs::create_dir_all(&folder).and_then(|()| fs::rename(scratch.path().join(&file.url), &kept)))
            .map_err(|cause| format!("{}: {cause}", kept.display()))?;
        Ok(kept)
    }
}
