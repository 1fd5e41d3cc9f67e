"""A stand-in for the SDK's `android.jar`, which is not on Maven Central."""

import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from .artifacts import Artifact, cached, call, jdk

FRAMEWORK = Artifact("com.google.android", "android", "4.1.1.4")
# The Java release that an API level's class library follows. Level 35 added `List.removeLast` and its kin.
JAVA_RELEASES = {26: 8, 34: 17, 35: 21}
DEFAULT_API = 35
JDK_RELEASE = 21
MODULES = ("java.base", "java.logging", "java.sql", "java.xml")


def boot_jar(api: int = DEFAULT_API) -> Path:
    """The framework jars of Maven Central lack `java.*`, so the JDK's stubs of the matching release are added."""
    if api not in JAVA_RELEASES:
        raise SystemExit(f"the Android API level must be one of {', '.join(map(str, JAVA_RELEASES))}")

    def merge(path: Path) -> None:
        with zipfile.ZipFile(FRAMEWORK.path()) as framework, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as jar:
            for name in framework.namelist():
                if name.endswith(".class"):
                    jar.writestr(name, framework.read(name))
            for name, content in java_classes(JAVA_RELEASES[api]):
                if name.startswith(("java/", "javax/")):
                    jar.writestr(name, content)

    return cached(f"android-api-{api}.jar", merge)


def java_classes(release: int) -> Iterator[tuple[str, bytes]]:
    if release == JDK_RELEASE:  # A JDK has no stubs of its own release.
        with tempfile.TemporaryDirectory() as folder:
            patterns = ",".join(f"glob:/{module}/java**" for module in MODULES)
            call(jdk() / "bin/jimage", "extract", "--dir", folder, "--include", patterns, jdk() / "lib/modules")
            for file in sorted(Path(folder).rglob("*.class")):
                yield "/".join(file.relative_to(folder).parts[1:]), file.read_bytes()
        return
    # An entry is `RELEASES/MODULE/CLASS.sig`, with one digit in base 36 for each release that has it.
    with zipfile.ZipFile(jdk() / "lib/ct.sym") as stubs:
        for entry in (entry for entry in stubs.namelist() if entry.endswith(".sig")):
            releases, module, name = entry.split("/", 2)
            if module in MODULES and release in (int(digit, 36) for digit in releases):
                yield name.removesuffix(".sig") + ".class", stubs.read(entry)
