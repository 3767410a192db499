"""The similarity map: from a policy's `similarity:` to points and their neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc

from voirdire import limits
from voirdire.arrays import RELATIVE_ERROR, Floats, Ints, combine, firsts, mixed, renumber
from voirdire.dialogue.balls import Balls, Cylinders
from voirdire.dialogue.facts import as_numbers
from voirdire.dialogue.inputs import Inputs
from voirdire.dialogue.neighbours import Classes, Neighbours
from voirdire.dialogue.overlaps import Overlaps
from voirdire.dialogue.seams import SimilarityMap
from voirdire.errors import InputError, Place
from voirdire.policy import vectors as v
from voirdire.policy.schema import Similarity
from voirdire.policy.vectors import Vector

_HASH_BITS = 36


@dataclass(frozen=True, slots=True, eq=False)
class Space:
    point_of: Ints
    """Each input's point, or -1 for an input that is similar to nothing."""
    neighbours: Neighbours
    lacking: Ints
    """The inputs that lack a value which the similarity needs."""


def equal_inputs(inputs: Inputs, indices: Ints) -> tuple[Ints, Ints]:
    """Number the distinct inputs among `indices`, as `combine` does. Two missing cells are equal."""

    def codes(name: str) -> Ints:
        return v.value_codes(inputs.column(name).take(indices))[0] + 1

    table = inputs.table
    which, first = combine([codes(name) for name in table.names if name in table.frame], len(indices))
    for name in [name for name in table.names if name not in table.frame]:
        # A column on disk is worth reading only while it could tell two inputs apart.
        if len(first) < len(indices):
            which, first = combine([which, codes(name)], len(indices))
    return which, first


def build_space(similarity: Similarity | None, inputs: Inputs, indices: Ints, place: Place) -> Space:
    """Place the inputs at `indices`. With no similarity, only equal inputs are similar."""
    point_of = np.full(inputs.size, -1, dtype=np.int32)
    if similarity is None:
        point_of[indices], first = equal_inputs(inputs, indices)
        return Space(point_of, Classes(len(first)), indices[:0])

    def figures(name: str) -> Floats:
        values = as_numbers(inputs.column(name), name, place)[indices]
        return np.where(np.isfinite(values), values, np.nan)

    exact = [*similarity.same, *(name for name, tolerance in similarity.within.items() if tolerance == 0)]
    same = [v.value_codes(inputs.column(name).take(indices))[0] for name in exact]
    near = [_scaled(figures(name), tolerance) for name, tolerance in similarity.within.items() if tolerance > 0]
    cosine, sets, set_of, vector = similarity.cosine, None, None, []
    if cosine is not None and len(cosine.of) == 1:
        set_of, sets = _sets(inputs.column(cosine.of[0]).take(indices), cosine.of[0], place)
    elif cosine is not None:
        vector = [figures(name) for name in cosine.of]

    known = np.ones(len(indices), dtype=bool)
    for held in (*(codes >= 0 for codes in same), *(~np.isnan(values) for values in (*near, *vector))):
        known &= held
    # An empty set, like a vector of zeros, is known and has no direction.
    placed = known & np.any(vector, axis=0) if vector else known
    for name in (name for name in similarity.same if v.kind(inputs.column(name)) == "list"):
        placed = placed & (v.numbers(v.per_value(pc.list_value_length, inputs.column(name)))[indices] > 0)
    if set_of is not None:
        known, placed = known & (set_of != _UNKNOWN_SET), placed & (set_of >= 0)

    size = int(placed.sum())
    block, blocks = combine([codes[placed] for codes in same], size)
    parts = [_spots([values[placed] for values in (*near, *vector)])] if near or vector else []
    point_of[indices[placed]], first = combine([block, *parts, *([] if set_of is None else [set_of[placed]])], size)
    block, first = block[first], np.flatnonzero(placed)[first]
    # Blocks lie further apart than any ball reaches.
    apart = [3.0 * block] if len(blocks) > 1 else []

    neighbours: Neighbours = Classes(len(first))
    if cosine is None and near:
        neighbours = Balls(np.column_stack([*apart, *(values[first] for values in near)]), np.inf)
    elif cosine is not None and len(first):
        threshold = cosine.at_least * (1 - RELATIVE_ERROR)
        box = Balls(np.column_stack([values[first] for values in near]), np.inf) if near else None
        if set_of is not None and sets is not None:
            codes, used = renumber(set_of[first], sets.shape[0])
            neighbours = Overlaps(block, codes, sets[set_of[first[used]]], threshold, box)
        else:
            # Unit vectors have a cosine of t at a distance of sqrt(2 - 2t).
            directions = np.column_stack([values[first] for values in vector])
            directions /= np.abs(directions).max(axis=1, keepdims=True)
            directions /= np.linalg.norm(directions, axis=1, keepdims=True) * np.sqrt(2 - 2 * threshold)
            ball = Balls(np.column_stack([*apart, directions]), 2)
            neighbours = ball if box is None else Cylinders(ball, box)
    return Space(point_of, neighbours, indices[~known])


