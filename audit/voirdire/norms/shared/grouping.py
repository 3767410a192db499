"""Split inputs into groups by columns or terms."""

from bisect import bisect_right
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow.compute as pc
from pydantic import JsonValue

from voirdire import limits
from voirdire.arrays import Floats, Ints, Mask, combine
from voirdire.dialogue.examples import plain_value
from voirdire.dialogue.facts import Facts, as_numbers
from voirdire.errors import InputError, Place
from voirdire.policy import Literal, Norm
from voirdire.policy import vectors as v
from voirdire.policy.evaluation import TRUE, UNKNOWN
from voirdire.wording import show

Label = dict[str, JsonValue]


@dataclass(frozen=True, slots=True, eq=False)
class Axis:
    """A column or a term, as codes that follow the order of its values. The code -1 is unknown."""

    name: str
    codes: Ints
    values: Any
    cuts: Sequence[float] = ()
    """Where a numeric column is cut into bands, whose names are then the values."""

    @classmethod
    def banded(cls, name: str, cuts: Sequence[float], facts: Facts, place: Place) -> "Axis":
        numbers, edges = as_numbers(facts.clear.column(name), name, place), [show(float(cut)) for cut in cuts]
        names = [f"under {edges[0]}", *(f"{a} to under {b}" for a, b in pairwise(edges)), f"{edges[-1]} and over"]
        return cls(name, np.where(np.isnan(numbers), -1, np.searchsorted(cuts, numbers, side="right")), names, cuts)

    @classmethod
    def of(cls, name: str, facts: Facts, norm: Norm[Any]) -> "Axis":
        if name in facts.policy.terms:
            truth = facts.truth(Literal(name))
            return cls(name, np.where(truth == UNKNOWN, -1, truth == TRUE), [False, True])
        column = facts.inputs.column(name)
        if v.kind(column) in ("list", "record"):
            place = next((mention.place for mention in norm.mentions if mention.column == name), norm.place)
            raise InputError(place.error("type", f"`{name}` holds no single values to group by", "group by a term"))
        codes, values = v.value_codes(column)
        order = pc.sort_indices(values).to_numpy()
        return cls(name, np.append(np.argsort(order), -1).astype(np.int32).take(codes), values.take(order).to_pylist())

    def value(self, code: int) -> JsonValue:
        return None if code < 0 else plain_value(self.values[code])

    def group_of(self, value: object) -> object:
        """Return the value that a cell stands under: its band, if there are bands."""
        return self.values[bisect_right(self.cuts, value)] if self.cuts and isinstance(value, int | float) else value

    def order(self, value: Any) -> tuple[bool, Any]:
        # An infinite number is written as text.
        return (False, self.values.index(value)) if self.cuts else (isinstance(value, str), value)


def split(axes: Sequence[Axis], indices: Ints, place: Place) -> tuple[Ints, list[Label]]:
    """Return the group of each of `indices`, and each group's values. An unknown value is a value like any other."""
    groups, first = combine([axis.codes.take(indices) + 1 for axis in axes], len(indices))
    limits.GROUPS.check(len(first), place)
    return groups, [{axis.name: axis.value(axis.codes[index]) for axis in axes} for index in indices[first]]


def known(axes: Sequence[Axis], size: int) -> Mask:
    """Return the inputs that have a value on every axis."""
    return np.asarray(np.all([np.ones(size, dtype=bool), *(axis.codes >= 0 for axis in axes)], axis=0))


class Grouping:
    """Who is compared with whom. A *table* holds the groups of one stratum, by one *level*: the combinations of all the
    axes, and then each axis alone. A row is in one *cell*, and so in at most one group of each level.

    The strata of `rows` must be known.
    """

    def __init__(self, strata: Sequence[Axis], axes: Sequence[Axis], rows: Ints, place: Place) -> None:
        self.rows, names = rows, [axis.name for axis in axes]
        self.cells, cells = split([*strata, *axes], rows, place)
        self.levels = [names, *([name] for name in names if len(names) > 1)]
        self.labels: list[Label] = []
        """By group."""
        self.strata: list[Label] = []
        """By table."""
        tables: list[int] = []
        levels: list[int] = []
        # By level and cell. Where there is none it is -1.
        self._groups, self._tables = np.full((2, len(self.levels), len(cells)), -1)
        within = [tuple(cell[axis.name] for axis in strata) for cell in cells]
        for level, columns in enumerate(self.levels):
            found: dict[tuple[Any, ...], dict[tuple[Any, ...], list[int]]] = {}
            for number, cell in enumerate(cells):
                if None not in (values := tuple(cell[name] for name in columns)):
                    found.setdefault(within[number], {}).setdefault(values, []).append(number)
            numbers = {stratum: len(levels) + number for number, stratum in enumerate(found)}
            self._tables[level] = [numbers.get(stratum, -1) for stratum in within]
            for stratum, groups in found.items():
                for values in sorted(groups, key=partial(_order, [axis for axis in axes if axis.name in columns])):
                    self._groups[level, groups[values]] = len(tables)
                    self.labels.append(dict(zip(columns, values, strict=True)))
                    tables.append(numbers[stratum])
                self.strata.append({axis.name: value for axis, value in zip(strata, stratum, strict=True)})
                levels.append(level)
        self.table: Ints = np.array(tables, dtype=np.int64)
        """Each group's."""
        self.level: Ints = np.array(levels, dtype=np.int64)
        """Each table's."""
        self.cell_count = len(cells)

    def by_group(self, by_cell: Floats) -> Floats:
        sums = np.zeros((len(self.labels), *by_cell.shape[1:]))
        levels, cells = np.nonzero(self._groups >= 0)
        np.add.at(sums, self._groups[levels, cells], by_cell[cells])
        return sums

    def memberships(self) -> tuple[Ints, Ints]:
        """Return a group and a row, for each row of each group."""
        return self._spelt_out(self._groups)

    def ungrouped(self) -> tuple[Ints, Ints]:
        """Return a table and a row, for each row of a table's stratum that is in none of its groups."""
        return self._spelt_out(np.where(self._groups < 0, self._tables, -1))

    def _spelt_out(self, by_cell: Ints) -> tuple[Ints, Ints]:
        places = by_cell[(by_cell >= 0).any(axis=1)][:, self.cells]
        return places[places >= 0], np.broadcast_to(self.rows, places.shape)[places >= 0]

    def without(self, inputs: Mask) -> "Grouping":
        """Return the same groups, with some inputs taken out of them."""
        rest, kept = copy(self), ~inputs[self.rows]
        rest.rows, rest.cells = self.rows[kept], self.cells[kept]
        return rest

    def members(self, group: int) -> Ints:
        return self.rows.compress((self._groups == group).any(axis=0)[self.cells])

    def where(self, table: int) -> str:
        return f" where {in_words(self.strata[table])}" if self.strata[table] else ""

    def name(self, group: int) -> str:
        return (in_words(self.labels[group]) or "the class") + self.where(self.table[group])


def _order(axes: Sequence[Axis], values: tuple[Any, ...]) -> list[tuple[bool, Any]]:
    return [axis.order(value) for axis, value in zip(axes, values, strict=True)]


def in_words(label: Label) -> str:
    return ", ".join(f"{name} = {show(value)}" for name, value in label.items())
