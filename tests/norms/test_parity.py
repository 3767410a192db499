import random
import re

import pandas as pd
import polars as pl
import pytest

import voirdire
from tests.reference import parity as reference
from tests.support import finding, policy, seeds

PARITY = {"parity": "approved", "across": ["g"]}
EXACT, SIGNIFICANCE = {"confidence": "none"}, {"test": "significance"}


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
    norm |= {"ratio": rng.choice([0.5, 0.8]), "adverse": rng.random() < 0.3, "despite": ["thin-coverage", "one-sided"]}
    norm |= rng.choice([{}, {}, {"confidence": 0.8}, EXACT, {"interval": "exact"}, SIGNIFICANCE])
    norm |= {"reference": {"a": rng.choice("xy")}} if seed % 3 == 2 else {}
    base, gap = rng.choice([0.1, 0.6, 0.95]), rng.choice([1, 1, 0.7, 0.2])
    rows = [
        {"a": rng.choice([*"xxyyz" * 4, None]), "b": rng.randrange(2), "s": rng.choice([*"uv" * 9, None])}
        for _ in range(rng.choice([4, 30, 900]))
    ]
    rows = [row | {"selected": rng.random() < base * (gap if row["a"] == "y" else 1)} for row in rows]
    found = finding(norm, [row | {"answer": "yes" if row["selected"] else "no"} for row in rows])
    assert_as_defined(found, norm, rows)


def assert_as_defined(found, norm, rows):
    listed = {
        (tuple(g.stratum.values()), tuple(g.group.items())): (g.selected, g.size, g.verdict) for g in found.groups
    }
    assert (found.verdict, listed) == reference.parity(norm, rows)
    for group in found.groups:
        if norm.get("test") is None and (ends := group.ratio_interval) and not group.note:
            assert (group.verdict == "violated") == (ends.high is not None and ends.high < norm["ratio"])
            assert (group.verdict == "upheld") == (ends.low is None or ends.low >= norm["ratio"])


@pytest.mark.parametrize("seed", seeds(12))
def test_in_a_crowded_table_the_references_that_are_skipped_change_nothing(seed):
    rng = random.Random(seed)
    norm = PARITY | {"ratio": 0.5, "adverse": seed % 2 == 1} | [{}, {"interval": "exact"}, EXACT][seed // 2 % 3]
    shapes = [(rng.choice([40, 150, 400]), rng.choice([0.15, 0.4, 0.5, 0.6])) for _ in range(28)]
    rows = [{"g": g, "selected": rng.random() < rate} for g, (size, rate) in enumerate(shapes) for _ in range(size)]
    assert_as_defined(finding(norm, [row | {"answer": "yes" if row["selected"] else "no"} for row in rows]), norm, rows)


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
    "a harm's ratio fits its rates": (
        {"adverse": True},
        groups(a=(400, 2000), b=(100, 2000)),
        "violated",
        "for g = b: the second over the first gives a ratio of 0.25,",
    ),
    "a small group that is all approved": ({}, groups(a=(600, 600), b=(14, 14)), "upheld", "reaches"),
    "one fewer is too few, for 0.8 ** 13 is 5.5%": (
        {},
        groups(a=(600, 600), b=(13, 13)),
        "undecided",
        "rows would decide it",
    ),
    "the score interval decides": ({}, groups(a=(100, 200), b=(60, 200)), "violated", "shortfall of 40 people"),
    "the exact one does not": (
        {"interval": "exact"},
        groups(a=(100, 200), b=(60, 200)),
        "undecided",
        "gap itself is significant (p < 0.001)",
    ),
    "a tiny best group does not shield a significant gap": (
        {},
        groups(a=(50, 100), b=(30, 100), c=(1, 1)),
        "undecided",
        "for g = b against 50% (50 of 100) for g = a",
    ),
    "plain fractions say so": (EXACT, groups(a=(5, 10), b=(5, 10)), "upheld", "chance was not tested"),
    "the convention fails": (SIGNIFICANCE, groups(a=(50, 100), b=(30, 100)), "violated", "significant (p = 0.004)"),
    "the convention passes a significant but slight gap": (
        SIGNIFICANCE,
        groups(a=(5000, 10000), b=(4300, 10000)),
        "upheld",
        "0.86",
    ),
    "the convention on few rows": (SIGNIFICANCE, groups(a=(5, 10), b=(3, 10)), "undecided", "rows would decide it"),
    "the convention with unknowns": (SIGNIFICANCE, groups(a=(50, 100), b=(30, 100, 20)), "undecided", "no answer"),
}


