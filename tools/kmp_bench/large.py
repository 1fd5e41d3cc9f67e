"""Builds a project of many modules and five targets from copies of the corpus's libraries."""

import copy
import shutil
from pathlib import Path

from kmp_referee import corpus
from kmp_referee.project import Dependency, Key, Module, Project, SourceSet
from kmp_referee.releases import standard_library

from .compiler import line_count

# These need nothing but the standard library, so they can be given any target.
LIBRARIES = ["kotlin-result", "colormath", "kotlinx-io", "clikt", "immutable", "serialization", "bignum", "markdown"]
LINES_PER_MODULE = 5000
# Each target takes the platform code of the one that it is most like, if the library has that one.
TARGETS = {"jvm": "jvm", "js": "js", "wasmJs": "js", "wasmWasi": None, "native": None}


def build(folder: Path, module_count: int) -> Project:
    """Each copy also depends on the copies before it, back to the last one of the same library."""
    libraries = [Project(corpus.folder_of(name)) for name in LIBRARIES]
    modules: list[Module] = []
    recent: dict[Path, list[str]] = {}
    lines = 0
    while len(modules) < module_count:
        is_short = lines <= len(modules) * LINES_PER_MODULE
        fitting = [it for it in libraries if (line_count(it) > len(it.modules) * LINES_PER_MODULE) == is_short]
        fitting = [it for it in fitting if len(it.modules) <= module_count - len(modules)]
        order = list(recent)
        library = min(fitting, key=lambda it: order.index(it.root) if it.root in order else -1)
        recent.pop(library.root, None)
        used = [name for names in recent.values() for name in names]
        added = copy_of(library, folder, f"copy{len(modules)}", used)
        recent[library.root] = [module["name"] for module in added]
        modules += added
        lines += line_count(library)
    project = Project.of_modules(folder, modules)
    project.save()
    return project


def copy_of(library: Project, folder: Path, prefix: str, used: list[str]) -> list[Module]:
    modules: list[Module] = []
    for name, original in library.modules.items():
        shared = [copy.deepcopy(it) for it in original["sourceSets"] if "platform" not in it]
        for source_set in shared:
            for entry in source_set["dependencies"]:
                if "module" in entry:
                    entry["module"] = f":{prefix}{entry['module']}"
            if not source_set["dependsOn"]:
                source_set["dependencies"] += [{"module": other, "sourceSet": "commonMain"} for other in used]
        earlier = [module["name"] for module in modules]
        sets = shared + [leaf(library, name, target, earlier + used) for target in TARGETS]
        for source_set in sets:
            for root in (root for root in source_set["roots"] if (library.root / root).exists()):
                shutil.copytree(library.root / root, folder / prefix / root, dirs_exist_ok=True)
            source_set["roots"] = [f"{prefix}/{root}" for root in source_set["roots"]]
        module: Module = {**original, "name": f":{prefix}{name}", "sourceSets": sets}
        modules.append(module)
    return modules


def leaf(library: Project, module: str, target: str, used: list[str]) -> SourceSet:
    like = library.sets.get(Key(module, f"{TARGETS[target]}Main"), {"name": "", "dependsOn": ["commonMain"]})
    dependencies: list[Dependency] = [{"module": other, "sourceSet": f"{target}Main"} for other in used]
    return {
        "name": f"{target}Main",
        "platform": target,
        "dependsOn": like["dependsOn"],
        "roots": like.get("roots", []),
        "dependencies": [*dependencies, {"path": str(standard_library(target))}],
    }
