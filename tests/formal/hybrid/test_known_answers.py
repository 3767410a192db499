import pytest

import voirdire
from tests.conftest import ROOT
from tests.formal.hybrid.designs import checked, fischer, shipped
from tests.reference.hybrid import System, from_spaceex, replay

BOUNDARIES = {
    "burner at 21": (shipped("gas-burner", ratio=21), "upheld"),
    "burner at 22": (shipped("gas-burner", ratio=22), "violated"),
    "Fischer just safe": (shipped("fischer", b="10.0000000000000000000001"), "upheld"),
    "Fischer just unsafe": (shipped("fischer", b=10), "violated"),
    "Fischer 4 safe": (fischer(4), "upheld"),
    "Fischer 5 unsafe": (fischer(5, b=10), "violated"),
    "gate at 9.79": (shipped("train-gate", alpha=9.79), "upheld"),
    "gate at 49/5": (shipped("train-gate", alpha="49/5"), "violated"),
    "reactor at 183/9": (shipped("reactor", rest="183/9"), "upheld"),
    "reactor at 184/9": (shipped("reactor", rest="184/9"), "upheld"),
    "reactor a hair above": (shipped("reactor", rest="184/9 + 1e-12"), "violated"),
    "reactor at 185/9": (shipped("reactor", rest="185/9"), "violated"),
}


@pytest.mark.parametrize(("text", "verdict"), BOUNDARIES.values(), ids=BOUNDARIES)
def test_each_side_of_a_boundary(text, verdict):
    assert checked(text)[0].verdict == verdict


def test_the_water_reaches_both_its_bounds_and_no_further():
    within, level, *others = checked(shipped("water-level"), "always y < 12", "never y <= 1 and time > 0")
    assert within.verdict == "upheld"
    assert level.summary.endswith("y is [1, 12].")
    assert [finding.verdict for finding in others] == ["violated", "violated"]


@pytest.mark.parametrize(("limit", "in_time"), [(15, True), (13.8, True), (13.79, False), (13, False)])
def test_the_rescue_takes_13_point_8_minutes(limit, in_time):
    *questions, duration = checked(shipped("rescue", limit=limit))
    assert [finding.holds for finding in questions] == [in_time, in_time, True, True, True, True]
    assert duration.summary.endswith("[13.8, 13.8]." if in_time else "no reachable state meets its condition.")


def test_the_questions_on_civilians_can_fail():
    text = shipped("rescue")
    eager = checked(text.replace("guard: civilians >= 1", "guard: civilians >= 0"))
    assert eager[5].verdict == "violated"
    forgetful = checked(text.replace("civilians := civilians + 1", "civilians := 1"))
    assert [finding.verdict for finding in forgetful[4:6]] == ["violated", "upheld"]


@pytest.mark.parametrize("folder", ["robocup-rescue", "hybrid-classics"])
def test_the_shipped_policies_pass(folder):
    record = voirdire.audit(ROOT / "policies" / folder / "policy.yaml")
    assert record.passed
    assert len(record.findings) == 7


def spaceex(shared_data, name):
    return [shared_data / "hybrid" / f"{name}.{suffix}" for suffix in ("xml", "cfg")]


@pytest.mark.parametrize("name", ["hyst_toy/toy_safe", "dist_controller/dist_controller_02"])
def test_safe_spaceex_models(shared_data, name):
    assert voirdire.verify(spaceex(shared_data, name)).verdict == "upheld"


def test_spaceex_runs_replay(shared_data):
    files = spaceex(shared_data, "hyst_toy/toy_unsafe")
    (finding,) = voirdire.verify(files).findings
    assert finding.verdict == "violated"
    system = from_spaceex(*(path.read_text() for path in files), {"eps": "0.1", "tmax": "20"})
    assert replay(system, finding.trace)("toy_1 in loc2")
    files = spaceex(shared_data, "dist_controller/dist_controller_02")
    witness = voirdire.verify(files, ["reachable controller in rec"]).findings[1].trace
    assert replay(from_spaceex(*(path.read_text() for path in files), {}), witness)("controller in rec")


def test_the_reference_simulator_rejects_a_run_of_another_design():
    trace = checked(shipped("train-gate", alpha=10))[0].trace
    with pytest.raises(AssertionError):
        replay(System(shipped("train-gate", alpha=9)), trace)
