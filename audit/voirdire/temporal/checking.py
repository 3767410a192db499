"""Check a formula of either logic, and tell whether one that holds was put to the test."""

from collections.abc import Iterator

from voirdire.temporal.ctl import check_ctl
from voirdire.temporal.formulae import FALSE, Formula, is_branching, is_linear, negation
from voirdire.temporal.ltl import check_ltl
from voirdire.temporal.spaces import Answer, StateSpace


def check(space: StateSpace, formula: Formula, *, explain: bool = True, grow: bool = True) -> Answer:
    """Judge a CTL or LTL formula. With `grow`, the space is explored as far as the formula needs."""
    if is_linear(formula) and (grow or not is_branching(formula)):
        return check_ltl(space, formula.parts[0] if formula.operator == "A" else formula, explain=explain, grow=grow)
    assert is_branching(formula)
    if grow:
        space.build()
    return check_ctl(space, formula, explain=explain)


def idle_premises(space: StateSpace, formula: Formula, *, grow: bool = True) -> list[tuple[Formula, bool | None]]:
    """For each implication that a true formula asserts, return its premise and whether that is idle.

    A premise is idle if the formula would hold even with `false` as the conclusion (Beer and others 2001).
    `~p || q` and `~(p & ~q)` count as implications. None stands for a question that was not settled.
    """
    if formula.operator == "and":
        return [premise for part in formula.parts for premise in idle_premises(space, part, grow=grow)]
    return [
        (premise, check(space, harder, explain=False, grow=grow).holds) for premise, harder in _harder(formula, True)
    ]


def _harder(formula: Formula, positive: bool) -> Iterator[tuple[Formula, Formula]]:
    """Yield each premise, with the formula in which that premise's conclusion is false."""
    operator, parts = formula.operator, formula.parts
    places = range(len(parts))
    if operator == "implies":
        if not positive:
            return
        yield parts[0], Formula("implies", (parts[0], FALSE))
        places = range(1, 2)
    elif operator == ("or" if positive else "and"):
        guards = tuple(part for part in parts if (part.operator == "not") == positive)
        if 0 < len(guards) < len(parts):
            premises = tuple(map(negation, guards)) if positive else guards
            text = " & ".join(premise.text for premise in premises)
            yield Formula("and", premises, text=text), Formula(operator, guards)
    for place in places:
        for premise, harder in _harder(parts[place], positive != (operator == "not")):
            yield premise, Formula(operator, (*parts[:place], harder, *parts[place + 1 :]))
