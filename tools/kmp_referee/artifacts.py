"""Pinned downloads, in a cache outside the source tree."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple

KOTLIN = "2.5.0"
USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
CACHE = Path(os.environ.get("KMP_SEPCHECK_CACHE", USER_CACHE / "kmp-sepcheck-dev")).absolute()
ARTIFACTS = CACHE / "artifacts"
FETCH = Path(__file__).parents[1] / "fetch"


class Artifact(NamedTuple):
    group: str
    name: str
    version: str
    packaging: str = "jar"
    classifier: str = ""

    @staticmethod
    def parse(coordinates: str) -> "Artifact":
        """Reads `group:name:version[:packaging[:classifier]]`."""
        return Artifact(*coordinates.split(":"))

    @property
    def file(self) -> str:
        return "-".join(filter(None, (self.name, self.version, self.classifier))) + f".{self.packaging}"

    def path(self) -> Path:
        return cached(self.file, lambda path: download([self], path.parent))


def prefetch(artifacts: Iterable[Artifact]) -> None:
    """Fetches several artifacts with one run of Gradle."""
    if missing := sorted({artifact for artifact in artifacts if not (ARTIFACTS / f"{artifact.file}.done").exists()}):
        with tempfile.TemporaryDirectory() as scratch:
            download(missing, Path(scratch))
            for artifact in missing:
                cached(artifact.file, lambda path: shutil.move(Path(scratch, path.name), path))


def download(artifacts: list[Artifact], folder: Path, *, transitive: bool = False) -> None:
    # Windows looks among its own programs before the PATH, and its `bash` starts Linux.
    bash = shutil.which("bash") or "bash"
    call(
        bash, FETCH.as_posix(), folder.as_posix(), *(["--transitive"] if transitive else []), *map(":".join, artifacts)
    )


def source_set_klib(jar: Path, source_set: str) -> Path:
    """One source set of a published metadata jar, as a klib of its own."""

    def repack(path: Path) -> None:
        with zipfile.ZipFile(jar) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as klib:
            for name in source.namelist():
                folder, _, inside = name.partition("/")
                if folder == source_set and inside:
                    klib.writestr(inside, source.read(name))

    return cached(f"{jar.stem}-{source_set}.klib", repack)


@cache
def jdk() -> Path:
    """A JDK 21. The version is pinned because the members of a JVM collection depend on it."""
    if home := os.environ.get("KMP_SEPCHECK_JDK21"):
        return Path(home)
    javac = shutil.which("javac")
    homes = [os.environ.get("JAVA_HOME"), javac and Path(javac).resolve().parents[1]]
    for release in (Path(home, "release") for home in homes if home):
        if release.is_file() and 'JAVA_VERSION="21' in release.read_text():
            return release.parent
    return conda("jdk21", "openjdk=21") / "lib/jvm"


def conda(name: str, package: str) -> Path:
    """An environment with a conda-forge package in it."""

    def install(path: Path) -> None:
        if not shutil.which("micromamba"):
            raise SystemExit(f"{package} is not installed, and there is no micromamba to fetch it. See CONTRIBUTING.md")
        call("micromamba", "create", "-y", "-q", "-c", "conda-forge", package, "-p", path)

    return cached(name, install)


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """A file or folder of the cache. The first process to ask for it runs `make`, while the others wait."""
    path, done = ARTIFACTS / name, ARTIFACTS / f"{name}.done"
    if not done.exists():
        with locked(path):
            if not done.exists():
                remove(path)  # An interrupted run may have left a part behind.
                make(path)
                done.touch()
    return path


@contextmanager
def locked(path: Path) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_name(f"{path.name}.lock").open("w") as lock:
        wait_for(lock)
        yield


def wait_for(lock: IO[str]) -> None:
    if sys.platform == "win32":
        import msvcrt

        while True:
            with suppress(OSError):  # Windows gives up after ten seconds.
                msvcrt.locking(lock.fileno(), msvcrt.LK_LOCK, 1)
                break
    else:
        import fcntl

        fcntl.flock(lock, fcntl.LOCK_EX)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def call(*command: str | Path) -> None:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise SystemExit(f"{command[0]} failed:\n{result.stdout}{result.stderr}")
