import csv
import os
import subprocess
import sys

import pytest

import voirdire
from tests.conftest import ROOT
from tests.support import policy


def audit(answer, **columns):
    return voirdire.audit(
        policy({"rule": "approved <-"}), {"x": [1], "answer": [answer], **columns}, output_column="answer"
    )


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", ["thesis.txt", "record.json", "manifest.json"])
def test_a_folder_that_is_no_audit_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text("{}")
    for target in (tmp_path, tmp_path / name, tmp_path / name / "below"):
        with pytest.raises(voirdire.InputError, match="not-an-audit"):
            audit("yes").save(target)
    assert contents(tmp_path) == {name: b"{}"}


@pytest.mark.parametrize("from_inside", [False, True])
def test_saving_again_replaces_the_audit_and_keeps_what_the_user_put_beside_it(tmp_path, monkeypatch, from_inside):
    audit("no").save(tmp_path / "out")
    (tmp_path / "out" / "notes.txt").write_text("mine")
    monkeypatch.chdir(tmp_path / "out" if from_inside else tmp_path)
    audit("yes").save(tmp_path / "out")
    assert (voirdire.load_record(tmp_path / "out").passed, (tmp_path / "out" / "notes.txt").read_text()) == (
        True,
        "mine",
    )
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


SAVE = """
import os, resource, signal, sys
from tests.archive.test_saving import audit
record, stop = audit("yes"), int(sys.argv[2])
record.render("html")
if stop < 0:
    # Past this size a write fails as on a full disk.
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
else:
    fsync, calls = os.fsync, iter(range(1000))
    os.fsync = lambda file: os.kill(os.getpid(), signal.SIGKILL) if next(calls) == stop else fsync(file)
try:
    record.save(sys.argv[1])
except Exception as error:
    print(error)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize(
    ("stop", "status"), [(-1, 0), (0, -9), (7, -9)], ids=["full disk", "killed early", "killed at the last file"]
)
def test_a_failed_save_leaves_the_earlier_audit_whole(tmp_path, stop, status):
    audit("no").save(tmp_path / "out")
    before = contents(tmp_path / "out")
    done = subprocess.run(
        [sys.executable, "-c", SAVE, tmp_path / "out", str(stop)], cwd=ROOT, capture_output=True, text=True, check=False
    )
    assert (done.returncode, "was not saved" in done.stdout) == (status, stop < 0)
    assert contents(tmp_path / "out") == before
    audit("yes").save(tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_the_csv_of_breaches_runs_nothing_in_a_spreadsheet(tmp_path):
    audit("=cmd()", a=["@SUM(1)"], b=[" -2+3"], c=[-5], d=['Łódź,"\x1b\n'], **{"=e": ["+1"]}).save(tmp_path)
    with (tmp_path / "breaches.csv").open(encoding="utf-8-sig", newline="") as file:
        header, line = csv.reader(file)
    assert header[-1] == "input.=e"
    assert line == [
        "n",
        "0",
        "observed",
        "refused",
        "'=cmd()",
        "1",
        "'@SUM(1)",
        "' -2+3",
        "-5",
        'Łódź,"\\x1b\\n',
        "'+1",
    ]


def test_raise_for_verdict_raises_only_on_a_failure():
    audit("yes").raise_for_verdict()
    for answer, verdict in (("no", "violated"), (None, "undecided")):
        with pytest.raises(voirdire.VerdictError, match=f"{verdict}: n: "):
            audit(answer).raise_for_verdict()
