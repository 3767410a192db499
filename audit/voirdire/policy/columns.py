"""A table as the policy reads it: typed as `columns:` says, with unknown values masked.

The model never sees this reading. It is sent the table's own cells.
"""

import ast
import json
import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from copy import copy
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from voirdire.arrays import firsts
from voirdire.errors import InputError, Place
from voirdire.policy import vectors as v
from voirdire.policy.schema import Column, folded
from voirdire.policy.vectors import Vector
from voirdire.wording import series, show

if TYPE_CHECKING:
    from voirdire.tables._stored import Stored
    from voirdire.tables.counting import Counts

_BOOLEANS = {"true": True, "yes": True, "y": True, "1": True, "false": False, "no": False, "n": False, "0": False}
_ARROW_ERRORS = (pa.ArrowNotImplementedError, pa.ArrowCapacityError, OverflowError, TypeError, ValueError)
"""Those that mean a cell does not fit its type. Want of memory is not among them."""


class Reading:
    """How a policy reads cells: its `missing:` and its `columns:`."""

    def __init__(self, missing: Sequence[str | int | float], formats: Mapping[str, Column]) -> None:
        self.missing, self.formats = tuple(missing), formats

    def without(self, names: Collection[str]) -> "Reading":
        """Forget the formats of columns whose cells have been replaced."""
        return Reading(self.missing, {name: given for name, given in self.formats.items() if name not in names})

    def missing_numbers(self, name: str) -> list[float]:
        return _figures((*self.missing, *self.formats.get(name, Column()).missing))

    def column(self, name: str, cells: pd.Series, place: Place) -> Vector:
        return self.vector(name, to_arrow(cells), place)

    def vector(self, name: str, raw: Vector, place: Place) -> Vector:
        column = self.formats.get(name, Column())
        if v.kind(raw) == "text" and not v.is_coded(raw):
            raw = raw.dictionary_encode()
        try:
            return v.per_value(lambda values: _read(values, column, ("", *self.missing, *column.missing)), raw)
        except _Uncategorised as strays:
            shown = [show(repr(label), 40) for label in strays.args[:5]]
            shown += [f"{len(strays.args) - 5:,} more"] * (len(strays.args) > 5)
            message = f"column `{name}` holds {series(shown)}, outside its categories: {'; '.join(column.categories)}"
            hint = (
                "give each its category under the column's `labels:`, or list it under `missing:` if it means unknown"
            )
            raise InputError(place.error("category", message, hint)) from None
        except _Unreadable as cell:
            message = f"column `{name}` is declared {column.type}, and holds {show(repr(cell.args[0]), 40)}"
            raise InputError(place.error("type", message, "list it under `missing:` if it means unknown")) from None


class Columns:
    """A frame's columns, each read when it is first needed.

    Those that are `stored` join the frame only then. With `counts`, each of its rows stands for several that are alike.
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        reading: Reading,
        name: str,
        stored: "Stored | None" = None,
        counts: "Counts | None" = None,
    ) -> None:
        self.frame, self.reading, self.name, self.stored, self.counts = frame, reading, name, stored, counts
        in_file = [each for each in stored.names if each in frame or each in stored.unread] if stored else []
        self.names: list[str] = list(dict.fromkeys([*in_file, *frame.columns]))
        self.coded: Mapping[str, pd.Series] = {}
        """Columns that are also at hand as categories."""
        self._raw: dict[str, Vector] = {}
        self._read: dict[str, Vector] = {}

    def load(self, names: Sequence[str]) -> pd.DataFrame:
        """Return the frame, with these columns in it."""
        if self.stored and (lacking := [name for name in names if name not in self.frame]):
            cells = self.stored.read(lacking)
            cells = cells.take(self.counts.rows).reset_index(drop=True) if self.counts else cells
            both = pd.concat([self.frame, cells], axis=1)
            self.frame = both[[name for name in self.names if name in both]]
        return self.frame

    def raw(self, name: str) -> Vector:
        if name not in self._raw:
            self._raw[name] = to_arrow(self.load([name])[name])
        return self._raw[name]

    def cell(self, row: int, name: str) -> Vector:
        if self.stored and name not in self.frame:
            cell = self.stored.cell(self.number(row), name)
            return to_arrow(cell) if isinstance(cell, pd.Series) else cell
        return self.raw(name).slice(row, 1)

    def replacing(self, cells: Mapping[str, pd.Series]) -> Self:
        """Return the same table with other cells in some columns, which lose their formats."""
        other = copy(self)
        other.frame, other.reading = self.frame.copy(deep=False), self.reading.without(cells)
        other._raw, other._read = dict(self._raw), dict(self._read)
        for name, column in cells.items():
            other.frame[name], other._raw[name] = column, to_arrow(column)
            other._read[name] = other.reading.vector(name, other._raw[name], Place(self.name))
        return other

    def number(self, row: int) -> int:
        """Return a row's number in the data."""
        return int(row if self.counts is None else self.counts.rows[row])

    def __getitem__(self, name: str) -> Vector:
        if name not in self._read:
            raw = to_arrow(self.coded[name]) if name in self.coded else self.raw(name)
            self._read[name] = self.reading.vector(name, raw, Place(self.name))
        return self._read[name]


