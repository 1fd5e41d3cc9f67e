"""What is surveyed: the JDK beside a jar, and the libraries and version skews of `pairing.toml`."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from .. import resolution
from ..artifacts import Artifact, jdk
from .uses import PublicClass

SAMPLE_SIZES = {"jdk": 200, "jdk-mapped": 60, "library": 8, "beside-a-jar": 8, "skew": 10}
# One in so many libraries is tried again with a jar among the klibs.
BESIDE_A_JAR_EVERY = 4
JAR = Artifact("org.slf4j", "slf4j-api", "2.0.17")
JDK_CLASSES = re.compile(r"java\.(io|lang|math|net|nio|security|sql|text|time|util)\..*")
# The compiler rewrites the members of classes below Kotlin's built-in types. A plain sample has few of them.
MAPPED_SUPERTYPE = re.compile(r"(Map|List|Set|Collection|Queue|Deque|Iterator|Iterable|Entry)<|Number|CharSequence")


class Classpaths(NamedTuple):
    # Where the classes to use are drawn from.
    sampled: list[Path]
    shared: list[Path]
    jvm: list[Path]
    missing: list[str]


class Subject(NamedTuple):
    kind: str
    # As `group:name:version`, for shared code and for the JVM. The JDK has none.
    libraries: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        artifacts = [Artifact.parse(library) for library in self.libraries]
        versions = "-over-".join(dict.fromkeys(artifact.version for artifact in artifacts))
        return f"{self.kind}/{artifacts[0].name}-{versions}" if artifacts else self.kind

    def offers(self, found: PublicClass) -> bool:
        if self.kind == "jdk-mapped" and not MAPPED_SUPERTYPE.search(found.header):
            return False
        return bool(self.libraries or JDK_CLASSES.fullmatch(found.name))

    def classpaths(self) -> Classpaths:
        jar = [] if self.kind in ("library", "skew") else [JAR.path()]
        if not self.libraries:
            return Classpaths([jdk()], jar, jar, [])
        shared, jvm = map(resolution.resolve, self.libraries)
        # Code that builds today uses what the JVM's version has.
        return Classpaths(jvm.own, shared.shared + jar, jvm.jvm + jar, shared.missing + jvm.missing)


def subjects(seed: int) -> Iterator[Subject]:
    tables = tomllib.loads((resolution.TOOLS / "pairing.toml").read_text())
    libraries = [f"{module}:{version}" for module, versions in tables["versions"].items() for version in versions]
    yield from (Subject("jdk"), Subject("jdk-mapped"))
    yield from (Subject("library", (library, library)) for library in libraries)
    for library in sorted(Random(seed).sample(libraries, len(libraries) // BESIDE_A_JAR_EVERY)):
        yield Subject("beside-a-jar", (library, library))
    for module, skews in tables["skews"].items():
        yield from (Subject("skew", (f"{module}:{newer}", f"{module}:{older}")) for newer, older in skews)
