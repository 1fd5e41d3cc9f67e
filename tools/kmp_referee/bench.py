"""Times whole kmp-sepcheck processes beside the compiler's two builds of the same project."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from .build import PLATFORMS, Build
from .compiler import Compiler
from .project import MODEL_FILE, Model, Project

MAXRSS_PER_MIB = 1 << 20 if sys.platform == "darwin" else 1 << 10


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_mib: float

    def __str__(self) -> str:
        return f"{self.wall:9.3f} s {self.cpu:9.3f} s {self.peak_mib:7.0f} MiB"


def run(tool: Path, folder: Path, runs: int, warmups: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        model, export = folder / MODEL_FILE, None
        if not model.exists():
            model = work / "exported.json"
            export = time_process([tool, "model", "--project", folder], model, (0, 3))
        project = buildable(folder, json.loads(model.read_text(encoding="utf-8-sig")))
        # The tool gets the model that the compiler builds, and so the same targets.
        (work / MODEL_FILE).write_text(json.dumps(project.model))
        command: list[str | Path] = [tool, "--project", project.root, "--model", work / MODEL_FILE, "--format", "json"]
        samples = [time_process(command, work / "report.json", (0, 1, 3)) for _ in range(runs + 1)][1:]
        ours = Cost(*map(statistics.median, zip(*samples, strict=True)))
        theirs, failures = time_compiler(project, work, warmups)

    targets = sorted({project.target(leaf) for leaf in project.leaves()})
    lines = sum(file.read_bytes().count(b"\n") for key in project.sets for file in project.files(key))
    print(f"{folder.name}: {lines} lines; targets {', '.join(targets)}")
    print(f"  {'':24}{'wall':>11}{'CPU':>12}{'peak memory':>12}")
    print(f"  {'kmp-sepcheck':24}{ours}\n  {'compiler, two builds':24}{theirs}")
    print(f"  {'ratio':23}" + "".join(f"{a / max(b, 1e-9):10.1f} x" for a, b in zip(theirs, ours, strict=True)))
    if export:
        print(f"  {'Gradle export, apart':24}{export.wall:9.3f} s")
    if failures:
        print(f"  The compiler stopped early at {len(failures)} errors, so it did less work. The first: {failures[0]}")


def buildable(root: Path, model: Model) -> Project:
    """The model without the targets that the compiler cannot build here, and with absolute paths."""
    whole = Project(root, model)
    kept = {key for leaf in whole.leaves() if whole.sets[leaf]["platform"] in PLATFORMS for key in whole.closure(leaf)}
    if "jdkHome" in model:
        model["jdkHome"] = str(whole.root / model["jdkHome"])
    for module in model["modules"]:
        module["sourceSets"] = [s for s in module["sourceSets"] if (module["name"], s["name"]) in kept]
        for source_set in module["sourceSets"]:
            source_set["roots"] = [str(whole.root / folder) for folder in source_set.get("roots", [])]
            if "jdkHome" in source_set:
                source_set["jdkHome"] = str(whole.root / source_set["jdkHome"])
            for entries in source_set.get("dependencies", []), source_set.get("friends", []):
                entries[:] = [
                    {"path": str(whole.root / entry["path"])} if "path" in entry else entry
                    for entry in entries
                    if "path" in entry or (entry["module"], entry["sourceSet"]) in kept
                ]
    return Project(root, model)


def time_process(command: list[str | Path], output: Path, statuses: tuple[int, ...]) -> Cost:
    with output.open("w") as out, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=out, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in statuses:
            errors.seek(0)
            raise SystemExit(f"{command[0]} ended with status {process.returncode}:\n{errors.read()}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / MAXRSS_PER_MIB)


def time_compiler(project: Project, work: Path, warmups: int) -> tuple[Cost, list[str]]:
    """Builds under both schemes `warmups` times, then once more against the clock, all in one JVM."""
    compiler = Compiler()
    for attempt in range(warmups + 1):
        start, cpu_before = time.perf_counter(), compiler.cpu_seconds
        out = work / f"attempt-{attempt}"
        today = Build(project, out / "today", separate=False, compiler=lambda: compiler, probed=False)
        separate = Build(
            project, out / "separate", separate=True, fallback=today, compiler=lambda: compiler, probed=False
        )
        failures = today.failures() + separate.failures()
        wall = time.perf_counter() - start
    return Cost(wall, compiler.cpu_seconds - cpu_before, compiler.close() / MAXRSS_PER_MIB), failures
