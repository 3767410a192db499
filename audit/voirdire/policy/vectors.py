"""Columns of values as Arrow arrays, and how operations map over their lists.

A null is an unknown value. A dictionary-encoded array is worked on through its dictionary, so that a
million rows that repeat a few thousand films cost a few thousand steps.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from voirdire.arrays import Floats, Ints, Mask, firsts, slices

Vector = Any
"""A `pyarrow.Array`, or a `pyarrow.Scalar` that stands for every row."""


class Mismatch(Exception):
    """An operation was given values that it cannot take. Its arguments are a message and perhaps a hint."""


def kind(vector: Vector) -> str:
    held = vector.type.value_type if pa.types.is_dictionary(vector.type) else vector.type
    if pa.types.is_null(held):
        return "unknown"
    if pa.types.is_boolean(held):
        return "boolean"
    if pa.types.is_integer(held) or pa.types.is_floating(held):
        return "number"
    if pa.types.is_list(held) or pa.types.is_large_list(held) or pa.types.is_fixed_size_list(held):
        return "list"
    if pa.types.is_struct(held):
        return "record"
    return "text" if pa.types.is_string(held) or pa.types.is_large_string(held) else "other"


def is_coded(vector: Vector) -> bool:
    return isinstance(vector, pa.DictionaryArray)


def coded(indices: Vector, values: Vector) -> Vector:
    """Return `values.take(indices)` without copying the values."""
    if is_coded(values):
        inner, values = values.indices, values.dictionary
        if inner.null_count or not np.array_equal(inner.to_numpy(), np.arange(len(inner))):
            indices = inner.cast(pa.int32()).take(indices)
    return pa.DictionaryArray.from_arrays(indices, values, safe=False)


def positions(codes: Ints) -> Vector:
    """Turn codes in which -1 means unknown into indices."""
    unknown = codes < 0
    return pa.array(codes, mask=unknown if unknown.any() else None)


def plain(vector: Vector) -> Vector:
    return vector.dictionary.take(vector.indices) if is_coded(vector) else vector


def spread(vector: Vector, size: int) -> Vector:
    return pa.repeat(vector, size) if isinstance(vector, pa.Scalar) else vector


def unknown(vector: Vector) -> Mask:
    if is_coded(vector):
        return np.asarray(gather(unknown(vector.dictionary), vector, True))
    return np.asarray(vector.is_null().to_numpy(zero_copy_only=False))


def gather(values: Any, vector: Vector, absent: Any) -> Any:
    """Carry an array about a coded vector's dictionary over to its rows."""
    indices = vector.indices
    if not indices.null_count:
        # Unlike `take`, indexing makes no wide copy of the indices.
        return values[indices.to_numpy()]
    values = np.append(values, np.array(absent, dtype=values.dtype))
    gathered = np.empty(len(indices), dtype=values.dtype)
    for run in slices(len(indices)):
        gathered[run] = values[indices[run].cast(pa.int32()).fill_null(len(values) - 1).to_numpy()]
    return gathered


