"""From any source to a table."""

import hashlib
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from voirdire.errors import InputError, Place, naming_memory
from voirdire.limits import TABLE_BYTES
from voirdire.tables._context import Context
from voirdire.tables._table import ColumnFormat, Counting, Table
from voirdire.tables._text import read_bytes

_URL = re.compile(r"[A-Za-z][\w+]+://")


def read_table(
    source: object,
    *,
    name: str = "<data>",
    missing: Collection[str] = (),
    columns: Mapping[str, ColumnFormat] | None = None,
    wanted: Collection[str] = (),
    sheet: str | None = None,
    query: str | None = None,
    only: Collection[str] | None = None,
    counting: Counting | None = None,
) -> Table:
    """Read a file, a folder of Parquet files, a database's URL with a `query`, or a table in memory.

    Every row is in the result or in its notes. What could be read in two ways raises `InputError`.
    The `wanted` columns are also looked for in another letter case, in a pandas index and on other sheets.
    With `only`, a Parquet table's other columns stay on disk. With `counting` too, a large Parquet table, CSV file
    or query is counted by those columns, and few of its rows are kept.
    """
    context = Context(_name_of(source) or name, missing, columns or {}, tuple(dict.fromkeys(wanted)), sheet, unit="row")
    context.only = only
    with naming_memory(Place(context.name)):
        return _read(source, query, context, counting)


def _name_of(source: object) -> str | None:
    if isinstance(source, str) and _URL.match(source):
        # A password may stand before the host, or among the options.
        if re.search(r"(?s)\?.*@", source):
            return source.partition("://")[0] + "://"
        return re.sub(r"(?s)(?<=://).*@", "", source, count=1).partition("?")[0]
    return os.fsdecode(source) if isinstance(source, str | os.PathLike) else None


def _read(source: object, query: str | None, context: Context, counting: Counting | None) -> Table:
    from voirdire.tables._frames import read_marks

    if isinstance(source, str) and _URL.match(source):
        from voirdire.tables._database import read_query

        if query is None:
            hint = "give --query 'SELECT * FROM table'; download a file before it is audited"
            raise context.error(1, "usage", "a URL names a database, which needs a query", hint)
        table = read_query(source, query, context, counting)
    elif query is not None:
        hint = "give --data a URL, such as sqlite:///loans.db"
        raise InputError(Place("--query").error("usage", "only a database can be queried", hint))
    elif isinstance(source, str | os.PathLike):
        table = _from_path(context, counting)
    else:
        table = Table(_from_memory(source, context), context.name)
    if context.sheet is not None:
        raise InputError(Place("--sheet").error("usage", f"{context.name} is no workbook, so it has no sheets"))
    return replace(
        table,
        frame=read_marks(table.frame, context),
        notes=tuple(context.notes),
        index=tuple(context.index),
        respelt=context.respelt,
        coded=context.coded,
        of_sheet=table.lines is not None and context.unit == "row",
    )


def _from_path(context: Context, counting: Counting | None) -> Table:
    from voirdire.tables._files import read_file

    if context.only is not None and is_parquet(context.name):
        from voirdire.tables._stored import read_stored

        if (table := read_stored(context, counting)) is not None:
            return table
    if os.path.isdir(context.name):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        from voirdire.tables._folder import read_folder

        frame, digest = read_folder(context)
        return Table(frame, context.name, digest)
    if counting and os.path.isfile(context.name):  # noqa: PTH113 (likewise)
        from voirdire.tables._csv_log import count_csv

        if (table := count_csv(context, counting)) is not None:
            return table
    context.unit = "line"
    raw = read_bytes(context.name, TABLE_BYTES)
    frame, lines = read_file(raw, context)
    return Table(frame, context.name, hashlib.sha256(raw).hexdigest(), lines=lines)


def is_parquet(source: object) -> bool:
    """Say whether this names a folder or a plain Parquet file, which can be read a part at a time."""
    if not isinstance(source, str | os.PathLike):
        return False
    try:
        if not (path := Path(os.fsdecode(source))).is_file():
            return path.is_dir()
        with path.open("rb") as stream:
            first = stream.read(4)
            stream.seek(-4, os.SEEK_END)
            return first == stream.read() == b"PAR1"
    except (OSError, ValueError):
        return False


def _from_memory(source: Any, context: Context) -> Any:
    import numpy as np
    import pandas as pd
    import pyarrow as pa

    from voirdire.tables._frames import from_arrow, from_pandas
    from voirdire.tables._python_values import from_fields, from_lists, from_records

    if isinstance(source, pd.DataFrame):
        return from_pandas(source, context)
    if type(source).__module__.partition(".")[0] == "polars" and hasattr(source, "lazy"):
        source = source.lazy().collect().to_arrow()
    if isinstance(source, pa.Table | pa.RecordBatch):
        return from_arrow(pa.table(source), context)
    if isinstance(source, np.ndarray) and source.dtype.names and source.ndim == 1:
        return from_fields(source, context)
    if isinstance(source, Mapping):
        return from_lists(source, context)
    if isinstance(source, list | tuple):
        return from_records(source, context)
    hint = "give a path, a frame, an Arrow table, an array with named fields, a list of dicts or a dict of lists"
    raise context.error(1, "not-a-table", f"a value of type {type(source).__name__} is not a table", hint)
