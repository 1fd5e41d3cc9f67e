"""What the flag changes: the difference between two real builds."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from .build import Build, Fact, Result
from .compiler import CompilerError
from .project import Project
from .rows import METADATA, NO_PLACE

CODES = {
    "call": "overload-shift",
    "receiver": "overload-shift",
    "link": "link-shift",
    "declaration": "inference-change",
    "reified": "inference-change",
    "local": "local-inference-change",
}
OPEN_IN_PLATFORM_TYPES = re.compile(r"[!?]|Mutable|\b(in|out) | & Any")


class Change(NamedTuple):
    path: str
    line: int
    column: int
    code: str
    detail: str

    def relative_to(self, project: Project) -> "Change":
        return self._replace(path=project.relative(self.path) if self.line else NO_PLACE)


def judge(today: Build, separate: Build, target: str | None = None) -> list[str]:
    """A line for each change, with the targets that it affects, then a comment on what could not be judged."""
    project = today.project
    changes: dict[Change, list[str]] = defaultdict(list)
    remarks = []

    def add(found: Iterable[Change], label: str) -> None:
        for change in sorted(set(found)):
            changes[change.relative_to(project)].append(label)

    for leaf in project.leaves(target):
        before, after = today.result(leaf), separate.result(leaf)
        if cause := before.blocked_by or after.blocked_by:
            remarks.append(f"# {leaf} was not judged, because {cause}")
            if before.usable:
                changes[Change(NO_PLACE, 0, 0, "new-error", f"it needs {cause}")].append(project.target(leaf))
            continue
        for error in sorted(set(before.errors) - set(only_in(before, after)), key=str):
            remarks.append(f"# {leaf} fails either way: {Path(error.path).name}:{error.line} {error.message}")
        add([*error_changes(before, after), *fact_changes(before.facts(), after.facts())], project.target(leaf))
    add(metadata_errors(separate), METADATA)
    return written(changes) + remarks


def written(changes: dict[Change, list[str]]) -> list[str]:
    return [f"{c.path}:{c.line}:{c.column} {c.code} [{' '.join(on)}] {c.detail}" for c, on in sorted(changes.items())]


def only_in(left: Result, right: Result) -> list[CompilerError]:
    known = {(e.path, e.line, e.column) for e in right.errors}
    return [e for e in left.errors if (e.path, e.line, e.column) not in known]


def new_error(error: CompilerError) -> Change:
    code = "unresolved-reference" if error.message.startswith("[UNRESOLVED_") else "new-error"
    return Change(error.path, error.line, error.column, code, error.message)


def metadata_errors(build: Build) -> Iterator[Change]:
    """The errors of the metadata compilations that the build needed, in lines where no leaf has one."""
    leaves = build.project.leaves()
    taken = {(e.path, e.line) for key, result in build.results.items() if key in leaves for e in result.errors}
    for key, result in build.results.items():
        if key not in leaves:
            yield from (new_error(e) for e in result.errors if e.line and (e.path, e.line) not in taken)


def error_changes(before: Result, after: Result) -> Iterator[Change]:
    yield from map(new_error, only_in(after, before))
    for e in only_in(before, after):
        yield Change(e.path, e.line, e.column, "fixed-error", e.message)


def fact_changes(before: list[Fact], after: list[Fact]) -> Iterator[Change]:
    old, new = by_place(before), by_place(after)
    for place in old.keys() & new.keys():
        path, line, column, kind = place
        if (path, line, column, "broken") in old or (path, line, column, "broken") in new:
            continue
        gone = [a for a in old[place] if not any(unchanged(a, b) for b in new[place])]
        came = [b for b in new[place] if not any(unchanged(a, b) for a in old[place])]
        if kind in ("link", "receiver"):  # These say more about a call whose callee reads the same.
            kept = {fact.name for fact in gone} & {fact.name for fact in came}
            gone, came = ([fact for fact in facts if fact.name in kept] for facts in (gone, came))
        if not gone or not came or any("<error>" in fact.value for fact in gone + came):
            continue
        detail = " + ".join(f.value for f in gone) + " -> " + " + ".join(f.value for f in came)
        subject = {"call": "", "link": "", "reified": f"reified in {came[0].name}: "}.get(kind, f"{came[0].name}: ")
        yield Change(path, line, column, CODES[kind], subject + detail)


def unchanged(old: Fact, new: Fact) -> bool:
    became_nullable = old.kind == "declaration" and old.value.endswith("!") and new.value.endswith("?")
    return same(old.value, new.value) and not became_nullable


def by_place(facts: list[Fact]) -> dict[tuple[str, int, int, str], list[Fact]]:
    places = defaultdict(list)
    for fact in facts:
        places[fact.path, fact.line, fact.column, fact.kind].append(fact)
    return places


def same(a: str, b: str) -> bool:
    """A Java platform type (`T!`) leaves nullability, mutability and variance open, so it matches each of them."""
    return a == b or ("!" in a + b and OPEN_IN_PLATFORM_TYPES.sub("", a) == OPEN_IN_PLATFORM_TYPES.sub("", b))
