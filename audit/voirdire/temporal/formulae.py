"""Temporal formulae. `AG p` is `A` over `G` over `p`, and an LTL formula has no `A` or `E`."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

TEMPORAL = frozenset("XFGUR")
QUANTIFIERS = frozenset("AE")


@dataclass(frozen=True, slots=True)
class Formula:
    operator: str
    """`atom`, `not`, `implies`, a quantifier, a temporal operator, or `and` or `or` with any number of parts."""
    parts: tuple["Formula", ...] = ()
    atom: Any = None
    text: str = field(default="", compare=False)
    """As its author wrote it."""


TRUE, FALSE = Formula("and"), Formula("or")


def atom(meaning: Hashable, text: str = "") -> Formula:
    return Formula("atom", (), meaning, text)


def negation(formula: Formula) -> Formula:
    return formula.parts[0] if formula.operator == "not" else Formula("not", (formula,))


def all_runs(operator: str, formula: Formula) -> Formula:
    return Formula("A", (Formula(operator, (formula,)),))


def whenever(premise: Formula, conclusion: Formula) -> Formula:
    return all_runs("G", Formula("implies", (premise, conclusion)))


def _within(formula: Formula) -> Iterator[Formula]:
    yield formula
    for part in formula.parts:
        yield from _within(part)


def atoms(formula: Formula) -> dict[Any, str]:
    """Return what the formula's atoms mean, from left to right, each with its text."""
    return {part.atom: part.text for part in _within(formula) if part.operator == "atom"}


def is_linear(formula: Formula) -> bool:
    """Is this LTL, with or without one `A` around it?"""
    path = formula.parts[0] if formula.operator == "A" else formula
    return not any(part.operator in QUANTIFIERS for part in _within(path))


def is_branching(formula: Formula) -> bool:
    """Is this CTL, where quantifiers and temporal operators come only in pairs?"""
    if formula.operator in QUANTIFIERS:
        path = formula.parts[0]
        return path.operator in TEMPORAL and all(map(is_branching, path.parts))
    return formula.operator not in TEMPORAL and all(map(is_branching, formula.parts))
