import pandas as pd
import pytest

import voirdire
from tests.support import policy, run, write_policy

PARITY = {"parity": "approved", "across": ["g"], "confidence": "none"}
TABLE = pd.DataFrame({"g": list("aabb"), "answer": ["yes", "yes", "yes", "no"]})


def selected(record):
    return [(group.selected, group.size) for group in record.findings[0].groups]


def test_the_sheet_and_the_letter_case_hold_in_a_replay(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        TABLE.assign(answer="yes").to_excel(book, sheet_name="May", index=False)
        TABLE.assign(who=range(4)).rename(columns=str.upper).to_excel(book, sheet_name="June", index=False)
    write_policy(tmp_path / "p.json", PARITY)
    flags = ["--data", "t.xlsx", "--sheet", "June", "--output-column", "answer", "--redact", "who", "--out", "saved"]
    assert run("audit", "p.json", *flags, cwd=tmp_path).returncode == 1
    assert run("replay", "saved", "--data", "t.xlsx", cwd=tmp_path).returncode == 0


def test_a_function_is_never_sent_a_column_under_a_name_that_it_may_not_know():
    def model(rows):
        return ["no" if row.get("G") == "b" or row["pay"] < 2 else "yes" for row in rows.to_dict("records")]

    data = pd.DataFrame({"G": list("ab") * 20, "pay": [1, 1, 2, 2] * 10})
    with pytest.raises(voirdire.InputError, match="the data has `G`, the policy `g`"):
        voirdire.audit(policy(PARITY), data, model)
    told = voirdire.audit(policy(PARITY), data, lambda rows: rows.g.map({"a": "yes", "b": "no"}), features=["g"])
    assert selected(told) == [(20, 20), (0, 20)]


@pytest.mark.parametrize("suffix", ["csv", "parquet", None])
def test_a_blank_beside_marks_is_unknown_until_the_column_is_declared(tmp_path, suffix):
    data = marked = TABLE.assign(answer=["X", "x", "X", None])
    if suffix:
        getattr(marked, f"to_{suffix}")(data := tmp_path / f"t.{suffix}", index=False)
    unsure = voirdire.audit(policy(PARITY), data, output_column="answer")
    assert (unsure.findings[0].counts["unknown"], "{answer: boolean}" in unsure.data.notes[0]) == (1, True)
    sections = {"columns": {"answer": "boolean"}, "descriptors": {"d": {"approved": "output", "refused": "otherwise"}}}
    assert selected(voirdire.audit(policy(PARITY, **sections), data, output_column="answer")) == [(2, 2), (1, 2)]


def test_a_marker_among_groups_is_noted_until_it_is_listed():
    data = TABLE.assign(g=["a", "N/A", "b", "b"])
    notes = [voirdire.audit(policy(PARITY, missing=m), data, output_column="answer").data.notes for m in ([], ["N/A"])]
    assert ("`missing`" in notes[0][0], notes[1]) == (True, [])


@pytest.mark.parametrize(("values", "codes"), [(range(300), ["continuous"]), ([1, 2, 3] * 100, [])])
def test_a_continuous_column_makes_no_groups(values, codes):
    found = voirdire.check(policy(PARITY), {"g": list(values), "answer": ["yes"] * 300}, output_column="answer")
    assert [each.code for each in found] == codes


@pytest.mark.parametrize("row", ["7391,a,yes,late", '"7391,a,yes', '"7,391",a,yes', "`7391`,a"])
def test_an_unreadable_row_shows_no_cell_under_redaction(tmp_path, row):
    (tmp_path / "t.csv").write_text(f"who,g,answer\n5,a,yes\n{row}\n6,b,no\n")
    with pytest.raises(voirdire.InputError, match=":3:1: ") as caught:
        voirdire.audit(policy(PARITY), tmp_path / "t.csv", output_column="answer", redact=["who"])
    assert "391" not in str(caught.value).replace(str(tmp_path), "")
