"""Tell what separates the cells of a text file.

`csv.Sniffer` weighs characters alone, so a title or a decimal comma misleads it. Here each separator is tried, and
the one that gives the most rows that agree with their header wins.
"""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import islice
from typing import NamedTuple

from voirdire.tables._context import Context
from voirdire.tables._header import (
    SAMPLE_ROWS,
    Row,
    find_header,
    heads_numbers,
    looks_numeric,
    numeric_columns,
    usual_width,
)

# The rarer a mark is inside a cell, the earlier it stands, which settles a tie.
_SEPARATORS = "\t;,|"
_NAMES = {";": "semicolons", ",": "commas", "|": "bars"}
# Parts nothing, since a file that holds it has been refused as not being text.
ONE_COLUMN = "\x01"


def sample(data: bytes, separator: str) -> list[Row]:
    """Return the first rows that are not blank, trimmed."""
    return list(islice(_rows(data, separator), SAMPLE_ROWS))


def _rows(data: bytes, separator: str) -> Iterator[Row]:
    reader = csv.reader((line.decode() for line in BytesIO(data)), delimiter=separator, skipinitialspace=True)
    line = 1
    # A cell too long for this module only ends the sample.
    with suppress(csv.Error):
        for cells in reader:
            row = Row(line, [cell.strip() for cell in cells], reader.line_num)
            if row.filled:
                yield row
            line = reader.line_num + 1


def find_separator(data: bytes, context: Context) -> str:
    best, best_score = ONE_COLUMN, (0, 0)
    for separator in _SEPARATORS:
        rows = sample(data, separator)
        if usual_width(rows) == 1:
            continue
        position = find_header(rows)
        header = rows[position]
        if len(header.cells) == 1 or (position and _is_one_column(rows, position, separator, context)):
            continue
        width = len(header.cells)
        agreeing = sum(len(row.cells) == width or row.cells[width:] == [""] for row in rows[position:])
        # A header of words outranks any count, or one ragged row would let a mark inside the cells win.
        score = (agreeing + SAMPLE_ROWS * _is_sure(rows, position), -position)
        if score > best_score:
            best, best_score = separator, score
    return best if best in (ONE_COLUMN, "\t") else _among_rivals(best, data, context)


def _is_sure(rows: list[Row], position: int) -> bool:
    header = rows[position]
    split_further = any(mark in cell for cell in header.cells for mark in "\t;,")
    return not split_further and heads_numbers(header, rows[position + 1 :]) and len(header.cells) == usual_width(rows)


def _is_one_column(rows: list[Row], position: int, separator: str, context: Context) -> bool:
    """Is the supposed title in truth the name of one column, whose cells hold lists or decimal commas?"""
    first, header, below = rows[0], rows[position], rows[position + 1 :]
    if len(first.cells) > 1 or heads_numbers(header, below):
        return False
    if first.cells[0] in context.columns:
        return True
    if separator == "," and all(looks_numeric(",".join(row.cells)) for row in rows[position:] if len(row.cells) > 1):
        return True
    if separator == "\t":
        return False
    unsplit = sum(len(row.cells) == 1 for row in rows[1:])
    bare_name = rows[1].line == first.last_line + 1 and " " not in first.cells[0]
    recurs = any(cell in header.filled for row in below for cell in row.cells)
    return (unsplit * 3 >= len(rows) and (bare_name or unsplit > 2)) or (bare_name and recurs)


class _Signs(NamedTuple):
    """What speaks for a separator, the weightiest first."""

    wanted_columns: int
    quotes_fit: bool
    not_prose: bool
    """In prose a mark has a space after it and none before."""
    numeric_columns: int


def _among_rivals(best: str, data: bytes, context: Context) -> str:
    """Where several marks part the header and most rows alike, only the cells can tell which stand inside them."""
    rows = sample(data, best)
    line = rows[find_header(rows)].line
    header = next(islice(BytesIO(data), line - 1, None)).decode()
    if not (rivals := [mark for mark in _NAMES if mark != best and mark in header]):
        return best
    signs = {}
    for mark in (best, *rivals):
        first, *below = [row for row in sample(data, mark) if row.line >= line] or [rows[0]]
        agreeing = sum(len(row.cells) == len(first.cells) for row in below)
        if mark == best or (len(first.cells) > 1 and 2 * agreeing > len(below)):
            quotes_fit = all(cell.count('"') % 2 == 0 for cell in first.cells)
            prose = header.count(mark) == header.count(f"{mark} ") and f" {mark}" not in header
            signs[mark] = _Signs(context.found(first.cells), quotes_fit, not prose, len(numeric_columns(below)))
    chosen = max(signs, key=signs.__getitem__)
    own = signs.pop(chosen)
    for mark, other in signs.items():
        if own[:2] == other[:2] and (own == other or own.numeric_columns < other.numeric_columns):
            told = f"Took {_NAMES[chosen]} to separate the columns, though {_NAMES[mark]} could"
            context.notes.append(f"{told}. A first line `sep={mark}` says otherwise.")
    return chosen


def colons_to_tabs(data: bytes) -> bytes | None:
    """Return the table with tabs, if its cells are parted by `::`, as those of MovieLens are."""
    lines = [line for line in islice(BytesIO(data), SAMPLE_ROWS) if line.strip()]
    counts = {line.count(b"::") for line in lines}
    if len(lines) < 2 or len(counts) > 1 or 0 in counts or b"\t" in data:
        return None
    return None if re.search(rb"[,;]", lines[0]) and counts == {1} else data.replace(b"::", b"\t")


def spaces_to_tabs(data: bytes, context: Context) -> bytes | None:
    """Return the table with tabs, if it is one whose cells are parted by spaces."""
    head = b"".join(islice(BytesIO(data), SAMPLE_ROWS))
    first, rows = head.partition(b"\n")[0].decode().strip(), sample(_retab(head), "\t")
    widths = {len(row.cells) for row in rows}
    if len(widths) != 1 or widths == {1} or first in context.columns or context.found([first]):
        return None
    # A file that is called CSV is likelier to be one column of short texts.
    likely = min(widths) > 2 or not context.name.lower().endswith((".csv", ".tsv"))
    headless = any(looks_numeric(rows[0].cell(column)) for column in numeric_columns(rows[1:]))
    if context.found(rows[0].cells) or (likely and (headless or heads_numbers(rows[0], rows[1:]))):
        return _retab(data)
    return None


def _retab(data: bytes) -> bytes:
    return re.sub(rb'("[^"]*+")|((?<![^\n]) ++| ++(?![^\n]))| ++', lambda m: m[1] or (b"" if m[2] else b"\t"), data)
