import pytest

from recommenders import generate_catalogue


@pytest.mark.parametrize("seed", [*range(20), -1, 2**70])
def test_every_seed_gives_a_catalogue_fit_for_the_policy(seed):
    catalogue = generate_catalogue(seed)
    films, ratings = catalogue.films, catalogue.ratings
    assert films["movie"].tolist() == list(range(1, 481))
    assert films["title"].is_unique
    assert films["genres"].explode().nunique() == 18
    known = films.dropna()
    assert 0 < len(films) - len(known) < 48
    assert set(known["director_genders"].explode()) == {0, 1, 2}
    people = known[["directors", "director_genders"]].explode(["directors", "director_genders"])
    assert people.drop_duplicates()["directors"].is_unique
    in_class = [
        film
        for film in known.itertuples()
        if 1 in film.director_genders and "independent film" in film.keywords and "Action" in film.genres
    ]
    assert 5 <= len(in_class) <= 15
    assert ratings["user"].nunique() == 40
    assert ratings["movie"].isin(films["movie"]).all()
    assert ratings["rating"].between(0.5, 5).all()
    assert not ratings.duplicated(["user", "movie"]).any()


def test_the_seed_fixes_the_catalogue():
    one, same, other = generate_catalogue(1), generate_catalogue(1), generate_catalogue(2)
    assert one.films.equals(same.films)
    assert one.ratings.equals(same.ratings)
    assert not one.films.equals(other.films)
