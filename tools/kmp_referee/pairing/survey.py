"""Compares, class by class, whether the build fails with whether kmp-sepcheck calls the module blocked."""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .. import resolution
from ..tool import ToolError, run_tool
from . import trials
from .subjects import Subject, subjects
from .trials import UnavailableError, Verdict

FALSE_BLOCKS_ALLOWED = 0.01


@dataclass
class Options:
    tool: Path
    kotlin: str
    seed: int
    # Only the subjects whose name has one of these in it; by default all.
    filters: list[str]
    cached_only: bool
    prepare_only: bool


def verdicts(options: Options) -> Iterator[tuple[Subject, Verdict]]:
    chosen = [it for it in subjects(options.seed) if any(part in it.name for part in options.filters or [""])]
    for subject in chosen:
        verdict = trials.cached_verdict(trials.folder_of(subject, options.kotlin, options.seed))
        if verdict is None and not options.cached_only:
            print(f"asking the compiler about {subject.name}", file=sys.stderr, flush=True)
            if subject.libraries:
                resolution.fetch([library for other in chosen for library in other.libraries])
            try:
                verdict = trials.verdict(subject, options.kotlin, options.seed, options.tool)
            except UnavailableError as cause:
                print(f"{subject.name} is left out: {cause}", flush=True)
        if verdict:
            yield subject, verdict


def compare(tool: Path, folder: Path, verdict: Verdict, counts: Counter[str]) -> Iterator[str]:
    """Counts each module's outcome, and describes those that are wrong. A failure that is unchecked is missed."""
    try:
        report = json.loads(run_tool(tool, "--project", folder, "--format", "json"))
        states = {module["module"]: module["readiness"] for module in report["summary"]["migration"]}
    except ToolError as failure:
        report, states = {"findings": []}, dict.fromkeys(verdict, "unchecked")
        yield f"failed: {failure}"
    for module, message in verdict.items():
        is_blocked = states[module] == "blocked"
        counts.update(classes=1, failures=message is not None, blocks=is_blocked)
        if message is not None and not is_blocked:
            counts["missed"] += 1
            yield f"missed {module} ({states[module]}): {message}"
        elif message is None and is_blocked:
            counts["false"] += 1
            errors = (f["message"] for f in report["findings"] if f["module"] == module and f["severity"] == "error")
            yield f"false {module}: {next(errors, '')}"
        elif states[module] == "unchecked":
            counts["unchecked"] += 1
            yield f"unchecked {module}"


def run(options: Options) -> int:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for subject, verdict in verdicts(options):
        counts[subject.kind]["subjects"] += 1
        folder = trials.folder_of(subject, options.kotlin, options.seed)
        if not options.prepare_only and (wrong := list(compare(options.tool, folder, verdict, counts[subject.kind]))):
            print(folder, *wrong, sep="\n  ", flush=True)
    total = sum(counts.values(), Counter[str]())
    columns = ["subjects", "classes", "failures", "missed", "blocks", "false", "unchecked"]
    columns = columns[:1] if options.prepare_only else columns
    print(f"\n{'':14}", *(f"{column:>9}" for column in columns))
    for kind, row in [*counts.items(), ("in all", total)]:
        print(f"{kind:14}", *(f"{row[column]:9}" for column in columns))
    return int(not counts or total["missed"] > 0 or total["false"] > FALSE_BLOCKS_ALLOWED * total["blocks"])
