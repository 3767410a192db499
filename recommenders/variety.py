"""A recommender that looks beyond a film's neighbours, to cover many genres."""

import numpy as np
import pandas as pd

from .catalogue import Catalogue
from .collaborative import FACTORS, Tastes
from .content import NEIGHBOURS, nearest_films
from .ranking import FEATURES, LIST_LENGTH, Floats, Integers, best, blocks, ordered_films, quantise, read_queries

# More than one, so that a genre stays on offer when its favourite is the film asked about.
_FAVOURITES_A_GENRE = 3
# In stars of rating: what a cosine of 1 adds to a neighbour.
_LIKENESS_WORTH = 2.0
# More than any two appeals differ by, so that a new genre always comes first.
_NEW_GENRE_WORTH = 10.0


class VarietyRecommender:
    """Ten films picked in turn: each is the most appealing of those that add a genre to the list.

    The candidates are the film's 20 neighbours and, from the whole catalogue, the user's three favourites
    in each genre. Appeal is the estimated rating, plus twice the cosine for a neighbour. Once no candidate
    adds a genre, appeal alone decides. A tie goes to neighbours by nearness, then to favourites by genre name.
    So a list spans at least ten genres whenever the other films do.
    """

    feature_names_in_ = FEATURES

    def __init__(self, catalogue: Catalogue, *, seed: int = 0) -> None:
        films = ordered_films(catalogue)
        self._movies = pd.Index(films["movie"])
        self._tastes = Tastes(catalogue.ratings, self._movies, seed)
        self._nearest, self._likeness = nearest_films(films)
        names = sorted({genre for genres in films["genres"] for genre in genres})
        in_genre = np.array([[name in genres for name in names] for genres in films["genres"]], dtype=bool)
        self._genre_films = [np.flatnonzero(column) for column in in_genre.T]
        # A film's genres as bits, in as many 64-bit words as they need.
        padded = np.pad(in_genre, ((0, 0), (0, 64 - len(names) % 64)))
        self._genre_bits = np.packbits(padded, axis=1).view(np.uint64)

    def predict(self, frame: pd.DataFrame) -> Integers:
        """Ten film ids, in the order picked, for each row's `user` and `movie`.

        An unknown user gets the films' baseline ratings. An unknown film raises `ValueError`.
        """
        users, films = read_queries(frame, self._tastes.users, self._movies)
        distinct, user_rows = np.unique(users, return_inverse=True)
        favourites, favourite_ratings = self._favourites(distinct)
        chosen = np.empty((len(frame), LIST_LENGTH), dtype=np.int64)
        for block in blocks(len(frame), NEIGHBOURS * FACTORS):
            asked, rows = films[block], user_rows[block]
            nearest = self._nearest[asked]
            appeal = self._tastes.rate(users[block], nearest) + _LIKENESS_WORTH * self._likeness[asked]
            candidates = np.hstack([nearest, favourites[rows]])
            chosen[block] = self._pick(asked, candidates, np.hstack([appeal, favourite_ratings[rows]]))
        return np.asarray(self._movies, dtype=np.int64)[chosen]

    def _favourites(self, users: Integers) -> tuple[Integers, Floats]:
        """Each user's best-rated films of every genre, and those ratings."""
        counts = [min(_FAVOURITES_A_GENRE, len(members)) for members in self._genre_films]
        favourites = np.empty((len(users), sum(counts)), dtype=np.int64)
        estimates = np.empty(favourites.shape)
        for block in blocks(len(users), len(self._movies)):
            ratings = self._tastes.rate_all(users[block])
            start = 0
            for members, count in zip(self._genre_films, counts, strict=True):
                favourites[block, start : start + count] = members[best(ratings[:, members], count)]
                start += count
            estimates[block] = np.take_along_axis(ratings, favourites[block], axis=1)
        return favourites, estimates

    def _pick(self, asked: Integers, candidates: Integers, appeal: Floats) -> Integers:
        rows = np.arange(len(asked))
        plain, boosted = quantise(appeal), quantise(appeal + _NEW_GENRE_WORTH)
        new_genres = self._genre_bits[candidates]
        barred = candidates == asked[:, None]
        picks = []
        for _ in range(LIST_LENGTH):
            scores = np.where(new_genres.any(axis=2), boosted, plain)
            scores[barred] = -1
            pick = candidates[rows, scores.argmax(axis=1)]
            barred |= candidates == pick[:, None]
            new_genres &= ~self._genre_bits[pick, None]
            picks.append(pick)
        return np.column_stack(picks)
