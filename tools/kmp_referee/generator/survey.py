"""Scores kmp-sepcheck on the programs of a seed, use by use."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..bytecode import Compilation, Oracle
from ..project import Project
from ..rows import BYTECODE, CHANGED_CODE, FAILURES, SHIFTS, rows
from ..score import Report, Score, by_file, check, compare
from .batch import SIZE, TARGET, Batch, Selection, is_use, program_of
from .programs import Program

MOST_FALSE = 0.01
KINDS_OF_CHANGE = {"errors": FAILURES, "changed calls and types": SHIFTS, "other changes of bytecode": (CHANGED_CODE,)}


@dataclass
class Options:
    tool: Path
    oracle: Path
    seed: int
    programs: int
    kotlin: str
    binary: bool
    cached_only: bool
    top: int
    list_all: bool


class Unit(NamedTuple):
    """What is scored on its own: a use, or all uses of a program whose build fails without a place."""

    program: Program
    paths: list[str]
    verdict: list[str]

    @property
    def name(self) -> str:
        return self.program.name + (f"/{Path(self.paths[0]).stem}" if len(self.paths) == 1 else "")

    @property
    def kind(self) -> tuple[str, str]:
        use = self.program.uses[self.paths[0]]
        return (use.difference, use.kind) if len(self.paths) == 1 else (" + ".join(self.program.parts), "any use")


def batches(options: Options) -> Iterator[tuple[Batch, set[str]]]:
    """Each batch with the programs of it that count, until there are enough. One counts if a use compiles today."""
    wanted = options.programs
    for index in itertools.count():
        batch = Batch(options.seed, index, options.kotlin)
        if options.cached_only and not batch.answers.exists():
            return
        compiling = {program_of(path) for path in batch.verdicts() if is_use(path)}
        counted = [program.name for program in batch.programs if program.name in compiling][:wanted]
        yield batch, set(counted)
        if not (wanted := wanted - len(counted)):
            return


def units(batch: Batch, oracle: Path) -> Iterator[Unit]:
    verdicts = batch.verdicts()
    placed = list(itertools.chain.from_iterable(verdicts.values()))
    compilation = Compilation(TARGET, [path for path in verdicts if is_use(path)], *batch.jars)
    changed: dict[str, list[str]] = defaultdict(list)
    for line in Oracle(oracle, batch.root, [compilation], has_independent_files=True).rows(placed):
        changed[line.partition(":")[0]].append(line)
    for program in batch.programs:
        paths = [path for path in program.uses if path in verdicts]
        if program.name in verdicts:
            yield Unit(program, paths, [line for name in (program.name, *paths) for line in verdicts[name]])
            continue
        for path in paths:
            fails = any(row.site.code in FAILURES for row in rows(verdicts[path]))
            yield Unit(program, [path], verdicts[path] + ([] if fails else changed[path]))


def scores(batch: Batch, counted: set[str], options: Options) -> Iterator[tuple[Unit | None, Score]]:
    """What the report says outside the uses belongs to no unit."""
    project = batch.with_binaries() if options.binary else Project(batch.root)
    report, verdicts = check(options.tool, project, batch.case.switch), batch.verdicts()
    parts = by_file(report, verdicts)
    yield None, compare(project, [], parts[""])
    for unit in units(batch, options.oracle):
        if unit.program.name in counted:
            own: Report = {
                "findings": [finding for path in unit.paths for finding in parts[path]["findings"]],
                "unchecked": [entry for path in unit.paths for entry in parts[path]["unchecked"]],
            }
            yield unit, compare(Selection(project, unit.paths), unit.verdict, own)


def run(options: Options) -> int:
    total, programs, uses = Score(), 0, 0
    groups: dict[tuple[str, str], list[tuple[Unit, Score]]] = defaultdict(list)
    for batch, counted in batches(options):
        programs += len(counted)
        for unit, score in scores(batch, counted, options):
            total.add(score)
            if unit is None:
                print(*(f"{batch.root}: {line}\n" for line in score.disagreements()), sep="", end="")
                continue
            uses += len(unit.paths)
            if score.disagreements():
                groups[unit.kind].append((unit, score))
    print_groups(groups, options)
    print(f"\nSeed {options.seed}: {programs} programs with {uses} uses")
    for name, codes in KINDS_OF_CHANGE.items():
        due, missed = (sum(site.code in codes for site in sites) for sites in (total.due, total.missed))
        print(f"  {name} with a finding: {share(due - missed, due)}")
    print(f"  false findings: {share(len(total.false), len(total.judged))}\n  unchecked entries: {len(total.faults)}")
    return 0 if programs and not total.missed and len(total.false) <= MOST_FALSE * len(total.judged) else 1


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


def print_groups(groups: dict[tuple[str, str], list[tuple[Unit, Score]]], options: Options) -> None:
    ranked = sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
    for (difference, use), members in ranked if options.list_all else ranked[: options.top]:
        print(f"{len(members):4}  {difference}, {use}")
        for unit, score in members if options.list_all else members[:1]:
            print(f"      {unit.name} ({' + '.join(unit.program.parts)})")
            for path in unit.paths:
                lines = unit.program.uses[path].text.splitlines()
                print("       ", *(line.strip() for line in lines if not line.startswith(("package ", "import "))))
            for site, _, detail in rows(unit.verdict):
                if site in score.missed:
                    print(f"          missed {site.code} in line {site.line}: {detail}")
            for site in score.false:
                print(f"          false {site.code} in line {site.line}")
            for fault in score.faults:
                print(f"          {fault}")


def prepare(options: Options) -> int:
    print(f"{sum(len(counted) for _, counted in batches(options))} programs of seed {options.seed} are in the cache")
    return 0


def print_case(name: str, options: Options) -> int:
    """`name` is that of a program, or of one of its uses. A whole program's errors hide its changes of bytecode."""
    program, _, _ = name.partition("/")
    if not program.removeprefix("p").isdigit():
        raise SystemExit(f"{name} is not like p12 or p12/Use3")
    batch = Batch(options.seed, int(program.removeprefix("p")) // SIZE, options.kotlin)
    if not (chosen := [unit for unit in units(batch, options.oracle) if name in (unit.name, unit.program.name)]):
        raise SystemExit(f"{name} does not compile today, or is judged only with the rest of its program")
    verdict = [line for unit in chosen for line in unit.verdict]
    if any(row.site.code in FAILURES for row in rows(verdict)):
        verdict = [line for line in verdict if rows([line])[0].site.code not in (*BYTECODE, "link-shift")]
    print(f"# Generated from seed {options.seed}: {', '.join(chosen[0].program.parts)}.")
    print(batch.as_case(chosen[0].program, [path for unit in chosen for path in unit.paths]) + "-- expected")
    print(*(line + "\n" for line in verdict), sep="", end="")
    return 0
