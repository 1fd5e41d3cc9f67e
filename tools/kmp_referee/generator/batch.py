"""Asks the compiler about many programs at once. Its answers stay in the cache."""

import hashlib
import json
import re
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .. import casefile
from ..artifacts import CACHE, locked, remove
from ..build import Build, Result
from ..compiler import PROBE_DIGEST, CompilerError
from ..project import Key, Project
from ..verdict import Change, fact_changes, new_error, written
from .programs import BASICS, BASICS_FILE, Program, draw

SIZE = 250
TARGET = "jvm"
HEADER = f"targets: {TARGET}\nmodule lib:\nmodule app: lib\nswitch: app\n"
LIBRARY_COMMON, LIBRARY, APP = Key(":lib", "commonMain"), Key(":lib", "jvmMain"), Key(":app", "jvmMain")
# A use's file, or a declaration of a program, in the message of an error without a place.
MENTION = re.compile(r"app/commonMain/p\d+/Use\d+\.kt|\bp\d+(?=[./](?:lib|app)\b)")


class Selection(Project):
    """A project with only some of its files."""

    def __init__(self, whole: Project, paths: Collection[str]) -> None:
        super().__init__(whole.root, whole.model)
        self.paths = sorted(paths)

    def files(self, key: Key, suffix: str = "kt") -> list[Path]:
        roots = tuple(f"{root}/" for root in self.sets[key]["roots"])
        return [self.root / path for path in self.paths if path.startswith(roots) and path.endswith(f".{suffix}")]


class Batch:
    def __init__(self, seed: int, index: int, kotlin: str) -> None:
        self.programs = [draw(seed, number) for number in range(index * SIZE, (index + 1) * SIZE)]
        self.case = casefile.parse(f"kotlin: {kotlin}\n{HEADER}")
        self.case.files = {BASICS_FILE: BASICS} | {
            path: text for program in self.programs for path, text in program.files().items()
        }
        digest = hashlib.sha256((casefile.fingerprint(self.case) + PROBE_DIGEST).encode()).hexdigest()
        self.folder = CACHE / "generated" / f"seed-{seed}-batch-{index}-{digest[:10]}"
        self.root = self.folder / "project"
        # The application's classes. Those with the flag lack the uses that fail.
        self.jars = (self.folder / "today.jar", self.folder / "separate.jar")
        self.answers = self.folder / "verdicts.json"

    def verdicts(self) -> dict[str, list[str]]:
        """The verdict on each use that compiles today. A program's name has the failures that no use is blamed for."""
        with locked(self.folder):
            if not self.answers.exists():
                self.ask()
        verdicts: dict[str, list[str]] = json.loads(self.answers.read_text())
        return verdicts

    def ask(self) -> None:
        print(f"asking the compiler about {self.folder.name}", file=sys.stderr, flush=True)
        remove(self.folder)
        project = casefile.expand(self.case, self.root)
        with tempfile.TemporaryDirectory() as scratch:
            sieve = Sieve(project, Path(scratch), set(self.case.files))
            refused = []
            for key in (LIBRARY_COMMON, LIBRARY, APP):
                for result, blamed in sieve.rounds(key, separate=False):
                    refused += [f"{culprit}\t{error.message}\n" for culprit, error in blamed]
                    sieve.built[key] = result
            (self.folder / "refused.tsv").write_text("".join(refused))
            for path in self.case.files.keys() - sieve.paths:
                (self.root / path).unlink()
            today = sieve.built.pop(APP)
            verdicts, separate = sieve.judge(today)
            for result, jar in zip((today, separate), self.jars, strict=True):
                shutil.copy(result.output, jar)
            unfinished = self.answers.with_suffix(".part")
            unfinished.write_text(json.dumps(verdicts, indent=1))
            unfinished.replace(self.answers)

    def with_binaries(self) -> Project:
        """The project with its libraries as the klib and jar that the compiler makes of them."""
        root, unfinished = self.folder / "binary", self.folder / "binary.part"
        with locked(self.folder):
            if not root.exists():
                remove(unfinished)
                casefile.publish_libraries(Project(shutil.copytree(self.root, unfinished)))
                unfinished.rename(root)
        return Project(root)

    def as_case(self, program: Program, uses: list[str]) -> str:
        files = {BASICS_FILE: BASICS} | program.library | {path: program.uses[path].text for path in uses}
        return f"kotlin: {self.case.kotlin}\n{HEADER}" + "".join(f"-- {path}\n{text}" for path, text in files.items())


@dataclass
class Sieve:
    """Builds until nothing fails, each time without what failed before, since one error hides the later phases."""

    project: Project
    scratch: Path
    paths: set[str]
    built: dict[Key, Result] = field(default_factory=dict)

    def rounds(self, key: Key, *, separate: bool) -> Iterator[tuple[Result, list[tuple[str, CompilerError]]]]:
        """Each build, with its errors and the use or program that each is blamed on."""
        while True:
            result = self.compile(key, self.paths, separate)
            blamed = [(culprit, error) for error in result.errors if (culprit := self.named_in(error))]
            if result.errors and not blamed:
                blamed = [self.bisect(key, separate, result.errors[0])]
            yield result, blamed
            if not blamed:
                return
            culprits = {culprit for culprit, _ in blamed}
            self.paths = {path for path in self.paths if not {path, program_of(path)} & culprits}

    def compile(self, key: Key, paths: set[str], separate: bool) -> Result:
        out = Path(tempfile.mkdtemp(dir=self.scratch))
        others = {other: result for other, result in self.built.items() if other != key}
        return Build(Selection(self.project, paths), out, separate, probed=key == APP, results=others).result(key)

    def named_in(self, error: CompilerError) -> str | None:
        if (path := self.project.relative(error.path)) in self.paths:
            return path if is_use(path) else program_of(path)
        known = self.paths | set(map(program_of, self.paths))
        return next((mention for mention in MENTION.findall(error.message) if mention in known), None)

    def bisect(self, key: Key, separate: bool, error: CompilerError) -> tuple[str, CompilerError]:
        def owner(path: str) -> str:
            return path if key == APP else program_of(path)

        suspects = sorted({owner(path) for path in self.paths - {BASICS_FILE} if is_use(path) == (key == APP)})
        while len(suspects) > 1:
            half = set(suspects[: len(suspects) // 2])
            errors = self.compile(
                key, {path for path in self.paths if owner(path) in half} | {BASICS_FILE}, separate
            ).errors
            error = errors[0] if errors else error
            suspects = [suspect for suspect in suspects if (suspect in half) == bool(errors)]
        return suspects[0], error

    def judge(self, today: Result) -> tuple[dict[str, list[str]], Result]:
        """A use's facts are those of the last build that it is in."""
        changes: dict[str, set[Change]] = defaultdict(set, {path: set() for path in self.paths if is_use(path)})
        before = today.facts()
        for result, blamed in self.rounds(APP, separate=True):
            culprits = {culprit for culprit, _ in blamed}
            for culprit, error in blamed:
                changes[culprit].add(new_error(error).relative_to(self.project))
            for change in fact_changes(before, result.facts()):
                path = self.project.relative(change.path)
                if not blamed or {path, program_of(path)} & culprits:
                    changes[path].add(change.relative_to(self.project))
        return {name: written({change: [TARGET] for change in found}) for name, found in changes.items()}, result


def is_use(path: str) -> bool:
    return path.startswith("app/")


def program_of(path: str) -> str:
    return path.split("/")[2]
