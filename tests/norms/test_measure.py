import random
import re

import numpy as np
import pandas as pd
import pytest

import voirdire
from tests.norms.test_parity import groups
from tests.reference import measures as reference
from tests.support import DECISION, finding, policy, seeds
from voirdire.norms.measure.keys import Measured
from voirdire.norms.measure.table import MEASURES

ITEMS = pd.DataFrame({"id": reference.CATALOGUE, "small": map(reference.matches, reference.CATALOGUE)})
SECTIONS = {"terms": {"good": "input.truth == 1", "kept": "input.kept == 1"}, "descriptors": DECISION}
PLAIN = {"confidence": "none", "despite": list(Measured.doubts)}
TPR = {"measure": "true_positive_rate", "of": "approved", "truth": "good", "across": ["g"], "difference": 0.1}


def keys(measure):
    definition = MEASURES[measure]
    given = {
        "measure": measure,
        "of": {"descriptor": "approved", "number": "output", "items": "output.small"}.get(definition.of),
    }
    given |= {"truth": {"truth": "good"}, "relevant": {"relevant": "relevant"}}.get(definition.needs, {})
    return {key: value for key, value in given.items() if value}


def judged(norm, rows, **options):
    """Each row holds an answer of each sort, and the measure's is the recorded one."""
    frame, takes = pd.DataFrame(rows), MEASURES[norm["measure"]].of
    if "answer" not in frame:
        column = {"descriptor": "said", "number": "score"}.get(takes, "listed")
        frame["answer"] = frame[column].map({1: "yes", 0: "no"}) if column == "said" else frame[column]
    frame = frame.assign(**{name: 1 for name in ("truth", "kept") if name not in frame})
    return finding(norm, frame, sections=SECTIONS, **({"items": ITEMS} | options))


def random_row(rng):
    truth, listed = rng.randrange(2), rng.choices(reference.CATALOGUE, k=rng.randint(1, 5))
    return {
        "a": rng.choice("xxyyz"),
        "b": rng.randrange(2),
        "s": rng.choice("uv"),
        "weight": rng.choice([1, 1, 2, 5]),
        "truth": truth,
        "said": int(rng.random() < 0.3 + 0.4 * truth),
        "score": rng.randint(0, 7 + 3 * truth) / 10,
        "listed": listed,
        "relevant": rng.choices(reference.CATALOGUE, k=rng.choice([0, 1, 3, 7])),
        "kept": 1,
    }


def random_norm(rng, measure):
    definition = MEASURES[measure]
    norm = keys(measure) | PLAIN | {"weight": "weight", "across": rng.choice([[], ["a"], ["b"], ["a", "b"]])}
    norm |= {"within": rng.choice([[], [], ["s"]])} | ({"top": 3} if definition.of_lists and rng.random() < 0.5 else {})
    bounds = {"at_least": rng.choice([0.05, 0.3]), "at_most": rng.choice([0.6, 0.95])}
    if norm["across"]:
        bounds |= {"ratio": rng.choice([0.2, 0.7]), "difference": rng.choice([0.15, 0.6])}
        bounds |= {"standardised_difference": rng.choice([0.3, 0.9])} if definition.of_rows else {}
    return norm | dict(rng.sample(sorted(bounds.items()), rng.choice([1, 1, 2])))


def figures(found, name):
    return {(tuple(m.stratum.items()), tuple(m.group.items())): m.value for m in found.measures if m.name == name}


@pytest.mark.parametrize("seed", seeds(12))
@pytest.mark.parametrize("measure", MEASURES)
def test_figures_and_verdicts_agree_with_the_definitions(measure, seed):
    rng = random.Random(f"{measure}{seed}")
    norm = random_norm(rng, measure)
    rows = [random_row(rng) for _ in range(rng.choice([200] if "standardised_difference" in norm else [8, 40, 200]))]
    found, (verdict, expected) = judged(norm, rows), reference.judge(norm, rows)
    assert figures(found, measure) == pytest.approx(expected)
    assert found.verdict == verdict, found.summary


