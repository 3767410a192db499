"""Tables that carry their own types: pandas, Arrow, polars and Parquet."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from voirdire.arrays import AT_ONCE, Ints, slices
from voirdire.tables._column_types import type_columns
from voirdire.tables._context import TICKS, Context, listing, quote
from voirdire.tables._grid import Lines

_FEW_TEXTS = 10_000
_NO_VALUE = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "?")


def from_pandas(frame: pd.DataFrame, context: Context) -> pd.DataFrame:
    """Return a new frame over the same columns, so that the caller's keeps its index."""
    if isinstance(frame.columns, pd.MultiIndex):
        raise context.error(1, "not-a-table", "the frame has several levels of column names", "flatten them to one")
    named = [level for level in frame.index.names if isinstance(level, str) and level not in frame.columns]
    view = frame.copy(deep=False)
    view.index = pd.RangeIndex(len(frame))
    for level in _wanted_levels(named, list(map(str, frame.columns)), context):
        view[level] = pd.Series(frame.index.get_level_values(level))
    kept = context.name_columns(list(map(str, view.columns)), 1, lambda i, j: view.iloc[:, i].equals(view.iloc[:, j]))
    view = view if len(kept) == len(view.columns) else view.iloc[:, list(kept)]
    if list(kept.values()) != list(view.columns):
        view.columns = list(kept.values())
    return view


def _wanted_levels(levels: list[str], columns: list[str], context: Context) -> list[str]:
    """An index is no input of a model, so a level becomes a column only if it is asked for by name."""
    taken = [level for level in levels if context.found([*columns, level]) > context.found(columns)]
    context.index += [level for level in levels if level not in taken]
    if taken:
        context.notes.append(f"Took {listing(taken)} from the index.")
    return taken


def from_arrow(table: pa.Table, context: Context) -> pd.DataFrame:
    described = table.schema.pandas_metadata or {}
    index = [name for name in described.get("index_columns", ()) if name in table.column_names]
    named = [name for name in index if not name.startswith("__index_level_")]
    taken = _wanted_levels(named, [name for name in table.column_names if name not in index], context)
    if skipped := [name for name in named if name not in taken]:
        context.notes.append(f"Skipped {listing(skipped)}, which pandas saved as the index.")
    cells = table.drop_columns([name for name in index if name not in taken])
    saved = _saved_types(table)
    kept = context.name_columns(cells.column_names, 1, lambda i, j: cells[i].equals(cells[j]))
    columns = {name: _column(cells[i], name, saved.get(cells.field(i).name), context) for i, name in kept.items()}
    return pd.DataFrame(columns, index=pd.RangeIndex(table.num_rows), copy=False)


def to_cells(table: pa.Table, name: str, context: Context) -> pd.Series:
    return _column(table[name], name, _saved_types(table).get(name), context)


def _column(column: pa.ChunkedArray, name: str, saved_as: str | None, context: Context) -> pd.Series:
    try:
        return _series(column, saved_as)
    except (ValueError, OverflowError) as error:
        # Arrow holds more than Python does, such as a date past the year 9999, or a time in nanoseconds.
        message = f"the column {quote(name)} holds a value that cannot be read as {column.type}: {error}"
        raise context.error(1, "type", message, "save the column as text, or leave it out") from None


def _saved_types(table: pa.Table) -> dict[str, str]:
    described = (table.schema.pandas_metadata or {}).get("columns", ())
    return {column["field_name"]: column["numpy_type"] for column in described}


