import json

import pytest

import voirdire
from voirdire.norms import parse_policy

ROBOT = """
Agent Robot
  Vars: mode : {auto, manual, fired, broken}; end Vars
  Actions = {work, fire};
  Protocol: Other : {work, fire}; end Protocol
  Evolution:
    mode = manual if mode = auto and Human.Action = grab;
    mode = fired if mode = auto and Action = fire and Human.Action = allow;
    mode = auto if mode = fired or (mode = manual and Human.Action = rest);
    -- more
  end Evolution
end Agent
Agent Human
  Vars: mood : {idle, asking, allowing}; end Vars
  Actions = {rest, ask, relent, grab, allow};
  Protocol: mood = idle : {rest, ask, relent}; mood = asking : {grab}; Other : {allow}; end Protocol
  Evolution: mood = asking if Action = ask; mood = allowing if Action = relent; mood = idle if !mood = idle;
  end Evolution
end Agent
Evaluation
  manual if Robot.mode = manual; fired if Robot.mode = fired; broken if Robot.mode = broken;
  asking if Human.mood = asking; allowing if Human.mood = allowing;
end Evaluation
InitStates Robot.mode = auto and Human.mood = idle; end InitStates
Formulae end Formulae
"""
BREAKS = "mode = broken if mode = auto and Action = work;"
TAKEOVER = {"takeover": "manual", "by": "Human"}
AUTHORISED = {"action": "fired", "authorised_by": "Human", "when": "allowing"}
REQUEST = {"request": "asking", "granted": "manual"}

CASES = {
    "the human can take over": (TAKEOVER, "", "upheld"),
    "the robot cannot bring it about": ({**TAKEOVER, "by": "Robot"}, "", "violated"),
    "the robot can get out of reach": (TAKEOVER, BREAKS, "violated"),
    "which an exception covers": ({**TAKEOVER, "unless": "broken"}, BREAKS, "upheld"),
    "forcing an exception is not control": ({"takeover": "broken", "by": "Human", "unless": "asking"}, "", "violated"),
    "an authorised action": (AUTHORISED, "", "upheld"),
    "with comparisons": ({**AUTHORISED, "action": "Robot.mode = fired", "when": "Human.mood = allowing"}, "", "upheld"),
    "an action without leave": (AUTHORISED, "mode = fired if mode = manual;", "violated"),
    "leave that is never withheld": ({**AUTHORISED, "when": "allowing or !allowing"}, "", "undecided"),
    "an action that never happens": ({**AUTHORISED, "action": "broken"}, "", "undecided"),
    "a request that is always granted": (REQUEST, "", "upheld"),
    "a refusal with no reason": (REQUEST, "mode = broken if Human.Action = ask;", "violated"),
    "a reason that covers everything": ({**REQUEST, "refused_only_if": {"it is asked": "asking"}}, "", "undecided"),
    "the robot knows": ({"in_control": "!manual", "known_to": "Robot"}, "", "upheld"),
    "the human does not": ({"in_control": "manual", "known_to": "Human"}, "", "violated"),
}


def audit(statement, more=""):
    text = json.dumps({"norms": {"n": {"verify": "d.ispl", "control": {"c": statement}}}}, indent=1)
    return voirdire.audit(parse_policy(text, "p.json", {"d.ispl": ROBOT.replace("-- more", more)}))


@pytest.mark.parametrize(("statement", "more", "verdict"), CASES.values(), ids=CASES.keys())
def test_verdict(statement, more, verdict):
    [finding] = audit(statement, more).findings
    assert (finding.norm, finding.verdict) == ("n: c", verdict)
    assert verdict != "violated" or finding.trace.kind == "counterexample"


def test_only_the_refusals_that_can_happen_are_explained(tmp_path):
    reasons = {"the robot is broken": "broken", "it has just fired": "fired"}
    record = audit({**REQUEST, "refused_only_if": reasons}, "mode = broken if Human.Action = ask;")
    [finding] = record.findings
    assert (finding.verdict, finding.statement) == ("upheld", "AG((asking and !broken and !fired) -> AX manual)")
    assert finding.notes == ["The request `asking` can be refused because the robot is broken."]
    record.save(tmp_path / "out")
    assert voirdire.replay(tmp_path / "out").rederived == ["n: c"]


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ({**TAKEOVER, "by": "Humen"}, r"8:\d+: unknown-agent"),
        ({**TAKEOVER, "takeover": "manuel"}, r"7:\d+: unknown-"),
        ({**TAKEOVER, "takeover": "EF manual"}, "a condition on one state"),
        ({**AUTHORISED, "when": "manual"}, "no authorisation of theirs"),
        ({"takeover": "manual"}, "needs `by`"),
        ({**TAKEOVER, "granted": "manual"}, "does not go with"),
        ({**TAKEOVER, "unles": "broken"}, "did you mean unless"),
    ],
)
def test_mistakes(statement, expected):
    with pytest.raises(voirdire.InputError, match=expected):
        audit(statement)