@pytest.mark.parametrize("seed", seeds(6))
@pytest.mark.parametrize("measure", [name for name in MEASURES if name != "mean"])
def test_a_verdict_with_unknowns_holds_however_they_are_filled_in(measure, seed):
    rng = random.Random(f"{measure}{seed}")
    rows = [random_row(rng) | {"listed": rng.choices(reference.CATALOGUE, k=3)} for _ in range(30)]
    blanks = {row: rng.choice([("truth",), ("kept",), ("said", "score", "listed")]) for row in rng.sample(range(30), 4)}
    norm = keys(measure) | PLAIN | {"weight": "weight", "when": ["kept"]}

    def filled():
        fills = {row: random_row(rng) | {"kept": rng.randrange(2), "score": rng.randrange(2)} for row in blanks}
        fills = {row: fill | {"listed": [rng.choice(reference.CATALOGUE)] * 3} for row, fill in fills.items()}
        whole = [row | {name: fills[i][name] for name in blanks.get(i, ())} for i, row in enumerate(rows)]
        return reference.figure(measure, [row for row in whole if row["kept"]], 3)

    possible = [filled() for _ in range(40)]
    holed = [row | dict.fromkeys(blanks.get(i, ())) for i, row in enumerate(rows)]
    # The least that was found could be the truth, so a bound just above it cannot be upheld, nor one at it violated.
    for key, edge, step in (("at_least", min(possible), 1e-6), ("at_most", max(possible), -1e-6)):
        for allowed, wrong in ((edge + step, "upheld"), (min(possible) + max(possible) - edge, "violated")):
            if 1e-3 < allowed < 0.999 or (measure == "calibration" and allowed > 0):
                assert judged(norm | {key: allowed}, holed).verdict != wrong


@pytest.mark.parametrize("seed", seeds(36))
def test_a_rate_with_a_ratio_is_parity(seed):
    rng = random.Random(seed)
    shared = {"across": rng.choice([["a"], ["a", "b"]]), "within": rng.choice([[], ["s"]]), "ratio": 0.7}
    shared |= rng.choice([{}, {"confidence": "none"}, {"test": "significance"}, {"interval": "exact"}])
    shared |= rng.choice([{}, {"weight": "weight"}, {"survey_weight": "weight"}])
    shared |= rng.choice([{}, {"adverse": True}, {"reference": {"a": "x"}}, {"min_share": 0.15}])
    rows = [random_row(rng) for _ in range(rng.choice([12, 150, 1500]))]
    for row in rng.sample(rows, rng.choice([0, 0, 5])):
        row[rng.choice(["a", "said", "s"])] = None
    rate = judged({"measure": "rate", "of": "approved"} | shared, rows)
    parity = finding(
        {"parity": "approved"} | shared, [r | {"answer": {1: "yes", 0: "no"}.get(r["said"])} for r in rows]
    )
    same = {"verdict", "accepted", "complete", "coverage", "doubts", "measures", "counts", "groups"}
    assert rate.model_dump(include=same) == parity.model_dump(include=same)


