"""From any source to a table."""

import hashlib
import os
from collections.abc import Collection, Mapping
from typing import Any

from voirdire.limits import TABLE_BYTES
from voirdire.tables._context import Context
from voirdire.tables._table import ColumnFormat, Table
from voirdire.tables._text import read_bytes


def read_table(
    source: object,
    *,
    name: str = "<data>",
    missing: Collection[str] = (),
    columns: Mapping[str, ColumnFormat] | None = None,
) -> Table:
    """Read a file, a pandas or polars frame, an Arrow table, a list of dicts or a dict of lists.

    Every row is in the result or in its notes. What could be read in two ways raises `InputError`.
    """
    if not isinstance(source, str | os.PathLike):
        context = Context(name, missing, columns or {}, unit="row")
        return Table(_from_memory(source, context), name, None, tuple(context.notes))
    context = Context(os.fsdecode(source), missing, columns or {})
    raw = read_bytes(context.name, TABLE_BYTES)

    from voirdire.tables._files import read_file

    frame, lines = read_file(raw, context)
    return Table(frame, context.name, hashlib.sha256(raw).hexdigest(), tuple(context.notes), lines)


def _from_memory(source: Any, context: Context) -> Any:
    import pandas as pd
    import pyarrow as pa

    from voirdire.tables._frames import from_arrow, from_pandas
    from voirdire.tables._python_values import from_lists, from_records

    if isinstance(source, pd.DataFrame):
        return from_pandas(source, context)
    if type(source).__module__.partition(".")[0] == "polars" and hasattr(source, "lazy"):
        source = source.lazy().collect().to_arrow()
    if isinstance(source, pa.Table | pa.RecordBatch):
        return from_arrow(pa.table(source), context)
    if isinstance(source, Mapping):
        return from_lists(source, context)
    if isinstance(source, list | tuple):
        return from_records(source, context)
    hint = "give a path, a pandas or polars frame, an Arrow table, a list of dicts or a dict of lists"
    raise context.error(1, "not-a-table", f"a value of type {type(source).__name__} is not a table", hint)
