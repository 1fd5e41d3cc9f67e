"""Runs both callees of each shift that kmp-sepcheck takes for harmless in the standard library."""

import json
import subprocess
import tempfile
from pathlib import Path

from . import casefile
from .artifacts import jdk
from .build import Build, both_schemes
from .project import Key
from .releases import standard_library
from .tool import run_tool

SHIFTS = Path(__file__).parent.parent / "harmless/Shifts.kt"
# A class that is `Closeable` only on the JVM, which moves `use` to another overload.
RESOURCE = "class Resource {}: {} {{ {}var closings = 0; {}override fun close() {{ closings++ }} }}"
LIBRARY = {
    "lib/commonMain/Resource.kt": "expect class Resource() : AutoCloseable { var closings: Int; override fun close() }",
    "lib/jvmMain/Resource.kt": "actual " + RESOURCE.format("", "java.io.Closeable", "actual ", "actual "),
    "lib/jsMain/Resource.kt": "actual " + RESOURCE.format("", "AutoCloseable", "actual ", "actual "),
}


def run(tool: Path) -> int:
    case = casefile.Case(
        modules={"lib": [], "app": ["lib"]}, files={**LIBRARY, "app/commonMain/Shifts.kt": SHIFTS.read_text()}
    )
    with tempfile.TemporaryDirectory() as root, tempfile.TemporaryDirectory() as out:
        builds = both_schemes(casefile.expand(case, Path(root)), Path(out))
        findings = json.loads(run_tool(tool, "--project", root, "--format", "json", "--all"))["findings"]
        shifts = [finding for finding in findings if finding["code"] == "overload-shift"]
        faults = [f"line {shift['line']} is not a note" for shift in shifts if shift["severity"] != "note"]
        for target, execute in ("jvm", on_jvm), ("js", on_js):
            today, separate = (execute(build).splitlines() for build in builds)
            faults += [f"{target}: `{a}` becomes `{b}`" for a, b in zip(today, separate, strict=True) if a != b]
    print(f"{len(shifts)} shifts were run on the JVM and on JS", *faults, sep="\n  ")
    return 1 if faults or not shifts else 0


def outputs(build: Build, source_set: str) -> list[str]:
    return [str(build.artifact(Key(module, source_set))) for module in (":app", ":lib")]


def execute_with(*command: str | Path) -> str:
    """What the program prints, and the first line of its stack trace."""
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    return result.stdout + "".join(result.stderr.splitlines()[:1])


def on_jvm(build: Build) -> str:
    classpath = ":".join([*outputs(build, "jvmMain"), str(standard_library("jvm"))])
    return execute_with(jdk() / "bin/java", "-cp", classpath, "ShiftsKt")


def on_js(build: Build) -> str:
    app, library = outputs(build, "jsMain")
    libraries = ":".join([app, library, str(standard_library("js"))])
    arguments = ["-Xir-produce-js", f"-Xinclude={app}", "-libraries", libraries, "-ir-output-name", "linked"]
    if errors := build.run("js", [*arguments, "-ir-output-dir", str(build.out / "linked")]):
        raise SystemExit(errors[0].message)
    return execute_with("node", build.out / "linked/linked.js")
