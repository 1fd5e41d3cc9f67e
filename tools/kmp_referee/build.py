"""Compiles a project with the real compiler, under one scheme."""

import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .artifacts import call, jdk, kotlin_lib, remove
from .compiler import Compiler, CompilerError, shared_compiler
from .project import SERIALIZATION_PLUGIN, Dependency, Key, Project

# The platforms that can be built, by the names that the metadata compiler has for them.
PLATFORMS = {"jvm": "JVM", "js": "JS", "wasmJs": "WasmJs", "wasmWasi": "WasmWasi"}


class Fact(NamedTuple):
    """One decision of the compiler. `kind` is call, receiver, link, reified, declaration, local or broken."""

    path: str
    line: int
    column: int
    kind: str
    origin: str
    name: str
    value: str

    def __str__(self) -> str:
        return "\t".join(map(str, self))


def parse_facts(text: str) -> list[Fact]:
    rows = (row.split("\t") for row in text.split("\n") if row)
    return [Fact(path, int(line), int(column), *rest) for path, line, column, *rest in rows]


@dataclass
class Result:
    output: Path
    errors: list[CompilerError] = field(default_factory=list)
    blocked_by: str | None = None

    @property
    def usable(self) -> bool:
        return not self.errors and not self.blocked_by

    def facts(self) -> list[Fact]:
        file = self.output.with_suffix(".facts")
        return list(dict.fromkeys(parse_facts(file.read_text()))) if file.exists() else []


class BlockedError(Exception):
    """A compilation cannot start, because one that it needs has failed."""


