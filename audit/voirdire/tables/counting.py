"""Count rows as they are read. Of the rows that are alike, a few are kept, and they stand for all."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc

from voirdire.arrays import RELATIVE_ERROR, Ints, Mask, narrow, renumber, sort_order

Cuts = Mapping[str, Sequence[float]]
"""By column, the numbers between which its values are alike."""

FIRST_ROWS = 30
"""How many rows of each sort are kept. A dialogue of fewer moves is shown whole, and examples are the first rows."""
FEW_VALUES = 256
"""A column with no more values than this among its first cells is counted by its values, and not by its cuts."""
WORTH_COUNTING = 100_000
"""Fewer rows than this are as cheap to judge one by one."""
_FIRST_CELLS = 8_192
_MERGE_AT = 500_000


@dataclass(frozen=True, eq=False)
class Sorts:
    """Some rows, sorted by what is read of them."""

    of_row: Ints
    sizes: Ints
    """By sort, the rows of the source."""
    stand_in: Ints
    """By sort, the place among `kept` of the row that stands for those which are not kept."""
    kept: Ints
    times: Ints
    """How many rows of the source each kept one stands for."""

    @classmethod
    def of(cls, cells: pa.Table, cuts: Cuts, times: Ints | None = None) -> "Sorts":
        keys, span, scales = np.zeros(cells.num_rows, dtype=np.int32), 1, []
        for name, column in zip(cells.column_names, cells.columns, strict=True):
            if name in cuts and (scale := _scale(column)) is not None:
                codes, width = _between(scale, cuts[name])
                scales.append(scale)
            else:
                codes, width = _codes(column)
            if span * width >= 2**31:
                keys = keys.astype(np.int64)
            keys *= width
            keys += codes
            span *= width
            if span > 1 << 16:
                keys, first = renumber(keys, span, np.int32)
                span = len(first)
        held = np.bincount(keys, minlength=span)
        if not held.all():
            keys, held = narrow(np.cumsum(held > 0) - 1, span).take(keys), held[held > 0]
        sizes = held if times is None else np.bincount(keys, times).astype(np.int64)
        # With its ends, a column keeps its range.
        ends = (_ends(keys, len(held), scale, end) for scale in scales for end in (np.fmin, np.fmax))
        kept = np.unique(np.concatenate([_first(keys, np.minimum(held, FIRST_ROWS)), *ends]))
        own, stand_in = keys[kept], np.zeros(len(held), dtype=np.int64)
        np.maximum.at(stand_in, own, np.arange(len(kept)))
        counted = np.ones(len(kept), dtype=np.int64)
        counted[stand_in] += sizes - np.bincount(own, minlength=len(held))
        return cls(narrow(keys, len(held)), sizes, stand_in, kept, counted)


def worth_counting(rows: int) -> bool:
    return rows >= WORTH_COUNTING


def in_threads(tasks: Iterable[Callable[[], Any]]) -> Iterator[Any]:
    """Yield results in order, and run only a few tasks ahead, since each holds a batch."""
    threads = min(os.cpu_count() or 1, 8)
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Any]] = deque()
        for task in tasks:
            running.append(pool.submit(task))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def many_valued(column: pa.ChunkedArray) -> bool:
    return len(pc.unique(column[:_FIRST_CELLS])) > FEW_VALUES


def countable(kind: pa.DataType) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    plain = (pa.null(), pa.bool_(), pa.float32(), pa.float64(), pa.string(), pa.large_string())
    return kind in plain or pa.types.is_integer(kind) or pa.types.is_temporal(kind) or pa.types.is_decimal128(kind)


def _codes(column: pa.ChunkedArray) -> tuple[Ints, int]:
    """Return a code for each cell, and a number above them all."""
    if pa.types.is_null(column.type):
        return np.zeros(len(column), dtype=np.int8), 1
    cells = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    cells = cells.cast(pa.int8()) if pa.types.is_boolean(cells.type) else cells
    if pa.types.is_integer(cells.type) and not cells.null_count:
        numbers = cells.to_numpy()
        if (least := numbers.min()) >= 0 and (width := int(numbers.max()) - int(least) + 1) <= FEW_VALUES:
            return (numbers - least if least else numbers).astype(np.int16), width
    coded = cells.dictionary_encode()
    blank, codes = len(coded.dictionary), coded.indices.cast(pa.int32())
    return (codes.fill_null(blank) if codes.null_count else codes).to_numpy(), blank + 1


def _scale(column: pa.ChunkedArray) -> Any:
    """Return a column of many different numbers as floats that hold them exactly, with NaN for a blank."""
    whole = pa.types.is_integer(column.type)
    if not (whole or pa.types.is_floating(column.type)) or not many_valued(column):
        return None
    if whole and max(abs(end.as_py()) for end in pc.min_max(column).values()) >= 2**53:
        return None
    return (column.cast(pa.float64()) if whole else column).to_numpy()


def _between(numbers: Any, cuts: Sequence[float]) -> tuple[Ints, int]:
    """Each stretch between two cuts is a sort, and so are the blanks.

    So is each number at or next to a cut, since a comparison forgives a rounding error.
    """
    slack = max(4 * RELATIVE_ERROR, 4 * float(np.finfo(numbers.dtype).eps))
    with np.errstate(over="ignore"):
        edges = np.unique(np.array([-np.inf, *cuts, np.inf], dtype=numbers.dtype))
        lows, highs = np.sort([edges * (1 - slack), edges * (1 + slack)], axis=0)
    reached = (highs >= np.fmin.reduce(numbers)) & (lows <= np.fmax.reduce(numbers))
    width, near = int(reached.sum()) + 2, np.zeros(len(numbers), dtype=bool)
    codes = narrow(np.isnan(numbers), width) * (width - 1)
    for low, high in zip(lows[reached], highs[reached], strict=True):
        above = numbers > high
        codes += above
        near |= (numbers >= low) ^ above
    values, own = np.unique(numbers[near], return_inverse=True)
    codes = narrow(codes, width + len(values))
    codes[near] = width + own
    return codes, width + len(values)


def _first(keys: Ints, wanted: Ints) -> Ints:
    """Return the first so many rows of each key. Most are found near the top, so the rest are seldom sorted."""
    found, start, length = [np.zeros(0, dtype=np.int64)], 0, 4_096
    while wanted.any():
        rows = start + np.flatnonzero((wanted > 0)[keys[start : start + length]])
        rows = rows[sort_order(keys[rows])]
        own = keys[rows]
        seen = np.bincount(own, minlength=len(wanted))
        found.append(rows[np.arange(len(rows)) - (np.cumsum(seen) - seen)[own] < wanted[own]])
        wanted, start, length = np.maximum(wanted - seen, 0), start + length, 4 * length
    return np.concatenate(found)


def _ends(keys: Ints, span: int, numbers: Any, further: np.ufunc) -> Ints:
    """Return the first row of each key that holds its least number, or its greatest."""
    ends = np.full(span, np.nan, dtype=numbers.dtype)
    further.at(ends, keys, numbers)
    rows = np.flatnonzero(numbers == ends[keys])
    return rows[renumber(keys[rows], span)[1]]


@dataclass(frozen=True, eq=False)
class Counts:
    """How the kept rows stand for the source's."""

    times: Ints
    rows: Ints
    """Each kept row's number in the source."""
    batches: Sequence[Sorts]
    """The source's rows in order, at about a byte each, with stand-ins among all the kept rows."""

    @classmethod
    def in_memory(cls, cells: pa.Table) -> "Counts | None":
        """Return None where the rows are too varied for counting to save work."""
        if not all(map(countable, cells.schema.types)) or 4 * len(Sorts.of(cells[:_FIRST_CELLS], {}).sizes) > min(
            len(cells), _FIRST_CELLS
        ):
            return None
        sorts = Sorts.of(cells, {})
        return cls(sorts.times, sorts.kept, [sorts])

    def before(self, row: int, among: Mask) -> int:
        """Count the source's rows above one that are like some kept rows."""
        found = 0
        for batch in self.batches:
            chosen = among[batch.stand_in]
            if row < len(batch.of_row):
                return found + int(np.count_nonzero(chosen[batch.of_row[:row]]))
            found, row = found + int(batch.sizes[chosen].sum()), row - len(batch.of_row)
        return found


