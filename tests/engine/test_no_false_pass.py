import gc
import random
import tracemalloc
import zlib

import pandas as pd
import polars as pl
import pytest

import voirdire
from tests.norms.cases import random_policy, random_rows, random_rule
from tests.norms.test_probing import NORMS, by_row
from tests.support import policy, seeds, yes_if


def random_audit(rng):
    lenient = {"accept": ["credulous", "undecided"]}
    parity = {
        "parity": "a",
        "across": rng.choice([["job"], ["job", "top"]]),
        "ratio": rng.choice([0.3, 0.8]),
        "adverse": rng.random() < 0.3,
    }
    parity |= {
        "confidence": rng.choice(["none", 0.8]),
        "min_share": rng.choice([0, 0.4]),
        "when": rng.choice([[], ["small"]]),
    }
    rule = random_rule(rng)["norms"]["n"] | {"across": rng.choice([[], ["job"]]), "search": rng.random() < 0.1}
    norm = rng.choice([rule, rule, parity, parity, rng.choice(NORMS), {"consistent": "band", "similar": "alike"}])
    rules = random_policy(rng, norm | (lenient if rng.random() < 0.7 else {}))
    if rng.random() < 0.2:
        rules["descriptors"]["band"] = {"a": "output <= median(output)", "b": "otherwise"}
    return rules, pd.DataFrame(random_rows(rng, rng.choice([6, 40]), 0))


@pytest.mark.parametrize("seed", seeds(150))
def test_hiding_answers_or_cutting_the_budget_never_turns_a_failure_into_a_pass(seed):
    rng = random.Random(seed)
    rules, rows = random_audit(rng)
    rate = rng.choice([0.05, 0.3, 0.8])

    def draw(row, salt):
        return zlib.crc32(f"{salt}{row['x'] + 0.0}{row['y']}{row['job']}".encode()) / 2**32

    def model(row):
        return 1 + int(4 * draw(row, 1)) if draw(row, seed) < rate * (1 if row["job"] == "q" else 0.4) else 0

    whole = voirdire.audit(rules, rows, by_row(model))
    hidings = [lambda row: model(row) != 0, lambda row: row["job"] == "q", lambda row: draw(row, -1) < 0.15]
    lesser = [
        voirdire.audit(rules, rows, by_row(lambda row, h=hidden: None if h(row) else model(row))) for hidden in hidings
    ]
    lesser += [
        voirdire.audit(rules, rows, by_row(model), budget=int(whole.model.queries * share)) for share in (0, 0.5)
    ]
    assert all(record.budget is None or record.model.queries <= record.budget for record in lesser)
    assert whole.passed or not any(record.passed for record in lesser)


def test_the_same_rows_give_the_same_findings_from_any_source(tmp_path):
    frame = pd.DataFrame({"town": ["Łódź", "b", "Łódź", None], "x": [1, 2, 3, 4]})
    frame.to_csv(tmp_path / "a.csv", index=False, encoding="utf-8-sig", lineterminator="\r\n")
    rules = policy({"rule": "approved <- t"}, terms={"t": 'input.town == "Łódź"'})
    rules["norms"]["i"] = {"invariant": "decision", "vary": ["x"]}
    records = frame.astype(object).where(frame.notna(), None).to_dict("records")
    sources = [frame.set_axis([7, 3, 3, 0]), pl.DataFrame(records), records, tmp_path / "a.csv"]
    found = [voirdire.audit(rules, source, yes_if(lambda batch: batch.x < 3)).findings for source in sources]
    assert all(findings == found[0] for findings in found)
    assert found[0][0].witnesses[0].rows == [2]


def test_memory_stays_flat_over_many_audits():
    frame, rules = pd.DataFrame({"x": range(2000)}), voirdire.load_policy(policy({"rule": "approved <-"}))

    def held_after(audits):
        for _ in range(audits):
            voirdire.audit(rules, frame, yes_if(lambda batch: batch.x > 0))
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    held_after(3)
    tracemalloc.start()
    try:
        before = held_after(5)
        # One audit's arrays are over 100 kB, so keeping each would show many times over.
        assert held_after(25) - before < 300_000
    finally:
        tracemalloc.stop()
