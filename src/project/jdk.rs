//! The JDK for a model that names none.

use std::env;
use std::path::PathBuf;

/// `JAVA_HOME`, else the home of the `java` on the PATH.
pub(super) fn default_home() -> Option<PathBuf> {
    if let Some(home) = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
        return std::path::absolute(home).ok();
    }
    let launcher = dunce::canonicalize(which::which("java").ok()?).ok()?;
    Some(launcher.parent()?.parent()?.to_owned())
}
