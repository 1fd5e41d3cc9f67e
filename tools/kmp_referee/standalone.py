"""Makes a module of a published library that is built alone, for the JVM, with what Gradle resolves for it."""

import re
import zipfile
from pathlib import Path

from . import multiplatform
from .artifacts import cached
from .casefile import common_libraries
from .multiplatform import JVM_VARIANTS, Structure, structure
from .project import Dependency, SourceSet
from .releases import standard_library
from .resolution import Parts

EXPECT = re.compile(rb"\bexpect (fun|class|object|interface|val|var) ")
LARGEST_MARKER_BYTES = 4000


def source_sets(name: str, parts: Parts, folders: set[str], jars: list[Path], kotlin: str) -> list[SourceSet]:
    """`folders` are those of the source jar, and `jars` what the library is compiled with but does not name."""
    own = structure(parts.metadata)
    variant = own.variant_for("jvm")
    # A set that only JVM targets share has no klib. Unless it has `expect` declarations, the leaf can take it in.
    shared = {it for it in own.variants[variant] if it in own.with_klib or has_expects(parts.sources, it)}
    shared = shared or {"commonMain"}
    classpath = [*parts.jvm, *jars, standard_library("jvm", kotlin)]
    result: list[SourceSet] = [
        {
            "name": source_set,
            "dependsOn": own.nearest(own.ancestors(source_set) & shared),
            "roots": [f"{name}/{source_set}"],
            "dependencies": as_dependencies(
                klibs(own, source_set, parts, kotlin) if source_set in own.with_klib else classpath
            ),
        }
        for source_set in sorted(shared, key=lambda it: (len(own.ancestors(it)), it))
    ]
    leaf: SourceSet = {
        "name": f"{variant}Main" if "jvmMain" in shared else "jvmMain",
        "target": "jvm",
        "platform": "jvm",
        "dependsOn": own.nearest(shared),
        "roots": [f"{name}/{folder}" for folder in sorted(folders - shared)],
        "dependencies": as_dependencies(classpath),
    }
    return [*result, leaf]


def sets_over_jars(name: str, folders: set[str], classpath: list[Path]) -> list[SourceSet]:
    dependencies = as_dependencies(classpath)
    return [
        {"name": "commonMain", "roots": [f"{name}/commonMain"], "dependencies": dependencies},
        {
            "name": "jvmMain",
            "target": "jvm",
            "platform": "jvm",
            "dependsOn": ["commonMain"],
            "roots": [f"{name}/{folder}" for folder in sorted(folders - {"commonMain"})],
            "dependencies": dependencies,
        },
    ]


def has_expects(sources: Path, source_set: str) -> bool:
    with zipfile.ZipFile(sources) as jar:
        return any(EXPECT.search(jar.read(name)) for name in jar.namelist() if name.startswith(f"{source_set}/"))


def klibs(own: Structure, source_set: str, parts: Parts, kotlin: str) -> list[Path]:
    targets = sorted("jvm" if target in JVM_VARIANTS else target for target in own.targets_of(source_set))
    external = [klib for jar in parts.common for klib in multiplatform.shared_klibs(jar, targets)]
    return external + common_libraries(targets, kotlin)


def as_dependencies(paths: list[Path]) -> list[Dependency]:
    return [{"path": str(path)} for path in paths]


def markers(parts: Parts) -> list[str]:
    """Every opt-in marker of the library and its dependencies, since its build script is not published."""
    return sorted({marker for jar in (parts.own_jar, *parts.jvm) for marker in markers_in(jar)})


def is_marker(class_file: bytes) -> bool:
    """Opting in to a marker that is deprecated with an error is itself an error."""
    is_withdrawn = b"Lkotlin/DeprecationLevel;" in class_file and b"ERROR" in class_file
    return b"Lkotlin/RequiresOptIn;" in class_file and not is_withdrawn


def markers_in(jar: Path) -> list[str]:
    def scan(file: Path) -> None:
        with zipfile.ZipFile(jar) as archive:
            found = [
                entry.filename.removesuffix(".class").replace("/", ".").replace("$", ".")
                for entry in archive.infolist()
                if entry.file_size < LARGEST_MARKER_BYTES and is_marker(archive.read(entry))
            ]
        file.write_text("\n".join(found))

    return cached(f"markers/{jar.stem}.txt", scan).read_text().split()
