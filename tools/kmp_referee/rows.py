"""Reads a verdict: its rows, and the compilations that it says nothing or only something about."""

import re
from typing import NamedTuple

from .project import Key, Project

# The path of an error for which the compiler names no file, and of a compilation that a failed one holds up.
NO_PLACE = "-"
# Stands for a target in the errors of metadata compilations.
METADATA = "metadata"
CHANGED_CODE = "changed-code"
# Bytecode that changes as a result of what a row in another line says. It needs no finding, and may have one.
FOLLOWING_CODE = "following-code"
BYTECODE = (CHANGED_CODE, FOLLOWING_CODE)
FAILURES = ("unresolved-reference", "new-error")
ERRORS = (*FAILURES, "fixed-error")
# The changes that the probe sees and that can alter bytecode.
SHIFTS = ("overload-shift", "link-shift", "inference-change")
LOCAL = "local-inference-change"
ROW = re.compile(r"(?P<path>.+?):(?P<line>\d+):(?P<column>\d+) (?P<code>\S+) \[(?P<targets>[^]]*)] (?P<detail>.*)")
NOT_JUDGED = re.compile(r"# (\S+) (\S+) was not judged")
FAILS_EITHER_WAY = re.compile(r"# (\S+) (\S+) fails either way")


class Site(NamedTuple):
    path: str
    line: int
    code: str
    target: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line} {self.code} [{self.target}]"


class Row(NamedTuple):
    site: Site
    # Of changed code, the last line.
    column: int
    detail: str

    def covers(self, other: Site) -> bool:
        """Whether the other site is within this changed code. Line 0 stands for the whole file."""
        is_within = self.site.line == 0 or self.site.line <= other.line <= self.column
        return is_within and (self.site.path, self.site.target) == (other.path, other.target)


def rows(verdict: list[str]) -> list[Row]:
    """Each line of the verdict on each of its targets."""
    return [
        Row(Site(m["path"], int(m["line"]), m["code"], target), int(m["column"]), m["detail"])
        for line in verdict
        if (m := ROW.fullmatch(line))
        for target in m["targets"].split()
    ]


def remarked(verdict: list[str], remark: re.Pattern[str]) -> set[Key]:
    return {Key(m[1], m[2]) for line in verdict if (m := remark.match(line))}


def with_bytecode(project: Project, verdict: list[str]) -> list[Key]:
    """The JVM and Android compilations that succeed under both schemes."""
    failing = remarked(verdict, NOT_JUDGED) | remarked(verdict, FAILS_EITHER_WAY)
    erring = {(row.site.path, row.site.target) for row in rows(verdict) if row.site.code in ERRORS}
    return [
        leaf
        for leaf in project.leaves()
        if project.sets[leaf]["platform"] in ("jvm", "android")
        and leaf not in failing
        and not any((path, project.target(leaf)) in erring for path in (NO_PLACE, *project.sources(leaf)))
    ]
