//! The JDK for a model that names none.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// `JAVA_HOME`, else the home of the `java` on the PATH.
pub(super) fn default_home() -> Option<PathBuf> {
    if let Some(home) = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
        return std::path::absolute(home).ok();
    }
    let launcher = which::which("java").ok()?;
    let beside = dunce::canonicalize(&launcher).ok()?.parent()?.parent()?.to_owned();
    let has_classes = ["lib/modules", "lib/rt.jar", "jre/lib/rt.jar"].iter().any(|file| beside.join(file).is_file());
    if has_classes { Some(beside) } else { ask_for_home(&launcher) }
}

/// On macOS, under Oracle's installer for Windows and with version managers, `java` only starts one that lies elsewhere.
fn ask_for_home(launcher: &Path) -> Option<PathBuf> {
    let output = Command::new(launcher).args(["-XshowSettings:properties", "-version"]).stdin(Stdio::null()).output();
    let settings = String::from_utf8_lossy(&output.ok()?.stderr).into_owned();
    settings.lines().find_map(|line| line.trim().strip_prefix("java.home = ")).map(PathBuf::from)
}