def _series(column: pa.ChunkedArray, saved_as: str | None) -> pd.Series:
    kind = column.type
    nullable = column.null_count or (saved_as or "").startswith(("Int", "UInt", "boolean"))
    if pa.types.is_integer(kind) and nullable:
        dtype = f"{'U' if pa.types.is_unsigned_integer(kind) else ''}Int{kind.bit_width}"
        return column.to_pandas(types_mapper=lambda _: pd.api.types.pandas_dtype(dtype))
    if pa.types.is_boolean(kind) and nullable:
        return column.to_pandas(types_mapper=lambda _: pd.BooleanDtype())
    if pa.types.is_nested(kind):
        # Arrow would give arrays, and make floats of the whole numbers in a list with a null.
        return pd.Series(column.to_pylist(), dtype=object)
    if pa.types.is_decimal(kind):
        # By way of text, which rounds to the same float as the CSV of this table would.
        text = pc.cast(column, pa.string())
        whole = kind.scale == 0 and (pc.max(pc.binary_length(text)).as_py() or 0) <= 18
        if kind.scale == 0 and not whole:
            return column.to_pandas()
        return _series(pc.cast(text, pa.int64() if whole else pa.float64()), None)
    if pa.types.is_dictionary(kind):
        values = pa.large_string() if pa.types.is_string_view(kind.value_type) else kind.value_type
        column = column.cast(pa.dictionary(pa.int32(), values, kind.ordered))
    series = column.to_pandas()
    return series.copy() if isinstance(series.dtype, np.dtype) else series


def type_declared(frame: pd.DataFrame, context: Context) -> pd.DataFrame:
    """Read the texts of each column that the policy declares as numbers or truth values."""
    return _retype(frame, [name for name in frame if context.retypes(name) and _is_text(frame[name])], context)


def read_marks(frame: pd.DataFrame, context: Context) -> pd.DataFrame:
    """Read the X-or-blank columns that are declared boolean, and note the marks that a policy may not expect."""
    ticked, booleans = [], {name for name in frame if context.format(name).type == "boolean"}
    read = {
        name: frame[name] for name in frame if (name in booleans or name in context.wanted) and _is_text(frame[name])
    }
    for name, (codes, texts) in zip(read, _factorized(list(read.values())), strict=True):
        boolean = name in booleans
        held = set(texts) - {""}
        if not boolean and frame[name].dtype != object and len(texts) <= _FEW_TEXTS:
            context.coded[name] = pd.Series(pd.Categorical.from_codes(codes, texts, validate=False))
        only_ticks = bool(held) and held <= set(TICKS)
        if boolean:
            ticked += [name] * only_ticks
        elif only_ticks and (frame[name].isna() | (frame[name] == "")).any():
            told = f"If a blank means no, write `columns: {{{name}: boolean}}` in the policy, and compare with true"
            context.notes.append(f"The column {quote(name)} holds a mark or a blank, and a blank is unknown. {told}.")
        elif marks := sorted(held.intersection(_NO_VALUE).difference(context.missing_texts(name))):
            told = "If that means no value, list it under `missing`"
            context.notes.append(f"The column {quote(name)} holds {listing(marks)}, read as text. {told}.")
    return _retype(frame, ticked, context)


def _factorized(columns: list[pd.Series]) -> Iterator[tuple[Ints, pd.Index]]:
    """Code long columns two at a time. More would take room, and seldom save time."""
    if len(columns) < 2 or len(columns[0]) < AT_ONCE:
        yield from map(pd.factorize, columns)
        return
    with ThreadPoolExecutor(2) as threads:
        for pair in slices(len(columns), 2):
            yield from threads.map(pd.factorize, columns[pair])


def _is_text(cells: pd.Series) -> bool:
    return bool(pd.api.types.infer_dtype(cells) == "string")


def _retype(frame: pd.DataFrame, names: list[str], context: Context) -> pd.DataFrame:
    if not names:
        return frame
    texts = {name: pa.chunked_array([frame[name].fillna("").tolist()], pa.large_string()) for name in names}
    for name, series in type_columns(texts, row_numbers(len(frame), context), context).items():
        frame[name] = series
    return frame


def row_numbers(rows: int, context: Context) -> Lines:
    return np.arange(1, rows + 1) if context.rows is None else context.rows + 1
