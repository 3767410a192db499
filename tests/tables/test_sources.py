import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest

from voirdire.errors import InputError
from voirdire.limits import Limit
from voirdire.tables import ColumnFormat, read_table, read_text

COLUMNS = {"sex": ["F", "NA", "Łódź"], "age": [30, 41, 52], "pay": [1.125, None, 2.5], "hired": [True, False, True]}
FRAME = pd.DataFrame(COLUMNS)
WRITERS = {
    "plain.xlsx": lambda path: FRAME.to_excel(path, index=False),
    "offset.xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=3, startcol=2),
    "t.parquet": lambda path: FRAME.set_axis([7, 3, 5]).to_parquet(path),
    "t.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    **{
        f"{orient}.json": lambda path, orient=orient: FRAME.to_json(path, orient=orient)
        for orient in ("records", "columns", "split", "index")
    },
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_frame_that_was_saved(tmp_path, name):
    WRITERS[name](tmp_path / name)
    pd.testing.assert_frame_equal(read_table(tmp_path / name).frame, FRAME)


@pytest.mark.parametrize("source", [COLUMNS, FRAME.to_dict("records"), pa.table(COLUMNS), pl.DataFrame(COLUMNS)])
def test_each_source_in_memory_gives_the_same_frame(source):
    pd.testing.assert_frame_equal(read_table(source).frame, FRAME)


def test_a_frame_is_neither_copied_nor_changed():
    frame = pd.DataFrame({"a": np.array([1, 2], "int32"), 5: [[1], []]}, index=["x", "y"])
    read = read_table(frame).frame
    assert np.shares_memory(read["a"].to_numpy(), frame["a"].to_numpy())
    assert (list(read.index), list(read.columns)) == ([0, 1], ["a", "5"])
    assert (list(frame.index), list(frame.columns)) == (["x", "y"], ["a", 5])


def test_polars_keeps_its_types():
    source = pl.DataFrame({"a": [1, None], "b": ["x", "y"], "c": [[1], []]})
    frame = read_table(source.cast({"a": pl.Int32, "b": pl.Categorical})).frame
    assert [str(dtype) for dtype in frame.dtypes] == ["Int32", "category", "object"]
    assert frame.to_dict("list") == {"a": [1, None], "b": ["x", "y"], "c": [[1], []]}


@pytest.mark.parametrize(("name", "said"), [("none", "missing-file"), (".", "folder"), ("long", "limit of 3 bytes")])
def test_a_file_that_cannot_be_read_is_named(tmp_path, name, said):
    (tmp_path / "long").write_text("four")
    with pytest.raises(InputError, match=said):
        read_text(tmp_path / name, Limit(3, "bytes"))


def test_importing_the_room_loads_no_pandas():
    code = "import sys, voirdire.tables; print({'pandas', 'pyarrow', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


PLAIN = pd.DataFrame({"sex": ["F", "M", None], "age": [30, 41, 52], "pay": [1.125, None, 0.0]})


@pytest.mark.parametrize("writer", ["write_sav", "write_por", "write_dta", "write_xport"])
def test_the_files_of_statistics_packages_are_told_by_their_content(tmp_path, writer):
    getattr(pyreadstat, writer)(PLAIN.rename(columns=str.upper), tmp_path / "t")
    pd.testing.assert_frame_equal(read_table(tmp_path / "t", wanted=list(PLAIN)).frame, PLAIN)
    (tmp_path / "t").write_bytes((tmp_path / "t").read_bytes()[:150])
    with pytest.raises(InputError, match="damaged-file: this S"):
        read_table(tmp_path / "t")


def test_labels_stand_for_codes_where_every_code_has_one(tmp_path):
    labels = {"sex": {1: "F", 2: "M"}, "age": {99: "Refused"}}
    pyreadstat.write_sav(pd.DataFrame({"sex": [1, 2], "age": [30, 99]}), tmp_path / "t", variable_value_labels=labels)
    table = read_table(tmp_path / "t")
    assert table.frame.to_dict("list") == {"sex": ["F", "M"], "age": [30, 99]}
    assert "`99` is labelled `Refused`" in table.notes[0]
    assert read_table(tmp_path / "t", columns={"sex": ColumnFormat("number")}).frame["sex"].tolist() == [1, 2]


