"""Times a check through Gradle: in a warm daemon beside `gradle help`, and from cold beside a build with the flag."""

import contextlib
import os
import resource
import shlex
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .timing import Tool

# The daemons inherit it, which tells them from any others on the machine.
MARK = "KMP_SEPCHECK_BENCH"
NOT_CHECKED_OUT = shutil.ignore_patterns(".git", ".gradle", ".kotlin")
WARMING_RUNS = 5
TRIAL = ["--continue", "--no-build-cache", "-Pkotlin.kmp.separateCompilation=true"]
# Gradle keeps an init script compiled, by its text. The added comment makes it one that Gradle has not seen.
LAUNCHER = """#!/bin/sh
for argument; do
    case $argument in {scratch}/*.init.gradle) echo "// {scratch}" >> "$argument";; esac
done
printf '%s\\n' "$@" > {scratch}/arguments
exec {gradle} -Dorg.gradle.daemon.registry.base={scratch}/daemons "$@"
"""


class Cost(NamedTuple):
    wall: float
    cpu: float


class Runner:
    """A fresh checkout with daemons and a cache of its own. Only Gradle's home, with the downloads, is shared."""

    def __init__(self, project: Path, gradle: Path, scratch: Path) -> None:
        self.scratch, self.gradle = scratch, scratch / "gradle"
        self.checkout = shutil.copytree(project, scratch / "project", ignore=NOT_CHECKED_OUT)
        for script in list(self.checkout.rglob("build.gradle*")):
            shutil.rmtree(script.with_name("build"), ignore_errors=True)
        self.gradle.write_text(LAUNCHER.format(scratch=scratch, gradle=shlex.quote(str(gradle))))
        self.gradle.chmod(0o755)
        self.environment = os.environ | {MARK: str(scratch), "KMP_SEPCHECK_CACHE": str(scratch / "cache")}
        self.output = ""

    def daemons(self) -> Iterator[tuple[int, float]]:
        """The id and the CPU time of each process that this runner has started and that still runs."""
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if f"{MARK}={self.scratch}".encode() in (process / "environ").read_bytes().split(b"\0"):
                    ticks = (process / "stat").read_text().rpartition(")")[2].split()[11:15]
                    yield int(process.name), sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    def cpu(self) -> float:
        ended = resource.getrusage(resource.RUSAGE_CHILDREN)
        return ended.ru_utime + ended.ru_stime + sum(seconds for _, seconds in self.daemons())

    def time(self, *command: str | Path) -> Cost:
        cpu, start = self.cpu(), time.perf_counter()
        ran = subprocess.run(
            command, cwd=self.checkout, env=self.environment, capture_output=True, text=True, check=False
        )
        cost = Cost(time.perf_counter() - start, self.cpu() - cpu)
        # A check may have findings, and a trial build may fail.
        if ran.returncode not in (0, 1, 3):
            raise SystemExit(f"{command[0]} ended with status {ran.returncode}:\n{ran.stderr}")
        self.output = ran.stdout + ran.stderr
        return cost


@contextlib.contextmanager
def runner(project: Path, gradle: Path) -> Iterator[Runner]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        own = Runner(project, gradle, Path(scratch))
        try:
            yield own
        finally:
            for process, _ in list(own.daemons()):
                os.kill(process, signal.SIGKILL)


def show(samples: dict[str, list[Cost]]) -> None:
    """The medians, and each as a multiple of the first."""
    medians = {name: Cost(*map(statistics.median, zip(*costs, strict=True))) for name, costs in samples.items()}
    first = next(iter(medians.values()))
    for name, (wall, cpu) in medians.items():
        print(f"{name:24}{wall:8.2f} s{wall / first.wall:7.2f}x   CPU{cpu:8.2f} s{cpu / first.cpu:7.2f}x", flush=True)


def warm(tool: Tool, project: Path, gradle: Path, options: list[str]) -> None:
    with runner(project, gradle) as own:
        check: list[str | Path] = [tool.path, "--gradle", own.gradle, *options]
        own.time(*check)
        # What the check has passed to Gradle. The launcher is left out, as it would edit the script again.
        export = (own.scratch / "arguments").read_text().splitlines()
        bare: list[str | Path] = [gradle, f"-Dorg.gradle.daemon.registry.base={own.scratch}/daemons"]
        commands = {"gradle help": [*bare, "help"], "the export": [*bare, *export]}
        samples: dict[str, list[Cost]] = {name: [] for name in commands}
        for _ in range(WARMING_RUNS + tool.runs):
            for name, command in commands.items():
                samples[name].append(own.time(*command))
        show({name: costs[WARMING_RUNS:] for name, costs in samples.items()})


def cold(tool: Tool, project: Path, gradle: Path, options: list[str], tasks: list[str]) -> None:
    samples: dict[str, list[Cost]] = {}
    for _ in range(tool.runs):
        for name, arguments in [("a trial build", TRIAL + tasks), ("gradle help", ["help"]), ("a first check", None)]:
            with runner(project, gradle) as own:
                check: list[str | Path] = [tool.path, "--gradle", own.gradle, *options]
                command: list[str | Path] = [own.gradle, *arguments] if arguments else check
                samples.setdefault(name, []).append(own.time(*command))
                ends = [line for line in own.output.splitlines() if line.startswith(("BUILD ", "Found ", "No "))]
                failed = [line for line in own.output.splitlines() if line.endswith(" FAILED")]
                print(f"  {name}: {samples[name][-1].wall:.1f} s;", *failed, *ends[-1:], flush=True)
    show(dict(reversed(samples.items())))


def run(tool: Tool, project: Path, gradle: Path, targets: list[str], tasks: list[str]) -> None:
    options = [f"--target={target}" for target in targets]
    if tasks:
        cold(tool, project, gradle, options, tasks)
    else:
        warm(tool, project, gradle, options)
