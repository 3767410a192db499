"""Walk from members of one group to members of another, a column at a time. Each step is put to the model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from voirdire.arrays import Floats, Ints, scrambled
from voirdire.dialogue.inputs import Copies, Inputs, Origin
from voirdire.policy import vectors as v

BATCHES = 20
"""The walks fall into so many runs, whose spread gives the error of what all of them show."""


@dataclass(frozen=True, eq=False)
class Walks:
    """A walk takes one step for each column that the model is sent, and one for all that only the norm reads."""

    starts: Ints
    ends: Ints
    columns: tuple[str, ...]
    seed: int

    @cached_property
    def turns(self) -> Ints:
        """By walk, the step in which each column changes, and last the step for the rest.

        Every other walk goes in the opposite order, which evens out the luck of going first.
        """
        size, steps = len(self.starts), len(self.columns) + 1
        turns = scrambled(np.arange(size * steps), self.seed + 2).reshape(size, steps).argsort(axis=1)
        turns[1::2] = steps - 1 - turns[: size - size % 2 : 2]
        return np.asarray(turns)

    def rows(self, column: int) -> Ints:
        """Return the row that a column's cell comes from, at each stop of each walk."""
        changed = np.arange(len(self.columns) + 2) > self.turns[:, [column]]
        return np.where(changed, self.ends[:, None], self.starts[:, None]).ravel()

    def copies(self, inputs: Inputs) -> Copies:
        cells = {name: inputs.table.frame[name].take(self.rows(place)) for place, name in enumerate(self.columns)}
        return Copies.of(self.rows(-1), cells, Origin.MIXTURE)

    def are(self, inputs: Inputs, stops: Ints) -> bool:
        """Say whether some saved inputs are these walks."""
        if not np.array_equal(inputs.source[stops], self.rows(-1)):
            return False
        for place, name in enumerate(self.columns):
            codes = v.value_codes(inputs.column(name).take(np.append(stops, self.rows(place))))[0]
            if not np.array_equal(codes[: len(stops)], codes[len(stops) :]):
                return False
        return True


def draw(rows: Ints, weights: Floats, values: Floats | None, size: int, seed: int) -> Ints:
    """Draw rows by their weights, and evenly over their values, so that each batch has nearly the group's mean."""
    rows = rows[scrambled(rows, seed)]
    rows = rows if values is None else rows[np.argsort(values[rows], kind="stable")]
    running, places = np.cumsum(weights[rows]), np.arange(size)
    drawn = rows[np.searchsorted(running, (places + 0.5) / size * running[-1])]
    shuffled = scrambled(places + seed % 2 * size, seed)
    return np.asarray(drawn[shuffled[np.argsort(shuffled % BATCHES, kind="stable")]])
