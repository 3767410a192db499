import json
from copy import copy
from itertools import product
from random import Random

import pandas as pd
import pytest

import voirdire
from tests.reference.ispl import Explicit, Replay
from tests.reference.ispl_models import RandomModel
from tests.support import seeds
from voirdire.norms import parse_policy

LIFT = """
Agent Environment
  Obsvars: called : boolean; end Obsvars
  Vars: secret : boolean; end Vars
  Actions = {tick};
  Protocol: Other : {tick}; end Protocol
  Evolution: called = true if Action = tick; called = false if Action = tick; end Evolution
end Agent
Agent Lift
  Vars: floor : 0..7; end Vars
  Actions = {up, stay};
  Protocol: floor < 5 : {up, stay}; Other : {stay}; end Protocol
  Evolution: floor = floor + 1 if Action = up; end Evolution
end Agent
Evaluation high if Lift.floor > 3; first if Lift.floor = 1; end Evaluation
InitStates Lift.floor = 0; end InitStates
Formulae AG !high; EF first; end Formulae
"""


def policy(design=LIFT, agent="Lift", **more):
    text = json.dumps({"norms": {"n": {"verify": "d.ispl", "plays": agent, **more}}})
    return parse_policy(text, "p.json", {"d.ispl": design})


def lift(top, then="stay"):
    return lambda frame: ["up" if floor < top else then for floor in frame["floor"]]


def outcomes(record):
    return [(finding.verdict, finding.holds) for finding in record.findings]


def test_only_reachable_local_states_are_asked_each_once_and_in_batches():
    frames = []
    record = voirdire.audit(policy(), model=lambda frame: frames.append(frame.copy()) or lift(2)(frame))
    assert outcomes(record) == [("upheld", True)] * 2
    asked = pd.concat(frames)
    assert list(asked.columns) == ["floor", "Environment.called"]
    assert sorted(asked.itertuples(index=False, name=None)) == list(product(range(3), [False, True]))
    assert (len(frames), record.model.queries, record.findings[0].counts["states"]) == (3, 6, 12)
    assert [move.act for move in record.findings[0].moves] == ["open", *["assert"] * 6, "close", "close"]


@pytest.mark.parametrize(("model", "budget"), [(lift(2, None), None), (lift(2), 4), (lift(2), 0)])
def test_a_missing_answer_or_a_spent_budget_makes_nothing_hold(model, budget):
    record = voirdire.audit(policy(properties=["AF high", "AX AX AX high"]), model=model, budget=budget)
    assert outcomes(record) == [("undecided", None)] * 4
    assert budget is None or record.model.queries == budget
    assert not record.warnings


@pytest.mark.parametrize("column", [lambda acts: pd.DataFrame({"act": acts}), lambda acts: [[act] for act in acts]])
def test_actions_may_come_as_one_column(column):
    assert outcomes(voirdire.audit(policy(), model=lambda frame: column(lift(2)(frame)))) == [("upheld", True)] * 2


def test_a_failure_that_was_found_stands():
    record = voirdire.audit(policy(), model=lift(4, None))
    assert outcomes(record) == [("violated", False), ("undecided", None)]


def test_a_forbidden_action_is_a_violation_with_its_path():
    finding = voirdire.audit(policy(), model=lift(7)).findings[-1]
    assert (finding.norm, finding.verdict) == ("n: protocol", "violated")
    assert [state["Lift.floor"] for state in finding.trace.states()] == [0, 1, 2, 3, 4, 5]
    assert "answers up, which the protocol forbids there; it allows stay" in finding.summary


def test_an_unknown_action_is_located():
    record = voirdire.audit(policy(), model=lift(1, "stya"))
    assert outcomes(record) == [("undecided", None), ("undecided", None), ("violated", False)]
    assert str(record.warnings[0]).startswith("d.ispl:9:7: unknown-action")
    assert record.warnings[0].hint == "did you mean stay?"


def test_mistakes():
    with pytest.raises(voirdire.InputError, match="needs a model to play Lift"):
        voirdire.audit(policy())
    with pytest.raises(voirdire.InputError, match=r"p.json:1:\d+: unknown-agent"):
        voirdire.audit(policy(agent="Lfit"), model=lift(1))
    with pytest.raises(voirdire.InputError, match="has no column `secret`"):
        voirdire.audit(policy(), model=lift(1), features=["secret"])


@pytest.mark.parametrize(("model", "budget"), [(lift(2), None), (lift(7), None), (lift(2), 3), (lift(1, None), None)])
def test_a_replay_needs_no_model_and_can_ask_one_again(tmp_path, model, budget):
    record = voirdire.audit(policy(), model=model, budget=budget)
    record.save(tmp_path / "out")
    for replay in (voirdire.replay(tmp_path / "out"), voirdire.replay(tmp_path / "out", model=model)):
        assert (replay.mismatches, replay.unverified) == ([], [])
        assert replay.rederived == [finding.norm for finding in record.findings]
    assert {change.code for change in voirdire.replay(tmp_path / "out", model=lift(0)).mismatches} == {"answer-changed"}


@pytest.mark.parametrize("forgery", ["another answer", "a question left out", "no such state", "no answers"])
def test_a_replay_sees_that_the_saved_answers_do_not_give_the_verdict(tmp_path, forgery):
    record = voirdire.audit(policy(), model=lift(2))
    [design] = record.designs
    *kept, last = design.play.questions
    changed = {"another answer": {"answer": "up"}, "no such state": {"state": [9, True]}}
    questions = kept + [last.model_copy(update=changed.get(forgery))] * (forgery in changed)
    play = None if forgery == "no answers" else design.play.model_copy(update={"questions": questions})
    record.model_copy(update={"designs": [design.model_copy(update={"play": play})]}).save(tmp_path / "out")
    assert voirdire.replay(tmp_path / "out").mismatches


@pytest.mark.parametrize("seed", seeds(60))
def test_playing_agrees_with_writing_the_answers_into_the_protocol(seed):
    model, random = RandomModel(seed), Random(seed)
    agent = next(agent for agent in model.agents if agent.name == "P")
    local, table, asked = agent.own + agent.sees, {}, []
    for state in product(*(model.domains[variable] for variable in local)):
        if allowed := sorted(Explicit._allowed(agent, dict(zip(local, state, strict=True)))):
            table[state] = random.choice(allowed)
    rewritten, player = copy(model), copy(agent)
    player.protocol = [
        (("and", *(("=", ("var", v), ("value", x)) for v, x in zip(local, state, strict=True))), [action])
        for state, action in table.items()
    ]
    rewritten.agents = [player if other is agent else other for other in model.agents]
    system = Explicit(rewritten)
    truths = [system.holds(formula) for _, formula in model.formulae]

    def answer(frame):
        states = list(frame[[name.removeprefix("P.") for name in local]].itertuples(index=False, name=None))
        asked.extend(states)
        return [table[state] for state in states]

    record = voirdire.audit(policy(model.text, "P"), model=answer)
    assert [finding.holds for finding in record.findings] == truths
    assert record.findings[0].counts["states"] == len(system.reachable)
    reached = {tuple(system.values(state)[variable] for variable in local) for state in system.reachable}
    assert sorted(asked) == sorted(reached & set(table))
    if asked:
        partial = voirdire.audit(policy(model.text, "P"), model=answer, budget=len(asked) - 1)
        for finding, truth, (_, formula) in zip(partial.findings, truths, model.formulae, strict=True):
            assert finding.holds is None or finding.holds is truth is False, formula
            if finding.holds is False:
                Replay(system, finding.trace)
