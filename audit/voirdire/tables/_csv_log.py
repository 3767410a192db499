"""A long CSV file, counted a block of lines at a time.

Only a tidy one can be: in UTF-8, with a row on every line under its header. The rows that are kept go through the
checks and the typing of any other file. They hold every text of the columns that are read, and each way of writing a
number, so those columns come out as they would from the whole.
"""

import gzip
import hashlib
import os
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from voirdire import limits
from voirdire.arrays import Ints
from voirdire.errors import InputError, Place
from voirdire.tables._column_types import EITHER_WAY
from voirdire.tables._context import Context, listing
from voirdire.tables._csv import note_blank_end, read_csv, split_lines
from voirdire.tables._files import from_grid, may_be_csv
from voirdire.tables._grid import CHECKED_ROWS, Grid, is_all_data, may_be_footer
from voirdire.tables._table import Counting, Table
from voirdire.tables._text import compose
from voirdire.tables.counting import Cuts, Sorts, count_rows, in_threads, many_valued

BLOCK_BYTES = 1 << 23
_FEW_SORTS = 10_000
_NUMBER = r"^-?(?:0|[1-9]\d{0,14})(?:[.,]\d+)?(?:[eE][-+]?\d\d?)?$"


class _Untidy(Exception):
    """Only the whole file can tell what it holds. The argument says why."""


def count_csv(context: Context, counting: Counting) -> Table | None:
    """Return None for a file that is to be read whole."""
    path, trial = Path(context.name), replace(context, unit="line", notes=[], respelt={}, borrowed=[])
    try:
        with closing(_Blocks(path, context.name)) as blocks:
            table = _count(blocks, trial, counting)
    except _Untidy as why:
        if (size := path.stat().st_size) > limits.TABLE_BYTES.most:
            message = f"{size:,} is past {limits.TABLE_BYTES}, and this one must be read whole, since {why}"
            raise InputError(Place(context.name).error("limit", message, "tidy it, or save it as Parquet")) from None
        return None
    except (OSError, EOFError, zlib.error):
        return None  # Reading it whole says what is wrong.
    if table is not None:
        context.unit, context.notes, context.respelt = trial.unit, trial.notes, trial.respelt
    return table


class _Blocks:
    """A file's whole lines, many at a time. Its hash is taken in passing."""

    def __init__(self, path: Path, name: str) -> None:
        self._file, self._place, self.digest = path.open("rb"), Place(name), hashlib.sha256()
        self.blank_end = 0

    def read(self, size: int = -1) -> bytes:
        self.digest.update(part := self._file.read(size))
        return part

    def close(self) -> None:
        self._file.close()

    def __iter__(self) -> Iterator[bytes]:
        packed, size = self._file.peek(2).startswith(b"\x1f\x8b"), os.fstat(self._file.fileno()).st_size
        stream = gzip.GzipFile(fileobj=self, mode="rb") if packed else self  # type: ignore[call-overload]
        rest, unpacked = b"", 0
        while len(part := stream.read(BLOCK_BYTES)) == BLOCK_BYTES:
            limits.PACKED_GROWTH.check(unpacked := unpacked + len(part), size, self._place)
            # The last line that is not blank may be cut short, or be the file's last.
            if not (end := part.rfind(b"\n", 0, len(part.rstrip())) + 1):
                raise _Untidy("a line is millions of bytes long")
            yield rest + part[:end]
            rest = part[end:]
        if unpacked:
            text = (rest + part).replace(b"\r\n", b"\n")
            end = text.find(b"\n", len(text.rstrip(b" \n"))) + 1 or len(text)
            self.blank_end = text.count(b"\n", end)
            yield text[:end].removesuffix(b"\n") + b"\n"


