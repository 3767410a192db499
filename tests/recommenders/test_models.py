import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
import pytest

import recommenders
from recommenders import HybridRecommender, VarietyRecommender, generate_catalogue
from recommenders.ranking import best
from tests.reference.recommender import SlowRecommender

BOTH = pytest.mark.parametrize("recommender", [HybridRecommender, VarietyRecommender])
STRANGER = 999_999


def queries(users, movies):
    return pd.MultiIndex.from_product([users, movies], names=["user", "movie"]).to_frame(index=False)


def first_films(catalogue, count):
    return replace(catalogue, films=catalogue.films[:count], ratings=catalogue.ratings.query(f"movie <= {count}"))


def with_films(catalogue, **columns):
    return replace(catalogue, films=catalogue.films.assign(**columns))


SHAPES = {
    "as generated": lambda c: c,
    "most films unrated": lambda c: replace(c, ratings=c.ratings.query("movie % 5 == 0")),
    "estimates clipped at five stars": lambda c: replace(c, ratings=c.ratings.assign(rating=5.0)),
    "only genres known": lambda c: with_films(c, keywords=None, directors=None, cast=None),
    "no genres": lambda c: with_films(c, genres=[()] * len(c.films)),
    "seventy genres": lambda c: with_films(c, genres=[(f"Genre {movie % 70}",) for movie in c.films["movie"]]),
    "eleven films": lambda c: first_films(c, 11),
    "ids far apart and out of order": lambda c: replace(
        c,
        films=c.films.assign(movie=c.films["movie"] * 7919 % 10007),
        ratings=c.ratings.assign(movie=c.ratings["movie"] * 7919 % 10007, user=c.ratings["user"] * 13),
    ),
}


@pytest.fixture(scope="module")
def catalogue():
    return generate_catalogue()


@pytest.mark.parametrize(("seed", "shape"), list(enumerate(SHAPES.values())), ids=SHAPES.keys())
def test_both_agree_with_their_definitions(seed, shape):
    catalogue = shape(generate_catalogue(seed))
    random = Random(seed)
    films = catalogue.films
    movies = random.sample(films["movie"].tolist(), 11) + films["movie"][films["cast"].isna()].tolist()[:2]
    frame = queries([*random.sample(catalogue.ratings["user"].unique().tolist(), 4), STRANGER], movies)
    slow = SlowRecommender(catalogue, seed)
    pairs = frame.to_numpy().tolist()
    assert HybridRecommender(catalogue, seed=seed).predict(frame).tolist() == [slow.hybrid(*p) for p in pairs]
    assert VarietyRecommender(catalogue, seed=seed).predict(frame).tolist() == [slow.variety(*p) for p in pairs]


@BOTH
def test_an_answer_depends_on_neither_batch_nor_block(recommender, catalogue, monkeypatch):
    frame = queries([3, STRANGER, 1, 40], catalogue.films["movie"])
    whole = recommender(catalogue).predict(frame)
    monkeypatch.setattr("recommenders.ranking._BLOCK_CELLS", 1_000)
    some = frame.sample(200, random_state=0)
    assert np.array_equal(recommender(catalogue).predict(some), whole[some.index])


@BOTH
def test_lists_hold_ten_other_films(recommender, catalogue):
    frame = queries(range(1, 41), catalogue.films["movie"])
    lists = recommender(catalogue).predict(frame)
    assert lists.shape == (len(frame), 10)
    assert np.isin(lists, catalogue.films["movie"]).all()
    assert (np.diff(np.sort(np.column_stack([frame["movie"], lists]))) > 0).all()


@pytest.mark.parametrize("seed", range(4))
def test_variety_spans_ten_genres_for_every_query(seed):
    catalogue = generate_catalogue(seed)
    genres = dict(zip(catalogue.films["movie"], catalogue.films["genres"], strict=True))
    lists = VarietyRecommender(catalogue, seed=seed).predict(queries([*range(1, 41), STRANGER], list(genres)))
    assert min(len({genre for movie in row for genre in genres[movie]}) for row in lists.tolist()) >= 10


@BOTH
def test_the_seed_matters_and_gender_does_not(recommender, catalogue):
    frame = queries([1, 2], range(1, 50))
    lists = recommender(catalogue).predict(frame)
    assert np.array_equal(recommender(with_films(catalogue, director_genders=None)).predict(frame), lists)
    assert not np.array_equal(recommender(catalogue, seed=-1).predict(frame), lists)


@BOTH
def test_queries_as_users_send_them(recommender, catalogue):
    model = recommender(catalogue)
    frame = queries([1, 2], [5, 6])
    assert model.feature_names_in_ == ("user", "movie")
    for other in (frame.astype(str), frame.astype(float), frame.astype("Int64"), frame[["movie", "user"]]):
        assert np.array_equal(model.predict(other), model.predict(frame))
    assert np.array_equal(model.predict(queries([None, "guest"], [5])), model.predict(queries([STRANGER] * 2, [5])))
    assert model.predict(frame[:0]).shape == (0, 10)
    with pytest.raises(ValueError, match="film 481 is not in the catalogue"):
        model.predict(queries([1], [5, 481]))
    with pytest.raises(ValueError, match="`movie` is missing"):
        model.predict(frame[["user"]])


@BOTH
def test_a_catalogue_that_cannot_serve_is_refused(recommender, catalogue):
    with pytest.raises(ValueError, match="takes 11, but there are 10"):
        recommender(first_films(catalogue, 10))
    with pytest.raises(ValueError, match="no ratings"):
        recommender(replace(catalogue, ratings=catalogue.ratings[:0]))
    with pytest.raises(ValueError, match="a film twice"):
        recommender(with_films(catalogue, movie=1))


def test_noise_does_not_split_a_tie():
    assert best(np.array([[0.3, -1.0, 0.1 + 0.2, 0.300001]]), 3).tolist() == [[3, 0, 2]]


def test_it_runs_under_another_name_with_no_home_folder(tmp_path):
    script = (
        "import importlib.util, sys\n"
        "spec = importlib.util.spec_from_file_location('_private', sys.argv[1])\n"
        "module = sys.modules['_private'] = importlib.util.module_from_spec(spec)\n"
        "spec.loader.exec_module(module)\n"
        "module.HybridRecommender(module.generate_catalogue())\n"
        "print(sorted({'voirdire', 'recommenders', 'surprise'} & set(sys.modules)))"
    )
    (tmp_path / "file").touch()
    environment = {**os.environ, "HOME": str(tmp_path / "file")}
    environment.pop("SURPRISE_DATA_FOLDER", None)
    command = [sys.executable, "-c", script, str(Path(recommenders.__file__).resolve())]
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert run.stdout.strip() == "['surprise']", run.stderr
