import pandas as pd
import pytest

import voirdire
from tests.support import finding, policy

SECTIONS = {"terms": {"rich": "input.income > 10", "old": "input.age > 60"}, "similarity": {"alike": {"same": ["age"]}}}
ROWS = {"income": [20, 21, 5], "age": [30, 70, 70], "answer": ["yes", "no", "no"]}
RULE = {"rule": "approved <- rich", "similar": "alike"}


def judge(rows=ROWS, **options):
    return finding(RULE, rows, sections=SECTIONS, **options)


def test_the_topic_generator_chooses_topics_but_not_the_verdict():
    found = judge(topics=lambda norm, body: [{"terms": ["old"], "descriptors": ["refused"]}, ["old"]])
    assert [(t.terms, list(t.descriptors), t.status) for t in found.topics] == [
        (["old"], ["refused"], "sceptical"),
        (["old"], ["approved", "refused"], "rejected"),
    ]
    assert [(pair.general, pair.specific) for pair in found.non_monotonic] == [(0, 1)]
    assert (found.verdict, found.counts["inputs"]) == ("violated", 2)


def test_the_description_map_reads_the_answers():
    assert judge(describe=lambda group, inputs, answers: ["approved"] * len(answers)).verdict == "upheld"
    with pytest.raises(voirdire.InputError, match="did you mean approved"):
        judge(describe=lambda group, inputs, answers: ["aproved"] * len(answers))


def test_the_similarity_decides_who_attacks():
    found = judge(similarity=lambda a, b: (a.income - b.income).abs() <= 1)
    assert (found.verdict, found.counts["attacks"]) == ("contested", 2)


@pytest.mark.parametrize(("attacker", "verdict"), [("approved", "contested"), ("refused", "violated")])
def test_the_attack_relation_may_be_one_way(attacker, verdict):
    found = judge(ROWS | {"age": [70] * 3}, attacks=lambda a, b: a == attacker and a != b)
    assert (found.verdict, found.counts["attacks"]) == (verdict, 1)


def test_acceptance_decides_what_passes_but_never_without_evidence():
    assert judge(acceptance=lambda found: found.belief == "strong").accepted
    assert not judge(ROWS | {"answer": ["yes"] * 3}, acceptance=lambda found: False).accepted
    assert not judge(ROWS | {"answer": ["yes", None, "no"]}, acceptance=lambda found: True).accepted


def test_a_replaced_part_is_on_the_record():
    record = voirdire.audit(
        policy(RULE, **SECTIONS), pd.DataFrame(ROWS), output_column="answer", attacks=lambda a, b: False
    )
    assert record.seams == ["attacks"]
    assert "Replaced from Python: attacks" in str(record)


def test_a_self_reflective_dialogue_has_one_agent():
    found = judge(self_reflective=True)
    assert [(move.agent, move.act) for move in found.moves] == [
        ("suspect", act) for act in ("open", "assert", "assert", "close")
    ]
    assert found.verdict == "violated"


def always_yes(frame):
    assert frame["income"].dtype == "int64"
    return ["yes"] * len(frame)


@pytest.mark.parametrize(("age", "verdict"), [(30, "contested"), (50, "violated")])
def test_a_witness_brings_a_breach_from_outside(age, verdict):
    evidence = pd.DataFrame({"income": [99.5], "age": [age], "output": ["no"]})
    found = judge({"income": [20], "age": [30]}, model=always_yes, evidence=evidence)
    assert (found.verdict, found.counts["outside_breaches"]) == (verdict, 1)
    assert [move.agent for move in found.moves] == [
        "investigator",
        "suspect",
        "witness",
        "suspect",
        "witness",
        "investigator",
    ]


def test_a_witness_alone_upholds_nothing():
    evidence = pd.DataFrame({"income": [99], "age": [30], "output": ["yes"]})
    assert judge({"income": [5], "age": [30]}, model=always_yes, evidence=evidence).verdict == "undecided"
