"""Holds kmp-sepcheck against the compiler on published libraries. The compiler's side is computed once and cached."""

import hashlib
import itertools
import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from . import agree, bytecode, published
from .artifacts import CACHE, KOTLIN, locked, remove
from .build import Build, both_schemes
from .compiler import PROBE_DIGEST
from .mutate import mutate
from .outside import Outside
from .project import Key, Project
from .published import Library
from .score import Score, score
from .tally import VIEWS, Options, Tally, unknown_share
from .verdict import judge

CORPUS = CACHE / "corpus"
VERDICT_FILE = "verdict.txt"
MOVES_PER_MUTANT = 12
STOP_FILE = "Stop.kt"


class BrokenLibraryError(Exception):
    """A library does not compile under today's scheme, so the compiler's facts would be partial."""


class Stopped(Project):
    """A project with an error in each leaf, which spares the compiler everything after its front end."""

    def __init__(self, whole: Project, out: Path) -> None:
        super().__init__(whole.root, whole.model)
        self.stop = out / STOP_FILE
        self.stop.write_text("private val stop: Int = false\n")

    def files(self, key: Key, suffix: str = "kt") -> list[Path]:
        return super().files(key, suffix) + ([self.stop] if suffix == "kt" and "platform" in self.sets[key] else [])


class Entry:
    """A project's folder in the cache. It is made anew when its origin, its model or the probe changes."""

    def __init__(self, name: str, project: Project, origin: object, unpack: Callable[[Path], None]) -> None:
        self.name, self.project, root = name, project, project.root
        self.targets = list(dict.fromkeys(map(project.target, project.leaves())))
        digest = hashlib.sha256(json.dumps([origin, project.model, PROBE_DIGEST]).encode()).hexdigest()
        self.out = root / f"compiler-{digest[:10]}"
        if not self.out.exists():
            with locked(root):
                if not self.out.exists():
                    remove(root)
                    unpack(root)
                    project.save()
                    self.out.mkdir()
        self.builds = dict(zip(VIEWS, both_schemes(project, self.out), strict=True))

    @staticmethod
    def of_library(library: Library) -> "Entry":
        project = published.describe(library, CORPUS / library.folder)
        origin = [*library.modules, *library.generated.items()]
        return Entry(library.name, project, origin, lambda root: published.unpack(library, root))

    @staticmethod
    def of_model(path: Path) -> "Entry":
        outside = Outside(path)
        project = outside.describe(CORPUS / "outside" / outside.name)
        return Entry(outside.name, project, outside.stamps(), outside.copy_sources)

    def shared_lines(self) -> int:
        return sum(file.read_bytes().count(b"\n") for file in self.project.shared_files())

    def shared_files(self, target: str) -> set[str]:
        return {self.project.relative(file) for file in self.project.shared_files(target)}

    def combinations(self, options: Options) -> list[tuple[str, str]]:
        return [(target, view) for target in self.targets if target in options.targets for view in options.views]

    def builds_for_facts(self, options: Options) -> dict[str, Build]:
        """Facts need no artifacts, unless one source set depends on another's, or the verdict will want them anyway."""
        entries = (it for s in self.project.sets.values() for it in (*s.get("dependencies", []), *s.get("friends", [])))
        if options.findings or any("module" in entry for entry in entries):
            return self.builds
        return dict(zip(VIEWS, both_schemes(Stopped(self.project, self.out), self.out / "stopped"), strict=True))

    def facts(self, target: str, view: str, options: Options) -> str | None:
        def compute() -> list[str]:
            builds = self.builds_for_facts(options)
            if failures := [it for it in builds["today"].failures(target) if f"/{STOP_FILE}:" not in it]:
                raise BrokenLibraryError("\n  ".join([f"{self.name} does not compile for {target}:", *failures[:20]]))
            return [str(fact) for fact in agree.comparable(builds[view].facts(target), self.shared_files(target))]

        return self.answer(f"facts-{target}-{view}.tsv", compute, options.cached_only)

    def verdict(self, cached_only: bool) -> str | None:
        return self.answer(VERDICT_FILE, lambda: judge(self.builds["today"], self.builds["separate"]), cached_only)

    def answer(self, name: str, compute: Callable[[], list[str]], cached_only: bool) -> str | None:
        file = self.project.root / name
        if not file.exists() and not cached_only:
            with locked(self.project.root):
                print(f"asking the compiler for {file.relative_to(CORPUS)}", file=sys.stderr, flush=True)
                unfinished = self.out / name
                unfinished.write_text("".join(line + "\n" for line in compute()))
                unfinished.replace(file)
        return file.read_text() if file.exists() else None


