import pandas as pd
import pytest

import voirdire
from tests.support import finding, policy

DATA = pd.DataFrame({"sex": ["Female", "Male"], "age": [30, 40], "answer": ["yes", "no"]})
CASES = {
    "a clean policy": ('input.sex == "Female"', []),
    "an unknown column": ("input.agee > 1", [("error", "unknown-column", "did you mean age?")]),
    "the output column": ('input.answer == "x"', [("error", "unknown-column", "write `output`")]),
    "a term that matches no row": ('input.sex == "female"', [("warning", "empty-term", "did you mean Female?")]),
    "a value that no row holds": (
        'input.sex in ["Male", "Femal"]',
        [("warning", "absent-value", "did you mean Female?")],
    ),
}


@pytest.mark.parametrize(("term", "expected"), CASES.values(), ids=CASES.keys())
def test_check_reads_the_data(term, expected):
    found = voirdire.check(policy({"rule": "approved <-"}, terms={"t": term}), DATA, output_column="answer")
    assert [(d.severity, d.code, d.hint) for d in found] == expected


def test_an_audit_on_a_misspelt_value_is_no_pass_and_says_why():
    record = voirdire.audit(
        policy({"rule": "approved <- t"}, terms={"t": 'input.sex == "female"'}), DATA, output_column="answer"
    )
    assert (record.verdict, record.passed) == ("undecided", False)
    assert "matched 0 rows" in str(record)
    assert "did you mean Female?" in str(record)


def test_a_descriptor_that_no_answer_holds_draws_a_warning():
    record = voirdire.audit(policy({"rule": "refused <-"}), DATA, lambda frame: ["Yes"] * len(frame))
    assert [(w.code, w.hint) for w in record.warnings] == [("absent-value", "did you mean Yes?")]


@pytest.mark.parametrize("spelling", ["Yes", "YES", " yes", "yes."])
@pytest.mark.parametrize(
    "norm",
    [
        {"rule": "-approved <-"},
        {"invariant": "decision", "vary": ["sex"]},
        {"parity": "refused", "across": ["sex"], "confidence": "none"},
    ],
    ids=str,
)
def test_otherwise_does_not_hide_an_answer_that_a_descriptor_misspells(norm, spelling):
    found = finding(norm, DATA, lambda frame: frame.sex.map({"Male": spelling, "Female": "no"}))
    assert (found.verdict, found.accepted) == ("undecided", False)


def test_two_spellings_of_one_value_draw_warnings():
    rules = policy({"parity": "approved", "across": ["sex"]}, terms={"t": 'input.sex == "Male"'})
    found = voirdire.check(rules, DATA.assign(sex=["Male", "male "]), output_column="answer")
    assert [d.code for d in found] == ["other-spelling"] * 2


def test_a_number_compared_with_text_is_an_error():
    with pytest.raises(voirdire.InputError, match=r"a number \(1\) is compared with text"):
        finding({"rule": "refused <-"}, DATA, lambda frame: [1] * len(frame))


def test_a_log_is_gathered_into_lists():
    log = {"user": [7, 8, 7, 8], "film": [1, 2, 3, 4], "maker": ["indie", "major", "indie", "major"]}
    rule = {
        "descriptors": {
            "g": {"mixed": 'mean(output.maker == "indie") >= 0.2 and len(output) == 2', "narrow": "otherwise"}
        },
        "norms": {"n": {"rule": "mixed <-"}},
    }
    items = pd.DataFrame(log)[["film", "maker"]]
    for data, catalogue in ((pd.DataFrame(log), None), (pd.DataFrame(log).drop(columns="maker"), items)):
        found = voirdire.audit(rule, data, output_column="film", list_by="user", items=catalogue).findings[0]
        assert (found.counts["inputs"], [w.cases[0].input["user"] for w in found.witnesses]) == (2, [8])