def test_values_equal_those_of_scikit_learn_and_fairlearn():
    from sklearn import metrics

    fairlearn = pytest.importorskip("fairlearn.metrics")
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"g": random.choice([*"abc"], 600), "score": random.integers(0, 11, 600) / 10})
    frame = frame.assign(truth=1 * (random.random(600) < frame.score), said=1 * (frame.score > 0.5))
    frame["w"] = random.lognormal(size=600)
    peers = {
        "rate": fairlearn.selection_rate,
        "true_positive_rate": fairlearn.true_positive_rate,
        "false_positive_rate": fairlearn.false_positive_rate,
        "true_negative_rate": fairlearn.true_negative_rate,
        "false_negative_rate": fairlearn.false_negative_rate,
        "precision": metrics.precision_score,
        "negative_predictive_value": lambda *pair, **weights: metrics.precision_score(*pair, pos_label=0, **weights),
        "accuracy": metrics.accuracy_score,
        "mean": fairlearn.mean_prediction,
        "auc": metrics.roc_auc_score,
        "brier": metrics.brier_score_loss,
    }
    for name, metric in peers.items():
        answers = frame.said if MEASURES[name].of == "descriptor" else frame.score
        theirs = fairlearn.MetricFrame(
            metrics=metric,
            y_true=frame.truth,
            y_pred=answers,
            sensitive_features=frame.g,
            sample_params={"sample_weight": frame.w},
        )
        found = judged(keys(name) | {"across": ["g"], "survey_weight": "w", "ratio": 0.8, "difference": 0.1}, frame)
        assert list(figures(found, name).values()) == pytest.approx(list(theirs.by_group), rel=1e-12)
        assert max(figures(found, "difference").values()) == pytest.approx(theirs.difference())
        assert min(figures(found, "ratio").values()) == pytest.approx(theirs.ratio())
    scores, relevant = random.random((50, 12)), random.random((50, 12)) < 0.5
    rows = {"listed": np.argsort(-scores).tolist(), "relevant": [np.flatnonzero(row).tolist() for row in relevant]}
    for top in (None, 4):
        found = judged(keys("ndcg") | {"at_least": 0.5} | ({"top": top} if top else {}), rows)
        assert found.measures[0].value == pytest.approx(metrics.ndcg_score(relevant, scores, k=top))


def confusion(**tallies):
    """Rows for groups given as (true positives, positives, false positives, negatives)."""
    sides = (groups(**{name: each[at : at + 2] for name, each in tallies.items()}) for at in (0, 2))
    return pd.concat([side.assign(truth=truth) for side, truth in zip(sides, (1, 0), strict=True)], ignore_index=True)


def numbers(**samples):
    return pd.DataFrame([{"g": name, "answer": value} for name, values in samples.items() for value in values])


def lists(answers, **columns):
    return pd.DataFrame({"answer": answers, "g": np.resize(["a", "b"], len(answers)), **columns})


