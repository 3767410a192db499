import random
import shutil
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import voirdire
from tests.archive.audits import POLICY, audit, edit_record, lender, people, rehash, write_keys
from tests.engine.test_no_false_pass import random_audit
from tests.norms.test_probing import by_row
from tests.support import policy, run, seeds
from voirdire.archive.frames import read_arrays, write_arrays
from voirdire.demo import prepare_movies


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "audit"
    audit().save(folder)
    return folder


@pytest.fixture
def saved(original, tmp_path):
    return shutil.copytree(original, tmp_path / "audit")


def told(replay):
    return "\n".join(map(str, replay.mismatches))


def test_an_untouched_audit_is_confirmed_and_opens_as_it_was(saved):
    replay = voirdire.replay(saved)
    assert (told(replay), replay.exit_status, replay.rederived) == ("", 0, list(POLICY["norms"]))
    loaded, again = voirdire.load_record(saved), audit()
    assert loaded.findings == again.findings
    assert loaded.breaches().equals(again.breaches())


@pytest.mark.parametrize("seed", seeds(40))
def test_any_audit_replays(seed, tmp_path):
    rng = random.Random(seed)
    rules, rows = random_audit(rng)
    model = by_row(lambda row: rng.choice([0, 0, 0, 1, 4, None]))
    voirdire.audit(rules, rows, model, budget=rng.choice([None, None, 0, 9]), redact=rng.choice([[], ["job"]])).save(
        tmp_path
    )
    assert (told(replay := voirdire.replay(tmp_path)), replay.exit_status) == ("", 0)


def test_audits_of_lists_logs_and_outside_evidence_replay(tmp_path):
    prepare_movies(None, users=2).audit().save(tmp_path / "demo")
    rules = policy({"rule": "long <-"}, descriptors={"g": {"long": "len(output) > 1", "short": "otherwise"}})
    log = {"user": [1, 2, 1], "rank": [1, 1, 2], "film": [7, 8, 9]}
    voirdire.audit(rules, log, output_column="film", list_by="user", evidence=log).save(tmp_path / "log")
    audit(evidence=people(5).assign(output="no")).save(tmp_path / "witness")
    voirdire.audit(policy({"rule": "approved <-"}), {"answer": ["yes", "no"]}, output_column="answer").save(
        tmp_path / "bare"
    )
    assert [told(voirdire.replay(folder)) for folder in sorted(tmp_path.iterdir())] == [""] * 4
    assert voirdire.replay(tmp_path / "log", data=log).exit_status == 0


@pytest.mark.parametrize(
    "change",
    [lambda raw: raw + b" ", lambda raw: raw[:90] + bytes([raw[90] ^ 1]) + raw[91:], None],
    ids=["grown", "bit", "gone"],
)
def test_a_change_to_any_file_is_located(saved, change):
    for path in sorted(saved.iterdir()):
        raw = path.read_bytes()
        path.write_bytes(change(raw)) if change else path.unlink()
        replay = voirdire.replay(saved)
        assert (replay.exit_status, str(path) in told(replay)) == (1, True), path
        with pytest.raises(voirdire.InputError):
            voirdire.load_record(saved)
        path.write_bytes(raw)


def uphold_all(record):
    record.update(verdict="upheld", passed=True)
    for finding in record["findings"]:
        finding.update(verdict="upheld", accepted=True)


FORGERIES = {
    "every verdict": (uphold_all, "invariant: `verdict` is saved as 'upheld', but the evidence gives 'violated'"),
    "the overall result": (lambda record: record.update(passed=True), "`passed` do not follow"),
    "a count": (lambda record: record["findings"][2]["counts"].update(breaches=1), "counts.breaches"),
    "a rate": (lambda record: record["findings"][4]["groups"][0].update(rate=0.99), "groups[0].rate"),
    "a dropped finding": (lambda record: record["findings"].pop(2), "invariant: its finding is missing"),
    "an added finding": (lambda record: record["findings"].append(record["findings"][3]), "no norm of the policy"),
    "the policy": (
        lambda record: record["policy"].update(text=record["policy"]["text"] + " "),
        "does not match its hash",
    ),
    "no policy": (lambda record: record.update(policy=None), "no policy"),
}


