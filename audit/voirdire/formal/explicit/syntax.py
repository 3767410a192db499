"""Parse with lark, and say in plain words where and why a text does not fit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from voirdire.errors import InputError, Place
from voirdire.limits import AGENT_DEPTH
from voirdire.wording import series

Node = Tree[Token]
_MOST_EXPECTED = 8


@dataclass(frozen=True)
class Source:
    """A file's text, or a part of it that starts at `line` and `column`."""

    path: str
    text: str
    line: int = 1
    column: int = 1

    def at(self, line: int, column: int) -> Place:
        return Place(self.path, self.line + line - 1, column + (self.column - 1 if line == 1 else 0))

    def offset(self, position: int) -> Place:
        return self.at(self.text.count("\n", 0, position) + 1, position - self.text.rfind("\n", 0, position))

    def part(self, start: int, end: int | None = None) -> "Source":
        place = self.offset(start)
        return Source(self.path, self.text[start:end], place.line, place.column)

    def place(self, node: Node | Token) -> Place:
        where = node if isinstance(node, Token) else node.meta
        return self.at(getattr(where, "line", 1), getattr(where, "column", 1))

    def written(self, node: Node | Token) -> str:
        """Return a node's text, on one line."""
        where: Any = node if isinstance(node, Token) else node.meta
        return " ".join(self.text[where.start_pos : where.end_pos].split())


def with_suffix(sources: Mapping[str, str], *suffixes: str) -> list[Source]:
    return [Source(name, text) for name, text in sources.items() if PurePath(name).suffix.lower() in suffixes]


@dataclass(frozen=True)
class Language:
    grammar: str
    starts: Sequence[str] = ("start",)
    hints: Mapping[str, str] = field(default_factory=dict)
    """The usual form of each start symbol."""
    unsupported: Mapping[str, str] = field(default_factory=dict)
    """For a pattern that matches where parsing stopped, the construct that it stands for."""

    @cached_property
    def _parser(self) -> Lark:
        return Lark(self.grammar, parser="lalr", start=list(self.starts), propagate_positions=True)

    def parse(self, source: Source, start: str = "start") -> Node:
        """Return a tree that is shallow enough to walk by recursion."""
        try:
            tree = self._parser.parse(source.text, start)
        except (UnexpectedCharacters, UnexpectedToken) as error:
            raise self._refusal(source, start, error) from None
        waiting = [(tree, 0)]
        while waiting:
            node, depth = waiting.pop()
            if depth > AGENT_DEPTH.most:
                AGENT_DEPTH.check(depth, source.place(node))
            waiting += [(child, depth + 1) for child in node.children if isinstance(child, Tree)]
        return tree

    def _refusal(self, source: Source, start: str, error: UnexpectedCharacters | UnexpectedToken) -> InputError:
        if isinstance(error, UnexpectedCharacters):
            position, found, names = error.pos_in_stream or 0, f"`{error.char}`", error.allowed
        elif error.token.type == "$END":
            position, found, names = error.token.end_pos or 0, "the end", error.accepts or error.expected
        else:
            position, names = error.token.start_pos or 0, error.accepts or error.expected
            found = f"`{error.token[:40].strip()}`"
        place = source.offset(position)
        for pattern, construct in self.unsupported.items():
            if re.compile(pattern).match(source.text, position):
                return InputError(place.error("unsupported", f"{construct} not supported", self.hints.get(start, "")))
        expected = sorted({self._describe(name) for name in names or ()})
        wanted = (
            f"expected {series(expected, 'or')}, but found" if 0 < len(expected) <= _MOST_EXPECTED else "did not expect"
        )
        return InputError(place.error("syntax", f"{wanted} {found}", self.hints.get(start, "")))

    def _describe(self, name: str) -> str:
        if name == "$END":
            return "the end"
        pattern = self._parser.get_terminal(name).pattern
        if pattern.type == "str":
            return f"`{pattern.value}`"
        words = name.strip("_").lower().replace("_", " ")
        return f"{'an' if words[0] in 'aeiou' else 'a'} {words}"