FAIR = confusion(a=(800, 1000, 200, 1000), b=(790, 1000, 200, 1000))
UNFAIR = confusion(a=(800, 1000, 200, 1000), b=(500, 1000, 200, 1000))
SPREAD, MEAN = np.linspace(0, 10, 400), {"measure": "mean", "of": "output", "across": ["g"], "difference": 1}
EXPOSURE, RECALL = keys("exposure"), keys("recall") | {"across": ["g"], "difference": 0.1}
VARIED = [[i % 12, (i + 5) % 12] for i in range(0, 3000, 5)][:600]
CASES = {
    "equal opportunity": (TPR, FAIR, "upheld", "79% (790 of 1,000) for g = b to 80%"),
    "unequal opportunity": (TPR, UNFAIR, "violated", "a difference of 0.3, above 0.1 at 95% confidence"),
    "too few rows": (TPR, confusion(a=(16, 20, 4, 20), b=(15, 20, 4, 20)), "undecided", "rows would decide it"),
    "a group with no positives": (
        TPR,
        confusion(a=(800, 1000, 9, 99), b=(800, 1000, 9, 99), c=(0, 0, 9, 99)),
        "undecided",
        "undefined for g = c, since no row is good",
    ),
    "a failure beside such a group": (
        TPR,
        confusion(a=(80, 100, 9, 99), b=(20, 100, 9, 99), c=(0, 0, 9, 99)),
        "violated",
        "Still open: g = c",
    ),
    "a large group with few positives is not under min_share": (
        TPR | {"min_share": 0.1},
        confusion(a=(800, 1000, 0, 100), b=(800, 1000, 0, 100), c=(3, 4, 10, 1000)),
        "undecided",
        "g = c",
    ),
    "every bound must hold": (TPR | {"at_least": 0.9}, FAIR, "violated", "below 90%"),
    "a reference that is behind": (TPR | {"reference": {"g": "b"}}, UNFAIR, "upheld", "that of g = b"),
    "a reference and a harm": (
        TPR | {"reference": {"g": "b"}, "adverse": True},
        UNFAIR,
        "violated",
        "for g = a against",
    ),
    "the convention": (
        TPR | {"test": "significance"},
        confusion(a=(240, 300, 9, 99), b=(204, 300, 9, 99)),
        "violated",
        "significant",
    ),
    "no errors at all have no ratio": (
        keys("false_negative_rate") | {"across": ["g"], "ratio": 0.8},
        confusion(a=(99, 99, 9, 99), b=(99, 99, 9, 99)),
        "undecided",
        "bound the `difference`",
    ),
    "a constant model": (TPR, confusion(a=(0, 999, 0, 99), b=(0, 999, 0, 99)), "undecided", "every answer is"),
    "the truth the wrong way round": (TPR, UNFAIR.assign(truth=1 - UNFAIR.truth), "undecided", "wrong way round"),
    "a truth that never holds": (
        TPR | {"measure": "false_positive_rate"},
        FAIR.assign(truth=2),
        "undecided",
        "no row is good",
    ),
    "no truth for the refused": (
        TPR,
        UNFAIR.assign(truth=UNFAIR.truth.where(UNFAIR.answer == "yes")),
        "undecided",
        "unknown whether they are good",
    ),
    "equal means": (MEAN, numbers(a=SPREAD, b=SPREAD), "upheld", "mean of `output`"),
    "a mean may stray either way from a reference": (
        MEAN | {"reference": {"g": "a"}},
        numbers(a=SPREAD, b=SPREAD + 3),
        "violated",
        "a difference of 3,",
    ),
    "a missing number could be any": (MEAN, numbers(a=SPREAD, b=[*SPREAD, None]), "undecided", "1 with no answer"),
    "and hides no wide gap": (MEAN, numbers(a=SPREAD, b=[*SPREAD + 3, None]), "violated", "difference of 3,"),
    "a bound on another scale": (MEAN, numbers(a=SPREAD / 10, b=SPREAD / 30), "undecided", "could not fail"),
    "a ratio of negative means": (MEAN | {"ratio": 0.8}, numbers(a=-SPREAD, b=-SPREAD), "undecided", "negative"),
    "one value for each group": (
        keys("mean") | {"across": ["g"], "standardised_difference": 0.3},
        numbers(a=[0.1] * 99, b=[0.7] * 99),
        "violated",
        "standardised difference of 2,",
    ),
    "rows of unknown group that fare worse": (
        MEAN,
        pd.concat([numbers(a=SPREAD, b=SPREAD), numbers(c=SPREAD - 6).assign(g=None)]),
        "undecided",
        "400 inputs of unknown g have a mean of -1 against 5",
    ),
    "small groups that together fall short": (
        keys("mean") | {"across": ["g"], "at_least": 4, "min_share": 0.01},
        numbers(a=SPREAD, **{f"c{i}": [i % 3] for i in range(90)}),
        "undecided",
        "together have a mean of 1 against 5",
    ),
    "empty lists": (
        EXPOSURE | {"at_most": 0.2},
        lists([[]] * 200 + [[1]] * 200),
        "undecided",
        "200 with an empty list",
    ),
    "ids of another form": (EXPOSURE | {"at_most": 0.2}, lists([["m1", "m3"]] * 99), "undecided", "no id such as `m1`"),
    "ids as text": (EXPOSURE | {"at_most": 0.2}, lists([["3", "1"]] * 99), "violated", "61.3%"),
    "none of the matching items is shown": (EXPOSURE | {"at_most": 0.2}, lists([[1, 2], [4]] * 99), "upheld", "0%"),
    "a condition that no item meets": (
        EXPOSURE | {"of": "output.id > 99", "at_most": 0.2},
        lists(VARIED),
        "undecided",
        "holds of no item",
    ),
    "relevant ids of another form": (
        RECALL,
        lists(VARIED, relevant=[["m1"]] * 600),
        "undecided",
        "no list holds a relevant",
    ),
    "one relevant id a row": (RECALL, lists(VARIED, relevant=[float(each[0]) for each in VARIED]), "upheld", "100%"),
    "a fact needs no confidence": (
        keys("catalogue_coverage") | {"at_least": 0.25},
        lists([[1, 2, 3]]),
        "upheld",
        "25%",
    ),
    "nothing listed has no coverage": (keys("gini") | {"at_most": 0.5}, lists([[], []]), "undecided", "empty list"),
}


