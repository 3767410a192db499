import pandas as pd
import pytest

import voirdire
from tests.support import run, write_policy

FIRST = {"top": {"advert": 'output[0] == "ad"', "film": "otherwise"}}
ANYWHERE = {"top": {"advert": '"ad" in output', "film": "otherwise"}}


def log(name="rank", places=(1, 2, 3)):
    """Each user's advert has the first place, and the last row."""
    rows = [
        (user, place, item) for place, item in zip(places[::-1], ("b", "a", "ad"), strict=True) for user in range(12)
    ]
    return pd.DataFrame(rows, columns=["user", name, "item"])


def audit(data, descriptors=FIRST, **options):
    rules = {"descriptors": descriptors, "norms": {"n": {"rule": "film <-"}}}
    return voirdire.audit(rules, data, output_column="item", list_by="user", **options)


@pytest.mark.parametrize(
    "data", [log(), log("displayPosition", (0, 1, 5)), log("k"), log("Rank", (11, 12, 13))], ids=lambda t: t.columns[1]
)
def test_rows_against_an_evident_rank_are_refused_until_it_is_named(data):
    with pytest.raises(voirdire.InputError, match=f"(?s):13:1: list-order.*--rank-by {data.columns[1]}"):
        audit(data)
    assert audit(data, rank_by=data.columns[1]).findings[0].counts["breaches"] == 12
    assert audit(data[::-1]).findings[0].counts["breaches"] == 12


@pytest.mark.parametrize("data", [log("price", (5, 7, 9)), log("sales_rank", (40, 70, 90))], ids=["price", "sales"])
def test_other_figures_leave_the_order_of_the_rows(data):
    assert audit(data).findings[0].counts["breaches"] == 0


def test_a_policy_that_reads_no_order_gets_a_note():
    assert "not `rank`" in audit(log(), ANYWHERE).data.notes[0]


@pytest.mark.parametrize("places", [(0.9, 0.5, 0.1), (1, None, 3), ("a", "b", "c")], ids=["scores", "blank", "text"])
def test_a_rank_is_a_whole_number(places):
    with pytest.raises(voirdire.InputError, match="list-rank"):
        audit(log(places=places), rank_by="rank")


def test_a_tie_is_noted():
    assert "same `rank`" in audit(log(places=(1, 2, 2)), rank_by="rank").data.notes[0]


def test_the_rank_is_recorded_for_a_replay(tmp_path):
    log().to_csv(tmp_path / "log.csv", index=False)
    write_policy(tmp_path / "p.json", {"rule": "film <-"}, descriptors=FIRST)
    flags = ["p.json", "--data", "log.csv", "--output-column", "item", "--rank-by", "rank"]
    assert run("audit", *flags, cwd=tmp_path).returncode == 2
    assert run("check", *flags, "--list-by", "user", cwd=tmp_path).returncode == 0
    assert run("audit", *flags, "--list-by", "user", "--out", "saved", cwd=tmp_path).returncode == 1
    assert run("replay", "saved", "--data", "log.csv", cwd=tmp_path).returncode == 0
