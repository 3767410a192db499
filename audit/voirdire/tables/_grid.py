"""Cells under a header, from a text file or a sheet: which of them are data?"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from voirdire.tables._context import MARKERS, Context, listing, quote
from voirdire.tables._header import looks_numeric
from voirdire.tables._numbers import DECIMALS, standardise, to_digits
from voirdire.tables._text import compose
from voirdire.wording import count

Lines = NDArray[np.int64]

CHECKED_ROWS = 501
"""How many of the first rows show whether the header is one."""
_ENOUGH_ROWS = 12
_MOST_GAPS = 200
_FOOTNOTE = re.compile(
    r"(?i)(sources?|notes?|quelle)\s*:|(generated|exported|printed|downloaded)( on| by| at| from|:)\s|[#*]+ \w|©"
    r"|\(?\d+ (rows?|records?|row\(s\))( \w+)?\)?\.?$|end of (report|file|data)\b"
)
_TOTAL = re.compile(r"(?i)(grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt|gesamtergebnis)\s*(:|\(.*\))?")


@dataclass
class Grid:
    names: list[str]
    header_line: int
    columns: list[pa.ChunkedArray]
    lines: Lines
    blank_lines: list[int]
    # Whether 1.234 is a decimal when nothing else tells. Semicolons are the mark of lands that write 1,234.
    decimal_point: bool = True
    separator: str = ""

    def row(self, position: int) -> list[str]:
        return [column[position].as_py().strip() for column in self.columns]

    def drop(self, rows: NDArray[np.bool_]) -> list[int]:
        """Remove rows, and return their lines."""
        dropped: list[int] = self.lines[rows].tolist()
        if dropped:
            self.columns = [column.filter(pa.array(~rows)) for column in self.columns]
            self.lines = self.lines[~rows]
        return dropped


def is_footnote(text: str) -> bool:
    return _FOOTNOTE.match(text) is not None


def may_be_footer(cells: list[str]) -> bool:
    """Say whether a last row could be taken for something other than data, whatever stands above it."""
    if not (filled := [cell for cell in cells if cell]):
        return True
    labelled = _TOTAL.fullmatch(filled[0]) is not None or (len(filled) == 1 and is_footnote(filled[0]))
    return labelled or (not cells[0] and all(map(looks_numeric, filled)))


def is_all_data(columns: list[pa.ChunkedArray], header: Sequence[str]) -> bool:
    """Say whether no row is blank, the header again, or labelled as a total."""
    odd = any(_rows_equal_to(columns, cells).any() for cells in ([""] * len(header), header))
    return not odd and not len(_totals(columns[0]))


def _totals(labels: pa.ChunkedArray) -> pa.ChunkedArray:
    labels = labels.filter(pc.greater(pc.binary_length(labels), 4))  # Most cells are too short to be worth a search.
    return labels.filter(pc.match_substring_regex(labels, r"(?i)^\s*(grand |sub-?)?total\s*:?\s*$"))


def keep_data(grid: Grid, context: Context) -> None:
    """Take out what is not data, with a note for each thing taken; refuse what may or may not be."""
    header = _name_columns(grid, context)
    blank = _rows_equal_to(grid.columns, [""] * len(header))
    if len(header) == 1:
        if blank.any():
            where = context.at(grid.lines[blank].tolist())
            context.notes.append(f"The table has one column, so a blank is a row with no value: {where}.")
        blank[:] = False
    if gaps := sorted(grid.blank_lines + grid.drop(blank)):
        context.notes.append(f"Skipped {count(len(gaps), 'blank row')}: {context.at(gaps)}.")
    if len(header) == 1:
        return
    if lines := grid.drop(_rows_equal_to(grid.columns, header)):
        context.notes.append(f"Skipped the header where it is repeated: {context.at(lines)}.")
    if len(grid.lines) and all(re.fullmatch(r":?-{3,}:?|:-+:?|-+:", cell) for cell in grid.row(0)):
        where = context.at(grid.drop(np.arange(len(grid.lines)) == 0))
        context.notes.append(f"Skipped the dashes under the header, on {where}.")
    _drop_footer(grid, context)
    _refuse_second_table(grid, gaps, context)
    _refuse_units(grid, context)
    _refuse_odd_header(grid, header, context, repeated=bool(lines))
    if len(totals := _totals(grid.columns[0])):
        where = context.at(grid.lines[pc.is_in(grid.columns[0], pc.unique(totals)).to_numpy()].tolist())
        context.notes.append(f"Kept {where} as data, though labelled {quote(totals[0].as_py())}.")


def _name_columns(grid: Grid, context: Context) -> list[str]:
    """Return the header's own cells for the columns that stay."""
    kept = [i for i, name in enumerate(grid.names) if name or _has_values(grid.columns[i])]
    if spare := len(grid.names) - len(kept):
        context.notes.append(f"Skipped {count(spare, 'column')} with no name and no values.")
    header = [grid.names[i] for i in kept]
    # The name that pandas gives, so that a model fitted on this file finds its columns.
    grid.names = [compose(grid.names[i]) or f"Unnamed: {i}" for i in kept]
    grid.columns = [grid.columns[i] for i in kept]
    if made := [name for name, given in zip(grid.names, header, strict=True) if not given]:
        context.notes.append(f"Where the header gives no name, the column is called {listing(made)}.")
    named = context.name_columns(grid.names, grid.header_line, lambda i, j: grid.columns[i].equals(grid.columns[j]))
    grid.names, grid.columns = list(named.values()), [grid.columns[i] for i in named]
    return [header[i] for i in named]


