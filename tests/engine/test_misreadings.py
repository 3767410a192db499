"""Answers and columns that could be read in a way that their author did not mean."""

import numpy as np
import pandas as pd
import pytest

import voirdire
from tests.support import finding, policy, yes_if

PEOPLE = {"x": range(8), "sex": ["M", "F"] * 4}
BLIND = {"invariant": "decision", "swap": {"sex": {"M": "F", "F": "M"}}}
ALIKE = {"consistent": "decision", "similar": "alike"}
EVEN = {"parity": "refused", "across": ["sex"], "ratio": 0.8, "confidence": "none"}
SIMILAR = {"similarity": {"alike": {"within": {"x": 1}}}}
RULE = {"rule": "approved <- chosen"}


def by_sex(man, woman):
    return lambda frame: np.where(frame.sex == "M", man, woman)


@pytest.mark.parametrize("norm", [BLIND, ALIKE, EVEN], ids=["invariant", "consistent", "parity"])
@pytest.mark.parametrize(
    ("descriptor", "answers"),
    [
        ('output == "yes"', ("approve", "deny")),
        ("output == 1", (0.9, 0.1)),
        ('output == "yes"', ("deny", "deny")),
        ("output >= 0.5", (0.4, 0.1)),
        ('lower(output) == "yes"', ("approve", "deny")),
        ('output != "no"', ("approve", "deny")),
    ],
)
def test_answers_that_the_policy_reads_all_alike_do_not_pass(norm, descriptor, answers):
    sections = SIMILAR | {"descriptors": {"decision": {"approved": descriptor, "refused": "otherwise"}}}
    found = finding(norm, PEOPLE, by_sex(*answers), sections)
    assert (found.verdict, [doubt.code for doubt in found.doubts]) == ("undecided", ["one-sided"])


@pytest.mark.parametrize("norm", [BLIND, ALIKE], ids=["invariant", "consistent"])
def test_answers_may_differ_under_one_descriptor_that_names_them(norm):
    sections = SIMILAR | {
        "descriptors": {"decision": {"approved": 'output in ["yes", "sure"]', "refused": "otherwise"}}
    }
    assert finding(norm, PEOPLE, by_sex("yes", "sure"), sections).verdict == "upheld"


def test_a_label_that_only_rows_outside_the_class_get_is_still_the_models(tmp_path):
    data = {"x": range(4), "answer": ["low", "medium", "low", "yes"]}
    written = policy(ALIKE | {"when": ["small"]}, terms={"small": "input.x < 3"}, **SIMILAR)
    (record := voirdire.audit(written, data, output_column="answer")).save(tmp_path / "a")
    assert (record.verdict, voirdire.replay(tmp_path / "a").exit_status) == ("upheld", 0)


@pytest.mark.parametrize("redact", [[], ["sex"]])
def test_rows_that_spell_a_swapped_value_otherwise_stand_in_the_way_of_a_pass(tmp_path, redact):
    data = PEOPLE | {"sex": ["M", "F", "m", "f"] * 2}
    for refused, verdict in (("f", "undecided"), ("F", "violated")):
        record = voirdire.audit(policy(BLIND), data, yes_if(lambda f, sex=refused: f.sex != sex), redact=redact)
        record.save(tmp_path / verdict)
        assert (record.verdict, voirdire.replay(tmp_path / verdict).exit_status) == (verdict, 0)


@pytest.mark.parametrize(
    ("cells", "condition"),
    [
        (pd.Categorical(["high", "medium"], ["low", "medium", "high"], ordered=True), 'input.x >= "medium"'),
        (pd.to_timedelta([10, 95], "D"), 'input.x > "9 days"'),
        (["10%", "9%"], 'input.x >= "9%"'),
        (["-1%", "-5%"], 'input.x >= "-5%"'),
    ],
)
def test_text_whose_order_is_not_the_alphabets_is_not_ordered(cells, condition):
    with pytest.raises(voirdire.InputError, match="order"):
        finding(RULE, {"x": cells, "answer": ["no", "yes"]}, sections={"terms": {"chosen": condition}})


@pytest.mark.parametrize(("cells", "warned"), [(["C", "A"], ["alphabetical"]), (["10001", "02139"], [])])
def test_other_text_is_ordered_by_the_alphabet(cells, warned):
    written = policy(RULE, terms={"chosen": f'input.x < "{cells[0]}"'})
    record = voirdire.audit(written, {"x": cells, "answer": ["no", "yes"]}, output_column="answer")
    assert (record.verdict, [warning.code for warning in record.warnings]) == ("upheld", warned)


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        (lambda size: np.array([b"yes"] * size), "upheld"),
        (lambda size: np.array([np.nan] + ["yes"] * size)[:size], "undecided"),
        (lambda size: [None] * size, "undecided"),
        (lambda size: pd.DataFrame({"prediction": ["yes"] * size}), "upheld"),
        (lambda size: pd.DataFrame({"prediction": [None] * size}), "undecided"),
        (lambda size: np.full((size, 1), "yes").squeeze(), "upheld"),
    ],
)
@pytest.mark.parametrize("rows", [1, 3])
def test_an_answer_is_read_whatever_its_shape(answer, verdict, rows):
    assert finding({"rule": "approved <-"}, {"x": range(rows)}, lambda frame: answer(len(frame))).verdict == verdict


@pytest.mark.parametrize("listed", [pd.Series, pd.Index])
def test_a_recommendation_may_be_a_pandas_list(listed):
    sections = {"descriptors": {"decision": {"approved": "len(output) == 2", "refused": "otherwise"}}}
    assert finding({"rule": "approved <-"}, PEOPLE, lambda f: [listed([1, 2])] * len(f), sections).verdict == "upheld"


@pytest.mark.parametrize("norm", [BLIND, RULE], ids=["invariant", "rule"])
def test_a_blank_column_tests_nothing(norm):
    sections = {"terms": {"chosen": 'input.sex == "F"'}}
    assert finding(norm, {"x": [1, 2], "sex": [None, None]}, by_sex("no", "no"), sections).verdict == "undecided"


def test_an_empty_list_is_similar_to_nothing():
    sections = {"similarity": {"alike": {"same": ["tags"]}}}
    for tags, verdict in (([[], [], ["a"]], "undecided"), ([["a"], ["a"], []], "violated")):
        data = {"tags": tags, "x": range(3), "answer": ["yes", "no", "yes"]}
        assert finding(ALIKE, data, sections=sections).verdict == verdict


@pytest.mark.parametrize("confidence", ["none", 0.95])
@pytest.mark.parametrize("option", [{"reference": {"group": "b"}}, {"min_share": 0.2}])
def test_a_ratio_to_a_rate_of_zero_is_no_pass(confidence, option):
    data = {"group": ["a"] * 100 + ["b", "c"] * 500, "answer": ["yes"] * 100 + ["no"] * 1_000}
    found = finding({"parity": "approved", "across": ["group"], "ratio": 0.8, "confidence": confidence, **option}, data)
    assert (found.verdict, found.complete) == ("undecided", False)
