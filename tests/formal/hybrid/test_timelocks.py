"""A design that stops time is safe for a bad reason."""

import pytest

import voirdire
from tests.formal.hybrid import test_against_reference as generated
from tests.formal.hybrid.designs import checked, shipped
from tests.formal.hybrid.test_semantics import CLOCK, single
from tests.support import seeds
from voirdire.formal.deadlines import Deadline
from voirdire.formal.hybrid.reading import read_yaml
from voirdire.formal.hybrid.timelocks import timelock


def timer(invariant, guard, flow="x' = 1", /, **after):
    locations = {"a": {"flow": flow, "invariant": invariant}, "b": after}
    return single(locations, [{"from": "a", "to": "b", "guard": guard, "label": "go"}])


BLOCKED = timer("x <= 5", "x = 5")
BLOCKED["automata"]["B"] = {"locations": {"c": {}}, "labels": ["go"]}
LATE = timer("x <= 5", "x = 5")
LATE["automata"]["A"]["locations"]["b"] = {"flow": "x' = 1", "invariant": "x <= 7"}
CLASH = timer("x <= 5", "x = 5", flow="x' in [1, 2]", locations={"c": {"flow": "x' = 3"}})
ENDS = {"s": {}, **{name: {"flow": "x' = 1", "invariant": "x <= 5"} for name in "pq"}, "b": {}}
FORK = [{"from": "s", "to": "p"}, {"from": "s", "to": "q"}, {"from": "q", "to": "b", "guard": "x > 5"}]
CASES = {
    "flows that clash": (CLASH, "always x < 9", "undecided", True),
    "a harmless timelock before it": (single(ENDS, FORK), "never A in b", "undecided", True),
    "a harmless timelock after it": (single(ENDS, FORK[::-1]), "never A in b", "undecided", True),
    "a guard beyond the invariant": (timer("x <= 5", "x >= 6"), "never A in b", "undecided", True),
    "a bound that is only approached": (timer("x < 5", "x >= 5"), "never A in b", "undecided", True),
    "a chance that is missed": (timer("x <= 5", "x <= 1"), "always x <= 5", "undecided", True),
    "time and counts carry over": (LATE, "never count(go) = 1 and time > x + 1", "upheld", True),
    "and are judged": (LATE, "never count(go) = 1 and time > 7", "undecided", True),
    "a target that refuses entry": (timer("x <= 5", "x > 4", invariant="x >= 6"), "never A in b", "undecided", True),
    "a blocked label": (BLOCKED, "always x <= 5", "undecided", True),
    "an open rate at its bound": (timer("x <= 5", "x >= 6", "x' > 0"), "never A in b", "undecided", True),
    "a property that does not rest on it": (timer("x <= 5", "x >= 6"), "always y = 0", "upheld", True),
    "an invariant that forces an edge": (timer("x <= 5", "x = 5"), "always x <= 5", "upheld", False),
    "a rate that can rest": (timer("x <= 5", "x >= 6", "x' in [0, 1]"), "never A in b", "upheld", False),
    "a rate that can slow down": (timer("x < 5", "x >= 6", "x' > 0"), "never A in b", "upheld", False),
    "an urgent start": (timer("x <= 0", "x = 0"), "always x = 0", "upheld", False),
}


@pytest.mark.parametrize(("design", "property", "verdict", "noted"), CASES.values(), ids=CASES)
def test_case(design, property, verdict, noted):
    (finding,) = checked(design, property)
    assert (finding.verdict, finding.holds) == (verdict, True)
    assert [note.startswith("The design can stop time.") for note in finding.notes] == [True] * noted


@pytest.mark.parametrize("design", [timer("x <= 0", "x >= 1"), timer("true", "x >= 1", "x' > 1 and x' < 0")])
@pytest.mark.parametrize("property", ["always y = 0", "never A in b", "always reachable A in a"])
def test_a_stuck_start_is_no_pass(design, property):
    (finding,) = checked(design, property)
    assert (finding.verdict, finding.holds) == ("undecided", True)
    assert "at the start time cannot pass" in finding.summary


@pytest.mark.parametrize("name", ["water-level", "gas-burner", "fischer", "train-gate", "rescue"])
def test_the_shipped_designs_never_stop_time(name):
    assert not any(finding.notes for finding in checked(shipped(name)))


@pytest.mark.parametrize(("start", "verdict"), [(0, "upheld"), (5, "undecided")])
def test_a_spaceex_model_may_end_time_but_must_begin_it(start, verdict):
    xml = """<sspaceex><component id="c"><param name="x" type="real"/>
    <location id="1" name="a"><invariant>x &lt;= 5</invariant><flow>x' == 1</flow></location></component></sspaceex>"""
    cfg = f'system = c\ninitially = "x == {start}"\nforbidden = "x >= 6"\n'
    (finding,) = voirdire.verify({"m.xml": xml, "m.cfg": cfg}).findings
    assert (finding.verdict, len(finding.notes)) == (verdict, int(verdict == "upheld"))


@pytest.mark.parametrize("property", ["always (x > 1 -> y = 0) and (y > 5 -> x = 9)", "always x > 1 -> x < 1 -> y = 1"])
def test_each_premise_must_happen(property):
    assert "arrow never happens" in checked(CLOCK, property)[0].summary


@pytest.mark.parametrize("seed", seeds(16, start=300))
def test_without_cycles_a_timelock_is_where_a_late_time_is_out_of_reach(seed):
    text, _ = generated.design(seed)
    run = generated.finish(timelock(read_yaml(text, "design.yaml").network, Deadline()))
    assert (run is None) == checked(text, "always reachable time > 100000")[1].holds