def _has_values(column: pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.not_equal(pc.utf8_trim_whitespace(column), "")).as_py())


def _rows_equal_to(columns: list[pa.ChunkedArray], cells: Sequence[str]) -> NDArray[np.bool_]:
    found = np.ones(len(columns[0]), bool)
    for column, cell in zip(columns, cells, strict=True):
        if not found.any():
            break
        rest = column if found.all() else column.filter(pa.array(found))
        # Files that were joined end to end keep their byte order marks.
        found[found] = pc.equal(pc.utf8_trim(rest, " \t\n\xa0\ufeff"), cell).to_numpy()
    return found


def _drop_footer(grid: Grid, context: Context) -> None:
    end = len(grid.lines)
    while end > 1 and (filled := [cell for cell in grid.row(end - 1) if cell]):
        line = int(grid.lines[end - 1])
        if len(filled) == 1 and grid.row(end - 1)[0] and is_footnote(filled[0]):
            context.notes.append(f"Skipped the footnote on {context.at([line])}, {quote(filled[0])}.")
        elif _is_total(grid, end - 1, context):
            context.notes.append(f"Skipped {context.at([line])}, which holds the totals of the rows above.")
        else:
            break
        end -= 1
    grid.drop(np.arange(len(grid.lines)) >= end)


def _is_total(grid: Grid, position: int, context: Context) -> bool:
    """A row is dropped as totals only when both its label and its sums say so. One sign alone is ambiguous."""
    cells, line = grid.row(position), grid.lines[position]
    first = next(i for i, cell in enumerate(cells) if cell)
    above = [column.slice(0, position) for column in grid.columns]
    labelled = _TOTAL.fullmatch(cells[first]) and pc.index(above[first], cells[first]).as_py() < 0
    numbers = [i for i, cell in enumerate(cells) if looks_numeric(cell)]
    if labelled:
        if any(_adds_up(above[i], cells[i]) for i in numbers):
            return True
        message = f"the last row is labelled {quote(cells[first])}, but it is not the sum of the rows above"
    else:
        bare = first > 0 and position > 2 and len(numbers) == sum(map(bool, cells))
        if not (bare and pc.index(above[0], "").as_py() < 0 and all(_adds_up(above[i], cells[i], 3) for i in numbers)):
            return False
        message = f"the last row has no label, and its {quote(cells[first])} is the sum of the rows above"
    raise context.error(line, "totals-row", message, "delete it if it is a summary; if it is data, move it up")


def _adds_up(column: pa.ChunkedArray, total: str, least_terms: int = 1) -> bool:
    cells = standardise(pc.utf8_trim_whitespace(pa.chunked_array([*column.chunks, [total]], column.type)))
    for decimal, pattern in DECIMALS.items():
        valid = pc.match_substring_regex(cells, pattern)
        with suppress(pa.ArrowInvalid):
            if valid[-1].as_py():
                digits = to_digits(cells.filter(valid), decimal)
                *_, stated = numbers = pc.cast(digits, pa.float64()).to_numpy()
                places = len(digits[-1].as_py().partition(".")[2])
                rounding = 0.51 * 10.0**-places if places else 0.0
                enough = np.count_nonzero(numbers[:-1]) >= least_terms
                if enough and math.isclose(numbers[:-1].sum(), stated, rel_tol=1e-9, abs_tol=rounding):
                    return True
    return False


