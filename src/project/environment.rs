//! The environment variables that a build reads, as a saved model remembers them.

use std::collections::BTreeSet;
use std::env;

use super::cache;

/// Gradle makes properties of these.
pub(super) const PROPERTIES: &str = "ORG_GRADLE_PROJECT_*";
/// They say where a machine or a shell has its things, and a model has the paths that came of that.
const PLACES: [&str; 18] = [
    "_",
    "ANDROID_HOME",
    "ANDROID_SDK_ROOT",
    "GRADLE_USER_HOME",
    "HOME",
    "JAVA_HOME",
    "KONAN_DATA_DIR",
    "LOCALAPPDATA",
    "OLDPWD",
    "PATH",
    "Path",
    "PWD",
    "SHLVL",
    "TEMP",
    "TMPDIR",
    "USER",
    "USERPROFILE",
    "XDG_DATA_HOME",
];
const SECRET_WORDS: [&str; 5] = ["CREDENTIAL", "KEY", "PASS", "SECRET", "TOKEN"];
/// Too few to find a value by.
const HASH_DIGITS: usize = 4;

pub(super) fn is_place(name: &str) -> bool {
    PLACES.contains(&name)
}

/// Each of these that is set, with a hash of its value. Of a secret, it counts only that it is set.
pub(super) fn hashes(patterns: &BTreeSet<String>) -> impl Iterator<Item = (String, String)> {
    let is_read = |name: &str| {
        patterns.iter().any(|it| it == name || it.strip_suffix('*').is_some_and(|prefix| name.starts_with(prefix)))
    };
    env::vars_os().filter_map(move |(name, value)| {
        let name = name.into_string().ok().filter(|name| is_read(name) && !is_place(name))?;
        let is_secret = SECRET_WORDS.iter().any(|word| name.to_uppercase().contains(word));
        let hash = if is_secret { "set" } else { &cache::key(&value.to_string_lossy())[..HASH_DIGITS] };
        Some((name, hash.to_owned()))
    })
}
