"""Match a value that a policy writes with those that a column holds."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from unicodedata import normalize

from voirdire.errors import closest
from voirdire.policy.columns import cell_text
from voirdire.policy.conditions import Expression
from voirdire.wording import series, show


def spelling(value: object) -> str | None:
    """Values match by how they are written, for a JSON key is always text, and a code may be 1 or "1"."""
    text = cell_text(value)
    return text.lower() if text is not None and text.lower() in ("true", "false") else text


def value_hint(wanted: object, values: Sequence[Any]) -> str:
    if isinstance(wanted, str) and (match := closest(wanted, map(str, values[:5_000]))) is not None:
        return f"did you mean {match}?" if match == match.strip() else f"did you mean {match!r}?"
    return f"it holds {series(show(value, 30) for value in sorted(values))}" if 0 < len(values) <= 8 else ""


def near_misses(written: Iterable[object], held: Iterable[object]) -> dict[str, str]:
    """Return each held text that is not written, yet differs from a written one only by case, spaces or punctuation.

    Such a value is almost surely meant. It maps to the written one.
    """
    texts = {text for text in written if isinstance(text, str)}
    folded = {_fold(text): text for text in sorted(texts)}
    return {
        text: folded[key]
        for text in held
        if isinstance(text, str) and text not in texts and (key := _fold(text)) and key in folded
    }


def respelt(values: Iterable[object]) -> tuple[str, str] | None:
    """Return two texts that differ only by case, spaces or punctuation, if there are any."""
    seen: dict[str, str] = {}
    texts = (text for text in values if isinstance(text, str))
    return next(((first, text) for text in texts if (first := seen.setdefault(_fold(text), text)) != text), None)


def _fold(text: str) -> str:
    return re.sub(r"(?<=[^\W\d])[\s_-]+(?=[^\W\d])", "", normalize("NFKC", text).strip().rstrip(".!")).casefold()


def equality_tests(condition: Expression) -> Iterator[tuple[Expression, Expression, tuple[Expression, ...]]]:
    """Yield each test of a column or an answer against literals: the test, its subject and the literals."""
    for test in condition.find("==", "!=", "in"):
        for subject, other in (test.operands, test.operands[::-1]):
            if subject.operator in ("input", "output", "field", "lower") and (literals := other.literals()):
                yield test, subject, literals
