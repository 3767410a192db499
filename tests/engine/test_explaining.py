import pytest

import voirdire
from tests.support import policy, run
from voirdire.engine.explaining import why

SECTIONS = {"terms": {"rich": "input.x > 10", "old": "input.x > 90"}, "similarity": {"near": {"within": {"x": 1}}}}
ROWS = {"x": [20, 21, 22, 50, 1, 99, 60], "answer": ["yes", "no", "yes", "no", "no", "no", None]}


@pytest.fixture(scope="module")
def record():
    norm = {"rule": "approved <- rich", "unless": ["old"], "similar": "near"}
    return voirdire.audit(policy(norm, **SECTIONS), ROWS, output_column="answer")


@pytest.mark.parametrize(
    ("row", "words"),
    [(1, "row 0 (approved)"), (3, "contradicts approved"), (4, "not in the class"), (5, "exception"), (6, "no answer")],
)
def test_every_row_has_an_explanation(record, row, words):
    assert words in " ".join(why(record, record._dialogue(), None, row))


@pytest.mark.parametrize("format", ["i23", "apx", "tgf"])
def test_an_exported_graph_is_the_audits(record, format, tmp_path):
    record.save(tmp_path / "a")
    (tmp_path / f"g.{format}").write_text(run("graph", tmp_path / "a", "--format", format).stdout)
    # Only row 3, the fourth argument, is unattacked.
    assert run("solve", "-p", "SE-GR", "-f", tmp_path / f"g.{format}").stdout.split() == [
        "w",
        "a4" if format == "apx" else "4",
    ]
