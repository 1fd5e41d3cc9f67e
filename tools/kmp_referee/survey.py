"""Decodes every artifact of `survey.txt` and the klibs of the Native distribution with `kmp-sepcheck inspect`.

What it prints for a jar or an AAR is compared with what kotlin-metadata-jvm reads. The status is 1 if anything differs
or cannot be decoded.
"""

import argparse
import re
import struct
import subprocess
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from .artifacts import KOTLIN, Artifact, cached, call, prefetch
from .compiler import COMPILERS, QUICK_START, REFERENCE, digest, java
from .releases import GROUP, NATIVE_STDLIB, native_home

TOOLS = Path(__file__).parent.parent
READER = TOOLS / "metadata/Declarations.kt"
ANNOTATIONS = re.compile(r"^ *(@[^ (]+(\([^)]*\))? )*")
CLASS = re.compile(r"^(?:[a-z-]+ )*(?:class|interface|object) (.+?)(?:<| : |$)")

# A package, the class that a declaration is or is in, and its signature.
Declaration = tuple[str, str, str]


def fetch() -> list[Path]:
    lines = (TOOLS / "survey.txt").read_text().splitlines()
    artifacts = [Artifact.parse(line) for line in lines if line and not line.startswith("#")]
    prefetch(artifacts)
    return [artifact.path() for artifact in artifacts]


def native_klibs() -> list[Path]:
    home = native_home(KOTLIN)
    return [home / NATIVE_STDLIB, *sorted(home.glob("klib/platform/*/*"))]


def describe(path: Path) -> tuple[str, str]:
    """The kind of an archive, and the Kotlin version that it names: a klib its compiler's, a jar its metadata's."""
    with zipfile.ZipFile(path) as outer:
        archive = zipfile.ZipFile(outer.open("classes.jar")) if path.suffix == ".aar" else outer
        for name in archive.namelist():
            if name.endswith("default/manifest"):
                version = re.findall(r"compiler_version=(\d+\.\d+)", archive.read(name).decode())[0]
                return "klib" if path.suffix == ".klib" else "metadata jar", version
            if name.endswith(".kotlin_module"):
                return path.suffix[1:], "{}.{}".format(*struct.unpack(">2i", archive.read(name)[4:12]))
    return path.suffix[1:], "none"


def inspected(listing: str) -> Iterator[Declaration]:
    package, owners = "", [""]
    for line in listing.splitlines():
        text, _, file_class = ANNOTATIONS.sub("", line).removesuffix(" {").partition(" // in ")
        if line.startswith("package "):
            package = line.removeprefix("package ").replace("<root>", "")
        elif text == "}":
            owners.pop()
        elif declared := CLASS.match(text):
            yield package, declared[1], text
            owners.extend([declared[1]] * line.endswith(" {"))
        # A top-level callable without a file class is a built-in, which is in no class file.
        elif owners[-1] or file_class or "typealias " in text:
            yield package, owners[-1], text


def reference(paths: list[Path]) -> dict[str, Counter[Declaration]]:
    # The compiler's jar has ASM.
    library = Artifact(GROUP, "kotlin-metadata-jvm", KOTLIN).path()
    classpath, jvm = f"{library}:{REFERENCE.classpath()}", java(QUICK_START, REFERENCE)
    reader = cached(
        f"metadata-reader-{digest([READER])}.jar",
        lambda path: call(
            *jvm, "-cp", classpath, COMPILERS["jvm"], READER, "-Werror", "-no-stdlib", "-cp", classpath, "-d", path
        ),
    )
    command = [*jvm, "-cp", f"{classpath}:{reader}", "DeclarationsKt", *map(str, paths)]
    declarations: defaultdict[str, Counter[Declaration]] = defaultdict(Counter)
    for line in subprocess.check_output(command, text=True).splitlines():
        file, package, owner, signature = line.split("\t")
        declarations[file][package, owner, signature] += 1
    return declarations


def differences(listing: str, expected: Counter[Declaration]) -> list[str]:
    # The listing also has Java classes and built-ins.
    kotlin_classes = {(package, owner) for package, owner, _ in expected}
    found = Counter(it for it in inspected(listing) if not it[1] or it[:2] in kotlin_classes)
    sides = {"lacks": expected - found, "adds": found - expected}
    return [f"{verb} {' '.join(declaration)}" for verb, side in sides.items() for declaration in side.elements()]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=TOOLS.parent / "target/release/kmp-sepcheck", help="the program to run")
    tool = parser.parse_args().tool
    kinds = {path: describe(path) for path in fetch()}
    expected = reference([path for path, (kind, _) in kinds.items() if kind in ("jar", "aar")])
    kinds |= dict.fromkeys(native_klibs(), ("Native distribution", KOTLIN.rpartition(".")[0]))
    decoded: Counter[tuple[str, str]] = Counter()
    faults = 0
    for path, kind in kinds.items():
        result = subprocess.run([tool, "inspect", path], capture_output=True, text=True, check=False)
        decoded[kind] += result.returncode == 0
        problems = [result.stderr.strip()] if result.returncode else []
        if path.name in expected:
            problems += differences(result.stdout, expected[path.name])
        faults += len(problems)
        for problem in problems:
            print(f"{path.name}: {problem}")
    for (name, version), count in sorted(decoded.items()):
        print(f"{name:20} {version:5} {count:5}")
    compared = sum(declarations.total() for declarations in expected.values())
    print(f"Decoded {decoded.total()} of {len(kinds)}. Compared {compared} declarations of {len(expected)}.")
    print(f"Faults and differences: {faults}")
    return int(faults > 0)
