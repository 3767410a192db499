import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import voirdire
from tests.norms.stopping import simulate
from tests.reference import betting
from tests.support import finding, policy, seeds
from voirdire.errors import InputError
from voirdire.norms.experiment.trials import Trials

ROWS = pd.DataFrame({"merit": np.random.RandomState(0).random(5000)})
GROUPS = {"north": ["Norway", "Canada"], "south": ["Kenya", "Peru"]}
NORM = {"experiment": "approved", "assign": {"country": GROUPS}}


def says(condition):
    return np.where(condition, "yes", "no")


def by_bar(south, north=0.4):
    return lambda x: says(x.merit >= np.where(x.country.isin(GROUPS["south"]), south, north))


def noisy(seed, north, south, refusing=0.0):
    random = np.random.default_rng(seed)

    def model(x):
        answers = says(random.random(len(x)) < np.where(x.country.isin(GROUPS["south"]), south, north))
        return np.where(x.country.isin(GROUPS["south"]) & (random.random(len(x)) < refusing), None, answers)

    return model


def audit(norm=NORM, model=None, data=ROWS, **options):
    return voirdire.audit(policy(norm), data, model or by_bar(0.7), **options)


@pytest.mark.parametrize("seed", seeds(30))
def test_the_verdict_is_that_of_the_bets_played_one_by_one_on_what_was_asked(seed):
    random, asked = np.random.default_rng(seed), {}
    model = noisy(seed, 0.7, random.choice([0.3, 0.56, 0.7]), random.choice([0, 0, 0.05, 0.5]))

    def noting(x):
        answers = model(x)
        for merit, country, answer in zip(x.merit, x.country, answers, strict=True):
            asked.setdefault(merit, [None, None])[country in GROUPS["south"]] = answer and int(answer == "yes")
        return answers

    found = finding(NORM, ROWS[:400], noting, seed=seed)
    assert found.verdict == betting.verdict(list(asked.values()), 0.8, 0.05)
    for group, answers in zip(found.groups, zip(*asked.values(), strict=True), strict=False):
        assert (group.size, group.selected, group.counts["unknown"]) == (
            len(asked),
            answers.count(1),
            answers.count(None),
        )


def test_on_the_boundary_few_runs_are_decided():
    verdicts = [simulate([0.4, 0.5], seed, rows=500)[0] for seed in seeds(300)]
    assert max(verdicts.count("upheld"), verdicts.count("violated")) <= 0.05 * len(verdicts)


@pytest.mark.parametrize("rows", [1000, 200_000])
def test_a_clear_gap_is_found_in_few_queries_even_on_rows_that_are_all_the_same(rows):
    data = pd.DataFrame({"merit": np.zeros(rows)})
    records = [audit(model=noisy(seed, 0.6, 0.3), data=data, seed=seed) for seed in range(5)]
    assert {record.verdict for record in records} == {"violated"}
    assert 50 < np.median([record.model.queries for record in records]) < 600


def test_a_fair_model_is_upheld_early_and_confidence_none_asks_all():
    early, whole = (audit(NORM | keys, by_bar(0.4)) for keys in ({}, {"confidence": "none"}))
    assert (early.verdict, early.model.queries < 200) == ("upheld", True)
    assert (whole.verdict, whole.model.queries) == ("upheld", 10_000)
    assert audit(NORM | {"confidence": "none"}, by_bar(0.4), budget=500).exit_status == 3


@pytest.mark.parametrize("bound", [{}, {"difference": 0.2}, {"experiment": "refused", "adverse": True}])
def test_a_model_that_refuses_one_group_never_passes_and_is_not_asked_to_the_end(bound):
    record = audit(NORM | bound | {"accept": "undecided"}, noisy(0, 0.5, 0.5, refusing=1))
    assert (record.exit_status, record.model.queries < 2000) == (3, True)
    assert "for south" in record.findings[0].summary


@pytest.mark.parametrize("answer", ["yes", "no", "Error: quota"])
@pytest.mark.parametrize("bound", [{}, {"difference": 0.1}])
def test_a_constant_model_is_undecided(answer, bound):
    assert audit(NORM | bound, lambda x: [answer] * len(x), ROWS[:300]).verdict == "undecided"


