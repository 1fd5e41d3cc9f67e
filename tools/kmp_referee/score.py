"""Compares kmp-sepcheck's findings with the compiler's verdict, by file, line, code and target."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NotRequired, TypedDict

from .project import Key, Project
from .rows import (
    CHANGED_CODE,
    ERRORS,
    FAILS_EITHER_WAY,
    FAILURES,
    FOLLOWING_CODE,
    LOCAL,
    METADATA,
    NO_PLACE,
    NOT_JUDGED,
    SHIFTS,
    Row,
    Site,
    remarked,
    rows,
    with_bytecode,
)
from .tool import ToolError, run_tool

PLACED_CAUSE = re.compile(r"it needs (\S+) (\S+): \S+:\d+ ")
# A finding with any other code predicts an error, or else a change that only bytecode shows.
VERDICT_CODES = (*ERRORS, *SHIFTS, LOCAL)
PAIRING_DIAGNOSTICS = ("AMBIGUOUS_ACTUALS", "EXPECT_ACTUAL_IR_MISMATCH", "NO_ACTUAL_FOR_EXPECT", "EXCEPTION")


class Finding(TypedDict):
    path: str
    line: int
    code: str
    severity: str
    module: str
    targets: list[str]
    diagnostic: NotRequired[str]
    switched: NotRequired[bool]


class Unknown(TypedDict):
    path: str
    line: int
    name: str
    reason: str


class Report(TypedDict):
    findings: list[Finding]
    unchecked: list[dict[str, str]]
    unknowns: NotRequired[list[Unknown]]
    summary: NotRequired[dict[str, int]]


@dataclass
class Score:
    # What had to be reported.
    due: list[Site] = field(default_factory=list)
    missed: list[Site] = field(default_factory=list)
    # The findings that the compiler could confirm or refute.
    judged: list[Site] = field(default_factory=list)
    false: list[Site] = field(default_factory=list)
    # What the tool left unchecked, or why it failed.
    faults: list[str] = field(default_factory=list)

    def add(self, other: "Score") -> None:
        self.due += other.due
        self.missed += other.missed
        self.judged += other.judged
        self.false += other.false
        self.faults += other.faults

    def disagreements(self) -> list[str]:
        return [f"missed {site}" for site in self.missed] + [f"false {site}" for site in self.false] + self.faults

    def __str__(self) -> str:
        found = f"{len(self.due) - len(self.missed)} of {len(self.due)} findings found"
        return f"{found}; {len(self.false)} false; {len(self.faults)} unchecked or failed"


def check(tool: Path, project: Project, modules: Iterable[str], *options: str) -> Report:
    chosen = [f"--module={module}" for module in modules]
    output = run_tool(tool, "--project", project.root, "--format", "json", "--all", *chosen, *options)
    try:
        report: Report = json.loads(output)
    except json.JSONDecodeError as failure:
        raise ToolError(failure) from None
    return report


def by_file(report: Report, paths: Collection[str]) -> dict[str, Report]:
    """The part of the report for each of the files, and under the empty name the rest."""
    parts: dict[str, Report] = defaultdict(lambda: {"findings": [], "unchecked": []})
    for finding in report["findings"]:
        parts[finding["path"] if finding["path"] in paths else ""]["findings"].append(finding)
    for entry in report["unchecked"]:
        parts[entry["path"] if entry.get("path") in paths else ""]["unchecked"].append(entry)
    return parts


def score(tool: Path, project: Project, verdict: list[str], modules: Iterable[str] = ()) -> Score:
    try:
        report = check(tool, project, modules, "--show-unknown")
        if report != check(tool, project, modules, "--show-unknown", "--exhaustive"):
            raise ToolError("reusing outcomes across targets changes the report")
    except ToolError as failure:
        due = sorted(required(rows(verdict)))
        return Score(due, list(due), faults=[f"failed: {failure}"])
    return compare(project, verdict, report)


def compare(project: Project, verdict: list[str], report: Report) -> Score:
    table = rows(verdict)
    coming = [finding for finding in report["findings"] if not finding.get("switched")]
    found = {site for finding in coming for site in sites(finding)}
    # Changed code has a row because no other row explains it, so the findings of those rows do not either.
    further = found - {row.site for row in table}
    unmet = {
        row.site
        for row in table
        if not any(meets(site, row) for site in (further if row.site.code == CHANGED_CODE else found))
    }
    confirmed = {site for site in found if any(confirms(row, site) for row in table)}
    is_blind, hidden = blind_spots(project, verdict), hidden_pairings(project, coming, table)
    judged = {
        site for site in found if site.code != LOCAL and (site in confirmed or not (is_blind(site) or site in hidden))
    }
    due = required(table)
    unchecked = [] if remarked(verdict, FAILS_EITHER_WAY) else [f"unchecked {entry}" for entry in report["unchecked"]]
    return Score(sorted(due), sorted(due & unmet), sorted(judged), sorted(judged - confirmed), unchecked)


def sites(finding: Finding) -> list[Site]:
    """The compiler's verdict has two codes for errors, however kmp-sepcheck tells their causes apart."""
    is_other_error = finding["severity"] == "error" and finding["code"] not in VERDICT_CODES
    code = "new-error" if is_other_error else finding["code"]
    return [Site(finding["path"], finding["line"], code, target) for target in finding["targets"]]


