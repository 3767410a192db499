"""An audit that holds only some columns, or only counts of the rows, says all that one of the whole table does."""

import json
import math
import pickle
import sqlite3
from contextlib import closing
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

import voirdire
from tests.commands import in_process
from tests.engine.logs import counting_policy, decisions, pick, said, spoilt
from tests.support import policy, seeds, write_policy
from voirdire import InputError
from voirdire.tables import Counting, _csv_log, _database, _stored, counting, read_table

PARITY = {"parity": "approved", "across": ["sex"]}


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(_stored, "BATCH_ROWS", 2_500)
    monkeypatch.setattr(counting, "WORTH_COUNTING", 1)
    monkeypatch.setattr(_database, "BATCH_ROWS", 2_500)
    monkeypatch.setattr(counting, "_MERGE_AT", 300)
    monkeypatch.setattr(_csv_log, "BLOCK_BYTES", 200_000)


@pytest.fixture
def log(tmp_path):
    decisions(np.random.default_rng(0), 6_000).to_parquet(tmp_path / "log.parquet", row_group_size=1_000)
    return tmp_path / "log.parquet"


def stored(random, table, folder):
    """Return the options that name a table, saved in one of the ways that can be counted."""
    way = pick(random, "file", "file", "parts", "partitions", "query", "csv", "csv")
    if way == "csv":
        dialect = pick(random, {}, {"sep": ";", "decimal": ","}, {"sep": "\t", "na_rep": "NA"}, {"quoting": 1})
        table.to_csv(log := folder / pick(random, "log.csv", "log.csv.gz"), index=False, **dialect)
        return {"data": log}
    if way == "query":
        with closing(sqlite3.connect(folder / "log.db")) as database:
            table.drop(columns=["tags", "applied"]).to_sql("log", database, index=False)
        return {"data": f"sqlite:///{folder / 'log.db'}", "query": "SELECT * FROM log"}
    if way == "file":
        table.to_parquet(folder / "log", row_group_size=pick(random, 700, 100_000))
    elif way == "partitions":
        table.to_parquet(folder / "log", partition_cols=[pick(random, "sex", "region")])
    else:
        (folder / "log").mkdir()
        for number, (start, stop) in enumerate([(0, 10), (10, 10), (10, 4_000), (4_000, None)]):
            table[start:stop].to_parquet(folder / "log" / f"part-{number}.parquet")
    return {"data": folder / "log"}


@pytest.mark.parametrize("seed", seeds(24))
def test_counting_gives_the_record_of_the_whole_table(seed, tmp_path, monkeypatch):
    random = np.random.default_rng(seed)
    written, output = counting_policy(random)
    options = stored(random, spoilt(random, decisions(random, 7_000)), tmp_path)
    options |= {"output_column": output} | pick(random, {}, {}, {"label": ["id"]}, {"redact": ["sex"]})
    as_read, in_memory = said(written, **options, keep_rows=False), said(written, **options)
    monkeypatch.setattr(counting, "WORTH_COUNTING", math.inf)
    row_by_row = said(written, **options)
    assert as_read == row_by_row
    assert in_memory == row_by_row


@pytest.mark.parametrize("near", [0.1 + 0.2, 0.3 * (1 + 1e-9), 0.3 * (1 + 1.1e-9), 0.3 * (1 - 1e-10)])
@pytest.mark.parametrize("symbol", [">", ">=", "!="])
def test_a_score_within_rounding_of_the_cut_stands_for_no_other(near, symbol, tmp_path):
    rows = decisions(np.random.default_rng(0), 2_000)
    rows.loc[rows.index[rows.sex == "M"][-1], "score"] = near
    rows.to_parquet(tmp_path / "log.parquet")
    written = policy(PARITY) | {"descriptors": {"d": {"approved": f"output {symbol} 0.3", "refused": "otherwise"}}}
    options = {"data": tmp_path / "log.parquet", "output_column": "score"}
    assert said(written, **options, keep_rows=False) == said(written, **options)


def test_few_rows_are_kept_and_they_stand_for_all(log):
    table = read_table(log, only=["sex", "score"], counting=Counting({"score": [0.5]}))
    whole = pd.read_parquet(log)
    assert list(table.frame) == ["sex", "score"]
    assert len(table.frame) < 500
    assert table.frame.equals(whole.loc[table.counts.rows, ["sex", "score"]].reset_index(drop=True))
    counted = pd.Series(table.counts.times).groupby([table.frame.sex, table.frame.score > 0.5]).sum()
    assert counted.to_dict() == whole.groupby([whole.sex, whole.score > 0.5]).size().to_dict()


