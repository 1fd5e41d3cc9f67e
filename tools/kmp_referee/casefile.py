"""A case is a small multiplatform project in one text file, followed by the compiler's verdict on it."""

import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from .artifacts import KOTLIN, Artifact, kotlin_lib, source_set_klib
from .build import Build, Fact
from .project import Dependency, Key, Module, Project, SourceSet

EXPECTED = "-- expected\n"
# A case with this file, as its last, also records the facts of its first target under today's scheme.
FACTS_FILE = "facts.tsv"
# For each platform: its standard library, then its kotlin-test if the compiler's distribution has one.
PLATFORM_LIBRARIES = {
    "jvm": ["kotlin-stdlib.jar", "kotlin-test.jar"],
    "js": ["kotlin-stdlib-js.klib", "kotlin-test-js.klib"],
    "wasmJs": ["kotlin-stdlib-wasm-js.klib"],
    "wasmWasi": ["kotlin-stdlib-wasm-wasi.klib"],
}
COMMON_LIBRARIES = [
    ("kotlin-stdlib", "commonMain"),
    ("kotlin-test", "assertionsCommonMain"),
    ("kotlin-test", "annotationsCommonMain"),
]


@dataclass
class Case:
    targets: list[str] = field(default_factory=lambda: ["jvm", "js"])
    shared: dict[str, list[str]] = field(default_factory=dict)
    modules: dict[str, list[str]] = field(default_factory=dict)
    arguments: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    # None until the case has been recorded.
    expected: list[str] | None = None


def read(path: Path) -> Case:
    body, heading, expected = path.read_text().partition(EXPECTED)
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
                case ["shared", name]:
                    case.shared[name] = values.split()
                case ["module", name]:
                    case.modules[name] = values.split()
                case _:
                    raise SystemExit(f"{path}: unknown header line: {line}")
    return case


def write_verdict(path: Path, verdict: list[str]) -> None:
    body = path.read_text().partition(EXPECTED)[0].rstrip("\n") + "\n"
    path.write_text(body + EXPECTED + "".join(line + "\n" for line in verdict))


def write_facts(path: Path, facts: list[Fact]) -> None:
    heading = f"-- {FACTS_FILE}\n"
    rows = (f"{fact.line}\t{fact.kind}\t{fact.value}\n" for fact in sorted(facts, key=lambda f: (f.line, f.column)))
    path.write_text(path.read_text().partition(heading)[0] + heading + "".join(rows))


def libraries(platform: str | None, kind: str) -> list[Path]:
    wanted = slice(None if kind == "Test" else 1)
    if platform:
        return [kotlin_lib() / name for name in PLATFORM_LIBRARIES[platform][wanted]]
    return [
        source_set_klib(Artifact("org.jetbrains.kotlin", name, KOTLIN, classifier="all").path(), source_set)
        for name, source_set in COMMON_LIBRARIES[wanted]
    ]


def source_sets(case: Case, module: str, kind: str) -> list[SourceSet]:
    groups = {"common": case.targets, **case.shared}

    def references(owner: str, names: list[str]) -> list[Dependency]:
        return [{"module": f":{owner}", "sourceSet": f"{name}Main"} for name in names]

    result = []
    for name in [*groups, *case.targets]:
        platform = None if name in groups else name
        above = [group for group, members in groups.items() if set(groups.get(name, [name])) <= set(members)]
        visible = [name] if platform else above[::-1]  # Narrowest first, so that an actual hides its expect.
        dependencies = [reference for other in case.modules[module] for reference in references(other, visible)]
        dependencies += [{"path": str(library)} for library in libraries(platform, kind)]
        source_set: SourceSet = {
            "name": name + kind,
            "roots": [f"{module}/{name}{kind}"],
            "dependsOn": [parent + kind for parent in (above if platform else above[: above.index(name)])][-1:],
            "dependencies": dependencies,
            "friends": references(module, visible) if kind == "Test" else [],
        }
        if platform:
            source_set.update({"target": name, "platform": platform})
        result.append(source_set)
    return result


def expand(case: Case, root: Path) -> Project:
    root.mkdir(parents=True, exist_ok=True)
    for name, text in case.files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    modules: list[Module] = []
    for module in case.modules:
        has_tests = any(name.startswith(f"{module}/") and name.split("/")[1].endswith("Test") for name in case.files)
        sets = source_sets(case, module, "Main") + (source_sets(case, module, "Test") if has_tests else [])
        modules.append({"name": f":{module}", "compilerArgs": case.arguments, "sourceSets": sets})
    project = Project.of_modules(root, modules)
    project.save()
    return project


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
    published = Project.of_modules(project.root, [application])
    published.save()
    return published
