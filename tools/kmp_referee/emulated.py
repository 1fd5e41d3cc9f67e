"""Runs the cases on a program for another system, under Wine or qemu-user, beside this machine's program."""

import json
import os
import subprocess
import tempfile
from pathlib import Path, PureWindowsPath

from . import casefile
from .artifacts import CACHE, call
from .project import MODEL_FILE, Project
from .score import Report, check, compare
from .tool import ToolError, run_tool

WINE_PREFIX = CACHE / "wine"
# Wine shows the whole file system as `Z:`. The projects are on `C:`, so their libraries are on another drive.
PROJECT_DRIVE = WINE_PREFIX / "drive_c"
PATH_FIELDS = ("path", "roots", "jdkHome", "bootJar")


def windows_path(path: str | Path) -> str:
    if Path(path).is_relative_to(PROJECT_DRIVE):
        return str(PureWindowsPath("C:/", Path(path).relative_to(PROJECT_DRIVE)))
    return str(PureWindowsPath("Z:" if Path(path).is_absolute() else "", path))


def with_windows_paths(value: object, field: str = "") -> object:
    match value:
        case dict():
            return {name: with_windows_paths(item, name) for name, item in value.items()}
        case list():
            return [with_windows_paths(item, field) for item in value]
        case str() if field in PATH_FIELDS:
            return windows_path(value)
    return value


def with_crlf(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")


def save_as_on_windows(project: Project) -> None:
    (project.root / MODEL_FILE).write_text(json.dumps(with_windows_paths(project.model), indent=1))
    for file in (file for file in project.root.rglob("*") if file.is_file()):
        file.write_bytes(with_crlf(file.read_bytes()))


def sources(project: Project) -> dict[str, bytes]:
    return {project.relative(file): file.read_bytes() for file in project.root.rglob("*.kt")}


class Trial:
    def __init__(self, program: Path, emulator: Path, tool: Path) -> None:
        self.program, self.emulator, self.tool = program, emulator, tool
        self.is_windows = program.suffix == ".exe"
        self.exact = self.fixed = 0

    def run(self, project: Project, modules: list[str], *options: str) -> Report:
        root = windows_path(project.root) if self.is_windows else project.root
        arguments = ["--format", "json", "--all", *(f"--module={module}" for module in modules), *options]
        report: Report = json.loads(run_tool(self.emulator, self.program, "--project", root, *arguments))
        return report

    def differences(self, case: casefile.Case, scratch: Path) -> list[str]:
        """Where the emulated program does not do what this machine's does."""
        here, there = (casefile.expand(case, scratch / name) for name in ("here", "caf\u00e9 au lait"))
        if self.is_windows:
            save_as_on_windows(there)
        wanted, got = check(self.tool, here, case.switch), self.run(there, case.switch)
        self.exact += not compare(there, case.expected or [], got).disagreements()
        differences = []
        if got["findings"] != wanted["findings"] or len(got["unchecked"]) != len(wanted["unchecked"]):
            differences += [f"only here: {it}" for it in wanted["findings"] if it not in got["findings"]]
            differences += [f"only there: {it}" for it in got["findings"] if it not in wanted["findings"]]
            differences.append(f"unchecked here: {wanted['unchecked']}, and there: {got['unchecked']}")
        before = sources(here)
        check(self.tool, here, case.switch, "--fix")
        if (fixed := sources(here)) != before:
            self.fixed += 1
            self.run(there, case.switch, "--fix")
            fixed, written = (
                {name: with_crlf(it) if self.is_windows else it for name, it in fixed.items()},
                sources(there),
            )
            names = sorted(fixed.keys() | written.keys())
            differences += [
                f"--fix wrote {it}: {written.get(it)!r}" for it in names if fixed.get(it) != written.get(it)
            ]
        return differences


def start_wine() -> None:
    """Makes a prefix of its own, and keeps its server up between runs, since each start takes seconds."""
    os.environ.update(
        WINEPREFIX=str(WINE_PREFIX), WINEDEBUG="-all", WINEDLLOVERRIDES="mscoree,mshtml=", LC_ALL="C.UTF-8"
    )
    WINE_PREFIX.mkdir(parents=True, exist_ok=True)
    for command in (["wineserver", "--persistent=30"], ["wineboot"]):
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
    # Rust's standard library takes random numbers from this library of Windows 10, which Wine 8.0 lacks.
    if not (library := PROJECT_DRIVE / "windows/system32/bcryptprimitives.dll").exists():
        exports = WINE_PREFIX / "bcryptprimitives.def"
        exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
        call("x86_64-w64-mingw32-gcc", "-shared", "-o", library, exports)


def run(cases: list[Path], trial: Trial) -> int:
    if trial.is_windows:
        start_wine()
    same = 0
    for path in cases:
        with tempfile.TemporaryDirectory(dir=PROJECT_DRIVE if trial.is_windows else None) as scratch:
            try:
                differences = trial.differences(casefile.read(path), Path(scratch))
            except ToolError as failure:
                differences = [str(failure)]
        same += not differences
        if differences:
            print(path, *differences, sep="\n  ", flush=True)
    print(f"{same} of {len(cases)} as on this machine, {trial.fixed} of them with --fix; {trial.exact} exact")
    return int(same < len(cases))
