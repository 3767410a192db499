import pytest

from tests.archive.audits import audit, people


@pytest.fixture(scope="module")
def findings():
    return {finding.norm: finding for finding in audit(data=people(400)).findings}


@pytest.mark.parametrize("norm", ["rule", "consistent", "invariant", "parity"])
def test_the_excerpt_holds_the_move_of_each_examples_row_and_copy(findings, norm):
    finding = findings[norm]
    texts = {move.number: move.text for move in finding.moves}
    cases = [case for witness in finding.witnesses for case in witness.cases]
    assert cases
    for case in cases:
        assert texts[case.move].startswith(f"For {case.name}")
        assert texts[case.move].endswith(f"the answer is {case.descriptor}.")
    assert len(texts) <= len(cases) + 9
