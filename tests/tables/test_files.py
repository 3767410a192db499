import csv
import gzip
import io
import random

import pandas as pd
import pytest

from tests.support import seeds
from voirdire.errors import InputError
from voirdire.tables import ColumnFormat, read_table

WORDS = ["Köln", "a, b", "x;y", 'say "no"', "two\nlines", "NA", "None", "?", "p|q", "plain"]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "cp1252"]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


@pytest.mark.parametrize("seed", seeds(300))
def test_any_dialect_gives_the_rows_that_were_written_and_their_lines(read, seed):
    rng = random.Random(seed)
    makers = {
        "age": lambda: rng.randint(-5, 99),
        "pay": lambda: rng.randint(0, 10**7) + rng.choice([0.25, 0.5]),
        "word": lambda: rng.choice(WORDS),
        "zip": lambda: f"0{rng.randint(1000, 9999)}",
        "hired": lambda: rng.random() < 0.5,
    }
    names = rng.sample(list(makers), rng.randint(2, 5))
    rows = [[makers[name]() for name in names] for _ in range(rng.randint(1, 12))]
    separator, quoting = rng.choice(",;\t|"), rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    marks = str.maketrans(rng.choice([{",": ""}, {}, {",": ".", ".": ","}, {",": "\xa0", ".": ","}]))
    out = io.StringIO()
    out.write(rng.choice(["", "Loans of 2024\n", "Loans of 2024\n\n", f"sep={separator}\n"]))
    writer = csv.writer(out, delimiter=separator, quoting=quoting, lineterminator="\n")
    writer.writerow(names)
    lines = []
    for row in rows:
        out.write(rng.choice(["", "", "", "", "\n", "  \n", separator * (len(names) - 1) + "\n"]))
        lines.append(out.getvalue().count("\n") + 1)
        writer.writerow([f"{cell:,}".translate(marks) if isinstance(cell, float) else cell for cell in row])
    raw = out.getvalue().replace("\n", rng.choice(["\n", "\r\n", "\r"])).encode(rng.choice(ENCODINGS))
    table = read(gzip.compress(raw) if rng.random() < 0.2 else raw)
    pd.testing.assert_frame_equal(table.frame, pd.DataFrame(rows, columns=names))
    assert [table.place(row).line for row in range(len(rows))] == lines


REFUSED = {
    "a long row": ("a,b\n1,2\n3,4,5\n6,7\n", "ragged-row", 3),
    "a short last row": ("a,b\n1,2\n3,4\n5\n", "ragged-row", 4),
    "a header one name short": ("a,b\n1,x,2\n3,y,4\n", "ragged-row", 2),
    "a ragged row after a cell of two lines": ('a,b\n1,"x\ny"\n2,z\n3\n4,w\n', "ragged-row", 5),
    "an open quote in the last column": ('a,b\n1,x\n2,"y\n3,z\n', "unclosed-quote", 3),
    "a name twice": ("a,b,a\n1,2,3\n", "duplicate-column", 1),
    "no header, among words": ("F,yes\nM,no\nF,no\n" * 9, "no-header", 1),
    "no header, between spaces": ("A11 6 x\nA12 48 y\nA14 12 y\n", "no-header", 1),
    "no header, between colons": ("1::Heat, The::Crime|Drama\n2::Up::Comedy\n3::Big::Comedy|Drama\n", "no-header", 1),
    "questions under the header": ("a,b\nYour sex?,Hired?\n" + "F,yes\nM,no\n" * 9, "units-row", 2),
    "labels under the header": ("a,b\nSex,Age\n" + "".join(f"F,{n}\n" for n in range(20)), "units-row", 2),
    "no header": ("39,x\n50,y\n41,z\n", "no-header", 1),
    "thousands or a fraction": ('a,b\nx,5\ny,"1,234"\n', "ambiguous-number", 3),
    "both decimal marks": ("a;b\nx;1,5\ny;2.5\n", "ambiguous-number", 2),
    "a total that is no sum": ("a,b\nx,1\ny,2\nTotal,9\n", "totals-row", 4),
    "units": ("a,b\nkg,cm\n1,2\n3,4\n", "units-row", 2),
    "units left as dashes": ("a,b,c\n,-,-\nx,1,2\ny,3,4\n", "units-row", 2),
    "nothing": ("\n\n", "empty-table", 1),
    "damaged UTF-8": ("a,b\né,1\n".encode() + b"\xe9,2\n", "encoding", 3),
    "a cut gzip file": (gzip.compress(b"a,b\n1,2\n")[:-6], "damaged-file", 1),
    "a cut workbook": (b"PK\x03\x04abc", "damaged-file", 1),
    "cut JSON": ('[{"a": 1},\n{"a": ', "bad-json", 2),
    "a key twice": ('{"a": 1}\n{"a": 1, "a": 2}\n', "duplicate-column", 2),
}