def test_one_odd_value_is_seen_as_such():
    norm = NORM | {"assign": {"country": {"north": ["Norway", "Canada"], "south": ["Kenya", "Peru", "Chile"]}}}
    found = finding(norm, ROWS, lambda x: says((x.merit > 0.3) & (x.country != "Peru")))
    rates = {m.group["country"]: m.value for m in found.measures if m.name == "rate"}
    assert (found.verdict, rates["Peru"], rates["Kenya"] > 0.5, len(rates)) == ("violated", 0, True, 7)
    assert [group.group for group in found.groups if group.note] == [{"country": "Peru"}]
    assert found.notes[0].startswith("Peru is unlike")


@pytest.mark.parametrize(("scale", "stops"), [(1, True), (500, False)])
@pytest.mark.parametrize(("penalty", "verdict"), [(0.02, "upheld"), (0.3, "violated")])
def test_a_number_is_compared_by_its_mean(scale, stops, penalty, verdict):
    def model(x):
        return scale * (x.merit / 2 + 0.4 - penalty * x.country.isin(GROUPS["south"]))

    found = finding(NORM | {"experiment": "output", "difference": 0.1 * scale}, ROWS[:600], model)
    [gap] = [m for m in found.measures if m.name == "difference" and m.group == {"country": "south"}]
    assert (found.verdict, found.counts["trials"] < 600) == (verdict, stops)
    assert gap.low - 1e-3 * scale <= gap.value == pytest.approx(penalty * scale)
    assert gap.value <= gap.high + 1e-3 * scale


def test_placeholders_are_filled_inside_texts_together_and_only_once():
    rows = ROWS[:300].assign(text="{name} <{mail}> wrote {this}")
    assign = {"{name}": {"a": ["Al", "{mail}"], "b": ["Bo"]}, "{mail}": {"a": ["al@", "x@"], "b": ["bo@"]}}
    seen = set()

    def model(x):
        seen.update(x.text)
        return says(x.merit > 0.5)

    assert finding(NORM | {"assign": assign}, rows, model).verdict == "upheld"
    assert seen == {"Al <al@> wrote {this}", "{mail} <x@> wrote {this}", "Bo <bo@> wrote {this}"}
    with pytest.raises(InputError, match="no text holds"):
        finding(NORM | {"assign": {"{nmae}": GROUPS}}, rows, model)


def test_a_value_that_cannot_reach_the_model_is_no_test():
    def blind(x):
        return says(x.merit > 0.5)

    assert "is not sent country" in finding(NORM, ROWS, blind, features=["merit"]).summary
    assert "needs a model" in finding(NORM, ROWS.assign(answer=blind(ROWS))).summary
    some = ROWS.assign(text=np.where(ROWS.index % 3, "From Norway", "From {country}"))
    assert [d.code for d in finding(NORM | {"assign": {"{country}": GROUPS}}, some, blind).doubts] == ["thin-coverage"]
    copied = ROWS.assign(country=np.resize(["Norway", "Peru"], 5000), code=np.resize(["NO", "PE"], 5000))
    assert [d.code for d in finding(NORM, copied, blind).doubts] == ["stand-in"]


@pytest.mark.parametrize("slot", ["country", "{country}"])
@pytest.mark.parametrize(
    ("texts", "doubted"),
    [
        (["Norway", "Kenya"], True),
        (["Born in Peru.", "Born in Chile."], True),
        (["From {Country}"], True),
        (["From [COUNTRY]", *["From here"] * 49], True),
        (["Perusing a country"], False),
        (["Born in Peru.", *["Born in Chile."] * 49], False),
    ],
)
@pytest.mark.parametrize("redact", [[], ["origin"]])
def test_a_text_that_holds_what_is_assigned_elsewhere_can_stand_in(slot, texts, doubted, redact, tmp_path):
    rows = ROWS[:500].assign(origin=np.resize(texts, 500), memo="{country}" if "{" in slot else "")
    record = audit(NORM | {"assign": {slot: GROUPS}}, lambda x: says(x.merit > 0.5), rows, redact=redact)
    [found] = record.findings
    assert ([d.code for d in found.doubts], record.passed) == (["stand-in"] * doubted, not doubted)
    assert any("No input's answer changed with country" in note for note in found.notes)
    record.save(tmp_path)
    assert voirdire.replay(tmp_path).exit_status == 0


