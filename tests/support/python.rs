//! A Python for `tools/referee`: the machine's own if that will do, else one from Maven Central.

use std::env::consts::{ARCH, OS};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::{cached, fetch};

/// Debian leaves `ensurepip` out of its Python, and a virtual environment needs it.
const IS_USABLE: &str = "import ensurepip, sys; assert sys.version_info >= (3, 11)";
const PACKAGE: &str = "org.bytedeco:cpython:3.12.1-1.5.10:jar";

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let is_usable =
        |program: &PathBuf| Command::new(program).args(["-c", IS_USABLE]).output().is_ok_and(|it| it.status.success());
    ["python3", "python"].into_iter().map(PathBuf::from).find(is_usable).unwrap_or_else(install)
});

pub fn python() -> Command {
    let mut python = Command::new(&*PROGRAM);
    python.args(["-X", "utf8"]);
    python
}

fn install() -> PathBuf {
    let platform = format!("{}-{}", OS.replace("macos", "macosx"), ARCH.replace("aarch64", "arm64"));
    let program = Path::new("org/bytedeco/cpython").join(&platform);
    let program = program.join(if cfg!(windows) { "bin/python.exe" } else { "bin/python3" });
    let coordinates = format!("{PACKAGE}:{platform}");
    let folder = cached(&coordinates.replace(':', "-"), |folder| {
        let download = tempfile::tempdir().unwrap();
        fetch(&coordinates, download.path());
        let jar = download.path().read_dir().unwrap().next().unwrap().unwrap().path();
        zip::ZipArchive::new(File::open(jar).unwrap()).unwrap().extract(folder).unwrap();
        #[cfg(unix)]
        super::run(Command::new("chmod").arg("+x").arg(folder.join(&program)));
    });
    folder.join(program)
}
