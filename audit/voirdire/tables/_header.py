"""Find the header among the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from voirdire.errors import Place
from voirdire.limits import TABLE_COLUMNS, TITLE_LINES
from voirdire.tables._context import MARKERS, Context, quote

SAMPLE_ROWS = 3 * TITLE_LINES.most
_NUMBER = re.compile(r"[-+\u2212(]?[$€£¥]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?[-)%€]?")


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: Sequence[str]
    last_line: int

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def looks_numeric(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def usual_width(rows: Sequence[Row]) -> int:
    """Return the commonest number of cells, leaving out the rows of one cell that titles and footnotes are."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(widths, key=lambda width: (widths[width], width), default=1)


def numeric_columns(rows: Sequence[Row]) -> list[int]:
    """Return the columns in which most of the filled cells of the first rows are numbers."""
    votes: Counter[int] = Counter()
    for row in rows[:20]:
        for column, cell in enumerate(row.cells):
            if cell and cell.casefold() not in MARKERS:
                votes[column] += 1 if looks_numeric(cell) else -1
    return [column for column, vote in votes.items() if vote > 0]


def heads_numbers(row: Row, below: Sequence[Row]) -> bool:
    """Words above columns of numbers are the one sure sign of a header."""
    names = [row.cell(column) for column in numeric_columns(below)]
    worded = any(re.search(r"[^\W\d]", name) and name.casefold() not in MARKERS for name in names)
    return worded and not any(map(looks_numeric, row.cells))


def find_header(rows: Sequence[Row]) -> int:
    """Return the header's position among `rows`, which are trimmed, and none of which is blank.

    It is the first row that names every column, unless a row above that could as well be the header. That one
    then stands, so that a header which is a name short is reported and never passed over as a title.
    """
    used = {column for row in rows[len(rows) // 2 :] for column, cell in enumerate(row.cells) if cell}
    width = usual_width(rows)
    used = {column for column in used if column < width}
    if len(used) < 2 and (width == 1 or len(rows[0].filled) > 1):
        return _lone_header(rows) if width == 1 else 0
    if len(used) > 1 and min(used) == 0:
        used.remove(0)  # pandas and R leave the column of row labels unnamed.
    full = next((i for i, row in enumerate(rows) if all(row.cell(column) for column in used)), None)
    if full is None:
        return next((i for i, row in enumerate(rows) if len(row.filled) > 1), 0)
    full = _past_details(rows, full)
    if full == 0 or heads_numbers(rows[full], rows[full + 1 :]):
        return full
    wordy = not any(map(looks_numeric, rows[full].cells))
    gap = max((i for i in range(1, full + 1) if wordy and _after_gap(rows, i)), default=0)
    return next((i for i in range(gap, full) if len(rows[i].filled) > 1 and not _is_detail(rows[i])), full)


def _after_gap(rows: Sequence[Row], position: int) -> bool:
    return rows[position].line > rows[position - 1].last_line + 1


def _is_detail(row: Row) -> bool:
    return row.filled[0].startswith("# ") or (len(row.filled) <= 2 and bool(re.search(r":(\s|$)", row.filled[0])))


def _past_details(rows: Sequence[Row], first: int) -> int:
    """Details such as `Exported,2024-05-01` are as wide as a narrow table, so their width does not give them away."""
    for position in range(first + 1, min(first + 12, len(rows))):
        above = rows[first:position]
        dated = _after_gap(rows, position) and all(len(row.filled) <= 2 for row in above)
        dated = dated and not heads_numbers(above[0], above[1:])
        dated = dated and any(re.search(r"\d[-/.]\d\d?[-/.]\d", cell) for row in above for cell in row.cells)
        if (dated or all(map(_is_detail, above))) and heads_numbers(rows[position], rows[position + 1 :]):
            return position
    return first


def _lone_header(rows: Sequence[Row]) -> int:
    """In one column, a blank may be a missing value; a title shows only as a phrase, a blank, and then a name."""
    if len(rows) > 2 and _after_gap(rows, 1) and " " in rows[0].filled[0] and heads_numbers(rows[1], rows[2:]):
        return 1
    return 0


def accept_header(rows: Sequence[Row], position: int, context: Context) -> Row:
    """Return the header, having noted what stands above it. A row of data is refused."""
    header, place = rows[position], Place(context.name, rows[position].line)
    TITLE_LINES.check(position, place)
    TABLE_COLUMNS.check(len(header.cells), place)
    numbers = [header.cell(column) for column in sorted(numeric_columns(rows[position + 1 :]))]
    numbers = [cell for cell in numbers if cell]
    declared = any(cell in context.columns for cell in header.cells)
    if numbers and all(map(looks_numeric, numbers)) and not _are_labels(numbers) and not declared:
        message = f"the first row holds values such as {quote(numbers[0])}, where the names of the columns should be"
        raise context.error(header.line, "no-header", message, "add a row that names every column")
    if position:
        where = context.at([row.line for row in rows[:position]])
        context.notes.append(f"Skipped {where} above the header, beginning {quote(rows[0].filled[0])}.")
    return header


def _are_labels(names: Sequence[str]) -> bool:
    """Years, and the 0, 1, 2 of a frame without names, do name columns."""
    if not all(name.isdecimal() and len(name) <= 5 for name in names):
        return False
    numbers = [int(name) for name in names]
    steps = [b - a for a, b in pairwise(numbers)]
    years = all(1900 <= number <= 2100 for number in numbers) and bool(steps) and 0 not in steps
    return years or (numbers[0] == 0 and set(steps) <= {1})