@pytest.mark.parametrize("build", [None, "another"])
@pytest.mark.parametrize(("change", "message"), FORGERIES.values(), ids=FORGERIES.keys())
def test_a_forged_record_is_caught_though_its_hashes_are_recomputed(saved, change, message, build):
    edit_record(saved, change)
    rehash(saved, build)
    assert message in told(voirdire.replay(saved))


def edit_column(path, name, change):
    table = read_arrays(path.read_bytes())
    path.write_bytes(
        write_arrays(
            {
                **dict(zip(table.column_names, table.columns, strict=True)),
                name: pa.array(change(table[name].to_numpy().copy())),
            }
        )
    )


def put(position, value):
    return lambda array: np.concatenate(
        [array[:position], np.array([value(array[position])], array.dtype), array[position + 1 :]]
    )


EVIDENCE = {
    "a conclusion": ("norm-2-moves.arrow", "conclusions", put(3, lambda old: 1 - old), "move 4 of dialogue 1"),
    "an act": ("norm-2-moves.arrow", "acts", put(3, lambda old: 2), "not well formed: move 4"),
    "a copy's row": ("norm-3-inputs.arrow", "source", put(130, lambda old: old + 1), "copies are not those"),
    "an answer that does not exist": ("norm-3-inputs.arrow", "answer", put(0, lambda old: 10**8), "leads nowhere"),
}


@pytest.mark.parametrize(("file", "column", "change", "message"), EVIDENCE.values(), ids=EVIDENCE.keys())
def test_forged_evidence_is_caught(saved, file, column, change, message):
    edit_column(saved / file, column, change)
    rehash(saved)
    assert message in told(voirdire.replay(saved))


def test_a_forged_report_is_caught(saved):
    (saved / "report.html").write_text("<h1>Upheld</h1>")
    rehash(saved)
    assert "report.html:1:1: mismatch" in told(voirdire.replay(saved))


def test_only_the_key_catches_a_forger_who_rewrites_the_answers_too(tmp_path):
    (private, public), (forgers, _) = write_keys(tmp_path, "auditor"), write_keys(tmp_path, "forger")
    audit().save(tmp_path / "a", sign=private)
    assert voirdire.replay(tmp_path / "a", public_key=public).exit_status == 0
    listing = (tmp_path / "a" / "manifest.json").read_text()
    (tmp_path / "a" / "manifest.json").write_text(listing.replace('"signature": "', '"signature": "00'))
    assert "signature does not match" in told(voirdire.replay(tmp_path / "a"))
    for key, message in ((None, "not signed"), (forgers, "another key")):
        audit(model=lender(50)).save(tmp_path / "a", sign=key)
        assert voirdire.replay(tmp_path / "a").exit_status == 0
        assert message in told(voirdire.replay(tmp_path / "a", public_key=public))


def test_the_model_is_asked_again_with_the_types_that_it_was_sent(saved):
    def same(frame):
        assert frame.dtypes.astype(str).to_dict() == people().dtypes.astype(str).to_dict()
        return lender(75)(frame)

    assert voirdire.replay(saved, model=same).exit_status == 0
    changed = voirdire.replay(saved, model=lender(74))
    assert {mismatch.code for mismatch in changed.mismatches} == {"answer-changed"}
    assert "got no, and now gets yes" in told(changed)


def test_the_data_is_held_against_the_saved_inputs(saved):
    assert voirdire.replay(saved, data=people()).exit_status == 0
    assert "differs from the audited data in `income`" in told(voirdire.replay(saved, data=people().assign(income=1)))


