"""Tables as Arrow files, which hold lists and categories as they are, and run no code when they are read."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from voirdire.policy import vectors as v
from voirdire.policy.columns import to_arrow

_SPELT_OUT = 1_000_000
"""Up to this many rows, lists are written out, as pandas can read them. Past it, equal lists are kept once."""


def write_arrays(columns: Mapping[str, Any], dtypes: Mapping[str, str] | None = None) -> bytes:
    table = pa.table(dict(columns))
    if dtypes is not None:
        table = pa.table(
            table.columns, pa.schema(field.with_metadata({"dtype": dtypes[field.name]}) for field in table.schema)
        )
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def read_arrays(content: bytes) -> pa.Table:
    table = pa.ipc.open_file(content).read_all()
    table.validate(full=True)
    return table


def column(table: pa.Table, name: str) -> pa.Array:
    return table[name].chunk(0) if table[name].num_chunks == 1 else table[name].combine_chunks()


def write_frame(frame: pd.DataFrame) -> bytes:
    arrays = {name: to_arrow(frame[name]) for name in frame}
    if len(frame) <= _SPELT_OUT:
        arrays |= {
            name: v.plain(array)
            for name, array in arrays.items()
            if frame[name].dtype == object or v.kind(array) == "list"
        }
    return write_arrays(arrays, {name: str(frame[name].dtype) for name in frame})


def read_frame(content: bytes, rows: int | None = None) -> pd.DataFrame:
    """Restore a frame with the types that the model was sent. One with no column takes its length from `rows`."""
    table = read_arrays(content)
    cells = {field.name: _cells(column(table, field.name), field.metadata[b"dtype"].decode()) for field in table.schema}
    return pd.DataFrame(cells, index=range(len(table) if cells else rows or 0))


def _cells(array: pa.Array, dtype: str) -> pd.Series:
    if v.kind(array) not in ("list", "record") and dtype != "object":
        with suppress(ValueError, TypeError, pa.ArrowException):
            if v.is_coded(array):
                return array.to_pandas()
            if not dtype.startswith(("interval", "period")):
                return pd.Series(pd.arrays.ArrowExtensionArray(array)).astype(dtype)
    values = array.dictionary if v.is_coded(array) else array
    objects = np.fromiter(values.to_pylist(), dtype=object, count=len(values))
    return pd.Series(v.gather(objects, array, None) if v.is_coded(array) else objects, dtype=object)