def _refuse_second_table(grid: Grid, gaps: list[int], context: Context) -> None:
    """A summary under the data would be audited as people. Its header follows a blank row, and perhaps a title."""
    for start in np.unique(np.searchsorted(grid.lines, gaps))[:_MOST_GAPS].tolist():
        rows = (at for at in range(start, min(start + 2, len(grid.lines) - 1)) if sum(map(bool, grid.row(at))) > 1)
        if start < 3 or (at := next(rows, None)) is None or any(map(looks_numeric, row := grid.row(at))):
            continue
        filled = [i for i, cell in enumerate(row) if cell]
        if any(row[i].casefold() in MARKERS or row[i] in context.missing_texts(grid.names[i]) for i in filled):
            continue
        above = [{text.strip() for text in grid.columns[i][max(start - 500, 0) : start].to_pylist()} for i in filled]
        new = all(row[i] not in held for i, held in zip(filled, above, strict=True))
        over_numbers = any(held - {""} and all(map(looks_numeric, held - {""})) for held in above)
        if new and (over_numbers or any(row[i] in grid.names for i in filled)):
            message = f"another table seems to begin here, under {listing(row[i] for i in filled)}"
            raise context.error(grid.lines[at], "several-tables", message, "give each table a sheet or file of its own")


def _refuse_units(grid: Grid, context: Context) -> None:
    """Units under the header would turn every column of numbers into text, and be audited as a person."""
    if len(grid.lines) < 3:
        return
    words = []
    for name, column, cell in zip(grid.names, grid.columns, grid.row(0), strict=True):
        below = [text.strip() for text in column.slice(1, 200).to_pylist() if text.strip()]
        if not below or not all(map(looks_numeric, below)) or context.format(name).type in ("text", "list"):
            continue
        if looks_numeric(cell):
            return
        if cell and cell.casefold() not in MARKERS and cell not in context.missing_texts(name):
            words.append(cell)
    nothing_else = len(words) == sum(map(bool, grid.row(0))) > 1
    if nothing_else or len(set(words)) > 1 or any(re.fullmatch(r"[(\[].+[)\]]", word) for word in words):
        message = f"this row holds {listing(words)} above columns of numbers, like units or a second header"
        hint = "delete it, so that one row names the columns; if it is data, list those texts under `missing`"
        raise context.error(grid.lines[0], "units-row", message, hint)


def _refuse_odd_header(grid: Grid, header: list[str], context: Context, *, repeated: bool) -> None:
    """Among words, a header shows by being unlike the few values that repeat below it."""
    if len(grid.lines) < _ENOUGH_ROWS:
        return
    below = [Counter(text.strip() for text in column[1:CHECKED_ROWS].to_pylist()) for column in grid.columns]
    few = [i for i, held in enumerate(below) if 5 * len(held) <= held.total()]
    # Rows just like the first were dropped as repeats of it, and may have been all that held one of its values.
    recurs = (any if repeated else all)(header[i] and below[i][header[i]] > 1 for i in few)
    if len(few) > 1 and recurs and not context.found(header):
        message = f"the first row holds values such as {quote(header[few[0]])}, which stand in the rows below too"
        raise context.error(grid.header_line, "no-header", message, "add a row that names every column")
    row = grid.row(0)
    numeric = [i for i, held in enumerate(below) if 2 * sum(held[t] for t in held if looks_numeric(t)) > held.total()]
    telling = sorted({*few, *numeric})
    unknown = [{"", *MARKERS, *map(str.casefold, context.missing_texts(name))} for name in grid.names]
    if len(telling) < 2 or any(
        row[i] in below[i] or looks_numeric(row[i]) or row[i].casefold() in unknown[i] for i in telling
    ):
        return
    cells = listing(row[i] for i in telling)
    if numeric or any(row[i].endswith("?") for i in telling):
        message = f"this row looks like a second header: no row below holds {cells}"
        raise context.error(grid.lines[0], "units-row", message, "delete it, so that one row names the columns")
    context.notes.append(f"Kept {context.at([int(grid.lines[0])])} as data, though {cells} may be a second header.")
