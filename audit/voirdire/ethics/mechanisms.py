"""HERA's formulas, which are parsed and never run, and but-for causation over them.

After Lindner, Bentzen and Nebel, "The HERA approach to morally competent robots" (2017).
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, reduce
from operator import and_, or_

from lark import Lark, Token, Tree, UnexpectedInput

from voirdire import limits
from voirdire.errors import InputError, Place
from voirdire.ethics.dilemma import Fact, Outcome

_GRAMMAR = r"""
    ?formula: NAME | QUOTED
        | "Not" "(" formula ")" -> not
        | "And" "(" formula ("," formula)+ ")" -> and
        | "Or" "(" formula ("," formula)+ ")" -> or
    NAME: /[^\s(),'"]+/
    QUOTED: /'[^']*'|"[^"]*"/
    %ignore /\s+/
"""


@dataclass(frozen=True, slots=True)
class Formula:
    operator: str
    """`not`, `and`, `or`, or `name`."""
    operands: tuple["Formula", ...] = ()
    name: str = ""
    offset: int = 0

    def names(self) -> Iterator["Formula"]:
        if self.operator == "name":
            yield self
        for operand in self.operands:
            yield from operand.names()

    def truth(self, values: Mapping[str, int]) -> int:
        """Evaluate in many worlds at once: each bit of an integer is a world."""
        if self.operator == "name":
            return values[self.name]
        truths = [operand.truth(values) for operand in self.operands]
        return ~truths[0] if self.operator == "not" else reduce(and_ if self.operator == "and" else or_, truths)

    def as_fact(self) -> Fact | None:
        if self.operator == "not" and (inner := self.operands[0].as_fact()) is not None:
            return Fact(inner.name, not inner.holds)
        return Fact(self.name) if self.operator == "name" else None


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="formula", parser="lalr")


def parse_formula(text: str, locate: Callable[[int], Place]) -> Formula:
    def build(node: Tree[Token] | Token, depth: int) -> Formula:
        limits.MECHANISM_DEPTH.check(depth, locate(0))
        if isinstance(node, Token):
            name = node[1:-1] if node.type == "QUOTED" else str(node)
            return Formula("name", name=name, offset=node.start_pos or 0)
        return Formula(str(node.data), tuple(build(child, depth + 1) for child in node.children))

    try:
        return build(_parser().parse(text), 1)
    except UnexpectedInput as error:
        hint = "a formula is a name, Not(x), And(x, y) or Or(x, y); a name with spaces needs quotes"
        place = locate(max(error.pos_in_stream or 0, 0))
        raise InputError(place.error("syntax", "this formula does not parse", hint)) from None


def outcome_of(action: str, given: Mapping[str, bool], mechanisms: Mapping[str, Formula]) -> Outcome:
    """Work out what follows from `given`, where the action is done. Each mechanism must come after those it reads."""
    actual = {name: -int(value) for name, value in given.items()}
    for name, mechanism in mechanisms.items():
        actual[name] = mechanism.truth(actual)
    # In world number n, the nth of the causes is forced to the opposite of its actual value.
    causes = [action, *mechanisms]
    values = {**actual, action: actual[action] ^ 1}
    for world, (name, mechanism) in enumerate(mechanisms.items(), 1):
        values[name] = mechanism.truth(values) ^ (1 << world)
    facts = {name: Fact(name, bool(actual[name])) for name in causes}
    changed = [(facts[name], values[name] ^ actual[name]) for name in causes]
    effects = {
        facts[cause]: frozenset(fact for fact, worlds in changed if worlds >> world & 1)
        for world, cause in enumerate(causes)
    }
    return Outcome(tuple(facts[name] for name in mechanisms), effects)
