"""Adds up how kmp-sepcheck differs from the compiler over many projects, and prints it."""

import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from . import agree
from .agree import Agreement, Disagreement
from .project import Project
from .rows import rows
from .score import Report, Score, check
from .tool import ToolError, run_tool

VIEWS = ("today", "separate")


@dataclass
class Options:
    tool: Path
    oracle: Path
    targets: list[str]
    views: list[str]
    # Leave out what the compiler has not answered yet.
    cached_only: bool
    unknowns: bool
    findings: bool
    list_all: bool
    top: int
    minimum: float
    # Print figures only, so that nobody tunes the resolver on this code.
    is_blind: bool = False


@dataclass
class Tally:
    options: Options
    lines: int = 0
    references: int = 0
    unresolved: int = 0
    unchecked: int = 0
    has_failed: bool = False
    findings: Score = field(default_factory=Score)
    totals: dict[tuple[str, str], Agreement] = field(default_factory=lambda: defaultdict(Agreement))
    # Each disagreement, with the targets and views that have it.
    places: dict[Disagreement, list[str]] = field(default_factory=lambda: defaultdict(list))
    unknowns: list[str] = field(default_factory=list)
    misjudged: list[str] = field(default_factory=list)

    def add_facts(self, project: Project, facts: str, target: str, view: str, files: Collection[str]) -> Agreement:
        """Compares the tool's facts in these files with the compiler's."""
        scheme = ["--today"] if view == "today" else []
        try:
            ours = run_tool(self.options.tool, "facts", "--project", project.root, "--target", target, *scheme)
        except ToolError as failure:
            self.fail(project, failure)
            ours = ""
        agreement = agree.compare_printed(facts, ours, files)
        self.totals[target, view].add(agreement)
        for disagreement in agreement.disagreements:
            self.places[disagreement._replace(path=str(project.root / disagreement.path))].append(f"{target} {view}")
        return agreement

    def add_unknowns(self, project: Project) -> Report | None:
        """Checks the project. A check that fails is a fault, and the other projects are still measured."""
        try:
            report = check(self.options.tool, project, (), "--show-unknown")
        except ToolError as failure:
            self.fail(project, failure)
            return None
        references, resolved = report["summary"]["references"], report["summary"]["resolved"]
        self.references += references
        self.unresolved += references - resolved
        for it in report["unknowns"]:
            self.unknowns.append(f"`{it['name']}`: {it['reason']}\n    {quoted(project.root / it['path'], it['line'])}")
        self.unchecked += len(report["unchecked"])
        return report

    def fail(self, project: Project, failure: ToolError) -> None:
        self.has_failed = True
        print(f"{project.root} failed: {failure}", file=sys.stderr)

    def add_score(self, project: Project, result: Score, verdict: list[str]) -> None:
        self.findings.add(result)
        for word, sites in (("missed", result.missed), ("false", result.false)):
            for site in sites:
                said = [row.detail for row in rows(verdict) if row.site == site]
                place = quoted(project.root / site.path, site.line)
                self.misjudged.append("\n    ".join([f"{word} {site.code} [{site.target}]", place, *said]))
        self.misjudged += result.faults

    def finish(self) -> int:
        """Prints the disagreements and the totals, and returns the exit status."""
        if not self.options.is_blind:
            most = None if self.options.list_all else self.options.top
            sections = {
                "Facts": list(self.causes())[:most],
                "Unknown references": self.unknowns[:most],
                "Findings": self.misjudged[:most],
            }
            for heading, entries in sections.items():
                if entries:
                    print(f"\n{heading}:", *entries, sep="\n")
        print(f"\nIn all, over {self.lines} shared lines:")
        for (target, view), agreement in self.totals.items():
            print(f"  {target:8} {view:8} {agreement}")
        if categories := Counter(disagreement.category for disagreement in self.places).most_common():
            print("  disagreements:", ", ".join(f"{category} {count}" for category, count in categories))
        if self.options.unknowns:
            print(f"  {unknown_share(self.unresolved, self.references, self.unchecked)}")
        if self.options.findings:
            print(f"  {self.findings}")
        is_enough = bool(self.totals) and all(it.percent >= self.options.minimum for it in self.totals.values())
        return 0 if is_enough and not self.findings.false and not self.has_failed else 1

    def causes(self) -> Iterator[str]:
        """Most frequent first. A disagreement that several targets or views share counts once."""
        causes: dict[str, list[Disagreement]] = defaultdict(list)
        for disagreement in self.places:
            causes[disagreement.cause].append(disagreement)
        for cause, sites in sorted(causes.items(), key=lambda item: -len(item[1])):
            shown = sites if self.options.list_all else sites[:1]
            yield "\n    ".join([f"{len(sites)}x {cause}", *map(self.describe, shown)])

    def describe(self, site: Disagreement) -> str:
        where = list(dict.fromkeys(self.places[site]))
        is_everywhere = len(where) == len(self.totals)
        return quoted(Path(site.path), site.line) + ("" if is_everywhere else f"  [{', '.join(where)}]")


def unknown_share(unresolved: int, references: int, unchecked: int) -> str:
    rate = f", one in {references // unresolved}" if unresolved else ""
    return f"{unresolved} of {references} references unknown{rate}; {unchecked} unchecked entries"


def quoted(file: Path, line: int) -> str:
    """A place and its source text."""
    return f"{file}:{line}  {''.join(source_lines(file)[line - 1 : line]).strip()}" if line else str(file)


@cache
def source_lines(file: Path) -> list[str]:
    return file.read_text(errors="replace").split("\n")
