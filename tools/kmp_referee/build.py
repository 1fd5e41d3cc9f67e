"""Compiles a project with the real compiler, under one scheme."""

import json
import tempfile
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .artifacts import KOTLIN, call, jdk, remove
from .compiler import Compiler, CompilerError, shared_compiler
from .project import Dependency, Key, Project
from .releases import NATIVE_STDLIB, NATIVE_TARGETS, Release

# The platforms of the main compiler, by the names that the metadata compiler has for them.
PLATFORMS = {"jvm": "JVM", "android": "JVM", "js": "JS", "wasmJs": "WasmJs", "wasmWasi": "WasmWasi"}
# The compiler plugins that can be loaded, by their ids.
PLUGINS = {
    "org.jetbrains.kotlinx.serialization": "serialization",
    "androidx.compose.compiler.plugins.kotlin": "compose",
    "org.jetbrains.kotlin.allopen": "allopen",
    "org.jetbrains.kotlin.noarg": "noarg",
    "org.jetbrains.kotlin.parcelize": "parcelize",
    "org.jetbrains.kotlinx.atomicfu": "atomicfu",
}
FIRST_WITH_FLAG = "2.2.20"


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
    # Whether the flag is on in every module, or the modules in which it is. Those that have it in the model keep it.
    separate: bool | frozenset[str]
    # Where a dependency fails to compile, its dependants use this build's output, so that they are still judged.
    fallback: "Build | None" = None
    # Replaces the shared JVM of the project's Kotlin version, except for Kotlin/Native.
    compiler: Callable[[], Compiler] | None = None
    probed: bool = True
    results: dict[Key, Result] = field(default_factory=dict)

    def has_flag(self, module: str) -> bool:
        is_chosen = self.separate if isinstance(self.separate, bool) else module in self.separate
        return is_chosen or self.project.modules[module].get("separateCompilation", False)

    def release(self, kind: str) -> Release:
        version = self.project.model.get("kotlinVersion", KOTLIN)
        is_native = kind.startswith("native")
        if Release(version).is_before(FIRST_WITH_FLAG) or (self.compiler and not is_native):
            version = KOTLIN
        return Release(version, is_native)

    def run(self, kind: str, arguments: list[str], facts: Path | None = None) -> list[CompilerError]:
        release = self.release(kind)
        compiler = self.compiler() if self.compiler and not release.native else shared_compiler(release)
        return compiler.run(kind, arguments, facts)

    def result(self, key: Key) -> Result:
        if key not in self.results:
            platform = self.project.sets[key].get("platform")
            stem = "".join(c if c.isalnum() else "-" for c in key.module).strip("-") + "_" + key.source_set
            output = self.out / (stem + {None: "", "jvm": ".jar", "android": ".jar"}.get(platform, ".klib"))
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
                else [self.describe(error) for error in result.errors]
            )
        ]

    def describe(self, error: CompilerError) -> str:
        return f"{self.project.relative(error.path)}:{error.line} {error.message}" if error.path else error.message

    def artifact(self, key: Key) -> Path:
        result = self.result(key)
        if not result.usable and self.fallback and "platform" in self.project.sets[key]:
            result = self.fallback.result(key)
        if not result.usable:
            raise BlockedError(result.blocked_by or f"{key}: {self.describe(result.errors[0])}")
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

    def common_arguments(self, key: Key, kind: str) -> list[str]:
        module = self.project.modules[key.module]
        arguments = [
            "-Xmulti-platform",
            *module.get("compilerArgs", []),
            *self.project.sets[key].get("compilerArgs", []),
        ]
        for name in (PLUGINS[plugin] for plugin in module.get("plugins", []) if plugin in PLUGINS):
            arguments = [a for a in arguments if not (a.startswith("-Xplugin=") and name in a)]
            arguments.append(f"-Xplugin={self.release(kind).plugin(name)}")
        return arguments

    def compile_metadata(self, key: Key, output: Path) -> list[CompilerError]:
        project = self.project
        if not (files := [str(file) for file in project.files(key)]):
            return []
        parents = reversed(project.closure(key)[:-1])
        refined = [str(path) for parent in parents if (path := self.artifact(parent)).exists()]
        friends, dependencies = self.friends_and_dependencies(key)
        friends += refined
        leaves = project.leaves_below(key)
        platforms = {PLATFORMS.get(project.sets[leaf]["platform"], "Native") for leaf in leaves}
        kind = "metadata"
        if platforms == {"Native"}:
            # The Native compiler needs its own standard library, which the most common source sets may not see.
            kind = "native" if any(path.endswith(NATIVE_STDLIB) for path in dependencies) else "native-metadata"
        arguments = [*self.common_arguments(key, kind), "-Xmetadata-klib", "-module-name", output.name]
        arguments += [f"-Xcommon-sources={','.join(files)}", *files]
        arguments += [f"-Xrefines-paths={','.join(refined)}"] if refined else []
        if kind == "native":
            return self.run(
                kind, [*arguments, "-nopack", *self.native_arguments(leaves[0], friends, dependencies, output)]
            )
        arguments += ["-d", str(output), "-cp", ":".join(friends + dependencies)]
        arguments += [f"-Xtarget-platform={','.join(sorted(platforms))}"]
        arguments += [f"-Xfriend-paths={','.join(friends)}"] if friends else []
        return self.run(kind, arguments)

    def native_arguments(self, leaf: Key, friends: list[str], dependencies: list[str], output: Path) -> list[str]:
        """A klib needs neither LLVM nor a sysroot, and airplane mode keeps the compiler from fetching them."""
        if (target := self.project.target(leaf)) not in NATIVE_TARGETS:
            raise BlockedError(f"{leaf}: the target {target} cannot be built here")
        arguments = ["-produce", "library", "-target", NATIVE_TARGETS[target], "-output", str(output)]
        arguments += ["-nostdlib", "-no-default-libs", "-Xoverride-konan-properties=airplaneMode=true"]
        arguments += [argument for path in friends + dependencies for argument in ("-library", path)]
        return arguments + (["-friend-modules", ":".join(friends)] if friends else [])

    def jdk_arguments(self, leaf: Key) -> tuple[list[str], list[str]]:
        """The arguments that choose the Java class library, and what it adds to the classpath."""
        project = self.project
        if boot_jar := project.sets[leaf].get("bootJar"):
            return ["-no-jdk"], [str(project.root / boot_jar)]
        home = project.sets[leaf].get("jdkHome") or project.model.get("jdkHome") or jdk()
        return ["-jdk-home", str(project.root / home)], []

    def fragment_arguments(self, leaf: Key) -> list[str]:
        fragments, separate = self.project.closure(leaf), self.has_flag(leaf.module)
        arguments = [f"-Xfragments={','.join(key.source_set for key in fragments)}"]
        for key in fragments:
            name = key.source_set
            arguments += [
                f"-Xfragment-refines={name}:{parent}" for parent in self.project.sets[key].get("dependsOn", [])
            ]
            for file in self.project.files(key):
                arguments += [f"-Xfragment-sources={name}:{file}", str(file)]
            if separate and key != leaf:
                friends, dependencies = self.friends_and_dependencies(key)
                arguments += [f"-Xfragment-dependency={name}:{path}" for path in friends + dependencies]
                arguments += [f"-Xfragment-friend-dependency={name}:{path}" for path in friends]
        return arguments + (["-Xseparate-kmp-compilation"] if separate else [])

    def compile_leaf(self, key: Key, platform: str, output: Path) -> list[CompilerError]:
        project = self.project
        if not any(project.files(fragment) for fragment in project.closure(key)):
            return []
        friends, dependencies = self.friends_and_dependencies(key)
        classpath = ":".join(friends + dependencies)
        java_files = [str(file) for file in project.files(key, "java")]
        kind = {"android": "jvm", "wasmJs": "wasm", "wasmWasi": "wasm"}.get(platform, platform)
        arguments = self.common_arguments(key, kind) + self.fragment_arguments(key) + java_files
        if kind == "native":
            arguments += ["-module-name", output.stem, *self.native_arguments(key, friends, dependencies, output)]
        elif kind == "jvm":
            class_library, boot = self.jdk_arguments(key)
            classpath = ":".join(boot + friends + dependencies)
            arguments += ["-no-stdlib", *class_library, "-cp", classpath]
            arguments += ["-module-name", output.stem, "-d", str(output)]
            arguments += [f"-Xfriend-paths={','.join(friends)}"] if friends else []
        else:
            arguments += ["-libraries", classpath, "-ir-output-dir", str(self.out), "-ir-output-name", output.stem]
            arguments += [f"-Xfriend-modules={':'.join(friends)}"] if friends else []
            # Some of Kotlin's own libraries may be another version's.
            arguments += ["-Xskip-library-special-compatibility-checks"]
            arguments += ["-Xwasm-target=wasm-wasi"] if platform == "wasmWasi" else []
        facts = output.with_suffix(".facts")
        facts.write_text("")
        errors = self.run(kind, arguments, facts if self.probed else None)
        if java_files and not errors:
            add_java_classes(java_files, classpath, output)
        return errors


def both_schemes(project: Project, out: Path, modules: Collection[str] = ()) -> tuple[Build, Build]:
    """Today's build, and the one with the flag turned on in `modules`, by default in all."""
    today = Build(project, out / "today", separate=False)
    return today, Build(project, out / "separate", separate=frozenset(modules) or True, fallback=today)


def add_java_classes(files: list[str], classpath: str, jar: Path) -> None:
    with tempfile.TemporaryDirectory() as classes:
        call(jdk() / "bin/javac", "-cp", f"{jar}:{classpath}", "-d", classes, *files)
        call(jdk() / "bin/jar", "--update", "--file", jar, "-C", classes, ".")
