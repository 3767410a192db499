import random
from itertools import product

import pytest

from tests.reference.conditions import either
from tests.reference.rules import holds
from voirdire import check

TERMS = {
    "minor": "input.age < 18",
    "senior": "65 <= input.age",
    "working": "not (minor or senior)",
    "nurse": 'input.job == "nurse"',
    "medic": 'input.job in ["nurse", "doctor"]',
}
DESCRIPTORS = {
    "band": {"high": "output.a == 0", "middle": "output.a == 1", "low": "otherwise"},
    "speed": {"fast": "output.b == 0", "slow": "otherwise"},
}


def contradictions(*rules, **sections):
    norms = {f"r{i}": rule if isinstance(rule, dict) else {"rule": rule} for i, rule in enumerate(rules)}
    return check({"terms": TERMS, "descriptors": DESCRIPTORS, "norms": norms, **sections})


CASES = {
    "two descriptors of a group": (["high <- minor", "low <- nurse"], "`r0` and `r1`"),
    "a descriptor and its negation": (["high <- medic", "-high <- nurse"], "`r0` and `r1`"),
    "three that leave nothing": (["-high <-", "fast <-", "-middle <- minor", "-low <- nurse"], "`r0`, `r2` and `r3`"),
    "a chain through another group": (["fast <- minor", "high <- fast", "low <- nurse"], "`r0`, `r1` and `r2`"),
    "ages that exclude each other": (["high <- minor", "low <- senior"], None),
    "a term that implies another": (["high <- nurse", "low <- -medic"], None),
    "an exception that resolves it": ([{"rule": "high <- nurse", "unless": ["minor"]}, "low <- minor"], None),
}


@pytest.mark.parametrize(("rules", "named"), CASES.values(), ids=CASES.keys())
def test_known_cases(rules, named):
    found = contradictions(*rules)
    assert [(d.code, d.message.split(" contradict")[0]) for d in found] == ([("contradiction", named)] if named else [])


def test_an_unrealistic_input_makes_no_contradiction():
    assert contradictions("high <- minor", "low <- nurse", realistic=["not (minor and medic)"]) == []


@pytest.mark.parametrize("seed", range(60))
def test_clingo_agrees_with_trying_every_input_and_answer(seed):
    rng, rules = random.Random(seed), []
    for _ in range(rng.randrange(1, 5)):
        own, other = rng.sample(list(DESCRIPTORS), 2)
        atoms = [rng.choice(list(DESCRIPTORS[own])), *rng.sample([*TERMS, *DESCRIPTORS[other]], rng.randrange(3))]
        rules.append([rng.choice(["", "", "-"]) + atom for atom in atoms])
    policy = {"terms": TERMS, "descriptors": DESCRIPTORS}

    def kept(row, answer):
        return all(
            holds(policy, head, row, answer) or either(not holds(policy, atom, row, answer) for atom in body)
            for head, *body in rules
        )

    rows = [{"age": age, "job": job} for age, job in product([5, 30, 70], ["nurse", "doctor", "clerk"])]
    expected = any(not any(kept(row, {"a": a, "b": b}) for a in range(3) for b in range(2)) for row in rows)
    assert bool(contradictions(*(f"{head} <- {', '.join(body)}" for head, *body in rules))) == expected
