"""Shows what the flag does differently from one Kotlin version to the next."""

import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from . import casefile
from .artifacts import cached
from .compiler import PROBE_DIGEST
from .rows import ROW
from .verdict import judge


def run(paths: list[Path], versions: list[str], target: str) -> int:
    cases = {path: case for path in paths if target in (case := casefile.read(path)).targets}
    seen_in: dict[tuple[str, str], set[str]] = defaultdict(set)
    for version in versions:
        print(f"asking Kotlin {version}", file=sys.stderr, flush=True)
        for path, case in cases.items():
            for change in changes(replace(case, kotlin=version), target):
                seen_in[path.stem, change].add(version)
    differing = {row: seen for row, seen in sorted(seen_in.items()) if len(seen) < len(set(versions))}
    print("| case | change |", " | ".join(versions), "|\n" + "| --- " * (len(versions) + 2) + "|")
    for (name, change), seen in differing.items():
        print(f"| {name} | {change} |", " | ".join("yes" if version in seen else "-" for version in versions), "|")
    alike = len(cases) - len({name for name, _ in differing})
    print(f"\n{alike} of {len(cases)} cases and {len(seen_in) - len(differing)} changes are alike in all, on {target}.")
    return 0


def changes(case: casefile.Case, target: str) -> set[str]:
    """The verdict as places and codes, since the wording of errors differs between versions."""
    return {summary(line) for line in cached_verdict(case, target)}


def cached_verdict(case: casefile.Case, target: str | None = None) -> list[str]:
    """What the compiler of `case.kotlin` says, whatever the case has recorded, without the changes of bytecode."""

    def ask(file: Path) -> None:
        with casefile.builds(case) as builds:
            file.write_text("".join(line + "\n" for line in judge(*builds, target)))

    name = f"verdicts/{casefile.fingerprint(case)}-{target or 'all'}-{PROBE_DIGEST}.txt"
    return cached(name, ask).read_text().splitlines()


def summary(line: str) -> str:
    if not (match := ROW.fullmatch(line)):
        return line.removeprefix("# ")[:160]
    return f"{match['path']}:{match['line']} {match['code']}" + (f" {match['detail'][:160]}" * (match["line"] == "0"))
