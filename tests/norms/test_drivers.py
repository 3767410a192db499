import json

import numpy as np
import pandas as pd
import pytest

import voirdire
from tests.norms.planted import PARITY, applicants, drivers, lender, score
from tests.reference.drivers import shares
from tests.support import finding, policy, run, seeds, write_policy

TRUTH = {"terms": {"good": "input.truth"}}


@pytest.mark.parametrize("seed", seeds(9))
def test_the_planted_driver_comes_before_a_stronger_input_and_a_better_proxy(seed):
    first, *others = drivers(seed)
    rest = {each.column: each for each in others}
    assert (first.column, first.low < first.share < first.high) == ("hours", True)
    assert [rest[name].share for name in ("title", "sex", "ticket")] == [0, 0, 0]
    assert 1 == rest["sex"].proxy > rest["title"].proxy > 0.9 > first.proxy > 0.4 > 0.1 > rest["merit"].proxy
    assert (rest["ticket"].proxy, first.share + rest["merit"].share) == (0, pytest.approx(1))


@pytest.mark.parametrize("seed", seeds(12))
def test_shares_agree_with_every_order_of_every_pair(seed):
    random = np.random.default_rng(seed)
    table = random.random((2, 2, 2)) + 3 * np.arange(2)[:, None, None] * np.arange(2)[:, None]
    cells = 1 * (random.random((400, 3)) < np.repeat([[0.2, 0.3, 0.5], [0.8, 0.7, 0.4]], 200, axis=0))
    data = pd.DataFrame(cells, columns=[*"abc"]).assign(g=np.repeat([0, 1], 200), n=random.integers(1, 4, 400))
    norm = {"measure": "mean", "of": "output", "across": ["g"], "difference": 0.01, "weight": "n", "confidence": 0.999}
    found = finding(norm, data, lambda frame: table[frame.a, frame.b, frame.c], explain=True, seed=seed)
    sides = ([*map(tuple, side[[*"abc"]].to_numpy().repeat(side.n, axis=0))] for _, side in data.groupby("g"))
    expected = dict(zip("abc", shares(*sides, lambda row: table[tuple(row)]), strict=True))
    assert len(found.drivers) == 5
    for driver in found.drivers:
        assert driver.low <= expected.get(driver.column, 0) <= driver.high < driver.low + 0.25


def with_truth():
    data = applicants(0, 4000)
    return data.assign(truth=data.merit + np.random.default_rng(1).normal(size=4000) > 0, price=data.merit)


def blurred(frame):
    """It is blind to merit where the title is Ms."""
    return 1 / (1 + np.exp(-np.where(frame.title == "Ms", np.sin(999 * frame.hours), 2 * frame.merit)))


@pytest.mark.parametrize(
    "norm",
    [
        {"measure": "true_positive_rate", "of": "approved", "truth": "good"},
        {"measure": "precision", "of": "approved", "truth": "good"},
        {"measure": "auc", "of": "output", "truth": "good"},
        {"measure": "brier", "of": "output", "truth": "good"},
        {"measure": "mean", "of": "abs(output - 0.5 - input.price / 3)"},
    ],
    ids=lambda norm: norm["measure"],
)
def test_any_measure_is_explained_and_what_only_the_norm_reads_carries_nothing(norm):
    sections = TRUTH | {"descriptors": {"d": {"approved": "output > 0.5", "refused": "otherwise"}}}
    found = finding(norm | {"across": ["sex"], "difference": 0.02}, with_truth(), blurred, sections, explain=True)
    by_column = {each.column: each.share for each in found.drivers}
    assert (found.drivers[0].column, by_column["price"], by_column["sex"]) == ("title", 0, 0)
    assert ("truth" in by_column) == ("truth" not in norm)


@pytest.mark.parametrize(("budget", "explained"), [(2150, False), (2600, True)])
def test_it_keeps_to_the_budget_and_changes_no_verdict(budget, explained):
    asked = []

    def counting(frame):
        asked.append(len(frame))
        return lender(frame)

    found = finding(PARITY, applicants(0), counting, explain=True, budget=budget)
    plain = finding(PARITY, applicants(0), lender, budget=budget)
    assert (sum(asked) <= budget, bool(found.drivers)) == (True, explained)
    assert found.model_copy(update={"drivers": [], "notes": []}) == plain
    assert explained or "160 more queries" in found.notes[0]


def test_nothing_is_explained_that_holds_or_was_only_recorded():
    data = applicants(0)
    assert finding(PARITY | {"ratio": 0.3}, data, lender, explain=True).drivers == []
    recorded = finding(PARITY, data.assign(answer=lender(data)), explain=True)
    assert (recorded.drivers, "takes a model" in recorded.notes[0]) == ([], True)


def test_no_unrealistic_mixture_is_asked():
    data = applicants(0).query("sex == 'F' or title == 'Mr'")

    def fussy(frame):
        assert not ((frame.sex == "M") & (frame.title == "Ms")).any()
        return lender(frame)

    found = finding(PARITY, data, fussy, {"realistic": ['input.sex == "F" or input.title == "Mr"']}, explain=True)
    assert (found.drivers[0].column, "were left out" in found.notes[0]) == ("hours", True)


@pytest.mark.parametrize("redact", [[], ["sex", "hours", "truth"]])
@pytest.mark.parametrize("norm", [PARITY, {"measure": "accuracy", "of": "approved", "truth": "good", "ratio": 0.999}])
def test_a_replay_derives_the_drivers_again(norm, redact, tmp_path):
    descriptors = {"d": {"approved": "output > median(output) + 1", "refused": "otherwise"}}
    rules = policy(norm | {"across": ["sex"], "confidence": "none"}, **TRUTH, descriptors=descriptors)
    record = voirdire.audit(rules, with_truth()[:600], score, explain=True, redact=redact, budget=2000)
    record.save(tmp_path)
    replay = voirdire.replay(tmp_path, model=None if redact else score)
    assert (record.findings[0].drivers[0].share > 0.3, replay.mismatches, replay.rederived) == (True, [], ["n"])
    found = record.findings[0]
    record.model_copy(update={"findings": [found.model_copy(update={"drivers": found.drivers[::-1]})]}).save(tmp_path)
    assert "drivers" in voirdire.replay(tmp_path).mismatches[0].message


def test_the_flag_puts_drivers_in_each_report(tmp_path):
    applicants(0, 600).to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "m.py").write_text("def m(f):\n    return (f.hours > 0).map({True: 'yes', False: 'no'})\n")
    command = "audit", write_policy(tmp_path / "p.json", PARITY), "--data", "t.csv", "--model", "m.py:m", "--explain"
    done = run(*command, "--out", "saved", "--format", "json", cwd=tmp_path)
    first = json.loads(done.stdout)["findings"][0]["drivers"][0]
    assert (done.returncode, first["column"], first["share"]) == (1, "hours", 1)
    record = voirdire.load_record(tmp_path / "saved")
    assert all("Share of the gap" in record.render(format) for format in ("text", "markdown", "html"))