def select(names: list[str], set_aside: bool, family: str = "main", kotlin: str = KOTLIN) -> list[Library]:
    """The named libraries, or all. Those set aside are chosen only by `set_aside`, and then no others."""
    pool = {library.name: library for library in published.libraries(family) if library.set_aside == set_aside}
    if unknown := [name for name in names if name not in pool]:
        raise SystemExit(
            f"not among the {family} libraries {'set aside' if set_aside else 'in use'}: {', '.join(unknown)}"
        )
    return [replace(pool[name], kotlin=kotlin) for name in names or pool]


def folder_of(name: str) -> Path:
    for library in itertools.chain.from_iterable(map(published.libraries, published.FAMILIES)):
        if library.folder == name:
            return Entry.of_library(library).project.root
    raise SystemExit(f"{name} is neither a folder nor a library of the corpus")


def entries(libraries: list[Library], models: list[Path]) -> Iterable[Entry]:
    published.resolve(libraries)
    for library in libraries:
        if library.compiler != library.kotlin:
            print(f"{library.name:18} is judged on Kotlin {library.compiler}, the last that can build it")
        yield Entry.of_library(library)
    yield from map(Entry.of_model, models)


def prepare(chosen: Iterable[Entry], options: Options) -> int:
    """Fills the cache without running kmp-sepcheck."""
    status = 0
    for entry in chosen:
        try:
            for target, view in entry.combinations(options):
                entry.facts(target, view, options)
            if options.findings:
                entry.verdict(options.cached_only)
            print(f"{entry.name:18} {entry.shared_lines():6} shared lines  {entry.project.root}", flush=True)
        except BrokenLibraryError as failure:
            print(failure, file=sys.stderr)
            status = 1
    return status


def measure(chosen: Iterable[Entry], options: Options) -> int:
    tally = Tally(options)
    for entry in chosen:
        project, is_measured = entry.project, False
        for target, view in entry.combinations(options):
            if (facts := entry.facts(target, view, options)) is not None:
                agreement, is_measured = tally.add_facts(project, facts, target, view, entry.shared_files(target)), True
                print(f"{entry.name:18} {target:8} {view:8} {agreement}", flush=True)
        if not is_measured:
            continue
        tally.lines += entry.shared_lines()
        if options.unknowns and (report := tally.add_unknowns(project)):
            references, resolved = report["summary"]["references"], report["summary"]["resolved"]
            print(f"{entry.name:18} {unknown_share(references - resolved, references, len(report['unchecked']))}")
        if options.findings and (verdict := entry.verdict(options.cached_only)) is not None:
            builds = entry.builds["today"], entry.builds["separate"]
            complete = bytecode.complete(verdict.splitlines(), *builds, options.oracle)
            result = score(options.tool, project, complete)
            print(f"{entry.name:18} {result}", flush=True)
            tally.add_score(project, result, complete)
    return tally.finish()


def score_mutants(libraries: list[Library], seeds: range, tool: Path) -> int:
    """Scores the tool on libraries whose declarations were moved at random. Only those of several modules have any."""
    total = Score()
    for library, seed in itertools.product(libraries, seeds):
        folder = CORPUS / "mutants" / f"{library.folder}-{seed}"
        is_layered = len(library.modules) > 1 and not library.standalone
        if not is_layered or not ((folder / VERDICT_FILE).exists() or judge_mutant(library, folder, seed)):
            continue
        verdict = (folder / VERDICT_FILE).read_text().splitlines()
        if any("fails either way" in line for line in verdict):
            print(f"{folder.name:16} is left out, because the move broke today's build", flush=True)
            continue
        project = Project(folder)
        result = score(tool, project, bytecode.complete(verdict, *both_schemes(project, folder / "compiler"), tool))
        print(f"{folder.name:16} {result}", *result.disagreements(), sep="\n  ", flush=True)
        total.add(result)
    print(f"In all: {total}")
    return 1 if total.false else 0


def judge_mutant(library: Library, folder: Path, seed: int) -> bool:
    remove(folder)
    if (mutant := mutate(Entry.of_library(library).project, folder, seed, MOVES_PER_MUTANT)) is None:
        return False
    verdict = judge(*both_schemes(mutant, folder / "compiler"))
    (folder / VERDICT_FILE).write_text("".join(line + "\n" for line in verdict))
    return True
