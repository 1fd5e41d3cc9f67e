"""Draws a program from the grammar in the TOML files: a library, and uses of it that each have a file."""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

TABLES, LIBRARIES, USES = (
    tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text()) for name in ("tables", "libraries", "uses")
)
# Some of them do not compile today, and are dropped.
USES_PER_PROGRAM = 6
CELL = re.compile(r"%([a-z_]+)(\d?)\.(\d)")
INNERMOST_CHOICE = re.compile(r"«([^«»]*)»")
SLOT = re.compile(r"(?<![.\w])[A-Z_]{4,}\b")
# Declarations that are the same on every platform. All programs share them, so that they are compiled once.
BASICS_FILE = "lib/commonMain/Basics.kt"
BASICS = """package basics
interface Mark { fun marked(): Int = 1 }
class Token : Mark
open class Holder(x: Any?)
annotation class Note(val x: Int)
annotation class Kind(val x: kotlin.reflect.KClass<*>)
fun describe(x: Any?): Int = 0
fun describe(x: Mark): Int = 1
fun describe(x: CharSequence): Int = 2
fun describe(x: Number): Int = 3
fun accepted(x: String): Int = 1
fun <V : Mark> bounded(x: V): V = x
inline fun <reified V> kindOf(x: V): Any = kotlin.reflect.typeOf<V>()
"""
JAVA_IMPORTS = """import java.lang.annotation.*;
import static java.lang.annotation.ElementType.*;
import static java.lang.annotation.RetentionPolicy.*;
"""


class Use(NamedTuple):
    difference: str
    kind: str
    text: str


class Program(NamedTuple):
    """The package of a program, and a folder in each source set, have its name."""

    name: str
    # The names of its subject and differences.
    parts: list[str]
    library: dict[str, str]
    uses: dict[str, Use]

    def files(self) -> dict[str, str]:
        return self.library | {path: use.text for path, use in self.uses.items()}


class Part:
    """A subject or a difference, with the rows that it has drawn from the tables."""

    def __init__(self, name: str, fields: dict[str, Any], random: Random) -> None:
        self.name, self.fields, self.random = name, fields, random
        self.rows: dict[str, list[str]] = {}
        self.texts = {key: self.expand(text) for key, text in fields.items() if isinstance(text, str)}

    def text(self, key: str) -> str:
        return self.texts.get(key, "")

    def words(self, key: str) -> set[str]:
        return set(self.text(key).split())

    def expand(self, text: str) -> str:
        def cell(match: re.Match[str]) -> str:
            return self.rows.setdefault(match[1] + match[2], self.random.choice(TABLES[match[1]]))[int(match[3])]

        return choose(CELL.sub(cell, text), self.random)


def choose(text: str, random: Random) -> str:
    while "«" in text:
        text = INNERMOST_CHOICE.sub(lambda match: random.choice(match[1].split("|")), text)
    return text


def fill(text: str, slots: dict[str, str]) -> str:
    """What fills a slot may have slots of its own."""
    return SLOT.sub(lambda slot: fill(slots[slot[0]], slots) if slot[0] in slots else slot[0], text)


def draw_part(parts: dict[str, dict[str, Any]], random: Random) -> Part:
    [name] = random.choices(list(parts), [fields.get("weight", 1) for fields in parts.values()])
    return Part(name, parts[name], random)


