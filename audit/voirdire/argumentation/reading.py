"""Read a framework in the formats of the ICCMA competitions: i23, apx and tgf."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from voirdire import limits
from voirdire.argumentation.framework import Framework
from voirdire.argumentation.i23 import read_i23
from voirdire.arrays import Ints
from voirdire.errors import InputError, Place, suggest
from voirdire.wording import show

_SUFFIXES = {".i23": "i23", ".af": "i23", ".apx": "apx", ".tgf": "tgf"}
# A hint searches all the names for the closest, which takes too long past this many.
_NAMES_SEARCHED = 10_000
_NAME = r'\s*("(?:[^"\\]|\\.)*+"|[^\s(),%"]++)\s*'
_STATEMENT = rf"\s*(?:arg\s*\({_NAME}\)|att\s*\({_NAME},{_NAME}\))\s*\."

_Mention = tuple[str, int]
"""A name, and its line."""


@dataclass(frozen=True, slots=True, eq=False)
class NamedFramework:
    framework: Framework
    names: list[str] | None = None
    """None where the arguments go by the numbers from 1."""

    def name(self, argument: int) -> str:
        return str(argument + 1) if self.names is None else self.names[argument]

    def listing(self, arguments: Ints) -> str:
        """Name some arguments, with a space before each."""
        if self.names is None:
            return " %d" * len(arguments) % tuple((arguments + 1).tolist())
        return "".join(f" {self.names[argument]}" for argument in arguments.tolist())

    def number(self, name: str, place: Place) -> int:
        if self.names is None:
            if re.fullmatch("[0-9]{1,18}", name) and 1 <= int(name) <= self.framework.size:
                return int(name) - 1
            hint = f"the arguments are 1 to {self.framework.size}" if self.framework.size else "the graph is empty"
        elif name in self.names:
            return self.names.index(name)
        else:
            hint = suggest(name, self.names[:_NAMES_SEARCHED])
        raise InputError(place.error("unknown-argument", f"there is no argument `{show(name)}`", hint))


def read_framework(text: str, path: str, format: str | None = None) -> NamedFramework:
    """Read the text of the file at `path`. With no `format`, its content tells, or else its name."""
    if not text or text.isspace():
        raise InputError(Place(path).error("empty-file", "the file is empty", "the empty graph is `p af 0`"))
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    format = format or _recognise(text, path)
    if format == "i23":
        return NamedFramework(read_i23(text, path))
    names: dict[str, int] = {}
    ends: list[_Mention] = []
    for line, *mentioned in _apx(text, path) if format == "apx" else _tgf(text, path):
        if len(mentioned) == 1:
            names.setdefault(mentioned[0], len(names))
        else:
            ends += [(name, line) for name in mentioned]
    limits.FRAMEWORK_ARGUMENTS.check(len(names), Place(path))
    for name, line in ends:
        if name not in names:
            message = f"this attack names `{show(name)}`, which is not declared as an argument"
            hint = suggest(name, list(names)[:_NAMES_SEARCHED])
            raise InputError(Place(path, line).error("unknown-argument", message, hint))
    numbers = np.array([names[name] for name, _ in ends], dtype=np.int64)
    return NamedFramework(Framework(len(names), numbers[0::2].copy(), numbers[1::2].copy()), list(names))


def _recognise(text: str, path: str) -> str:
    start = re.match(r"(?:\s++|[#%].*+)*+", text)
    assert start is not None
    head = text[start.end() : start.end() + 100]
    if re.match(r"p[^\S\n]+af\b", head):
        return "i23"
    if re.match(r"a(rg|tt)\s*\(", head):
        return "apx"
    if named := _SUFFIXES.get(PurePath(path).suffix.lower()):
        return named
    return "tgf" if re.search(r"(?m)^[^\S\n]*+#[^\S\n]*+$", text) else "apx" if "%" in start[0] else "i23"


def _apx(text: str, path: str) -> Iterator[tuple[int, *tuple[str, ...]]]:
    statement = re.compile(_STATEMENT)
    for number, line in enumerate(text.split("\n"), 1):
        at = 0
        while found := statement.match(line, at):
            yield (number, found[1]) if found[1] else (number, found[2], found[3])
            at = found.end()
        if (rest := line[at:].strip()) and not rest.startswith(("%", "//", "#")):
            cause = "lacks its full stop" if statement.match(rest + ".") else "is not `arg(a).` or `att(a,b).`"
            place = Place(path, number, line.index(rest, at) + 1)
            raise InputError(place.error("syntax", f"`{show(rest)}` {cause}"))


def _tgf(text: str, path: str) -> Iterator[tuple[int, *tuple[str, ...]]]:
    """What follows an argument's name, or an attack's two names, is a label."""
    attacks, last = False, 1
    for number, line in enumerate(text.split("\n"), 1):
        if not (words := line.split()):
            continue
        last = number
        if words == ["#"] and not attacks:
            attacks = True
        elif attacks and len(words) == 1:
            message = f"an attack names two arguments, and `{show(words[0])}` stands alone"
            raise InputError(Place(path, number).error("syntax", message))
        else:
            yield (number, *words[: 2 if attacks else 1])
    if not attacks:
        raise InputError(Place(path, last).error("syntax", "no line `#` parts the arguments from the attacks"))
