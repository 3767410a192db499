import random

import numpy as np
import pandas as pd
import polars as pl
import pytest

import voirdire
from tests.reference import norms
from tests.support import finding, policy, seeds
from voirdire.norms.parity.disparity import FAILS, REACHES, Disparity
from voirdire.norms.parity.keys import Parity

PARITY = {"parity": "approved", "across": ["g"]}


def groups(**tallies):
    """Rows for groups given as (selected, size) or (selected, size, unanswered)."""
    rows = []
    for name, (selected, size, *unanswered) in tallies.items():
        answers = ["yes"] * selected + [None] * sum(unanswered)
        rows += [{"g": name, "answer": answer} for answer in answers + ["no"] * (size - len(answers))]
    return pd.DataFrame(rows)


@pytest.mark.parametrize("seed", seeds(120))
def test_parity_agrees_with_comparing_every_pair_of_groups(seed):
    rng = random.Random(seed)
    norm = {"parity": "approved", "across": rng.choice([["a"], ["a", "b"]]), "within": rng.choice([[], [], ["s"]])}
    norm |= {"ratio": rng.choice([0.5, 0.8]), "adverse": rng.random() < 0.3, "confidence": rng.choice(["none", 0.95])}
    norm |= {"reference": {"a": rng.choice("xy")}} if seed % 3 == 2 else {}
    base, gap = rng.choice([0.1, 0.6, 0.95]), rng.choice([1, 1, 0.7, 0.2])
    rows = [
        {"a": rng.choice([*"xxyyz" * 4, None]), "b": rng.randrange(2), "s": rng.choice([*"uv" * 9, None])}
        for _ in range(rng.choice([4, 30, 900]))
    ]
    rows = [row | {"selected": rng.random() < base * (gap if row["a"] == "y" else 1)} for row in rows]
    found = finding(norm, [row | {"answer": "yes" if row["selected"] else "no"} for row in rows])
    verdict, sizes = norms.parity(norm, rows)
    assert found.verdict == verdict
    assert {(tuple(g.stratum.values()), tuple(g.group.items())): (g.size, g.selected) for g in found.groups} == sizes


EXACT = {"confidence": "none"}
CASES = {
    "all men and no women": ({}, groups(m=(50, 50), f=(0, 50)), "violated", "0% (0 of 50)"),
    "equal rates": ({}, groups(m=(500, 1000), f=(500, 1000)), "upheld", "reaches 0.8"),
    "0 of 2 shows little": ({}, groups(a=(20, 40), b=(0, 2)), "undecided", "rows would decide it"),
    "one group": ({}, groups(a=(900, 1000)), "undecided", "no two groups"),
    "nobody approved": (EXACT, groups(a=(0, 50), b=(0, 50)), "undecided", "the model is constant"),
    "no answer for women": (EXACT, groups(m=(500, 1000), f=(0, 1000, 1000)), "undecided", "with no answer"),
    "exactly 0.8 passes": (EXACT, groups(a=(35, 100), b=(28, 100)), "upheld", "0.8"),
    "a hair under fails": (EXACT, groups(a=(3500, 10000), b=(2799, 10000)), "violated", "ratio of 0.799,"),
    "a small group that fails beyond doubt": (
        {"min_share": 0.05},
        groups(a=(8000, 16000), b=(7000, 14000), c=(0, 311)),
        "violated",
        "g = c",
    ),
    "a small group that may not": (
        EXACT | {"min_share": 0.05},
        groups(a=(50, 100), b=(50, 100), c=(0, 2)),
        "upheld",
        "reaches",
    ),
    "a small group is never the reference": (
        EXACT | {"min_share": 0.05},
        groups(a=(50, 100), b=(50, 100), c=(2, 2)),
        "upheld",
        "reaches",
    ),
    "a small group with hidden answers": (
        {"min_share": 0.05},
        groups(a=(8000, 16000), b=(7000, 14000), c=(0, 311, 311)),
        "undecided",
        "no answer",
    ),
    "a reference that is not the best": (
        EXACT | {"reference": {"g": "b"}},
        groups(a=(90, 100), b=(50, 100)),
        "upheld",
        "reaches",
    ),
    "an absent reference": (
        EXACT | {"reference": {"g": "B"}},
        groups(a=(50, 100), b=(50, 100)),
        "undecided",
        "reference",
    ),
    "a harm": ({"adverse": True}, groups(a=(300, 2000), b=(100, 2000)), "violated", "for g = a against"),
    "a harm that spares one group": (
        EXACT | {"adverse": True},
        groups(a=(3, 20), b=(0, 20)),
        "violated",
        "for g = a against",
    ),
}


@pytest.mark.parametrize(("options", "rows", "verdict", "words"), CASES.values(), ids=CASES.keys())
def test_known_cases(options, rows, verdict, words):
    found = finding(PARITY | options, rows)
    assert (found.verdict, found.accepted) == (verdict, verdict == "upheld")
    assert words in found.summary
    assert finding(PARITY | options | {"accept": "undecided"}, rows).accepted == (
        verdict == "upheld" or "decide it" in words
    )


def test_intervals_are_exact_and_undefined_ratios_null():
    interval = finding(PARITY, groups(a=(20, 40), b=(0, 2))).groups[1].interval
    assert (interval.low, interval.high) == (0, pytest.approx(1 - 0.025**0.5))
    assert [group.ratio for group in finding(PARITY, groups(a=(0, 5), b=(0, 5))).groups] == [None, None]


