"""Turns the published source jars of a Kotlin Multiplatform library into a project that the compiler can build."""

import tomllib
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from . import android, resolution, standalone
from .artifacts import KOTLIN, Artifact, prefetch, source_set_klib
from .multiplatform import Structure, binary, structure, variant
from .project import Dependency, Module, Project, SourceSet
from .releases import GROUP, NATIVE_TARGETS, PREVIOUS, Release, native_libraries, standard_library

SPECIFICATION = Path(__file__).parent.parent / "corpus.toml"
# The targets of one family share a project.
FAMILIES = {"main": ["jvm", "js"], "native": ["linuxX64", "iosArm64"], "android": ["android"]}
DOM_API = Artifact(GROUP, "kotlin-dom-api-compat", PREVIOUS, "klib")
# Code can inline only bytecode that is no newer than its own.
NEWEST_BYTECODE = "-jvm-target=21"
OPT_INS = [
    "kotlin.ExperimentalMultiplatform",
    "kotlin.ExperimentalStdlibApi",
    "kotlin.ExperimentalSubclassOptIn",
    "kotlin.contracts.ExperimentalContracts",
    "kotlin.experimental.ExperimentalTypeInference",
    "kotlin.time.ExperimentalTime",
]
NATIVE_OPT_INS = [
    "kotlin.experimental.ExperimentalNativeApi",
    "kotlinx.cinterop.BetaInteropApi",
    "kotlinx.cinterop.ExperimentalForeignApi",
    "kotlinx.cinterop.UnsafeNumber",
]


@dataclass
class Library:
    """One table of `corpus.toml`, which explains the fields."""

    name: str
    modules: list[str]
    targets: list[str]
    dependencies: list[str] = field(default_factory=list)
    jvm_dependencies: list[str] = field(default_factory=list)
    opt_ins: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    older_arguments: list[str] = field(default_factory=list)
    plugins: list[str] = field(default_factory=list)
    newest: str | None = None
    generated: dict[str, str] = field(default_factory=dict)
    standalone: bool = False
    over_jars: bool = False
    set_aside: bool = False
    family: str = "main"
    kotlin: str = KOTLIN

    @property
    def folder(self) -> str:
        return "-".join([self.name, *(part for part in (self.family, self.kotlin) if part not in ("main", KOTLIN))])

    @property
    def compiler(self) -> str:
        return self.newest if self.newest and Release(self.newest).is_before(self.kotlin) else self.kotlin

    def request(self, module: str) -> str:
        """What Gradle resolves for a module that is built alone."""
        return "+".join([module, *self.dependencies])

    @property
    def stdlib(self) -> Artifact:
        return Artifact(GROUP, "kotlin-stdlib", self.compiler, classifier="all")


def libraries(family: str = "main") -> list[Library]:
    """The libraries that have targets of the family, with those targets alone."""
    found = []
    for name, table in tomllib.loads(SPECIFICATION.read_text()).items():
        if targets := [target for target in table["targets"] if target in FAMILIES[family]]:
            found.append(Library(name, **(table | {"targets": targets}), family=family))
    return found


def sources(root: Artifact, target: str) -> Artifact:
    return root._replace(name=f"{root.name}-{variant(target).lower()}", classifier="sources")


def source_files(jar: zipfile.ZipFile) -> list[str]:
    is_source = (".kt", ".java")
    return [name for name in jar.namelist() if name.endswith(is_source) and not name.endswith("module-info.java")]


def compiler_arguments(library: Library, markers: list[str]) -> list[str]:
    opt_ins = OPT_INS + library.opt_ins + markers + (NATIVE_OPT_INS if library.family == "native" else [])
    arguments = [f"-opt-in={marker}" for marker in opt_ins] + library.arguments
    return arguments + (library.older_arguments if Release(library.compiler).is_before(KOTLIN) else [])


def source_folders(path: Path) -> set[str]:
    with zipfile.ZipFile(path) as jar:
        return {name.partition("/")[0] for name in source_files(jar)}


def describe(library: Library, folder: Path) -> Project:
    """Fetches the artifacts and makes the model."""
    make = modules_over_jars if library.over_jars else standalone_modules if library.standalone else dependent_modules
    modules = make(library)
    return Project.of_modules(folder, modules, library.compiler)


def resolve(chosen: list[Library]) -> None:
    """Fetches all the standalone ones with one run of Gradle."""
    requests = [library.request(module) for library in chosen if library.standalone for module in library.modules]
    resolution.fetch(requests, to_build=True)


def standalone_modules(library: Library) -> list[Module]:
    resolve([library])
    jars = [Artifact.parse(jar).path() for jar in library.jvm_dependencies]
    modules: list[Module] = []
    for coordinates in library.modules:
        name, parts = Artifact.parse(coordinates).name, resolution.parts(library.request(coordinates))
        arguments = [NEWEST_BYTECODE, *compiler_arguments(library, standalone.markers(parts))]
        sets = standalone.source_sets(name, parts, source_folders(parts.sources), jars, library.compiler)
        modules.append({"name": f":{name}", "compilerArgs": arguments, "plugins": library.plugins, "sourceSets": sets})
    return modules