class Counted(Columns):
    """Some rows of a table in memory, which stand for all. Each column has the type that it has in the whole."""

    def __init__(self, whole: Columns, counts: "Counts") -> None:
        super().__init__(whole.frame.take(counts.rows).reset_index(drop=True), whole.reading, whole.name, None, counts)
        self._whole, self._rows = whole, counts.rows

    def raw(self, name: str) -> Vector:
        if name not in self._raw:
            self._raw[name] = self._whole.raw(name).take(self._rows)
        return self._raw[name]

    def __getitem__(self, name: str) -> Vector:
        if name not in self._read:
            self._read[name] = self._whole[name].take(self._rows)
        return self._read[name]


class _Unreadable(Exception):
    pass


class _Uncategorised(Exception):
    pass


def to_arrow(cells: pd.Series) -> Vector:
    """Convert a column as it stands. One that mixes kinds of value becomes text."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return v.coded(v.positions(cells.array.codes), to_arrow(pd.Series(cells.cat.categories)))
    if isinstance(cells.dtype, pd.IntervalDtype | pd.PeriodDtype):
        return to_arrow(cells.astype(str).where(cells.notna(), None))
    if cells.dtype == object and pd.api.types.infer_dtype(cells) == "mixed":
        # Rows that share one list object share its conversion.
        objects = cells.to_numpy()
        codes, _ = pd.factorize(np.fromiter(map(id, objects), dtype=np.int64, count=len(objects)))
        return v.coded(pa.array(codes), _from_objects(objects[firsts(codes)]))
    try:
        array = pa.array(cells, from_pandas=True)
    except _ARROW_ERRORS:
        return _from_objects(cells.astype(object).to_numpy())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _from_objects(objects: Any) -> Vector:
    cells = [sorted(cell, key=repr) if isinstance(cell, set | frozenset) else cell for cell in objects]
    with suppress(*_ARROW_ERRORS):
        return pa.array(cells, from_pandas=True)
    lists = [isinstance(cell, list | tuple | np.ndarray) for cell in cells]
    if any(lists):
        rows = [cell if is_list else [cell] for cell, is_list in zip(cells, lists, strict=True)]
        return pa.array(
            [
                None if row is not c and cell_text(c) is None else [*map(cell_text, row)]
                for c, row in zip(cells, rows, strict=True)
            ]
        )
    return pa.array([cell_text(cell) for cell in cells], pa.string())


def cell_text(cell: object) -> str | None:
    """Write a cell as text, a whole number without a decimal point. A missing cell stays None."""
    if cell is None or cell is pd.NA or cell is pd.NaT or (isinstance(cell, float) and math.isnan(cell)):
        return None
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    text = str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
    return text.encode(errors="replace").decode()


def as_text(values: Vector) -> Vector:
    if v.kind(values) == "text" or pa.types.is_integer(values.type):
        return values.cast(pa.string())
    return pa.array([cell_text(cell) for cell in values.to_pylist()], pa.string())


def _read(values: Vector, column: Column, missing: tuple[str | int | float, ...]) -> Vector:
    values = _normal(v.plain(values))
    if v.kind(values) == "record":
        parts = [_read(pc.struct_field(values, [i]), Column(), missing) for i in range(values.type.num_fields)]
        names = [field.name for field in values.type]
        return pa.StructArray.from_arrays(parts, names, mask=values.is_null()) if parts else pa.nulls(len(values))
    if v.kind(values) == "list":
        lengths, inner = v.elements(values)
        each = Column() if column.type == "list" else column
        return v.relist(lengths, _read(inner, each, missing), v.unknown(values))
    values, marked = _mask(values, missing)
    if values.null_count == len(values):
        # Whatever type a reader gave a column with no values, it compares with anything, as unknown.
        return pa.nulls(len(values))
    if column.categories:
        return _categorise(as_text(values), column, missing)
    if column.type == "list" or (column.type is None and _written_as_lists(values)):
        with suppress(*([] if column.type else [_Unreadable])):
            return _split(as_text(values), column.separator, missing)
    if column.type == "text":
        return as_text(values)
    if column.type == "boolean":
        return _convert(as_text(values), lambda text: _BOOLEANS[text.strip().lower()])
    if column.type == "number" and v.kind(values) == "text":
        return _mask(_convert(values, lambda text: _number(text.replace(column.decimal or ".", "."))), missing)[0]
    # A column of figures that only a "?" kept from being numbers.
    return _numbers_if_all(values) if marked else values


def _categorise(texts: Vector, column: Column, missing: tuple[str | int | float, ...]) -> Vector:
    meant = dict.fromkeys(map(folded, missing)) | column.category_of
    if strays := [text for text in texts.drop_null().unique().to_pylist() if folded(text) not in meant]:
        raise _Uncategorised(*strays)
    coded = texts.dictionary_encode()
    return pa.array([meant[folded(text)] for text in coded.dictionary.to_pylist()], pa.string()).take(coded.indices)


def _normal(values: Vector) -> Vector:
    """Bring every kind of cell down to numbers, text, truth values, lists and records."""
    if pa.types.is_floating(values.type) or pa.types.is_decimal(values.type):
        if pa.types.is_float32(values.type):
            # By way of its shortest decimal, so that a float32 0.7 equals the literal 0.7.
            values = values.cast(pa.string())
        return pa.array(v.numbers(values) + 0.0, from_pandas=True)
    if pa.types.is_uint64(values.type):
        with suppress(pa.ArrowInvalid):
            return values.cast(pa.int64())
        return as_text(values)
    if pa.types.is_timestamp(values.type):
        stamps = (
            values.to_pandas().dt.strftime("%Y-%m-%d %H:%M:%S.%f").str.replace(r"( 00:00:00)?\.0+$", "", regex=True)
        )
        return pa.array(stamps, pa.string(), from_pandas=True)
    return as_text(values) if v.kind(values) == "other" else values


def _mask(values: Vector, missing: tuple[str | int | float, ...]) -> tuple[Vector, bool]:
    if v.kind(values) == "text":
        marks = pc.is_in(pc.utf8_trim_whitespace(values), pa.array([cell_text(mark) for mark in missing]))
    elif v.kind(values) == "number":
        if not (figures := _figures(missing)):
            return values, False
        marks = pa.array(np.isin(v.numbers(values), figures))
    else:
        return values, False
    return (pc.if_else(marks, None, values), True) if pc.any(marks).as_py() else (values, False)


def _figures(marks: Sequence[str | int | float]) -> list[float]:
    figures = []
    for mark in marks:
        with suppress(ValueError):
            figures.append(float(mark))
    return figures


def _number(text: str) -> int | float:
    if "_" in text:
        raise ValueError(text)
    with suppress(ValueError):
        if abs(whole := int(text)) < 2**63:
            return whole
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _convert(texts: Vector, function: Any) -> Vector:
    converted = []
    for text in texts.to_pylist():
        try:
            converted.append(None if text is None else function(text))
        except (ValueError, KeyError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise _Unreadable(text) from None
    return _from_objects(converted)


def _numbers_if_all(values: Vector) -> Vector:
    # A leading zero marks a code, such as a zip.
    if v.kind(values) == "text" and not pc.any(pc.match_substring_regex(values, r"^\s*0\d")).as_py():
        with suppress(_Unreadable):
            return _convert(values, _number)
    return values


def _written_as_lists(values: Vector) -> bool:
    if v.kind(values) != "text":
        return False
    return bool(pc.all(pc.and_(pc.starts_with(values, "["), pc.ends_with(values, "]"))).as_py())


def _literal_list(text: str) -> list[Any]:
    try:
        cell = json.loads(text)
    except ValueError:
        cell = ast.literal_eval(text)
    if not isinstance(cell, list | tuple):
        raise ValueError(text)
    return list(cell)


def _split(texts: Vector, separator: str | None, missing: tuple[str | int | float, ...]) -> Vector:
    if separator is None and _written_as_lists(texts):
        return _read(_convert(texts, _literal_list), Column(), missing)
    if separator is None and (joined := texts.filter(pc.match_substring_regex(texts, "[|;]"))):
        raise _Unreadable(f"{joined[0].as_py()}, with no `separator:`")
    lists = pc.split_pattern(texts, separator or ",")
    lengths, parts = v.elements(lists)
    parts = _numbers_if_all(_mask(pc.utf8_trim_whitespace(parts), missing)[0])
    return v.relist(lengths, _mask(parts, missing)[0], v.unknown(lists))