@pytest.mark.parametrize(
    "options",
    [
        {"attacks": lambda a, b: a != b},
        {"acceptance": lambda finding: True},
        {"describe": lambda group, inputs, answers: ["approved"] * len(answers)},
        {"redact": ["income"]},
    ],
    ids=lambda options: next(iter(options)),
)
def test_what_cannot_be_derived_again_is_said(options, tmp_path):
    audit(POLICY | {"norms": {"n": POLICY["norms"]["consistent"]}}, **options).save(tmp_path)
    replay = voirdire.replay(tmp_path)
    assert (told(replay), replay.exit_status, replay.rederived) == ("", 3, [])


def test_redacted_values_are_in_no_saved_file_and_the_verdicts_still_replay(tmp_path):
    data, policy = (
        people().assign(town=lambda frame: frame.town.astype(str)),
        POLICY | {"norms": POLICY["norms"] | {"by-town": {"parity": "approved", "across": ["town"]}}},
    )
    record = audit(policy, data=data, redact=["name", "town", "sex", "age"])
    record.save(tmp_path)
    assert [(f.verdict, f.counts) for f in record.findings] == [
        (f.verdict, f.counts) for f in audit(policy, data=data).findings
    ]
    for path in tmp_path.iterdir():
        text = (
            str(read_arrays(path.read_bytes()).to_pydict())
            if path.suffix == ".arrow"
            else path.read_text(encoding="utf-8")
        )
        assert not any(value in text for value in ("Applicant-", "Northtown", "Southtown")), path
    inputs = pd.read_feather(tmp_path / "inputs.arrow")
    assert all(inputs[name].dropna().astype(str).str.fullmatch(r"#\d+").all() for name in ("sex", "age"))
    assert (told(replay := voirdire.replay(tmp_path, data=data)), replay.exit_status) == ("", 0)
    with pytest.raises(voirdire.InputError, match="redacted"):
        voirdire.replay(tmp_path, model=lender(75))


def test_the_commands_exit_as_the_design_says(saved):
    assert [run(command, saved).returncode for command in ("replay", "report")] == [0, 1]
    (saved / "breaches.csv").write_text("")
    done = run("replay", saved)
    assert (done.returncode, "breaches.csv:1:1: changed" in done.stdout) == (1, True)


def test_a_search_that_was_left_out_is_caught(tmp_path, monkeypatch):
    searched = POLICY | {"norms": {"n": POLICY["norms"]["rule"]}}
    audit(searched, lender(50), evidence=people(3).assign(output="yes")).save(tmp_path)
    assert told(voirdire.replay(tmp_path)) == ""
    monkeypatch.setattr("voirdire.norms.rule.RuleKind.follow_up", lambda hearing, examiner: hearing.facts)
    audit(searched, lender(50)).save(tmp_path)
    assert "copies are not those" in told(voirdire.replay(tmp_path))


COLUMNS = {
    "bins": pd.cut([1, 5, 9], 2),
    "periods": pd.period_range("2020-01", periods=3, freq="M"),
    "decimals": [Decimal("1.50"), Decimal(2), None],
    "infinities": [1, np.inf, -np.inf],
    "instants": pd.to_datetime(["2020-01-01 00:00", "2020-01-01 05:00", None], utc=True),
    "durations": pd.to_timedelta([1, 2, 2], unit="D"),
    "truth values": pd.array([True, False, None], dtype="boolean"),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_of_any_type_is_grouped_by_varied_saved_and_replayed(name, tmp_path):
    rules = policy({"parity": "approved", "across": ["c"], "confidence": "none"})
    rules["norms"] |= {"i": {"invariant": "decision", "vary": ["c", "x"]}, "s": {"rule": "approved <-", "search": True}}
    rules["norms"] |= {"m": {"monotone": "approved", "increase": {"c": [0.25], "x": [1]}}} if name == "decimals" else {}
    record = voirdire.audit(
        rules, pd.DataFrame({"c": COLUMNS[name], "x": [1, 2, 3]}), lambda f: np.where(f.x < 2, "yes", "no")
    )
    record.save(tmp_path)
    assert (record.verdict, told(voirdire.replay(tmp_path))) == ("violated", "")
