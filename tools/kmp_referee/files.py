"""Holds kmp-sepcheck against the compiler on a folder of Kotlin files, each of which stands alone."""

import hashlib
import json
import re
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from . import agree, casefile
from .artifacts import CACHE, locked, remove
from .build import Result
from .bytecode import Compilation, Oracle
from .compiler import PROBE_DIGEST, CompilerError
from .generator.batch import APP, TARGET, Selection, Sieve
from .project import Project
from .rows import FAILURES, rows
from .score import by_file, compare
from .tally import VIEWS, Options, Tally

SIZE = 1000
SOURCES = "app/commonMain"
PACKAGE = re.compile(r"^[ \t]*package[ \t]+([\w.]+)", re.MULTILINE)
FILE_ANNOTATION = re.compile(r"^[ \t]*@file\s*:.*\n", re.MULTILINE)
MENTION = re.compile(r"\bp\d+(?=[./])")


def isolated(text: str, prefix: str) -> str:
    """The file in a package of its own, with every line where it was."""
    if package := PACKAGE.search(text):
        moved = re.sub(rf"(?<![\w.])(?={re.escape(package[1])}\.)", f"{prefix}.", text[package.end() :])
        return f"{text[: package.start(1)]}{prefix}.{package[1]}{moved}"
    start = max((annotation.end() for annotation in FILE_ANNOTATION.finditer(text)), default=0)
    # A class is the only thing with a capital that an import can start with.
    moved = re.sub(r"(?m)^([ \t]*import[ \t]+)(?=[A-Z])", rf"\1{prefix}.", text[start:])
    return f"{text[:start]}package {prefix}; {moved}"


class FileSieve(Sieve):
    def named_in(self, error: CompilerError) -> str | None:
        """Blames a whole file, by the error's place or by the package in its message."""
        if (path := self.project.relative(error.path)) in self.paths:
            return path
        folders = tuple(f"{SOURCES}/{package}/" for package in MENTION.findall(error.message)[:1])
        return next((path for path in self.paths if path.startswith(folders)), None)


