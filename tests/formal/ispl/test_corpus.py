"""Other people's models, and small probes of the semantics, with the verdicts that MCMAS 1.3.0 gave."""

import json

import pytest

import voirdire

# MCMAS refuses `!=`, and crashes on the other.
READ_ALL_THE_SAME = {"neq_bang.ispl", "z_bits_eval_not.ispl"}
# MCMAS counts some values of an integer twice. These are the numbers of states, worked out from the probes' text.
TRUE_COUNTS = {
    "overflow_nonpow2": 3, "count_0_2_at_1": 1, "count_0_4_at_1": 1, "count_0_4_at_3": 1, "count_1_6_at_3": 1,
    "count_free_int": 5, "count_single_int": 1, "z_count_assigned": 2, "z_alias_knowledge": 3, "z_single_int": 1,
    "z_single_int_init": 1,
}  # fmt: skip


def cases(shared_data, folder):
    expected = json.loads((shared_data / "ispl" / folder / "expected.json").read_text())
    return [(shared_data / "ispl" / folder / name, case) for name, case in expected.items() if not case.get("flags")]


@pytest.mark.parametrize(("folder", "verdicts"), [("real", 308), ("scaling", 44), ("probes", 260)])
def test_verdicts_and_state_counts(shared_data, folder, verdicts):
    compared = 0
    for path, case in cases(shared_data, folder):
        if case.get("verdicts"):
            findings = voirdire.verify(path).findings
            assert [finding.holds for finding in findings] == case["verdicts"], path.name
            if states := TRUE_COUNTS.get(path.stem) or case.get("states") or case.get("reachable"):
                assert f"{int(findings[0].counts['states']):g}" == str(states), path.name
            compared += len(findings)
    assert compared == verdicts


def test_what_mcmas_refuses_is_refused(shared_data):
    refused = {path.name: path for path, case in cases(shared_data, "probes") if not case.get("verdicts")}
    for name in refused.keys() - READ_ALL_THE_SAME:
        with pytest.raises(voirdire.InputError):
            voirdire.verify(refused[name])
    assert [voirdire.verify(refused[name]).passed for name in READ_ALL_THE_SAME] == [True, True]


def test_another_dialect_is_refused_at_the_line_where_mcmas_stops(shared_data):
    others = [(path, case) for path, case in cases(shared_data, "real") if "refused_by_mcmas" in case]
    assert len(others) == 7
    for path, case in others:
        with pytest.raises(voirdire.InputError) as refusal:
            voirdire.verify(path)
        line = int(case["refused_by_mcmas"][0].split(":")[1].split(".")[0])
        assert ("syntax", line) in [(fault.code, fault.line) for fault in refusal.value.diagnostics], path.name


def test_a_count_past_2_to_the_53_is_exact(shared_data):
    # 51 ways to pay and 2^50 tosses of the coins, before and after the announcements.
    (finding, *_) = voirdire.verify(shared_data / "ispl" / "scaling" / "dining_50.ispl").findings
    assert finding.counts["states"] == str(51 * 2**51)
