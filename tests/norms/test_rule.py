import random

import pandas as pd
import pytest

import voirdire
from tests.norms.cases import random_answers, random_policy, random_rows, random_rule
from tests.reference.rules import Rule
from tests.support import finding, seeds

TERMS = {
    "terms": {"rich": "input.income > 10", "minor": "input.age < 18"},
    "similarity": {"alike": {"within": {"income": 1}}},
}


def compare(policy, rows, answers, **seams):
    frame = pd.DataFrame(rows).assign(answer=answers)
    found = voirdire.audit(policy, frame, output_column="answer", **seams).findings[0]
    oracle = Rule(policy, "n", rows, answers, seams.get("attacks"))
    expected, topics = oracle.finding(), oracle.topics()
    assert found.verdict == expected["verdict"]
    assert {name: found.counts[name] for name in expected["counts"]} == expected["counts"]
    assert {row for witness in found.witnesses for row in witness.rows} == expected["breaches"]
    assert [topic.model_dump(include=set(topics[0])) for topic in found.topics] == topics
    statuses = {topic["status"] for topic in topics}
    if policy["norms"]["n"]["rule"][0] != "-":
        beliefs = [("strong", {"sceptical"}), ("credulous", {"sceptical", "credulous"}), ("disbelief", {"rejected"})]
        assert found.belief == next((name for name, allowed in beliefs if statuses <= allowed), "mixed")
    assert {(pair.general, pair.specific) for pair in found.non_monotonic} == {
        (i, j)
        for i, a in enumerate(topics)
        for j, b in enumerate(topics)
        if set(a["terms"]) < set(b["terms"]) and len({a["status"], b["status"]} - {"undecided"}) == 2
    }
    return found


@pytest.mark.parametrize("seed", seeds(300))
def test_a_rule_agrees_with_the_definitions(seed):
    rng = random.Random(seed)
    size, gaps = rng.randrange(1, 10), rng.choice([0, 0, 0.1])
    compare(random_rule(rng), random_rows(rng, size, gaps), random_answers(rng, size, gaps))


def test_what_no_closed_form_settles_goes_to_clingo():
    routes = set()
    for seed in range(80):
        rng = random.Random(seed)
        policy = random_policy(rng, {"rule": "-a <-", "similar": "alike"}) | {
            "similarity": {"alike": {"within": {"x": 1}}}
        }
        policy["norms"]["n"]["semantics"] = "stable"
        rows = [row | {"x": x} for x, row in enumerate(random_rows(rng, 4, 0) * 2)]
        answers = [0, 1, 2, 0, *rng.choices([0, 1, 2, 3], k=4)]
        found = compare(policy, rows, answers)
        routes.add((found.route, found.verdict))
    assert ("clingo", "violated") in routes


@pytest.mark.parametrize("seed", seeds(60))
def test_a_replaced_attack_relation_agrees_with_the_definitions(seed):
    rng = random.Random(seed)
    clashes = {(a, b) for a in "abcd" for b in "abcd" if a != b and rng.random() < 0.5}
    policy, size = random_rule(rng), rng.randrange(1, 8)
    compare(policy, random_rows(rng, size, 0), random_answers(rng, size, 0), attacks=lambda a, b: (a, b) in clashes)


def table(*rows):
    return pd.DataFrame(rows, columns=["income", "age", "answer"])


RULE = {"rule": "approved <- rich", "similar": "alike"}
CASES = {
    "the required answer is upheld": (RULE, [(20, 30, "yes"), (5, 30, "no")], "upheld", True),
    "a lone breach is violated": (RULE, [(20, 30, "yes"), (50, 30, "no")], "violated", False),
    "a contradicted breach is contested": (RULE, [(20, 30, "yes"), (21, 30, "no")], "contested", False),
    "credulous accepts that": (RULE | {"accept": "credulous"}, [(20, 30, "yes"), (21, 30, "no")], "contested", True),
    "but not beside an unknown": (
        RULE | {"accept": "credulous"},
        [(20, 30, "yes"), (21, 30, "no"), (40, 30, None)],
        "contested",
        False,
    ),
    "grounded takes no side": (RULE | {"semantics": "grounded"}, [(20, 30, "yes"), (21, 30, "no")], "violated", False),
    "an empty class is undecided": (RULE | {"accept": "undecided"}, [(5, 30, "yes")], "undecided", False),
    "an exception excuses": (RULE | {"unless": ["minor"]}, [(20, 30, "yes"), (50, 9, "no")], "upheld", True),
    "all excused is undecided": (RULE | {"unless": ["minor"]}, [(50, 9, "no")], "undecided", False),
    "an unproven exception excuses nothing": (RULE | {"unless": ["minor"]}, [(50, None, "no")], "violated", False),
    "an unknown body that conforms is harmless": (RULE, [(20, 30, "yes"), (None, 30, "yes")], "upheld", True),
    "an unknown body that could breach is not": (RULE, [(20, 30, "yes"), (None, 30, "no")], "undecided", False),
    "otherwise never catches a missing answer": (
        {"rule": "refused <-"},
        [(1, 1, "no"), (2, 1, None)],
        "undecided",
        False,
    ),
    "72 of 72 is within 5%": (RULE | {"tolerance": 0.05}, [(20, 30, "yes")] * 72, "upheld", True),
    "71 of 71 is not yet": (RULE | {"tolerance": 0.05}, [(20, 30, "yes")] * 71, "undecided", False),
    "which can be accepted": (
        RULE | {"tolerance": 0.05, "accept": "undecided"},
        [(20, 30, "yes")] * 71,
        "undecided",
        True,
    ),
    "missing answers count against the top": (
        RULE | {"tolerance": 0.05, "accept": "undecided"},
        [(20, 30, "yes")] * 72 + [(20, 30, None)] * 928,
        "undecided",
        False,
    ),
}


@pytest.mark.parametrize(("norm", "rows", "verdict", "accepted"), CASES.values(), ids=CASES.keys())
def test_known_cases(norm, rows, verdict, accepted):
    found = finding(norm, table(*rows), sections=TERMS)
    assert (found.verdict, found.accepted) == (verdict, accepted)


def test_across_finds_the_group_that_the_whole_hides():
    rows = table(*[(20, 30, "yes")] * 2000, *[(20, 9, "no")] * 20)
    assert finding({"rule": "approved <-", "tolerance": 0.05}, rows, sections=TERMS).verdict == "upheld"
    found = finding({"rule": "approved <-", "tolerance": 0.05, "across": ["minor"]}, rows, sections=TERMS)
    assert found.verdict == "violated"
    assert [(group.group, group.verdict) for group in found.groups] == [
        ({"minor": False}, "upheld"),
        ({"minor": True}, "violated"),
    ]


@pytest.mark.parametrize(("answer", "verdict"), [("no", "violated"), ("yes", "upheld"), (None, "undecided")])
def test_a_row_of_no_known_group_can_still_fail(answer, verdict):
    assert (
        finding({"rule": "approved <-", "across": ["age"]}, table((1, 30, "yes"), (1, None, answer))).verdict == verdict
    )


def test_rules_that_contradict_each_other_leave_the_belief_mixed():
    policy = {
        "terms": TERMS["terms"],
        "descriptors": {"g": {"approved": 'output == "yes"'}},
        "norms": {"a": {"rule": "approved <- rich"}},
    }
    rows = table((20, 30, "yes"))
    assert voirdire.audit(policy, rows, output_column="answer").findings[0].belief == "strong"
    policy["norms"]["b"] = {"rule": "-approved <- rich"}
    assert voirdire.audit(policy, rows, output_column="answer").findings[0].belief == "mixed"