@dataclass
class Build:
    """A compilation whose outcome is already in `out` is not repeated."""

    project: Project
    out: Path
    separate: bool
    # Where a dependency fails to compile, its dependants use this build's output, so that they are still judged.
    fallback: "Build | None" = None
    compiler: Callable[[], Compiler] = shared_compiler
    probed: bool = True
    results: dict[Key, Result] = field(default_factory=dict)

    def result(self, key: Key) -> Result:
        if key not in self.results:
            platform = self.project.sets[key].get("platform")
            stem = "".join(c if c.isalnum() else "-" for c in key.module).strip("-") + "_" + key.source_set
            output = self.out / (stem + {None: "", "jvm": ".jar"}.get(platform, ".klib"))
            try:
                self.results[key] = Result(output, self.errors(key, platform, output))
            except BlockedError as cause:
                self.results[key] = Result(output, blocked_by=str(cause))
        return self.results[key]

    def facts(self, target: str) -> list[Fact]:
        found = (fact for leaf in self.project.leaves(target) for fact in self.result(leaf).facts())
        relative: dict[str, str] = {}
        return [
            fact._replace(
                path=relative.get(fact.path) or relative.setdefault(fact.path, self.project.relative(fact.path))
            )
            for fact in found
        ]

    def failures(self, target: str | None = None) -> list[str]:
        results = ((leaf, self.result(leaf)) for leaf in self.project.leaves(target))
        return [
            failure
            for leaf, result in results
            for failure in (
                [f"{leaf} is blocked by {result.blocked_by}"]
                if result.blocked_by
                else [f"{self.project.relative(e.path)}:{e.line} {e.message}" for e in result.errors]
            )
        ]

    def artifact(self, key: Key) -> Path:
        result = self.result(key)
        if not result.usable and self.fallback and "platform" in self.project.sets[key]:
            result = self.fallback.result(key)
        if not result.usable:
            raise BlockedError(result.blocked_by or f"{key}: {result.errors[0].message}")
        return result.output

    def errors(self, key: Key, platform: str | None, output: Path) -> list[CompilerError]:
        saved = output.with_suffix(".errors")
        if not saved.exists():
            self.out.mkdir(parents=True, exist_ok=True)
            remove(output)
            errors = self.compile_leaf(key, platform, output) if platform else self.compile_metadata(key, output)
            saved.write_text(json.dumps(errors))
        return [CompilerError(*error) for error in json.loads(saved.read_text())]

    def paths(self, entries: list[Dependency]) -> list[str]:
        root = self.project.root
        paths = (root / e["path"] if "path" in e else self.artifact(Key(e["module"], e["sourceSet"])) for e in entries)
        return [str(path) for path in paths if path.exists()]  # A source set without sources has no artifact.

    def friends_and_dependencies(self, key: Key) -> tuple[list[str], list[str]]:
        source_set = self.project.sets[key]
        return self.paths(source_set.get("friends", [])), self.paths(source_set.get("dependencies", []))

    def common_arguments(self, key: Key) -> list[str]:
        module = self.project.modules[key.module]
        arguments = [
            "-Xmulti-platform",
            *module.get("compilerArgs", []),
            *self.project.sets[key].get("compilerArgs", []),
        ]
        if SERIALIZATION_PLUGIN in module.get("plugins", []):
            arguments = [a for a in arguments if not (a.startswith("-Xplugin=") and "serialization" in a)]
            arguments.append(f"-Xplugin={kotlin_lib()}/kotlinx-serialization-compiler-plugin.jar")
        return arguments

    def compile_metadata(self, key: Key, output: Path) -> list[CompilerError]:
        project = self.project
        if not (files := [str(file) for file in project.files(key)]):
            return []
        parents = reversed(project.closure(key)[:-1])
        refined = [str(path) for parent in parents if (path := self.artifact(parent)).exists()]
        friends, dependencies = self.friends_and_dependencies(key)
        friends += refined
        platforms = {
            PLATFORMS[project.sets[leaf]["platform"]] for leaf in project.leaves() if key in project.closure(leaf)
        }
        arguments = [*self.common_arguments(key), "-Xmetadata-klib", "-module-name", output.name, "-d", str(output)]
        arguments += ["-cp", ":".join(friends + dependencies), f"-Xtarget-platform={','.join(sorted(platforms))}"]
        arguments += [f"-Xcommon-sources={','.join(files)}", *files]
        arguments += [f"-Xrefines-paths={','.join(refined)}"] if refined else []
        arguments += [f"-Xfriend-paths={','.join(friends)}"] if friends else []
        return self.compiler().run("metadata", arguments)

    def fragment_arguments(self, leaf: Key) -> list[str]:
        fragments = self.project.closure(leaf)
        arguments = [f"-Xfragments={','.join(key.source_set for key in fragments)}"]
        for key in fragments:
            name = key.source_set
            arguments += [
                f"-Xfragment-refines={name}:{parent}" for parent in self.project.sets[key].get("dependsOn", [])
            ]
            for file in self.project.files(key):
                arguments += [f"-Xfragment-sources={name}:{file}", str(file)]
            if self.separate and key != leaf:
                friends, dependencies = self.friends_and_dependencies(key)
                arguments += [f"-Xfragment-dependency={name}:{path}" for path in friends + dependencies]
                arguments += [f"-Xfragment-friend-dependency={name}:{path}" for path in friends]
        return arguments + (["-Xseparate-kmp-compilation"] if self.separate else [])

    def compile_leaf(self, key: Key, platform: str, output: Path) -> list[CompilerError]:
        project = self.project
        if platform not in PLATFORMS:
            raise BlockedError(f"{key}: the platform {platform} cannot be built here")
        if not any(project.files(fragment) for fragment in project.closure(key)):
            return []
        friends, dependencies = self.friends_and_dependencies(key)
        classpath = ":".join(friends + dependencies)
        java_files = [str(file) for file in project.files(key, "java")]
        arguments = self.common_arguments(key) + self.fragment_arguments(key) + java_files
        if platform == "jvm":
            home = project.sets[key].get("jdkHome") or project.model.get("jdkHome") or jdk()
            arguments += ["-no-stdlib", "-jdk-home", str(project.root / home), "-cp", classpath]
            arguments += ["-module-name", output.stem, "-d", str(output)]
            arguments += [f"-Xfriend-paths={','.join(friends)}"] if friends else []
        else:
            arguments += ["-libraries", classpath, "-ir-output-dir", str(self.out), "-ir-output-name", output.stem]
            arguments += [f"-Xfriend-modules={':'.join(friends)}"] if friends else []
            arguments += ["-Xwasm-target=wasm-wasi"] if platform == "wasmWasi" else []
        facts = output.with_suffix(".facts")
        facts.write_text("")
        kind = platform if platform in ("jvm", "js") else "wasm"
        errors = self.compiler().run(kind, arguments, facts if self.probed else None)
        if java_files and not errors:
            add_java_classes(java_files, classpath, output)
        return errors


def both_schemes(project: Project, out: Path) -> tuple[Build, Build]:
    """Today's build and the separate one."""
    today = Build(project, out / "today", separate=False)
    return today, Build(project, out / "separate", separate=True, fallback=today)


def add_java_classes(files: list[str], classpath: str, jar: Path) -> None:
    with tempfile.TemporaryDirectory() as classes:
        call(jdk() / "bin/javac", "-cp", f"{jar}:{classpath}", "-d", classes, *files)
        call(jdk() / "bin/jar", "--update", "--file", jar, "-C", classes, ".")
