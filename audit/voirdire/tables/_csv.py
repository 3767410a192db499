"""CSV and its kin. Arrow parses; this checks the quotes first, as Arrow lets an open one swallow rows."""

import re
from contextlib import suppress
from io import BytesIO
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from voirdire.errors import InputError, Place
from voirdire.limits import SPARSE_GROWTH
from voirdire.tables._context import Context, quote
from voirdire.tables._grid import Grid, Lines, is_footnote
from voirdire.tables._header import Row, accept_header, find_header, usual_width
from voirdire.tables._separator import ONE_COLUMN, colons_to_tabs, find_separator, sample, spaces_to_tabs
from voirdire.wording import count

_BLOCK = 1 << 22
_MOST_FOOTNOTES = 50


def read_csv(data: bytes, context: Context) -> Grid:
    """Split UTF-8 text into cells."""
    if b"\r" in data:
        # Windows doubles the CR when a program that writes CRLF opens its file as text.
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if ONE_COLUMN.encode() in data:
        line = data.count(b"\n", 0, data.index(ONE_COLUMN.encode())) + 1
        raise context.error(line, "encoding", "this is not text: it holds the control character U+0001")
    data, separator = _dialect(data.removesuffix(b"\x1a"), context)
    rows = sample(data, separator)
    if not rows:
        _check_quotes(data, 0, separator, context)
        raise context.error(1, "empty-table", "the file has no header and no rows")
    position = find_header(rows)
    data = _check_quotes(data, _offset(data, rows[position].line - 1), separator, context)
    header = accept_header(rows, position, context)
    width = _body_width(header, rows[position + 1 :])

    start, end = _offset(data, header.last_line), len(data)
    while end > start and data[end - 1] in b" \n":
        end -= 1
    end = data.find(b"\n", end) + 1 or len(data) if end > start else start
    note_blank_end(data.count(b"\n", end), context)
    if width > SPARSE_GROWTH.most:
        # Arrow gives a blank line a cell in every column. Any other line has a byte for each of its cells.
        cells = data.count(b"\n", start, end) * width
        SPARSE_GROWTH.check(cells, end - start, Place(context.name), "delete the blank lines")
    columns, odd = _parse(pa.py_buffer(data)[start:end], separator, width)
    spans = _spans(columns, odd, quoted=b'"' in data)
    lines = header.last_line + 1 + np.cumsum(spans) - spans
    kept = np.delete(lines, list(odd))
    blank = _judge_odd_rows({int(lines[i]): text for i, text in odd.items()}, kept, header, separator, context)
    if len(spans) and spans.max() > 1 and width > 1:
        _note_swallowed_rows(columns, kept, separator, context)
    if _is_padded(data[_offset(data, header.line - 1) : start], separator):
        columns = [pc.utf8_ltrim(column, " ") for column in columns]
    names = [header.cell(column) for column in range(width)]
    return Grid(names, header.line, columns, kept, blank, decimal_point=separator != ";", separator=separator)


def split_lines(lines: bytes, separator: str, width: int) -> list[pa.ChunkedArray] | None:
    """Return the columns of some whole lines, if each is one row that needs no mending."""
    lines = lines.replace(b"\r\n", b"\n") if b"\r" in lines else lines
    if any(mark in lines for mark in (b"\r", b"\0", b"\x1a", ONE_COLUMN.encode())) or not _well_quoted(
        lines, 0, separator
    ):
        return None
    names = [str(column) for column in range(width)]
    try:
        rows = csv.read_csv(
            pa.py_buffer(lines),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(lines) + 1),
            csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    # Arrow would pass over a byte order mark at the start.
    return rows.columns if len(rows) == lines.count(b"\n") and not lines.startswith(b"\xef\xbb\xbf") else None


def note_blank_end(lines: int, context: Context) -> None:
    if lines:
        context.notes.append(f"Skipped {count(lines, 'blank line')} at the end of the file.")


def _dialect(data: bytes, context: Context) -> tuple[bytes, str]:
    """Lines that are no part of the table are emptied, not removed, so that the others keep their numbers."""
    if fence := re.match(rb"\s*```\w* *(?=\n)", data):
        data = b"\n" * fence[0].count(b"\n") + data[fence.end() :].rstrip().removesuffix(b"```")
        context.notes.append("Skipped the code fence around the table.")
    if stated := re.match(rb'(?i)"?sep=([\t -!#-~])"?[,;\t ]*(?=\n|\Z)', data):
        separator = stated[1].decode()
        context.notes.append(f"Line 1 names the separator, {quote(separator)}.")
        return data[stated.end() :], separator
    if tabbed := colons_to_tabs(data):
        context.notes.append("Took `::` to separate the columns.")
        return tabbed, "\t"
    separator = find_separator(data, context)
    if separator == ONE_COLUMN and (tabbed := spaces_to_tabs(data, context)):
        context.notes.append("Took spaces to separate the columns.")
        return tabbed, "\t"
    return data, separator


def _offset(data: bytes, lines: int) -> int:
    return sum(map(len, islice(BytesIO(data), lines)))


def _is_padded(header: bytes, separator: str) -> bool:
    return header.count(separator.encode()) == header.count(separator.encode() + b" ") > 0


def _body_width(header: Row, below: list[Row]) -> int:
    """The header, or else every row, may end with a spare separator. On one row alone it may be a shifted cell."""
    width, usual = len(header.cells), usual_width(below)
    if width > 1 and usual > width and not any(any(row.cells[width:]) for row in below):
        return width if any(len(row.cells) == width for row in below) else usual
    if usual < width and below and not any(header.cells[usual:]):
        return usual
    return width