@pytest.mark.parametrize(("options", "rows", "verdict", "words"), CASES.values(), ids=CASES.keys())
def test_known_cases(options, rows, verdict, words):
    found = finding(PARITY | options, rows)
    assert (found.verdict, found.accepted) == (verdict, verdict == "upheld")
    assert words in found.summary
    assert finding(PARITY | options | {"accept": "undecided"}, rows).accepted == (
        verdict == "upheld" or "decide it" in words
    )
    assert verdict != "undecided" or "decide it" in found.summary


def test_the_summary_names_the_largest_loser_its_real_rival_and_what_is_open():
    found = finding(PARITY, groups(a=(900, 1500), b=(360, 1200), c=(3, 3), d=(5, 100), e=(2, 6)))
    assert found.summary == (
        "The rate of approved is 30% (360 of 1,200) for g = b against 60% (900 of 1,500) for g = a: a ratio of 0.5, "
        "below 0.8 at 95% confidence. That is a shortfall of 360 people. Also failing: g = d. "
        "Still open: g = a, g = e and g = c."
    )
    assert "for g = b against" in finding(PARITY, groups(a=(150, 300), b=(115, 300), c=(0, 3))).summary


def test_the_rows_that_are_said_to_decide_it_do():
    summary = finding(PARITY, groups(a=(20, 40), b=(19, 40))).summary
    times = -(-int(re.search(r"roughly ([\d,]+) rows", summary)[1].replace(",", "")) // 80)
    verdicts = [finding(PARITY, groups(a=(20 * n, 40 * n), b=(19 * n, 40 * n))).verdict for n in (times // 2, times)]
    assert verdicts == ["undecided", "upheld"]


def test_a_group_that_has_failed_leaves_its_risk_to_the_others():
    for third, verdict in (((100, 200), "undecided"), ((1, 200), "violated")):
        assert finding(PARITY, groups(a=(100, 200), b=(59, 200), c=third)).groups[1].verdict == verdict


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_each_group_shows_its_gap_from_the_reference(format):
    record = voirdire.audit(policy(PARITY), groups(a=(50, 100), b=(30, 100), c=(1, 7)), output_column="answer")
    a, b, c = record.findings[0].groups
    assert (a.z, a.p, a.shortfall) == (None, None, None)
    assert (b.z, b.shortfall, c.shortfall) == pytest.approx((-0.2 / (0.4 * 0.6 / 50) ** 0.5, 20, 2.5))
    assert (b.p, c.p) == pytest.approx([reference.p_value(own, (50, 100)) for own in ((30, 100), (1, 7))])
    assert all(words in record.render(format).replace("\\", "") for words in ("Shortfall", f"{c.p:.3f}"))


@pytest.mark.parametrize(
    ("outside", "inside", "verdict"), [("yes", "no", "upheld"), ("no", "no", "undecided"), ("yes", None, "undecided")]
)
def test_a_harm_that_nobody_in_the_class_suffers_must_be_seen_outside_it(outside, inside, verdict):
    rows = {"g": [*"ab"] * 40, "x": [0] * 40 + [1] * 40, "answer": [outside] * 40 + [inside] + ["no"] * 39}
    norm, sections = PARITY | {"adverse": True, "when": ["t"]}, {"terms": {"t": "input.x == 1"}}
    assert finding(norm, rows, sections=sections).verdict == verdict
    assert finding(norm | {"adverse": False}, rows, sections=sections).verdict == "undecided"


def towns(number, selected, size, *unanswered):
    return {f"t{town}": (selected, size, *unanswered) for town in range(number)}


def blanks(selected, size, *unanswered):
    return groups(x=(selected, size, *unanswered)).assign(g=None)


def jobs(**tables):
    return pd.concat(rows.assign(job=None if job == "blank" else job) for job, rows in tables.items())


EVEN, SHARE, WITHIN = {"a": (600, 1000), "b": (600, 1000)}, {"min_share": 0.02}, {"within": ["job"]}
LEFT_OUT = {
    "mostly blank": ({}, pd.concat([groups(**EVEN), blanks(1800, 3000)]), "60% have an unknown g"),
    "mostly lone": (WITHIN, jobs(p=groups(**EVEN), q=groups(a=(9, 3000))), "60% are in strata with only one group"),
    "mostly small": (SHARE, groups(**EVEN, **towns(60, 30, 50)), "60% are in groups under `min_share`"),
    "small and refused": (SHARE, groups(**EVEN, **towns(400, 0, 4)), "400 groups under `min_share` hold 1,600"),
    "small and unanswered": (SHARE, groups(**EVEN, **towns(400, 0, 2, 2)), "a rate of 0% to 100% against 60%"),
    "small and favoured": (SHARE, groups(**EVEN, **towns(400, 4, 4)), "a rate of 100% against 60%"),
    "small and alike": (SHARE, groups(**EVEN, **towns(300, 3, 5)), None),
    "a few tiny groups": (SHARE, groups(**EVEN, c=(0, 2), d=(1, 3)), None),
    "blank and refused": ({}, pd.concat([groups(**EVEN), blanks(0, 500)]), "500 inputs of unknown g have a rate of 0%"),
    "blank and alike": ({}, pd.concat([groups(**EVEN), blanks(890, 1500)]), None),
    "blank and slightly off": ({}, pd.concat([groups(**EVEN), blanks(825, 1500)]), None),
    "refused, but too few to matter": ({}, pd.concat([groups(**EVEN), blanks(0, 60)]), None),
    "blank beside a lone group": (
        WITHIN,
        jobs(p=groups(**EVEN), q=pd.concat([groups(a=(80, 100)), blanks(10, 100)])),
        "unknown g where job = q",
    ),
    "a gap in the blank stratum": (
        WITHIN,
        jobs(p=groups(**EVEN), blank=groups(a=(160, 200), b=(20, 200))),
        "among the inputs of unknown job, those with g = b",
    ),
    "no gap in the blank stratum": (WITHIN, jobs(p=groups(**EVEN), blank=groups(a=(20, 200), b=(22, 200))), None),
}


@pytest.mark.parametrize(("options", "rows", "cause"), LEFT_OUT.values(), ids=LEFT_OUT.keys())
def test_those_left_out_raise_a_doubt_if_they_could_hide_a_failure(options, rows, cause):
    found = finding(PARITY | options | {"accept": "undecided"}, rows)
    assert [doubt.code for doubt in found.doubts] == ["thin-coverage"] * bool(cause)
    assert found.accepted == (cause is None)
    assert (cause or "reaches") in found.summary
    assert finding(PARITY | options | {"despite": "thin-coverage"}, rows).verdict == "upheld"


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


def test_counts_say_that_they_are_counts_and_sampling_weights_add_no_certainty():
    rows = groups(a=(10, 20), b=(10, 20)).assign(w=3000)
    counted, sampled = (finding(PARITY | {key: "w"}, rows) for key in ("weight", "survey_weight"))
    assert (counted.verdict, "read as counts, so 40 rows" in counted.notes[0]) == ("upheld", True)
    assert (sampled.verdict, sampled.coverage.of) == ("undecided", 40)
    assert sampled.measures == finding(PARITY, rows).measures


def test_sampling_weights_give_the_rates_and_the_effective_size():
    rows = pd.DataFrame({"g": [*"aaaabbbb"], "answer": ["yes", "no"] * 4, "w": [1.5, 1.5, 0.5, 0.5, 3, 1, 1, 1]})
    a, b = finding(PARITY | {"survey_weight": "w"}, rows).groups
    # Kish's size for b is 3, and the variance of its rate gives 4 * 2 * 36 / (10 * 4 + 2 * 16) = 4.
    assert (a.rate, b.rate, a.effective_size, b.effective_size) == pytest.approx((1 / 2, 2 / 3, 3.2, 3))
    assert (a.size, a.selected, a.shortfall) == pytest.approx((4, 2, 4 / 6))
    with pytest.raises(voirdire.InputError, match="survey_weight"):
        finding(PARITY | {"weight": "w"}, rows)
    with pytest.raises(voirdire.InputError, match="row 0 holds nothing"):
        finding(PARITY | {"survey_weight": "w"}, rows.assign(w=[None] + [1.0] * 7))


def test_a_few_blank_rows_that_carry_most_of_the_weight_are_a_doubt():
    rows = pd.concat([groups(**EVEN).assign(w=1), blanks(6, 10).assign(w=800)])
    assert "only 20% of the weight" in finding(PARITY | {"survey_weight": "w"}, rows).summary


@pytest.mark.parametrize("keys", [{"weight": "w", "survey_weight": "w"}, EXACT | SIGNIFICANCE])
def test_keys_that_contradict_each_other_are_refused(keys):
    with pytest.raises(voirdire.InputError, match="keep "):
        voirdire.load_policy(policy(PARITY | keys))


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
