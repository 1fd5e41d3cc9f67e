"""A case is a small multiplatform project in one text file, followed by the compiler's verdict on it."""

import hashlib
import itertools
import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from . import android, multiplatform
from .artifacts import CACHE, KOTLIN, Artifact, locked
from .build import PLUGINS, Build, Fact, both_schemes
from .compiler import PROBE_DIGEST
from .project import Dependency, Key, Module, Project, SourceSet
from .releases import GROUP, NATIVE_TARGETS, native_libraries, platform_libraries

EXPECTED = "-- expected\n"
# A case with this file, as its last, also records the facts of its first target under today's scheme.
FACTS_FILE = "facts.tsv"
KINDS = ("Main", "Test")
COMMON_LIBRARIES = ["kotlin-stdlib", "kotlin-test"]


@dataclass
class Case:
    targets: list[str] = field(default_factory=lambda: ["jvm", "js"])
    shared: dict[str, list[str]] = field(default_factory=dict)
    modules: dict[str, list[str]] = field(default_factory=dict)
    arguments: list[str] = field(default_factory=list)
    # Shared source sets that get a target's artifacts instead of metadata klibs.
    classpaths: dict[str, str] = field(default_factory=dict)
    # The modules in which the flag is turned on, by default all, and those that have it already.
    switch: list[str] = field(default_factory=list)
    switched: list[str] = field(default_factory=list)
    android_api: int = android.DEFAULT_API
    kotlin: str = KOTLIN
    plugins: list[str] = field(default_factory=list)
    # Arguments of single modules, beside `arguments`.
    module_arguments: dict[str, list[str]] = field(default_factory=dict)
    # Published libraries, each with the source sets that get it; by default all do.
    maven: list[tuple[Artifact, list[str]]] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    # None until the case has been recorded.
    expected: list[str] | None = None

    def suits_binaries(self) -> bool:
        """Whether it has libraries, and the flag changes nothing in them."""
        libraries = list(self.modules)[:-1]
        changes_library = any(line.split("/")[0] in libraries for line in self.expected or [])
        return bool(libraries) and not changes_library and not self.switch

    def facts(self) -> list[Fact]:
        cells = (row.split("\t") for row in self.files[FACTS_FILE].splitlines())
        return [Fact("", int(line), 0, kind, "written", "", value) for line, kind, value in cells]


def read(path: Path) -> Case:
    try:
        return parse(path.read_text())
    except ValueError as mistake:
        raise SystemExit(f"{path}: {mistake}") from None


def parse(text: str) -> Case:
    body, heading, expected = text.partition(EXPECTED)
    case, current = Case(expected=expected.splitlines() if heading else None), None
    for line in body.splitlines(keepends=True):
        if line.startswith("-- "):
            current = line[3:].strip()
            case.files[current] = ""
        elif current:
            case.files[current] += line
        elif line.strip() and not line.startswith("#"):
            key, _, values = line.partition(":")
            match key.split():
                case ["targets"]:
                    case.targets = values.split()
                case ["args"]:
                    case.arguments = values.split()
                case ["args", name]:
                    case.module_arguments[name] = values.split()
                case ["kotlin"]:
                    case.kotlin = values.strip()
                case ["plugins"] if set(values.split()) <= set(PLUGINS.values()):
                    case.plugins = [plugin for plugin, name in PLUGINS.items() if name in values.split()]
                case ["maven", *sets]:
                    case.maven += [(Artifact.parse(coordinates), sets) for coordinates in values.split()]
                case ["shared", name]:
                    case.shared[name] = values.split()
                case ["classpath", name]:
                    case.classpaths[name] = values.strip()
                case ["switch"]:
                    case.switch = [f":{name}" for name in values.split()]
                case ["switched"]:
                    case.switched = [f":{name}" for name in values.split()]
                case ["android"]:
                    case.android_api = int(values)
                case ["module", name]:
                    case.modules[name] = values.split()
                case _:
                    raise ValueError(f"unknown header line: {line.strip()}")
    known = {
        spelling
        for module, name, kind in itertools.product(case.modules, ["common", *case.shared, *case.targets], KINDS)
        for spelling in spellings(module, name, kind)
    }
    if unknown := {name for _, sets in case.maven for name in sets} - known:
        raise ValueError(f"no such source set: {', '.join(sorted(unknown))}")
    return case


def spellings(module: str, name: str, kind: str) -> set[str]:
    """The ways in which a `maven` line can name a source set."""
    return {name, name + kind, f"{module}/{name}", f"{module}/{name}{kind}"}


def write_verdict(path: Path, verdict: list[str]) -> None:
    body = path.read_text().partition(EXPECTED)[0].rstrip("\n") + "\n"
    path.write_text(body + EXPECTED + "".join(line + "\n" for line in verdict))


def write_facts(path: Path, facts: list[Fact]) -> None:
    heading = f"-- {FACTS_FILE}\n"
    rows = (f"{fact.line}\t{fact.kind}\t{fact.value}\n" for fact in sorted(facts, key=lambda f: (f.line, f.column)))
    path.write_text(path.read_text().partition(heading)[0] + heading + "".join(rows))


