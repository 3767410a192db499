"""The transition relation, kept as clusters, with each variable quantified as soon as no later cluster reads it.

After Burch, Clarke and Long, "Symbolic model checking with partitioned transition relations" (1991).
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from voirdire.formal.ispl.model import Variable
from voirdire.formal.ispl.space import AND, Set, Space

_CLUSTER_NODES = 5_000
_TRIED_NODES = 50_000
_CONFINED_NODES = 300_000


@dataclass(frozen=True, slots=True, eq=False)
class Part:
    """One conjunct of the relation."""

    moves: Set
    reads: frozenset[Variable]
    """The variables and actions that it may depend on."""
    writes: frozenset[Variable] = frozenset()
    """The variables whose next values it fixes."""


class Relation:
    """Moves from state to state. The `hidden` actions are quantified away, and any others stay in the results."""

    def __init__(self, space: Space, parts: Sequence[Part], hidden: Collection[Variable]) -> None:
        self.space, self.parts, self.hidden = space, parts, frozenset(hidden)
        self._forwards: list[tuple[Set, Set]] = []
        self._backwards: list[tuple[Set, Set]] = []
        read_later: set[Variable] = set()
        changing = frozenset(space.changing)
        for part in reversed(parts):
            last_read = part.reads - read_later
            read_later |= part.reads
            actions = space.bits_of(last_read & self.hidden)
            self._forwards.insert(0, (part.moves, space.cube(actions + space.bits_of(last_read & changing))))
            self._backwards.insert(0, (part.moves, space.cube(actions + space.bits_of(part.writes, after=True))))

    @classmethod
    def clustered(cls, space: Space, parts: Iterable[Part], hidden: Collection[Variable]) -> "Relation":
        """Merge neighbouring parts, round after round, while the results stay small."""
        row = sorted(parts, key=lambda part: max(space.bits_of(part.writes or part.reads), default=0))
        # Protocols come first, since they rule out most joint actions.
        row.sort(key=lambda part: bool(part.writes))
        merger = _Merger(space, row, hidden)
        sizes = {part: part.moves.node_count() for part in row}
        refused: set[tuple[Part, Part]] = set()
        while untried := [i for i in range(len(row) - 1) if (row[i], row[i + 1]) not in refused]:
            index = min(untried, key=lambda i: sizes[row[i]] + sizes[row[i + 1]])
            first, second = row[index : index + 2]
            if min(sizes[first], sizes[second]) <= _TRIED_NODES:
                merged = merger.merge(first, second)
                if (size := merged.moves.node_count()) <= max(_CLUSTER_NODES, sizes[first] + sizes[second]):
                    merger.keep(first, second)
                    row[index : index + 2], sizes[merged] = [merged], size
                    continue
            refused.add((first, second))
        return cls(space, row, hidden)

    def confined(self, states: Set) -> "Relation":
        """Return the moves from some states only, in as few clusters as will fit. Going back is far quicker so."""
        first, rest = Part(states, frozenset(self.space.variables)), list(self.parts)
        merger = _Merger(self.space, [first, *rest], self.hidden)
        while rest and (merged := merger.merge(first, rest[0])).moves.node_count() <= _CONFINED_NODES:
            merger.keep(first, rest.pop(0))
            first = merged
        return Relation(self.space, [first, *rest], self.hidden)

    def after(self, states: Set) -> Set:
        return self._through(states, self._forwards).substitute(self.space.to_present)

    def before(self, states: Set, among: Set | None = None) -> Set:
        """Return the states with a move into `states`. Pass `among` if it is small, and only those are wanted."""
        targets = states.substitute(self.space.to_next)
        return self._through(targets if among is None else targets & among, self._backwards)

    def _through(self, product: Set, schedule: list[tuple[Set, Set]]) -> Set:
        for moves, finished in schedule:
            self.space.tick()
            product = product.apply_exists(AND, moves, finished)
        return product


class _Merger:
    """Joins parts, and drops the hidden actions that no other part reads."""

    def __init__(self, space: Space, parts: Sequence[Part], hidden: Collection[Variable]) -> None:
        self.space, self.hidden = space, frozenset(hidden)
        self.readers = Counter(action for part in parts for action in part.reads & self.hidden)

    def merge(self, first: Part, second: Part) -> Part:
        self.space.tick()
        reads = first.reads | second.reads
        private = {a for a in reads & self.hidden if self.readers[a] == (a in first.reads) + (a in second.reads)}
        moves = first.moves.apply_exists(AND, second.moves, self.space.cube(self.space.bits_of(private)))
        return Part(moves, reads - private, first.writes | second.writes)

    def keep(self, first: Part, second: Part) -> None:
        self.readers.subtract(first.reads & second.reads & self.hidden)