def test_a_folder_of_parquet_files_is_one_table(tmp_path):
    rows = pd.DataFrame({"n": range(12), "zip": ["01", None] * 6, "year": [2024] * 12})
    for number in range(12):
        folder = tmp_path / "year=2024" / f"zip={rows.zip.fillna('__HIVE_DEFAULT_PARTITION__')[number]}"
        folder.mkdir(parents=True, exist_ok=True)
        rows[["n"]][number : number + 1].to_parquet(folder / f"part-{number}.snappy.parquet")
    (tmp_path / "_SUCCESS").touch()
    table = read_table(tmp_path)
    pd.testing.assert_frame_equal(table.frame, rows.sort_values(["zip", "n"], ignore_index=True), check_like=True)
    (tmp_path / "year=2024").rename(tmp_path / "year=2025")
    assert read_table(tmp_path).sha256 != table.sha256


@pytest.mark.parametrize(
    ("name", "said"), [("b.parquet", "differ by `pay`"), ("b.csv", "holds `b.csv`"), ("_delta_log", "Delta")]
)
def test_a_folder_that_is_not_one_table_is_refused(tmp_path, name, said):
    PLAIN.to_parquet(tmp_path / "a.parquet")
    PLAIN[["sex", "age"]].to_parquet(tmp_path / name)
    with pytest.raises(InputError, match=said):
        read_table(tmp_path)


def test_an_array_with_named_fields():
    array = np.array([(b"F", 30, [1, 2])], dtype=[("sex", "S1"), ("age", "i4"), ("seen", "i8", 2)])
    assert read_table(array).frame.to_dict("list") == {"sex": ["F"], "age": [30], "seen": [[1, 2]]}


def test_a_level_of_the_index_is_a_column_only_if_it_is_wanted(tmp_path):
    indexed = FRAME.set_index(["age", "sex"])
    indexed.to_parquet(tmp_path / "t.parquet")
    for source in (indexed, tmp_path / "t.parquet"):
        pd.testing.assert_frame_equal(read_table(source, wanted=["sex"]).frame, FRAME[["pay", "hired", "sex"]])
    assert list(indexed.columns) == ["pay", "hired"]


def test_the_sheet_is_the_named_one_or_the_only_one_with_the_columns(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        pd.DataFrame({"field": ["sex", "age"], "means": ["a", "b"]}).to_excel(book, sheet_name="Notes", index=False)
        FRAME.to_excel(book, sheet_name="May", index=False)
        PLAIN.to_excel(book, sheet_name="June", index=False)
    assert list(read_table(path).frame) == ["field", "means"]
    assert list(read_table(path, wanted=["sex", "hired"]).frame) == list(FRAME)
    assert list(read_table(path, wanted=["sex", "hired"], sheet="june").frame) == list(PLAIN)
    for options, said in (({"wanted": ["sex", "age"]}, "`May`, `June`"), ({"sheet": "Jume"}, "did you mean June")):
        with pytest.raises(InputError, match=said):
            read_table(path, **options)


@pytest.mark.parametrize("option", ["sheet", "query"])
def test_an_option_of_another_kind_of_source_is_refused(option):
    with pytest.raises(InputError, match=f"--{option}:1:1: usage"):
        read_table(FRAME, **{option: "x"})


@pytest.mark.parametrize(
    "cells",
    [
        pa.array([1], pa.time64("ns")),
        pa.array([4_000_000], pa.date32()),
        pa.array([[4_000_000]], pa.list_(pa.date32())),
    ],
    ids=lambda cells: str(cells.type),
)
def test_a_time_that_python_cannot_hold_is_refused_by_its_column(cells):
    with pytest.raises(InputError, match="the column `when` holds a value that cannot be read"):
        read_table(pa.table({"x": [1], "when": cells}))


def test_long_columns_of_text_are_each_coded_and_noted(monkeypatch):
    monkeypatch.setattr("voirdire.tables._frames.AT_ONCE", 2)
    frame = pd.DataFrame({"a": ["x", "y", "x"], "b": ["p", "NA", "q"], "c": ["k", "k", "?"]}, dtype="string")
    table = read_table(frame, wanted=list(frame))
    assert {name: cells.tolist() for name, cells in table.coded.items()} == frame.to_dict("list")
    assert [note.split(",")[0] for note in table.notes] == ["The column `b` holds `NA`", "The column `c` holds `?`"]