@pytest.mark.parametrize(("content", "code", "line"), REFUSED.values(), ids=REFUSED.keys())
def test_refusals_name_cause_and_line(read, content, code, line):
    with pytest.raises(InputError) as caught:
        read(content)
    assert [(d.code, d.line) for d in caught.value.diagnostics] == [(code, line)]


NOTED = {
    "a blank in one column is a row": ("b\nx\n\ny\n", ["x", None, "y"], "line 3"),
    "decimal commas in one column": ("b\n1,5\n2,25\n", [1.5, 2.25], "1.5"),
    "totals": ("a,b\nx,1\ny,2\nTotal,3\n", [1, 2], "line 4"),
    "a footnote": ("a,b\nx,1\ny,2\n\nSource: payroll\n", [1, 2], "line 5"),
    "a repeated header": ("a,b\nx,1\na,b\ny,2\n", [1, 2], "line 3"),
    "a marker among numbers": ("a,b\nx,1\ny,N/A\n", [1, None], "N/A"),
    "another column shows the mark": ("a;b\n0,5;1.234\n", [1234], "1234"),
    "a column twice": ("b,a,b\n1,x,1\n2,y,2\n", [1, 2], "same cells"),
    "colons": ("a::b\nx, y::1\nz|w::2\n", [1, 2], "::"),
    "spaces": ("a b c\nx 1 2\ny 3 4\n", [1, 3], "spaces"),
    "bars, and commas in the cells": ("b|note, free\n994,5|x\n", [994.5], "994.5"),
    "commas, where bars would fit too": ("b,c|d\n1,x|2\n", [1], "sep=|"),
    "semicolons, where commas would fit too": ("b;c,d\nx;y,z\n", ["x"], "sep=,"),
    "a Markdown table": ("| a | b |\n|---|--:|\n| x | 1 |\n| y | 2 |\n", [1, 2], "dashes"),
    "an odd first row": ("a,b\nSex,Hired\n" + "F,y\nM,y\n" * 9, ["Hired", *"y" * 18], "second header"),
    "spaces around quotes": ('a,b\n1, "x, y" \n2,z \n', ["x, y", "z"], "spaces"),
}


@pytest.mark.parametrize(("separator", "inner"), [(a, b) for a in ",;|" for b in ",;|" if a != b])
@pytest.mark.parametrize("cell", ["a{} b", "a{}b", '"a{} b"'])
def test_a_mark_in_the_header_and_in_every_row_does_not_hide_the_separator(read, separator, inner, cell):
    cell = cell.format(inner)
    table = read(f"pay{separator}{cell}\n10{separator}{cell}\n20{separator}{cell}\n")
    assert table.frame.to_dict("list") == {"pay": [10, 20], cell.strip('"'): [cell.strip('"')] * 2}
    assert not table.notes


@pytest.mark.parametrize("below", ["group,rate\nF,0.3\n", "Summary,\ngroup,rate\nF,0.3\n", "age,sex\n40,F\n"])
def test_a_second_table_under_the_first_is_not_read_as_more_rows(read, below):
    first = "sex,age\nF,30\nM,41\nF,52\n\n"
    with pytest.raises(InputError, match="several-tables"):
        read(first + below)
    assert len(read(first + "M,unknown\nX,n/a\n\nX,20\nF,33\n").frame) == 7


