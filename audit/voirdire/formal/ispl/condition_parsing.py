"""Read a condition or a value into a tree whose names are not yet looked up.

The reader keeps its own stacks, because generated files nest brackets deeper than Python's stack allows.
"""

from dataclasses import dataclass, field

from voirdire.formal.ispl.tokens import Tokens, is_name
from voirdire.limits import ISPL_DEPTH

COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")

_BINDING = {
    "or": 1, "and": 2, **dict.fromkeys((*COMPARISONS, "!="), 4), "|": 5, "^": 5, "&": 6, "+": 8, "-": 8, "*": 9, "/": 9,
}  # fmt: skip
_PREFIXES = {"(": 0, "!": 3, "~": 7}


@dataclass(slots=True)
class Term:
    """An operator with its operands, or a leaf: a `name`, with any `owner` before its dot, or a `literal`."""

    operator: str
    at: int
    operands: list["Term"] = field(default_factory=list)
    value: bool | int | str = ""
    owner: str = ""
    depth: int = 0


def read_term(tokens: Tokens) -> Term:
    words = tokens.words
    terms: list[Term] = []
    pending: list[tuple[int, int]] = []
    opened = 0
    while True:
        while (word := words[tokens.at]) in _PREFIXES:
            pending.append((_PREFIXES[word], tokens.at))
            opened += word == "("
            tokens.at += 1
        terms.append(_leaf(tokens))
        while True:
            binding = _BINDING.get(words[tokens.at], 0)
            while pending and pending[-1][0] >= (binding or 1):
                _reduce(tokens, terms, pending.pop()[1])
            if binding or not opened:
                break
            if not tokens.accept(")"):
                raise tokens.unexpected("`)` or an operator")
            pending.pop()
            opened -= 1
        if not binding:
            return terms[0]
        pending.append((binding, tokens.at))
        tokens.at += 1


def _leaf(tokens: Tokens) -> Term:
    at, word = tokens.at, tokens.next
    if is_name(word) or word in ("Environment", "Action"):
        tokens.at += 1
        if word != "Environment" and tokens.next != ".":
            return Term("name", at, value=word)
        tokens.expect(".")
        return Term("name", at, value=tokens.take() if tokens.next == "Action" else tokens.name(), owner=word)
    if word in ("true", "false"):
        return Term("literal", at, value=tokens.take() == "true")
    if word == "-" or word.isdigit():
        return Term("literal", at, value=tokens.integer())
    raise tokens.unexpected("a variable or a value")


def _reduce(tokens: Tokens, terms: list[Term], at: int) -> None:
    operator, right = tokens.words[at], terms.pop()
    if operator in _PREFIXES:
        term = Term(operator, at, [right], depth=right.depth + 1)
    else:
        if operator == "-":
            operator, right = "+", Term("-", at, [right], depth=right.depth + 1)
        term = terms.pop()
        if term.operator != operator or operator in COMPARISONS:
            term = Term("<>" if operator == "!=" else operator, at, [term], depth=term.depth + 1)
        flat = right.operator == operator and operator in ("and", "or")
        term.operands += right.operands if flat else [right]
        term.depth = max(term.depth, right.depth + (not flat))
    if term.depth > ISPL_DEPTH.most:
        ISPL_DEPTH.check(term.depth, tokens.place(at))
    terms.append(term)
