"""Times each command and format on one project."""

import json
import shutil
import tempfile
from pathlib import Path

from kmp_referee.project import MODEL_FILE

from .timing import HEADING, Cost, Tool

FORMATS = ["terminal", "concise", "json", "sarif", "github", "checkstyle", "html"]
NOT_SOURCES = shutil.ignore_patterns("compiler-*", "*.tsv", "build", ".*")


def run(tool: Tool, folder: Path) -> None:
    def show(name: str, cost: Cost) -> None:
        print(f"{name:32}{cost}", flush=True)

    print(f"{folder.name:32}{HEADING}")
    with tempfile.TemporaryDirectory() as scratch:
        exported = Path(scratch, "exported.json")
        tool.once("model", "--project", folder, output=exported)
        if not (folder / MODEL_FILE).exists():
            gradle = tool._replace(path=folder / "gradlew" if (folder / "gradlew").exists() else Path("gradle"))
            for name, option in [("cached", "--configuration-cache"), ("configured", "--no-configuration-cache")]:
                show(f"a check, {name}", tool.median("--project", folder, f"--gradle-arg={option}"))
                show(f"gradle help, {name}", gradle.median("-p", folder, option, "help"))
        show("model", tool.median("model", "--project", folder))
        for name in FORMATS:
            show(f"--format {name}", tool.median("--project", folder, "--format", name))
        show("--diff", tool.median("--project", folder, "--diff"))
        if (folder / MODEL_FILE).exists():
            show(
                "--fix, once",
                tool.once("--project", shutil.copytree(folder, Path(scratch, "copy"), ignore=NOT_SOURCES), "--fix"),
            )
        sets = [it for module in json.loads(exported.read_text())["modules"] for it in module["sourceSets"]]
        leaf = next(it for it in sets if "platform" in it)
        show(f"facts --target {leaf['target']}", tool.median("facts", "--project", folder, "--target", leaf["target"]))
        library = max(
            (Path(it["path"]) for it in leaf["dependencies"] if "path" in it), key=lambda it: it.stat().st_size
        )
        show(f"inspect {library.name}", tool.median("inspect", library))
