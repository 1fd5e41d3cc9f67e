"""The commands of `tools/referee`."""

import argparse
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from . import __doc__ as description
from . import agree, bytecode, casefile, corpus, emulated, files, fixes, harmless, server, tally, versions
from .artifacts import KOTLIN
from .build import BlockedError, both_schemes
from .corpus import VERDICT_FILE
from .generator import survey as generated
from .pairing import survey
from .project import Project
from .published import FAMILIES
from .releases import MEASURED, NATIVE_TARGETS
from .score import Score, score
from .tool import ToolError
from .verdict import judge

REPOSITORY = Path(__file__).resolve().parents[2]
CASES = REPOSITORY / "tests/cases"


def find_cases(paths: list[Path]) -> list[Path]:
    """Searches folders for case files, except the folder of a judged project, which stands for itself."""
    return [
        found
        for path in paths
        for found in (sorted(path.rglob("*.case")) if path.is_dir() and not (path / VERDICT_FILE).exists() else [path])
    ]


def record(options: Namespace) -> int:
    tool = built_oracle(options)
    for path in find_cases(options.cases):
        case = casefile.read(path)
        with casefile.builds(case) as (today, separate):
            kept = case.expected if options.bytecode else None
            verdict = bytecode.complete(judge(today, separate) if kept is None else kept, today, separate, tool)
            if casefile.FACTS_FILE in case.files and kept is None:
                shared = {today.project.relative(file) for file in today.project.shared_files(case.targets[0])}
                casefile.write_facts(path, agree.comparable(today.facts(case.targets[0]), shared))
        casefile.write_verdict(path, verdict)
        print(path, *(verdict or ["no change"]), sep="\n  ", flush=True)
    return 0


def expand(options: Namespace) -> int:
    project = casefile.expand(casefile.read(options.case), options.folder)
    if options.binary:
        casefile.publish_libraries(project)
    return 0


def print_verdict(options: Namespace) -> int:
    project = Project(options.folder)
    if unknown := [name for name in options.module if name not in project.modules]:
        raise SystemExit(f"not among the modules: {', '.join(unknown)}")
    tool = built_oracle(options)
    with tempfile.TemporaryDirectory() as out:
        builds = both_schemes(project, Path(out), options.module)
        for line in bytecode.complete(judge(*builds), *builds, tool):
            print(line)
    return 0


def print_facts(options: Namespace) -> int:
    with tempfile.TemporaryDirectory() as out:
        today, separate = both_schemes(Project(options.folder), Path(out))
        for fact in (today if options.today else separate).facts(options.target):
            print(fact)
    return 0


def score_one(path: Path, options: Namespace) -> Score | None:
    """With `--binary`, a case counts only if it has libraries that compile and that the flag does not change."""
    tool, binary, kotlin = built_tool(options), options.binary, options.kotlin
    if path.is_dir():
        return score(tool, Project(path), (path / VERDICT_FILE).read_text().splitlines())
    case = casefile.read(path)
    if language := options.language_version:
        case.arguments += ["-language-version", language, "-Xsuppress-version-warnings"]
    if language or (kotlin and kotlin != case.kotlin):
        case.kotlin = kotlin or case.kotlin
        verdict = versions.cached_verdict(case)
        with casefile.builds(case) as builds:
            case.expected = bytecode.complete(verdict, *builds, built_oracle(options))
    if case.expected is None:
        raise SystemExit(f"{path} has no expected section; run `tools/referee record` on it")
    if binary and not case.suits_binaries():
        return None
    with tempfile.TemporaryDirectory() as root:
        project = casefile.expand(case, Path(root))
        try:
            return score(tool, casefile.publish_libraries(project) if binary else project, case.expected, case.switch)
        except BlockedError:
            return None


def score_cases(options: Namespace) -> int:
    total = Score()
    is_exact: dict[Path, list[bool]] = {}
    for path in find_cases(options.cases):
        if (result := score_one(path, options)) is not None:
            total.add(result)
            is_exact.setdefault(path.parent, []).append(not result.disagreements())
            if result.disagreements():
                print(path, *result.disagreements(), sep="\n  ", flush=True)
    for folder, results in is_exact.items():
        print(f"{folder.name}: {sum(results)} of {len(results)} exact")
    everything = [exact for results in is_exact.values() for exact in results]
    print(f"{sum(everything)} of {len(everything)} exact; {total}")
    return 0 if everything and all(everything) else 1


def run_corpus(options: Namespace) -> int:
    family = next((name for name, targets in FAMILIES.items() if options.target in targets), options.family)
    is_all_outside = options.model and not options.libraries
    libraries = [] if is_all_outside else corpus.select(options.libraries, options.set_aside, family, options.kotlin)
    settings = measuring(options, [options.target] if options.target else FAMILIES[family])
    settings.findings &= not options.target
    settings.is_blind = options.set_aside
    try:
        return (corpus.prepare if options.prepare else corpus.measure)(
            corpus.entries(libraries, options.model), settings
        )
    except corpus.BrokenLibraryError as failure:
        raise SystemExit(failure) from None


