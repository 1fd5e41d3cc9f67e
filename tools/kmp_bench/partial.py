"""Takes each artifact out of a project's model in turn, and holds the findings that are left to those of the whole."""

import copy
import json
import random
import re
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from kmp_referee.project import Model
from kmp_referee.tool import run_tool

STANDARD_LIBRARY = "kotlin-stdlib"
# What a file's name has after its library's.
SUFFIX = re.compile(r"(-(jvm|js|wasm-js|android))?-\d.*")


class Site(NamedTuple):
    place: str
    code: str
    symbols: str
    target: str


class Result(NamedTuple):
    # With the libraries that declare what each site means.
    sites: dict[Site, set[str]]
    is_ready: bool


def library_of(file: str) -> str:
    return SUFFIX.sub("", Path(file).name)


def sites_of(finding: dict[str, Any]) -> Iterator[Site]:
    # The compiler gives a pairing failure no place, so any use that reaches the class is a true one.
    is_placed = "names no place" not in " ".join(finding["cause"]["evidence"])
    place = f"{finding['path']}:{finding['line']}:{finding['column']}" if is_placed else finding["module"]
    return (Site(place, finding["code"], finding["cause"]["symbols"], target) for target in finding["targets"])


def check(tool: Path, folder: Path, model: Model) -> Result:
    with tempfile.NamedTemporaryFile("w", suffix=".json", dir=folder) as file:
        json.dump(model, file)
        file.flush()
        report = json.loads(run_tool(tool, "--project", folder, "--model", file.name, "--format", "json", "--all"))
    sites = {
        site: {library_of(finding[scheme].get("provider", "")) for scheme in ("today", "separate") if scheme in finding}
        for finding in report["findings"]
        for site in sites_of(finding)
    }
    return Result(sites, report["summary"]["answer"]["readiness"] == "ready" or not report["unchecked"])


def paths(model: Model) -> Iterator[Any]:
    sets = (source_set for module in model["modules"] for source_set in module["sourceSets"])
    return (entry for source_set in sets for entry in source_set.get("dependencies", []) if "path" in entry)


def without_file(model: Model, artifact: str) -> Model:
    """The model names the file, which is not there."""
    model = copy.deepcopy(model)
    for entry in paths(model):
        if entry["path"] == artifact:
            entry["path"] = f"absent/{Path(artifact).name}"
    return model


def with_gap(model: Model, artifacts: set[str], name: str) -> Model:
    """The model lacks the files and says so, as when Gradle could not fetch them."""
    lacking: Any = copy.deepcopy(model)
    for module in lacking["modules"]:
        for source_set in module["sourceSets"]:
            entries = source_set.get("dependencies", [])
            source_set["dependencies"] = [entry for entry in entries if entry.get("path") not in artifacts]
            if source_set["dependencies"] != entries:
                gap = {"code": "missing-artifact", "module": module["name"], "reason": f"Could not find {name}."}
                lacking.setdefault("gaps", []).append(gap | {k: v for k, v in source_set.items() if k == "target"})
    result: Model = lacking
    return result


def trials(model: Model, with_gaps: bool, sample: int | None = None) -> Iterator[tuple[str, str, Model]]:
    """The kind of each, its library and its model."""
    artifacts = sorted({entry["path"] for entry in paths(model)})
    for artifact in random.Random(1).sample(artifacts, min(sample, len(artifacts))) if sample else artifacts:
        yield "file", Path(artifact).name, without_file(model, artifact)
    for library in sorted({library_of(artifact) for artifact in artifacts} if with_gaps else []):
        files = {artifact for artifact in artifacts if library_of(artifact) == library}
        yield "library", library, with_gap(model, files, f"group:{library}:1")


def run(tool: Path, folders: list[Path], with_gaps: bool, sample: int | None) -> int:
    shares: dict[str, list[float]] = {}
    faults = 0
    for folder in folders:
        model: Model = json.loads(run_tool(tool, "model", "--project", folder))
        whole = check(tool, folder, model).sites
        print(f"{folder.name}: {len(whole)} findings, counted once for each target", flush=True)
        for kind, name, partial_model in trials(model, with_gaps, sample):
            partial, library = check(tool, folder, partial_model), library_of(name)
            others = {site for site, libraries in whole.items() if library not in libraries}
            kept, false = others & partial.sites.keys(), partial.sites.keys() - whole.keys()
            # Every line involves the standard library.
            if others and library != STANDARD_LIBRARY:
                shares.setdefault(kind, []).append(len(kept) / len(others))
            faults += len(false) + partial.is_ready
            remarks = [*(f"false: {site}" for site in sorted(false)), *["called complete"] * partial.is_ready]
            print(f"  {kind:8}{name:60}{len(kept):5} of {len(others)} others kept", *remarks, sep="\n    ", flush=True)
    for kind, kept_shares in shares.items():
        print(f"Without one {kind}: {statistics.mean(kept_shares):.1%} kept on average, in {len(kept_shares)} trials")
    print(f"{faults} false findings or complete reports")
    return 1 if faults else 0