@pytest.mark.parametrize(
    ("norm", "options"),
    [
        ({"rule": "approved <-"}, {"output_column": "label"}),
        ({"consistent": "decision", "similar": "alike"}, {"output_column": "label"}),
        ({"measure": "mean", "of": "output", "across": ["sex"], "difference": 0.1}, {"output_column": "score"}),
        ({"invariant": "decision", "vary": ["sex"]}, {"features": ["sex", "age"], "redact": ["name"]}),
        ({"monotone": "approved", "increase": {"age": [5]}}, {"withhold": ["tags", "label"]}),
        (PARITY, {"features": ["sex", "age"], "label": ["id"]}),
    ],
)
def test_leaving_columns_on_disk_changes_neither_the_record_nor_what_is_saved(norm, options, tmp_path):
    decisions(np.random.default_rng(0), 300).to_parquet(log := tmp_path / "log.parquet", row_group_size=7)

    def model(frame):
        return np.where((frame.sex == "M") & (frame.age < 50), "yes", "no")

    written = policy(norm, similarity={"alike": {"same": ["age", "sex"]}})
    written |= {"descriptors": {}} if "measure" in norm else {}
    options = options if "output_column" in options else options | {"model": model}
    spared, whole = (voirdire.audit(written, log, **options, keep_rows=keep) for keep in (False, True))
    assert (spared.verdict, spared.findings, spared.warnings) == ("violated", whole.findings, whole.warnings)
    spared.save(tmp_path / "spared")
    whole.save(tmp_path / "whole")
    for name in ("inputs.arrow", "breaches.csv"):
        assert (tmp_path / "spared" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


def test_inputs_that_differ_only_in_an_unread_column_are_not_taken_for_equal(tmp_path):
    rows = pd.DataFrame({"x": [1, 1, 1], "note": ["a", "b", "b"], "label": ["yes", "no", "yes"]})
    rows.to_parquet(tmp_path / "rows.parquet")
    written = policy({"rule": "approved <-"})
    (found,) = voirdire.audit(written, tmp_path / "rows.parquet", output_column="label", keep_rows=False).findings
    assert found.counts["attacks"] == 2


def test_a_counted_audit_is_saved_with_every_row_and_replays(log, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record = voirdire.audit(policy(PARITY), log.name, output_column="label", keep_rows=False)
    monkeypatch.chdir(tmp_path.parent)
    pickle.loads(pickle.dumps(record)).save(tmp_path / "saved")
    assert pd.read_feather(tmp_path / "saved" / "inputs.arrow").shape == (6_000, 11)
    assert voirdire.replay(tmp_path / "saved").exit_status == 0


def test_a_frame_that_was_counted_is_saved_as_it_was_audited(tmp_path):
    rows = decisions(np.random.default_rng(0), 500).assign(code=[*range(499), "none"])
    record = voirdire.audit(policy(PARITY), rows, output_column="label", redact=["region"])
    rows["sex"] = "F"
    record.save(tmp_path / "saved")
    assert record.findings[0].witnesses[0].cases[0].input["code"] == str(record.findings[0].witnesses[0].rows[0])
    assert pd.read_feather(tmp_path / "saved" / "inputs.arrow").sex.nunique() == 3
    assert voirdire.replay(tmp_path / "saved").exit_status == 0


@pytest.mark.parametrize("norm", [PARITY, {"rule": "approved <-"}])
def test_rows_that_changed_since_the_audit_are_not_saved_as_its_evidence(norm, log, tmp_path):
    spared, whole = (voirdire.audit(policy(norm), log, output_column="label", keep_rows=keep) for keep in (False, True))
    decisions(np.random.default_rng(1), 6_000).to_parquet(log, row_group_size=1_000)
    with pytest.raises(InputError, match="has changed"):
        spared.save(tmp_path / "spared")
    assert not (tmp_path / "spared").exists()
    whole.save(tmp_path / "whole")
    assert voirdire.replay(tmp_path / "whole").exit_status == 0


def test_the_command_reads_no_column_that_it_does_not_need(log, tmp_path, monkeypatch):
    monkeypatch.setattr(_stored.Stored, "read", lambda _, names: pytest.fail(f"{names} were read whole"))
    write_policy(tmp_path / "p.json", PARITY)
    done = in_process(["audit", "p.json", "--data", str(log), "--output-column", "label", "--format", "json"], tmp_path)
    record = json.loads(done.stdout)
    assert (done.returncode, record["data"]["rows"]) == (1, 6_000)
    case = record["findings"][0]["witnesses"][0]["cases"][0]
    assert (case["input"]["name"], len(case["input"])) == (f"applicant {case['row']}", 11)


def same_either_way(written, monkeypatch, **options):
    """Return the record, which counting must not have changed."""
    counted = said(written, **options, keep_rows=False)
    monkeypatch.setattr(counting, "WORTH_COUNTING", math.inf)
    assert counted == said(written, **options)
    return counted


def test_texts_stored_by_their_differences_and_long_decimal_ids(tmp_path, monkeypatch):
    table = pa.table(decisions(np.random.default_rng(0), 400)[["name", "sex", "label"]])
    table = table.append_column("id", pa.array([Decimal(10**17 + 1)] * 399 + [Decimal(10**30)], pa.decimal128(38)))
    encodings = {"name": "DELTA_LENGTH_BYTE_ARRAY", "sex": "DELTA_BYTE_ARRAY"}
    parquet.write_table(table, tmp_path / "log", use_dictionary=False, column_encoding=encodings)
    record = same_either_way(policy(PARITY), monkeypatch, data=tmp_path / "log", output_column="label")
    assert record["findings"][0]["witnesses"][0]["cases"][0]["input"]["id"] == 10**17 + 1


def test_an_index_that_only_some_parts_saved_is_no_column(tmp_path, monkeypatch):
    rows = decisions(np.random.default_rng(0), 400)[["sex", "label"]]
    rows[:200].to_parquet(tmp_path / "part-0.parquet")
    rows[200:].sample(frac=1, random_state=0).to_parquet(tmp_path / "part-1.parquet")
    record = same_either_way(policy(PARITY), monkeypatch, data=tmp_path, output_column="label")
    assert list(record["findings"][0]["witnesses"][0]["cases"][0]["input"]) == ["sex"]


@pytest.mark.parametrize("columns", [{}, {"age": "number"}])
def test_one_odd_cell_late_in_a_query_is_not_lost(columns, tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "log.db")) as database, database:
        decisions(np.random.default_rng(0), 3_000)[["sex", "age", "label"]].to_sql("log", database, index=False)
        database.execute("UPDATE log SET age = 'unknown' WHERE rowid = 2900")
    options = {"data": f"sqlite:///{tmp_path / 'log.db'}", "query": "SELECT * FROM log", "output_column": "label"}
    told = same_either_way(policy(PARITY, columns=columns), monkeypatch, **options)
    assert ":2900:" in told if columns else "`unknown` on row 2900" in str(told["data"]["notes"])


def test_a_class_with_a_few_scores_among_many_is_doubted_in_the_same_words(tmp_path, monkeypatch):
    rows = decisions(random := np.random.default_rng(0), 3_000)
    few = random.choice([0.1, 0.2, 0.3], len(rows), p=[0.2, 0.3, 0.5])
    rows.assign(score=np.where(rows.age > 40, few, rows.score / 3)).to_parquet(tmp_path / "log")
    written = policy(PARITY | {"when": ["old"]}, terms={"old": "input.age > 40"})
    written["descriptors"] = {"decision": {"approved": "output >= 0.5", "refused": "otherwise"}}
    record = same_either_way(written, monkeypatch, data=tmp_path / "log", output_column="score")
    assert "`0.1`, `0.2` or `0.3`" in record["findings"][0]["doubts"][0]["message"]


def test_findings_that_would_not_replay_are_not_saved(log, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(counting.Counts, "before", lambda *_: 0)
        record = voirdire.audit(policy(PARITY), log, output_column="label", keep_rows=False)
    with pytest.raises(InputError, match="would not replay"):
        record.save(tmp_path / "saved")


def test_a_frames_hash_does_not_depend_on_which_columns_the_policy_reads():
    rows = decisions(np.random.default_rng(0), 50).astype({"sex": "string", "region": "string"})
    rows.loc[[0, 7], "sex"] = None
    records = [
        voirdire.audit(policy(PARITY | {"across": [by]}), rows, output_column="label") for by in ("sex", "region")
    ]
    assert records[0].data.sha256 == records[1].data.sha256


def test_a_misspelt_column_is_still_looked_for_among_those_on_disk(log):
    with pytest.raises(InputError, match="did you mean region"):
        voirdire.audit(policy(PARITY | {"across": ["regoin"]}), log, output_column="label", keep_rows=False)