def run_files(options: Namespace) -> int:
    return files.run(options.folder, options.kotlin, measuring(options, ["jvm"]), prepare=options.prepare)


def measuring(options: Namespace, targets: list[str]) -> tally.Options:
    return tally.Options(
        tool=options.tool if options.prepare else built_tool(options),
        oracle=options.tool if options.prepare else built_oracle(options),
        targets=targets,
        views=[options.view] if options.view else list(tally.VIEWS),
        cached_only=options.cached,
        unknowns=not options.view,
        findings=not options.view,
        list_all=options.list,
        top=options.top,
        minimum=options.minimum,
    )


def run_versions(options: Namespace) -> int:
    return versions.run(find_cases(options.cases), options.kotlin or MEASURED, options.target)


def run_fixes(options: Namespace) -> int:
    chosen = fixes.Options(not options.no_compiler, options.strict, options.sample, options.seed)
    return fixes.run(find_cases(options.cases), built_tool(options), chosen)


def run_emulated(options: Namespace) -> int:
    trial = emulated.Trial(built(options.program), options.emulator, built_tool(options))
    return emulated.run(find_cases(options.cases), trial)


def run_harmless(options: Namespace) -> int:
    return harmless.run(built_tool(options))


def run_mutants(options: Namespace) -> int:
    libraries = corpus.select(options.libraries, False, options.family)
    return corpus.score_mutants(libraries, range(options.seeds), built_tool(options))


def run_pairing(options: Namespace) -> int:
    tool = built_tool(options)
    return survey.run(survey.Options(tool, options.kotlin, options.seed, options.only, options.cached, options.prepare))


def run_generator(options: Namespace) -> int:
    tool, oracle = (options.tool,) * 2 if options.prepare else (built_tool(options), built_oracle(options))
    settings = generated.Options(
        tool,
        oracle,
        options.seed,
        options.programs,
        options.kotlin,
        options.binary,
        options.cached,
        options.top,
        options.list,
    )
    if options.case:
        return generated.print_case(options.case, settings)
    return (generated.prepare if options.prepare else generated.run)(settings)


def built_tool(options: Namespace) -> Path:
    return built(options.tool)


def built_oracle(options: Namespace) -> Path:
    return built(options.oracle or options.tool)


def built(tool: Path) -> Path:
    if not tool.is_file():
        raise SystemExit(f"{tool} is not built; run `cargo build --release`, or name a program with --tool")
    return tool.resolve()