def numbers(vector: Vector) -> Floats:
    """Return a vector of numbers as floats, with NaN for what is unknown."""
    if is_coded(vector):
        return np.asarray(gather(numbers(vector.dictionary), vector, np.nan))
    return np.asarray(vector.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def value_codes(vector: Vector) -> tuple[Ints, Vector]:
    """Return a code for each row (-1 where it is unknown), and the distinct values that the codes stand for."""
    if is_coded(vector):
        codes, values = value_codes(vector.dictionary)
        if not vector.indices.null_count and np.array_equal(codes, np.arange(len(codes))):
            return vector.indices.cast(pa.int32()).to_numpy(), values
        return gather(codes, vector, -1), values
    if kind(vector) == "list":
        lengths, held = elements(vector)
        codes = sequence_codes(lengths, value_codes(held)[0], unknown(vector))
        return codes, vector.take(pa.array(firsts(codes)))
    if kind(vector) == "unknown" or pa.types.is_nested(vector.type):
        seen: dict[str, int] = {}
        cells = vector.to_pylist()
        codes = np.array([-1 if c is None else seen.setdefault(repr(c), len(seen)) for c in cells], dtype=np.int32)
        found, first = np.unique(codes, return_index=True)
        return codes, vector.take(pa.array(first[found >= 0]))
    encoded = vector.dictionary_encode()
    return encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary


def sequence_codes(lengths: Ints, codes: Ints, absent: Mask) -> Ints:
    """Number the distinct runs of some codes in order of appearance, with -1 for those that are absent."""
    offsets = 4 * np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
    buffers = [np.packbits(~absent, bitorder="little"), offsets, np.ascontiguousarray(codes, dtype=np.int32)]
    spelt = pa.Array.from_buffers(pa.large_binary(), len(lengths), list(map(pa.py_buffer, buffers)))
    return np.asarray(spelt.dictionary_encode().indices.fill_null(-1).to_numpy())


def elements(lists: Vector) -> tuple[Ints, Vector]:
    """Return the length of each list (0 where it is unknown), and all their elements in a row."""
    return pc.list_value_length(lists).fill_null(0).to_numpy(), lists.flatten()


def relist(lengths: Ints, values: Vector, absent: Mask) -> Vector:
    offsets = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
    return pa.LargeListArray.from_arrays(pa.array(offsets), values, mask=pa.array(absent) if absent.any() else None)


def per_value(function: Callable[..., Vector], *vectors: Vector) -> Vector:
    """Apply a row-wise function, to the dictionary alone if one coded vector is all that varies."""
    varying = [vector for vector in vectors if not isinstance(vector, pa.Scalar)]
    if len(varying) == 1 and is_coded(only := varying[0]):
        return coded(only.indices, function(*(only.dictionary if v is only else v for v in vectors)))
    if not varying:
        return plain(function(*(spread(vector, 1) for vector in vectors)))[0]
    return function(*map(plain, vectors))


def mapped(function: Callable[..., Vector], *vectors: Vector) -> Vector:
    """Apply a function of single values. Over a list it maps, and two lists are paired element by element."""

    def step(*values: Vector) -> Vector:
        lists = [value for value in values if kind(value) == "list"]
        if not lists:
            return function(*values)
        if any(isinstance(value, pa.Scalar) for value in lists):
            raise Mismatch("a written list cannot be compared or computed with", "to look for a value in it, use `in`")
        absent = np.logical_or.reduce([unknown(value) for value in lists])
        if len(lists) > 1:
            keep = positions(np.where(absent, -1, np.arange(len(absent))))
            values = tuple(value.take(keep) if kind(value) == "list" else value for value in values)
        parts = {index: elements(value) for index, value in enumerate(values) if kind(value) == "list"}
        lengths = next(iter(parts.values()))[0]
        if any(not np.array_equal(lengths, other) for other, _ in parts.values()):
            raise Mismatch("these lists differ in length, so they cannot be paired", "to look for a value, use `in`")
        inner = [parts[index][1] if index in parts else repeated(value, lengths) for index, value in enumerate(values)]
        return relist(lengths, mapped(function, *inner), absent)

    return per_value(step, *vectors)


def repeated(vector: Vector, times: Ints) -> Vector:
    """Repeat each row's value once for each element of that row's list."""
    if isinstance(vector, pa.Scalar):
        return vector
    return coded(pa.array(np.repeat(np.arange(len(times)), times)), vector)


def leaves(vector: Vector) -> Vector:
    """Return the distinct values that a vector holds, at any depth of lists."""
    while True:
        if is_coded(vector):
            used = np.zeros(len(vector.dictionary), dtype=bool)
            for run in slices(len(vector)):
                used[vector.indices[run].drop_null().to_numpy()] = True
            vector = vector.dictionary.filter(pa.array(used))
        elif kind(vector) == "list":
            vector = vector.flatten()
        else:
            return (vector if kind(vector) in ("record", "unknown") else pc.unique(vector)).drop_null()


def leaf_kind(vector: Vector) -> str:
    while kind(vector) == "list":
        vector = (vector.dictionary if is_coded(vector) else vector).values
    return kind(vector)