def _well_quoted(data: bytes, start: int, separator: str) -> bool:
    if data.find(b'"', start) < 0:
        return True
    mark = f"\\x{ord(separator):02x}"
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" {mark}\n][^{mark}\n]*)?)'
    offsets = pa.py_buffer(np.array([start, len(data)], np.int64))
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, pa.py_buffer(data)])
    return bool(pc.match_substring_regex(whole, rf"\A{cell}(?:[{mark}\n]{cell})*\z")[0].as_py())


def _check_quotes(data: bytes, start: int, separator: str, context: Context) -> bytes:
    """Return the text with its quotes as RFC 4180 has them, or refuse a quote that does not close."""
    if _well_quoted(data, start, separator):
        return data
    mark = f"\\x{ord(separator):02x}"

    def mend(found: re.Match[bytes]) -> bytes:
        if found["quoted"]:
            return found["quoted"]
        if found["literal"]:
            return b'"' + found["literal"].replace(b'"', b'""') + b'"'
        at = start + found.end() - 1
        before = data[data.rfind(b"\n", 0, at) + 1 : at].decode()
        shown = data[at : at + 240].partition(b"\n")[0].decode(errors="ignore")
        place = Place(context.name, data.count(b"\n", 0, at) + 1, len(before) + 1)
        message = f"the quote that opens {quote(shown)} does not close at the end of a cell"
        raise InputError(place.error("unclosed-quote", message, 'close it, and write a quote inside a cell as ""'))

    end = rf"(?![^{mark}\n])"
    padding = "" if separator == " " else " *+"
    quoted = rf'(?P<quoted>"[^"]*+(?:""[^"]*+)*+"){padding}{end}'
    literal = rf'(?P<literal>(?:"[^"\\{mark}\n]*+"[^"{mark}\n]*+)++){end}'  # As in: "Big" Apple
    opening = rf'(?<![^{mark}\n]){padding}(?:{quoted}|{literal}|")'
    return data[:start] + re.sub(opening.encode(), mend, data[start:])


def _parse(body: pa.Buffer, separator: str, width: int) -> tuple[list[pa.ChunkedArray], dict[int, str]]:
    """Return the columns as text, and the rows of another width by their position."""
    if not body.size:
        return [pa.chunked_array([], pa.string())] * width, {}
    names = [str(column) for column in range(width)]
    odd: dict[int, str] = {}

    def set_aside(row: csv.InvalidRow) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    def read(block: int, *, tidy: bool = False) -> pa.Table:
        handler = None if tidy else set_aside
        return csv.read_csv(
            body,
            # Arrow numbers the rows only when it reads with one thread.
            csv.ReadOptions(column_names=names, use_threads=tidy, block_size=block),
            csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=handler
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )

    if body.size > _BLOCK:
        with suppress(pa.ArrowInvalid):
            return read(_BLOCK, tidy=True).columns, odd
    try:
        return read(_BLOCK).columns, odd
    except pa.ArrowInvalid:  # A row is longer than a block.
        odd.clear()
        return read(min(body.size + 1, 2**31 - 2)).columns, odd


def _spans(columns: list[pa.ChunkedArray], odd: dict[int, str], *, quoted: bool) -> Lines:
    """Return how many lines each row takes, the odd ones included."""
    spans = np.ones(len(columns[0]) + len(odd), np.int64)
    regular = np.delete(np.arange(len(spans)), list(odd))
    for column in columns if quoted else ():
        if any(b"\n" in bytes(chunk.buffers()[2] or b"") for chunk in column.chunks):
            spans[regular] += pc.count_substring(column, "\n").to_numpy()
    for position, text in odd.items():
        spans[position] += text.count("\n")
    return spans


def _judge_odd_rows(odd: dict[int, str], kept: Lines, header: Row, separator: str, context: Context) -> list[int]:
    """Return the lines of the blank ones, note the footnotes, and refuse any other."""
    blank = []
    last = int(kept[-1]) if len(kept) else 0
    for line, text in odd.items():
        if not text.replace(separator, "").replace('""', "").strip():
            blank.append(line)
            continue
        rows = sample(text.encode(), separator)
        width = len(rows[0].cells) if rows else text.count(separator) + 1
        if line > last and is_footnote(text.strip('" ')) and len(odd) - len(blank) <= _MOST_FOOTNOTES:
            context.notes.append(f"Skipped the footnote on line {line}, {quote(text)}.")
            continue
        expected = len(header.cells)
        if width == expected:
            message = f"this row and the others differ by a separator at the end: {quote(text)}"
        else:
            message = f"this row has {count(width, 'cell')}, but the header on line {header.line} has {expected}"
            message += f": {quote(text)}"
        hint = "add the missing cells, or delete the line if it is not data"
        if width > expected:
            hint = f"put quotes around a value that holds {quote(separator)}, or name every column in the header"
        raise context.error(line, "ragged-row", message, hint)
    return blank


def _note_swallowed_rows(columns: list[pa.ChunkedArray], lines: Lines, separator: str, context: Context) -> None:
    """Two stray quotes make one well-formed cell of the rows between them."""
    suspect = np.zeros(len(lines), bool)
    for column in columns:
        breaks, marks = (pc.count_substring(column, mark).to_numpy() for mark in ("\n", separator))
        suspect |= (breaks > 0) & (marks == breaks * (len(columns) - 1))
    if suspect.any():
        where = context.at(lines[suspect].tolist())
        context.notes.append(f"A quoted cell on {where} runs over lines that look like rows, and was read as one cell.")
