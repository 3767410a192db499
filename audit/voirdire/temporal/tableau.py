"""An LTL formula as a generalised Büchi automaton, built only as far as the states that it meets require.

A state of the automaton is a set of duties: subformulae that the rest of the run must satisfy. Reading a state of the
system settles the atoms, and leaves some ways on. Each way has its duties for the next state, and the eventualities
that it put off. A run is accepted if no eventuality is put off for ever (Couvreur 1999). Sets are bit masks.
"""

from collections.abc import Callable, Iterable

from voirdire.temporal.formulae import FALSE, TRUE, Formula, atoms

Way = tuple[int, int]
"""The next duties, and the eventualities put off."""

_DUAL = {"and": "or", "or": "and", "X": "X", "U": "R", "R": "U"}


class Tableau:
    def __init__(self, formula: Formula, tick: Callable[[], None]) -> None:
        self.atoms = atoms(formula)
        self._positions = {meaning: position for position, meaning in enumerate(self.atoms)}
        self._tick = tick
        self._numbers: dict[tuple[str, tuple[int, ...]], int] = {}
        self.start = 1 << self._number(formula, True)
        self._nodes = list(self._numbers)
        self._ways: dict[tuple[int, bytes], list[Way]] = {}

    def _number(self, formula: Formula, positive: bool) -> int:
        """Number a formula in negation normal form."""
        operator, parts = formula.operator, formula.parts
        if operator == "not":
            return self._number(parts[0], not positive)
        if operator == "implies":
            operator, parts = "or", (Formula("not", parts[:1]), parts[1])
        elif operator in ("F", "G"):
            operator, parts = ("U", (TRUE, *parts)) if operator == "F" else ("R", (FALSE, *parts))
        node: tuple[str, tuple[int, ...]]
        if operator == "atom":
            node = ("atom", (self._positions[formula.atom], positive))
        else:
            node = (operator if positive else _DUAL[operator], tuple([self._number(part, positive) for part in parts]))
        return self._numbers.setdefault(node, len(self._numbers))

    def ways(self, duties: int, truths: bytes) -> list[Way]:
        """Return the ways to meet some duties in a state where each atom has the given truth value."""
        if (ways := self._ways.get((duties, truths))) is None:
            known: dict[int, list[Way]] = {}
            numbers = [number for number in range(duties.bit_length()) if duties >> number & 1]
            ways = self._ways[duties, truths] = self._all([self._unfold(number, truths, known) for number in numbers])
        return ways

    def _unfold(self, number: int, truths: bytes, known: dict[int, list[Way]]) -> list[Way]:
        if number in known:
            return known[number]
        operator, parts = self._nodes[number]
        if operator == "atom":
            return [(0, 0)] if truths[parts[0]] == parts[1] else []
        if operator == "X":
            return [(1 << parts[0], 0)]
        each, itself = [self._unfold(part, truths, known) for part in parts], 1 << number
        if operator == "and":
            ways = self._all(each)
        elif operator == "or":
            ways = self._easiest(way for ways in each for way in ways)
        elif operator == "U":
            ways = self._easiest([*each[1], *self._all([each[0], [(itself, itself)]])])
        else:
            ways = self._all([each[1], [*each[0], (itself, 0)]])
        known[number] = ways
        return ways

    def _all(self, each: list[list[Way]]) -> list[Way]:
        ways = [(0, 0)]
        for others in sorted(each, key=len):
            ways = self._easiest((duties | more, late | later) for duties, late in ways for more, later in others)
        return ways

    def _easiest(self, ways: Iterable[Way]) -> list[Way]:
        """Drop each way that asks all that another does."""
        kept: list[Way] = []
        for duties, late in sorted(set(ways)):
            self._tick()
            if not any(duties & fewer == fewer and late & sooner == sooner for fewer, sooner in kept):
                kept.append((duties, late))
        return kept
