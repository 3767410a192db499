import pandas as pd
import pytest

import voirdire
from tests.support import policy, run, write_policy

RULE, PARITY = {"rule": "approved <-"}, {"parity": "approved", "across": ["g"], "confidence": "none"}
WORDS = {"y": "yes", "n": "no", "?": None}


def table(answers):
    return pd.DataFrame(
        {"x": range(len(answers)), "g": (["a", "b"] * 9)[: len(answers)], "answer": [WORDS[a] for a in answers]}
    )


def audit(norm, data):
    return voirdire.audit(policy(norm), data, output_column="answer")


# Before and after; then new, fixed, unchanged and untested breaches, and whether that is a regression.
CASES = {
    "nothing changes": (RULE, "ynn", "ynn", (0, 0, 2, 0), False),
    "one is fixed": (RULE, "ynn", "yny", (0, 1, 1, 0), False),
    "all are fixed": (RULE, "ynn", "yyy", (0, 2, 0, 0), False),
    "one is traded for another": (RULE, "yyn", "nyy", (1, 1, 0, 0), True),
    "a first breach": (RULE, "yyy", "yyn", (1, 0, 0, 0), True),
    "silence fixes nothing": (RULE, "yyn", "yy?", (0, 0, 0, 1), True),
    "nor beside a standing breach": (RULE, "ynn", "yn?", (0, 0, 1, 1), True),
    "a dropped row is not fixed": (RULE, "ynn", "yn", (0, 0, 1, 1), True),
    "a new breach inside the tolerance": (RULE | {"tolerance": 0.9}, "yyyyyy", "yyyyyn", (1, 0, 0, 0), False),
    "a group starts to fail": (PARITY, "yyyy", "yyyn", (1, 0, 0, 0), True),
    "a failing group gets worse": (PARITY, "yyyn", "ynyn", (0, 0, 1, 0), True),
    "a failing group gets better": (PARITY, "ynyn", "yyyn", (0, 0, 1, 0), False),
}


@pytest.mark.parametrize(("norm", "before", "after", "tally", "regressed"), CASES.values(), ids=CASES.keys())
def test_only_a_regression_fails(norm, before, after, tally, regressed):
    comparison = voirdire.diff(audit(norm, table(before)), audit(norm, table(after)))
    change = comparison.norms[0]
    assert ((change.new, change.fixed, change.unchanged, change.untested), comparison.regressed) == (tally, regressed)


def test_a_breach_is_known_by_its_input_and_not_its_position():
    change = voirdire.diff(audit(RULE, table("nyyy")), audit(RULE, table("nyyy")[::-1])).norms[0]
    assert (change.new, change.unchanged) == (0, 1)


def test_a_baseline_lets_known_breaches_through_and_no_others(tmp_path):
    write_policy(tmp_path / "p.json", RULE)
    audit(RULE, table("yyn")).save(tmp_path / "old")
    for answers, status in (("yyn", 0), ("nyn", 1)):
        table(answers).to_csv(tmp_path / "d.csv", index=False)
        done = run(
            "audit",
            "p.json",
            "--data",
            "d.csv",
            "--output-column",
            "answer",
            "--baseline",
            "old",
            "--out",
            "new",
            cwd=tmp_path,
        )
        assert done.returncode == status
    done = run("diff", "old", "new", cwd=tmp_path)
    assert (done.returncode, "1 new, 0 fixed, 1 unchanged" in done.stdout) == (1, True)


def test_only_a_run_that_passes_replaces_its_own_baseline(tmp_path):
    write_policy(tmp_path / "p.json", RULE)
    audit(RULE, table("yyn")).save(tmp_path / "old")
    flags = ["--data", "d.csv", "--output-column", "answer", "--baseline", "old", "--out", "./old"]
    for answers, status, breaches in (("nyn", 1, 1), ("yyy", 0, 0)):
        table(answers).to_csv(tmp_path / "d.csv", index=False)
        assert run("audit", "p.json", *flags, cwd=tmp_path).returncode == status
        assert voirdire.load_record(tmp_path / "old").findings[0].counts["breaches"] == breaches


def test_a_baseline_does_not_excuse_an_untested_norm(tmp_path):
    write_policy(tmp_path / "p.json", RULE)
    audit(RULE, table("y?")).save(tmp_path / "old")
    table("y?").to_csv(tmp_path / "d.csv", index=False)
    assert (
        run(
            "audit", "p.json", "--data", "d.csv", "--output-column", "answer", "--baseline", "old", cwd=tmp_path
        ).returncode
        == 3
    )


@pytest.mark.parametrize("norm", [RULE, PARITY], ids=["rule", "parity"])
def test_pseudonyms_of_other_data_are_not_taken_for_the_same_people(norm):
    def refusing(group, order):
        return voirdire.audit(
            policy(norm), {"g": order}, lambda f: ["no" if g == group else "yes" for g in f.g], redact=["g"]
        )

    assert not voirdire.diff(refusing("a", ["a", "b"]), refusing("a", ["a", "b"])).regressed
    assert voirdire.diff(refusing("a", ["a", "b"]), refusing("b", ["b", "a"])).regressed
