"""The collaborative half: how a user would rate a film."""

import os
import tempfile
from importlib import import_module
from types import ModuleType

import numpy as np
import pandas as pd

from .catalogue import RATING_SCALE
from .ranking import Floats, Integers

FACTORS = 100


class Tastes:
    """Surprise's SVD, kept as arrays so that many ratings are estimated at once.

    Users are positions in `users` and films are positions in `movies`. As in Surprise, an unknown user (-1)
    or an unrated film has no bias and no factors, and estimates are clipped to the scale.
    """

    def __init__(self, ratings: pd.DataFrame, movies: pd.Index, seed: int) -> None:
        if ratings.empty:
            raise ValueError("the catalogue has no ratings to learn from")
        surprise = _import_surprise()
        reader = surprise.Reader(rating_scale=RATING_SCALE)
        trainset = surprise.Dataset.load_from_df(ratings[["user", "movie", "rating"]], reader).build_full_trainset()
        svd = surprise.SVD(n_factors=FACTORS, random_state=seed % 2**32).fit(trainset)

        self.users = pd.Index([trainset.to_raw_uid(user) for user in trainset.all_users()])
        rated = pd.Index([trainset.to_raw_iid(film) for film in trainset.all_items()]).get_indexer(movies)
        self._mean = float(trainset.global_mean)
        self._user_bias, self._user_factors = _with_stranger(svd.bu), _with_stranger(svd.pu)
        self._film_bias, self._film_factors = _with_stranger(svd.bi)[rated], _with_stranger(svd.qi)[rated]

    def rate(self, users: Integers, films: Integers) -> Floats:
        """Each user's estimates for their own row of `films`."""
        affinity = np.einsum("uf,ucf->uc", self._user_factors[users], self._film_factors[films])
        return self._estimate(users, self._film_bias[films], affinity)

    def rate_all(self, users: Integers) -> Floats:
        """Each user's estimates for every film."""
        return self._estimate(users, self._film_bias, self._user_factors[users] @ self._film_factors.T)

    def _estimate(self, users: Integers, film_bias: Floats, affinity: Floats) -> Floats:
        estimates: Floats = self._mean + self._user_bias[users, None] + film_bias + affinity
        return estimates.clip(*RATING_SCALE)


def _with_stranger(values: Floats) -> Floats:
    """Add a last row of zeros, for position -1 to find."""
    return np.concatenate([values, np.zeros_like(values[:1])])


def _import_surprise() -> ModuleType:
    """Importing Surprise makes a folder for downloads in the home folder, which a container may not allow."""
    try:
        return import_module("surprise")
    except OSError:
        os.environ["SURPRISE_DATA_FOLDER"] = tempfile.gettempdir()
        return import_module("surprise")