def at_least(minimum: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if int(text) < minimum:
            raise argparse.ArgumentTypeError(f"must be at least {minimum}")
        return int(text)

    return count


def main() -> int:
    parser = ArgumentParser(prog="tools/referee", description=description)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, run: Callable[[Namespace], int], summary: str, *, runs_tool: bool = False) -> ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(run=run)
        if runs_tool:
            release = REPOSITORY / "target/release/kmp-sepcheck"
            command.add_argument("--tool", type=Path, default=release, help="another program than the release build")
        return command

    def add_judging(name: str, run: Callable[[Namespace], int], summary: str) -> ArgumentParser:
        command = add(name, run, summary, runs_tool=True)
        command.add_argument(
            "--oracle", type=Path, help="the kmp-sepcheck that compares classes, if not that of --tool"
        )
        return command

    binary_help = "every module but the last as compiled artifacts"

    command = add_judging("record", record, "rewrite the expected section of case files")
    command.add_argument("cases", type=Path, nargs="*", default=[CASES])
    command.add_argument("--bytecode", action="store_true", help="keep all rows but those of changed code")

    command = add_judging("score", score_cases, "compare kmp-sepcheck's findings with recorded verdicts")
    command.add_argument("cases", type=Path, nargs="*", default=[CASES])
    command.add_argument("--binary", action="store_true", help=binary_help)
    command.add_argument("--kotlin", help="ask this version's compiler instead, and predict for it")
    command.add_argument("--language-version", help="ask the compiler again, with every module in this language")

    command = add("fixes", run_fixes, "apply --fix to cases and ask the compiler about the result", runs_tool=True)
    command.add_argument("cases", type=Path, nargs="*", default=[CASES])
    command.add_argument("--no-compiler", action="store_true", help="only count what kmp-sepcheck says is left")
    command.add_argument("--strict", action="store_true", help="first put each case in explicit API mode, with -Werror")
    command.add_argument("--sample", type=int, help="stop once this many cases, drawn at random, have got a fix")
    command.add_argument("--seed", type=int, default=1)

    command = add("emulate", run_emulated, "run the cases on a program for another system", runs_tool=True)
    command.add_argument("emulator", type=Path, help="such as wine or qemu-aarch64")
    command.add_argument("program", type=Path, help="built from the same commit as that of --tool")
    command.add_argument("cases", type=Path, nargs="*", default=[CASES])

    add("harmless", run_harmless, "run both callees of the standard library's harmless shifts", runs_tool=True)

    command = add("versions", run_versions, "show where the verdicts on cases differ between Kotlin versions")
    command.add_argument("cases", type=Path, nargs="*", default=[CASES / "links", CASES / "versions"])
    command.add_argument("--kotlin", action="append", help="a version, repeatable; by default all that were measured")
    command.add_argument("--target", choices=["jvm", "android", *NATIVE_TARGETS], default="jvm")

    command = add("expand", expand, "write a case out as a project folder")
    command.add_argument("case", type=Path)
    command.add_argument("folder", type=Path)
    command.add_argument("--binary", action="store_true", help=binary_help)

    add("serve", lambda _: server.serve(), "answer the Rust tests' questions about cases, scores and artifacts")

    command = add_judging("judge", print_verdict, "print what the flag changes in a folder with a kmp-project.json")
    command.add_argument("folder", type=Path)
    command.add_argument("--module", action="append", default=[], help="turn the flag on only here; repeatable")

    command = add("facts", print_facts, "print every call and inferred type that the compiler finds on one target")
    command.add_argument("folder", type=Path)
    command.add_argument("target")
    command.add_argument("--today", action="store_true", help="under today's scheme instead of the separate one")

    def add_measuring(name: str, run: Callable[[Namespace], int], summary: str) -> ArgumentParser:
        command = add_judging(name, run, summary)
        command.add_argument("--kotlin", default=KOTLIN, help="the compiler's version")
        command.add_argument("--view", choices=tally.VIEWS, help="only the facts of this scheme")
        command.add_argument("--list", action="store_true", help="list every disagreement with its source line")
        command.add_argument("--top", type=at_least(0), default=30, help="how many causes to show without --list")
        command.add_argument("--cached", action="store_true", help="leave out what the compiler has not answered yet")
        command.add_argument("--prepare", action="store_true", help="only fill the cache")
        command.add_argument("--minimum", type=float, default=99.5, help="the percentage below which the status is 1")
        return command

    command = add_measuring("corpus", run_corpus, "measure agreement with the compiler on published libraries")
    command.add_argument("libraries", nargs="*", help="names from tools/corpus.toml; by default all that are in use")
    command.add_argument("--family", choices=FAMILIES, default="main", help="main is the JVM and JS")
    command.add_argument("--target", choices=[target for targets in FAMILIES.values() for target in targets])
    command.add_argument(
        "--model", type=Path, action="append", default=[], help="a project's model, or a folder with one; repeatable"
    )
    command.add_argument("--set-aside", action="store_true", help="the libraries set aside instead; figures only")

    command = add_measuring("files", run_files, "measure agreement with the compiler on files that each stand alone")
    command.add_argument("folder", type=Path, help="searched for .kt files")

    command = add("mutants", run_mutants, "score corpus libraries with declarations moved at random", runs_tool=True)
    command.add_argument("libraries", nargs="*", help="names from tools/corpus.toml; by default all that are in use")
    command.add_argument("--family", choices=FAMILIES, default="main", help="main is the JVM and JS")
    command.add_argument("--seeds", type=at_least(1), default=2, help="how many mutants of each library")

    command = add("pairing", run_pairing, "survey which library and JDK classes fail a build", runs_tool=True)
    command.add_argument("only", nargs="*", help="parts of subjects' names, such as jdk, skew/ or okio; by default all")
    command.add_argument("--kotlin", default=KOTLIN, help="the compiler's version")
    command.add_argument("--seed", type=int, default=1, help="chooses the classes and their uses")
    command.add_argument("--cached", action="store_true", help="leave out what the compiler has not answered yet")
    command.add_argument("--prepare", action="store_true", help="only fill the cache")

    command = add_judging("generate", run_generator, "score kmp-sepcheck on programs that are drawn at random")
    command.add_argument("--seed", type=int, default=1)
    command.add_argument("--programs", type=at_least(1), default=2000, help="how many that compile today")
    command.add_argument("--kotlin", default=KOTLIN, help="the compiler's version")
    command.add_argument("--binary", action="store_true", help="the libraries as compiled artifacts")
    command.add_argument("--list", action="store_true", help="list every disagreement")
    command.add_argument("--top", type=at_least(0), default=30, help="how many groups to show without --list")
    command.add_argument("--case", metavar="NAME", help="only print a program (p12) or a use (p12/Use3) as a case file")
    command.add_argument("--cached", action="store_true", help="leave out what the compiler has not answered yet")
    command.add_argument("--prepare", action="store_true", help="only fill the cache")

    options = parser.parse_args()
    try:
        status: int = options.run(options)
    except (FileNotFoundError, BlockedError, ToolError) as failure:
        raise SystemExit(failure) from None
    return status
