"""The grounded extension, in time linear in the attacks once they are sorted. It settles any acyclic graph."""

from dataclasses import dataclass

import numpy as np

from voirdire.argumentation.framework import Framework
from voirdire.arrays import Ints, Mask, ranges

# With fewer attacks than this to follow, a step costs less in plain Python than in arrays.
_NARROW = 100


@dataclass(frozen=True, slots=True, eq=False)
class Labelling:
    step: Ints
    """When each argument was accepted, from 1; its defenders came earlier. 0 if it never was."""
    defeated: Mask

    @property
    def accepted(self) -> Mask:
        return self.step > 0

    @property
    def undecided(self) -> Mask:
        return np.asarray(~self.accepted & ~self.defeated)


def ground(framework: Framework) -> Labelling:
    """Accept what has no attacker left, defeat what that attacks, and repeat."""
    unattacked = ~framework.mask(framework.targets)
    labelling = Labelling(unattacked.astype(np.int64), framework.attacked_by(unattacked))
    if labelling.defeated.any() and (undecided := labelling.undecided).any():
        _Spread(framework.among(undecided), labelling).run(undecided)
    return labelling


class _Spread:
    def __init__(self, framework: Framework, labelling: Labelling) -> None:
        self.step, self.defeated, self.now = labelling.step, labelling.defeated, 1
        self.threats = np.bincount(framework.targets, minlength=framework.size)
        self.degrees = np.bincount(framework.attackers, minlength=framework.size)
        self.starts = np.cumsum(self.degrees) - self.degrees
        self.targets = np.sort(framework.attackers.astype(np.int64) << 32 | framework.targets) & 0xFFFFFFFF

    def run(self, undecided: Mask) -> None:
        front: Ints = np.flatnonzero(undecided & (self.threats == 0))
        while len(front):
            front = self._wide(front) if len(front) + self.degrees[front].sum() > _NARROW else self._narrow(front)

    def _attacked(self, arguments: Ints) -> Ints:
        return self.targets[ranges(self.starts[arguments], self.degrees[arguments])[1]]

    def _wide(self, front: Ints) -> Ints:
        self.now += 1
        self.step[front] = self.now
        hit = self._attacked(front)
        hit = distinct(hit[~self.defeated[hit]])
        self.defeated[hit] = True
        relieved = self._attacked(hit)
        np.subtract.at(self.threats, relieved, 1)
        return distinct(relieved[self.threats[relieved] == 0])

    def _narrow(self, first: Ints) -> Ints:
        """Follow a thin front, such as a long chain, until it ends or widens."""
        step, defeated, threats = self.step.data, self.defeated.data, self.threats.data
        starts, degrees, targets = self.starts.data, self.degrees.data, self.targets.data
        front = first.tolist()
        while 0 < len(front) <= _NARROW:
            self.now += 1
            freed = []
            for argument in front:
                step[argument] = self.now
                for hit in targets[starts[argument] : starts[argument] + degrees[argument]]:
                    if not defeated[hit]:
                        defeated[hit] = True
                        for relieved in targets[starts[hit] : starts[hit] + degrees[hit]]:
                            threats[relieved] -= 1
                            if not threats[relieved]:
                                freed.append(relieved)
            front = freed
        return np.array(front, dtype=np.int64)


def distinct(values: Ints) -> Ints:
    """`np.unique`, by sorting: its hash table is several times slower on integers."""
    values = np.sort(values)
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])
