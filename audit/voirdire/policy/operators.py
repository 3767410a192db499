"""Comparisons, arithmetic and Kleene's connectives, on single values."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from voirdire.arrays import RELATIVE_ERROR
from voirdire.policy.dates import as_comparable
from voirdire.policy.vectors import Mismatch, Vector, kind, leaves, numbers, spread
from voirdire.wording import show

_EXACT = {"==": "equal", "!=": "not_equal", "<": "less", "<=": "less_equal", ">": "greater", ">=": "greater_equal"}
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}


def describe_kind(vector: Vector) -> str:
    """Name what a vector holds, with an example."""
    name = {"number": "a number", "boolean": "true or false", "list": "a list", "record": "a record"}
    values = pa.array([vector.as_py()]) if isinstance(vector, pa.Scalar) else leaves(vector)
    if kind(vector) == "text":
        # A word among figures is what made the column text, so it is the example to show.
        words = values.filter(pc.invert(pc.match_substring_regex(values, r"^[-+]?[\d.]+$")))
        values = words if len(words) else values
    example = f" ({show(repr(values[0].as_py()), 40)})" if len(values) and kind(vector) != "list" else ""
    return name.get(kind(vector), kind(vector)) + example


def check_comparable(a: Vector, b: Vector) -> None:
    kinds = {"number" if kind(side) == "boolean" else kind(side) for side in (a, b)} - {"unknown"}
    if "record" in kinds:
        fields = [field.name for side in (a, b) if kind(side) == "record" for field in side.type]
        raise Mismatch("a record cannot be compared", f"name one of its fields: {', '.join(fields)}")
    if len(kinds) > 1:
        hint = "fix the literal, list a text that means unknown under `missing:`, or set the type under `columns:`"
        raise Mismatch(f"{describe_kind(a)} is compared with {describe_kind(b)}", hint)


def _size(*vectors: Vector) -> int:
    return next(len(vector) for vector in vectors if not isinstance(vector, pa.Scalar))


def _floats(vector: Vector) -> Any:
    return numbers(spread(vector, 1))


def compare(symbol: str, a: Vector, b: Vector) -> Vector:
    check_comparable(a, b)
    if "unknown" in (kind(a), kind(b)):
        return pa.nulls(_size(a, b), pa.bool_())
    if kind(a) == "text":
        return getattr(pc, _EXACT[symbol])(*as_comparable(a, b, ordered=symbol not in ("==", "!=")))
    if not (pa.types.is_floating(a.type) or pa.types.is_floating(b.type)):
        return getattr(pc, _EXACT[symbol])(a.cast(pa.int64()), b.cast(pa.int64()))
    x, y = _floats(a), _floats(b)
    return pa.array(compare_floats(symbol, x, y), mask=np.isnan(x) | np.isnan(y))


def compare_floats(symbol: str, x: Any, y: Any) -> Any:
    with np.errstate(invalid="ignore", over="ignore"):
        # Whole numbers carry no rounding error, and long ids must stay apart.
        close = np.abs(x - y) <= RELATIVE_ERROR * np.minimum(np.abs(x), np.abs(y))
        close &= (x != np.floor(x)) | (y != np.floor(y))
    return OPERATORS[symbol](np.where(close, y, x), y)


def require_numbers(*vectors: Vector) -> None:
    for vector in vectors:
        if kind(vector) not in ("number", "boolean", "unknown"):
            hint = "list a text that means unknown under `missing:`, or set the type under `columns:`"
            raise Mismatch(f"a number is needed, and this is {describe_kind(vector)}", hint)


def calculate(symbol: str, a: Vector, b: Vector) -> Vector:
    """Do arithmetic. A division by zero, or any other result that is no finite number, is unknown."""
    require_numbers(a, b)
    x, y = _floats(a), _floats(b)
    with np.errstate(all="ignore"):
        result = OPERATORS[symbol](x, y)
    return pa.array(result, mask=~np.isfinite(result) | np.isnan(x) | np.isnan(y))


def absolute(vector: Vector) -> Vector:
    require_numbers(vector)
    return pa.array(np.abs(numbers(vector)), from_pandas=True)


def lower(vector: Vector) -> Vector:
    if kind(vector) not in ("text", "unknown"):
        raise Mismatch(f"text is needed, and this is {describe_kind(vector)}")
    return pc.utf8_lower(vector.cast(pa.large_string()))


def boolean(vector: Vector) -> Vector:
    """Read a vector as truth values. A column of 0 and 1 counts as one."""
    if kind(vector) == "number" and np.isin(_floats(vector)[~np.isnan(_floats(vector))], (0, 1)).all():
        return pc.not_equal(vector, 0)
    if kind(vector) not in ("boolean", "unknown"):
        raise Mismatch(f"true or false is needed, and this is {describe_kind(vector)}", "compare it with something")
    return vector.cast(pa.bool_())


def connect(word: str, a: Vector, b: Vector) -> Vector:
    return (pc.and_kleene if word == "and" else pc.or_kleene)(boolean(a), boolean(b))


def negate(vector: Vector) -> Vector:
    return pc.invert(boolean(vector))