class Batch:
    """Files that are compiled together, as the shared code of a JVM project. The answers stay in the cache."""

    def __init__(self, files: dict[str, str], kotlin: str) -> None:
        self.case = casefile.parse(f"kotlin: {kotlin}\ntargets: {TARGET}\nmodule app:\n")
        self.case.files = files
        digest = hashlib.sha256((casefile.fingerprint(self.case) + PROBE_DIGEST).encode()).hexdigest()
        self.root = CACHE / "files" / digest[:8]
        self.accepted = self.root / "accepted.txt"
        self.answers = self.root / "verdicts.json"

    def compiling(self) -> list[str]:
        """The files that the compiler's front end accepts today. Asking that also gives today's facts."""
        with locked(self.root):
            if not self.accepted.exists():
                self.ask_front_end()
        return self.accepted.read_text().splitlines()

    def ask_front_end(self) -> None:
        print(f"asking the compiler for the facts of {len(self.case.files)} files", file=sys.stderr, flush=True)
        remove(self.root)
        with tempfile.TemporaryDirectory() as scratch:
            sieve, refused = FileSieve(self.expand(), Path(scratch), set(self.case.files)), []
            for result, blamed in sieve.rounds(APP, separate=False):
                refused += [f"{path}\t{error.line}\t{error.message}\n" for path, error in blamed]
                accepted = sieve.paths - {path for path, _ in blamed}
                # A syntax error ends the compilation before any fact, and a crash, which has no line, halfway.
                if result.facts() and all(error.line for _, error in blamed):
                    break
            self.keep(result, "today", accepted)
        (self.root / "refused.tsv").write_text("".join(refused))
        self.leave_only(accepted)

    def ask_verdicts(self) -> None:
        paths = set(self.accepted.read_text().splitlines())
        print(f"asking the compiler for the verdicts on {len(paths)} files", file=sys.stderr, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            sieve = FileSieve(Project(self.root), Path(scratch), paths)
            *_, (today, _) = sieve.rounds(APP, separate=False)
            self.leave_only(sieve.paths)
            self.keep(today, "today", sieve.paths)
            verdicts, separate = sieve.judge(today)
            self.keep(separate, "separate", sieve.paths)
        write_whole(self.answers, json.dumps(verdicts, indent=1))

    def leave_only(self, paths: set[str]) -> None:
        for path in self.case.files.keys() - paths:
            (self.root / path).unlink(missing_ok=True)
        write_whole(self.accepted, "\n".join(sorted(paths)))

    def expand(self) -> Project:
        """A case has kotlin-test only in its tests, and these files may use it."""
        project = casefile.expand(self.case, self.root)
        for source_set in project.sets.values():
            paths = casefile.libraries(self.case, [TARGET], "Test", is_shared="platform" not in source_set)
            source_set["dependencies"] = [{"path": str(path)} for path in paths]
        project.save()
        return project

    def keep(self, result: Result, view: str, paths: set[str]) -> None:
        root = f"{self.root.resolve()}/"
        facts = [fact._replace(path=fact.path.removeprefix(root)) for fact in result.facts()]
        write_whole(self.root / f"{view}.tsv", "".join(f"{fact}\n" for fact in agree.comparable(facts, paths)))
        if result.output.exists():
            shutil.copy(result.output, self.root / f"{view}.jar")

    def verdicts(self, options: Options) -> dict[str, list[str]] | None:
        """The verdict on each file that compiles today, if the options need it and allow for it."""
        if options.views != ["today"] and not options.cached_only:
            self.compiling()
            with locked(self.root):
                if not self.answers.exists():
                    self.ask_verdicts()
        verdicts: dict[str, list[str]] | None = json.loads(self.answers.read_text()) if self.answers.exists() else None
        return verdicts

    def changed_code(self, verdicts: dict[str, list[str]], oracle: Path) -> dict[str, list[str]]:
        """The rows of bytecode, by file. They are kept for each oracle, since comparing classes is slow."""
        file = self.root / f"bytecode-{hashlib.sha256(oracle.read_bytes()).hexdigest()[:8]}.txt"
        if not file.exists():
            today, separate = (self.root / f"{view}.jar" for view in VIEWS)
            compilations = [Compilation(TARGET, list(verdicts), today, separate)] if separate.exists() else []
            placed = [line for verdict in verdicts.values() for line in verdict]
            file.write_text("\n".join(Oracle(oracle, self.root, compilations, has_independent_files=True).rows(placed)))
        changed = defaultdict(list)
        for line in file.read_text().splitlines():
            changed[line.partition(":")[0]].append(line)
        return changed

    def measure(self, paths: list[str], verdicts: dict[str, list[str]] | None, tally: Tally) -> None:
        project, options = Project(self.root), tally.options
        failing = {path for path, lines in (verdicts or {}).items() if is_failure(lines)}
        tally.lines += sum(self.case.files[path].count("\n") for path in paths)
        for view in options.views:
            if view == "today" or verdicts:
                files = set(paths) - (failing if view == "separate" else set())
                tally.add_facts(project, (self.root / f"{view}.tsv").read_text(), TARGET, view, files)
        report = tally.add_unknowns(project) if options.unknowns else None
        if not report or not verdicts:
            return
        parts, changed = by_file(report, verdicts), self.changed_code(verdicts, options.oracle)
        tally.add_score(project, compare(project, [], parts[""]), [])
        for path, placed in verdicts.items():
            verdict = placed + ([] if path in failing else changed[path])
            tally.add_score(project, compare(Selection(project, [path]), verdict, parts[path]), verdict)


def is_failure(verdict: list[str]) -> bool:
    return any(row.site.code in FAILURES for row in rows(verdict))


def write_whole(file: Path, text: str) -> None:
    """Another run, or the next after an interruption, never finds a part of the text."""
    unfinished = file.with_suffix(".part")
    unfinished.write_text(text)
    unfinished.replace(file)


def batches(folder: Path, kotlin: str) -> list[Batch]:
    if not (found := sorted(folder.rglob("*.kt"))):
        raise SystemExit(f"{folder} has no .kt files")
    files = [
        (
            f"{SOURCES}/p{number}/{'_'.join(file.relative_to(folder).parts)}",
            isolated(file.read_text("utf-8-sig", "replace"), f"p{number}"),
        )
        for number, file in enumerate(found)
    ]
    return [Batch(dict(files[start : start + SIZE]), kotlin) for start in range(0, len(files), SIZE)]


def run(folder: Path, kotlin: str, options: Options, *, prepare: bool) -> int:
    tally, offered, compiling, judged = Tally(options), 0, 0, 0
    for batch in batches(folder, kotlin):
        if options.cached_only and not batch.accepted.exists():
            continue
        verdicts, paths = batch.verdicts(options), batch.compiling()
        offered, compiling = offered + len(batch.case.files), compiling + len(paths)
        judged += len(verdicts or {})
        if paths and not prepare:
            batch.measure(paths, verdicts, tally)
    status = 0 if prepare else tally.finish()
    print(f"  {compiling} of {offered} files compile today, and {judged} of those were also built with the flag")
    return status
