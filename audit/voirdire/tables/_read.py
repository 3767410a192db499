"""From any source to a table."""

import hashlib
import os
from collections.abc import Collection, Mapping
from typing import Any

from voirdire.limits import TABLE_BYTES
from voirdire.tables._account import Account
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
        account = Account(name, missing, columns or {}, unit="row")
        return Table(_from_memory(source, account), name, None, tuple(account.notes))
    account = Account(os.fsdecode(source), missing, columns or {})
    raw = read_bytes(account.name, TABLE_BYTES)

    from voirdire.tables._files import read_file

    frame, lines = read_file(raw, account)
    return Table(frame, account.name, hashlib.sha256(raw).hexdigest(), tuple(account.notes), lines)


def _from_memory(source: Any, account: Account) -> Any:
    import numpy as np
    import pandas as pd
    import pyarrow as pa

    from voirdire.tables._frames import from_arrow, from_pandas
    from voirdire.tables._records import from_lists, from_records

    if isinstance(source, pd.DataFrame):
        return from_pandas(source, account)
    if type(source).__module__.partition(".")[0] == "polars" and hasattr(source, "lazy"):
        source = source.lazy().collect().to_arrow()
    if isinstance(source, pa.Table | pa.RecordBatch):
        return from_arrow(pa.table(source), account)
    if isinstance(source, Mapping):
        return from_lists(source, account)
    if isinstance(source, list | tuple):
        return from_records(source, np.arange(1, len(source) + 1), account)
    hint = "give a path, a pandas or polars frame, an Arrow table, a list of dicts or a dict of lists"
    raise account.error(1, "not-a-table", f"a value of type {type(source).__name__} is not a table", hint)
