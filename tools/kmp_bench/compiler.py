"""Times kmp-sepcheck beside the compiler's builds of the same projects."""

import json
import statistics
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from kmp_referee.build import PLATFORMS, Build
from kmp_referee.compiler import Compiler
from kmp_referee.project import MODEL_FILE, Key, Model, Project

from .timing import MAXRSS_PER_MIB, Tool


class Builds(NamedTuple):
    """In seconds."""

    both: float
    both_cpu: float
    # One build with the flag, and the metadata of every commonMain.
    trial: float
    failures: list[str]


def run(tool: Tool, folders: list[Path], warmup_seconds: float) -> None:
    """All builds share one JVM, which first builds the projects in turn for `warmup_seconds`."""
    with tempfile.TemporaryDirectory() as scratch:
        projects = [buildable(folder, model_of(tool, folder, Path(scratch, "exported.json"))) for folder in folders]
        compiler, start = Compiler(), time.perf_counter()
        for project in projects * 100:
            if time.perf_counter() - start < warmup_seconds:
                build(project, compiler)
        headings = f"{'lines':>23}{'kmp-sepcheck: wall, CPU, peak':>36}   two builds: wall, CPU, ratio"
        print(f"{headings}   one with the flag")
        ratios = []
        for project in projects:
            # The tool gets the model that the compiler builds, and so the same targets.
            model = Path(scratch, MODEL_FILE)
            model.write_text(json.dumps(project.model))
            theirs = build(project, compiler)
            wait_until_idle(compiler)
            ours = tool.median("--project", project.root, "--model", model, "--format", "json")
            ratios.append((theirs.both / ours.wall, theirs.trial / ours.wall))
            print(
                f"{project.root.name:16}{line_count(project):7} {ours}   {theirs.both:8.1f} s {theirs.both_cpu:6.1f} s"
                f" {ratios[-1][0]:6.0f} x   {theirs.trial:6.1f} s {ratios[-1][1]:6.0f} x",
                flush=True,
            )
            if theirs.failures:
                print(f"  The compiler stopped early, so it did less work: {theirs.failures[0]}")
    both, trial = zip(*ratios, strict=True)
    mean = statistics.geometric_mean(both)
    print(f"Two builds take {mean:.0f} times as long as a geometric mean, and at least {min(both):.0f} times.")
    print(f"One with the flag takes {statistics.geometric_mean(trial):.0f} times as long.")
    print(f"The compiler's peak memory was {compiler.close() / MAXRSS_PER_MIB:.0f} MiB.")


def wait_until_idle(compiler: Compiler) -> None:
    """The JVM goes on optimising and collecting after a build, which would take a core from the tool."""

    def ticks() -> list[str]:
        return Path(f"/proc/{compiler.process.pid}/stat").read_text().split()[13:15]

    for _ in range(100):
        before = ticks()
        time.sleep(0.2)
        if ticks() == before:
            return


def line_count(project: Project) -> int:
    return sum(file.read_bytes().count(b"\n") for file in {file for key in project.sets for file in project.files(key)})


def model_of(tool: Tool, folder: Path, exported: Path) -> Model:
    file = folder / MODEL_FILE
    if not file.exists():
        tool.once("model", "--project", folder, output=exported)
    model: Model = json.loads((file if file.exists() else exported).read_text(encoding="utf-8-sig"))
    return model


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


def build(project: Project, compiler: Compiler) -> Builds:
    with tempfile.TemporaryDirectory() as out:
        today = Build(project, Path(out, "today"), separate=False, compiler=lambda: compiler, probed=False)
        separate = Build(
            project, Path(out, "separate"), separate=True, fallback=today, compiler=lambda: compiler, probed=False
        )
        start, cpu_before = time.perf_counter(), compiler.cpu_seconds
        failures = today.failures()
        middle = time.perf_counter()
        failures += separate.failures()
        both, cpu = time.perf_counter() - start, compiler.cpu_seconds - cpu_before
        for module in project.modules:
            if Key(module, "commonMain") in project.sets:
                separate.result(Key(module, "commonMain"))
        return Builds(both, cpu, time.perf_counter() - middle, failures)