def count_rows(
    batches: Iterable[tuple[Any, Sorts]], join: Callable[[list[Any]], Any], cells: Callable[[Any], pa.Table], cuts: Cuts
) -> tuple[Any, Counts]:
    """Add up some batches, each given as its kept rows and its sorts. `cells` gives what is read of some rows."""
    parts: list[Any] = []
    times: list[Ints] = []
    rows: list[Ints] = []
    done: list[Sorts] = []
    read = held = size = 0
    merge_at, memory = _MERGE_AT, psutil.virtual_memory().total + psutil.swap_memory().total
    for part, sorts in batches:
        parts.append(part)
        times.append(sorts.times)
        rows.append(read + sorts.kept)
        done.append(replace(sorts, stand_in=held + sorts.stand_in, kept=sorts.kept[:0].copy(), times=times[0][:0]))
        read, held, size = read + len(sorts.of_row), held + len(part), size + part.nbytes + 24 * len(part)
        # The system would promise the memory, and then kill the process without a word.
        if read + 2 * size > memory:
            raise MemoryError
        if held > merge_at:
            whole = join(parts)
            merged = Sorts.of(cells(whole), cuts, np.concatenate(times))
            parts, times, rows = [whole.take(merged.kept)], [merged.times], [np.concatenate(rows)[merged.kept]]
            done = [replace(each, stand_in=merged.stand_in[merged.of_row[each.stand_in]]) for each in done]
            held, size = len(merged.kept), parts[0].nbytes + 24 * len(merged.kept)
            merge_at = max(_MERGE_AT, 4 * held)
    return join(parts), Counts(np.concatenate(times), np.concatenate(rows), done)
