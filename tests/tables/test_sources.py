import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from voirdire.errors import InputError
from voirdire.limits import Limit
from voirdire.tables import read_table, read_text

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
