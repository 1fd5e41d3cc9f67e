"""Gives the Rust tests the models of cases, so that they check the very projects that the compiler judged."""

import json
import sys
from pathlib import Path

from . import casefile
from .artifacts import cached
from .build import BlockedError
from .project import Model, Project


def serve() -> int:
    """Answers each line of JSON, which has a case's `text` and `binary`, with its `model` or an `error`."""
    for line in sys.stdin:
        request = json.loads(line)
        try:
            case = casefile.parse(request["text"])
            model = with_binaries(case) if request["binary"] else casefile.describe(case, Path()).model
            reply = json.dumps({"model": model})
        except (ValueError, BlockedError, SystemExit) as failure:
            reply = json.dumps({"error": str(failure)})
        print(reply, flush=True)
    return 0


def with_binaries(case: casefile.Case) -> Model:
    """The model of the last module alone, with paths in the cache for the others."""
    name = f"case-{casefile.fingerprint(case)}"
    project = Project(cached(name, lambda folder: casefile.publish_libraries(casefile.expand(case, folder))))
    for source_set in project.sets.values():
        for entry in source_set["dependencies"]:
            entry["path"] = str(project.root / entry["path"])
    return project.model
