"""Runs the Kotlin compiler in one warm JVM, with the probe that records its decisions."""

import hashlib
import os
import subprocess
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

from .artifacts import cached, call, jdk
from .releases import Release

PROBE_SOURCES = sorted((Path(__file__).parent.parent / "probe").glob("*.kt"))
# What the probe uses under another name, or cannot use, before a version.
OLDER_API = {
    "2.3.0": {"override val pluginId": "val pluginId"},
    "2.3.20": {
        "FirNamedFunction": "FirSimpleFunction",
        "hasResolvedType": "isResolved",
        "owner?.source": "(owner as? org.jetbrains.kotlin.fir.symbols.FirBasedSymbol<*>)?.source",
        "declaration.isLocal": "!declaration.isNonLocal",
    },
}
COMPILERS = {
    "jvm": "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler",
    "js": "org.jetbrains.kotlin.cli.js.K2JSCompiler",
    "wasm": "org.jetbrains.kotlin.cli.js.KotlinWasmCompiler",
    "native": "org.jetbrains.kotlin.cli.bc.K2Native",
    "metadata": "org.jetbrains.kotlin.cli.metadata.KotlinMetadataCompiler",
    # The same compiler, from the Native distribution.
    "native-metadata": "org.jetbrains.kotlin.cli.metadata.KotlinMetadataCompiler",
}
REFERENCE = Release()
WERROR_SUMMARY = "warnings found and -Werror specified"
# These make short runs cheap, and long ones slower than the compiler really is.
QUICK_START = ("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")


def digest(sources: list[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:10]


# The server has no part in the facts, so a change to it leaves cached answers valid.
PROBE_DIGEST = digest([path for path in PROBE_SOURCES if path.name != "Server.kt"])


class CompilerError(NamedTuple):
    path: str
    line: int
    column: int
    message: str


class Compiler:
    def __init__(self, options: tuple[str, ...] = (), release: Release = REFERENCE) -> None:
        self.probe = probe(release)
        classpath = f"{release.classpath()}{os.pathsep}{self.probe}"
        command = [*java(options, release), "-cp", classpath, "referee.ServerKt"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.cpu_seconds = 0.0

    def run(self, kind: str, arguments: list[str], facts: Path | None = None) -> list[CompilerError]:
        """What fails the compilation, which with `-Werror` includes the warnings.

        `kind` is a key of `COMPILERS`. The probe is loaded only if there is a file for its facts.
        """
        assert self.process.stdin and self.process.stdout
        plugin = [f"-Xplugin={self.probe}"] if facts else []
        # Without the first, errors hide warnings. `-nowarn` spares a warning that `-Xwarning-level` made an error.
        warnings = "-Xreport-all-warnings" if "-Werror" in arguments else "-nowarn"
        request = [COMPILERS[kind], facts, *arguments, *plugin, warnings, "-Xrender-internal-diagnostic-names"]
        print(*request, sep="\t", file=self.process.stdin, flush=True)
        errors = []
        for reply in self.process.stdout:
            match reply.rstrip("\n").split("\t"):
                case ["error", path, line, column, message]:
                    errors.append(CompilerError(path, max(int(line), 0), max(int(column), 0), message))
                case ["done", status, cpu_milliseconds]:
                    self.cpu_seconds = int(cpu_milliseconds) / 1000
                    errors = [error for error in errors if error.message != WERROR_SUMMARY] or errors
                    return [] if status == "OK" else errors or [CompilerError("", 0, 0, status)]
        raise SystemExit("the compiler process ended early")

    def close(self) -> int:
        """Ends the process and returns its peak memory, as `ru_maxrss`."""
        assert self.process.stdin
        self.process.stdin.close()
        return os.wait4(self.process.pid, 0)[2].ru_maxrss


running: dict[Release, Compiler] = {}


def shared_compiler(release: Release) -> Compiler:
    """Only the compilers of one version are kept, since each holds gigabytes."""
    for other in [other for other in running if other.version != release.version and other.native == release.native]:
        running.pop(other).close()
    if release not in running:
        running[release] = Compiler(QUICK_START, release)
    return running[release]


def java(options: tuple[str, ...], release: Release) -> list[str]:
    limits = ["-Xmx5g", "-Xss16m", "-XX:ReservedCodeCacheSize=512m"]
    return [f"{jdk()}/bin/java", *limits, *options, release.home_option()]


def probe(release: Release) -> Path:
    renames = [pair for since, names in OLDER_API.items() if release.is_before(since) for pair in names.items()]

    def build(jar: Path) -> None:
        kotlinc = (*java(QUICK_START, REFERENCE), "-cp", REFERENCE.classpath(), COMPILERS["jvm"])
        with tempfile.TemporaryDirectory() as sources:
            for source in PROBE_SOURCES:
                text = source.read_text()
                for new, old in renames:
                    text = text.replace(new, old)
                Path(sources, source.name).write_text(text)
            call(*kotlinc, "-nowarn", "-no-stdlib", "-cp", release.classpath(), "-d", jar, sources)
        with zipfile.ZipFile(jar, "a") as archive:
            service = "org.jetbrains.kotlin.compiler.plugin.CompilerPluginRegistrar"
            archive.writestr(f"META-INF/services/{service}", "referee.Probe\n")

    return cached(f"probe-{release.name}-{digest(PROBE_SOURCES)}.jar", build)
