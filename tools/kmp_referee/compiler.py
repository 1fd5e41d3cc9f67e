"""Runs the Kotlin compiler in one warm JVM, with the probe that records its decisions."""

import hashlib
import os
import subprocess
import zipfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .artifacts import KOTLIN, cached, call, jdk, kotlin_lib

PROBE_SOURCES = sorted((Path(__file__).parent.parent / "probe").glob("*.kt"))
PROBE_DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in PROBE_SOURCES)).hexdigest()[:10]
# These make short runs cheap, and long ones slower than the compiler really is.
QUICK_START = ("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")


class CompilerError(NamedTuple):
    path: str
    line: int
    column: int
    message: str


class Compiler:
    def __init__(self, options: tuple[str, ...] = ()) -> None:
        command = [*java(options), "-cp", f"{kotlin_lib()}/kotlin-compiler.jar:{probe()}", "referee.ServerKt"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.cpu_seconds = 0.0

    def run(self, kind: str, arguments: list[str], facts: Path | None = None) -> list[CompilerError]:
        """`kind` is jvm, js, wasm or metadata. The probe is loaded only if there is a file for its facts."""
        assert self.process.stdin and self.process.stdout
        plugin = [f"-Xplugin={probe()}"] if facts else []
        request = [kind, facts, *arguments, *plugin, "-nowarn", "-Xrender-internal-diagnostic-names"]
        print(*request, sep="\t", file=self.process.stdin, flush=True)
        errors = []
        for reply in self.process.stdout:
            match reply.rstrip("\n").split("\t"):
                case ["error", path, line, column, message]:
                    errors.append(CompilerError(path, int(line), int(column), message))
                case ["done", status, cpu_milliseconds]:
                    self.cpu_seconds = int(cpu_milliseconds) / 1000
                    return errors if errors or status == "OK" else [CompilerError("", 0, 0, status)]
        raise SystemExit("the compiler process ended early")

    def close(self) -> int:
        """Ends the process and returns its peak memory, as `ru_maxrss`."""
        assert self.process.stdin
        self.process.stdin.close()
        return os.wait4(self.process.pid, 0)[2].ru_maxrss


@cache
def shared_compiler() -> Compiler:
    return Compiler(QUICK_START)


def java(options: tuple[str, ...]) -> list[str]:
    limits = ["-Xmx5g", "-Xss16m", "-XX:ReservedCodeCacheSize=512m"]
    return [f"{jdk()}/bin/java", *limits, *options, f"-Dkotlin.home={kotlin_lib().parent}"]


def probe() -> Path:
    def build(jar: Path) -> None:
        classpath = ("-cp", f"{kotlin_lib()}/kotlin-compiler.jar")
        kotlinc = (*java(QUICK_START), *classpath, "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler")
        call(*kotlinc, "-nowarn", *classpath, "-d", jar, *PROBE_SOURCES)
        with zipfile.ZipFile(jar, "a") as archive:
            service = "org.jetbrains.kotlin.compiler.plugin.CompilerPluginRegistrar"
            archive.writestr(f"META-INF/services/{service}", "referee.Probe\n")

    return cached(f"probe-{KOTLIN}-{PROBE_DIGEST}.jar", build)
