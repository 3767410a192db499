import re

import pandas as pd
import pytest

import voirdire
from tests.conftest import ROOT
from tests.support import run
from voirdire.drafting import draft_policy

TABLES = {
    "ordinary": {"sex": ["F", "M", "?"], "age": [20, 30, 40], "decision": ["yes", "no", "no"]},
    "awkward names": {
        'a "b": #c': ["x: y", "true", "it's"],
        "n\nnorms: {}": [1.5, 2, 3],
        "decision": ["a: #b", "\\", "\\"],
    },
    "a score": {"Gender": [1, 2, 1], "pay": [1, 2, 3], "decision": [0.1, 0.5, 0.9]},
    "no groups": {"x": [1, 1, 1], "decision": [True, False, True]},
}


@pytest.mark.parametrize("columns", TABLES.values(), ids=TABLES.keys())
def test_a_draft_is_valid_and_so_are_its_commented_norms(columns, tmp_path):
    pd.DataFrame(columns).to_csv(tmp_path / "t.csv", index=False)
    draft = draft_policy(tmp_path / "t.csv")
    for text in (draft, re.sub(r"(?m)^  # (?=[ a-z])", "  ", draft)):
        (tmp_path / "p.yaml").write_text(text, encoding="utf-8")
        assert voirdire.check(tmp_path / "p.yaml", tmp_path / "t.csv", output_column="decision") == []


def test_init_never_overwrites(tmp_path):
    pd.DataFrame(TABLES["ordinary"]).to_csv(tmp_path / "t.csv", index=False)
    assert [run("init", "--data", "t.csv", "--out", "p.yaml", cwd=tmp_path).returncode for _ in range(2)] == [0, 2]
    assert "across: [sex]" in (tmp_path / "p.yaml").read_text()


READY = {
    "four-fifths": ({"output_column": "decision"}, ["violated"]),
    "nyc-local-law-144": ({"output_column": "score"}, ["violated", "violated"]),
    "equal-error-rates": ({"output_column": "prediction"}, ["violated", "undecided"]),
    "counterfactual-lending": (
        {"model": f"{ROOT}/policies/counterfactual-lending/model.py:lender"},
        ["violated", "upheld", "upheld"],
    ),
}


@pytest.mark.parametrize("name", READY)
def test_each_ready_policy_finds_the_bias_planted_in_its_example(name):
    record = voirdire.audit(
        ROOT / "policies" / name / "policy.yaml", ROOT / "policies" / name / "example.csv", **READY[name][0]
    )
    assert ([finding.verdict for finding in record.findings], record.warnings) == (READY[name][1], [])
