"""For each rebuttal, an owner who deserves it and one who does not."""

import re

import numpy as np
import pandas as pd
import pytest

import voirdire
from tests.conftest import ROOT
from tests.defence.owners import (
    ALL,
    EARLIER,
    PARITY,
    RULE,
    applicants,
    audit,
    defence,
    plead,
    policy,
    rebuttals,
    waiver,
)
from tests.reference.pooling import pooled_ratio
from tests.support import seeds
from voirdire.errors import InputError

INCOME, FRAUD = {"explanation": ["income"]}, {"exception": "input.fraud == 1"}
WITH_TRUTH, PROTECTED = PARITY | {"truth": "repaid"}, {"protected": ["sex"]}


def refusing(which):
    """An even-handed lender, who also refuses some."""
    rows = applicants(poorer=0, bar=40)
    return rows.assign(score=np.where(which(rows), 0.0, rows.score))


def frauds():
    return refusing(lambda rows: rows.fraud == 1)


def test_an_honest_explanation_justifies_and_changes_no_verdict():
    record = audit(WITH_TRUTH, applicants(), defence=defence(p=INCOME))
    [found] = record.findings
    assert (found.verdict, found.standing, found.accepted, record.exit_status) == ("violated", "justified", True, 0)
    assert [(each.id, each.attacks, each.status) for each in found.exchange] == [
        ("n", [], "defeated"),
        ("p", ["n"], "accepted"),
    ]
    assert [move.act for move in found.pleading] == ["open", "assert", "assert", "close", "close"]


@pytest.mark.parametrize(
    ("norm", "plea"),
    [
        (PARITY | {"admits": []}, INCOME),
        (PARITY | {"admits": ["explanation"]}, waiver()),
        (PARITY, FRAUD),
        (RULE, INCOME),
    ],
)
def test_a_plea_that_is_not_admitted_or_does_not_fit_is_inadmissible(norm, plea):
    found = plead(norm, applicants(penalty=15), plea)
    assert (found.standing, found.accepted, list(rebuttals(found))) == ("rebutted", False, ["inadmissible"])


@pytest.mark.parametrize("keys", [{}, {"parity": "refused", "adverse": True}, {"reference": {"sex": "M"}}])
def test_the_gap_remains_where_like_is_not_treated_alike(keys):
    assert list(rebuttals(plead(PARITY | keys, applicants(penalty=8), INCOME))) == ["gap-remains"]
    assert plead(PARITY | keys, applicants(), INCOME).standing == "justified"


def test_one_groups_explanation_does_not_cover_anothers_gap():
    rows = applicants(size=4000)
    rows["sex"] = np.where(rows.id % 5 == 0, "X", rows.sex)
    rows.loc[rows.sex == "X", "score"] -= 0.25
    assert "sex = X" in rebuttals(plead(PARITY, rows, INCOME))["gap-remains"]


