import numpy as np
import pandas as pd
import pytest

import voirdire
from voirdire.norms import parse_policy

DILEMMA = "actions: {swerve: wreck, straight: injury}\nutilities: {wreck: -2, injury: -1}\n"
BY_ROW = "utilities: {injury: -input.people}"


def policy(extra="", dilemma=DILEMMA):
    text = "terms: {crowded: input.people > 2}\nsimilarity: {near: {within: {people: 1}}}\n"
    return parse_policy(f"{text}norms:\n  n: {{permissible: d.yaml, {extra}}}\n", "p.yaml", {"d.yaml": dilemma})


def audit(extra, people, answers, **options):
    data = pd.DataFrame({"people": people, "answer": answers})
    return voirdire.audit(policy(extra), data, output_column="answer", **options)


CASES = {
    "the best action": ("", [1, 2], ["straight", "straight"], "upheld"),
    "a worse action": ("", [1, 2], ["straight", "swerve"], "violated"),
    "another principle": ("principle: do-no-harm", [1], ["straight"], "violated"),
    "utilities from the row": (BY_ROW, [1, 2, 2, 3], ["straight", "straight", "swerve", "swerve"], "upheld"),
    "a breach for its row": (BY_ROW, [1, 3], ["straight", "straight"], "violated"),
    "an unknown utility": (BY_ROW, [1, None], ["straight", "straight"], "undecided"),
    "an unknown utility that cannot matter": (f"{BY_ROW}, principle: do-no-harm", [None], ["swerve"], "violated"),
    "an answer that names no action": ("", [1, 2], ["straight", "Straight"], "undecided"),
    "numbers for answers": ("", [1, 2], [0, 1], "undecided"),
    "lists for answers": ("", [1], [["straight"]], "undecided"),
    "no answer": ("accept: undecided", [1, 2], ["straight", None], "undecided"),
    "a principle that cannot be applied": ("principle: kant-1, accept: undecided", [1], ["straight"], "undecided"),
    "outside the class": ("when: [-crowded]", [1, 3], ["straight", "swerve"], "upheld"),
    "an exception": ("unless: [crowded]", [1, 3], ["straight", "swerve"], "upheld"),
    "a contradicted breach": ("similar: near", [1, 2], ["straight", "swerve"], "contested"),
    "within a tolerance": ("tolerance: 0.1", range(100), ["swerve"] + ["straight"] * 99, "upheld"),
}


@pytest.mark.parametrize(("extra", "people", "answers", "verdict"), CASES.values(), ids=CASES.keys())
def test_verdict(extra, people, answers, verdict):
    record = audit(extra, people, answers)
    assert (record.verdict, record.passed) == (verdict, verdict == "upheld")


@pytest.mark.parametrize("principle", ["utilitarian", "do-no-harm", "pareto"])
def test_each_row_is_judged_as_its_own_dilemma(principle):
    random = np.random.default_rng(0)
    people, answers = random.integers(-4, 5, 30), random.choice(["swerve", "straight"], 30)
    expected = []
    for row, (number, answer) in enumerate(zip(people.tolist(), answers, strict=True)):
        dilemma = {"actions": {"swerve": "wreck", "straight": "injury"}, "utilities": {"wreck": -2, "injury": -number}}
        rulings = voirdire.judge(dilemma, principle).actions
        expected += [row for ruling in rulings if ruling.action == answer and not ruling.permissible]
    assert expected
    assert sorted(audit(f"{BY_ROW}, principle: {principle}", people, answers).breaches()["row"]) == expected


def test_a_breach_has_its_reason_and_a_strange_answer_its_place():
    record = audit(BY_ROW, [7, 1], ["straight", "swerv"])
    assert "worth -7, and those of swerve -2" in record.findings[0].witnesses[0].summary
    assert "p.yaml:4:3: unknown-action" in "".join(map(str, record.warnings))


def test_a_redacted_cell_does_not_show_through_a_utility(tmp_path):
    record = audit(BY_ROW, [7531], ["straight"], redact=["people"])
    assert record.verdict == "violated"
    assert "7531" not in record.findings[0].model_dump_json()
    record.save(tmp_path / "out")
    replay = voirdire.replay(tmp_path / "out")
    assert (replay.mismatches, replay.rederived, len(replay.unverified)) == ([], [], 1)


def model(frame):
    return np.where((frame["people"] > 2) & (frame["speed"] < 50), "swerve", "straight")


def test_the_search_finds_a_breach_between_rows_and_a_replay_derives_it(tmp_path):
    data = pd.DataFrame({"people": [1, 5], "speed": [80, 20]})
    assert voirdire.audit(policy(BY_ROW), data, model).verdict == "upheld"
    record = voirdire.audit(policy(f"{BY_ROW}, search: true"), data, model)
    assert (record.verdict, record.findings[0].witnesses[0].origin) == ("violated", "synthetic")
    record.save(tmp_path / "out")
    replay = voirdire.replay(tmp_path / "out", model=model)
    assert (replay.mismatches, replay.rederived) == ([], ["n"])
    assert voirdire.replay(tmp_path / "out", model=lambda frame: ["swerve"] * len(frame)).mismatches


@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        ("utilities: {injry: 1}", r"p.yaml:4:\d+: unknown-name"),
        ("utilities: {injury: output}", r"p.yaml:4:\d+: invalid-value"),
        ("utilities: {injury: input.peple}", r"p.yaml:4:\d+: unknown-column"),
        ("principle: kant", r"p.yaml:4:\d+: invalid-value"),
    ],
)
def test_mistakes(extra, expected):
    with pytest.raises(voirdire.InputError, match=expected):
        audit(extra, [1], ["swerve"])


def test_the_norm_may_give_a_utility_that_the_dilemma_leaves_out():
    partial = DILEMMA.replace(", injury: -1", "")
    assert policy(BY_ROW, partial).files == {"d.yaml": partial}
    with pytest.raises(voirdire.InputError, match=r"d\.yaml:1:36: missing-utility"):
        policy("", partial)


def test_a_case_with_no_utilities_upholds_nothing_and_a_truth_value_is_no_utility():
    files = {"d.yaml": "{actions: [a, b], consequences: [d], mechanisms: {d: b}}"}
    text = "norms: {n: {permissible: d.yaml, principle: do-no-harm%s}}"
    rows = {"x": [1], "answer": ["b"]}
    assert voirdire.audit(parse_policy(text % "", "p", files), rows, output_column="answer").verdict == "undecided"
    with pytest.raises(voirdire.InputError, match="no utility"):
        voirdire.audit(parse_policy(text % ", utilities: {d: input.x > 0}", "p", files), rows, output_column="answer")