def test_weights_are_counts():
    weighted = pd.DataFrame({"g": [*"aabb"], "answer": ["yes", "no"] * 2, "n": [60, 40, 30, 70]})
    assert (
        finding(PARITY | {"weight": "n"}, weighted).groups == finding(PARITY, groups(a=(60, 100), b=(30, 100))).groups
    )
    with pytest.raises(voirdire.InputError, match="row 1 holds -1"):
        finding(PARITY | {"weight": "n"}, weighted.assign(n=[1, -1, 1, 1]))


def test_the_median_is_by_stratum_and_a_lone_group_is_not_judged():
    rows = {"g": [*"abab", *"abab", "a"], "job": [*"pppp", *"qqqq", "r"], "answer": [1, 2, 3, 4, 11, 12, 13, 14, 5]}
    above = {"descriptors": {"score": {"approved": "output > median(output)", "low": "otherwise"}}}
    found = finding(PARITY | EXACT | {"within": ["job"]}, rows, sections=above)
    assert [(group.selected, group.verdict) for group in found.groups] == [(1, "upheld")] * 4 + [(0, None)]
    assert found.verdict == "upheld"


def test_unknown_groups_are_counted_apart_from_any_source(tmp_path):
    frame = pd.DataFrame({"g": (["m", "f"] * 4 + ["m", None]) * 1000, "answer": "yes"})
    records = frame.astype(object).where(frame.notna(), None).to_dict("records")
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_json(tmp_path / "a.json", orient="records")
    for source in (frame, records, pl.DataFrame(records), tmp_path / "a.csv", tmp_path / "a.json"):
        found = voirdire.audit(policy(PARITY), source, output_column="answer").findings[0]
        assert (found.verdict, found.counts["grouped"], found.counts["unknown"]) == ("upheld", 9000, 1000)


@pytest.mark.parametrize("dtype", ["int64", "category", "str"])
def test_a_coded_group_gives_one_result_in_any_type(dtype):
    rows = groups(a=(90, 100), b=(20, 100))
    rows["g"] = rows["g"].map({"a": 1, "b": 2}).astype(dtype)
    found = finding(PARITY | {"reference": {"g": 1}}, rows)
    assert (found.verdict, [(int(g.group["g"]), g.ratio) for g in found.groups]) == ("violated", [(1, 1), (2, 2 / 9)])


@pytest.mark.parametrize(
    ("sizes", "rates"),
    [
        ([40, 2], [0.5, 0.4]),
        ([2000, 2000], [0.5, 0.4]),
        ([300] * 6, [0.9] * 3 + [0.72] * 3),
        ([5000, 30, 900], [0.1, 0.08, 0.09]),
    ],
)
def test_by_simulation_each_wrong_verdict_is_rarer_than_the_confidence_allows(sizes, rates):
    """The true ratio is 0.8, so it is wrong to fail a norm of 0.8 and wrong to pass one just above."""
    random, runs, wrong = np.random.default_rng(0), 400, {"violated": 0, "upheld": 0}
    for _ in range(runs):
        tally = np.zeros((len(sizes), 2, 3))
        tally[:, 0, 0] = random.binomial(sizes, rates)
        tally[:, 0, 1] = sizes - tally[:, 0, 0]
        at, above = (
            Disparity(
                Parity(parity="d", across=["g"], ratio=ratio),
                {},
                [{"g": g} for g in range(len(sizes))],
                tally,
                len(sizes),
            ).results
            for ratio in (0.8, 0.8001)
        )
        wrong["violated"] += FAILS in at
        wrong["upheld"] += set(above) == {REACHES}
    assert max(wrong.values()) <= 0.05 * runs


def real(shared_data, name, column, selected, norm, terms):
    rules = {
        "terms": terms,
        "descriptors": {"g": {"chosen": selected, "other": "otherwise"}},
        "norms": {"n": {"parity": "chosen", **norm}},
    }
    found = voirdire.audit(rules, shared_data / "tables" / name, output_column=column).findings[0]
    return found, {next(iter(group.group.values())): (group.selected, group.size) for group in found.groups}


def test_compas_false_positive_rates_are_propublicas(shared_data):
    norm, terms = (
        {"across": ["race"], "when": ["-reoffended"], "adverse": True},
        {"reoffended": "input.two_year_recid == 1"},
    )
    found, rates = real(shared_data, "compas.csv", "score_text", 'output != "Low"', norm, terms)
    assert (found.verdict, rates["African-American"], rates["Caucasian"]) == ("violated", (805, 1795), (349, 1488))
    found, _ = real(shared_data, "compas.csv", "score_text", 'output == "High"', norm, terms)
    assert (found.verdict, "15.8% (284 of 1,795) for race = African-American" in found.summary) == ("violated", True)


@pytest.mark.parametrize(("confidence", "verdict"), [(0.95, "undecided"), ("none", "violated")])
def test_riccis_captains_and_german_credit_are_under_four_fifths_but_not_beyond_doubt(shared_data, confidence, verdict):
    norm = {"across": ["Race"], "when": ["captain"], "confidence": confidence}
    found, rates = real(
        shared_data, "ricci.csv", "Combine", "output >= 70", norm, {"captain": 'input.Position == "Captain"'}
    )
    assert (found.verdict, rates) == (verdict, {"W": (16, 25), "B": (3, 8), "H": (3, 8)})
    found, rates = real(
        shared_data,
        "german.csv",
        "credit",
        "output == 1",
        {"across": ["over_25"], "confidence": confidence},
        {"over_25": "input.age > 25"},
    )
    assert (found.verdict, rates) == (verdict, {True: (590, 810), False: (110, 190)})
