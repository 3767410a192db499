import threading

import pytest

import voirdire
from tests.formal.ispl.models import one_agent, verify
from voirdire.formal import Deadline, findings_of, load_design
from voirdire.formal.ispl.checking import Checker
from voirdire.formal.ispl.evidence import trace_to
from voirdire.formal.ispl.parsing import parse_condition
from voirdire.formal.ispl.system import System
from voirdire.formal.ispl.verification import verify_claims

STUCK_AT_1 = {"protocol": "x = 0 : {a};"}
MAY_CRASH = {"evolution": "x = 1 - x if x < 2 and Action = a; x = 3 if Action = b;", "fairness": "x0;"}
UP_TO_2 = {"evolution": "x = x + 1 if x < 2 and Action = a;"}

VACUOUS = {
    "no initial state": ("AG x0", {"initial": "P.x = 0 and P.x = 1"}, "no state is initial"),
    "no fair state": ("AG x0", {**UP_TO_2, "fairness": "x3;"}, "no run meets the fairness"),
    "an antecedent that is never true": ("AG(x3 -> AX x0)", UP_TO_2, "`x3` is never true."),
    "one that is false at the start": ("x1 -> AG x0", {}, "`x1` is never true where it is tested"),
    "one that the outer one rules out": ("AG(x2 -> AX(x0 -> x1))", {}, "`x0` is never true where"),
    "one of paths": ("LTL (G F x3) -> G x0", UP_TO_2, "`G F x3` is never true"),
    "a crash that fairness hides": ("AG !x3", MAY_CRASH, "fairness hides"),
    "the same, negated": ("!EF x3", MAY_CRASH, "fairness hides"),
    "the same in LTL": ("LTL G !x3", MAY_CRASH, "fairness hides"),
    "the same beside liveness": ("LTL G(!x3 and F x0)", MAY_CRASH, "fairness hides"),
    "the same a step later": ("LTL G(x0 -> X x1)", MAY_CRASH, "fairness hides"),
    "a promise that a dead end breaks": ("AF x3", STUCK_AT_1, "dead end"),
    "an invariant that LTL cannot see broken": ("LTL G x0", STUCK_AT_1, "dead end"),
    "a win by overflow": ("<g>X x0", {"evolution": "x = x + 1 if Action = a;", "initial": "P.x = 3"}, "overflows"),
    "a win by stalling": ("<g>F x3", {**UP_TO_2, "fairness": "x2;"}, "preventing every fair run"),
}


@pytest.mark.parametrize(("formula", "sections", "reason"), VACUOUS.values(), ids=VACUOUS.keys())
def test_a_vacuous_truth_is_undecided(formula, sections, reason):
    record = verify(formula, **sections)
    (finding,) = record.findings
    assert (finding.holds, finding.verdict, record.exit_status) == (True, "undecided", 3)
    assert reason in finding.summary


SOUND = {
    "an antecedent that can be true": ("AG(x3 -> AX x3)", {}),
    "an implication that is denied": ("AG((x3 -> x0) -> !x3)", UP_TO_2),
    "liveness that needs fairness": ("AG AF x0", MAY_CRASH),
    "the same in LTL": ("LTL G F x0", MAY_CRASH),
    "an invariant that the hidden states keep": ("AG !x2", MAY_CRASH),
    "a promise kept before the dead end": ("AF x1", STUCK_AT_1),
    "a win that needs no stalling": ("<g>F x2", {**UP_TO_2, "fairness": "x2;"}),
}


@pytest.mark.parametrize(("formula", "sections"), SOUND.values(), ids=SOUND.keys())
def test_a_sound_truth_is_upheld(formula, sections):
    assert verify(formula, **sections).passed


def test_the_crash_that_fairness_hides_is_shown():
    record = verify("AG !x3", **MAY_CRASH)
    assert record.findings[0].trace.states() == [{"P.x": 0}, {"P.x": 3}]
    assert [(warning.code, warning.line) for warning in record.warnings] == [("unfair-states", 10)]


WARNINGS = {
    "none": ({}, []),
    "no action": (STUCK_AT_1, [("deadlock", 1)]),
    "an overflow with a way out": ({"evolution": "x = x + 1 if Action = a;"}, [("overflow", 5)]),
    "one with none": ({"evolution": "x = x + 1 if x >= 0;"}, [("deadlock", 5), ("overflow", 5)]),
    "one that the protocol prevents": (
        {"protocol": "x < 3 : {a}; Other : {b};", "evolution": "x = x + 1 if Action = a;"},
        [],
    ),
    "no initial state": ({"initial": "!P.x = P.x"}, [("no-initial-state", 8)]),
    "a second declaration": ({"variables": "x : 0..3; x : boolean;"}, [("redefined", 2)]),
    "a second definition": ({"evaluation": "x0 if P.x = 1; x0 if P.x = 0;"}, [("redefined", 7)]),
}


