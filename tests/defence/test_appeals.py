import json
import shutil

import pytest

import voirdire
from tests.archive.audits import edit_record, rehash, write_keys
from tests.conftest import ROOT
from tests.defence.owners import PARITY, applicants, audit, defence, waiver
from tests.support import run
from voirdire.engine import appealing, running
from voirdire.errors import InputError

INCOME = {"explanation": ["income"]}


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    """A signed audit, and two appeals that leave it rebutted."""
    folder = tmp_path_factory.mktemp("chain")
    audit(PARITY, applicants(size=600, penalty=12)).save(folder / "0", sign=write_keys(folder, "auditor")[0])
    for number, pleas in enumerate([defence(p=INCOME), defence(q={"explanation": ["job"]})]):
        voirdire.appeal(folder / str(number), pleas).save(folder / str(number + 1))
    return folder


def test_each_round_names_the_one_before_and_keeps_its_pleas(chain, tmp_path):
    for number in (1, 2):
        digest = json.loads((chain / str(number - 1) / "manifest.json").read_text())["digest"]
        assert voirdire.load_record(chain / str(number)).appeal_of == digest
    last = voirdire.load_record(chain / "2")
    assert [each.id for each in last.findings[0].exchange if each.role == "plea"] == ["p", "q"]
    last.save(tmp_path)
    for folder in (chain / "2", tmp_path):
        replay = voirdire.replay(folder)
        assert (replay.exit_status, "2 appeals" in replay.notes[0]) == (0, True)


def test_a_record_that_was_never_saved_is_appealed_as_its_folder_would_be(tmp_path):
    record = audit(PARITY, applicants(size=600))
    record.save(tmp_path)
    a, b = (voirdire.appeal(each, defence(p=INCOME)) for each in (record, tmp_path))
    assert (a.appeal_of, a.findings) == (b.appeal_of, b.findings)


def excuse(record):
    record["passed"] = True
    record["findings"][0] |= {"standing": "justified", "accepted": True}


def edit(name, old, new):
    return lambda folder: (folder / name).write_text((folder / name).read_text().replace(old, new))


def rewrite(change):
    return lambda folder: edit_record(folder, change)


@pytest.mark.parametrize("build", [None, "another"])
@pytest.mark.parametrize(
    "forge",
    [
        rewrite(excuse),
        rewrite(lambda record: record["findings"][0]["exchange"].pop()),
        rewrite(lambda record: record["defences"][0].update(by="Someone else")),
        rewrite(lambda record: record.update(appeal_of=None)),
        rewrite(lambda record: record.update(date="2001-01-01T00:00:00+00:00")),
        rewrite(lambda record: record.update(seed=1)),
        edit("round-1-record.json", "violated", "upheld"),
        edit("round-1-manifest.json", '"signature": "', '"signature": "00'),
        edit("dialogues.json", "\n", " "),
    ],
)
def test_a_forged_appeal_does_not_replay(chain, tmp_path, forge, build):
    folder = shutil.copytree(chain / "2", tmp_path / "forged")
    forge(folder)
    rehash(folder, build)
    assert voirdire.replay(folder).exit_status == 1


def test_a_standing_that_no_plea_gave_does_not_replay(chain, tmp_path):
    folder = shutil.copytree(chain / "0", tmp_path / "forged")
    edit_record(folder, excuse)
    rehash(folder, "another")
    assert voirdire.replay(folder).exit_status == 1


def test_a_waiver_is_judged_by_the_recorded_day_on_replay_and_by_today_on_appeal(tmp_path, monkeypatch):
    rows, pleas = applicants(size=600), defence(p=waiver("2020-03-31"))
    with monkeypatch.context() as then:
        for module in (running, appealing):
            then.setattr(module, "now", lambda: "2020-03-31T23:59:59+00:00")
        audit(PARITY, rows, defence=pleas).save(tmp_path / "old")
    assert (voirdire.load_record(tmp_path / "old").passed, voirdire.replay(tmp_path / "old").exit_status) == (True, 0)
    new = voirdire.appeal(tmp_path / "old", defence(q={"explanation": ["job"]}))
    new.save(tmp_path / "new")
    assert (new.passed, voirdire.replay(tmp_path / "new").exit_status) == (False, 0)
    assert not audit(PARITY, rows, defence=pleas).passed
    assert voirdire.appeal(new, defence(p=waiver())).findings[0].standing == "waived"


def test_an_audit_of_version_1_can_be_appealed_and_admits_nothing(tmp_path):
    new = voirdire.appeal(ROOT / "dialogues" / "version-1-signed", defence(p=waiver(against="blind-to-sex")))
    new.save(tmp_path)
    assert (new.findings[0].standing, new.exit_status, voirdire.replay(tmp_path).exit_status) == ("rebutted", 1, 0)


def test_a_record_alone_cannot_be_appealed(chain):
    with pytest.raises(InputError, match="without its"):
        voirdire.appeal(chain / "1" / "record.json", defence(p=INCOME))


def test_the_command_exits_as_an_audit_does(chain, tmp_path):
    for pleas, status in ((defence(p=INCOME), 1), (defence(p=waiver()), 0), (defence(p={"explanation": ["x"]}), 2)):
        (tmp_path / "d.json").write_text(json.dumps(pleas))
        done = run("appeal", chain / "0", "--defence", "d.json", "--out", f"new{status}", cwd=tmp_path)
        assert (done.returncode, (tmp_path / f"new{status}").exists()) == (status, status != 2)