def common_libraries(targets: list[str], version: str, *, test: bool = False) -> list[Path]:
    """Kotlin's own metadata klibs for a source set that these targets share."""
    roots = [Artifact(GROUP, name, version, classifier="all") for name in COMMON_LIBRARIES[: None if test else 1]]
    return [klib for root in roots for klib in multiplatform.shared_klibs(root.path(), targets)]


def libraries(case: Case, targets: list[str], kind: str, *, is_shared: bool) -> list[Path]:
    if set(targets) <= NATIVE_TARGETS.keys():
        # The platform libraries take minutes to commonize, so only a case that imports from them gets them.
        is_needed = any("import platform." in text for text in case.files.values())
        return native_libraries(targets, case.kotlin, platform=is_needed)
    if is_shared:
        return common_libraries(targets, case.kotlin, test=kind == "Test")
    return platform_libraries(targets[0], case.kotlin, test=kind == "Test")


def hierarchy(groups: dict[str, list[str]], targets: list[str]) -> multiplatform.Structure:
    """The shared source sets of a module. Each depends on the last before it that has all its targets."""
    variants = {target: {name for name, members in groups.items() if target in members} for target in targets}
    structure = multiplatform.Structure({}, variants, set(groups), {})
    for name, members in groups.items():
        structure.parents[name] = structure.covering(set(members))[:1]
    return structure


def source_sets(case: Case, module: str, kind: str) -> list[SourceSet]:
    groups = {"common": case.targets, **case.shared}
    structure = hierarchy(groups, case.targets)

    def references(owner: str, names: list[str]) -> list[Dependency]:
        return [{"module": f":{owner}", "sourceSet": f"{name}Main"} for name in names]

    result = []
    for name in [*groups, *case.targets]:
        is_leaf = name not in groups
        above = structure.covering(set(groups.get(name, [name])))
        target = name if is_leaf else case.classpaths.get(name)
        visible = [target] if target else above
        dependencies = [reference for other in case.modules[module] for reference in references(other, visible)]
        targets = [target] if target else groups[name]
        paths = [
            path
            for root, sets in case.maven
            if not sets or spellings(module, name, kind).intersection(sets)
            for path in multiplatform.files_for(root, targets, is_shared=not target)
        ]
        paths += libraries(case, targets, kind, is_shared=not target)
        dependencies += [{"path": str(path)} for path in paths]
        source_set: SourceSet = {
            "name": name + kind,
            "roots": [f"{module}/{name}{kind}"],
            "dependsOn": [parent + kind for parent in (above[:1] if is_leaf else structure.parents[name])],
            "dependencies": dependencies,
            "friends": references(module, visible) if kind == "Test" else [],
        }
        if is_leaf:
            source_set.update({"target": name, "platform": "native" if name in NATIVE_TARGETS else name})
        if name == "android":
            source_set["bootJar"] = str(android.boot_jar(case.android_api))
        result.append(source_set)
    return result


def expand(case: Case, root: Path) -> Project:
    root.mkdir(parents=True, exist_ok=True)
    for name, text in case.files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    project = describe(case, root)
    project.save()
    return project


def describe(case: Case, root: Path) -> Project:
    modules: list[Module] = []
    for module in case.modules:
        has_tests = any(name.startswith(f"{module}/") and name.split("/")[1].endswith("Test") for name in case.files)
        sets = source_sets(case, module, "Main") + (source_sets(case, module, "Test") if has_tests else [])
        arguments = case.arguments + case.module_arguments.get(module, [])
        modules.append({"name": f":{module}", "compilerArgs": arguments, "plugins": case.plugins, "sourceSets": sets})
        if f":{module}" in case.switched:
            modules[-1]["separateCompilation"] = True
    return Project.of_modules(root, modules, case.kotlin)


def fingerprint(case: Case) -> str:
    """Changes with anything in the case that the compiler gets."""
    inputs = json.dumps([describe(case, Path()).model, case.files, case.switch])
    return hashlib.sha256(inputs.encode()).hexdigest()[:16]


def publish_libraries(project: Project) -> Project:
    """Replaces every module but the last by the klibs and jars that the compiler makes of it."""
    *replaced, application = project.model["modules"]
    (project.root / "libs").mkdir()
    with tempfile.TemporaryDirectory() as out:
        build = Build(project, Path(out), separate=False, probed=False)
        for source_set in application["sourceSets"]:
            entries: list[Dependency] = []
            for entry in source_set["dependencies"]:
                if "path" in entry:
                    entries.append(entry)
                elif (artifact := build.artifact(Key(entry["module"], entry["sourceSet"]))).exists():
                    copy = project.root / "libs" / artifact.name
                    if artifact.is_dir():
                        shutil.copytree(artifact, copy, dirs_exist_ok=True)
                    else:
                        shutil.copy(artifact, copy)
                    entries.append({"path": project.relative(copy)})
            source_set["dependencies"] = entries
    for module in replaced:
        shutil.rmtree(project.root / module["name"].removeprefix(":"), ignore_errors=True)
    published = Project.of_modules(project.root, [application], project.model["kotlinVersion"])
    published.save()
    return published


@contextmanager
def builds(case: Case) -> Iterator[tuple[Build, Build]]:
    """The case under both schemes. What the compiler makes of it stays in the cache."""
    folder = CACHE / "cases" / f"{fingerprint(case)}-{PROBE_DIGEST}"
    with locked(folder):
        yield both_schemes(expand(case, folder / "project"), folder, case.switch)
