"""From any source to a table."""

import hashlib
import io
import os
from collections.abc import Collection, Mapping

from voirdire.errors import Place
from voirdire.limits import TABLE_BYTES
from voirdire.tables._table import ColumnFormat, Table
from voirdire.tables._text import decode_text, read_bytes


def read_table(
    source: object,
    *,
    name: str = "<data>",
    missing: Collection[str] = (),
    columns: Mapping[str, ColumnFormat] | None = None,
) -> Table:
    """Read a plain CSV file or a frame."""
    import pandas as pd

    if isinstance(source, str | os.PathLike):
        path = os.fspath(source)
        raw = read_bytes(path, TABLE_BYTES)
        texts = {column: str for column, form in (columns or {}).items() if form.type in ("text", "list")}
        text = io.StringIO(decode_text(raw, Place(path)))
        frame = pd.read_csv(text, dtype=texts, keep_default_na=False, na_values=[""])
        return Table(frame, path, hashlib.sha256(raw).hexdigest(), (), lambda row: row + 2)
    return Table(pd.DataFrame(source).reset_index(drop=True), name)
