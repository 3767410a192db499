import re
from random import Random

import pytest

import voirdire
from tests.formal.ispl.models import one_agent, verify
from tests.reference.ispl_models import RandomModel
from voirdire.formal import load_design

MISTAKES = {
    "an unknown variable": ({"protocol": "y = 1 : {a};"}, (4, 11, "unknown-variable")),
    "an unknown action": ({"protocol": "Other : {c};"}, (4, 20, "unknown-action")),
    "a bare Boolean": ({"variables": "x : 0..3; f : boolean;", "protocol": "f : {a};"}, (4, 11, "syntax")),
    "a literal out of range": ({"evolution": "x = 4 if x = 3;"}, (5, 16, "unknown-value")),
    "a Boolean for an integer": ({"evolution": "x = true if x = 3;"}, (5, 16, "type")),
    "a variable assigned twice": ({"evolution": "x = 1 and x = 2 if x = 3;"}, (5, 22, "duplicate")),
    "an action in a protocol": ({"protocol": "Action = a : {a};"}, (4, 11, "syntax")),
    "an empty range": ({"variables": "x : 3..0;"}, (2, 7, "type")),
    "a reserved word": ({"variables": "x : 0..3; F : boolean;"}, (2, 17, "syntax")),
    "a huge number": ({"variables": f"x : 0..{'9' * 5000};"}, (2, 14, "limit")),
    "an unclosed bracket": ({"initial": "(P.x = 0"}, (8, 20, "syntax")),
    "an unknown proposition": ({"fairness": "x9;"}, (10, 10, "unknown-proposition")),
}


@pytest.mark.parametrize(("sections", "expected"), MISTAKES.values(), ids=MISTAKES.keys())
def test_a_mistake_is_located(sections, expected):
    with pytest.raises(voirdire.InputError) as refusal:
        verify("x0", **sections)
    assert [(fault.line, fault.column, fault.code) for fault in refusal.value.diagnostics] == [expected]


def test_mistakes_of_names_are_gathered():
    with pytest.raises(voirdire.InputError) as refusal:
        verify("AG y0", "K(Q, x0)", protocol="y = 1 : {a};")
    codes = [fault.code for fault in refusal.value.diagnostics]
    assert codes == ["unknown-variable", "unknown-proposition", "unknown-agent"]


# As MCMAS 1.3.0 prints them.
READINGS = {
    "AG x0 -> x1": "(AG x0) -> x1",
    "x0 -> x1 -> x2": "x0 -> (x1 -> x2)",
    "EF !x0 and x1 or x2": "((EF (!x0)) and x1) or x2",
    "LTL !x0 U x1": "LTL !(x0 U x1)",
    "LTL F x0 U x1 U x2": "LTL ((F x0) U x1) U x2",
    "LTL K(P, X x0)": "CTL* K(P, A X x0)",
    "CTL* E(X x0 and F x1)": "CTL* E X (x0 and (F x1))",
    "CTL* E(X x0 and x1 and x2)": "CTL* E((X (x0 and x1)) and x2)",
    "CTL* E(X !x0 and x1)": "CTL* E((X (!x0)) and x1)",
    "CTL* E(!x0 and x1 U x2)": "CTL* E(((!x0) and x1) U x2)",
    "CTL* E(x0 and x1 U x2)": "CTL* E(x0 and (x1 U x2))",
    "CTL* A(G x0) -> x1": "CTL* (A(G x0)) -> x1",
}


@pytest.mark.parametrize(("text", "bracketed"), READINGS.items())
def test_precedence(text, bracketed):
    first, second = load_design({"model.ispl": one_agent(text, bracketed)}).model.claims
    assert first.formula == second.formula


def test_a_surprising_reading_is_pointed_out():
    surprising, plain = verify("CTL* E(X x1 and F x2)", "CTL* E((X x1) and F x2)").findings
    assert "`E X(x1 and (F x2))`" in surprising.notes[0]
    assert not plain.notes


def test_generated_brackets_do_not_count_as_nesting():
    condition = "(" * 3000 + "P.x = 0" + " or P.x = 1)" * 3000
    assert verify("(" * 500 + "p" + " and p)" * 500, evaluation=f"p if {condition};").passed


@pytest.mark.parametrize("opening", ["AG(x0 -> ", "K(P, !", "A(x0 U ", "EX EF EG ("])
def test_nesting_is_checked_up_to_the_limit_and_refused_past_it(opening):
    assert verify(opening * 24 + "x3" + ")" * 24).findings[0].holds is not None
    with pytest.raises(voirdire.InputError, match="limit"):
        verify(opening * 2000 + "x3" + ")" * 2000)


def test_the_deepest_condition_and_formula_are_checked():
    assert verify("AG " * 98 + "p", evaluation=f"p if {'!' * 98} P.x = 0;").findings[0].holds is False
    with pytest.raises(voirdire.InputError, match="limit"):
        verify("p", evaluation=f"p if {'!' * 5000} P.x = 0;")


def test_a_damaged_file_is_verified_or_refused_and_never_crashes():
    refused, texts = 0, [RandomModel(seed).text for seed in range(10)]
    for seed in range(400):
        random, text = Random(seed), texts[seed % 10]
        words = re.findall(r"\w+|\S", text.replace("CTL*", "LTL"))
        spot = random.choice(list(re.finditer(r"\w+|\S", text)))
        damaged = text[: spot.start()] + random.choice(["", *words]) + (text[spot.end() :] if seed % 9 else "")
        try:
            voirdire.verify({"model.ispl": damaged})
        except voirdire.InputError:
            refused += 1
    assert 300 < refused < 400
