"""The inputs of a hearing: the supplied rows, and after them any others."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from voirdire.arrays import Ints, Mask, sizes_of, where
from voirdire.dialogue.cells import Cells
from voirdire.errors import Place
from voirdire.policy import vectors as v
from voirdire.policy.cell_types import stack
from voirdire.policy.columns import Columns, to_arrow
from voirdire.policy.vectors import Vector


class Origin(IntEnum):
    SUPPLIED = 0
    SYNTHETIC = 1
    """Made up by the investigator from a supplied row."""
    REPEAT = 2
    """An input that is asked once more."""
    OUTSIDE = 3
    """Brought by a witness."""
    SWEEP = 4
    """Made up to test the test. It is in no class, and can breach no norm."""
    MIXTURE = 5
    """Made up of two rows, to explain a gap between their groups. It is in no class either."""
    PROOF = 6
    """An input of the domain, or the copy of the one before. Only the proof judges it."""


SHOWN_AS_MADE_UP = (Origin.SYNTHETIC, Origin.PROOF)


@dataclass(frozen=True, eq=False)
class Copies:
    """Further inputs, each kept as a supplied row and the cells that replace some of its columns.

    An outside input has the source -1 and all its own cells.
    """

    source: Ints
    changes: Mapping[str, Cells]
    origin: Ints

    @classmethod
    def of(cls, source: Ints, changes: Mapping[str, pd.Series | Cells], origin: Origin = Origin.SYNTHETIC) -> "Copies":
        cells = {name: each if isinstance(each, Cells) else Cells.of(each) for name, each in changes.items()}
        return cls(source, cells, np.full(len(source), origin, dtype=np.int8))

    @classmethod
    def from_frame(cls, source: Ints, changes: pd.DataFrame, origin: Ints) -> "Copies":
        return cls(source, {name: Cells.of(changes[name]) for name in changes}, origin)

    def __len__(self) -> int:
        return len(self.source)

    def take(self, which: Ints | Mask | slice) -> "Copies":
        changes = {name: cells.take(which) for name, cells in self.changes.items()}
        return Copies(self.source[which], changes, self.origin[which])

    def cells(self, name: str, supplied: pd.DataFrame) -> Cells:
        return self.changes[name] if name in self.changes else Cells.drawn(supplied[name], self.source)

    def frame(self, names: Iterable[str], supplied: pd.DataFrame) -> pd.DataFrame:
        columns = {
            name: self.changes[name].series()
            if name in self.changes
            else supplied[name].take(self.source).reset_index(drop=True)
            for name in names
        }
        return pd.DataFrame(columns, index=range(len(self)))

    @classmethod
    def join(cls, parts: Sequence["Copies"], supplied: pd.DataFrame) -> "Copies":
        parts = [part for part in parts if len(part)] or [NO_COPIES]
        if len(parts) == 1:
            return parts[0]
        names = dict.fromkeys(name for part in parts for name in part.changes)
        cells = {name: Cells.join([part.cells(name, supplied) for part in parts]) for name in names}
        source = np.concatenate([part.source for part in parts], dtype=np.int32)
        return cls(source, cells, np.concatenate([part.origin for part in parts]))


NO_COPIES = Copies.of(np.zeros(0, dtype=np.int64), {})


class Inputs:
    """Inputs are numbered from 0: the supplied rows first, in the data's order, and then the copies."""

    def __init__(self, table: Columns, copies: Copies = NO_COPIES) -> None:
        self.table, self.copies = table, copies
        self.supplied = len(table.frame)
        self.size = self.supplied + len(copies)
        self._pools: dict[str, Vector] = {}
        self._raw: dict[str, Vector] = {}
        self._columns: dict[str, Vector] = {}

    def extended(self, copies: Copies) -> "Inputs":
        return Inputs(self.table, Copies.join([self.copies, copies], self.table.frame))

    @cached_property
    def source(self) -> Ints:
        """The supplied row that each input is or was copied from, or -1."""
        source = np.arange(self.size, dtype=np.int32)
        source[self.supplied :] = self.copies.source
        return source

    def sources(self, which: Mask) -> Ints:
        """Return `source[which]`, without listing all."""
        return np.concatenate([where(which[: self.supplied]), self.copies.source[which[self.supplied :]]])

    @cached_property
    def origin(self) -> Ints:
        return np.concatenate([np.zeros(self.supplied, dtype=np.int8), self.copies.origin])

    @property
    def first_asked(self) -> Mask:
        """The inputs that are the investigator's own questions, and no repeats."""
        return ~np.isin(self.origin, (Origin.REPEAT, Origin.OUTSIDE))

    @property
    def times(self) -> Ints | None:
        """Where the data's rows were counted, how many each input stands for. There are then no copies."""
        return None if self.table.counts is None else self.table.counts.times

    def count(self, which: Ints | Mask) -> int:
        """Count some inputs, each as often as it stands in the data. A figure of a norm that `counts` comes by this."""
        if self.times is not None:
            return int(self.times[which].sum())
        return int(np.count_nonzero(which)) if which.dtype == bool else len(which)

    def count_by(self, codes: Ints, span: int, which: Ints | Mask) -> Ints:
        """Count some inputs by code, given the code of each."""
        if self.times is None:
            return sizes_of(codes, span)
        return np.bincount(codes, self.times[which], span).astype(np.int64)

    @property
    def rows(self) -> int:
        """How many the data has."""
        return self.supplied if self.times is None else int(self.times.sum())

    def as_copies(self, indices: Ints) -> Copies:
        """Return some inputs, supplied rows or not, in the form in which they are asked."""
        own, rows = indices < self.supplied, self.table.frame
        parts = [Copies.of(indices[own], {}, Origin.SUPPLIED), self.copies.take(indices[~own] - self.supplied)]
        return Copies.join(parts, rows).take(np.argsort(np.argsort(~own, kind="stable")))

    def raw(self, name: str) -> Vector:
        """Return a column as it was supplied, or as the investigator changed it."""
        if name not in self._raw:
            self._raw[name] = self._spread(
                name, self._pool(name) if name in self.copies.changes else self.table.raw(name)
            )
        return self._raw[name]

    def column(self, name: str) -> Vector:
        """Return a column as the policy reads it."""
        if name not in self._columns:
            changed = name in self.copies.changes
            read = (
                self.table.reading.vector(name, self._pool(name), Place(self.table.name))
                if changed
                else self.table[name]
            )
            self._columns[name] = self._spread(name, read)
        return self._columns[name]

    def _pool(self, name: str) -> Vector:
        """A changed column's supplied cells, and after them the values that the copies draw on."""
        if name not in self._pools:
            self._pools[name] = to_arrow(stack([self.table.frame[name], self.copies.changes[name].pool]))
        return self._pools[name]

    def _spread(self, name: str, values: Vector) -> Vector:
        if name not in self.copies.changes:
            return v.coded(pa.array(self.source), values) if len(self.copies) else values
        places = np.concatenate([np.arange(self.supplied), self.copies.changes[name].places], dtype=np.int32)
        places[self.supplied :] += self.supplied
        return v.coded(pa.array(places), values)

    def distance(self, indices: Ints) -> Ints:
        """Count the columns in which each input differs from its supplied row."""
        distance = np.zeros(len(indices), dtype=np.int64)
        made_up = np.flatnonzero(self.origin[indices] == Origin.SYNTHETIC)
        for name in self.copies.changes if len(made_up) else ():
            codes = v.value_codes(self.column(name))[0]
            distance[made_up] += codes[indices[made_up]] != codes[self.source[indices[made_up]]]
        return distance

    def cell(self, index: int, name: str) -> object:
        if index < self.supplied or name not in self.copies.changes:
            place = self.source[index]
        else:
            place = self.supplied + int(self.copies.changes[name].places[index - self.supplied])
        changed = name in self.copies.changes
        cell = v.plain(self._pool(name).slice(place, 1) if changed else self.table.cell(int(place), name))
        # By way of its shortest decimal, so that a float32 0.7 reads as 0.7.
        return (cell.cast(pa.string()).cast(pa.float64()) if pa.types.is_float32(cell.type) else cell)[0].as_py()

    def frame(self, indices: Ints) -> pd.DataFrame:
        """Return whole inputs, in the order given."""
        own = indices < self.supplied
        rows = self.table.load(self.table.names).take(indices[own]).reset_index(drop=True)
        if own.all():
            return rows
        others = self.copies.take(indices[~own] - self.supplied).frame(self.table.names, self.table.frame)
        order = np.argsort(np.concatenate([np.flatnonzero(own), np.flatnonzero(~own)]))
        both = pd.concat([rows, others], ignore_index=True) if own.any() else others
        return both.take(order).reset_index(drop=True)
