"""Comparisons of numbers, as sets.

A linear comparison is built bit by bit, so a wide range costs little. Products of variables, and quotients, are
worked out value by value, in floating point as in MCMAS.
"""

import math
import operator
from collections import Counter
from collections.abc import Callable, Mapping

from voirdire.formal.deadlines import Exhausted
from voirdire.formal.ispl.model import Expression, Operation, Variable
from voirdire.formal.ispl.space import Set, Space
from voirdire.limits import ISPL_PRODUCTS

COMPARE: dict[str, Callable[[float, float], bool]] = {
    "=": operator.eq, "<>": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip

_Sum = dict[int, int]
"""The weight of each bit, with the constant under `_ONE`."""
_ONE = -1


def compare(space: Space, relation: str, left: Expression, right: Expression, *, after: bool = False) -> Set:
    """Return where a comparison holds. With `after`, the left side is a variable in the next state."""
    bits = space.next_bits if after else space.bits
    first, second = _linear(left, bits), _linear(right, space.bits)
    if first is not None and second is not None:
        return _against_zero(space, relation, _add([first, _scale(second, -1)]))
    others = _cases(space, right)
    if first is not None and relation == "=":
        whole = {int(value): case for value, case in others.items() if value.is_integer()}
        return space.any_of(case & _against_zero(space, "=", _add([first, {_ONE: -n}])) for n, case in whole.items())
    pairs = _combine(space, lambda a, b: float(COMPARE[relation](a, b)), _cases(space, left), others)
    return pairs.get(1.0, space.false)


def _linear(expression: Expression, bits: Mapping[Variable, list[int]]) -> _Sum | None:
    if isinstance(expression, Variable):
        weights = {bit: 1 << place for place, bit in enumerate(reversed(bits[expression]))}
        return {_ONE: int(expression.values[0]), **weights}
    if not isinstance(expression, Operation):
        return {_ONE: int(expression)}
    terms = [term for operand in expression.operands if (term := _linear(operand, bits)) is not None]
    if len(terms) < len(expression.operands) or expression.operator == "/":
        return None
    if expression.operator == "*":
        *constants, last = sorted(terms, key=len)
        return None if len(constants[-1]) > 1 else _scale(last, math.prod(term[_ONE] for term in constants))
    return _add(terms) if expression.operator == "+" else _scale(terms[0], -1)


def _add(terms: list[_Sum]) -> _Sum:
    total: Counter[int] = Counter()
    for term in terms:
        for bit, weight in term.items():
            total[bit] += weight
    return total


def _scale(term: _Sum, factor: int) -> _Sum:
    return {bit: weight * factor for bit, weight in term.items()}


def _against_zero(space: Space, relation: str, total: _Sum) -> Set:
    """Go down the bits with each partial sum that the rest can still bring to zero, and then build upwards."""
    bits = sorted(bit for bit, weight in total.items() if bit != _ONE and weight)
    least = sum(min(total[bit], 0) for bit in bits)
    most = sum(max(total[bit], 0) for bit in bits)
    layers, sums = [], {total[_ONE]}
    for bit in bits:
        space.tick()
        sums = {partial for partial in sums if -most <= partial <= -least}
        layers.append((bit, sums, most))
        least, most = least - min(total[bit], 0), most - max(total[bit], 0)
        sums = sums | {partial + total[bit] for partial in sums}
        if len(sums) > space.most_nodes // 10:
            raise Exhausted("a comparison of wide integers needs too many nodes")
    below, zero, above = (space.true if COMPARE[relation](sign, 0) else space.false for sign in (-1, 0, 1))
    built, most = {0: zero}, 0

    def rest(partial: int) -> Set:
        return built.get(partial) or (below if partial < -most else above)

    for bit, sums, reach in reversed(layers):
        test = space.manager.var(bit)
        built, most = {partial: test.ite(rest(partial + total[bit]), rest(partial)) for partial in sums}, reach
    return rest(total[_ONE])


def _cases(space: Space, expression: Expression) -> dict[float, Set]:
    """Return where an expression has each of its values."""
    if isinstance(expression, Variable):
        _afford(len(expression.values))
        return {float(value): space.where({expression: value}) for value in expression.values}
    if not isinstance(expression, Operation):
        return {float(expression): space.true}
    cases, *others = (_cases(space, operand) for operand in expression.operands)
    if expression.operator == "-":
        return {-value: case for value, case in cases.items()}
    for other in others:
        cases = _combine(space, {"+": _plus, "*": _times, "/": _over}[expression.operator], cases, other)
    return cases


def _combine(
    space: Space, apply: Callable[[float, float], float], left: dict[float, Set], right: dict[float, Set]
) -> dict[float, Set]:
    _afford(len(left) * len(right))
    cases: dict[float, Set] = {}
    for first, first_case in left.items():
        space.tick()
        for second, second_case in right.items():
            if (case := first_case & second_case).satisfiable():
                value = apply(first, second)
                cases[value] = cases.get(value, space.false) | case
    return cases


def _afford(pairs: int) -> None:
    if pairs > ISPL_PRODUCTS.most:
        raise Exhausted(f"the model is past {ISPL_PRODUCTS}")


def _plus(first: float, second: float) -> float:
    return 0.0 if first == -second else first + second


def _times(first: float, second: float) -> float:
    return first * second if first and second else 0.0


def _over(first: float, second: float) -> float:
    return first / second if second else first and math.copysign(math.inf, first)
