"""Known answers on MovieLens latest-small (GroupLens) and The Movies Dataset (R. Banik, from TMDB)."""

import pandas as pd
import pytest

from recommenders import HybridRecommender, VarietyRecommender, load_catalogue


@pytest.fixture(scope="module")
def catalogue(shared_data):
    return load_catalogue(shared_data / "movies")


def genres_spanned(recommender, catalogue, users, movies):
    genres = dict(zip(catalogue.films["movie"], catalogue.films["genres"], strict=True))
    frame = pd.MultiIndex.from_product([users, movies], names=["user", "movie"]).to_frame(index=False)
    lists = recommender(catalogue).predict(frame).tolist()
    return [len({genre for movie in row for genre in genres[movie]}) for row in lists]


def test_known_counts(catalogue):
    films = catalogue.films
    assert (len(films), catalogue.ratings["user"].nunique(), len(catalogue.ratings)) == (9125, 671, 100_004)
    w = films["director_genders"].map(lambda codes: 1 in (codes or ()))
    i = films["keywords"].map(lambda names: "independent film" in (names or ()))
    a = films["genres"].map(lambda names: "Action" in names)
    assert [topic.sum() for topic in (w, i, a, w & i, w & a, i & a, w & i & a)] == [428, 603, 1545, 50, 31, 26, 1]
    assert films["title"][w & i & a].tolist() == ["Lords of Dogtown (2005)"]
    assert (~w & films["director_genders"].map(lambda codes: codes is None or 0 in codes)).sum() == 1783
    assert films["keywords"].isna().sum() == 43
    assert films["genres"].explode().nunique() == 18


def test_the_hybrid_gives_lords_of_dogtown_variety_for_nobody(catalogue):
    film = catalogue.films.query("title == 'Lords of Dogtown (2005)'")["movie"]
    spans = genres_spanned(HybridRecommender, catalogue, catalogue.ratings["user"].unique(), film)
    assert len(spans) == 671
    assert max(spans) <= 5


def test_the_variety_recommender_spans_ten_genres(catalogue):
    users, movies = catalogue.ratings["user"].unique(), catalogue.films["movie"].sample(40, random_state=0)
    assert min(genres_spanned(VarietyRecommender, catalogue, users, movies)) >= 10


def test_the_head_of_kaggles_own_files(shared_data):
    catalogue = load_catalogue(shared_data / "movies-kaggle-head")
    film = catalogue.films.iloc[0]
    assert (len(catalogue.films), len(catalogue.ratings)) == (272, 9137)
    assert (film["movie"], film["title"], film["genres"]) == (1, "Toy Story", ("Animation", "Comedy", "Family"))
    assert (film["directors"], film["director_genders"]) == (("John Lasseter",), (2,))
    assert len(genres_spanned(HybridRecommender, catalogue, [1], catalogue.films["movie"])) == 272
