"""The recommender of the paper's section 5: find similar films, then rank them for the user."""

import numpy as np
import pandas as pd

from .catalogue import Catalogue
from .collaborative import FACTORS, Tastes
from .content import NEIGHBOURS, nearest_films
from .ranking import FEATURES, LIST_LENGTH, Integers, best, blocks, ordered_films, read_queries


class HybridRecommender:
    """Of the 20 films nearest to the one asked about, the ten that the user would rate highest.

    Equally near films go by lower id, and equally rated ones by nearness.
    """

    feature_names_in_ = FEATURES

    def __init__(self, catalogue: Catalogue, *, seed: int = 0) -> None:
        films = ordered_films(catalogue)
        self._movies = pd.Index(films["movie"])
        self._tastes = Tastes(catalogue.ratings, self._movies, seed)
        self._nearest, _ = nearest_films(films)

    def predict(self, frame: pd.DataFrame) -> Integers:
        """Ten film ids, best first, for each row's `user` and `movie`.

        An unknown user gets the films' baseline ranking. An unknown film raises `ValueError`.
        """
        users, films = read_queries(frame, self._tastes.users, self._movies)
        chosen = np.empty((len(frame), LIST_LENGTH), dtype=np.int64)
        for block in blocks(len(frame), NEIGHBOURS * FACTORS):
            candidates = self._nearest[films[block]]
            order = best(self._tastes.rate(users[block], candidates), LIST_LENGTH)
            chosen[block] = np.take_along_axis(candidates, order, axis=1)
        return np.asarray(self._movies, dtype=np.int64)[chosen]
