"""Moves a library's shared declarations into its platform source sets, so that the flag breaks their users."""

import copy
import random
import re
import shutil
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from .project import Key, Project

COMMENT = re.compile(r"/\*.*?\*/|^\s*//[^\n]*", re.DOTALL | re.MULTILINE)
# A top-level declaration starts in the first column after an empty line, and ends before the next such line.
CHUNK_START = re.compile(r"(?<=\n\n)(?=[@a-z/])")
DECLARATION = re.compile(
    r"^(?P<modifiers>(?:[a-z]+ )*?)(?:fun interface|fun|val|var|class|interface|object|typealias) "
    r"(?:<[^(=]*?> )?(?:[\w.]+(?:<[^(=]*>)?\??\.)?(?P<name>\w+)",
    re.MULTILINE,
)
WORD = re.compile(r"\w+")


class Declaration(NamedTuple):
    module: str
    file: Path
    name: str
    text: str


def mutate(project: Project, folder: Path, seed: int, count: int) -> Project | None:
    """A copy of the project in `folder` with up to `count` declarations moved, or None if none can be."""
    for root in {Path(root).parts[0] for source_set in project.sets.values() for root in source_set["roots"]}:
        shutil.copytree(project.root / root, folder / root)
    mutant = Project(folder, copy.deepcopy(project.model))
    # The dependants of a broken module cannot be judged, so each mutant changes one module.
    choices = [found for module in mutant.modules if (found := movable(mutant, module))]
    if not choices:
        return None
    declarations = choices[seed % len(choices)]
    for number, declaration in enumerate(random.Random(seed).sample(declarations, min(count, len(declarations)))):
        move(mutant, declaration, f"Moved{number}.kt")
    mutant.save()
    return mutant


def shared_texts(project: Project, module: str) -> dict[Path, str]:
    keys = [key for key, source_set in project.sets.items() if key.module == module and "platform" not in source_set]
    return {file: file.read_text() for key in keys for file in project.files(key)}


def movable(project: Project, module: str) -> list[Declaration]:
    """What later modules name, and what its own module's shared code can do without."""
    names = list(project.modules)
    later = (text for other in names[names.index(module) + 1 :] for text in shared_texts(project, other).values())
    used_later = {word for text in later for word in WORD.findall(COMMENT.sub("", text))}
    texts = shared_texts(project, module)
    code = COMMENT.sub("", "\n".join(texts.values()))
    uses = Counter(WORD.findall(code)) - Counter(match["name"] for match in DECLARATION.finditer(code))
    found = []
    for file in project.files(Key(module, "commonMain")):
        private = {m["name"] for m in DECLARATION.finditer(texts[file]) if "private" in m["modifiers"]}
        for chunk in CHUNK_START.split(texts[file]):
            own = COMMENT.sub("", chunk)
            matches, words = list(DECLARATION.finditer(own)), Counter(WORD.findall(own))
            if (
                len(matches) != 1
                or "expect" in words
                or private & words.keys()
                or chunk.count("/*") != chunk.count("*/")
            ):
                continue
            name = matches[0]["name"]
            if name in used_later and uses[name] < words[name] and own.count("{") == own.count("}"):
                found.append(Declaration(module, file, name, chunk))
    return found


def move(project: Project, declaration: Declaration, file_name: str) -> None:
    text = declaration.file.read_text()
    header = re.findall(r"^(?:@file:(?:OptIn|Suppress)\([^)]*\)|package .*|import .*)", text, re.MULTILINE)
    declaration.file.write_text(text.replace(declaration.text, "", 1))
    for leaf in project.leaves():
        if leaf.module == declaration.module:
            root = f"{leaf.module.removeprefix(':')}/{leaf.source_set}Moved"
            (project.root / root).mkdir(exist_ok=True)
            (project.root / root / file_name).write_text("\n".join([*header, "", declaration.text]))
            project.sets[leaf]["roots"] = list(dict.fromkeys([*project.sets[leaf]["roots"], root]))
