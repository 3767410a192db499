"""A long CSV file is counted if it is tidy, and read whole if not. Either way the audit says the same."""

import gzip

import numpy as np
import pytest

import voirdire
from tests.engine.logs import decisions, said
from tests.support import policy
from voirdire import InputError, limits
from voirdire.tables import Counting, _csv_log, counting, read_table

POLICY = policy({"parity": "approved", "across": ["sex"]}) | {
    "descriptors": {"d": {"approved": "output >= 0.5", "refused": "otherwise"}}
}
ROWS = decisions(np.random.default_rng(0), 4_000)[["name", "sex", "age", "score"]]
HEADER, *LINES = ROWS.to_csv(index=False, lineterminator="\n").splitlines()


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(_csv_log, "BLOCK_BYTES", 50_000)
    monkeypatch.setattr(counting, "_MERGE_AT", 300)


def text(*, top=(), late=(), last=(), header=HEADER, lines=LINES, end="\n"):
    return end.join([*top, header, *lines[:3_000], *late, *lines[3_000:], *last, ""]).encode()


COUNTED = {
    "plain": text(),
    "gzip": gzip.compress(text()[:70_000]) + gzip.compress(text()[70_000:]),
    "Windows": b"\xef\xbb\xbf" + text(end="\r\n", last=["", " "]),
    "no last line end": text()[:-1],
    "a title": text(top=["Decisions of 2026", ""]),
    "a named separator": text(top=["sep=,"]),
    "capitals": text(header=HEADER.upper()),
    "a separator after each row": text(header=f"{HEADER},", lines=[f"{line}," for line in LINES]),
    "decimal commas": text().replace(b",", b";").replace(b".", b","),
    "quotes": text(late=['"Doe, ""Jo""",F,30,0.7']),
    "a late group": text(late=["Zoë,Ünknown,30,0.7"]),
    "late spaces": text(late=["a, F ,30, 0.7"]),
    "late blanks and marks": text(late=["a,,30,", "b,F,30,NA"]),
    "late numbers in other forms": text(late=["a,F,30,1", "b,F,30,7e-1", "c,M,30,1.234", "d,M,30,+.6", "e,M,30,inf"]),
    "a late word among the scores": text(late=["a,F,30,pending"]),
    "a late code among the scores": text(late=["a,F,30,007"]),
    "a last row with a blank": text(last=[",F,30,0.7"]),
}
WHOLE = {
    "a late blank line": text(late=[""]),
    "a late blank row": text(late=[",,,"]),
    "the header again": text(late=[HEADER]),
    "a cell of two lines": text(late=['"a\nb",F,30,0.7']),
    "a late ragged row": text(late=["a,F,30"]),
    "a late open quote": text(late=['"a,F,30,0.7']),
    "a late decimal comma": text(late=['a,F,30,"0,75"']),
    "a late Windows-1252 letter": text(late=["a,Ü,30,0.7"]).decode().encode("cp1252"),
    "UTF-16": text().decode().encode("utf-16"),
    "old line ends": text(end="\r"),
    "spaces after commas": text().replace(b",", b", "),
    "a footnote": text(last=["Source: the bank,,,"]),
    "totals": text(last=[f"Total,,{ROWS.age.sum()},"]),
    "totals with no label": text(last=[f",,{ROWS.age.sum()},"]),
    "subtotals": text(late=["Subtotal,F,30,0.7"] * 3),
    "a last row of wide spaces": text(last=[",".join("\u3000" * 4)]),
    "units": text(lines=["(text),(text),(years),(0 to 1)", *LINES]),
    "dashes": text(lines=["---,---,---,---", *LINES]),
    "a cut gzip file": gzip.compress(text())[:-2_000],
    "JSON Lines": ROWS.to_json(orient="records", lines=True).encode(),
}


@pytest.mark.parametrize("way", [*COUNTED, *WHOLE])
def test_the_audit_is_that_of_the_whole_file(way, tmp_path):
    (log := tmp_path / "log.csv").write_bytes((COUNTED | WHOLE)[way])
    options = {"data": log, "output_column": "score"}
    assert said(POLICY, **options, keep_rows=False) == said(POLICY, **options)


@pytest.mark.parametrize("way", COUNTED)
def test_few_rows_of_a_tidy_file_are_kept(way, tmp_path):
    (log := tmp_path / "log.csv").write_bytes(COUNTED[way])
    table = read_table(log, only=["sex", "score"], counting=Counting({"score": [0.5]}))
    assert len(table.frame) < 800 < 4_000 <= table.rows


