"""Applies `--fix` to cases, and asks the compiler about the result."""

import dataclasses
import random
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from . import bytecode, casefile
from .build import Build, both_schemes
from .casefile import Case
from .compiler import CompilerError
from .project import Project
from .score import check, compare
from .tool import run_tool
from .verdict import judge

DIAGNOSTIC = re.compile(r"\[([A-Z_]+)]")
NO_VISIBILITY = "NO_EXPLICIT_VISIBILITY_IN_API_MODE_WARNING"
EXPECT_CLASS = "EXPECT_ACTUAL_CLASSIFIERS_ARE_IN_BETA_WARNING"
# Every type that a fix declares is written, so only the cases' own code would be reported for this.
STRICT = ["-Werror", "-Xexplicit-api=warning", "-Xwarning-level=NO_EXPLICIT_RETURN_TYPE_IN_API_MODE_WARNING:disabled"]
MAX_STRICT_ROUNDS = 6


class Options(NamedTuple):
    compiles: bool
    is_strict: bool
    # How many of the cases that get a fix are judged; by default all.
    sample: int | None
    seed: int


class Fixed(NamedTuple):
    # The errors and warnings that are left.
    left: int
    is_changed: bool
    faults: list[str]


def builds_today(case: Case) -> bool:
    return not any("fixed-error" in line or "fails either way" in line for line in case.expected or [])


def open_findings(tool: Path, project: Project, case: Case) -> int:
    findings = check(tool, project, case.switch)["findings"]
    return sum(finding["severity"] != "note" and not finding.get("switched") for finding in findings)


def texts(project: Project) -> dict[Path, str]:
    return {file: file.read_text() for key in project.sets for file in project.files(key)}


def fix(case: Case, tool: Path, *, compiles: bool) -> Fixed | None:
    """None if the case has no error or warning."""
    with tempfile.TemporaryDirectory() as root:
        project = casefile.expand(case, Path(root))
        if not open_findings(tool, project, case):
            return None
        original = texts(project)
        run_tool(tool, "--project", root, "--fix", *(f"--module={module}" for module in case.switch))
        is_changed = texts(project) != original
        faults = judged(case, project, tool) if is_changed and compiles else []
        return Fixed(open_findings(tool, project, case), is_changed, faults)


def judged(case: Case, project: Project, tool: Path) -> list[str]:
    """Today's build must pass, and what the compiler still reports must be what the tool knows to be left."""
    with tempfile.TemporaryDirectory() as out:
        today, separate = both_schemes(project, Path(out), case.switch)
        if failures := today.failures():
            return [f"today's build fails: {failure}" for failure in failures]
        verdict = bytecode.complete(judge(today, separate), today, separate, tool)
        return compare(project, verdict, check(tool, project, case.switch, "--show-unknown")).disagreements()


def made_strict(case: Case) -> Case | None:
    """The case in explicit API mode and with `-Werror`. The warnings that it has of its own are turned off."""
    case = dataclasses.replace(case, arguments=case.arguments + STRICT, files=dict(case.files))
    for _ in range(MAX_STRICT_ROUNDS):
        with tempfile.TemporaryDirectory() as root, tempfile.TemporaryDirectory() as out:
            project = casefile.expand(case, Path(root))
            today = Build(project, Path(out), separate=False, probed=False)
            if not today.failures():
                return case
            errors = {error for result in today.results.values() for error in result.errors}
            for error in sorted(errors, reverse=True):
                mend(case, error._replace(path=project.relative(error.path)) if error.path else error)
    return None


def mend(case: Case, error: CompilerError) -> None:
    name = found.group(1) if (found := DIAGNOSTIC.match(error.message)) else None
    if name == NO_VISIBILITY:
        lines = case.files[error.path].split("\n")
        line, column = lines[error.line - 1], error.column - 1
        lines[error.line - 1] = f"{line[:column]}public {line[column:]}"
        case.files[error.path] = "\n".join(lines)
    elif name:
        argument = "-Xexpect-actual-classes" if name == EXPECT_CLASS else f"-Xwarning-level={name}:disabled"
        case.arguments += [argument] if argument not in case.arguments else []


def run(paths: list[Path], tool: Path, options: Options) -> int:
    if options.sample:
        paths = random.Random(options.seed).sample(paths, len(paths))
    results: list[Fixed] = []
    for path in paths:
        if sum(result.is_changed for result in results) == options.sample:
            break
        original = casefile.read(path)
        case = original if builds_today(original) else None
        if case and options.is_strict:
            plain = fix(case, tool, compiles=False)
            case = made_strict(case) if plain and plain.is_changed else None
        if case and (result := fix(case, tool, compiles=options.compiles)):
            results.append(result)
            if result.left or result.faults:
                print(f"{path}: {result.left} left", *result.faults, sep="\n  ", flush=True)
    changed = sum(result.is_changed for result in results)
    whole = sum(not result.left and not result.faults for result in results)
    faulty = sum(bool(result.faults) for result in results)
    verdict = f"{faulty} went wrong" if options.compiles else "the compiler was not asked"
    print(f"{len(results)} cases have errors or warnings; {changed} got a fix, {whole} have none left; {verdict}")
    return 1 if faulty else 0
