"""Match a value that a policy writes with those that a column holds."""

from collections.abc import Sequence
from typing import Any

from voirdire.errors import closest
from voirdire.policy.columns import cell_text
from voirdire.wording import series, show


def spelling(value: object) -> str | None:
    """Values match by how they are written, for a JSON key is always text, and a code may be 1 or "1"."""
    text = cell_text(value)
    return text.lower() if text is not None and text.lower() in ("true", "false") else text


def value_hint(wanted: object, values: Sequence[Any]) -> str:
    if isinstance(wanted, str) and (match := closest(wanted, map(str, values[:5_000]))) is not None:
        return f"did you mean {match}?" if match == match.strip() else f"did you mean {match!r}?"
    return f"it holds {series(show(value, 30) for value in sorted(values))}" if 0 < len(values) <= 8 else ""
