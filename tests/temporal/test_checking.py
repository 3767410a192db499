from itertools import pairwise
from random import Random

import pytest

from tests.reference.temporal import ctl_states, ltl_holds, true_on_lasso
from tests.support import seeds
from voirdire.temporal import FALSE, TRUE, Formula, StateSpace, atom, check, idle_premises

ARITY = {"not": 1, "and": 2, "or": 2, "implies": 2, "X": 1, "F": 1, "G": 1, "U": 2, "R": 2}
P, Q = atom("p", "p"), atom("q", "q")


def f(operators, *parts):
    """`f("A G", p)` is AG p."""
    for operator in reversed(operators.split()):
        parts = (Formula(operator, parts),)
    return parts[0]


def random_formula(random, size, branching):
    if size == 0:
        return random.choice([P, Q, atom("r")] * 4 + [TRUE, FALSE])
    operator = random.choice(list(ARITY))
    left = random.randrange(size)
    sizes = [size - 1] if ARITY[operator] == 1 else [left, size - 1 - left]
    formula = f(operator, *(random_formula(random, part, branching) for part in sizes))
    return f(random.choice("AE"), formula) if branching and operator.isupper() else formula


def random_case(seed, branching):
    random = Random(seed)
    states = range(random.randint(2, 6))
    graph = {state: random.sample(states, random.choice([0, 1, 1, 2, 2, 2])) for state in states}
    truths = {state: {name for name in "pqr" if random.random() < 0.5} for state in states}
    return graph, truths, states[: random.choice([1, 1, 2])], random_formula(random, random.randint(2, 7), branching)


def space_of(graph, truths, starts=(0,), most=100):
    return StateSpace(starts, graph.__getitem__, lambda name: lambda state: name in truths[state], most=most)


def assert_is_a_run(run, graph, starts):
    assert run.states[0] in starts
    assert all(target in (graph[source] or [source]) for source, target in pairwise(run.states))
    assert run.loop is None or (run.states[run.loop] == run.states[-1] and run.loop < len(run.states) - 1)


def test_ltl_agrees_with_the_closure_tableau_on_random_formulae():
    verdicts = []
    for seed in seeds(1000):
        graph, truths, starts, formula = random_case(seed, branching=False)
        answer = check(space_of(graph, truths, starts), formula)
        assert answer.holds == ltl_holds(graph, truths, starts, formula), seed
        assert check(space_of(graph, truths, starts, most=3), formula).holds in (None, answer.holds), seed
        verdicts.append(answer.holds)
        if not answer.holds:
            assert_is_a_run(answer.run, graph, starts)
            word, loop = [truths[state] for state in answer.run.states], answer.run.loop
            # A finite counterexample must be one whatever follows it.
            endings = [([*word, end], len(word)) for end in (set(), set("pqr"))]
            for lasso in endings if loop is None else [(word[:-1], loop)]:
                assert not true_on_lasso(formula, *lasso), seed
    assert 0.3 < sum(verdicts) / len(verdicts) < 0.7


def test_ctl_agrees_with_its_fixpoints_on_1000_formulae():
    unsettled = 0
    for seed in range(1000):
        graph, truths, starts, formula = random_case(seed, branching=True)
        space = space_of(graph, truths, starts)
        space.build()
        answer, true = check(space, formula, grow=False), ctl_states(graph, truths, formula)
        assert (answer.holds, answer.failing) == (set(starts) <= true, [s for s in starts if s not in true]), seed
        if answer.run:
            assert_is_a_run(answer.run, graph, starts)
        partial = check(space_of(graph, truths, starts, most=3), formula).holds
        assert partial in (None, answer.holds), seed
        unsettled += partial is None
    assert unsettled > 20


def counter(most):
    return StateSpace([0], lambda n: [n + 1], lambda name: lambda n: name == "p" and n == 5, most=most)


def test_an_endless_space_is_explored_only_as_far_as_the_formula_needs():
    space = counter(1000)
    assert check(space, f("F", P)).holds
    assert len(space.states) == 6
    assert check(space, f("G not", P)).run.states == [0, 1, 2, 3, 4, 5]
    assert check(space, f("G not", Q)).holds is None
    assert len(space.states) == 1000


def test_a_ctl_counterexample_goes_to_the_premise_and_then_avoids_the_conclusion():
    graph, truths = {0: [1, 4], 1: [2, 4], 2: [3], 3: [2], 4: []}, {0: "", 1: "p", 2: "", 3: "", 4: "q"}
    run = check(space_of(graph, truths), f("A G", f("implies", P, f("A F", Q)))).run
    assert (run.states, run.loop) == ([0, 1, 2, 3, 2], 2)


IDLE = {
    "a premise that comes true is not idle": (f("G", f("implies", Q, f("F", Q))), [False]),
    "one that never does is": (f("A G", f("implies", P, f("A F", Q))), [True]),
    "so is one that is false where it is asked": (f("implies", Q, P), [True]),
    "a disjunction can be an implication": (f("G", f("or", f("not", P), Q)), [True]),
    "so can a negated conjunction": (f("not E F", f("and", P, f("not", Q))), [True]),
    "an invariant has no premise": (f("G not", P), []),
    "each conjunct is asked": (f("G", f("and", f("implies", P, Q), f("implies", Q, Q))), [True, False]),
}


@pytest.mark.parametrize(("formula", "expected"), IDLE.values(), ids=IDLE.keys())
def test_idle_premises(formula, expected):
    space = space_of({0: [1], 1: []}, {0: "", 1: "q"})
    assert check(space, formula).holds
    assert [idle for _, idle in idle_premises(space, formula)] == expected
