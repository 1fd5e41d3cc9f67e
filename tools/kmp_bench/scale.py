"""Shows how time and memory grow with the number of modules, and with the size of a file or a function."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from kmp_referee import casefile

from . import large
from .compiler import line_count
from .timing import HEADING, Tool

# Enough for the code to outweigh opening the standard library.
SMALL_FILE = 1000


def statements(number: int) -> str:
    return (
        f"val list{number} = input.map {{ it.length + {number} }}.filter {{ it > 0 }}\n"
        f"val first{number}: Any? = list{number}.firstOrNull()\n"
        f"if (first{number} is Int) total += first{number}\n"
    )


def functions(count: int) -> str:
    return "".join(
        f"fun step{n}(input: List<String>): Int {{\nvar total = 0\n{statements(n)}return total\n}}\n"
        for n in range(count)
    )


def function(count: int) -> str:
    body = "".join(map(statements, range(count)))
    return f"fun all(input: List<String>): Int {{\nvar total = 0\n{body}return total\n}}\n"


def run(tool: Tool, modules: int) -> None:
    def one_file(code: Callable[[int], str]) -> Callable[[Path, int], int]:
        def write(folder: Path, count: int) -> int:
            (folder / "one.case").write_text(f"module app:\n-- app/commonMain/App.kt\n{code(count)}")
            return line_count(casefile.expand(casefile.read(folder / "one.case"), folder))

        return write

    subjects: list[tuple[str, int, Callable[[Path, int], int]]] = [
        ("modules", modules // 10, lambda folder, count: line_count(large.build(folder, count))),
        ("functions in a file", SMALL_FILE, one_file(functions)),
        ("steps in a function", SMALL_FILE, one_file(function)),
    ]
    print(f"{'':42}{HEADING}")
    for name, count, write in subjects:
        costs = []
        for size in count, count * 10:
            with tempfile.TemporaryDirectory() as folder:
                lines = write(Path(folder), size)
                costs.append(tool.median("--project", folder))
                print(f"{f'{size} {name}, {lines} lines':42}{costs[-1]}", flush=True)
        print(f"{'ratio':41}" + "".join(f"{big / small:10.1f} x" for small, big in zip(*costs, strict=True)))
