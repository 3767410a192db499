"""Names for the arrays that the rooms pass each other, and the few operations on codes that they share."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

RELATIVE_ERROR = 1e-9
"""Numbers that differ by no more than this share compare as equal, unless both are whole."""

AT_ONCE = 500_000
"""How many inputs are worked on at a time, where working on all would need several wide arrays."""


def renumber(keys: Ints, span: int, dtype: type[np.signedinteger[Any]] = np.int64) -> tuple[Ints, Ints]:
    """Give keys in [0, span) dense codes in the same order. Return the codes, and each code's first position."""
    if span > 8 * len(keys) + 1024:
        order, codes = sort_order(keys), np.empty(len(keys), dtype=dtype)
        rising = keys.take(order)
        new = np.diff(rising, prepend=rising[:1] - 1) != 0
        codes[order] = np.cumsum(new) - 1
        return codes, order[new]
    # A table of all keys avoids the sort.
    table: Ints = np.full(span, len(keys), dtype=np.int32 if len(keys) < 2**31 else np.int64)
    for run in slices(len(keys)):
        np.minimum.at(table, keys[run], np.arange(run.start, run.stop, dtype=table.dtype))
    held = table < len(keys)
    first = table[held].astype(np.int64)
    table[held] = np.arange(len(first), dtype=table.dtype)
    return table[keys].astype(dtype, copy=False), first


def sort_order(keys: Ints) -> Ints:
    """Return the stable order of non-negative keys. Sorting each with its position is far quicker than `argsort`."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        return np.argsort(keys, kind="stable")
    packed = keys.astype(np.int64)
    packed <<= bits
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << bits) - 1
    return packed


def narrow(values: Ints, most: int) -> Ints:
    """Return whole numbers in the smallest signed type that holds those from -1 to `most`."""
    return values.astype(np.min_scalar_type(-most - 1), copy=False)


def where(mask: Mask) -> Ints:
    """Return the true positions in half the room that `np.flatnonzero` takes, for masks over millions of inputs."""
    return np.concatenate([np.flatnonzero(mask[run]).astype(np.int32) + run.start for run in slices(max(len(mask), 1))])


def sizes_of(codes: Ints, span: int) -> Ints:
    """Count each code in [0, span), without the wide copy of them all that `np.bincount` makes."""
    return sum(
        (np.bincount(codes[run], minlength=span) for run in slices(len(codes), max(span, AT_ONCE))),
        np.zeros(span, dtype=np.int64),
    )


def slices(size: int, length: int | None = None) -> Iterator[slice]:
    length = length or AT_ONCE
    return (slice(start, min(start + length, size)) for start in range(0, size, length))


def distinct(*parts: Ints) -> Ints:
    """Return the values in any of the parts, sorted. On many integers this is far quicker than `np.unique`."""
    values = np.concatenate(parts)
    if len(values) and values.min() >= 0 and values.max() < len(values):
        held = np.zeros(len(values), dtype=bool)
        held[values] = True
        return np.flatnonzero(held).astype(values.dtype)
    values.sort()
    return values[np.flatnonzero(np.diff(values, prepend=values[:1] - 1))]


def scrambled(indices: Ints, seed: int = 0) -> Ints:
    """Return the order that shuffles some indices. Unlike NumPy's generators, it is the same in every release."""
    keys = (indices.astype(np.uint64) + np.uint64(seed % 2**32 + 1)) * np.uint64(0x9E3779B97F4A7C15)
    return np.argsort((keys ^ (keys >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9))


def mixed(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Hash each word, by a step of SplitMix64."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        keys ^= keys >> np.uint64(shift)
        keys *= np.uint64(factor)
    return keys


def draws(indices: Ints, seed: int, stream: int) -> Floats:
    """Return a random number from 0 to 1 for each index, by SplitMix64. It too is the same in every release."""
    keys = np.zeros(len(indices), dtype=np.uint64)
    for part in (np.uint64(seed % 2**64), np.uint64(stream), indices.astype(np.uint64)):
        keys = mixed(keys + part)
    return np.asarray((keys >> np.uint64(11)) / 2.0**53)


def firsts(codes: Ints) -> Ints:
    """Return where each code first stands, for codes that count up in order of appearance."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def combine(columns: Sequence[Ints], size: int) -> tuple[Ints, Ints]:
    """Number the distinct rows of some columns of non-negative codes, as `renumber` does."""
    keys: Ints = np.zeros(size, dtype=np.int64)
    span = 1
    for codes in columns:
        width = int(codes.max(initial=0)) + 1
        if span * width >= 2**62:
            keys, first = renumber(keys, span)
            span = len(first)
        keys *= width
        keys += codes
        span *= width
    return renumber(keys, span)


def ranges(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Spell out ranges: return which range each element belongs to, and the elements."""
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (starts - (np.cumsum(lengths) - lengths))[owners]


def batches(costs: Ints, most: int) -> Iterator[slice]:
    """Cut a sequence into runs that cost at most `most` each, or hold one element."""
    total = np.cumsum(costs)
    start = 0
    while start < len(costs):
        spent = total[start - 1] if start else 0
        stop = max(start + 1, int(np.searchsorted(total, spent + most, side="right")))
        yield slice(start, stop)
        start = stop
