"""Measures kmp-sepcheck's resolver against the compiler's, fact by fact, in shared source sets."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from .build import Fact, parse_facts
from .verdict import same

KINDS = ("call", "declaration", "local", "reified")


class Disagreement(NamedTuple):
    path: str
    line: int
    kind: str
    compiler: str | None
    tool: str | None

    @property
    def category(self) -> str:
        return f"{self.kind} {'surplus' if self.compiler is None else 'missing' if self.tool is None else 'wrong'}"

    @property
    def cause(self) -> str:
        if self.compiler is None or self.tool is None:
            return f"{self.category}: {self.compiler or self.tool}"
        return f"{self.category}: {self.tool}, for {self.compiler}"


@dataclass
class Agreement:
    agreed: Counter[str] = field(default_factory=Counter)
    disagreements: list[Disagreement] = field(default_factory=list)

    def add(self, other: "Agreement") -> None:
        self.agreed += other.agreed
        self.disagreements += other.disagreements

    @property
    def percent(self) -> float:
        return 100 * self.agreed.total() / max(self.agreed.total() + len(self.disagreements), 1)

    def __str__(self) -> str:
        total = self.agreed + Counter(disagreement.kind for disagreement in self.disagreements)
        return f"{self.percent:7.3f}%  " + ", ".join(f"{kind} {self.agreed[kind]}/{total[kind]}" for kind in KINDS)


def comparable(facts: list[Fact], shared_files: Collection[str]) -> list[Fact]:
    return [fact for fact in facts if fact.kind in KINDS and fact.origin == "written" and fact.path in shared_files]


def compare(compiler: list[Fact], tool: list[Fact]) -> Agreement:
    """Facts are matched by file, line, kind and value. A wrong, missing or surplus one counts against the tool."""
    theirs, ours, agreement = by_line(compiler), by_line(tool), Agreement()
    for place in sorted(theirs.keys() | ours.keys()):
        offered, lacking = ours[place], []
        for fact in theirs[place]:
            if match := next((other for other in offered if matches(fact.value, other.value)), None):
                offered.remove(match)
                agreement.agreed[fact.kind] += 1
            else:
                lacking.append(fact)
        # Facts at one column are paired first, so that a cause names the two answers to one question.
        both = {fact.column for fact in lacking} & {fact.column for fact in offered}
        left, right = (sorted(facts, key=lambda f: (f.column not in both, f.column)) for facts in (lacking, offered))
        pairs = zip_longest((fact.value for fact in left), (fact.value for fact in right))
        agreement.disagreements += [Disagreement(*place, *pair) for pair in pairs]
    return agreement


def compare_printed(compiler: str, tool: str, files: Collection[str]) -> Agreement:
    """Compares the printed facts of these files. Most rows are equal, and are counted without being parsed."""
    # The probe meets some calls twice, so equal rows count once, as do those of `pair<String, String>()`.
    theirs, ours = (Counter(set(text.split("\n"))) for text in (compiler, tool))
    equal = theirs & ours
    agreement = compare(*(comparable(parse_facts("\n".join((it - equal).elements())), files) for it in (theirs, ours)))
    cells = (row.split("\t", 4) for row in equal.elements() if row)
    agreement.agreed.update(row[3] for row in cells if row[0] in files)
    return agreement


def matches(compiler: str, tool: str) -> bool:
    return compiler == tool or ("!" in compiler and same(compiler, tool))


def by_line(facts: list[Fact]) -> dict[tuple[str, int, str], list[Fact]]:
    places = defaultdict(list)
    for fact in facts:
        places[fact.path, fact.line, fact.kind].append(fact)
    return places
