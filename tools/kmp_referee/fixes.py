"""Applies `--fix` to cases, and asks the compiler about the result."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from . import bytecode, casefile
from .build import both_schemes
from .project import Project
from .rows import rows
from .score import required, score
from .tool import run_tool
from .verdict import judge


class Verified(NamedTuple):
    # How many of the compiler's findings there were, and how many are left.
    before: int
    after: int
    faults: list[str]


def verify(path: Path, tool: Path) -> Verified | None:
    """None if the case has no finding to fix. The compiler is asked only if a file changed."""
    case = casefile.read(path)
    before = [site for site in required(rows(case.expected or [])) if site.code != "fixed-error"]
    if not before:
        return None
    with tempfile.TemporaryDirectory() as root, tempfile.TemporaryDirectory() as out:
        project = casefile.expand(case, Path(root))
        original = texts(project)
        run_tool(tool, "--project", root, "--fix")
        if texts(project) == original:
            return Verified(len(before), len(before), [])
        today, separate = both_schemes(project, Path(out))
        verdict = bytecode.complete(judge(today, separate), today, separate, tool)
        after = [site for site in required(rows(verdict)) if site.code != "fixed-error"]
        failed_before = any("fixed-error" in line or "fails either way" in line for line in case.expected or [])
        faults = [] if failed_before else [f"today's build fails: {failure}" for failure in today.failures()]
        faults += [] if len(after) < len(before) else ["the compiler still reports as much"]
        # What the compiler still reports must be what the tool knows to be left.
        return Verified(len(before), len(after), faults + score(tool, project, verdict).disagreements())


def texts(project: Project) -> dict[Path, str]:
    return {file: file.read_text() for key in project.sets for file in project.files(key)}


def run(cases: list[Path], tool: Path) -> int:
    results = []
    for path in cases:
        if (result := verify(path, tool)) is not None:
            results.append(result)
            if result.faults:
                print(path, *result.faults, sep="\n  ", flush=True)
    changed = [result for result in results if result.after < result.before or result.faults]
    whole = sum(result.after == 0 and not result.faults for result in changed)
    faulty = sum(bool(result.faults) for result in changed)
    print(f"{len(results)} cases have findings; {len(changed)} got a fix, {whole} need no more, {faulty} went wrong")
    return 1 if faulty else 0
