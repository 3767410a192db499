"""A typo in a design, a property or a log is never a pass, and the same input without it is."""

import pytest

from tests.formal.organisation.test_design import OURS, design, host
from voirdire.api.verifying import verify
from voirdire.errors import InputError


def guard(norm, deeds="+locked, +night, +patrol", rules=""):
    plans = f"+!patrol [achieve] : {{True}} <- {deeds};\n+!nap [achieve] : {{B tired}} <- +asleep(post);"
    model = f"ROLES: guard: patrol. OBJECTIVES: patrol. NORMS: guard {norm}. RULES: {rules}"
    return design(host("x", "patrol", plans), model=model)


def codes(record):
    return {warning.code for warning in record.warnings}


@pytest.mark.parametrize(
    "norm",
    [
        "[obliged]: locked < nihgt | true",
        "[obliged]: locked < night(1) | true",
        "[obliged]: locked < night; dsuk | true",
        "[obliged]: locked < late | true",
        "[forbidden]: aslep(_) < false | true",
        "[forbidden]: asleep(psot) < false | true",
        "[forbidden]: asleep(_) < nihgt | true",
    ],
)
def test_a_norm_that_nothing_can_test_is_undecided(norm):
    record = verify(guard(norm, "+ready, +locked, +night, +patrol", "late :- nihgt."))
    assert (record.findings[1].verdict, codes(record)) == ("undecided", {"never-true"})
    assert "can produce" in record.findings[1].summary


def test_nor_does_a_property_about_its_violation_pass():
    formula = ["[]~Org(x, viol(x, guard, obliged, locked))"]
    assert verify(guard("[obliged]: locked < night | true"), formula).passed
    assert verify(guard("[obliged]: locked < nihgt | true"), formula).findings[0].verdict == "undecided"


@pytest.mark.parametrize("norm", ["asleep(_) < false", "asleep(post) < night", "patrol < locked"])
def test_a_prohibition_that_is_activated_and_kept_is_upheld(norm):
    record = verify(guard(f"[forbidden]: {norm} | true", "+ready, +locked, +night, +patrol"))
    assert (record.findings[1].verdict, record.findings[1].notes, codes(record)) == ("upheld", [], set())


def test_a_broken_norm_is_described_as_a_requirement():
    finding = verify(guard("[obliged]: night < locked | true")).findings[1]
    assert (finding.verdict, "must always be met" in finding.description) == ("violated", True)


def test_no_obligation_of_our_organisation_is_called_untested():
    assert not [note for finding in verify(OURS).findings for note in finding.notes if "not tested" in note]


@pytest.mark.parametrize(
    ("atom", "hint"),
    [
        ("B(x, rea(x, guard))", "Org"),
        ("Org(x, locked)", "B or G"),
        ("B(x, ring(bell))", "D"),
        ("Opt(x, patrol)", "B, G or C"),
        ("G(x, night)", "B"),
        ("I(x, night)", "B"),
        ("C(x, night)", "B"),
        ("B(x, org(night))", "B"),
    ],
)
def test_an_atom_of_the_wrong_base_is_undecided(atom, hint):
    record = verify(guard("[obliged]: locked < night | true", "ring(bell), +locked, +night, +patrol"), [f"[]~{atom}"])
    assert record.findings[0].verdict == "undecided"
    assert [warning.hint for warning in record.warnings if warning.code == "wrong-base"] == [f"ask it with {hint}"]


RINGING = design(
    host("x", plans="+smoke : {B smoke} <- ring(bell), +done;"),
    host("y", "g", "+!g [achieve] : {True} <- light, douse, +g;"),
    "ENVIRONMENT :Actions: light : {True} <- +smoke; douse : {True} <- -smoke;",
)


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        ("[]~ItD(x, ring(_))", False),
        ("[]~ItD(y, light)", False),
        ("[](ItD(x, ring(bell)) -> B(x, smoke) & ~D(x, ring(bell)) & <>D(x, ring(bell)))", True),
        ("<>[]~ItD(x, ring(bell))", True),
        ("[](ItD(x, ring(bell)) || D(x, ring(bell)) -> P(smoke) || <>D(y, douse))", True),
    ],
)
def test_an_action_that_opens_a_plan_is_intended_first(formula, holds):
    assert verify(RINGING, [formula]).findings[0].holds is holds


def logged(norm, rows, objectives="", header="agent,event,fact"):
    model = f"ROLES: guard. OBJECTIVES: {objectives} NORMS: guard=Me {norm}."
    return verify({"o.mm": model, "log.csv": "\n".join([header, *rows.split()])})


AWAKE = "[forbidden]: asleep(Me) < false | true"
LOGS = {
    "a number for a name": (AWAKE, "12,enact,guard 12,achieve,asleep(12)", "violated"),
    "agent zero": (AWAKE, "0,enact,guard 0,achieve,asleep(0)", "violated"),
    "another number": (AWAKE, "12,enact,guard 13,achieve,asleep(13)", "upheld"),
    "leading zeros": (AWAKE, "012,enact,guard 012,achieve,asleep(012)", "undecided"),
    "a quoted number": (AWAKE, "12,enact,guard 12,achieve,asleep('12')", "undecided"),
    "a capital": (AWAKE, "X,enact,guard X,achieve,asleep(x)", "undecided"),
    "a quoted capital": (AWAKE, "X,enact,guard X,achieve,asleep('X')", "violated"),
    "two spellings of an agent": (AWAKE, "X,enact,guard x,achieve,other", "undecided"),
    "a misspelt state": (AWAKE, "x,enact,guard x,achieve,aslep(x)", "undecided"),
    "another arity": (AWAKE, "x,enact,guard x,achieve,asleep", "undecided"),
    "an unrelated fact": (AWAKE, "x,enact,guard x,achieve,coffee(x)", "upheld"),
    "a slip beside a breach": (AWAKE, "x,enact,guard x,achieve,aslep(x) x,achieve,asleep(x)", "violated"),
    "a misspelt deadline": (
        "[obliged]: locked < night | true",
        "x,enact,guard x,achieve,nihgt x,achieve,locked",
        "undecided",
    ),
    "a condition misspelt once": (
        "[obliged]: shut(D) < false | alarm(D)",
        "x,enact,guard x,achieve,alarm(a) x,achieve,shut(a) x,achieve,alram(b)",
        "undecided",
    ),
}


@pytest.mark.parametrize(("norm", "rows", "verdict"), LOGS.values(), ids=LOGS.keys())
def test_names_in_a_log(norm, rows, verdict):
    record = logged(norm, rows)
    assert record.findings[0].verdict == verdict
    assert verdict != "undecided" or "near-miss" in codes(record)


def test_like_names_are_told_apart_by_declaring_both():
    rows = "x,enact,guard x,achieve,sleepy(x)"
    assert logged(AWAKE, rows, "sleepy(A).").findings[0].verdict == "undecided"
    assert logged(AWAKE, rows, "sleepy(A). asleep(A).").passed


def test_nothing_in_a_log_is_passed_over_in_silence():
    record = logged(AWAKE, "1,x,enact,guard", header="Night shift\ntimestamp,agent,event,fact")
    assert [(each.code, each.line) for each in record.warnings] == [("ignored-line", 1), ("ignored-column", 2)]
    with pytest.raises(InputError, match="1:1: syntax: this event stands above the header"):
        logged(AWAKE, "x,enact,guard", header="x,achieve,asleep(x)\nagent,event,fact")
    with pytest.raises(InputError, match="3:1: bad-time"):
        logged(AWAKE, "4,x,enact,guard 2,x,wait", header="timestamp,agent,event,fact")
