"""Tables that carry their own types: pandas, Arrow, polars and Parquet."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from voirdire.errors import Place
from voirdire.limits import TABLE_COLUMNS
from voirdire.tables._column_types import type_columns
from voirdire.tables._context import Context, listing


def from_pandas(frame: pd.DataFrame, context: Context) -> pd.DataFrame:
    """Return a new frame over the same columns, so that the caller's keeps its index."""
    if isinstance(frame.columns, pd.MultiIndex):
        raise context.error(1, "not-a-table", "the frame has several levels of column names", "flatten them to one")
    names = [str(name) for name in frame.columns]
    context.check_unique(names, 1)
    view = frame.copy(deep=False)
    view.index = pd.RangeIndex(len(frame))
    if names != list(frame.columns):
        view.columns = names
    return view


def from_arrow(table: pa.Table, context: Context) -> pd.DataFrame:
    context.check_unique(table.column_names, 1)
    described = table.schema.pandas_metadata or {}
    index = [name for name in described.get("index_columns", ()) if name in table.column_names]
    if named := [name for name in index if not name.startswith("__index_level_")]:
        context.notes.append(f"Skipped {listing(named)}, which pandas saved as the index.")
    saved = {column["field_name"]: column["numpy_type"] for column in described.get("columns", ())}
    columns = {name: _series(table[name], saved.get(name)) for name in table.column_names if name not in index}
    return pd.DataFrame(columns, index=pd.RangeIndex(table.num_rows), copy=False)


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


def read_parquet(raw: bytes, context: Context) -> pd.DataFrame:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(raw))
        TABLE_COLUMNS.check(len(file.schema_arrow), Place(context.name))
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise context.error(1, "damaged-file", f"this Parquet file cannot be read: {error}", "save it again") from None
    frame = from_arrow(table, context)
    texts = {
        name: pc.fill_null(table[name].cast(pa.large_string()), "")
        for name in frame.columns
        if (context.format(name).type in ("number", "boolean") or context.format(name).decimal)
        and (pa.types.is_string(table[name].type) or pa.types.is_large_string(table[name].type))
    }
    for name, series in type_columns(texts, np.arange(1, len(frame) + 1), context).items():
        frame[name] = series
    return frame
