"""A witness's cases side by side, with what differs between them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from pydantic import JsonValue

from voirdire.record import Case, Witness
from voirdire.wording import show

_CHARACTERS = 500

Cell = list[tuple[str, bool]]
"""Pieces of text, each with whether it is marked."""


@dataclass(frozen=True, slots=True)
class Row:
    name: str
    cells: list[Cell]
    differs: bool


@dataclass(frozen=True, slots=True)
class Comparison:
    telling: list[Row]
    """The columns that differ, and those that the norm reads."""
    answers: list[Row]
    others: list[Row]


def compare(witness: Witness, columns: Sequence[str], *, contrast: bool) -> Comparison:
    """Without `contrast` the cases are only examples of one thing, so their differences mean nothing."""
    cases = witness.cases
    changed = {name for case in cases for name in case.changed}
    telling, others = list[Row](), list[Row]()
    for name in dict.fromkeys(name for case in cases for name in case.input):
        if all(name in case.input for case in cases):
            row = _row(name, [case.input[name] for case in cases], contrast, changed=name in changed)
        else:
            texts = [show(case.input[name], _CHARACTERS) if name in case.input else "not recorded" for case in cases]
            row = Row(name, [[(text, False)] for text in texts], name in changed)
        (telling if row.differs or name in columns else others).append(row)
    answers = [_row("Answer", [_answer(case) for case in cases], contrast)]
    for name in dict.fromkeys(name for case in cases for name in case.measures):
        answers.append(_row(name, [case.measures.get(name) for case in cases], contrast))
    if any(case.descriptor not in (None, case.answer) for case in cases):
        answers.append(_row("Counts as", [case.descriptor for case in cases], contrast))
    return Comparison(sorted(telling, key=lambda row: not row.differs), answers, others)


def _answer(case: Case) -> JsonValue:
    return "; ".join(case.items) if case.items else case.answer


def _row(name: str, values: Sequence[JsonValue], contrast: bool, *, changed: bool = False) -> Row:
    differs = changed or (contrast and any(value != values[0] for value in values))
    texts = [show(value, _CHARACTERS) for value in values]
    if differs and len(set(texts)) == 1:
        # Numbers may differ past the digits that are usually shown.
        texts = [repr(value) if isinstance(value, float) else text for value, text in zip(values, texts, strict=True)]
    if differs and len(texts) == 2 and min(len(text.split()) for text in texts) > 3:
        return Row(name, _changed_words(*texts), True)
    return Row(name, [[(text, differs)] for text in texts], differs)


def _changed_words(first: str, second: str) -> list[Cell]:
    a, b = (re.findall(r"\w+|\W+", text) for text in (first, second))
    matcher = SequenceMatcher(None, a, b, autojunk=False)
    if matcher.ratio() < 0.7:
        return [[(first, True)], [(second, True)]]
    changes = matcher.get_opcodes()
    return [
        [("".join(a[start:end]), change != "equal") for change, start, end, _, _ in changes if end > start],
        [("".join(b[start:end]), change != "equal") for change, _, _, start, end in changes if end > start],
    ]
