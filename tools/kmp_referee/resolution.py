"""A published library with its dependencies, as Gradle resolves them for shared code and for the JVM."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from . import multiplatform
from .artifacts import CACHE, call, locked

TOOLS = Path(__file__).parents[1]
RESOLVED = CACHE / "pairing/libraries"
# Those of a typical project. A library that lacks some of them is seen from the rest.
TARGETS = ["jvm", "js", "iosArm64", "linuxX64"]


class Resolution(NamedTuple):
    # The library's own metadata klibs, which are also the first of `shared`.
    own: list[Path]
    shared: list[Path]
    jvm: list[Path]
    missing: list[str]


class Parts(NamedTuple):
    """What it takes to build a library for the JVM from its sources."""

    sources: Path
    metadata: Path
    own_jar: Path
    # The metadata jars and the JVM jars of what it depends on.
    common: list[Path]
    jvm: list[Path]


def record_of(library: str, *, to_build: bool = False) -> Path:
    return RESOLVED / f"{library.replace(':', '-')}{'-to-build' * to_build}.json"


def fetch(libraries: list[str], *, to_build: bool = False) -> None:
    """Resolves with one run of Gradle those of the `group:name:version` that are not in the cache."""
    with locked(RESOLVED), tempfile.TemporaryDirectory() as scratch:
        if not (new := sorted({it for it in libraries if not record_of(it, to_build=to_build).exists()})):
            return
        RESOLVED.mkdir(exist_ok=True)
        shutil.copy(TOOLS / "resolve.gradle", Path(scratch, "build.gradle"))
        Path(scratch, "settings.gradle").touch()
        properties = [f"-Plibraries={','.join(new)}", *(["-PtoBuild"] if to_build else [])]
        call(TOOLS / "gradle", "--no-daemon", "--project-dir", scratch, *properties, "help")
        for library, sides in json.loads(Path(scratch, "resolved.json").read_text()).items():
            # Gradle cleans its own cache.
            for name, side in sides.items():
                suffix = "-sources" if name == "sources" else ""
                side["files"] = {module: keep(module + suffix, Path(file)) for module, file in side["files"].items()}
            record_of(library, to_build=to_build).write_text(json.dumps(sides, indent=1))


def keep(module: str, file: Path) -> str:
    name = module.replace(":", "-") + file.suffix
    if not (RESOLVED / name).exists():
        shutil.copy(file, RESOLVED / name)
    return name


def resolve(library: str) -> Resolution:
    common, jvm = map(json.loads(record_of(library).read_text()).get, ("common", "jvm"))
    files = {module.rpartition(":")[0]: RESOLVED / name for module, name in common["files"].items()}
    seen: dict[str, list[Path]] = {}
    # The list grows by the dependencies of the visible source sets; those of the others are not followed.
    for module in (reached := [library.rpartition(":")[0]]):
        if module in files and module not in seen:
            seen[module] = [files[module]]
            if multiplatform.is_multiplatform(files[module]):
                structure = multiplatform.structure(files[module])
                seen[module] = multiplatform.shared_klibs(files[module], TARGETS)
                for name in structure.covering({structure.variant_for(target) for target in TARGETS}):
                    reached += structure.dependencies[name]
    return Resolution(
        own=seen.get(reached[0], []),
        shared=[path for paths in seen.values() for path in paths],
        jvm=[RESOLVED / name for name in jvm["files"].values()],
        missing=common["missing"] + jvm["missing"],
    )


def parts(library: str) -> Parts:
    record = record_of(library, to_build=True)
    sides = json.loads(record.read_text())
    common, jvm, sources = (sides[side]["files"] for side in ("common", "jvm", "sources"))
    if missing := [message for side in sides.values() for message in side["missing"]]:
        raise SystemExit("\n  ".join([f"{library} could not be fetched; to try again, delete {record}", *missing]))
    [(own_jar, source_jar)], own = sources.items(), library.partition("+")[0]
    metadata = (RESOLVED / name for module, name in common.items() if module != own)
    return Parts(
        sources=RESOLVED / source_jar,
        metadata=RESOLVED / common[own],
        own_jar=RESOLVED / jvm[own_jar],
        common=[jar for jar in metadata if multiplatform.is_multiplatform(jar)],
        jvm=[RESOLVED / name for module, name in jvm.items() if module != own_jar],
    )
