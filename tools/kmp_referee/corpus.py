"""Holds kmp-sepcheck against the compiler on published libraries. The compiler's side is computed once and cached."""

import hashlib
import itertools
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from . import agree, bytecode, published
from .agree import Agreement, Disagreement
from .artifacts import CACHE, KOTLIN, locked, remove
from .build import both_schemes, parse_facts
from .compiler import PROBE_DIGEST
from .mutate import mutate
from .project import Project
from .published import Library
from .rows import CHANGED_CODE, Site, rows
from .score import Score, score
from .tool import ToolError, run_tool
from .verdict import judge

CORPUS = CACHE / "corpus"
VIEWS = ("today", "separate")
VERDICT_FILE = "verdict.txt"
MOVES_PER_MUTANT = 12


@dataclass
class Options:
    tool: Path
    oracle: Path
    targets: list[str]
    views: list[str]
    # Leave out what the compiler has not answered yet.
    cached_only: bool
    findings: bool
    list_all: bool
    top: int
    minimum: float


class BrokenLibraryError(Exception):
    """A library does not compile under today's scheme, so the compiler's facts would be partial."""


class Entry:
    """A library's folder in the cache. It is made anew when its model or the probe changes."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.project = published.describe(library, CORPUS / library.folder)
        root = self.project.root
        digest = hashlib.sha256(json.dumps([library.modules, self.project.model, PROBE_DIGEST]).encode()).hexdigest()
        self.out = root / f"compiler-{digest[:10]}"
        if not self.out.exists():
            with locked(root):
                if not self.out.exists():
                    remove(root)
                    published.unpack(library, root)
                    self.project.save()
                    self.out.mkdir()
        self.builds = dict(zip(VIEWS, both_schemes(self.project, self.out), strict=True))

    def shared_lines(self) -> int:
        return sum(file.read_bytes().count(b"\n") for file in self.project.shared_files())

    def shared_files(self, target: str) -> set[str]:
        return {self.project.relative(file) for file in self.project.shared_files(target)}

    def facts(self, target: str, view: str, cached_only: bool) -> str | None:
        def compute() -> list[str]:
            if failures := self.builds["today"].failures(target):
                raise BrokenLibraryError(
                    "\n  ".join([f"{self.library.name} does not compile for {target}:", *failures[:20]])
                )
            return [str(fact) for fact in agree.comparable(self.builds[view].facts(target), self.shared_files(target))]

        return self.answer(f"facts-{target}-{view}.tsv", compute, cached_only)

    def verdict(self, cached_only: bool) -> str | None:
        return self.answer(VERDICT_FILE, lambda: judge(self.builds["today"], self.builds["separate"]), cached_only)

    def answer(self, name: str, compute: Callable[[], list[str]], cached_only: bool) -> str | None:
        file = self.project.root / name
        if not file.exists() and not cached_only:
            with locked(self.project.root):
                print(f"asking the compiler for {self.library.folder}/{name}", file=sys.stderr, flush=True)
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
            return Entry(library).project.root
    raise SystemExit(f"{name} is neither a folder nor a library of the corpus")


def prepare(libraries: list[Library], options: Options) -> int:
    """Fills the cache without running kmp-sepcheck."""
    status = 0
    for entry in map(Entry, libraries):
        try:
            for target, view in combinations(entry.library, options):
                entry.facts(target, view, options.cached_only)
            if options.findings:
                entry.verdict(options.cached_only)
            print(f"{entry.library.name:14} {entry.shared_lines():6} shared lines  {entry.project.root}", flush=True)
        except BrokenLibraryError as failure:
            print(failure, file=sys.stderr)
            status = 1
    return status


def combinations(library: Library, options: Options) -> list[tuple[str, str]]:
    return [(target, view) for target in library.targets if target in options.targets for view in options.views]


def measure(libraries: list[Library], options: Options) -> int:
    totals: dict[tuple[str, str], Agreement] = defaultdict(Agreement)
    findings, lines = Score(), 0
    # Each disagreement of a library in use, with the targets and views that have it.
    places: dict[Disagreement, list[str]] = defaultdict(list)
    for entry in map(Entry, libraries):
        name, is_measured = entry.library.name, False
        if entry.library.compiler != entry.library.kotlin:
            print(f"{name:14} is judged on Kotlin {entry.library.compiler}, the last that can build it")
        for target, view in combinations(entry.library, options):
            if (facts := entry.facts(target, view, options.cached_only)) is None:
                continue
            agreement, is_measured = compare(entry, facts, target, view, options.tool), True
            print(f"{name:14} {target:8} {view:8} {agreement}", flush=True)
            totals[target, view].add(agreement)
            for disagreement in [] if entry.library.set_aside else agreement.disagreements:
                places[disagreement._replace(path=f"{entry.library.folder}/{disagreement.path}")].append(
                    f"{target} {view}"
                )
        lines += entry.shared_lines() if is_measured else 0
        if options.findings and (verdict := entry.verdict(options.cached_only)) is not None:
            complete = bytecode.complete(
                verdict.splitlines(), entry.builds["today"], entry.builds["separate"], options.oracle
            )
            result = score(options.tool, entry.project, complete)
            is_listed = options.list_all and not entry.library.set_aside
            listed = with_sources(result, entry.library.folder, complete) if is_listed else []
            print(f"{name:14} {result}", *listed, sep="\n  ", flush=True)
            findings.add(result)
    print_disagreements(places, options)
    print(f"\nIn all, over {lines} shared lines:")
    for (target, view), agreement in totals.items():
        print(f"  {target:8} {view:8} {agreement}")
    if options.findings:
        print(f"  {findings}")
    is_enough = bool(totals) and all(agreement.percent >= options.minimum for agreement in totals.values())
    return 0 if is_enough and not findings.false else 1


def with_sources(result: Score, folder: str, verdict: list[str]) -> Iterator[str]:
    """The disagreements, each with its source line and what the compiler said of it."""

    def shown(word: str, site: Site, line: int) -> str:
        source = source_lines(f"{folder}/{site.path}")[line - 1 : line] if line else []
        return f"{word} {site._replace(line=line)}  {''.join(source).strip()}"

    for site, column, detail in rows(verdict):
        if site in result.missed:
            yield shown("missed", site, column if site.code == CHANGED_CODE else site.line) + f"\n      {detail}"
    yield from (shown("false", site, site.line) for site in result.false)
    yield from result.faults


def score_mutants(libraries: list[Library], seeds: range, tool: Path) -> int:
    """Scores the tool on libraries whose declarations were moved at random. Only those of several modules have any."""
    total = Score()
    for library, seed in itertools.product(libraries, seeds):
        folder = CORPUS / "mutants" / f"{library.folder}-{seed}"
        if len(library.modules) < 2 or not ((folder / VERDICT_FILE).exists() or judge_mutant(library, folder, seed)):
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
    if (mutant := mutate(Entry(library).project, folder, seed, MOVES_PER_MUTANT)) is None:
        return False
    verdict = judge(*both_schemes(mutant, folder / "compiler"))
    (folder / VERDICT_FILE).write_text("".join(line + "\n" for line in verdict))
    return True


def compare(entry: Entry, facts: str, target: str, view: str, tool: Path) -> Agreement:
    scheme = ["--today"] if view == "today" else []
    try:
        ours = parse_facts(run_tool(tool, "facts", "--project", entry.project.root, "--target", target, *scheme))
    except ToolError as failure:
        print(f"{entry.library.name} failed: {failure}", file=sys.stderr)
        ours = []
    return agree.compare(parse_facts(facts), agree.comparable(ours, entry.shared_files(target)))


def print_disagreements(places: dict[Disagreement, list[str]], options: Options) -> None:
    """A disagreement that several targets or views share counts once."""
    if not places:
        return
    causes: dict[str, list[Disagreement]] = defaultdict(list)
    for disagreement in places:
        causes[disagreement.cause].append(disagreement)
    categories = Counter(disagreement.category for disagreement in places)
    print("\nDisagreements:", ", ".join(f"{category} {count}" for category, count in categories.most_common()))
    ranked = sorted(causes.items(), key=lambda item: -len(item[1]))
    for cause, sites in ranked if options.list_all else ranked[: options.top]:
        print(f"{len(sites):6}  {cause}")
        for site in sites if options.list_all else sites[:1]:
            source = source_lines(site.path)[site.line - 1 : site.line]
            where = ", ".join(dict.fromkeys(places[site]))
            print(f"          {site.path}:{site.line} [{where}]  {''.join(source).strip()}")


@cache
def source_lines(path: str) -> list[str]:
    return (CORPUS / path).read_text(errors="replace").split("\n")
