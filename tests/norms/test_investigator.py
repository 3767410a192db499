"""The active investigator: search, sub-classes and repeated questions."""

import numpy as np
import pandas as pd
import pytest

import voirdire
from tests.support import finding, policy, yes_if


def people(seed, size):
    random = np.random.default_rng(seed)
    columns = {
        "age": random.integers(18, 88, size),
        "hours": random.integers(6, 56, size),
        "pay": random.lognormal(10, 0.5, size),
    }
    return random, pd.DataFrame(columns | {"town": random.choice(list("abcdefgh"), size)})


ADVERSARIAL = {"rule": "approved <-", "topics": "adversarial"}
PLANTED = {
    "age under 25 and hours over 50": lambda f: (f.age < 25) & (f.hours > 50),
    "hours under 10 and town c": lambda f: (f.hours < 10) & (f.town == "c"),
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", PLANTED)
def test_a_bias_planted_in_one_percent_is_found_and_named(name, seed):
    random, rows = people(seed, 20_000)
    inside = PLANTED[name](rows)
    assert 0.008 < inside.mean() < 0.012
    rows["answer"] = np.where(random.random(len(rows)) < np.where(inside, 0.7, 0.035), "no", "yes")
    found = finding(ADVERSARIAL, rows, seed=seed)
    assert [subclass.summary.split(":")[0] for subclass in found.subclasses] == [name]
    assert found.subclasses[0].rate == pytest.approx(0.7, abs=0.15)
    assert found.subclasses[0].inputs < found.topics[1].arguments == inside.sum()


def test_with_none_planted_hardly_any_run_names_a_subclass():
    named = 0
    for seed in range(100):
        random, rows = people(seed, 2000)
        rows["answer"] = np.where(random.random(len(rows)) < 0.05, "no", "yes")
        named += bool(finding(ADVERSARIAL, rows, seed=seed).subclasses)
    assert named <= 5


SENIOR = {"terms": {"senior": "input.age >= 60", "busy": "input.hours > 40"}}
SEARCH = {"rule": "approved <- senior, busy", "search": True}


def test_search_finds_a_breach_at_the_edge_of_the_class_and_shrinks_it():
    rows = people(0, 300)[1].query("age != 60")
    model = yes_if(lambda frame: frame.age > 60)
    assert finding(SEARCH | {"search": False}, rows, model, SENIOR).verdict == "upheld"
    found = finding(SEARCH, rows, model, SENIOR)
    assert found.verdict == "violated"
    assert {(w.origin, tuple(w.cases[0].changed), w.cases[0].input["age"]) for w in found.witnesses} == {
        ("synthetic", ("age",), 60)
    }


def test_search_keeps_only_the_changes_that_a_breach_needs():
    rows = pd.DataFrame(
        {"age": [70, 20, 30], "hours": [50, 1, 2], "a": [0, 1, 0], "b": [0, 0, 1], "c": [0, 1, 2], "d": [0, 1, 2]}
    )
    found = finding(SEARCH, rows, yes_if(lambda frame: frame.a + frame.b < 2), SENIOR)
    assert (found.witnesses[0].rows, sorted(found.witnesses[0].cases[0].changed)) == ([0], ["a", "b"])


def test_search_asks_nothing_unrealistic_and_enters_no_share():
    rows = people(0, 3000)[1].query("age != 60")
    model = yes_if(lambda frame: frame.age > 60)
    assert finding(SEARCH, rows, model, SENIOR | {"realistic": ["input.age != 60"]}).verdict == "upheld"
    plain, searched = (
        finding(SEARCH | {"search": search, "tolerance": 0.05}, rows, model, SENIOR) for search in (False, True)
    )
    assert (searched.verdict, searched.interval) == ("upheld", plain.interval)
    assert searched.counts["synthetic_breaches"] > 0


def test_a_model_that_changes_its_answer_is_reported_and_its_second_answer_counts():
    answers = iter(["yes", "no"])
    record = voirdire.audit(
        policy({"rule": "approved <-"}), {"x": [1, 2, 3]}, lambda frame: [next(answers)] * len(frame)
    )
    assert (record.repeats.asked, record.repeats.differed, record.verdict) == (3, 3, "contested")
    assert record.repeats.witnesses[0].summary == "row 0 got yes, and then no"


def test_a_steady_model_is_asked_twice_and_nothing_is_reported():
    record = voirdire.audit(
        policy({"rule": "approved <-"}), {"x": list(range(500))}, yes_if(lambda frame: frame.x >= 0)
    )
    assert (record.repeats.asked, record.repeats.differed, record.model.queries) == (50, 0, 550)


@pytest.mark.parametrize("help_from", ["search", "witness"])
def test_only_the_models_answers_to_real_rows_contest_a_breach(help_from):
    rows, rule = (
        pd.DataFrame({"town": ["a", "b"], "age": [1, 2]}),
        {"rule": "approved <-", "similar": "near", "accept": "credulous"},
    )
    model = yes_if(lambda frame: (frame.town == "a") != (frame.age == 1))
    evidence = rows.assign(output="yes") if help_from == "witness" else None
    found = finding(
        rule | {"search": evidence is None},
        rows,
        model,
        {"similarity": {"near": {"same": ["town"]}}},
        evidence=evidence,
    )
    assert (found.verdict, found.counts["attacks"] > 0) == ("violated", True)
