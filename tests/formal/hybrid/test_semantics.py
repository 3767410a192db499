"""Small cases worked by hand."""

import json

import pytest

import voirdire
from tests.formal.hybrid.designs import checked, shipped
from tests.support import run
from voirdire.api.verifying import start_walk


def single(locations, edges=(), **variables):
    return {
        "variables": variables or {"x": 0, "y": 0},
        "automata": {"A": {"locations": locations, "edges": list(edges)}},
    }


CLOCK = single({"a": {"flow": "x' = 1", "invariant": "x < 3"}})
COUNTER = single({"a": {}}, [{"from": "a", "to": "a", "label": "tick", "reset": "x := x + 1"}])
TRAP = single({"a": {"flow": "x' = 1"}, "b": {}}, [{"from": "a", "to": "b", "guard": "x <= 5"}])
NESTED = single(
    {
        "both": {
            "automata": {
                "L": {"locations": {"l0": {}, "l1": {}}, "edges": [{"from": "l0", "to": "l1", "label": "go"}]},
                "R": {"locations": {"r0": {}, "r1": {}}, "edges": [{"from": "r0", "to": "r1", "label": "go"}]},
            }
        },
        "out": {},
    },
    [{"from": "both", "to": "out"}, {"from": "out", "to": "both", "label": "back"}],
)
CASES = {
    "a strict bound is never met": (CLOCK, "reachable x = 3", "violated"),
    "but is come near to": (CLOCK, "reachable x > 2.999999999999999999999", "upheld"),
    "an unnamed rate is 0": (CLOCK, "always y = 0", "upheld"),
    "time is kept": (CLOCK, "always time = x", "upheld"),
    "a free rate still needs time": (single({"a": {"flow": "x' >= 0"}}), "never x > 0 and time = 0", "upheld"),
    "an open rate is not closed": (single({"a": {"flow": "x' > 1"}}), "never x = time and x > 0", "upheld"),
    "a failure far away is found": (COUNTER, "always x < 100", "violated"),
    "counts without bound are proved": (COUNTER, "always count(tick) = x", "upheld"),
    "a goal without bound stays in reach": (COUNTER, "always reachable x >= 7", "upheld"),
    "a chance can be missed": (TRAP, "always reachable A in b", "violated"),
    "nested automata synchronise": (NESTED, "never L in l1 and R in r0", "upheld"),
    "they stop when it is left": (NESTED, "never A in out and L in [l0, l1]", "upheld"),
    "and start afresh": (NESTED, "reachable count(go) = 2", "upheld"),
    "an idle premise is no pass": (CLOCK, "always x > 5 -> y = 1", "undecided"),
    "no start is no pass": (single({"a": {"invariant": "x > 1"}}), "never x = 7", "undecided"),
}


@pytest.mark.parametrize(("design", "property", "verdict"), CASES.values(), ids=CASES)
def test_case(design, property, verdict):
    assert checked(design, property)[0].verdict == verdict


def test_running_out_of_time_is_undecided_and_starves_no_other_property():
    far, near = checked(COUNTER, "always x < 1000000000", "reachable x = 1", timeout=4)
    assert (far.verdict, far.holds, near.verdict) == ("undecided", None, "upheld")


def test_ranges_tell_open_ends_and_are_no_pass_alone():
    findings = checked(CLOCK, "range x", "range 1 - x / 3 when x > 1") + checked(TRAP, "range x")
    intervals = [finding.summary.rpartition(" is ")[2] for finding in findings if finding.holds]
    assert intervals == ["[0, 3).", "(0, 2/3).", "[0, inf)."]
    assert findings[2].verdict == "undecided"


def test_a_range_is_proved_where_the_regions_never_end():
    assert checked(shipped("gas-burner"), "range z - y / 31 when y >= 0 and 31 * z >= y")[1].summary.endswith("30/31].")


def test_a_run_reads_as_words():
    steps = checked(TRAP, "never A in b and x = 7/2")[0].trace.steps
    assert [(step.time, step.text) for step in steps] == [
        ("0", "The run starts with A in a; x = 0 and y = 0."),
        ("7/2", "3.5 units of time pass, while x rises to 3.5."),
        ("7/2", "A goes from a to b."),
    ]


def test_verifying_again_gives_the_same_findings():
    sources = {"gate.yaml": shipped("train-gate", alpha=10)}
    assert voirdire.verify(sources).findings == voirdire.verify(sources).findings


def test_a_user_chooses_how_long_to_wait():
    walk = start_walk({"a.yaml": json.dumps(CLOCK)})
    walk.take(next(iter(walk.options())))
    assert [scene.step.changes for scene in walk.options("wait 5/2")] == [{"x": "5/2"}]
    assert list(walk.options("wait 3")) == []


def test_the_commands(tmp_path):
    (tmp_path / "rescue.yaml").write_text(shipped("rescue", limit=13), encoding="utf-16", newline="\r\n")
    done = run("verify", "rescue.yaml", cwd=tmp_path)
    assert done.returncode == 1
    assert "Fire goes from burning to outofcontrol" in " ".join(done.stdout.split())
    assert "Stopped after 5 steps" in run("simulate", "rescue.yaml", "--steps", 5, cwd=tmp_path).stdout


def lapping(guard, reset):
    return single({"a": {}}, [{"from": "a", "to": "a", "guard": guard, "reset": reset}])


CYCLES = {
    "a counter": (COUNTER, "range x", "[0, inf)."),
    "the time of a cycle": (shipped("water-level"), "range time when Pump in off", "[11, inf)."),
    "a cycle that a guard ends": (lapping("x < 120 or x < 3", "x := x + 1"), "range x", "[0, 120]."),
    "one that another variable ends": (lapping("y > -120", "x := x + 1 and y := y - 1"), "range x", "[0, 120]."),
    "one that the question ends": (COUNTER, "range x when x <= 120", "[0, 120]."),
}


@pytest.mark.parametrize(("design", "property", "interval"), CYCLES.values(), ids=CYCLES)
def test_only_an_endless_cycle_makes_a_range_unbounded(design, property, interval):
    (finding,) = (each for each in checked(design, property) if each.statement == property)
    assert finding.summary.endswith(interval)


def test_steps_that_shrink_are_not_taken_for_an_endless_rise():
    assert checked(lapping("x >= 0", "x := x / 2 + 1"), "range x", timeout=1)[0].holds is None
