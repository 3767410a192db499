"""The ready policies, and real data with known answers."""

import math
from collections import Counter
from itertools import pairwise

import pytest

import voirdire
from tests.conftest import ROOT
from tests.support import THOROUGH
from voirdire.demo import prepare_movies

POLICIES = ROOT / "policies"


def test_the_ready_policies_find_the_faults_planted_in_their_examples():
    folder = POLICIES / "risk-score"
    risk = voirdire.audit(folder / "policy.yaml", folder / "example.csv", output_column="risk")
    assert [finding.verdict for finding in risk.findings] == ["violated", "violated", "upheld", "upheld", "violated"]
    fair, inflated = ([point.y - point.x for point in curve.points[2:7]] for curve in risk.findings[-1].curves)
    assert max(inflated) < -0.05 < min(fair) < max(fair) < 0.05
    folder, log = POLICIES / "recommender-exposure", {"output_column": "item", "list_by": "visitor", "rank_by": "rank"}
    shop = voirdire.audit(folder / "policy.yaml", folder / "log.csv", items=folder / "items.csv", **log)
    assert [finding.verdict for finding in shop.findings] == ["violated", "upheld", "upheld"]
    points = shop.findings[-1].curves[0].points
    area = sum((b.x - a.x) * (a.y + b.y) / 2 for a, b in pairwise(points))
    assert 1 - 2 * area == pytest.approx(shop.findings[-1].measures[0].value, abs=0.002)
    for record, heading in ((risk, "Do the scores come true?"), (shop, "How evenly are the items shown?")):
        assert (record.warnings, heading in record.render("html")) == ([], True)


def test_one_policy_shows_both_sides_of_the_dispute_about_compas(shared_data):
    common = {"truth": "reoffended", "when": ["compared"], "across": ["race"], "difference": 0.1}
    policy = {
        "terms": {
            "reoffended": "input.two_year_recid == 1",
            "compared": 'input.race in ["African-American", "Caucasian"]',
        },
        "descriptors": {"risk": {"flagged": "output >= 5", "low": "otherwise"}},
        "norms": {
            name: {"measure": name, "of": of} | common
            for name, of in (("false_positive_rate", "flagged"), ("precision", "flagged"), ("auc", "output"))
        },
    }
    record = voirdire.audit(policy, shared_data / "tables" / "compas.csv", output_column="decile_score")
    assert [finding.verdict for finding in record.findings] == ["violated", "upheld", "upheld"]
    errors, *others = (
        [each.value for each in finding.measures if each.name == finding.norm] for finding in record.findings
    )
    assert [round(value, 4) for value in errors] == [0.4485, 0.2345]
    assert [[round(value, 3) for value in values] for values in others] == [[0.630, 0.591], [0.692, 0.693]]


@pytest.mark.parametrize("recommender", ["hybrid", "variety"])
@pytest.mark.parametrize("real", [False, True])
def test_the_exposure_of_films_equals_a_plain_loops(real, recommender, request):
    if real and not THOROUGH:
        pytest.skip("trains on MovieLens: set VOIRDIRE_THOROUGH=1")
    folder = request.getfixturevalue("shared_data") / "movies" if real else None
    case = prepare_movies(folder, users=10 if real else 1, recommender=recommender)
    record = voirdire.audit(POLICIES / "film-variety" / "exposure.yaml", case.queries, case.model, items=case.films)
    by_women = {film.movie for film in case.films.itertuples() if 1 in (film.director_genders or ())}
    lists, exposure = case.model.predict(case.queries).tolist(), 0
    for listed in lists:
        weights = [1 / math.log2(1 + rank) for rank in range(1, len(listed) + 1)]
        exposure += sum(weight for weight, film in zip(weights, listed, strict=True) if film in by_women) / sum(weights)
    shown = Counter(film for listed in lists for film in listed)
    alike, films = Counter(shown[film] for film in case.films.movie), len(case.films)
    gini = sum(abs(a - b) * alike[a] * alike[b] for a in alike for b in alike) / 2 / films / shown.total()
    expected = [exposure / len(lists), len(shown) / films, gini]
    assert [finding.measures[0].value for finding in record.findings] == pytest.approx(expected, rel=1e-9)