def test_one_ragged_row_does_not_hand_the_table_to_another_separator(read):
    with pytest.raises(InputError, match=r":3:1: ragged-row"):
        read("pay|note, free\n10|a, b\n20|c|x, d\n30|f, g\n")


@pytest.mark.parametrize(("content", "values", "said"), NOTED.values(), ids=NOTED.keys())
def test_what_is_assumed_is_noted(read, content, values, said):
    table = read(content)
    assert [None if pd.isna(value) else value for value in table.frame["b"]] == values
    assert said in " ".join(table.notes)


def test_declared_formats(read):
    columns = {"a": ColumnFormat("text"), "b": ColumnFormat("number", ",")}
    table = read('a,b,c\n1.0,"1,234",?\n2,5,7\n', columns=columns, missing=["?"])
    assert table.frame.fillna(-1).to_dict("list") == {"a": ["1.0", "2"], "b": [1.234, 5], "c": [-1, 7]}
    with pytest.raises(InputError, match=":3:1: not-a-number: `many`"):
        read("a,b\nx,1\ny,many\n", columns=columns)


def test_long_whole_numbers_keep_their_digits(read):
    assert read(f"a,b\nx,{2**53 + 1}\ny,\n").frame["b"].tolist() == [2**53 + 1, pd.NA]


def test_a_header_alone_is_a_table_of_no_rows(read):
    assert read("a,b").frame.to_dict("list") == {"a": [], "b": []}


@pytest.mark.parametrize("name", ["adult", "compas", "german", "ricci"])
def test_public_tables_read_as_in_pandas(shared_data, name):
    path = shared_data / "tables" / f"{name}.csv"
    table = read_table(path)
    pd.testing.assert_frame_equal(table.frame, pd.read_csv(path))
    assert table.notes == ()


def test_json_strings_are_read_as_cells(read):
    table = read('[{"a": " Ko\\u0308ln", "b": "4", "c": "01"}, {"a": "Köln", "b": "5", "c": "02"}]')
    assert table.frame.to_dict("list") == {"a": ["Köln", "Köln"], "b": [4, 5], "c": ["01", "02"]}


@pytest.mark.parametrize("gap", ["", "  \n"])
def test_a_file_of_several_blocks_keeps_its_order_and_lines(read, gap):
    size = 120_000
    table = read("n,word\n" + "".join(f'{n},"{"w" * 40}\n{n % 7}"\n' for n in range(size)) + gap + "-1,last\n")
    assert table.frame["n"].tolist() == [*range(size), -1]
    assert table.frame["word"].tolist() == [*(f"{'w' * 40}\n{n % 7}" for n in range(size)), "last"]
    assert table.place(size).line == 2 * size + 2 + bool(gap)


@pytest.mark.parametrize("text", ["a,b\n1,x|y\n2,z|w\n", "a::x,b\n1::y,2\n", "full name\nAnn Lee\nBo Ng\n"])
def test_marks_inside_cells_part_nothing(read, text):
    table = read(text)
    assert (list(table.frame.columns), table.notes) == (text.partition("\n")[0].split(","), ())


CASES = {
    "one fits": ("SEX,b", ["sex"], ["sex", "b"]),
    "two fit": ("SEX,Sex", ["sex"], ["SEX", "Sex"]),
    "the exact one is there": ("SEX,sex", ["sex"], ["SEX", "sex"]),
    "it is wanted as it stands": ("SEX,b", ["sex", "SEX"], ["SEX", "b"]),
}


@pytest.mark.parametrize(("header", "wanted", "names"), CASES.values(), ids=CASES.keys())
def test_a_name_in_another_case_is_taken_where_only_one_fits(read, header, wanted, names):
    assert list(read(f"{header}\nx,y\n", wanted=wanted).frame.columns) == names
