"""Give each column of text its type: numbers, truth values, or text still."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from voirdire.errors import InputError
from voirdire.tables._context import MARKERS, TICKS, Context, listing, quote
from voirdire.tables._grid import Lines
from voirdire.tables._numbers import CURRENCIES, DECIMALS, PLAIN, every, some, standardise, to_digits, to_numbers
from voirdire.tables._text import compose

_TRUE, _FALSE = ("true", "t", "yes", "y", "1", "1.0"), ("false", "f", "no", "n", "0", "0.0")
EITHER_WAY = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"


def type_columns(
    cells: Mapping[str, pa.ChunkedArray], lines: Lines, context: Context, *, decimal_point: bool = True
) -> dict[str, pd.Series]:
    # Arrow releases the interpreter's lock. The steps that write notes stay in order, outside the pool.
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        columns = list(pool.map(lambda name: _Column(name, cells[name], lines, context), cells))
    for column in columns:
        column.read()
    # A column of nothing but 1,234 follows the decimal mark that the other columns show.
    shown = {column.shows for column in columns if column.shows}
    for column in columns:
        if column.undecided:
            context.borrowed.append(column.name)
            column.settle(shown, decimal_point=decimal_point)
    if trimmed := [column.name for column in columns if column.trimmed]:
        context.notes.append(f"Removed the spaces around values in {listing(trimmed)}.")
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return dict(zip(cells, pool.map(_Column.series, columns), strict=True))


def to_series(values: pa.Array) -> pd.Series:
    """Whole numbers with blanks become floats, as in pandas, unless that would lose digits."""
    if values.null_count and pa.types.is_boolean(values.type):
        return values.to_pandas(types_mapper=lambda _: pd.BooleanDtype())
    if values.null_count and pa.types.is_integer(values.type):
        least, most = (bound.as_py() or 0 for bound in pc.min_max(values).values())
        if max(-least, most) > 2**53:
            return values.to_pandas(types_mapper=lambda _: pd.Int64Dtype())
    if pa.types.is_integer(values.type) or pa.types.is_floating(values.type):
        # Arrow would lend its own memory, which is read-only, and some models write to their input.
        return pd.Series(values.to_numpy(zero_copy_only=False), copy=True)
    cells = values.to_pandas()
    # As `read_csv` has it. Before pandas 3 Arrow gives None, which an encoder or imputer tells from NaN.
    return cells.mask(cells.isna(), float("nan")) if values.null_count and cells.dtype == object else cells


def _without(cells: pa.Array, mask: pa.Array) -> pa.Array:
    return pc.if_else(mask, pa.scalar(None, cells.type), cells) if some(mask) else cells


def _among(cells: pa.Array, texts: object) -> pa.Array:
    return pc.is_in(cells, pa.array(texts, cells.type))


class _Column:
    """Where values repeat, only the distinct ones are worked on, and `codes` leads from the rows to them."""

    def __init__(self, name: str, cells: pa.ChunkedArray, lines: Lines, context: Context) -> None:
        self.name, self.lines, self.context = name, lines, context
        self.format = context.format(name)
        self.codes: pa.ChunkedArray | None = None
        self.cells = cells
        if len(cells) and len(pc.unique(cells.slice(0, 4000))) <= 2000:
            chunks = pc.dictionary_encode(cells).chunks
            self.cells = pa.chunked_array([chunks[-1].dictionary])
            self.codes = pa.chunked_array([chunk.indices for chunk in chunks])
        self.values = self.known = self.cells
        self.markers: list[str] = []
        self.shows: str | None = None
        self.undecided: str | None = None
        self.trimmed = False

    def series(self) -> pd.Series:
        return to_series(self._by_row(self.values))

    def read(self) -> None:
        text = pc.utf8_trim_whitespace(self.cells)
        padded = pc.not_equal(pc.binary_length(text), pc.binary_length(self.cells))
        if self.format.type in ("text", "list"):
            self.values = _without(self.cells, pc.equal(self.cells, ""))
            if some(padded):
                self._note(f"is declared as {self.format.type}, so it keeps the spaces in {self._example(padded)}")
            return
        self.trimmed = some(padded)
        self.values = text = _without(text, pc.equal(text, ""))
        known = _without(text, _among(text, self.context.missing_texts(self.name)))
        if self.format.type != "boolean" and known.null_count < len(known):
            plain = every(pc.match_substring_regex(known, PLAIN))
            if plain and self.format.decimal != ",":
                self.known = known
                self._read_plain()
                return
        marked = _among(pc.ascii_lower(known), sorted(MARKERS))
        self.markers = pc.unique(known.filter(marked)).to_pylist()
        self.known = _without(known, marked)
        if self.format.type == "boolean":
            self._read_booleans()
        elif self.known.null_count == len(known):
            if self.format.type == "number" or self.format.decimal or (len(text) and text.null_count == len(text)):
                self._become(pa.nulls(len(text), pa.float64()))
        elif not self._is_declared() and every(_among(pc.ascii_lower(pc.drop_null(self.known)), ["true", "false"])):
            self._read_booleans()
        elif not self._read_numbers():
            self._compose()

    def settle(self, shown: set[str], *, decimal_point: bool) -> None:
        mark = self.undecided
        assert mark
        marked = pc.match_substring(self.known, mark)
        if mark == "." and decimal_point and shown != {","}:
            self._convert(".")
        elif len(shown) == 1 and not (mark == "." and decimal_point):
            self._convert(*shown)
        else:
            value = self.known.filter(marked)[0].as_py()
            other = "," if mark == "." else "."
            thousands, fraction = value.replace(mark, ""), value.replace(mark, ".")
            hint = f'for {thousands}, write `columns: {{{self.name}: {{type: number, decimal: "{other}"}}}}`'
            hint += f' in the policy; for the fraction, `decimal: "{mark}"`'
            raise self._error(marked, "ambiguous-number", f"may be {thousands} or the fraction {fraction}", hint)

    def _is_declared(self) -> bool:
        return self.format.type == "number" or self.format.decimal is not None

    def _read_plain(self) -> None:
        pointed = self.known.filter(pc.match_substring(self.known, "."))
        sure = not every(pc.match_substring_regex(pointed.slice(0, 50), EITHER_WAY))
        if len(pointed) and not self.format.decimal:
            if not sure and every(pc.match_substring_regex(pointed, EITHER_WAY)):
                self.undecided = "."
                return
            self.shows = "."
        self._store(self.known)

    def _read_booleans(self) -> None:
        if self.known.null_count < len(self.known) and every(_among(pc.drop_null(self.known), TICKS)):
            self._become(_without(pc.is_valid(self.known), pc.and_(pc.is_null(self.known), pc.is_valid(self.values))))
            return
        lower = pc.ascii_lower(self.known)
        wrong = pc.and_(pc.is_valid(lower), pc.invert(_among(lower, _TRUE + _FALSE)))
        if some(wrong):
            hint = "write true or false, yes or no, or 1 or 0; or list this text under `missing`"
            raise self._error(wrong, "not-a-boolean", "is neither true nor false", hint)
        self._become(_without(_among(lower, _TRUE), pc.is_null(lower)))

    def _read_numbers(self) -> bool:
        """Return whether the column is one of numbers."""
        declared = self._is_declared()
        if not declared and not some(pc.match_substring_regex(self.known, r"^[^\pL]*\pN[^\pL]*$|\d[eE][-+]?\d+$")):
            return False
        self.known = standardise(self.known)
        marks = [self.format.decimal] if self.format.decimal else list(DECIMALS)
        fits = {mark: pc.match_substring_regex(self.known, DECIMALS[mark]) for mark in marks}
        wrong = pc.invert(pc.or_(fits[marks[0]], fits[marks[-1]]))
        if not declared and some(pc.match_substring_regex(self.known, r"^[-+]?0\d")):
            return False
        if some(wrong):
            if declared:
                form = f" with the decimal mark `{self.format.decimal}`" if self.format.decimal else ""
                raise self._error(
                    wrong, "not-a-number", f"is not a number{form}", "mend it, or list it under `missing`"
                )
            if pc.mean(pc.cast(self._by_row(wrong), pa.int8())).as_py() < 0.5:
                self._note(f"is read as text, because {self._example(wrong)} is not a number or listed as `missing`")
            return False
        possible = [mark for mark in marks if every(fits[mark])]
        if not possible:
            message = f"has a decimal comma, but {self._example(pc.invert(fits[',']))} has a decimal point"
            hint = f"write them alike, or put `columns: {{{self.name}: text}}` in the policy"
            raise self._error(pc.invert(fits["."]), "ambiguous-number", message, hint)
        if len(possible) == 2:
            self.undecided = next((mark for mark in ",." if some(pc.match_substring(self.known, mark))), None)
        elif not self.format.decimal:
            self.shows = possible[0]
        if not self.undecided:
            self._convert(possible[0])
        return True

    def _convert(self, decimal: str) -> None:
        digits = to_digits(self.known, decimal)
        changed = pc.not_equal(digits, pc.utf8_ltrim(self.values, "+"))
        stated = self.format.decimal and not some(pc.match_substring_regex(self.values, f"[{CURRENCIES}]"))
        if self._store(digits) and some(changed) and not stated:
            number = self.values.filter(changed)[0].as_py()
            self._note(f"is read as numbers, so that {self._example(changed)} is {number}")

    def _store(self, digits: pa.Array) -> bool:
        numbers = to_numbers(digits)
        if numbers is None and self._is_declared():
            numbers = pc.cast(digits, pa.float64())
            self._note("holds numbers too long to keep exactly, and they are rounded")
        if numbers is None:
            self._note("is read as text, because its numbers are too long to keep exactly")
            return False
        self._become(numbers)
        return True

    def _become(self, values: pa.Array) -> None:
        self.values = values
        if self.markers:
            self._note(f"holds {listing(self.markers)}, read as no value")

    def _compose(self) -> None:
        """Text that looks the same must compare the same, or one group would be counted as two."""
        if every(pc.string_is_ascii(self.values)):
            return
        if some(pc.match_substring_regex(self.values, r"[\pM\xa0\x{1160}-\x{11ff}]")):
            composed = pa.array([text and compose(text) for text in self.values.to_pylist()], self.values.type)
            changed = pc.not_equal(composed, self.values)
            if some(changed):
                self._note(f"has its accents composed and no-break spaces made plain, as in {self._example(changed)}")
                self.values = composed

    def _by_row(self, values: pa.Array) -> pa.Array:
        return values if self.codes is None else pc.take(values, self.codes)

    def _first(self, mask: pa.Array) -> tuple[int, str]:
        position = pc.index(mask, True).as_py()
        row = position if self.codes is None else pc.index(self.codes, position).as_py()
        return int(self.lines[row]), quote(self.cells[position].as_py())

    def _example(self, mask: pa.Array) -> str:
        line, value = self._first(mask)
        return f"{value} on {self.context.at([line])}"

    def _note(self, predicate: str) -> None:
        self.context.notes.append(f"The column {quote(self.name)} {predicate}.")

    def _error(self, mask: pa.Array, code: str, predicate: str, hint: str) -> InputError:
        line, value = self._first(mask)
        return self.context.error(line, code, f"{value} in the column {quote(self.name)} {predicate}", hint)