class Library:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.subject = draw_part(LIBRARIES["subject"], random)
        self.parts, self.traits = [self.subject], {"any", *self.subject.words("traits")}
        if "type" in self.traits and "expect" in self.subject.text("common"):
            self.traits.add("expect")
        for _ in range(random.randint(1, 3)):
            if fitting := {name: fields for name, fields in LIBRARIES["difference"].items() if self.fits(name, fields)}:
                self.parts.append(draw_part(fitting, random))
                self.traits |= self.parts[-1].words("traits")
        self.name = self.subject.text("name") or "Thing"
        members = self.joined("members")
        self.slots = {
            "NAME": self.name,
            "TYPE": self.subject.text("type") or self.name,
            "SUPER": "TYPE" if "interface" in self.traits else "TYPE()",
            "MARK": self.subject.text("mark"),
            "REQUIRED": self.subject.text("required"),
            "OPEN": "open" if "open" in self.traits else "",
            "COMMON_OPEN": "open" if "open" in self.subject.words("traits") else "",
            "MODIFIERS": self.joined("modifiers"),
            "MEMBERS": "\n" + (members.replace("actual ", "") if "alias" in self.traits else members) + "\n",
            "COMMON_MEMBERS": "\n" + self.joined("common_members") + "\n",
            "JAVA_MEMBERS": "\n" + self.joined("java_members") + "\n",
            "SUPERTYPES": self.supertypes("supertypes"),
            "COMMON_SUPERTYPES": self.supertypes("common_supertypes"),
        }

    def fits(self, name: str, fields: dict[str, Any]) -> bool:
        needs, without = (set(fields.get(key, "").split()) for key in ("needs", "without"))
        return needs <= self.traits and not without & self.traits and all(part.name != name for part in self.parts)

    def joined(self, key: str, separator: str = "\n") -> str:
        return separator.join(filter(None, (part.text(key) for part in self.parts)))

    def supertypes(self, key: str) -> str:
        return f": {listed}" if (listed := self.joined(key, ", ")) else ""

    def files(self, program: str) -> dict[str, str]:
        common = self.joined("common")
        if "expect" in self.traits:
            common += "\nfun accept(x: TYPE): TYPE = x\nfun fetch(): TYPE = TODO()"
        header = f"package {program}.lib\nimport basics.*\n"
        files = {
            f"lib/commonMain/{program}/Lib.kt": (header, common),
            f"lib/commonMain/{program}/Elsewhere.kt": (header.replace(".lib", ".elsewhere"), self.joined("elsewhere")),
            f"lib/jvmMain/{program}/LibJvm.kt": (header, self.joined("platform")),
            f"lib/jvmMain/{program}/lib/Real.java": (f"package {program}.lib;\n{JAVA_IMPORTS}", self.joined("java")),
        }
        return {path: head + tidy(fill(code, self.slots)) for path, (head, code) in files.items() if code}

    def header(self, program: str, code: str) -> str:
        """Where a namesake stands decides whether it wins: an own package comes before star imports."""
        imports = ["basics.*"]
        if "neighbour" in self.traits:
            package = "lib"
            imports.append(f"{program}.elsewhere.*")
        else:
            package = self.random.choice(["app", "app", "app", "lib"])
            imports += [f"{program}.lib.*"] if package == "app" else []
        if self.name != "Token" and self.name in code and self.random.random() < 0.15:
            imports.append(f"{program}.lib.{self.name}")
        return f"package {program}.{package}\n" + "".join(f"import {name}\n" for name in imports)

    def piece(self, table: str) -> tuple[str, str]:
        """The name and text of an entry of `uses.toml` that suits the library."""
        name, text = self.random.choice(self.pieces(table))
        return name, choose(text, self.random)

    def pieces(self, table: str) -> list[tuple[str, str]]:
        return [entry for trait, entries in USES[table].items() if trait in self.traits for entry in entries.items()]

    def within(self, table: str, inner: str) -> tuple[str, str]:
        name, outer = self.piece(table)
        if table == "context" and not re.search(r"\b[ab]\b", inner):
            outer = outer.replace("TYPE", "Token")  # A change of the parameters would hide one of the expression.
        return f"{table} {name}", outer.replace("HOLE", inner)

    def aimed_use(self) -> Use | None:
        """One of the uses that a part of the library lists for itself."""
        framings: dict[str, Callable[[str], tuple[str, str]]] = {
            "expressions": lambda code: self.within("context", code),
            "types": self.positioned,
            "declarations": lambda code: ("declaration", code),
        }
        if "open" in self.traits:
            framings["overrides"] = lambda code: self.within("subclass", code)
            framings["inherited"] = lambda code: self.within("subclass", f"fun inside(a: Token)«|: Any?» = {code}")
        offers = [(part, key, code) for part in self.parts for key in framings for code in part.fields.get(key, [])]
        if not offers:
            return None
        # A long list does not crowd out the short ones.
        [(part, key, code)] = self.random.choices(offers, [len(part.fields[key]) ** -0.5 for part, key, _ in offers])
        _, text = framings[key](part.expand(code))
        return Use(part.name, f"{key} {part.fields[key].index(code) + 1}", choose(text, self.random))

    def positioned(self, written: str) -> tuple[str, str]:
        return self.within("position", self.within("wrapping", written)[1])

    def general_use(self) -> Use | None:
        """One of the uses that suit any library with these traits."""
        weights = {"expression": 4, "position": 4 * ("type" in self.traits), "member": 1, "place": 1}
        if not (tables := [table for table, weight in weights.items() if weight and self.pieces(table)]):
            return None
        match self.random.choices(tables, [weights[table] for table in tables])[0]:
            case "expression":
                name, code = self.piece("expression")
                kind, text = f"expression {name}", self.within("context", code)[1]
            case "position":
                kind, text = self.positioned("TYPE")
            case "member":
                kind, text = self.within("subclass", self.piece("member")[1])
            case _:
                kind, text = self.within("place", "@MARK")
        return Use(self.subject.name, kind, text)


def tidy(code: str) -> str:
    lines = (re.sub(r"(?<=\S)  +", " ", line).rstrip() for line in code.splitlines())
    return "".join(line + "\n" for line in lines if line)


def draw(seed: int, number: int) -> Program:
    random, name = Random(f"{seed} {number}"), f"p{number}"
    library = Library(random)
    sources = [library.aimed_use, library.general_use]
    drawn = (sources[index % 2]() or sources[1 - index % 2]() for index in range(USES_PER_PROGRAM))
    uses = {}
    for index, use in enumerate(filter(None, dict.fromkeys(drawn)), 1):
        # Uses may share a package, so each has names of its own.
        code = re.sub(r"\b[sS]ite", rf"\g<0>{index}", tidy(fill(use.text, library.slots)))
        uses[f"app/commonMain/{name}/Use{index}.kt"] = use._replace(text=library.header(name, code) + code)
    return Program(name, [part.name for part in library.parts], library.files(name), uses)
