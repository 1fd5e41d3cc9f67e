"""Adds to a verdict the changes of JVM bytecode that its rows do not explain.

`kmp-sepcheck explain-classes` compares the class files, and says which places in the sources reach each change.
"""

import json
import re
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple, TypedDict

from .build import Build
from .rows import BYTECODE, CHANGED_CODE, FOLLOWING_CODE, LOCAL, SHIFTS, Row, rows, with_bytecode
from .tool import run_tool
from .verdict import Change, written

WORD = re.compile(r"[@\w]+")
# The ways in which a place is the change's own. By the others, the change follows from one elsewhere.
OWN_LINKS = ("line", "declaration", "statement")
LONGEST_DETAIL = 400


class Compilation(NamedTuple):
    target: str
    # Relative to the project.
    sources: list[str]
    before: Path
    after: Path


class Place(NamedTuple):
    path: str
    line: int
    column: int
    targets: list[str]


class Source(TypedDict):
    package: str
    file: str | None
    line: int | None


class Cause(TypedDict):
    finding: int
    link: str


class Difference(Source):
    compilation: int
    path: str | None
    declarationLine: int | None
    isOnLine: bool
    member: dict[str, str] | None
    kind: str
    before: list[str]
    after: list[str]
    inlinedFrom: list[Source]
    uses: list[dict[str, str]]
    causes: list[Cause]


def complete(verdict: list[str], today: Build, separate: Build, tool: Path) -> list[str]:
    """The verdict with its rows of bytecode, in place of those that it had."""
    project = today.project
    compilations = [
        Compilation(project.target(leaf), project.sources(leaf), today.artifact(leaf), separate.artifact(leaf))
        for leaf in with_bytecode(project, verdict)
        if project.sources(leaf)
    ]
    others = [line for line in verdict if any(row.site.code not in BYTECODE for row in rows([line]))]
    remarks = [line for line in verdict if line.startswith("#")]
    return others + Oracle(tool, project.root, compilations).rows(others) + remarks


class Oracle(NamedTuple):
    tool: Path
    root: Path
    compilations: list[Compilation]
    # No file uses another, so a row explains only the changes of its own.
    has_independent_files: bool = False

    def rows(self, verdict: list[str]) -> list[str]:
        """The rows of bytecode that go with the verdict."""
        known = [row for row in rows(verdict) if row.site.code in (*SHIFTS, LOCAL)]
        places = [Place(row.site.path, row.site.line, row.column, [row.site.target]) for row in known]
        # A class without a source file is the facade of several files, and follows the classes that have one.
        found = {
            index: it for index, it in enumerate(self.differences(places)) if it["path"] and it["kind"] != "incidental"
        }
        unexplained = [
            it for it in found.values() if not any(self.explains(known[c["finding"]], it) for c in it["causes"])
        ]
        signatures = [it for it in found.values() if it["kind"] == "signature"]
        shifted = {(row.site.path, row.site.line) for row in known if row.site.code in SHIFTS}
        codes = {}
        for index, it in found.items():
            if it in unexplained and not any(self.follows(it, other) for other in unexplained + signatures):
                codes[index] = CHANGED_CODE
            elif (it["path"], it["line"] if it["isOnLine"] else it["declarationLine"] or it["line"]) not in shifted:
                codes[index] = FOLLOWING_CODE
        return self.written({index: (code, found[index]) for index, code in codes.items()}) if codes else []

    def written(self, chosen: dict[int, tuple[str, Difference]]) -> list[str]:
        """Asking about every word of the files shows in which lines a finding would explain each change."""
        words = [word for path in {it["path"] for _, it in chosen.values()} if path for word in self.words(path)]
        placed = self.differences(words)
        changes: dict[Change, list[str]] = defaultdict(list)
        for index, (code, it) in chosen.items():
            lines = [words[cause["finding"]].line for cause in placed[index]["causes"] if cause["link"] in OWN_LINKS]
            first, last = min(lines, default=0), max(lines, default=0)
            change = Change(it["path"] or "", first, last, code, detail(it))
            changes[change] = list(dict.fromkeys([*changes[change], self.compilations[it["compilation"]].target]))
        return written(changes)

    def differences(self, places: list[Place]) -> list[Difference]:
        if not self.compilations:
            return []
        compilations = [
            it._asdict() | {"sources": [self.root / path for path in it.sources]} for it in self.compilations
        ]
        with tempfile.NamedTemporaryFile("w", suffix=".json") as request:
            fields = {"root": self.root, "findings": [it._asdict() for it in places], "compilations": compilations}
            json.dump(fields, request, default=str)
            request.flush()
            found: list[Difference] = json.loads(run_tool(self.tool, "explain-classes", request.name))
        return found

    def explains(self, row: Row, difference: Difference) -> bool:
        """A local function has a signature in bytecode. Whatever else follows from a local type needs a finding."""
        is_related = row.site.path == difference["path"] or not self.has_independent_files
        return is_related and (row.site.code != LOCAL or difference["kind"] == "signature")

    def follows(self, effect: Difference, cause: Difference) -> bool:
        """Whether the effect is only that of using a changed declaration, or of inlining changed code."""
        if effect is cause or (self.has_independent_files and effect["path"] != cause["path"]):
            return False
        if cause["isOnLine"]:
            return {"package": cause["package"], "file": cause["file"], "line": cause["line"]} in effect["inlinedFrom"]
        return cause["kind"] == "signature" and cause["member"] in effect["uses"]

    def words(self, path: str) -> list[Place]:
        targets = [compilation.target for compilation in self.compilations]
        lines = enumerate((self.root / path).read_text(errors="replace").split("\n"), 1)
        code = ((number, line) for number, line in lines if not line.lstrip().startswith(("//", "/*", "*")))
        return [Place(path, number, word.start() + 1, targets) for number, line in code for word in WORD.finditer(line)]


def detail(difference: Difference) -> str:
    subject = member["name"] if (member := difference["member"]) else "class"
    subject += f" in line {difference['line']}" if difference["isOnLine"] else ""
    before, after = (" + ".join(side) or "nothing" for side in (difference["before"], difference["after"]))
    return " ".join(f"{difference['kind']} of {subject}: {before} -> {after}".split())[:LONGEST_DETAIL]