@dataclass(frozen=True)
class _Layout:
    header: Sequence[str]
    separator: str
    read: Sequence[int]
    """The columns that the caller reads."""
    cuts: Cuts
    """By the position of a column, written out."""
    marks: Sequence[str]
    """The texts that mean "no value", which may look like any other number."""

    def rows(self, block: bytes) -> pa.Table:
        if (columns := split_lines(block, self.separator, len(self.header))) is None:
            raise _Untidy("a line is no single row of UTF-8 text with a cell for each column")
        if not is_all_data(columns, self.header):
            raise _Untidy("it has a blank row, a row of totals, or its header again")
        return pa.table(columns, names=list(map(str, range(len(columns)))))

    def cells(self, rows: pa.Table) -> pa.Table:
        """Return what is read of some rows, in a form that tells their cells apart."""
        cells = {"": pa.nulls(len(rows))}
        for name in map(str, self.read):
            if name in self.cuts and many_valued(texts := rows[name]):
                # 1,234 could mean two things, so it stays text, like all that is no plain number.
                plain = pc.and_not(
                    pc.match_substring_regex(texts, _NUMBER), pc.match_substring_regex(texts, EITHER_WAY)
                )
                digits = pc.if_else(plain, texts, None)
                cells[name] = pc.replace_substring(digits, ",", ".").cast(pa.float64())
                # A mark for no value is known by its spelling. One written as a number is among the cuts.
                at_cut = pa.array(np.isin(cells[name].to_numpy(), self.cuts[name]))
                marked = pc.or_(pc.is_in(texts, pa.array(self.marks, texts.type)), at_cut)
                cells[f"{name} as text"] = pc.if_else(pc.and_not(plain, marked), None, texts)
                cells |= {f"{name} with {mark}": pc.match_substring(digits, mark) for mark in ".,eE"}
            else:
                cells[name] = rows[name]
        return pa.table(cells)

    def count(self, block: bytes) -> tuple[pa.Table, Sorts, pa.Table]:
        """Return the rows that are kept, their sorts, and the last row."""
        sorts = Sorts.of(self.cells(rows := self.rows(block)), self.cuts)
        if len(sorts.sizes) > max(len(rows) / 2, _FEW_SORTS):
            raise _Untidy("hardly two rows are alike in the columns that are read")
        return _take(rows, sorts.kept), sorts, rows.take([len(rows) - 1])


def _take(rows: pa.Table, which: Ints) -> pa.Table:
    """Together, the rows that are kept may hold more text than narrow offsets can."""
    return rows.take(which).cast(pa.schema(dict.fromkeys(rows.column_names, pa.large_string())))


def _count(blocks: _Blocks, context: Context, counting: Counting) -> Table | None:
    parts = iter(blocks)
    head = next(parts, b"").removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    if not head or not may_be_csv(head, context.name):
        return None
    try:
        head.decode()
        top = read_csv(head, context)
    except (InputError, UnicodeDecodeError):
        raise _Untidy("its first lines are no table in UTF-8") from None
    if len(top.names) < 2 or not len(top.lines):
        raise _Untidy("it has only one column")
    layout, first_line = _lay_out(top, context, counting.cuts), int(top.lines[0])
    body = head.split(b"\n", first_line - 1)[-1]
    first = layout.rows(body)
    if top.blank_lines or first.columns != top.columns:
        raise _Untidy("its lines must be mended before they can be split into cells")
    first, last = _take(first, np.arange(min(CHECKED_ROWS, len(first)))), first.take([0])
    top = replace(top, columns=[], lines=top.lines[:0])
    del head

    def batches() -> Iterator[tuple[pa.Table, Sorts]]:
        nonlocal last
        for rows, sorts, last in in_threads(partial(layout.count, block) for block in chain([body], parts)):  # noqa: B007
            yield rows, sorts

    kept, counts = count_rows(batches(), pa.concat_tables, layout.cells, layout.cuts)
    if may_be_footer([column[0].as_py().strip() for column in last.columns]):
        raise _Untidy("its last row may be a footnote, or the totals")
    note_blank_end(blocks.blank_end, context)
    # The first rows show whether the header is one, so they are checked too.
    later = counts.rows >= len(first)
    rows = np.concatenate([np.arange(len(first)), counts.rows[later]])
    grid = replace(top, columns=pa.concat_tables([first, kept.filter(later)]).columns, lines=first_line + rows)
    try:
        frame, lines = from_grid(grid, context)
    except InputError as error:
        raise _Untidy(f"of line {error.diagnostics[0].line}: {error.diagnostics[0].message}") from None
    if len(lines) < len(rows):
        raise _Untidy("it has a row that is no data")
    if unsure := [name for name in context.borrowed if name in (context.only or ())]:
        raise _Untidy(f"the policy gives no `decimal` for {listing(unsure)}, whose numbers can be read in two ways")
    at = np.searchsorted(rows, counts.rows)
    frame = frame.take(at).reset_index(drop=True)
    return Table(frame, context.name, blocks.digest.hexdigest(), lines=lines[at], counts=counts)


def _lay_out(top: Grid, context: Context, cuts: Mapping[str, Sequence[float]]) -> _Layout:
    """A policy may name a column in another letter case. Where that leaves a doubt, each text is counted apart."""
    names = [(compose(name) or f"Unnamed: {at}").casefold() for at, name in enumerate(top.names)]
    asked = [name.casefold() for name in context.only or ()]
    sure = {name.casefold(): numbers for name, numbers in cuts.items() if asked.count(name.casefold()) == 1}
    by_place = {str(at): sure[name] for at, name in enumerate(names) if name in sure and names.count(name) == 1}
    marks = sorted({text for name in context.only or () for text in context.missing_texts(name)})
    return _Layout(top.names, top.separator, [at for at, name in enumerate(names) if name in asked], by_place, marks)
