"""Makes a subject's project, with a module for each class, and asks the compiler which modules build with the flag."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from random import Random

from ..artifacts import CACHE, locked, remove
from ..build import Build
from ..casefile import common_libraries
from ..compiler import CompilerError
from ..project import Dependency, Key, Module, Project
from ..releases import standard_library
from ..tool import run_tool
from . import uses
from .subjects import SAMPLE_SIZES, Classpaths, Subject
from .uses import PublicClass

VERDICT_FILE = "verdict.json"
# Classes are compiled together, and one at a time only if that fails.
BATCH = 10
# Some classes of a sample cannot be used even today, so this many more are drawn for each that is wanted.
SPARE = 0.25

# For each module, the compiler's first message with the flag, or None if it builds.
Verdict = dict[str, str | None]


class UnavailableError(Exception):
    """Maven lacks a part of the subject, or it has nothing for shared code."""


def folder_of(subject: Subject, kotlin: str, seed: int) -> Path:
    return CACHE / "pairing" / f"kotlin-{kotlin}-seed-{seed}" / subject.name


def cached_verdict(folder: Path) -> Verdict | None:
    file = folder / VERDICT_FILE
    return json.loads(file.read_text()) if file.exists() else None


def verdict(subject: Subject, kotlin: str, seed: int, tool: Path) -> Verdict:
    folder = folder_of(subject, kotlin, seed)
    with locked(folder):
        if (known := cached_verdict(folder)) is not None:
            return known
        remove(folder)
        classpaths = subject.classpaths()
        classes = [
            found
            for path in classpaths.sampled
            for found in uses.public_classes(run_tool(tool, "inspect", path))
            if subject.offers(found)
        ]
        if classpaths.missing or not classes:
            raise UnavailableError([*classpaths.missing, "it has no public class"][0])
        opt_ins = sorted({f"-opt-in={found.name}" for found in classes if found.is_opt_in_marker})
        trials = Trials(folder, kotlin, classpaths, opt_ins)
        result = trials.judge(classes, SAMPLE_SIZES[subject.kind], Random(f"{seed} {subject.name}"))
        (folder / VERDICT_FILE).write_text(json.dumps(result, indent=1) + "\n")
        return result


@dataclass
class Trials:
    folder: Path
    kotlin: str
    classpaths: Classpaths
    arguments: list[str]

    def judge(self, classes: list[PublicClass], size: int, random: Random) -> Verdict:
        drawn = uses.sample(classes, size + int(size * SPARE), random)
        for found in drawn:
            self.write(found, found.use(random))
        usable = self.usable_today(drawn)
        for found in usable[size:]:
            remove(self.folder / found.name)
        chosen = usable[:size]
        Project.of_modules(self.folder, [self.module([found]) for found in chosen], self.kotlin).save()
        result: Verdict = {}
        for start in range(0, len(chosen), BATCH):
            batch = chosen[start : start + BATCH]
            fails = bool(self.errors(batch, separate=True))
            for found in batch:
                errors = self.errors([found], separate=True) if fails else []
                result[f":{found.name}"] = errors[0].message if errors else None
        return result

    def usable_today(self, classes: list[PublicClass]) -> list[PublicClass]:
        """A use that does not compile today gives way to a mere mention, and a class that has none is left out."""
        while classes and (errors := self.errors(classes, separate=False)):
            failing = {Path(error.path).parent.name for error in errors if error.path}
            if not failing:
                raise UnavailableError(f"it does not build today: {errors[0].message}")
            for found in [found for found in classes if found.name in failing]:
                if (self.folder / found.name / "Use.kt").read_text().endswith(found.mention()):
                    remove(self.folder / found.name)
                    classes = [other for other in classes if other is not found]
                else:
                    self.write(found, found.mention())
        return classes

    def write(self, found: PublicClass, code: str) -> None:
        (self.folder / found.name).mkdir(parents=True, exist_ok=True)
        (self.folder / found.name / "Use.kt").write_text(f"package use_{found.name.replace('.', '_')}\n\n{code}")

    def module(self, classes: list[PublicClass]) -> Module:
        def entries(paths: list[Path]) -> list[Dependency]:
            return [{"path": str(path)} for path in paths]

        shared = entries(self.classpaths.shared + common_libraries(["jvm"], self.kotlin))
        jvm = entries([*self.classpaths.jvm, standard_library("jvm", self.kotlin)])
        return {
            "name": f":{classes[0].name}",
            "compilerArgs": self.arguments,
            "sourceSets": [
                {"name": "commonMain", "roots": [found.name for found in classes], "dependencies": shared},
                {"name": "jvmMain", "platform": "jvm", "dependsOn": ["commonMain"], "dependencies": jvm},
            ],
        }

    def errors(self, classes: list[PublicClass], *, separate: bool) -> list[CompilerError]:
        module: Module = {**self.module(classes), "name": ":app"}
        with tempfile.TemporaryDirectory() as out:
            build = Build(Project.of_modules(self.folder, [module], self.kotlin), Path(out), separate, probed=False)
            return build.result(Key(":app", "jvmMain")).errors
