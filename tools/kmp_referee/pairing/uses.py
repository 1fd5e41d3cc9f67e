"""Shared code that uses one public class, made from the listing of `kmp-sepcheck inspect`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random

PREFIX = r"(?P<indent> *)(?P<annotations>(?:@[^ (]+(?:\([^)]*\))? )*)(?P<modifiers>(?:[a-z-]+ )*?)"
CLASS = re.compile(PREFIX + r"(?:class|interface|object) (?P<name>[\w.]+)(?P<rest>.*)")
MEMBER = re.compile(PREFIX + r"(?P<kind>constructor|fun|val|var) (?P<name>[\w.]+)(?P<rest>[(:].*)")
HIDDEN = {"private", "internal", "protected", "package-private"}


@dataclass
class PublicClass:
    name: str
    # With a star for each type parameter.
    type: str
    # What follows the name in its declaration, such as supertypes.
    header: str
    is_expect: bool
    is_opt_in_marker: bool
    # Expressions that use a member, on a receiver named `value` if they need one.
    members: list[str] = field(default_factory=list)

    def mention(self) -> str:
        """The least that makes the compiler look the class up."""
        return f"fun use(value: {self.type}) {{}}\n"

    def use(self, random: Random) -> str:
        if self.members and random.random() < 2 / 3:
            return f"suspend fun use(value: {self.type}) {{\n    {random.choice(self.members)}\n}}\n"
        return random.choice([self.mention(), f"fun use(value: Any?) = value is {self.type}\n"])


def public_classes(listing: str) -> Iterator[PublicClass]:
    package = ""
    # The classes around a line, by their indentation. None stands for one that is not public.
    owners: dict[int, PublicClass | None] = {}
    for line in listing.splitlines():
        if line.startswith("package "):
            package = line.removeprefix("package ").replace("<root>", "")
        elif match := CLASS.fullmatch(line) or MEMBER.fullmatch(line):
            depth, modifiers = len(match["indent"]) // 4, set(match["modifiers"].split())
            owner = owners.get(depth - 1)
            is_public = not modifiers & HIDDEN and not re.search(r"Deprecated\((ERROR|HIDDEN)", match["annotations"])
            if match.re is CLASS:
                owners[depth] = None
                if is_public and (owner or not depth):
                    name, stars = f"{package}.{match['name']}".lstrip("."), ", ".join("*" * arity(match["rest"], "<"))
                    is_marker = "@RequiresOptIn" in match["annotations"]
                    owners[depth] = found = PublicClass(
                        name, f"{name}<{stars}>" if stars else name, match["rest"], "expect" in modifiers, is_marker
                    )
                    yield found
            elif is_public and owner:
                arguments = "(" + ", ".join(["TODO()"] * arity(match["rest"], "(")) + ")"
                receiver = owner.name if "static" in modifiers else "value"
                callee = owner.name if match["kind"] == "constructor" else f"{receiver}.{match['name']}"
                owner.members.append(callee + (arguments if match["rest"].startswith("(") else ""))


def arity(text: str, bracket: str) -> int:
    """How many items the list has that `text` starts with, if it starts with this bracket."""
    depth, commas = 0, 0
    if not text.startswith(bracket) or text.startswith("()"):
        return 0
    for character in text.replace("->", ""):
        depth += (character in "(<") - (character in ")>")
        commas += depth == 1 and character == ","
        if depth == 0:
            break
    return commas + 1


def sample(classes: list[PublicClass], size: int, random: Random) -> list[PublicClass]:
    """Up to half are `expect` classes, which are few and differ most from their JVM classes."""
    shuffled = sorted({found.name: found for found in classes}.values(), key=lambda found: found.name)
    random.shuffle(shuffled)
    expects = [found for found in shuffled if found.is_expect][: size // 2]
    return (expects + [found for found in shuffled if found not in expects])[:size]
