"""An argumentation framework (Dung 1995) as arrays, and a question about its extensions."""

from dataclasses import dataclass, field

import numpy as np

from voirdire.arrays import Ints, Mask

NOBODY: Ints = np.zeros(0, dtype=np.int64)


@dataclass(frozen=True, slots=True, eq=False)
class Framework:
    """Arguments 0 to `size` - 1, where `attackers[i]` attacks `targets[i]`. An attack may be listed twice."""

    size: int
    attackers: Ints
    targets: Ints

    def mask(self, arguments: Ints) -> Mask:
        chosen = np.zeros(self.size, dtype=bool)
        chosen[arguments] = True
        return chosen

    def attacked_by(self, members: Mask) -> Mask:
        return self.mask(self.targets.compress(members[self.attackers]))

    def attackers_of(self, argument: int) -> Ints:
        return np.unique(self.attackers[self.targets == argument])

    def keeping(self, attacks: Mask) -> "Framework":
        """Drop some attacks, and keep the numbering."""
        if attacks.all():
            return self
        kept = np.flatnonzero(attacks)
        return Framework(self.size, self.attackers[kept], self.targets[kept])

    def among(self, members: Mask) -> "Framework":
        """Keep the attacks among some arguments, and the numbering."""
        return self.keeping(members[self.attackers] & members[self.targets])

    def restrict(self, members: Mask) -> "Framework":
        """Keep some arguments, and number them from 0."""
        inner, position = self.among(members), np.cumsum(members) - 1
        return Framework(int(np.count_nonzero(members)), position[inner.attackers], position[inner.targets])

    def components(self) -> Ints:
        """For each argument, the least one that a chain of attacks, in either direction, joins it to."""
        root, a, b = np.arange(self.size), self.attackers, self.targets
        while len(a):
            np.minimum.at(root, np.maximum(a, b), np.minimum(a, b))
            while not np.array_equal(higher := root[root], root):
                root = higher
            a, b = root[a], root[b]
            a, b = a[a != b], b[a != b]
        return root


@dataclass(frozen=True, slots=True, eq=False)
class Question:
    """Is there an extension that holds one of `any_of`, holds none of `none_of` and attacks all of `attacking`?"""

    any_of: Ints | None = None
    none_of: Ints = field(default_factory=lambda: NOBODY)
    attacking: Ints = field(default_factory=lambda: NOBODY)

    @property
    def empty(self) -> bool:
        return self.any_of is None and not len(self.none_of) and not len(self.attacking)

    def fits(self, framework: Framework, members: Mask) -> bool:
        if members[self.none_of].any() or (self.any_of is not None and not members[self.any_of].any()):
            return False
        return not len(self.attacking) or bool(framework.attacked_by(members)[self.attacking].all())

    def restrict(self, members: Mask) -> "Question":
        """Keep what is asked of some arguments, numbered as `Framework.restrict` numbers them."""
        position = np.cumsum(members) - 1

        def inner(arguments: Ints) -> Ints:
            return position[arguments[members[arguments]]]

        return Question(None if self.any_of is None else inner(self.any_of), inner(self.none_of), inner(self.attacking))