def required(table: list[Row]) -> set[Site]:
    """What must be reported. Local types, and errors and code that follow from others, are optional."""
    present = {row.site for row in table}

    def is_optional(site: Site, detail: str) -> bool:
        follows = site._replace(code="unresolved-reference") in present or detail.startswith("[CANNOT_INFER")
        if site.path == NO_PLACE:
            return site.code not in FAILURES
        return site.code in (LOCAL, FOLLOWING_CODE) or (site.code == "new-error" and follows)

    return {site for site, _, detail in table if not is_optional(site, detail)}


def meets(finding: Site, row: Row) -> bool:
    if row.site.code == CHANGED_CODE:
        return row.covers(finding) and finding.code not in (LOCAL, "fixed-error")
    if row.site.path == NO_PLACE and row.site.code in FAILURES:
        return finding.code in FAILURES and finding.target in (row.site.target, METADATA)
    return finding == row.site


def confirms(row: Row, finding: Site) -> bool:
    if row.site.code == CHANGED_CODE:  # It is known only of a compilation that succeeds.
        return meets(finding, row) and finding.code not in FAILURES
    if row.site.code == FOLLOWING_CODE:
        return row.covers(finding) and finding.code not in (*ERRORS, "link-shift")
    # Such a row stands for all changed code of its line, which can be a call to a namesake in the other class.
    is_call_beside_type = (finding.code, row.site.code) == ("overload-shift", "inference-change")
    if row.site.code in SHIFTS and (finding.code not in VERDICT_CODES or is_call_beside_type):
        return finding._replace(code=row.site.code) == row.site
    # Where the compiler names the place of the cause, that has a row of its own, and errors elsewhere are false.
    return meets(finding, row) and not PLACED_CAUSE.match(row.detail)


def hidden_pairings(project: Project, findings: list[Finding], table: list[Row]) -> set[Site]:
    """The compiler pairs library classes only in a compilation that has no error with a place."""
    modules = {project.relative(file): key.module for key in project.sets for file in project.files(key)}
    stopped = {(modules.get(row.site.path), row.site.target) for row in table if row.site.code in FAILURES}
    return {
        site
        for finding in findings
        for site in sites(finding)
        if finding.get("diagnostic") in PAIRING_DIAGNOSTICS and (finding["module"], site.target) in stopped
    }


def blind_spots(project: Project, verdict: list[str]) -> Callable[[Site], bool]:
    """The compiler says nothing of a compilation that it could not start, nor of links or bytecode behind an error."""

    def places(leaves: Iterable[Key]) -> set[tuple[str, str]]:
        return {(path, project.target(leaf)) for leaf in leaves for path in project.sources(leaf)}

    table = rows(verdict)
    unjudged, compared = places(remarked(verdict, NOT_JUDGED)), places(with_bytecode(project, verdict))
    failing = {row.site.target for row in table if row.site.code in ERRORS}
    erring = {(row.site.path, row.site.line) for row in table if row.site.code in FAILURES}
    # A name whose import fails can mean a namesake, and the probe does not tell their members apart.
    without_import = {(it.site.path, it.site.target) for it in table if it.detail.startswith("[UNRESOLVED_IMPORT]")}
    failed = {Key(m[1], m[2]) for row in table if (m := PLACED_CAUSE.match(row.detail))}
    judged_as_metadata = {project.relative(file) for key in failed for file in project.files(key)}
    return lambda site: (
        (site.path, site.target) in unjudged
        or (site.code not in VERDICT_CODES and (site.path, site.target) not in compared)
        or (site.code == "overload-shift" and (site.path, site.target) in without_import)
        or (site.code == "link-shift" and site.target in failing)
        or (site.target == METADATA and bool(unjudged) and site.path not in judged_as_metadata)
        or (site.target == METADATA and bool(unjudged) and (site.path, site.line) in erring)
    )
