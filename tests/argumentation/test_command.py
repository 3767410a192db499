import pytest

from tests.argumentation.graphs import framework, pigeons
from tests.support import run
from voirdire.argumentation import write_framework

I23 = "p af 5\n# a comment\n1 2\n2 3\n4 5\n5 4\n5 5\n"
APX = "arg(a). arg(é). att(a,é). att(é,a). att(é,é)."
ANSWERS = {
    "one extension": (I23, "-p SE-ST", "w 1 3 4\n"),
    "none": ("p af 1\n1 1\n", "-p SE-ST", "NO\n"),
    "the empty one": ("p af 0\n", "-p SE-PR", "w\n"),
    "credulous yes": (I23, "-p DC-CO -a 4", "YES\nw 1 3 4\n"),
    "credulous no": (I23, "-p DC-SST -a 2", "NO\n"),
    "sceptical yes": (I23, "-p DS-PR -a 4", "YES\n"),
    "sceptical no": (I23, "-p DS-GR -a 4", "NO\nw 1 3\n"),
    "every extension, by name": (APX, "-p EE-STG -fo apx", "w a\n"),
    "why": (APX, "-p ID --why é", "é is rejected: the ideal extension does not hold it.\né attacks itself.\n"),
    "an export": (APX, "--export tgf", "1 a\n2 é\n#\n1 2\n2 1\n2 2\n"),
}


@pytest.mark.parametrize(("text", "options", "expected"), ANSWERS.values(), ids=ANSWERS.keys())
def test_answers(tmp_path, text, options, expected):
    (tmp_path / "g").write_text(text, encoding="utf-16")
    done = run("solve", "-f", "g", *options.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (0, expected, "")


MISTAKES = {
    "-p DC-XX -f g": "there is no task `DC-XX`",
    "-p DC-ST -f g": "give it with -a",
    "-p DC-ST -f g -a 6": "the arguments are 1 to 5",
    "-p SE-ST -f g --format apx": "g:1:1: syntax",
    "-p SE-ST -f g --seconds nan": "give a number of seconds",
    "-p SE-ST -f g --fast": "unrecognized arguments: --fast",
}


@pytest.mark.parametrize(("options", "message"), MISTAKES.items())
def test_mistakes(tmp_path, options, message):
    (tmp_path / "g").write_text(I23)
    done = run("solve", *options.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_the_problems_hold_the_competitions_main_track():
    listed = run("solve", "--problems").stdout
    assert (listed[0], listed[-2:]) == ("[", "]\n")
    assert {"DC-CO", "DS-PR", "SE-ST", "DC-SST", "DS-STG", "SE-ID"} <= set(listed[1:-2].split(","))


def test_the_time_limit_gives_no_answer(tmp_path):
    (tmp_path / "g").write_text("".join(write_framework(framework(*pigeons(20)), "i23")))
    done = run("solve", "-p", "DS-ST", "-f", "g", "-a", "1", "--seconds", "0.2", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (3, "")
    assert "undecided" in done.stderr


def test_a_closed_form_loads_no_heavy_library(tmp_path):
    (tmp_path / "g").write_text("p af 2\n1 2\n2 1\n")
    done = run("solve", "-p", "DS-ST", "-f", "g", "-a", "1", cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert done.stdout == "NO\nw 2\n"
    assert loaded & {"numpy", "pandas", "pyarrow", "scipy", "pydantic", "clingo"} == {"numpy"}
