"""The parts of a published library: a metadata klib for each shared source set, and an artifact for each target."""

import json
import zipfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .artifacts import Artifact, source_set_klib
from .releases import NATIVE_TARGETS

STRUCTURE_FILE = "META-INF/kotlin-project-structure-metadata.json"
# The names that published libraries give their JVM target.
JVM_VARIANTS = ("jvm", "desktop", "awt", "jvmCommon")


def variant(target: str) -> str:
    """The published target that a target is built from. An Android build uses a library's JVM artifacts."""
    return "jvm" if target == "android" else target


class Structure(NamedTuple):
    """The shared source sets of a published library."""

    parents: dict[str, list[str]]
    # The source sets of each published target.
    variants: dict[str, set[str]]
    with_klib: set[str]
    # What each source set depends on, as `group:name`.
    dependencies: dict[str, list[str]]

    def variant_for(self, target: str) -> str:
        # Kotlin's own libraries have one variant for all Native targets.
        names = JVM_VARIANTS if variant(target) == "jvm" else ("native",) if target in NATIVE_TARGETS else ()
        return next((name for name in names if name in self.variants), target)

    def targets_of(self, source_set: str) -> set[str]:
        return {target for target, members in self.variants.items() if source_set in members}

    def seen_from(self, targets: set[str]) -> list[str]:
        return [name for name in self.covering(targets) if name in self.with_klib]

    def covering(self, targets: set[str]) -> list[str]:
        """The source sets that have all these targets, narrowest first. One that the library lacks is ignored."""
        wanted = targets & self.variants.keys()
        visible = [name for name in self.parents if wanted <= self.targets_of(name)]
        return sorted(visible, key=lambda name: (-len(self.ancestors(name)), len(self.targets_of(name)), name))

    def ancestors(self, source_set: str) -> set[str]:
        return {above for parent in self.parents[source_set] for above in (parent, *self.ancestors(parent))}

    def nearest(self, above: set[str]) -> list[str]:
        return sorted(above - {further for name in above for further in self.ancestors(name)})


@cache
def structure(jar_path: Path) -> Structure:
    with zipfile.ZipFile(jar_path) as jar:
        stored = json.loads(jar.read(STRUCTURE_FILE))["projectStructure"]
        with_klib = {name.partition("/")[0] for name in jar.namelist() if name.endswith("/default/manifest")}
    parents = {source_set["name"]: source_set["dependsOn"] for source_set in stored["sourceSets"]}
    variants = {
        variant["name"].removesuffix("ApiElements").removesuffix("Ir"): set(variant["sourceSet"])
        for variant in stored["variants"]
        if variant["name"].endswith("ApiElements")
    }
    dependencies = {source_set["name"]: source_set["moduleDependency"] for source_set in stored["sourceSets"]}
    return Structure(parents, variants, with_klib & parents.keys(), dependencies)


def binary(root: Artifact, target: str) -> Artifact:
    suffix = variant(target).lower().replace("wasm", "wasm-")
    return root._replace(name=f"{root.name}-{suffix}", packaging="jar" if suffix in JVM_VARIANTS else "klib")


def is_multiplatform(jar_path: Path) -> bool:
    with zipfile.ZipFile(jar_path) as jar:
        return STRUCTURE_FILE in jar.namelist()


def files_for(root: Artifact, targets: list[str], *, is_shared: bool) -> list[Path]:
    """What a source set of these targets gets of a library. A plain jar is for shared sets and JVM leaves."""
    if not is_multiplatform(root.path()):
        return [root.path()] if is_shared or root.packaging != "jar" or variant(targets[0]) == "jvm" else []
    if is_shared:
        return shared_klibs(root.path(), targets)
    own = structure(root.path())
    return [binary(root, name).path() for name in map(own.variant_for, targets) if name in own.variants]


def shared_klibs(jar_path: Path, targets: list[str]) -> list[Path]:
    own = structure(jar_path)
    return [source_set_klib(jar_path, name) for name in own.seen_from(set(map(own.variant_for, targets)))]
