"""Times how soon the language server and `--watch` answer an edit, and follows the server's memory."""

import json
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from kmp_referee.project import Project

from .interfaces import NOT_SOURCES
from .timing import Tool

# A function whose block body starts on its line, without a contract, which would have to stay first.
FUNCTION = re.compile(
    r"^[ a-z]*fun [^(\n]*(?P<parameters>\()[^={\n]*\)[^={\n]* \{(?P<body>\n)(?!\s*contract)", re.MULTILINE
)
# It is a link-shift on the JVM, so each edit and each undo changes the diagnostics.
MARKER = " kotlin.collections.listOf(1).max();"
# The marker moves with each edit, so that each changes the diagnostics.
NEW_NAMES = (
    "\nprivate class Kind{index}\n"
    "private fun call{index}(value{index}: Kind{index}) {{ listOf(value{index}).typo{index}() }}\n"
    "private fun marked() {{{shift}" + MARKER + " }}\n"
)
CAPABILITIES = {
    "textDocument": {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}},
    "workspace": {"workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]}},
}
QUICK_FIXES = 10


class Edit(NamedTuple):
    file: Path
    before: str
    after: str


def edits(project: Project, *, signature: bool) -> Iterator[Edit]:
    """Random functions of shared code get a statement, and with `signature` a first parameter too."""
    texts = {file: file.read_text() for file in sorted(project.shared_files("jvm"))}
    places = [(file, match) for file, text in texts.items() for match in FUNCTION.finditer(text)]
    places = [
        (file, match)
        for file, match in places
        if texts[file].count("/*", 0, match.start()) == texts[file].count("*/", 0, match.start())
    ]
    generator = random.Random(signature)
    while True:
        file, match = generator.choice(places)
        text, parameters, body = texts[file], match.end("parameters"), match.start("body")
        added = "added: Int, " if signature else ""
        yield Edit(file, text, text[:parameters] + added + text[parameters:body] + MARKER + text[body:])


class Server:
    def __init__(self, tool: Tool, root: Path) -> None:
        self.process = subprocess.Popen([tool.path, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.opened: set[Path] = set()
        self.send(id=0, method="initialize", params={"capabilities": CAPABILITIES, "rootUri": root.as_uri()})
        self.receive()
        self.send(method="initialized", params={})

    def send(self, **message: object) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        length, _ = self.process.stdout.readline().split()[1], self.process.stdout.readline()
        message: dict[str, Any] = json.loads(self.process.stdout.read(int(length)))
        return message

    def time_to_diagnostics(self, file: Path, text: str) -> float:
        document = {"uri": file.as_uri(), "version": 0}
        start = time.perf_counter()
        if file in self.opened:
            self.send(
                method="textDocument/didChange", params={"textDocument": document, "contentChanges": [{"text": text}]}
            )
        else:
            self.send(
                method="textDocument/didOpen",
                params={"textDocument": {**document, "languageId": "kotlin", "text": text}},
            )
            self.opened.add(file)
        while self.receive().get("params", {}).get("uri") != file.as_uri():
            pass
        seconds = time.perf_counter() - start
        # The answer to a request follows the diagnostics of all other files.
        self.send(
            id=1,
            method="textDocument/hover",
            params={"textDocument": document, "position": {"line": 0, "character": 0}},
        )
        while "id" not in self.receive():
            pass
        return seconds

    def time_to_quick_fix(self, edit: Edit) -> float | None:
        """None if the finding that the edit adds has no fix."""
        self.time_to_diagnostics(edit.file, edit.after)
        place = {"line": edit.after.count("\n", 0, edit.after.index(MARKER)), "character": 0}
        params = {
            "textDocument": {"uri": edit.file.as_uri()},
            "range": {"start": place, "end": place},
            "context": {"diagnostics": []},
        }
        start = time.perf_counter()
        self.send(id=2, method="textDocument/codeAction", params=params)
        while "id" not in (answer := self.receive()):
            pass
        seconds = time.perf_counter() - start
        self.time_to_diagnostics(edit.file, edit.before)
        return seconds if answer["result"] else None

    def resident_mib(self) -> float:
        return int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]) / 256


def summary(name: str, seconds: list[float]) -> str:
    median, slow = statistics.median(seconds), statistics.quantiles(seconds, n=10)[-1]
    return f"{name:40}median {median * 1000:6.1f} ms, 90% within {slow * 1000:6.1f} ms, of {len(seconds)}"


def run(tool: Tool, folder: Path, count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(shutil.copytree(folder, Path(scratch, "copy"), ignore=NOT_SOURCES))
        server = Server(tool, project.root)
        for name, signature, pairs in ("a body", False, count // 2), ("a signature", True, count // 20):
            seconds, memory = [], []
            for _, edit in zip(range(pairs), edits(project, signature=signature), strict=False):
                seconds += [server.time_to_diagnostics(edit.file, text) for text in (edit.after, edit.before)]
                memory.append(server.resident_mib())
            print(summary(f"lsp, an edit in {name}", seconds))
            print(
                "  MiB after each tenth of them:",
                *(f"{it:.0f}" for it in memory[pairs // 10 - 1 :: pairs // 10]),
                flush=True,
            )
        asked = zip(range(QUICK_FIXES), edits(project, signature=False), strict=False)
        offered = [taken for _, edit in asked if (taken := server.time_to_quick_fix(edit))]
        print(
            summary("lsp, a quick fix", offered) if len(offered) > 1 else "lsp offers too few quick fixes", flush=True
        )
        server.process.kill()
        print(summary("--watch, a saved edit in a body", watch(tool, project, count // 20)))


def follow_memory(tool: Tool, folder: Path, count: int) -> None:
    """Each edit replaces a class, a function, a variable and a name that is not declared by ones never seen before."""
    project = Project(folder)
    file = min(project.shared_files("jvm"), key=lambda it: (it.stat().st_size, it))
    server, text, memory = Server(tool, project.root), file.read_text(), []
    for index in range(count):
        added = NEW_NAMES.format(index=index, shift=" " * (index % 2))
        server.time_to_diagnostics(file, text + added)
        memory.append(server.resident_mib())
    server.process.kill()
    tenths = [memory[part * count // 10 : (part + 1) * count // 10] for part in range(10)]
    print("MiB, the most in each tenth of the edits:", *(f"{max(tenth):.0f}" for tenth in tenths))


def watch(tool: Tool, project: Project, pairs: int) -> list[float]:
    command: list[str | Path] = [tool.path, "--project", project.root, "--watch"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr
        process.stderr.readline()
        seconds = []
        for _, edit in zip(range(pairs), edits(project, signature=False), strict=False):
            for text in edit.after, edit.before:
                edit.file.with_suffix(".new").write_text(text)
                start = time.perf_counter()
                edit.file.with_suffix(".new").replace(edit.file)
                process.stderr.readline()
                seconds.append(time.perf_counter() - start)
        process.kill()
    return seconds
