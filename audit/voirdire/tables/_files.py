"""Tell a file's format by its content, since names lie, and read it."""

import gzip
import re
import zlib
from io import BytesIO

import pandas as pd

from voirdire import limits
from voirdire.errors import Place
from voirdire.tables._column_types import type_columns
from voirdire.tables._context import Context
from voirdire.tables._csv import read_csv
from voirdire.tables._frames import from_arrow, type_declared
from voirdire.tables._grid import Grid, Lines, keep_data
from voirdire.tables._json import read_json
from voirdire.tables._packages import read_package
from voirdire.tables._text import WINDOWS, decode

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(rb'\s*(\{\s*["}]|\[\s*[\[{\]"])')
_FOREIGN = {
    rb"%PDF-": "a PDF document",
    rb"(?i)\s*<(!doctype|html|table|\?xml)": "a web page or XML",
    rb"version https://git-lfs": "a Git LFS pointer",
    rb"SQLite format 3\0": "an SQLite database",
    rb"ARROW1\0": "an Arrow file",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "packed by another program than gzip",
    rb"\x80[\x02-\x05]": "a pickle",
}


def read_file(raw: bytes, context: Context) -> tuple[pd.DataFrame, Lines | None]:
    """Return the table, and the line of each row where rows have lines."""
    size = len(raw)
    if raw.startswith(b"\x1f\x8b"):
        raw = _unpack(raw, context)
    if raw.startswith(b"PAR1") and (raw.endswith(b"PAR1") or b"\0" in raw[:4096]):
        from voirdire.tables._parquet import ParquetReader

        context.unit = "row"
        return type_declared(from_arrow(ParquetReader(size).read(raw, Place(context.name)), context), context), None
    if (frame := read_package(raw, size, context)) is not None:
        return frame, None
    if raw.startswith(_WORKBOOKS):
        from voirdire.tables._workbook import read_workbook

        context.unit = "row"
        return from_grid(read_workbook(raw, size, context), context)
    for pattern, kind in _FOREIGN.items():
        if re.match(pattern, raw):
            hint = "save the table as CSV, xlsx, Parquet or JSON"
            hint = f"give --data sqlite:///{context.name} and --query" if "SQLite" in kind else hint
            raise context.error(1, "not-a-table", f"this file is {kind}", hint)
    if not raw.isascii() or b"\0" in raw:
        text, encoding = decode(raw, Place(context.name))
        if encoding == WINDOWS:
            context.notes.append("The file is not UTF-8, so it was read as Windows-1252.")
        raw = raw if encoding == "utf-8" else text.encode()
        del text
    if _is_json(raw, context.name):
        return read_json(raw.decode(), context, by_line=_is_named(context.name, ".jsonl", ".ndjson"))
    return from_grid(read_csv(raw, context), context)


def may_be_csv(start: bytes, name: str) -> bool:
    """Say whether a file that starts so is in none of the other formats. Each binary one has a NUL early on."""
    return not (b"\0" in start or _is_json(start, name) or any(re.match(pattern, start) for pattern in _FOREIGN))


def _is_json(text: bytes, name: str) -> bool:
    return _is_named(name, ".json", ".jsonl", ".ndjson") or _JSON.match(text) is not None


def _is_named(name: str, *suffixes: str) -> bool:
    return name.lower().removesuffix(".gz").endswith(suffixes)


def from_grid(grid: Grid, context: Context) -> tuple[pd.DataFrame, Lines]:
    keep_data(grid, context)
    cells = dict(zip(grid.names, grid.columns, strict=True))
    columns = type_columns(cells, grid.lines, context, decimal_point=grid.decimal_point)
    return pd.DataFrame(columns, copy=False), grid.lines


def _unpack(raw: bytes, context: Context) -> bytes:
    """Measure first and keep nothing, so that a file past the limit is refused without filling memory."""
    try:
        size = 0
        with gzip.GzipFile(fileobj=BytesIO(raw)) as stream:
            while part := stream.read(1 << 24):
                size += len(part)
                limits.TABLE_BYTES.check(size, Place(context.name))
                limits.PACKED_GROWTH.check(size, len(raw), Place(context.name))
        return gzip.decompress(raw)
    except (OSError, EOFError, zlib.error) as error:
        message = f"this gzip file cannot be unpacked: {error}"
        raise context.error(1, "damaged-file", message, "copy or download it again") from error
