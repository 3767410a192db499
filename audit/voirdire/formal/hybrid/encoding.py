"""A network as formulas of linear real arithmetic, in SMT-LIB. Names are made from positions, never from users' text.

A state's symbols share a tag: `x3_TAG` is the value of the fourth variable, and `l2b0_TAG` the lowest bit of the third
automaton's location.
"""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

from voirdire.formal.hybrid.linear import ONE, PRIME, All, At, Condition, Constraint, Some, primed_in
from voirdire.formal.hybrid.network import Edge, Network, Where

Symbols = list[tuple[str, str]]
"""Names, each with its sort."""


def both(parts: Iterable[str]) -> str:
    return f"(and true {' '.join(parts)})"


def either(parts: Iterable[str]) -> str:
    return f"(or false {' '.join(parts)})"


def number(value: Fraction | int) -> str:
    size = f"{abs(value.numerator)}.0"
    size = size if value.denominator == 1 else f"(/ {size} {value.denominator}.0)"
    return f"(- {size})" if value < 0 else size


def declare(symbols: Symbols) -> str:
    return "".join(f"(declare-const {name} {sort})" for name, sort in symbols)


class Encoding:
    def __init__(self, network: Network) -> None:
        self.network = network
        self._positions = {name: position for position, name in enumerate(network.variables)}
        self._widths = [(len(automaton.locations) - 1).bit_length() for automaton in network.automata]

    def value(self, name: str, tag: str) -> str:
        return f"x{self._positions[name]}_{tag}"

    def values(self, tag: str) -> Symbols:
        return [(self.value(name, tag), "Real") for name in self.network.variables]

    def bits(self, automaton: int, tag: str) -> list[str]:
        return [f"l{automaton}b{bit}_{tag}" for bit in range(self._widths[automaton])]

    def state(self, tag: str) -> Symbols:
        bits = [(bit, "Bool") for automaton in range(len(self._widths)) for bit in self.bits(automaton, tag)]
        return bits + self.values(tag)

    def choices(self, tag: str) -> Symbols:
        """The symbols that `jump` needs besides its two states."""
        return [(f"e{automaton}_{tag}", "Real") for automaton in range(len(self._widths))]

    def condition(self, condition: Condition, at: str, values: str) -> str:
        match condition:
            case All(parts):
                return both(self.condition(part, at, values) for part in parts)
            case Some(parts):
                return either(self.condition(part, at, values) for part in parts)
            case At(automaton, locations):
                return either(self._at(automaton, index, at) for index in sorted(locations))
        return self.constraints([condition], values)

    def constraints(self, constraints: Iterable[Constraint], values: str, new: str = "") -> str:
        def term(name: str) -> str:
            return self.value(name[:-1], new) if name.endswith(PRIME) else self.value(name, values)

        return both(_linear(each, term) for each in constraints)

    def invariants(self, at: str, values: str) -> str:
        return both(
            f"(=> {self._at(position, index, at)} {self.constraints(location.invariant, values)})"
            for position, automaton in enumerate(self.network.automata)
            for index, location in enumerate(automaton.locations)
            if location.invariant
        )

    def start(self, tag: str) -> str:
        real = (self.network.at(n, range(len(each.locations))) for n, each in enumerate(self.network.automata))
        return both([self.condition(All((self.network.initial, *real)), tag, tag), self.invariants(tag, tag)])

    def wait(self, at: str, later: str, delay: str) -> str:
        """From the state `at`, waiting for `delay` may lead to the values `later`."""
        flows: list[str] = []
        naming: dict[str, list[str]] = {name: [] for name in self.network.variables if name in self.network.steady}
        for position, automaton in enumerate(self.network.automata):
            for index, location in enumerate(automaton.locations):
                if location.flow:
                    here = self._at(position, index, at)
                    flows.append(f"(=> {here} {self._rates(location.flow, at, later, delay)})")
                    for name in primed_in(location.flow) & naming.keys():
                        naming[name].append(here)
        flows += [either([*places, self.same([name], at, later)]) for name, places in naming.items()]
        return both([self._delay(both(flows), at, later, delay), self.invariants(at, later)])

    def wait_in(self, where: Where, values: str, later: str, delay: str) -> str:
        rates = self._rates(self.network.flow(where), values, later, delay)
        return both([self._delay(rates, values, later, delay), self.constraints(self.network.invariant(where), later)])

    def jump(self, at: str, values: str, new: str) -> str:
        """From the locations `at` with `values`, some move leads to the state `new`."""
        events = []
        for position, automaton in enumerate(self.network.automata):
            alone = (edge for edge in automaton.edges if len(self.network.sharing.get(edge.label, ())) < 2)
            events += [self._event({position: [edge]}, at, values, new) for edge in alone]
        for label, sharing in self.network.sharing.items():
            if len(sharing) > 1:
                offers = {n: [edge for edge in self.network.automata[n].edges if edge.label == label] for n in sharing}
                events.append(self._event(offers, at, values, new))
        return both([either(events), self.invariants(new, new)])

    def same(self, names: Iterable[str], old: str, new: str) -> str:
        return both(f"(= {self.value(name, old)} {self.value(name, new)})" for name in names)

    def _event(self, offers: dict[int, list[Edge]], at: str, values: str, new: str) -> str:
        parts: list[str] = []
        writers: dict[str, list[str]] = {name: [] for name in self.network.variables}
        for position in range(len(self._widths)):
            if position not in offers:
                pairs = zip(self.bits(position, at), self.bits(position, new), strict=True)
                parts += [f"(= {old} {fresh})" for old, fresh in pairs]
                continue
            edges, taken = offers[position], []
            uniform = len({primed_in(edge.reset) for edge in edges}) == 1
            for index, edge in enumerate(edges):
                chosen = "true" if uniform else f"(= e{position}_{new} {index}.0)"
                ends = self._at(position, edge.source, at), self._at(position, edge.target, new)
                effect = self.condition(edge.guard, at, values), self.constraints(edge.reset, values, new)
                taken.append(both([chosen, *ends, *effect]))
                for name in primed_in(edge.reset):
                    writers[name].append(chosen)
            parts.append(either(taken))
        parts += [either([*chosen, self.same([name], values, new)]) for name, chosen in writers.items()]
        return both(parts)

    def _at(self, automaton: int, index: int, tag: str) -> str:
        return both(bit if index >> n & 1 else f"(not {bit})" for n, bit in enumerate(self.bits(automaton, tag)))

    def _rates(self, flow: Sequence[Constraint], old: str, new: str, delay: str) -> str:
        """Rates lie in a convex set, so any way of waiting ends where some constant rate would."""

        def change(name: str) -> str:
            return delay if name == ONE else f"(- {self.value(name[:-1], new)} {self.value(name[:-1], old)})"

        return both(_linear(Constraint((*each.terms, (ONE, each.constant)), 0, each.relation), change) for each in flow)

    def _delay(self, rates: str, old: str, new: str, delay: str) -> str:
        still = f"(and (= {delay} 0.0) {self.same(self.network.variables, old, new)})"
        return f"(or {still} (and (> {delay} 0.0) {rates}))"


def _linear(constraint: Constraint, term: Callable[[str], str]) -> str:
    total = " ".join(f"(* {number(factor)} {term(name)})" for name, factor in constraint.terms)
    return f"({constraint.relation.replace('==', '=')} (+ 0.0 {total}) {number(-constraint.constant)})"
