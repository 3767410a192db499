"""Random designs, put to each method alone and to the definition."""

import json
import os
from fractions import Fraction
from random import Random

import pytest

from tests.formal.hybrid.designs import checked
from tests.reference.hybrid import Paths, System, replay
from tests.support import seeds
from voirdire.api.verifying import start_walk
from voirdire.formal import Deadline, Exhausted
from voirdire.formal.hybrid import backward, deciding, symbolic
from voirdire.formal.hybrid.dynamics import Dynamics
from voirdire.formal.hybrid.effort import Meter
from voirdire.formal.hybrid.reading import read_yaml

SCALE = int(os.environ.get("HYBRID_SCALE", "1"))
RELATIONS = ["<", "<=", "<=", ">", ">=", ">=", "="]


def comparison(random, relations=RELATIONS):
    left = random.choice(["x", "y", "z", "x", "y", "x - y", "2 * x + z", "y + z"])
    return f"{left} {random.choice(relations)} {random.randint(-1, 4)}"


def condition(random):
    parts = [comparison(random, [*RELATIONS, "!="]) for _ in range(random.randint(1, 2))]
    return random.choice([" and ", " or "]).join(parts)


def automaton(random, name, own, cyclic, depth=0):
    def location(inner):
        rate = random.choice(["{}' = 1", "{}' = -1", "{}' in [1, 2]", "{}' in [-1, 1]", "{}' > 0", "0 < {}' < 2"])
        box = {"flow": rate.format(own)} if random.random() < 0.8 else {}
        if random.random() < 0.15:
            box["flow"] = random.choice([f"{own}' + z' <= 1 and z' >= 0", f"{own}' = 2 * z' and z' in [0, 1]"])
        if random.random() < 0.5:
            box["invariant"] = random.choice([f"{own} <= 3", f"{own} < 2", f"{own} > -2", comparison(random)])
        if not depth and (nesting := random.random()) < 0.2:
            box.pop("flow", None)
            if nesting < 0.1:
                box["automata"] = {
                    f"{inner}{n}": automaton(random, f"{inner}{n}", v, cyclic, 1) for n, v in enumerate([own, "z"])
                }
            else:
                box["locations"] = {f"{inner}{n}": {"flow": f"{own}' = {n}"} for n in (1, 2)}
        return box

    locations = {f"{name.lower()}{n}": location(f"{name}{n}_") for n in range(2 if depth else 3)}
    order = [each for outer, box in locations.items() for each in (outer, *box.get("locations", ()))]
    edges = []
    for _ in range(1 if depth else 3):
        source, target = sorted(random.sample(range(len(order)), 2))
        if order[target] in locations.get(order[source], {}).get("locations", ()) and not cyclic:
            continue
        edge = {"from": order[source], "to": order[target]}
        if cyclic and random.random() < 0.4:
            edge = {"from": order[target], "to": order[source]}
        resets = ["{} := 0", "{} := y + 1", "{} := x / 2 - z", "{}' in [0, 2]", "{}' > z", "x := y and y := x"]
        extras = {
            "guard": condition(random),
            "reset": random.choice(resets).format(random.choice([own, own, "z"])),
            "label": random.choice("pq"),
        }
        edges.append(edge | {key: value for key, value in extras.items() if random.random() < 0.5})
    return {"locations": locations, "edges": edges}


def design(seed, cyclic=False):
    random = Random(seed)
    automata = {"A": automaton(random, "A", "x", cyclic), "B": automaton(random, "B", "y", cyclic)}
    place = random.choice(["A in a1", "A in a2", "B in b2", "not A in a0", "not B in b0", "A in [a0, a1]"])
    goal = f"({condition(random)}) {random.choice(['and', 'and', 'or'])} {place}"
    variables = {"x": 0, "y": random.choice([0, [0, 1]]), "z": random.choice([0, 1, "any"])}
    return json.dumps({"variables": variables, "automata": automata, "properties": {"p": f"reachable {goal}"}}), goal


def finish(task, effort=float("inf")):
    """Return a task's result, or `Exhausted` if it gives up or costs too much."""
    try:
        while effort > 0:
            effort -= next(task)
    except StopIteration as end:
        return end.value
    except Exhausted as error:
        assert "replay" not in str(error)  # noqa: PT017
        assert "check" not in str(error)  # noqa: PT017
    return Exhausted


@pytest.mark.parametrize("seed", seeds(30 * SCALE))
def test_each_method_agrees_on_reachability(seed):
    text, goal = design(seed)
    expected = Paths(System(text), 12).reachable(goal)
    assert checked(text)[0].holds == expected
    model = read_yaml(text, "design.yaml")
    question = model.network, model.questions[0].condition, Deadline()
    assert (finish(deciding.search_forward(*question)).run is not None) == expected
    assert (finish(deciding.search_backward(*question)).run is not None) == expected
    assert (finish(symbolic.bounded_search(*question), 5 if expected else 0.04) is not Exhausted) == expected
    assert (finish(symbolic.inductive_proof(*question), 20) is None) != expected


@pytest.mark.parametrize("seed", seeds(10 * SCALE))
def test_with_cycles_no_run_is_missed(seed):
    text, goal = design(seed, cyclic=True)
    holds = checked(text, timeout=10)[0].holds
    assert holds or not Paths(System(text), 3).reachable(goal)
    model = read_yaml(text, "design.yaml")
    for method in (deciding.search_forward, deciding.search_backward):
        answer = finish(method(model.network, model.questions[0].condition, Deadline()), 0.3)
        assert answer is Exhausted or holds in (None, answer.run is not None)


@pytest.mark.parametrize("seed", seeds(12 * SCALE, start=100))
def test_always_reachable(seed):
    text, goal = design(seed)
    expected = Paths(System(text), 12).always_reachable(goal)
    assert checked(text, f"always reachable {goal}")[1].holds == expected
    model = read_yaml(text, "design.yaml")
    for method in (backward.stranded_in_enclosure, backward.stranded_among_reached):
        stranded = finish(method(Dynamics(model.network, Meter(Deadline())), model.questions[0].condition))
        assert (finish(deciding.reach(model.network, stranded, Deadline())).run is None) == expected


@pytest.mark.parametrize("seed", seeds(8 * SCALE, start=210))
def test_ranges_are_tight(seed):
    text, goal = design(seed)
    paths, finding = Paths(System(text), 12), checked(text, f"range x - y / 2 when {goal}")[1]
    assert (finding.verdict == "upheld") == paths.reachable(goal)
    if finding.verdict == "upheld":
        low, high = finding.summary.rpartition(" is ")[2].rstrip(".").split(", ")
        for end, beyond, sign in ((low, "<", 1), (high, ">", -1)):
            ask = f"({goal}) and x - y / 2 {beyond}"
            if "inf" in end:
                assert paths.reachable(f"{ask} {-sign * 10**6}")
                continue
            value = Fraction(end.strip("[]()"))
            assert not paths.reachable(f"{ask} {value}")
            assert paths.reachable(f"{ask}= {value}") == ("[" in end or "]" in end)
            assert paths.reachable(f"{ask} {value + Fraction(sign, 10**9)}")


@pytest.mark.parametrize("seed", range(6 * SCALE))
def test_random_walks_are_runs(seed):
    text, _ = design(seed, cyclic=True)
    walk = start_walk({"design.yaml": text}, seed=seed)
    while len(walk.scenes) < 10 and walk.wander():
        pass
    assert bool(walk.scenes) == Paths(System(text), 0).reachable("0 = 0")
    if walk.scenes:
        replay(System(text), walk.trace(""))
