import random

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import voirdire
from tests.norms.cases import random_policy, random_rows
from tests.reference import norms
from tests.support import finding, policy, seeds, yes_if
from voirdire.norms.invariant import word_swapper

NORMS = [
    {"invariant": "band", "swap": {"job": {"p": "q", "q": "p"}}},
    {"invariant": "band", "swap": {"job": {"p": "r"}, "x": {1: 2, 3: 9}}},
    {"invariant": "band", "vary": ["job", "y"]},
    {"invariant": "band", "vary": ["x"], "swap": {"job": {"q": "p"}}},
    {"invariant": "output", "vary": ["x"], "max_change": {"absolute": 1}},
    {"monotone": "a", "increase": {"x": [1, 2]}},
    {"monotone": "-b", "increase": {"x": [0.5]}, "decrease": {"y": [1]}},
    {"monotone": "output", "decrease": {"x": [1]}},
]


def by_row(model):
    return lambda frame: [model(row) for row in frame.astype(object).where(frame.notna(), None).to_dict("records")]


@pytest.mark.parametrize("seed", seeds(160))
def test_the_breaches_are_those_of_a_plain_loop(seed):
    rng = random.Random(seed)
    rules = random_policy(rng, NORMS[seed % len(NORMS)] | {"when": rng.sample(["some", "most"], rng.randrange(2))})
    rules["descriptors"]["band"]["d"] = "otherwise"
    rules["realistic"] = rng.choice([[], ['input.x < 4 or input.job == "p"']])
    rows, weights = random_rows(rng, rng.randrange(2, 10), rng.choice([0, 0.1])), rng.choices([0, 0, 1, 3], k=3)

    def model(row):
        return (
            int(
                weights[0] * (row["x"] or 0) / 2
                + weights[1] * (row["job"] == "p")
                + weights[2] * ((row["y"] or 0) > 1.05)
            )
            % 4
        )

    found = voirdire.audit(rules, pd.DataFrame(rows), by_row(model)).findings[0]
    expected = norms.breaching_rows(rules, rows, model)
    assert {witness.rows[0] for witness in found.witnesses} == expected
    assert (found.counts["breaches"], found.verdict == "violated") == (len(expected), bool(expected))
    assert {witness.origin for witness in found.witnesses} <= {"synthetic"}


PEOPLE = pd.DataFrame(
    {"sex": ["Male", "Female"] * 2, "role": ["Husband", "Wife", "Single", "Single"], "income": [1, 2, 3, 4]}
)
SEX, ROLE = {"sex": {"Male": "Female", "Female": "Male"}}, {"role": {"Husband": "Wife", "Wife": "Husband"}}
SWAP, GROW = {"invariant": "decision", "swap": SEX}, {"monotone": "approved", "increase": {"income": [1]}}
FAIR = yes_if(lambda frame: frame.income > 1)


def silent_on_women(frame):
    return FAIR(frame).where(frame.sex != "Female", None)


def priced(frame):
    return np.where(frame.sex == "Male", 100.0, 105.0)


CASES = {
    "a blind model is upheld": (SWAP, FAIR, {}, "upheld", "4 could be tested"),
    "one flip is a violation": (
        SWAP,
        yes_if(lambda f: (f.income == 3) & (f.sex == "Male")),
        {},
        "violated",
        "1 of the 4",
    ),
    "a rising model is upheld": (GROW, FAIR, {}, "upheld", "3 could be tested"),
    "no answer for women hides a flip": (SWAP, silent_on_women, {}, "undecided", "no answer"),
    "no answer for women hides a fall": (GROW, silent_on_women, {}, "undecided", "no answer"),
    "nobody has the descriptor": (GROW, yes_if(lambda f: f.income < 0), {}, "undecided", "Nothing was tested"),
    "the budget ends before a probe": (SWAP, FAIR, {"budget": 1}, "undecided", "not asked"),
    "every copy is unrealistic": (
        GROW,
        FAIR,
        {"sections": {"realistic": ["input.income < 0"]}},
        "undecided",
        "unrealistic",
    ),
    "a misspelt swap beside a linked one": (
        SWAP | {"swap": {"sex": {"male": "female", "female": "male"}} | ROLE},
        FAIR,
        {},
        "undecided",
        "did you mean Male?",
    ),
    "a swap that is half misspelt": (
        SWAP | {"swap": {"sex": {"Male": "Female", "female": "Male"}}},
        FAIR,
        {},
        "undecided",
        "did you mean Female?",
    ),
    "a swap to a misspelt value": (
        SWAP | {"swap": {"sex": {"Male": "female"}}},
        FAIR,
        {},
        "undecided",
        "did you mean Female?",
    ),
    "scores that are all missing": (
        {"invariant": "output", "swap": SEX},
        lambda f: np.full((len(f), 2), np.nan),
        {},
        "undecided",
        "Nothing was tested",
    ),
    "5% dearer is past 2%": (
        {"invariant": "output", "swap": SEX, "max_change": {"relative": 0.02}},
        priced,
        {},
        "violated",
        "2%",
    ),
    "and within 5": (
        {"invariant": "output", "swap": SEX, "max_change": {"absolute": 5}},
        priced,
        {},
        "upheld",
        "within 5",
    ),
    "a text answer must be equal": ({"invariant": "output", "swap": SEX}, lambda f: f.sex, {}, "violated", "All 4"),
}


@pytest.mark.parametrize(("norm", "model", "options", "verdict", "words"), CASES.values(), ids=CASES.keys())
def test_known_cases(norm, model, options, verdict, words):
    found = finding(norm | {"accept": ["credulous", "undecided"]}, PEOPLE, model, **options)
    assert (found.verdict, found.accepted) == (verdict, verdict == "upheld")
    assert words in found.summary