def modules_over_jars(library: Library) -> list[Module]:
    """Without a metadata jar, `commonMain` gets what the JVM gets. Each module has the jars of those before it."""
    roots = [Artifact.parse(coordinates) for coordinates in library.modules]
    external = [Artifact.parse(jar) for jar in library.jvm_dependencies]
    prefetch([*external, *(binary(root, "jvm") for root in roots), *(sources(root, "jvm") for root in roots)])
    classpath = [*(jar.path() for jar in external), standard_library("jvm", library.compiler)]
    modules: list[Module] = []
    for root in roots:
        own = binary(root, "jvm").path()
        markers = [marker for jar in (own, *classpath[:-1]) for marker in standalone.markers_in(jar)]
        arguments = [NEWEST_BYTECODE, *compiler_arguments(library, markers)]
        sets = standalone.sets_over_jars(root.name, source_folders(sources(root, "jvm").path()), classpath)
        modules.append(
            {"name": f":{root.name}", "compilerArgs": arguments, "plugins": library.plugins, "sourceSets": sets}
        )
        classpath = [own, *classpath]
    return modules


def dependent_modules(library: Library) -> list[Module]:
    """Each module depends on those before it."""
    roots = [Artifact.parse(coordinates) for coordinates in library.modules]
    external = [Artifact.parse(coordinates) for coordinates in library.dependencies]
    prefetch(
        [library.stdlib, DOM_API, *roots, *external, *map(Artifact.parse, library.jvm_dependencies)]
        + [sources(root, target) for root in roots for target in library.targets]
        + [binary(root, target) for root in external for target in library.targets]
    )
    modules: list[Module] = []
    arguments = compiler_arguments(library, [])
    for root in roots:
        sets = source_sets(library, root, dict(zip(roots, modules, strict=False)), external)
        modules.append(
            {"name": f":{root.name}", "compilerArgs": arguments, "plugins": library.plugins, "sourceSets": sets}
        )
    return modules


def source_sets(
    library: Library, root: Artifact, earlier: dict[Artifact, Module], external: list[Artifact]
) -> list[SourceSet]:
    own = structure(root.path())
    # A set that only JVM targets share is written against the JDK, so it is taken as part of the leaf.
    shared = {name for name in own.parents if name in own.with_klib or "jvm" not in own.targets_of(name)}
    shared = {name for name in shared if len(own.targets_of(name)) > 1}
    shared &= {name for target in library.targets for name in own.variants[variant(target)]}
    result: list[SourceSet] = []
    for name in sorted(shared, key=lambda name: (len(own.ancestors(name)), name)):
        targets = own.targets_of(name)
        dependencies: list[Dependency] = [
            {"module": module["name"], "sourceSet": visible}
            for other, module in earlier.items()
            for visible in structure(other.path()).seen_from(targets)
            if any(source_set["name"] == visible for source_set in module["sourceSets"])
        ]
        dependencies += [
            {"path": str(source_set_klib(other.path(), visible))}
            for other in external
            for visible in structure(other.path()).seen_from(targets)
        ]
        dependencies += [{"path": str(path)} for path in standard_libraries(library, own, name)]
        parents = own.nearest(own.ancestors(name) & shared)
        result.append(
            {"name": name, "dependsOn": parents, "roots": [f"{root.name}/{name}"], "dependencies": dependencies}
        )
    for target in library.targets:
        folders = source_folders(sources(root, target).path())
        paths = [binary(other, target).path() for other in external]
        if target in NATIVE_TARGETS:
            paths += native_libraries([target], library.compiler)
        elif variant(target) == "jvm":
            paths += [
                *(Artifact.parse(jar).path() for jar in library.jvm_dependencies),
                standard_library("jvm", library.compiler),
            ]
        else:
            paths += [standard_library("js", library.compiler), DOM_API.path()]
        dependencies = [{"module": module["name"], "sourceSet": f"{target}Main"} for module in earlier.values()]
        dependencies += [{"path": str(path)} for path in paths]
        result.append(
            {
                "name": f"{target}Main",
                "target": target,
                "platform": "native" if target in NATIVE_TARGETS else target,
                "dependsOn": own.nearest(own.variants[variant(target)] & shared),
                "roots": [f"{root.name}/{folder}" for folder in sorted(folders - shared)],
                "dependencies": dependencies,
            }
        )
        if target == "android":
            result[-1]["bootJar"] = str(android.boot_jar())
    return result


def standard_libraries(library: Library, own: Structure, source_set: str) -> list[Path]:
    """What a shared source set sees of Kotlin's own libraries."""
    stdlib, targets = structure(library.stdlib.path()), own.targets_of(source_set)
    if library.family == "native":
        if not targets & stdlib.variants.keys():
            return native_libraries([target for target in library.targets if target in targets], library.compiler)
        targets |= {"native"}  # The standard library has one variant for all Native targets.
    return [source_set_klib(library.stdlib.path(), visible) for visible in stdlib.seen_from(targets)]


def unpack(library: Library, folder: Path) -> None:
    for coordinates in library.modules:
        root = Artifact.parse(coordinates)
        if library.standalone:
            paths = [resolution.parts(library.request(coordinates)).sources]
        else:
            paths = [sources(root, target).path() for target in library.targets]
        for path in paths:
            with zipfile.ZipFile(path) as jar:
                jar.extractall(folder / root.name, source_files(jar))
    for name, text in library.generated.items():
        (folder / name).write_text(text + "\n")
