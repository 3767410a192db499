import json
import subprocess
import sys
from pathlib import Path

import pytest

import voirdire
from tests.support import run

CELL = Path(__file__).resolve().parents[2] / "policies" / "robot-cell" / "cell.ispl"
UNKNOWN_TO_THE_WORKER = "AG(heard -> K(Worker, heard))"


def test_the_example_is_upheld_without_a_heavy_import():
    done = run("verify", CELL, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert (done.returncode, done.stdout.count("UPHELD")) == (0, 5)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert imported & {"oxidd", "pandas", "pyarrow", "scipy"} == {"oxidd"}


def test_a_counterexample_is_told_in_sentences():
    done = run("verify", CELL, "--property", UNKNOWN_TO_THE_WORKER)
    assert done.returncode == 1
    assert "Worker does ask" in done.stdout
    assert "Worker cannot tell this from another reachable state, where Environment.request is false" in done.stdout


def test_a_saved_record_is_enough_to_verify_again(tmp_path):
    done = run("verify", CELL, "--property", UNKNOWN_TO_THE_WORKER, "--format", "json", "--out", tmp_path / "out")
    record = json.loads((tmp_path / "out" / "record.json").read_text())
    assert record["findings"] == json.loads(done.stdout)["findings"]
    (design,) = record["designs"]
    again = voirdire.verify({file["name"]: file["text"] for file in design["files"]}, design["properties"])
    assert json.loads(again.to_json())["findings"] == record["findings"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([CELL, "--property", "AG insde"], "--property:1:4: unknown-proposition"),
        ([CELL, "--timeout", "0"], "--timeout:1:1: usage"),
        ([CELL.with_name("cel.ispl")], "missing-file"),
        ([__file__], "unknown-design"),
    ],
)
def test_bad_input_exits_2(arguments, message):
    done = run("verify", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r"), ("cp1252", "\n")])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    saved = tmp_path / "CELL.ISPL"
    saved.write_text(CELL.read_text().replace("A worker", "A café worker"), encoding=encoding, newline=newline)
    assert voirdire.verify(saved).findings == voirdire.verify(CELL).findings


def test_a_seed_fixes_a_simulation():
    first, again, other = (
        run("simulate", CELL, "--seed", seed, "--steps", 12, "--format", "json", env=env)
        for seed, env in ((1, None), (1, {"PYTHONHASHSEED": "random"}), (2, None))
    )
    assert first.stdout == again.stdout != other.stdout
    assert len(json.loads(first.stdout)["steps"]) == 13


def test_simulating_by_hand_with_undo():
    typed = ["1", "Worker=ask Environment=deliver", "1", "u", "Worker=fly", "9", "Environment.link=down", "2", "s", "q"]
    command = [sys.executable, "-m", "voirdire", "simulate", CELL]
    done = subprocess.run(command, input="\n".join(typed), capture_output=True, text=True, check=True)
    taken = [line.split(";")[0] for line in done.stdout.splitlines() if line.startswith("1. ")]
    assert taken == ["1. Environment does deliver", "1. Environment does drop"]
    assert "`fly` is not a value of Worker.Action" in done.stdout
    assert "There is no option 9." in done.stdout
    assert "Environment.request = false" in done.stdout