@pytest.mark.parametrize(("norm", "data", "verdict", "words"), CASES.values(), ids=CASES)
def test_known_cases(norm, data, verdict, words):
    found = judged(norm, data)
    assert (found.verdict, words in found.summary) == (verdict, True), found.summary


def test_what_is_undefined_is_null():
    found = judged(TPR, confusion(a=(8, 10, 1, 9), c=(0, 0, 1, 9)))
    assert [(m.value, m.low, m.high, m.size) for m in found.measures if m.group == {"g": "c"}] == [
        (None, None, None, 0)
    ] * 2
    assert judged(EXPOSURE | {"at_least": 0.1}, lists([[], []])).measures[0].value is None


@pytest.mark.parametrize("norm", [{"parity": "approved"}, keys("rate") | {"difference": 0.1}])
def test_bands_cut_a_column_and_keep_their_order(norm):
    data = pd.DataFrame({"age": [7, 24.9, 25, 39, 40, 100, 101, None] * 2, "answer": ["yes", "no"] * 8})
    found = finding(norm | {"across": ["age"], "bands": {"age": [25, 40, 100]}, "reference": {"age": 30}}, data)
    assert [(group.group["age"], group.size, group.reference) for group in found.groups] == [
        ("under 25", 4, False),
        ("25 to under 40", 4, True),
        ("40 to under 100", 2, False),
        ("100 and over", 4, False),
    ]


def test_the_right_answers_are_never_sent_and_a_copy_of_them_is_doubted():
    sent, data = (
        [],
        FAIR.drop(columns="answer").assign(kept=1, relevant=1, settled=FAIR.truth.map({1: "paid", 0: None})),
    )

    def model(frame):
        sent.extend(frame)
        return frame.settled.notna().map({True: "yes", False: "no"})

    rules = policy(TPR, **SECTIONS)
    rules["norms"]["m"] = keys("recall") | {"at_least": 0.5}
    found = voirdire.audit(rules, data, model).findings[0]
    assert set(sent) == {"g", "kept", "settled"}
    assert (found.verdict, [doubt.code for doubt in found.doubts]) == ("undecided", ["leaked-truth"])


MISTAKES = {
    "no bound": (keys("rate"), "could not fail"),
    "no truth": ({"measure": "auc", "of": "output", "at_least": 0.6}, "`auc` needs `truth`"),
    "nothing to measure": ({"measure": "mean", "at_least": 1}, "`mean` needs `of`"),
    "a percentage": (TPR | {"difference": 5}, "write 5% as 0.05"),
    "a bound that nothing breaks": (keys("auc") | {"at_least": 0}, "tests nothing"),
    "a gap with no groups": (keys("rate") | {"ratio": 0.8}, "there is no `across`"),
    "no spread": (keys("auc") | {"across": ["g"], "standardised_difference": 0.2}, "no standard deviation"),
    "the input alone": (MEAN | {"of": "input.truth"}, "does not read the model's answer"),
    "top of no list": (TPR | {"top": 3}, "takes no `top`"),
    "bands out of order": (TPR | {"bands": {"g": [3, 2]}}, "start above the last"),
    "bands of no axis": (TPR | {"bands": {"age": [3]}}, "listed under `across`"),
    "a score past 1": (keys("brier") | {"at_most": 0.2}, "`output` is 7 for row 1"),
    "a score past 1, for calibration": (keys("calibration") | {"at_most": 1.2}, "a score from 0 to 1"),
    "no catalogue": (keys("gini") | {"at_most": 0.5}, "--items"),
    "an undeclared list": (RECALL, 'separator: "|"'),
    "a condition on no list": (EXPOSURE | {"of": "output > 1", "at_most": 0.5}, "for each item of a list"),
}


@pytest.mark.parametrize(("norm", "words"), MISTAKES.values(), ids=MISTAKES)
def test_mistakes_are_named(norm, words):
    with pytest.raises(voirdire.InputError, match=re.escape(words)):
        judged(norm, numbers(a=[0.5, 7]).assign(relevant="1|2"), items=None)
