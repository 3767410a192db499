"""CTL by labelling (Clarke, Emerson and Sistla 1986), in time linear in the space.

Where the space is not complete, each formula has two sets: the states where it surely holds, and those where it may.
A set is a byte for each state.
"""

from functools import reduce
from itertools import compress
from operator import and_, or_

from voirdire.temporal.formulae import TRUE, Formula, negation
from voirdire.temporal.spaces import Answer, StateSpace, shortest_path

_FLIP = bytes.maketrans(b"\0\1", b"\1\0")
_Path = tuple[list[int], int | None]


def check_ctl(space: StateSpace, formula: Formula, *, explain: bool = True) -> Answer:
    """Judge a formula on the states found so far. It holds if it does in every initial state."""
    labelling, core = _Labelling(space), _core(formula)
    possible = labelling.where(core, sure=False)
    failing = [number for number in space.initial if not possible[number]]
    if not failing and not all(labelling.where(core, sure=True)[: len(space.initial)]):
        return Answer(None)
    run = None
    if explain and space.initial:
        path, loop = labelling.evidence(core, failing[0] if failing else 0, truth=not failing)
        run = space.run(path, loop) if failing or len(path) > 1 else None
    return Answer(not failing, run, [space.states[number] for number in failing])


def _core(formula: Formula) -> Formula:
    """Rewrite with `not`, `and`, `or`, `EX`, `EU` and `EG` alone."""
    if formula.operator not in ("A", "E"):
        parts = tuple(map(_core, formula.parts))
        if formula.operator == "implies":
            return Formula("or", (negation(parts[0]), parts[1]))
        return Formula(formula.operator, parts, formula.atom)
    operator, parts = formula.parts[0].operator, tuple(map(_core, formula.parts[0].parts))
    if formula.operator == "E":
        return _exists(operator, parts)
    dual = {"X": "X", "F": "G", "G": "F", "U": "R", "R": "U"}[operator]
    return negation(_exists(dual, tuple(map(negation, parts))))


def _exists(operator: str, parts: tuple[Formula, ...]) -> Formula:
    if operator == "F":
        return Formula("EU", (TRUE, *parts))
    if operator == "R":
        return Formula("or", (Formula("EU", (parts[1], Formula("and", parts))), Formula("EG", parts[1:])))
    return Formula("E" + operator, parts)


class _Labelling:
    def __init__(self, space: StateSpace) -> None:
        self._space, self._size = space, len(space.states)
        self._frontier = [] if space.complete else [n for n, targets in enumerate(space.edges) if targets is None]
        # By identity, since parts are shared and hashing would visit them once for each sharing.
        self._known: dict[tuple[int, bool], bytes] = {}

    def where(self, formula: Formula, *, sure: bool) -> bytes:
        key = (id(formula), sure or not self._frontier)
        if key not in self._known:
            self._space.tick()
            self._known[key] = self._label(formula, sure)
        return self._known[key]

    def _label(self, formula: Formula, sure: bool) -> bytes:
        if formula.operator == "atom":
            return self._space.labels(formula.atom)
        if formula.operator == "not":
            return self.where(formula.parts[0], sure=not sure).translate(_FLIP)
        parts = [self.where(part, sure=sure) for part in formula.parts]
        if formula.operator in ("and", "or"):
            join, unit = (and_, b"\1") if formula.operator == "and" else (or_, b"\0")
            joined: int = reduce(join, map(int.from_bytes, parts), int.from_bytes(unit * self._size))
            return joined.to_bytes(self._size)
        # Anything may follow a state that was not expanded.
        hopeful = [] if sure else self._frontier
        if formula.operator == "EX":
            return self._next(parts[0], hopeful)
        if formula.operator == "EU":
            return self._until(parts[0], parts[1], hopeful)
        return self._globally(parts[0], hopeful)

    def _members(self, labels: bytes | bytearray) -> list[int]:
        return list(compress(range(self._size), labels))

    def _next(self, then: bytes, hopeful: list[int]) -> bytes:
        found, before = bytearray(self._size), self._space.predecessors()
        for number in (*hopeful, *(source for target in self._members(then) for source in before[target])):
            found[number] = 1
        return bytes(found)

    def _until(self, meanwhile: bytes, goal: bytes, hopeful: list[int]) -> bytes:
        found = bytearray(goal)
        for number in hopeful:
            found[number] |= meanwhile[number]
        waiting = self._members(found)
        before = self._space.predecessors() if waiting else []
        while waiting:
            for source in before[waiting.pop()]:
                if not found[source] and meanwhile[source]:
                    found[source] = 1
                    waiting.append(source)
        return bytes(found)

    def _globally(self, always: bytes, hopeful: list[int]) -> bytes:
        """Peel off the states that have no successor left inside."""
        found, before, members = bytearray(always), self._space.predecessors(), self._members(always)
        onward = [0] * self._size
        for number in hopeful:
            onward[number] = 1
        for target in members:
            for source in before[target]:
                onward[source] += 1
        waiting = [number for number in members if not onward[number]]
        while waiting:
            target = waiting.pop()
            found[target] = 0
            for source in before[target]:
                onward[source] -= 1
                if not onward[source] and always[source]:
                    waiting.append(source)
        return bytes(found)

    def evidence(self, formula: Formula, start: int, *, truth: bool) -> _Path:
        """Return as much of the reason for a formula's truth value as one path can show."""
        operator, parts = formula.operator, formula.parts
        if operator == "not":
            return self.evidence(parts[0], start, truth=not truth)
        if operator in ("and", "or"):
            for part in reversed(parts):
                if self.where(part, sure=truth)[start] == truth:
                    path, loop = self.evidence(part, start, truth=truth)
                    if len(path) > 1:
                        return path, loop
        if not truth or operator not in ("EX", "EU", "EG"):
            return [start], None
        inside, goal = self.where(formula, sure=True), self.where(parts[-1], sure=True)
        if operator == "EG":
            return self._lasso(start, inside)
        if operator == "EX":
            path = [start, self._inside(start, goal)[0]]
        else:
            path = shortest_path([start], lambda number: self._inside(number, inside), goal.__getitem__)
        rest, loop = self.evidence(parts[-1], path.pop(), truth=True)
        return path + rest, None if loop is None else len(path) + loop

    def _inside(self, number: int, labels: bytes) -> list[int]:
        return [target for target in self._space.edges[number] or () if labels[target]]

    def _lasso(self, start: int, inside: bytes) -> _Path:
        positions: dict[int, int] = {}
        number = start
        while number not in positions:
            positions[number] = len(positions)
            targets = self._inside(number, inside)
            number = next((target for target in targets if target in positions), targets[0])
        return [*positions, number], positions[number]