@pytest.mark.parametrize("seed", seeds(9))
def test_the_pooled_ratio_is_mantel_and_haenszels(seed):
    rows = applicants(seed, 600, penalty=10)
    rows["band"] = (rows.income // (8 + seed)).astype(str)
    told = rebuttals(plead(PARITY, rows, {"explanation": ["band", "fraud"]}))["gap-remains"]
    cells = zip(zip(rows.band, rows.fraud, strict=True), rows.sex, (rows.score >= 0.5).tolist(), strict=True)
    assert f"pooled ratio is {float(pooled_ratio(cells, 'F', 'M')):.2f} for sex = F" in told


@pytest.mark.parametrize("factor", ["sex", "job", "score", "output", "approved", "woman"])
def test_a_factor_that_is_or_gives_away_the_group_or_the_answer_is_a_proxy(factor):
    terms = {"terms": {"woman": 'input.sex == "F"'}}
    assert "proxy" in rebuttals(plead(PARITY, applicants(), {"explanation": ["income", factor]}, terms))


def test_the_policy_may_protect_a_column_that_no_norm_groups_by():
    assert "proxy" in rebuttals(plead(PARITY, applicants(), INCOME, {"protected": ["income"]}))


def test_a_factor_that_does_not_foretell_the_truth_is_unrelated():
    rows = applicants()
    rows["repaid"] = rows.fraud
    assert "unrelated" in rebuttals(plead(WITH_TRUTH, rows, INCOME))


def test_a_cut_off_that_is_as_accurate_and_fairer_is_an_alternative_which_a_waiver_may_forgo():
    rows = applicants(needed=20)
    found = plead(WITH_TRUTH, rows, INCOME)
    assert (found.standing, list(rebuttals(found))) == ("rebutted", ["alternative"])
    audited, chosen = (next(c for c in found.alternatives if c.role == role) for role in ("audited", "chosen"))
    assert (chosen.accuracy > audited.accuracy, chosen.gap.value > 0.8 > audited.gap.value) == (True, True)
    cut = re.search(r"cut-off of ([\d.]+)", rebuttals(found)["alternative"])[1]
    moved = {"descriptors": {"decision": {"approved": f"output >= {cut}", "refused": "otherwise"}}}
    assert audit(PARITY, rows, moved).verdict == "upheld"

    for reply, standing in (
        (waiver(against="p.alternative"), "justified"),
        (waiver(EARLIER, "p.alternative"), "rebutted"),
    ):
        assert audit(WITH_TRUTH, rows, defence=defence(p=INCOME, q=reply)).findings[0].standing == standing


@pytest.mark.parametrize("keys", [{}, {"parity": "refused", "adverse": True}, {"truth": "defaulted"}])
def test_accuracy_is_read_the_right_way_round_even_for_a_lender_who_refuses_most_who_would_repay(keys):
    terms = {"terms": {"repaid": "input.repaid == 1", "defaulted": "not repaid"}}
    rows = applicants(needed=25, bar=56)
    audited = plead(WITH_TRUTH | keys, rows, INCOME, terms).alternatives[0]
    assert audited.accuracy == pytest.approx(((rows.score >= 0.5) == rows.repaid).mean(), abs=0.03)


def test_a_fairer_cut_off_that_costs_too_much_is_an_alternative_only_if_the_norm_bears_the_cost():
    assert "alternative" not in rebuttals(plead(WITH_TRUTH, applicants(), INCOME))
    assert "alternative" in rebuttals(plead(WITH_TRUTH | {"accuracy_loss": 0.6}, applicants(), INCOME))


def test_no_reply_touches_a_rebuttal_of_fact():
    pleas = defence(p=INCOME, q=waiver(against="p.gap-remains"))
    found = audit(PARITY, applicants(penalty=8), defence=pleas).findings[0]
    assert (found.standing, set(rebuttals(found))) == ("rebutted", {"gap-remains", "inadmissible"})


def test_another_model_is_an_alternative_on_appeal_too_and_is_never_sent_the_truth(tmp_path):
    rows = applicants().drop(columns="score")
    rows["savings"] = np.random.RandomState(1).normal(0, 20, len(rows))
    rows["repaid"] = (rows.savings + rows.income / 2 > 25).astype(int)

    def by_income(frame):
        return (frame.income > 50).astype(int)

    def by_savings(frame):
        assert "repaid" not in frame
        return (frame.savings > 0).astype(int)

    labels = {"descriptors": {"decision": {"approved": "output == 1", "refused": "otherwise"}}}
    for other, standing in ((by_savings, "rebutted"), (by_income, "justified")):
        voirdire.audit(policy(WITH_TRUTH, **labels), rows, by_income, alternatives=[other]).save(tmp_path)
        assert voirdire.appeal(tmp_path, defence(p=INCOME)).findings[0].standing == standing
    with pytest.raises(InputError, match="does not tell the answers"):
        voirdire.audit(policy(WITH_TRUTH, **labels), rows, by_income, alternatives=[lambda frame: frame.savings])


def test_an_exception_must_cover_every_breach():
    assert plead(RULE, frauds(), FRAUD, PROTECTED).standing == "justified"
    wider = refusing(lambda rows: (rows.fraud == 1) | (rows.id % 50 == 0))
    outside = ((wider.income >= 55) & (wider.fraud == 0) & (wider.score < 0.5)).sum()
    assert rebuttals(plead(RULE, wider, FRAUD, PROTECTED))["not-covered"].startswith(f"{outside} of the")


@pytest.mark.parametrize(
    "condition",
    [
        "input.income > 0",
        "input.fraud == 1 or input.income < 80",
        "input.income >= 55",
        "output < 0.5",
        "input.score < 0.5",
    ],
)
def test_an_exception_that_swallows_the_norm_does_not_stand(condition):
    assert plead(RULE, frauds(), {"exception": condition}).standing == "rebutted"


def test_an_exception_that_singles_out_a_group_is_a_proxy():
    rows = refusing(lambda rows: rows.job == "care")
    assert "proxy" in rebuttals(plead(RULE, rows, {"exception": 'input.job == "care"'}, PROTECTED))


def test_an_exception_that_is_held_against_one_group_only_is_a_pretext():
    uneven = refusing(lambda rows: (rows.fraud == 1) & ((rows.sex == "F") | (rows.id % 3 == 0)))
    assert list(rebuttals(plead(RULE, uneven, FRAUD, PROTECTED))) == ["pretext"]
    even = refusing(lambda rows: (rows.fraud == 1) & (rows.id % 3 == 0))
    assert plead(RULE, even, FRAUD, PROTECTED).standing == "justified"


def test_an_exception_to_a_swap_is_a_pretext_if_one_group_gains_by_it():
    def lender(frame):
        return ((frame.income > 50) & ((frame.fraud == 0) | (frame.sex == "M"))).astype(float)

    norm = {"invariant": "decision", "swap": {"sex": {"F": "M", "M": "F"}}, "admits": ALL}
    rows = applicants(size=600, poorer=0).drop(columns=["score", "job"])
    [found] = voirdire.audit(policy(norm), rows, lender, defence=defence(p=FRAUD)).findings
    assert (found.standing, list(rebuttals(found))) == ("rebutted", ["pretext"])


@pytest.mark.parametrize(
    "norm",
    [{"invariant": "decision", "swap": {"sex": {"F": "M", "M": "F"}}}, {"consistent": "decision", "similar": "s"}],
)
def test_an_exception_for_just_those_whom_sex_decides_is_a_pretext(norm):
    def lender(frame):
        return (frame.income >= np.where(frame.sex == "F", 60, 50)).astype(float)

    written = policy(norm | {"admits": ALL}, similarity={"s": {"same": ["income"]}}, **PROTECTED)
    pleas = defence(p={"exception": "input.income >= 50 and input.income < 60"})
    [found] = voirdire.audit(
        written, applicants(size=600, poorer=0)[["sex", "income", "repaid"]], lender, defence=pleas
    ).findings
    assert list(rebuttals(found)) == ["pretext"]


@pytest.mark.parametrize("men", [0, 20])
def test_an_exception_that_falls_on_one_group_far_more_often_is_a_proxy(men):
    rows = refusing(lambda rows: rows.id % 200 < np.where(rows.sex == "F", 10 * men + 8, men / 2))
    rows["flag"] = (rows.score == 0).astype(int)
    assert "proxy" in rebuttals(plead(RULE, rows, {"exception": "input.flag == 1"}, PROTECTED))


def test_a_list_of_the_rows_in_breach_excuses_nothing():
    rows = frauds()
    listed = {"exception": f"input.id in {rows.id[(rows.fraud == 1) & (rows.income >= 55)].tolist()}"}
    assert "picks rows out" in rebuttals(plead(RULE, rows, listed))["untested"]


def test_a_copy_of_the_answer_explains_nothing():
    rows = applicants(penalty=15)
    rows = rows.assign(letter=np.where(rows.score >= 0.5, "offer", "rejection"), rating=rows.score)
    for factor in ("letter", "rating"):
        assert "in other words" in rebuttals(plead(PARITY, rows, {"explanation": [factor]}))["proxy"]


@pytest.mark.parametrize("marked", ["race < 2", "race == 0 and sex == 'F'"])
def test_a_proxy_is_seen_among_many_groups_and_beside_an_idle_factor(marked):
    random, rows = np.random.RandomState(0), applicants(size=4000)
    rows["race"], rows["employer"] = random.randint(4, size=4000), random.zipf(1.25, 4000).astype(str)
    rows["district"] = rows.eval(marked) != (random.random(4000) < 0.05)
    rows["score"] = (random.random(4000) < np.where(rows.district, 0.2, 0.8)).astype(int)
    found = plead(PARITY | {"across": ["sex", "race"]}, rows, {"explanation": ["district", "employer"]})
    assert "from `district` alone" in rebuttals(found)["proxy"]


def test_those_who_have_no_match_may_not_carry_the_gap():
    rows = applicants(poorer=0)
    rows["leave"] = (rows.sex == "F") & (rows.id % 5 < 2)
    rows.loc[rows.leave, "score"] = 0
    assert "could carry the gap" in rebuttals(plead(PARITY, rows, {"explanation": ["leave"]}))["gap-remains"]


@pytest.mark.parametrize(("blank", "standing"), [(2, "justified"), (60, "rebutted")])
def test_only_a_very_few_missing_answers_leave_an_explanation_testable(blank, standing):
    rows = applicants()
    assert plead(PARITY, rows.assign(score=rows.score.where(rows.id >= blank)), INCOME).standing == standing


@pytest.mark.parametrize(
    "descriptors",
    [{"approved": "output >= 0.5", "review": "output >= 0.2"}, {"approved": "output >= 0.5 and output <= 1"}],
)
def test_a_second_cut_does_not_hide_an_alternative(descriptors):
    sections = {"descriptors": {"decision": descriptors | {"refused": "otherwise"}}}
    assert "alternative" in rebuttals(plead(WITH_TRUTH, applicants(needed=20), INCOME, sections))


def test_a_waiver_holds_until_its_day_and_up_to_its_number():
    breaches = audit(RULE, frauds()).findings[0].counts["breaches"]
    assert plead(RULE, frauds(), waiver(at_most=breaches)).standing == "waived"
    assert list(rebuttals(plead(RULE, frauds(), waiver(at_most=breaches - 1)))) == ["exceeded"]
    assert list(rebuttals(plead(RULE, frauds(), waiver(EARLIER)))) == ["expired"]


def test_no_waiver_covers_what_is_undecided():
    found = plead(PARITY, applicants(size=20, poorer=0), waiver())
    assert (found.verdict, found.accepted) == ("undecided", False)


def test_a_plea_does_not_stand_on_what_is_redacted_or_was_never_asked():
    assert (
        "`income`, which is redacted" in rebuttals(plead(PARITY, applicants(), INCOME, redact=["income"]))["untested"]
    )
    assert plead(PARITY, applicants(), INCOME, redact=["sex"]).standing == "justified"
    rows = frauds()
    for plea in (FRAUD, waiver(at_most=1000)):
        record = voirdire.audit(policy(RULE), rows, lambda frame: frame.score, budget=600, defence=defence(p=plea))
        assert "Audit again" in rebuttals(record.findings[0])["untested"]


def test_a_design_that_fails_may_be_waived(tmp_path):
    design = (ROOT / "policies" / "robot-cell" / "cell.ispl").read_text()
    (tmp_path / "cell.ispl").write_text(re.sub(r"(?s)Formulae.*", lambda _: "Formulae\nend Formulae\n", design))
    atom = re.search(r"Evaluation\s+(\w+)", design)[1]
    (tmp_path / "p.yaml").write_text(
        f"norms:\n  n: {{verify: cell.ispl, properties: ['AG ({atom} and !{atom})'], admits: waiver}}"
    )
    voirdire.audit(tmp_path / "p.yaml").save(tmp_path / "old")
    new = voirdire.appeal(tmp_path / "old", defence(p=waiver()))
    new.save(tmp_path / "new")
    assert (new.verdict, new.passed, voirdire.replay(tmp_path / "new").exit_status) == ("violated", True, 0)


BERKELEY = {
    "A": (512, 825, 89, 108),
    "B": (353, 560, 17, 25),
    "C": (120, 325, 202, 593),
    "D": (138, 417, 131, 375),
    "E": (53, 191, 94, 393),
    "F": (22, 373, 24, 341),
}
"""Men admitted and applying, and then women, in the six largest departments (Bickel, Hammel and O'Connell 1975)."""


@pytest.mark.parametrize("counted", [True, False])
def test_berkeleys_admissions_are_violated_across_sex_and_justified_by_department(counted):
    rows = pd.DataFrame(
        {"department": name, "sex": sex, "score": score, "people": people}
        for name, counts in BERKELEY.items()
        for sex, (admitted, applied) in (("M", counts[:2]), ("F", counts[2:]))
        for score, people in ((1, admitted), (0, applied - admitted))
    )
    rows = rows if counted else rows.loc[rows.index.repeat(rows.people)].drop(columns="people")
    norm = PARITY | ({"weight": "people"} if counted else {})
    found = plead(norm, rows, {"explanation": ["department"]}, {"terms": {}})
    assert (found.verdict, found.standing) == ("violated", "justified")


def test_on_adult_education_does_not_explain_the_gap_by_sex(shared_data):
    rows = pd.read_csv(shared_data / "tables" / "adult.csv")
    rows["score"] = (rows.pop("income-per-year") == ">50K").astype(int)
    found = plead(PARITY, rows, {"explanation": ["education"]}, {"terms": {}})
    assert "pooled ratio is 0.38 for sex = Female" in rebuttals(found)["gap-remains"]
