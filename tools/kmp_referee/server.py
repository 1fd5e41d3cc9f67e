"""Answers the Rust tests, so that they use this package's cases, scores and downloads, and have none of their own."""

import json
import sys
from collections.abc import Callable
from pathlib import Path

from . import agree, android, bytecode, casefile
from .artifacts import Artifact, cached, conda, jdk, source_set_klib
from .build import BlockedError, parse_facts
from .project import Model, Project
from .releases import Release
from .score import Report, compare
from .tool import ToolError


def serve() -> int:
    """A request is a line of JSON with the name of a question and its arguments. The reply has `answer` or `error`."""
    for line in sys.stdin:
        question, *arguments = json.loads(line)
        try:
            reply = json.dumps({"answer": QUESTIONS[question](*arguments)}, default=str)
        except (ValueError, BlockedError, ToolError, SystemExit) as failure:
            reply = json.dumps({"error": str(failure)})
        print(reply, flush=True)
    return 0


def parse_case(text: str) -> object:
    case = casefile.parse(text)
    return {
        "files": list(case.files.items()),
        "targets": case.targets,
        "switch": case.switch,
        "verdict": case.expected,
        "suits_binaries": case.suits_binaries(),
    }


def model_with_binaries(text: str) -> Model:
    """The model of the last module alone, with paths in the cache for the others."""
    case = casefile.parse(text)
    name = f"case-{casefile.fingerprint(case)}"
    project = Project(cached(name, lambda folder: casefile.publish_libraries(casefile.expand(case, folder))))
    for source_set in project.sets.values():
        for entry in source_set["dependencies"]:
            entry["path"] = str(project.root / entry["path"])
    return project.model


def score_report(root: str, verdict: list[str], report: Report) -> list[str]:
    return compare(Project(Path(root)), verdict, report).disagreements()


def score_facts(text: str, printed: str) -> list[str]:
    """A case records its facts without their files."""
    ours = [fact._replace(path="") for fact in parse_facts(printed) if fact.origin == "written"]
    agreement = agree.compare(casefile.parse(text).facts(), ours)
    return [f"line {disagreement.line}: {disagreement.cause}" for disagreement in agreement.disagreements]


def with_fresh_bytecode(text: str, tool: str) -> list[str]:
    case = casefile.parse(text)
    with casefile.builds(case) as builds:
        return bytecode.complete(case.expected or [], *builds, Path(tool))


QUESTIONS: dict[str, Callable[..., object]] = {
    "case": parse_case,
    "model": lambda text: casefile.describe(casefile.parse(text), Path()).model,
    "model-with-binaries": model_with_binaries,
    "score": score_report,
    "score-facts": score_facts,
    "verdict-with-fresh-bytecode": with_fresh_bytecode,
    "maven": lambda coordinates: Artifact.parse(coordinates).path(),
    "source-set-klib": lambda jar, source_set: source_set_klib(Path(jar), source_set),
    "compiler-classpath": lambda: Release().classpath(),
    "conda": conda,
    "jdk": jdk,
    "android-jar": android.boot_jar,
}
