"""The compilers of each Kotlin version, and the libraries that come with them."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

from .artifacts import KOTLIN, Artifact, cached, call, download, jdk

GROUP = "org.jetbrains.kotlin"
PREVIOUS = "2.4.21"
# One version of each line that has the flag.
MEASURED = ["2.2.21", "2.3.0", "2.3.21", "2.4.0", PREVIOUS, KOTLIN]
# Each platform's standard library, then its kotlin-test.
PLATFORM_LIBRARIES = {
    "jvm": ["kotlin-stdlib", "kotlin-test"],
    "js": ["kotlin-stdlib-js", "kotlin-test-js"],
    "wasmJs": ["kotlin-stdlib-wasm-js"],
    "wasmWasi": ["kotlin-stdlib-wasm-wasi"],
}
# Not every Maven mirror has these for a newer version than the previous one.
LAGGING = {"kotlin-test-js", "kotlin-stdlib-wasm-js", "kotlin-stdlib-wasm-wasi"}
NATIVE_STDLIB = "klib/common/stdlib"
# Gradle's names and the compiler's.
NATIVE_TARGETS = {
    "linuxX64": "linux_x64",
    "linuxArm64": "linux_arm64",
    "mingwX64": "mingw_x64",
    "macosArm64": "macos_arm64",
    "iosArm64": "ios_arm64",
    "iosSimulatorArm64": "ios_simulator_arm64",
    "iosX64": "ios_x64",
}


class Release(NamedTuple):
    """A compiler, in the embeddable form that Gradle runs. Kotlin/Native has its own."""

    version: str = KOTLIN
    native: bool = False

    @property
    def name(self) -> str:
        return f"native-{self.version}" if self.native else self.version

    def classpath(self) -> str:
        if self.native:
            return str(native_home(self.version) / "konan/lib/kotlin-native-compiler-embeddable.jar")
        return program("kotlin-compiler-embeddable", self.version)

    def home_option(self) -> str:
        if self.native:
            return f"-Dkonan.home={native_home(self.version)}"
        # The compiler loads the scripting plugin from its home, so it must not be another version's.
        return f"-Dkotlin.home={Path(self.classpath().split(os.pathsep)[0]).parents[1]}"

    def plugin(self, name: str) -> Path:
        """The jar of one of Kotlin's own plugins, such as `compose`."""
        suffix = "" if name == "parcelize" else "-plugin-embeddable"
        return Artifact(GROUP, f"kotlin-{name}-compiler{suffix}", self.version).path()

    def is_before(self, version: str) -> bool:
        def numbers(text: str) -> list[int]:
            return [int(part) for part in text.partition("-")[0].split(".")]

        return numbers(self.version) < numbers(version)


def program(name: str, version: str) -> str:
    """The classpath of one of Kotlin's tools."""
    folder = cached(
        f"{name}-jars-{version}", lambda path: download([Artifact(GROUP, name, version)], path, transitive=True)
    )
    return os.pathsep.join(sorted(map(str, folder.glob("*.jar"))))


def platform_libraries(platform: str, version: str = KOTLIN, *, test: bool = False) -> list[Path]:
    """Kotlin's own libraries for a leaf of the main compiler."""
    kind = "jvm" if platform == "android" else platform
    older = version if Release(version).is_before(PREVIOUS) else PREVIOUS
    return [
        Artifact(GROUP, name, older if name in LAGGING else version, "jar" if kind == "jvm" else "klib").path()
        for name in PLATFORM_LIBRARIES[kind][: None if test else 1]
    ]


def standard_library(platform: str, version: str = KOTLIN) -> Path:
    return native_home(version) / NATIVE_STDLIB if platform == "native" else platform_libraries(platform, version)[0]


def native_home(version: str) -> Path:
    def install(path: Path) -> None:
        archive = Artifact(GROUP, "kotlin-native-prebuilt", version, "tar.gz", "linux-x86_64").path()
        shutil.unpack_archive(archive, path.parent)
        (path.parent / f"kotlin-native-prebuilt-linux-x86_64-{version}").rename(path)

    return cached(f"kotlin-native-{version}", install)


def native_libraries(targets: list[str], version: str, *, platform: bool = True) -> list[Path]:
    """What the distribution gives to code for these targets: the standard library, then the platform libraries."""
    home, names = native_home(version), sorted(NATIVE_TARGETS[target] for target in targets)
    if not platform:
        return [home / NATIVE_STDLIB]
    folder = home / "klib/platform" / names[0] if len(names) == 1 else commonized(names, version)
    return [home / NATIVE_STDLIB, *sorted(path for path in folder.iterdir() if path.is_dir())]


def commonized(targets: list[str], version: str) -> Path:
    """The platform libraries' declarations that all these targets share, as Gradle has them made."""
    group = f"({', '.join(targets)})"

    def commonize(path: Path) -> None:
        classpath = program("kotlin-klib-commonizer-embeddable", version)
        call(
            *(jdk() / "bin/java", "-Xmx5g", "-XX:+UseSerialGC", "-cp", classpath),
            *("org.jetbrains.kotlin.commonizer.cli.CommonizerCLI", "native-dist-commonize"),
            *("-distribution-path", native_home(version), "-output-path", path, "-output-targets", group),
        )
        # The compiler splits its arguments at commas.
        (path / group).rename(path / "klibs")

    return cached(f"commonized-{version}-{'-'.join(targets)}", commonize) / "klibs"