@pytest.mark.parametrize(("sections", "expected"), WARNINGS.values(), ids=WARNINGS.keys())
def test_warnings(sections, expected):
    assert [(warning.code, warning.line) for warning in verify("x0", **sections).warnings] == expected


def test_a_design_with_no_formula_does_not_pass():
    record = verify()
    assert (record.exit_status, record.findings[0].counts) == (3, {"states": 4})


def test_wide_integers_are_not_enumerated():
    (finding,) = verify(
        "AG p",
        variables="x : 0..999999; y : 0..999999; z : 0..1999999;",
        evolution="z = x + y if z = 0;",
        evaluation="p if P.z = 0 or P.z - P.y = P.x;",
        initial="P.z = 0",
    ).findings
    assert (finding.verdict, finding.counts["states"]) == ("upheld", 2 * 10**12 - 1)


def test_running_out_of_time_is_undecided():
    text = one_agent("AG !x3", variables="x : 0..2000000000;", evolution="x = x + 1 if Action = a;")
    (finding,) = voirdire.verify({"model.ispl": text}, timeout=0.1).findings
    assert (finding.verdict, finding.holds, finding.counts) == ("undecided", None, {})
    assert "the time limit of 0.1 s ran out" in finding.summary


def with_a_costly_formula():
    return load_design({
        "model.ispl": one_agent(
            "AG x0", "EF product", "EF x0",
            variables="x : 0..3; y : 0..255; z : 0..255;",
            evaluation="x0 if P.x = 0; product if P.y * P.z = 5183;",
        )
    }).model  # fmt: skip


def test_running_out_of_nodes_keeps_the_other_properties():
    model, deadline = with_a_costly_formula(), Deadline()
    checked = verify_claims(lambda: System(model, deadline, nodes=5000), model.claims, deadline).findings
    first, costly, last = findings_of(checked, [])
    assert [first.verdict, costly.verdict, last.verdict] == ["violated", "undecided", "upheld"]
    assert "no nodes left" in costly.summary
    assert first.trace is not None


def test_an_operation_that_outlasts_the_time_keeps_what_was_checked_and_holds_nothing_up():
    model, busy, release = with_a_costly_formula(), threading.Event(), threading.Event()

    class Stalling(Deadline):
        @property
        def left(self):
            busy.wait()
            return 0

    def build():
        system = System(model, deadline)
        condition = system.encoder.condition

        def stall(expression):
            if expression is model.propositions["product"]:
                busy.set()
                release.wait()
            return condition(expression)

        system.encoder.condition = stall
        return system

    deadline = Stalling()
    try:
        findings = verify_claims(build, model.claims, deadline).findings
        assert verify("EF x3").passed
    finally:
        release.set()
    assert [finding.holds for finding in findings] == [False, None, None]
    assert "no counterexample to show" in findings[0].notes[0]


def test_an_agent_can_be_held_to_a_table():
    model = load_design({"model.ispl": one_agent("AG !x3")}).model
    free, agent = System(model, Deadline()), model.agents["P"]
    (x,), space = agent.local, free.space
    assert list(free.local_states("P")) == [{x: value} for value in range(4)]
    table = {0: "a", 1: "a", 2: "b"}
    held = free.with_protocol("P", space.any_of(space.where({x: v, agent.action: act}) for v, act in table.items()))
    assert [Checker.of(system).holds(model.claims[0].formula) for system in (free, held)] == [False, True]
    goal = held.encoder.condition(parse_condition("P.x > 1", model, "goal"))
    assert [step.actions for step in trace_to(Checker(held), goal, "").steps] == [{}, {"P": "a"}, {"P": "a"}]


@pytest.mark.parametrize(
    ("formula", "noted"),
    [
        ("LTL !x1 U x2", True),
        ("CTL* A(!x1 U x2)", True),
        ("LTL G(x0 -> !x1 U x2)", True),
        ("LTL (!x1) U x2", False),
        ("LTL !(x1 U x2)", False),
        ("LTL x1 U !x2", False),
        ("A(!x1 U x2)", False),
    ],
)
def test_a_negation_that_takes_in_an_until_is_pointed_out(formula, noted):
    assert any("is read as" in note for note in verify(formula).findings[0].notes) is noted


@pytest.mark.parametrize(
    ("red", "formula", "verdict"),
    [
        ("x >= 0", "O(P, x3)", "undecided"),
        ("x >= 0", "AG O(P, !x3)", "undecided"),
        ("x > 0", "O(P, x0)", "upheld"),
        ("x > 0", "O(P, x1 -> x3)", "undecided"),
        ("x > 0", "O(P, x1)", "violated"),
    ],
)
def test_an_obligation_is_tested_only_in_green_states(red, formula, verdict):
    model = one_agent(formula).replace("Actions =", f"RedStates: {red}; end RedStates Actions =")
    assert voirdire.verify({"model.ispl": model}).findings[0].verdict == verdict
