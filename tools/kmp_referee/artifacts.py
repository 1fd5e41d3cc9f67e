"""Pinned downloads, in a cache outside the source tree."""

import fcntl
import os
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

KOTLIN = "2.5.0"
USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
CACHE = Path(os.environ.get("KMP_SEPCHECK_CACHE", USER_CACHE / "kmp-sepcheck-dev")).absolute()
ARTIFACTS = CACHE / "artifacts"
COPY_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"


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
    """Fetches several artifacts with one run of Maven. No two may differ only in their version."""
    if missing := sorted({artifact for artifact in artifacts if not (ARTIFACTS / f"{artifact.file}.done").exists()}):
        with tempfile.TemporaryDirectory() as scratch:
            download(missing, Path(scratch))
            for artifact in missing:
                cached(artifact.file, lambda path: shutil.move(Path(scratch, path.name), path))


def download(artifacts: list[Artifact], folder: Path, *, transitive: bool = False) -> None:
    exclusions = "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>"
    dependencies = "".join(
        f"<dependency><groupId>{a.group}</groupId><artifactId>{a.name}</artifactId><version>{a.version}</version>"
        f"<type>{a.packaging}</type><classifier>{a.classifier}</classifier>"
        f"{'' if transitive else exclusions}</dependency>"
        for a in artifacts
    )
    with tempfile.TemporaryDirectory() as scratch:
        pom = Path(scratch, "pom.xml")
        pom.write_text(
            "<project><modelVersion>4.0.0</modelVersion><groupId>local</groupId><artifactId>fetch</artifactId>"
            f"<version>1</version><dependencies>{dependencies}</dependencies></project>"
        )
        call("mvn", "--batch-mode", "--quiet", "--file", pom, COPY_DEPENDENCIES, f"-DoutputDirectory={folder}")


def source_set_klib(jar: Path, source_set: str) -> Path:
    """One source set of a published metadata jar, as a klib of its own."""

    def repack(path: Path) -> None:
        with zipfile.ZipFile(jar) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as klib:
            for name in source.namelist():
                folder, _, inside = name.partition("/")
                if folder == source_set and inside:
                    klib.writestr(inside, source.read(name))

    return cached(f"{jar.stem}-{source_set}.klib", repack)


def jdk() -> Path:
    """A JDK 21. The version is pinned because the members of a JVM collection depend on it."""
    if home := os.environ.get("KMP_SEPCHECK_JDK21"):
        return Path(home)
    return conda("jdk21", "openjdk=21") / "lib/jvm"


def conda(name: str, package: str) -> Path:
    """An environment with a conda-forge package in it."""
    return cached(name, lambda path: call("micromamba", "create", "-y", "-q", "-c", "conda-forge", package, "-p", path))


def npm_package(name: str, version: str) -> Path:
    """The files of a package, without its dependencies."""

    def unpack(path: Path) -> None:
        path.mkdir()
        with tempfile.TemporaryDirectory() as scratch:
            call("npm", "pack", "--silent", "--pack-destination", scratch, f"{name}@{version}")
            call("tar", "-xzf", next(Path(scratch).iterdir()), "-C", path)

    return cached(f"{name}-{version}", unpack) / "package"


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
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def call(*command: str | Path) -> None:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise SystemExit(f"{command[0]} failed:\n{result.stdout}{result.stderr}")
