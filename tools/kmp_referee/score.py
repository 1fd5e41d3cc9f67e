"""Compares kmp-sepcheck's findings with the compiler's verdict, by file, line, code and target."""

import json
import re
import subprocess
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, NotRequired, TypedDict

from .project import Key, Project
from .verdict import METADATA, NO_PLACE

NOT_JUDGED = re.compile(r"# (\S+) (\S+) was not judged")
PLACED_CAUSE = re.compile(r"it needs (\S+) (\S+): \S+:\d+ ")
VERDICT = re.compile(r"(?P<path>.+?):(?P<line>\d+):\d+ (?P<code>\S+) \[(?P<targets>[^]]*)] (?P<detail>.*)")
FAILURES = ("unresolved-reference", "new-error")
CHANGES = ("overload-shift", "link-shift", "inference-change", "local-inference-change", "fixed-error")
ERRORS = (*FAILURES, "fixed-error")
PAIRING_DIAGNOSTICS = ("AMBIGUOUS_ACTUALS", "EXPECT_ACTUAL_IR_MISMATCH", "NO_ACTUAL_FOR_EXPECT", "EXCEPTION")
TIMEOUT_SECONDS = 300


class Site(NamedTuple):
    path: str
    line: int
    code: str
    target: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line} {self.code} [{self.target}]"


class Finding(TypedDict):
    path: str
    line: int
    code: str
    severity: str
    module: str
    targets: list[str]
    diagnostic: NotRequired[str]


class ToolError(Exception):
    """kmp-sepcheck gave no answer."""


@dataclass
class Score:
    due: int = 0
    missed: list[Site] = field(default_factory=list)
    false: list[Site] = field(default_factory=list)
    # What the tool left unchecked, or why it failed.
    faults: list[str] = field(default_factory=list)

    def add(self, other: "Score") -> None:
        self.due += other.due
        self.missed += other.missed
        self.false += other.false
        self.faults += other.faults

    def disagreements(self) -> list[str]:
        return [f"missed {site}" for site in self.missed] + [f"false {site}" for site in self.false] + self.faults

    def __str__(self) -> str:
        found = f"{self.due - len(self.missed)} of {self.due} findings found"
        return f"{found}; {len(self.false)} false; {len(self.faults)} unchecked or failed"


def run_tool(tool: Path, *arguments: str | Path) -> str:
    command = [tool, *arguments]
    try:
        result = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False)
    except subprocess.TimeoutExpired as timeout:
        raise ToolError(f"no answer in {TIMEOUT_SECONDS} s") from timeout
    if result.returncode not in (0, 1, 3):
        raise ToolError(f"exit status {result.returncode}: {result.stderr.strip()[:200]}")
    return result.stdout


def score(tool: Path, project: Project, verdict: list[str], modules: Iterable[str] = ()) -> Score:
    required, allowed = expected(verdict)
    chosen = [f"--module={module}" for module in modules]
    try:
        arguments = ["--project", str(project.root), "--format", "json", "--all", "--show-unknown", *chosen]
        report = json.loads(run_tool(tool, *arguments))
        if report != json.loads(run_tool(tool, *arguments, "--exhaustive")):
            raise ToolError("reusing outcomes across targets changes the report")
    except (ToolError, json.JSONDecodeError) as failure:
        return Score(len(required), sorted(required), faults=[f"failed: {failure}"])
    coming = [finding for finding in report["findings"] if not finding.get("switched")]
    found = {site for finding in coming for site in sites(finding)}
    is_blind = blind_spots(project, verdict, allowed)
    allowed |= hidden_pairings(project, coming, allowed)
    errors = [site for site in found if site.code in FAILURES]
    for site, detail in rows(verdict):
        if site.path == NO_PLACE and site.code in FAILURES:
            meeting = {error for error in errors if error.target in (site.target, METADATA)}
            found |= {site} if meeting else set()
            # Where the compiler names the place, it has a line of its own, and errors elsewhere are false.
            allowed |= set() if PLACED_CAUSE.match(detail) else meeting
    false = [site for site in sorted(found - allowed) if site.code != "local-inference-change" and not is_blind(site)]
    unchecked = [] if any("fails either way" in line for line in verdict) else report["unchecked"]
    return Score(len(required), sorted(required - found), false, [f"unchecked {entry}" for entry in unchecked])


def sites(finding: Finding) -> list[Site]:
    """The compiler's verdict has two codes for errors, however kmp-sepcheck tells their causes apart."""
    is_other_error = finding["severity"] == "error" and finding["code"] not in (*FAILURES, *CHANGES)
    code = "new-error" if is_other_error else finding["code"]
    return [Site(finding["path"], finding["line"], code, target) for target in finding["targets"]]


def hidden_pairings(project: Project, findings: list[Finding], allowed: set[Site]) -> set[Site]:
    """The compiler pairs library classes only in a compilation that has no error with a place."""
    modules = {project.relative(file): key.module for key in project.sets for file in project.files(key)}
    stopped = {(modules.get(site.path), site.target) for site in allowed if site.code in FAILURES}
    return {
        site
        for finding in findings
        for site in sites(finding)
        if finding.get("diagnostic") in PAIRING_DIAGNOSTICS and (finding["module"], site.target) in stopped
    }


def rows(verdict: list[str]) -> list[tuple[Site, str]]:
    """Each line of the verdict on each of its targets, with its detail."""
    return [
        (Site(m["path"], int(m["line"]), m["code"], target), m["detail"])
        for line in verdict
        if (m := VERDICT.fullmatch(line))
        for target in m["targets"].split()
    ]


def expected(verdict: list[str]) -> tuple[set[Site], set[Site]]:
    """What must be reported and what may be: local types and follow-on errors are optional."""
    allowed = {site for site, _ in rows(verdict)}

    def is_optional(site: Site, detail: str) -> bool:
        follows = site._replace(code="unresolved-reference") in allowed or detail.startswith("[CANNOT_INFER")
        if site.path == NO_PLACE:
            return site.code not in FAILURES
        return site.code == "local-inference-change" or (site.code == "new-error" and follows)

    return {site for site, detail in rows(verdict) if not is_optional(site, detail)}, allowed


def blind_spots(project: Project, verdict: list[str], allowed: set[Site]) -> Callable[[Site], bool]:
    """The compiler says nothing of a compilation that it could not start, nor of links on a target with errors."""
    leaves = [Key(m[1], m[2]) for line in verdict if (m := NOT_JUDGED.match(line))]
    unjudged = {
        (project.relative(file), project.target(leaf))
        for leaf in leaves
        for key in project.closure(leaf)
        for file in project.files(key)
    }
    failing = {site.target for site in allowed if site.code in ERRORS}
    erring = {(site.path, site.line) for site in allowed if site.code in FAILURES}
    failed = {Key(m[1], m[2]) for _, detail in rows(verdict) if (m := PLACED_CAUSE.match(detail))}
    judged_as_metadata = {project.relative(file) for key in failed for file in project.files(key)}
    return lambda site: (
        (site.path, site.target) in unjudged
        or (site.code == "link-shift" and site.target in failing)
        or (site.target == METADATA and bool(unjudged) and site.path not in judged_as_metadata)
        or (site.target == METADATA and bool(unjudged) and (site.path, site.line) in erring)
    )