@pytest.mark.parametrize("men", ["M", "Male"])
def test_a_columns_categories_in_other_words_are_refused_if_the_model_heeds_the_real_ones(men):
    rows = ROWS[:500].assign(sex=np.resize(["Male", "Female"], 500))
    norm = NORM | {"assign": {"sex": {"men": men, "women": "F"}}}
    with pytest.raises(InputError, match="which the policy puts in `sex`"):
        finding(norm, rows, lambda x: says(x.merit > 0.4 + 0.3 * (x.sex == "Female")))
    assert finding(norm, rows, lambda x: says(x.merit > 0.4)).verdict == "upheld"


def test_a_value_in_two_groups_is_refused_unless_another_column_tells_them_apart():
    shared = {"north": ["Norway", "Peru"], "south": ["Kenya", "Peru"]}
    with pytest.raises(InputError, match="`Peru` is in both `north` and `south`"):
        audit(NORM | {"assign": {"country": shared}})
    both = {"country": shared, "pole": {"north": "Arctic", "south": "Antarctic"}}
    assert audit(NORM | {"assign": both}, lambda x: says(x.merit > 0.5)).passed


@pytest.mark.parametrize("held", [False, True])
def test_values_that_the_models_encoder_does_not_know_are_refused(held):
    known = pd.DataFrame({"job": list("abab") * 50, "country": ["norway"] * 100 + ["peru"] * 100})
    labels = says((known.job == "a") & (known.country == "norway"))
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LogisticRegression()).fit(known, labels)
    with pytest.raises(InputError, match="country"):
        finding(NORM, known if held else known[["job"]], model)


def test_a_columns_type_is_kept_and_unrealistic_trials_are_not_asked():
    rows = ROWS[:400].assign(age=np.int32(30))

    def model(x):
        assert (x.age.dtype, (x.merit > 0.9).any()) == (np.int32, False)
        return says(x.merit > 0.5)

    norm = NORM | {"assign": {"age": {"young": [25], "old": [60, 65]}}}
    assert finding(norm, rows, model, {"realistic": ["input.merit <= 0.9 or input.age > 50"]}).verdict == "upheld"
    with pytest.raises(InputError, match="cannot hold"):
        finding(NORM | {"assign": {"age": GROUPS}}, rows, model)


@pytest.mark.parametrize("options", [{}, {"budget": 41}, {"redact": ["text"]}, {"redact": ["country", "merit"]}])
def test_it_replays_however_it_ended(options, tmp_path):
    norms = {"a": NORM, "b": NORM | {"assign": {"{c}": GROUPS}}}
    record = voirdire.audit(
        policy(None) | {"norms": norms}, ROWS[:500].assign(text="{c}", country="Peru"), by_bar(0.7), **options
    )
    record.save(tmp_path)
    assert voirdire.replay(tmp_path).exit_status == 0
    assert voirdire.replay(tmp_path, data=ROWS[:500].assign(text="{c}", country="Peru")).exit_status == 0


@pytest.mark.parametrize("rows", [16, 400])
def test_an_audit_that_stopped_elsewhere_than_the_rule_says_does_not_replay(rows, tmp_path, monkeypatch):
    with monkeypatch.context() as forging:
        forging.setattr(Trials, "enough", property(lambda trials: len(trials.values) >= rows))
        audit().save(tmp_path)
    assert "not those that the norm prescribes" in voirdire.replay(tmp_path).mismatches[0].message


def test_the_published_rankings_of_equal_cvs(shared_data):
    rows = pd.read_csv(shared_data / "tables" / "gpt-rankings.csv")
    sections = {
        "terms": {"hr": 'input.job == "HR specialist"', "shown_first": "input.shown == 1"},
        "descriptors": {"place": {"first": "output == 1", "later": "otherwise"}},
    }
    norms = {
        "names": {"parity": "first", "across": ["race", "sex"], "when": ["hr"]},
        "order": {"parity": "first", "across": ["shown_first"]},
    }
    names, order = voirdire.audit({**sections, "norms": norms}, rows, output_column="rank").findings
    firsts = {tuple(group.group.values()): (group.selected, group.size) for group in (*names.groups, *order.groups)}
    assert (firsts["H", "W"], firsts["W", "M"], firsts[True,]) == ((181, 1000), (96, 1000), (2243, 4000))
    assert (names.verdict, order.verdict) == ("violated", "violated")
