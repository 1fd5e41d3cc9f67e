"""Times kmp-sepcheck beside another release of it."""

import statistics
import tempfile
from pathlib import Path

from kmp_referee.project import Project

from .compiler import line_count
from .timing import HEADING, Cost, Tool


def run(tool: Tool, other: Tool, folders: list[Path]) -> int:
    """The two take turns. The status is 1 if a report is not that of `--exhaustive`."""
    print(f"{'':28}{HEADING}   the other:{HEADING}   its time and memory as multiples")
    status = 0
    for folder in folders:
        arguments = ("--project", folder, "--format", "json")
        with tempfile.TemporaryDirectory() as scratch:
            usual, exhaustive = Path(scratch, "usual"), Path(scratch, "exhaustive")
            tool.once(*arguments, output=usual)
            tool.once(*arguments, "--exhaustive", output=exhaustive)
            is_same = usual.read_bytes() == exhaustive.read_bytes()
        turns = [(tool.once(*arguments), other.once(*arguments)) for _ in range(tool.runs)]
        ours, theirs = (Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*turns, strict=True))
        print(
            f"{folder.name:19}{line_count(Project(folder)):8} {ours}   {'':10}{theirs}"
            f" {theirs.wall / ours.wall:8.2f} x {theirs.peak_mib / ours.peak_mib:5.2f} x",
            flush=True,
        )
        if not is_same:
            print("  The report is not that of --exhaustive.")
            status = 1
    return status
