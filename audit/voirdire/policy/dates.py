"""The order of text. Dates are ISO text, and beside a written date they are read as instants."""

import re
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from voirdire.policy.vectors import Mismatch, Vector

_ISO = r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?$"
_AMBIGUOUS = r"^\d\d?[/.-]\d\d?[/.-]\d{4}\b"
_FIGURES = r"(?P<figures>\d+)"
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
    if ordered and not dated:
        _refuse_figures(a, b)
    return a.cast(pa.large_string()), b.cast(pa.large_string())


def _refuse_figures(a: Vector, b: Vector) -> None:
    """Letter by letter, "10%" comes before "9%". Figures of one length, as in postcodes, are in their true order."""
    sides = [pa.array([side.as_py()]) if isinstance(side, pa.Scalar) else pc.unique(side) for side in (a, b)]
    figures = [pc.struct_field(pc.extract_regex(texts, _FIGURES), [0]).drop_null() for texts in sides]
    if not all(map(len, figures)):
        return
    lengths = {length for each in figures for length in pc.unique(pc.utf8_length(each)).to_pylist()}
    if len(lengths) > 1 or any(pc.any(pc.match_substring_regex(texts, r"^-\d")).as_py() for texts in sides):
        raise Mismatch(
            "text that holds figures cannot be put in order", "give plain numbers, or list the values with `in`"
        )


def _instants(texts: Vector) -> Vector | None:
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            return texts.cast(pa.timestamp("us", zone)).cast(pa.timestamp("us"))
    return None
