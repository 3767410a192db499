"""Parity on a long log of decisions, beside DuckDB's bare count of the same groups: whole processes.

ROWS sets the smaller log's size. The larger is ten times that.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.measure import DATA, needs, report

ADULT = needs(DATA / "tables" / "adult.csv")
ROWS = int(os.environ.get("ROWS", "10000000"))
COUNT = """
import duckdb, json, sys
duckdb.execute("SET enable_progress_bar = false")
reader = "read_csv" if sys.argv[1].endswith(".csv") else "read_parquet"
query = f"SELECT race, sex, count(*), count(*) FILTER ({sys.argv[2]}) FROM {reader}(?) GROUP BY ALL"
print(json.dumps(duckdb.execute(query, [sys.argv[1]]).fetchall()))
"""
ANSWERS = {"label": "{} == 1", "score": "{} >= 0.5"}


def write(path, rows):
    """Adult's rows, drawn with replacement, each with a label and a score that no other has."""
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv, parquet

    adult, random, writer = csv.read_csv(ADULT), np.random.default_rng(0), None
    for start in range(0, int(rows), 1_000_000):
        part = adult.take(random.integers(len(adult), size=min(1_000_000, int(rows) - start)))
        score = 0.3 * (part["income-per-year"].to_numpy() == ">50K") + 0.7 * random.random(len(part))
        part = part.append_column("score", pa.array(score)).append_column("label", pa.array(1 * (score >= 0.5)))
        writer = writer or (csv.CSVWriter if path.endswith(".csv") else parquet.ParquetWriter)(path, part.schema)
        writer.write_table(part)
    writer.close()


def process(*arguments):
    """Return a process's seconds, its peak megabytes, and what it printed."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE) as child:
        printed, usage = child.stdout.read(), os.wait4(child.pid, 0)[2]
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024), printed


def compare(log, answer):
    policy, test = log.with_name("policy.json"), ANSWERS[answer]
    descriptors = {"d": {"high": test.format("output"), "low": "otherwise"}}
    policy.write_text(
        json.dumps({"descriptors": descriptors, "norms": {"n": {"parity": "high", "across": ["race", "sex"]}}})
    )
    audit = ("-m", "voirdire", "audit", policy, "--data", log, "--output-column", answer, "--format", "json")
    runs = [(process(*audit), process("-c", COUNT, log, test.format(answer))) for _ in range(5)]
    ours, theirs = map(min, zip(*runs, strict=True))
    groups = json.loads(ours[2])["findings"][0]["groups"]
    counted = {tuple(group["group"].values()): [group["size"], group["selected"]] for group in groups}
    assert all(counted[race, sex] == sizes for race, sex, *sizes in json.loads(theirs[2]))
    return ours[0], max(run[0][1] for run in runs), theirs[0]


def main():
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.parquet"), Path(folder, "large.parquet")
        text = small.with_suffix(".csv")
        # In a process of their own, since a child's peak memory starts from its parent's.
        for log, rows in ((small, ROWS), (large, 10 * ROWS), (text, ROWS)):
            subprocess.run([sys.executable, "-m", __spec__.name, log, str(rows)], check=True)
        for answer in ANSWERS:
            seconds, peak, theirs = compare(small, answer)
            print(f"by its {answer}, {ROWS:,} rows in {small.stat().st_size / 1e6:,.0f} MB")
            report(f"  our {seconds:.2f} s over DuckDB's {theirs:.2f} s", seconds / theirs, at_most=5)
            report("  peak MB", peak, at_most=600)
            longer, peak, theirs = compare(large, answer)
            print(f"  ten times the rows: {longer:.2f} s, and DuckDB {theirs:.2f} s")
            report("  times as long", longer / seconds, at_most=12)
            report("  peak MB", peak, at_most=1_074)
            seconds, peak, theirs = compare(text, answer)
            report(
                f"  as {text.stat().st_size / 1e6:,.0f} MB of CSV, our {seconds:.2f} s over {theirs:.2f} s",
                seconds / theirs,
            )
            report("  peak MB", peak)


if len(sys.argv) > 1:
    write(*sys.argv[1:])
else:
    main()