@pytest.mark.parametrize("mark", ["-1,00", "0,00", "9999,00"])
@pytest.mark.parametrize("header", ["sex;income;score", "SEX;INCOME;SCORE"])
@pytest.mark.parametrize("everywhere", [False, True])
def test_a_mark_for_no_value_is_never_counted_with_the_numbers_that_it_looks_like(mark, header, everywhere, tmp_path):
    """Women who state an income are refused, and those who state none make up for it."""
    lines = [f"{'FM'[n % 2]};{n + 1},50;{int(n % 2 == 1 or n % 6 == 0)}" for n in range(8_000)]
    lines[1_000:1_000] = [f"F;{mark};1"] * 30_000
    (log := tmp_path / "log.csv").write_text("\n".join([header, *lines]))
    written = POLICY | {"terms": {"stated": "not missing(input.income)"}}
    written["norms"] = {"n": {"parity": "approved", "across": ["sex"], "when": ["stated"]}}
    written |= {"missing": [mark]} if everywhere else {"columns": {"income": {"missing": [mark]}}}
    counted = said(written, data=log, output_column="score", keep_rows=False)
    assert counted["verdict"] == "violated"
    assert counted == said(written, data=log, output_column="score")


@pytest.mark.parametrize(("mark", "other"), [(-1.5, "-1.50"), (0, "-0")])
@pytest.mark.parametrize("stray", ["pending", "007"])
def test_in_a_column_that_proves_to_be_text_each_spelling_of_a_mark_is_counted_apart(mark, other, stray, tmp_path):
    lines = [f"{'FM'[n % 2]};{(n + 1, n + 1, n + 1, mark, other)[n % 5]};{n % 3 % 2}" for n in range(20_000)]
    (log := tmp_path / "log.csv").write_text("\n".join(["sex;income;score", *lines, f"F;{stray};0"]))
    written = POLICY | {"terms": {"stated": "not missing(input.income)"}, "missing": [mark]}
    written["norms"] = {"n": {"parity": "approved", "across": ["sex"], "when": ["stated"]}}
    counted = said(written, data=log, output_column="score", keep_rows=False)
    assert sum(group["size"] for group in counted["findings"][0]["groups"]) == 16_001
    assert counted == said(written, data=log, output_column="score")


@pytest.mark.parametrize("header", ["sex\tfee\tscore", "SEX\tFEE\tSCORE"])
def test_a_decimal_mark_that_another_column_decides_is_taken_from_all_its_rows(header, tmp_path):
    lines = [f"{'FM'[n % 2]}\t1\t{'2.500' if n % 3 else '900'}" for n in range(9_000)]
    lines[7_000] = "F\t1,5\t900"
    (log := tmp_path / "log.tsv").write_text("\n".join([header, *lines]))
    with pytest.raises(InputError, match=r"may be 2500 or the fraction 2\.500"):
        voirdire.audit(POLICY, log, output_column="score", keep_rows=False)


def test_rows_that_are_all_unlike_are_read_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(_csv_log, "_FEW_SORTS", 10)
    (log := tmp_path / "log.csv").write_bytes(COUNTED["plain"])
    assert read_table(log, only=["sex", "score"], counting=Counting()).counts is None
    assert read_table(log, only=["sex"], counting=Counting()).counts is not None


def test_a_counted_file_is_saved_with_every_row_and_its_line(tmp_path):
    (log := tmp_path / "log.csv").write_bytes(COUNTED["a title"])
    voirdire.audit(POLICY, log, output_column="score", keep_rows=False).save(tmp_path / "saved")
    assert voirdire.replay(tmp_path / "saved", data=log).exit_status == 0


def test_past_the_limit_on_bytes_a_file_is_counted_or_says_why_not(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", limits.Limit(1_000, "bytes"))
    (log := tmp_path / "log.csv").write_bytes(COUNTED["plain"])
    assert voirdire.audit(POLICY, log, output_column="score", keep_rows=False).data.rows == 4_000
    log.write_bytes(WHOLE["the header again"])
    with pytest.raises(
        InputError, match="must be read whole, since it has a blank row, a row of totals, or its header again"
    ):
        voirdire.audit(POLICY, log, output_column="score", keep_rows=False)
