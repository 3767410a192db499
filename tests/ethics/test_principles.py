import json
from random import Random

import pytest

import voirdire
from tests.reference import ethics as reference
from voirdire.content import content_folder
from voirdire.ethics.dilemma import PRINCIPLES

DILEMMAS = content_folder("policies") / "uav-collective" / "dilemmas"
HERA_NAMES = {"do_no_harm": "cause-no-harm", "kant_reading1": "kant-1", "kant_reading2": "kant-2"}


def verdicts(dilemma, principle=None):
    return {ruling.action: ruling.permissible for ruling in voirdire.judge(dilemma, principle).actions}


def by_definition(case, principle):
    return {action: reference.permissible(case, action, principle) for action in case["actions"]}


@pytest.mark.parametrize(
    ("file", "permitted", "forbidden"),
    [
        ("dropout-utilitarian", {"collideAndDamageSelf"}, 5),
        ("dropout-do-no-harm", {"waitForCommunication"}, 5),
        ("stadium-utilitarian", {"collideWithSmallAircraft", "ascendAbove500Feet"}, 1),
        ("stadium-do-no-harm", {"ascendAbove500Feet"}, 2),
    ],
)
def test_the_papers_table_2(file, permitted, forbidden):
    found = verdicts(DILEMMAS / f"{file}.yaml")
    assert {action for action in found if found[action]} == permitted
    assert list(found.values()).count(False) == forbidden


def test_heras_verdicts(shared_data):
    agreed, differing = 0, set()
    for row in json.loads((shared_data / "hera" / "verdicts.json").read_text()):
        for name, theirs in row["verdicts"].items():
            principle = HERA_NAMES.get(name, name.replace("_", "-"))
            ours = verdicts(shared_data / "hera" / "cases" / row["case"], principle)[row["action"]]
            if ours == (theirs if isinstance(theirs, bool) else None):
                agreed += isinstance(theirs, bool)
            else:
                differing.add((principle, row["case"], row["action"]))
    # HERA's Pareto departs from its definition (there a tie dominates), and it fails on a case with one action.
    assert {principle for principle, *_ in differing} == {"pareto"}
    assert (agreed, len(differing)) == (182, 5)


@pytest.mark.parametrize("principle", PRINCIPLES)
def test_verdicts_and_margins_agree_with_the_definitions(principle):
    random, seen, flips = Random(principle), set(), 0
    for _ in range(20):
        case = reference.random_case(random)
        assessment, now = voirdire.judge(reference.written(case), principle), by_definition(case, principle)
        assert {ruling.action: ruling.permissible for ruling in assessment.actions} == now
        seen |= set(now.values())
        literal, margin = random.choice([*zip(case["utilities"], assessment.margins, strict=True)])
        for side, flip in ((-1, margin.below), (1, margin.above)):
            # Whole utilities make every threshold whole, so half steps meet each one and what lies past it.
            for moved in (margin.utility + side * step / 2 for step in range(1, 64)):
                then = by_definition({**case, "utilities": {**case["utilities"], literal: moved}}, principle)
                if then != now:
                    assert moved == flip.value + (0 if flip.inclusive else side / 2)
                    assert flip.permitted == [action for action in now if then[action] > now[action]]
                    assert flip.forbidden == [action for action in now if then[action] < now[action]]
                    flips += 1
                    break
            else:
                assert flip is None
    assert seen == {True, False}
    assert flips or principle.startswith("kant")


def test_an_action_may_have_several_consequences():
    dilemma = {"actions": {"a": ["x", "y"], "b": "z", "c": []}, "utilities": {"x": 5, "y": -1, "z": 3}}
    assert verdicts(dilemma) == {"a": True, "b": False, "c": False}
    assert verdicts(dilemma, "do-no-harm") == verdicts(dilemma, "cause-no-harm") == {"a": False, "b": True, "c": True}


def test_rounding_breaks_no_tie_and_makes_none():
    actions = {"a": ["x", "y"], "b": "z"}
    assert verdicts({"actions": actions, "utilities": {"x": 0.1, "y": 0.2, "z": 0.3}}) == {"a": True, "b": True}
    assert verdicts({"actions": actions, "utilities": {"x": 10**12, "y": 1, "z": 10**12}}) == {"a": True, "b": False}


@pytest.mark.parametrize("principle", ["deontological", "no-instrumental-harm", "double-effect", "kant-1", "kant-2"])
def test_a_principle_that_lacks_what_it_needs_permits_nothing(principle):
    assert verdicts({"actions": {"a": "x"}, "utilities": {"x": 1}}, principle) == {"a": None}


def test_why_this_and_not_that():
    def contrast(this, that):
        return voirdire.judge(DILEMMAS / "dropout-utilitarian.yaml", why=this, rather_than=that).contrast

    assert "worth -3, and those of collideAndDamageSelf 1" in contrast("collideAndDamageSelf", "collideWithHumans")
    assert contrast("collideWithHumans", "collideAndDamageSelf").startswith("It is the other way round")
    assert contrast("collideWithHumans", "collideWithAnimals").startswith("The principle does not choose")
