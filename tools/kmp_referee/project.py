"""A `kmp-project.json`, in the long forms that spell out a compiler command line."""

import json
from pathlib import Path
from typing import NamedTuple, NotRequired, TypedDict

from .artifacts import KOTLIN, jdk

MODEL_FILE = "kmp-project.json"


class Dependency(TypedDict, total=False):
    path: str
    module: str
    sourceSet: str


class SourceSet(TypedDict):
    name: str
    target: NotRequired[str]
    platform: NotRequired[str]
    jdkHome: NotRequired[str]
    bootJar: NotRequired[str]
    compilerArgs: NotRequired[list[str]]
    roots: NotRequired[list[str]]
    excluded: NotRequired[list[str]]
    dependsOn: NotRequired[list[str]]
    dependencies: NotRequired[list[Dependency]]
    friends: NotRequired[list[Dependency]]


class Module(TypedDict):
    name: str
    compilerArgs: NotRequired[list[str]]
    plugins: NotRequired[list[str]]
    separateCompilation: NotRequired[bool]
    sourceSets: list[SourceSet]


class Model(TypedDict):
    version: int
    kotlinVersion: NotRequired[str]
    jdkHome: NotRequired[str]
    modules: list[Module]


class Key(NamedTuple):
    module: str
    source_set: str

    def __str__(self) -> str:
        return f"{self.module} {self.source_set}"


def read_model(file: Path) -> Model:
    try:
        model: Model = json.loads(file.read_text(encoding="utf-8-sig"))
    except ValueError as mistake:
        raise SystemExit(f"{file} is not JSON: {mistake}") from None
    return model


class Project:
    def __init__(self, root: Path, model: Model | None = None) -> None:
        self.root = root.resolve()
        self.model: Model = model or read_model(root / MODEL_FILE)
        self.modules = {module["name"]: module for module in self.model["modules"]}
        self.sets = {Key(m["name"], s["name"]): s for m in self.model["modules"] for s in m["sourceSets"]}

    @staticmethod
    def of_modules(root: Path, modules: list[Module], version: str = KOTLIN) -> "Project":
        return Project(root, {"version": 1, "kotlinVersion": version, "jdkHome": str(jdk()), "modules": modules})

    def save(self) -> None:
        (self.root / MODEL_FILE).write_text(json.dumps(self.model, indent=1) + "\n")

    def leaves(self, target: str | None = None) -> list[Key]:
        return [key for key, s in self.sets.items() if "platform" in s and target in (None, self.target(key))]

    def leaves_below(self, key: Key) -> list[Key]:
        return [leaf for leaf in self.leaves() if key in self.closure(leaf)]

    def target(self, leaf: Key) -> str:
        return self.sets[leaf].get("target", self.sets[leaf]["platform"])

    def closure(self, key: Key) -> list[Key]:
        """The source set and all that it depends on, most common first."""
        parents = (Key(key.module, parent) for parent in self.sets[key].get("dependsOn", []))
        return list(dict.fromkeys([above for parent in parents for above in self.closure(parent)] + [key]))

    def files(self, key: Key, suffix: str = "kt") -> list[Path]:
        roots = self.sets[key].get("roots", [])
        found = (file for root in roots for file in (self.root / root).rglob(f"*.{suffix}"))
        return sorted(file for file in found if not self.excludes(key, file))

    def excludes(self, key: Key, path: Path) -> bool:
        return any(path.is_relative_to(self.root / excluded) for excluded in self.sets[key].get("excluded", []))

    def sources(self, leaf: Key) -> list[str]:
        """The Kotlin files that a leaf compiles, relative to the root."""
        return [self.relative(file) for key in self.closure(leaf) for file in self.files(key)]

    def shared_files(self, target: str | None = None) -> set[Path]:
        return {file for leaf in self.leaves(target) for key in self.closure(leaf)[:-1] for file in self.files(key)}

    def relative(self, path: str | Path) -> str:
        return Path(path).relative_to(self.root).as_posix() if Path(path).is_relative_to(self.root) else str(path)
