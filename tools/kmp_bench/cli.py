"""The command line of `tools/bench`."""

from argparse import ArgumentParser
from pathlib import Path

from kmp_referee import corpus, published
from kmp_referee.cli import REPOSITORY, at_least, built_tool

from . import __doc__ as description
from . import beside, compiler, edits, export, interfaces, large, partial, scale
from .timing import Tool


def folder(name: str) -> Path:
    return (Path(name) if Path(name).is_dir() else corpus.folder_of(name)).resolve()


def main() -> int:
    parser = ArgumentParser(prog="tools/bench", description=description)
    release = REPOSITORY / "target/release/kmp-sepcheck"
    parser.add_argument("--tool", type=Path, default=release, help="another program than the release build")
    parser.add_argument("--runs", type=at_least(1), default=7, help="timed runs of each kmp-sepcheck process")
    commands = parser.add_subparsers(dest="command", required=True)
    project_help = "a library of the corpus, a Gradle build or a folder with a kmp-project.json"

    command = commands.add_parser("compiler", help="a check beside the compiler's builds")
    command.add_argument("projects", nargs="*", type=folder, help=f"{project_help}; by default the corpus")
    command.add_argument("--warmup", type=at_least(0), default=90, help="seconds of untimed builds")
    command = commands.add_parser("interfaces", help="each command and format")
    command.add_argument("project", type=folder, help=project_help)
    command = commands.add_parser("export", help="Gradle's export beside `gradle help`, or beside a trial build")
    command.add_argument("project", type=folder, help="a Gradle build")
    command.add_argument("--gradle", type=Path, required=True, help="the Gradle to run")
    command.add_argument("--target", action="append", default=[], help="as for a check")
    command.add_argument("--cold", nargs="+", default=[], metavar="TASK", help="start cold, beside these tasks")
    command = commands.add_parser("scale", help="ten times the modules, the file and the function")
    command.add_argument("--modules", type=at_least(10), default=200)
    command = commands.add_parser("large", help="write the project of many modules, for the other commands")
    command.add_argument("folder", type=Path, help="a new folder")
    command.add_argument("--modules", type=at_least(10), default=200)
    command = commands.add_parser("beside", help="a check beside that of another release")
    command.add_argument("other", type=Path, help="its program")
    command.add_argument("projects", nargs="+", type=folder, help="libraries of the corpus, or folders with a model")
    command = commands.add_parser("edits", help="the language server and --watch")
    command.add_argument("project", type=folder, help="a library of the corpus or a folder with a kmp-project.json")
    command.add_argument("--count", type=at_least(200), default=1000)
    command = commands.add_parser("names", help="the language server's memory, over edits that bring new names")
    command.add_argument("project", type=folder, help="a library of the corpus or a folder with a kmp-project.json")
    command.add_argument("--count", type=at_least(10), default=10_000)
    command = commands.add_parser("partial", help="the findings that are left without each artifact")
    command.add_argument("projects", nargs="+", type=folder, help=project_help)
    command.add_argument("--gaps", action="store_true", help="also take out each whole library, as a gap of the model")
    command.add_argument("--sample", type=at_least(1), help="take out only so many artifacts, always the same")

    options = parser.parse_args()
    tool = Tool(built_tool(options), options.runs)
    match options.command:
        case "compiler":
            names = [it.folder for it in published.libraries() if it.compiler == it.kotlin and not it.standalone]
            compiler.run(tool, options.projects or [folder(name) for name in names], options.warmup)
        case "interfaces":
            interfaces.run(tool, options.project)
        case "export":
            export.run(tool, options.project, options.gradle.absolute(), options.target, options.cold)
        case "scale":
            scale.run(tool, options.modules)
        case "large":
            options.folder.mkdir()
            large.build(options.folder.resolve(), options.modules)
        case "beside":
            return beside.run(tool, Tool(options.other.absolute(), options.runs), options.projects)
        case "edits":
            edits.run(tool, options.project, options.count)
        case "names":
            edits.follow_memory(tool, options.project, options.count)
        case "partial":
            return partial.run(tool.path, options.projects, options.gaps, options.sample)
    return 0