def _spots(columns: list[Floats]) -> Ints:
    """Number some rows, alike just where they are equal. One sort of their hashes replaces one for each column."""
    hashes = np.zeros(len(columns[0]), dtype=np.uint64)
    for values in columns:
        hashes = mixed(hashes + (values + 0.0).view(np.uint64))
    codes, first = renumber((hashes >> np.uint64(64 - _HASH_BITS)).astype(np.int64), 2**_HASH_BITS)
    # The few rows whose hash is another's are numbered the slow way.
    astray = np.flatnonzero(np.any([values != values[first[codes]] for values in columns], axis=0))
    codes[astray] = (
        len(first) + np.unique([values[astray] for values in columns], axis=1, return_inverse=True)[1].ravel()
    )
    return codes


def _scaled(values: Floats, tolerance: float) -> Floats:
    """Scale a column so that values within the tolerance are at most 1 apart, rounding errors allowed for."""
    held = values[~np.isnan(values)]
    reach = tolerance * (1 + RELATIVE_ERROR)
    if (held == np.floor(held)).all():
        return values / float(np.floor(reach) + 0.5)
    return values / float(reach + 4 * np.spacing(min(np.abs(held).max(), tolerance * 1e9)))


_UNKNOWN_SET = -2


def _sets(column: Vector, name: str, place: Place) -> tuple[Ints, Any]:
    """Return a number for each row's set (-1 if it is empty), and a sparse matrix with a row for each number."""
    from scipy.sparse import csr_array

    if v.kind(column) not in ("list", "unknown"):
        hint = f'write `columns: {{{name}: {{type: list, separator: "|"}}}}`, or list several numeric columns'
        raise InputError(place.error("type", f"`cosine` of one column needs lists, and `{name}` holds none", hint))
    if v.kind(column) == "unknown":
        return np.full(len(column), _UNKNOWN_SET), csr_array((0, 0))
    if v.is_coded(column):
        numbers, matrix = _sets(column.dictionary, name, place)
        return v.gather(numbers, column, _UNKNOWN_SET), matrix
    lengths, held = v.elements(column)
    elements, names = v.value_codes(held)
    owners, known = np.repeat(np.arange(len(column)), lengths), elements >= 0
    unknown = v.unknown(column) | (np.bincount(owners[~known], minlength=len(column)) > 0)
    ones = np.ones(np.count_nonzero(known), dtype=bool)
    matrix = csr_array((ones, (owners[known], elements[known])), shape=(len(column), len(names)))
    matrix.sum_duplicates()
    sizes = np.diff(matrix.indptr)
    numbers = v.sequence_codes(sizes, matrix.indices, unknown | (sizes == 0))
    return np.where(unknown, _UNKNOWN_SET, numbers), matrix[firsts(numbers)]


def pairs_by_seam(similar: SimilarityMap, inputs: Inputs, indices: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Put every ordered pair of different positions in `indices` to a similarity written in Python."""
    size, place = len(indices), Place("similarity")
    limits.SEAM_PAIRS.check(size * (size - 1), place)
    frame = inputs.frame(indices)
    for start in range(0, size * size, 250_000):
        i, j = np.divmod(np.arange(start, min(start + 250_000, size * size)), size)
        i, j = i[i != j], j[i != j]
        if len(i):
            found = np.asarray(similar(frame.take(i).reset_index(drop=True), frame.take(j).reset_index(drop=True)))
            if found.shape != i.shape or found.dtype != bool:
                raise InputError(place.error("seam", "it must return True or False for each pair of rows"))
            yield i[found], j[found]
