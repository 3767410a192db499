"""Dates are ISO text. Compared with a written date, they are read as instants."""

import re
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from voirdire.policy.vectors import Mismatch, Vector

_ISO = r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?$"
_AMBIGUOUS = r"^\d\d?[/.-]\d\d?[/.-]\d{4}\b"
_HINT = "write dates as 2020-12-31 or 2020-12-31 23:59, in the table and in the policy"


def as_comparable(a: Vector, b: Vector, *, ordered: bool) -> tuple[Vector, Vector]:
    """Return two texts, or their instants if one is a written date. Refuse to order dates that are not ISO."""
    dated = any(isinstance(side, pa.Scalar) and re.match(_ISO, side.as_py()) for side in (a, b))
    if dated and (x := _instants(a)) is not None and (y := _instants(b)) is not None:
        return x, y
    for side in (a, b) if ordered else ():
        texts = pa.array([side.as_py()]) if isinstance(side, pa.Scalar) else side
        odd = pc.invert(pc.match_substring_regex(texts, _ISO)) if dated else pc.match_substring_regex(texts, _AMBIGUOUS)
        if len(odd := texts.filter(odd)):
            raise Mismatch(f"{odd[0].as_py()!r} is no ISO date, so it cannot be put in order", _HINT)
    return a.cast(pa.large_string()), b.cast(pa.large_string())


def _instants(texts: Vector) -> Vector | None:
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            return texts.cast(pa.timestamp("us", zone)).cast(pa.timestamp("us"))
    return None