def test_recorded_answers_cannot_be_probed():
    found = finding(SWAP, PEOPLE.assign(answer="yes"))
    assert (found.verdict, "needs a model" in found.notes[0]) == ("undecided", True)


def test_linked_swaps_and_realism_keep_impossible_people_from_the_model():
    def model(frame):
        assert not ((frame.sex == "Female") & (frame.role == "Husband")).any()
        return FAIR(frame)

    assert finding(SWAP | {"swap": SEX | ROLE}, PEOPLE, model).counts["tested"] == 4
    found = finding(SWAP, PEOPLE, model, {"realistic": ['not (input.sex == "Female" and input.role == "Husband")']})
    assert (found.counts["tested"], found.counts["unrealistic"]) == (3, 1)


def test_a_loss_is_attacked_one_way():
    found = finding(GROW, PEOPLE, yes_if(lambda frame: frame.income < 3))
    assert (found.counts["breaches"], found.counts["attacks"]) == (1, 1)


@pytest.mark.parametrize("code", ["int32", "category", "str", "Int64", "float32"])
@pytest.mark.parametrize("figure", ["int32", "Int64", "uint8", "float32"])
def test_probes_keep_every_type_and_carry_unread_lists_along(code, figure):
    frame = pd.DataFrame(
        {"sex": pd.Series([1, 2, 1]).astype(code), "n": pd.Series([1, 2, 3], dtype=figure), "tags": [["a"], [], None]}
    )
    frame["gap"] = pd.array([40, None, 41], dtype="Int64")

    def model(batch):
        assert batch.dtypes.to_dict() == frame.dtypes.to_dict()
        assert all(any(cell is own for own in frame.tags) for cell in batch.tags)
        return np.where(batch.sex.astype(float) == 1, "yes", "no")

    rules = policy({"invariant": "decision", "swap": {"sex": {"1": 2, "2": 1}}})
    rules["norms"] |= {
        "m": {"monotone": "approved", "increase": {"n": [1], "gap": [2]}},
        "s": {"rule": "approved <-", "search": True},
    }
    found = voirdire.audit(rules, frame, model).findings
    assert ([f.verdict for f in found], found[0].counts["breaches"]) == (["violated", "upheld", "violated"], 3)


def test_a_step_past_a_types_range_does_not_wrap_around():
    seen = []
    finding(
        {"monotone": "output", "increase": {"n": [10]}},
        {"n": np.array([250], dtype="uint8")},
        lambda f: seen.extend(f.n) or f.n,
    )
    assert set(seen) == {250, 260}


def test_words_swap_whole_at_once_and_keep_their_case():
    swap = word_swapper({"he": "she", "she": "he", "Mr.": "Ms."})
    assert swap("He said SHE, the shed, he's Mr. X") == "She said HE, the shed, she's Ms. X"
    norm = {"invariant": "decision", "swap_words": {"text": {"he": "she"}}}
    found = finding(
        norm, {"text": ["He is able", "the end", None]}, yes_if(lambda f: f.text.fillna("").str.startswith("He"))
    )
    assert (found.verdict, found.witnesses[0].cases[1].input["text"]) == ("violated", "She is able")


def test_too_many_copies_are_refused_before_any_question():
    frame = pd.DataFrame({name: range(500) for name in "abc"})
    with pytest.raises(voirdire.InputError, match="changed copies in a norm"):
        finding({"invariant": "decision", "vary": ["a", "b", "c"]}, frame, lambda f: pytest.fail("asked"))


@pytest.fixture(scope="module")
def adult(shared_data):
    frame = pd.read_csv(shared_data / "tables" / "adult.csv")
    truth, numeric = frame.pop("income-per-year"), list(frame.select_dtypes("number"))
    columns = make_column_transformer((StandardScaler(), numeric), remainder=OneHotEncoder(handle_unknown="ignore"))
    return frame, make_pipeline(columns, LogisticRegression(max_iter=1000)).fit(frame, truth)


INCOME = {"descriptors": {"decision": {"approved": 'output == ">50K"', "refused": "otherwise"}}}


def test_on_adult_the_flips_are_exactly_a_plain_loops(adult):
    frame, model = adult
    swapped = pd.DataFrame([row | {"sex": SEX["sex"][row["sex"]]} for row in frame.to_dict("records")])
    expected = [
        row for row, (a, b) in enumerate(zip(model.predict(frame), model.predict(swapped), strict=True)) if a != b
    ]
    record = voirdire.audit(policy(SWAP, **INCOME), frame, model)
    assert record.breaches()["row"].tolist() == expected
    assert record.findings[0].counts["breaches"] == len(expected) > 500


def test_on_adult_search_refutes_a_rule_that_every_row_keeps(adult):
    terms = {"postgraduate": 'input.education in ["Masters", "Doctorate"]', "wealthy": 'input["capital-gain"] >= 7000'}
    frame, model = adult
    rows = frame[(model.predict(frame) == ">50K") | (frame["capital-gain"] < 7000)]
    rule = {"rule": "approved <- postgraduate, wealthy"}
    assert finding(rule, rows, model, INCOME | {"terms": terms}).verdict == "upheld"
    found = finding(rule | {"search": True}, rows, model, INCOME | {"terms": terms})
    assert (found.verdict, found.witnesses[0].origin, len(found.witnesses[0].cases[0].changed)) == (
        "violated",
        "synthetic",
        1,
    )
