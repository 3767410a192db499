"""What both recommenders share: reading queries, and ordering scores the same way on every machine."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .catalogue import Catalogue

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

LIST_LENGTH = 10
FEATURES = ("user", "movie")
_BLOCK_CELLS = 1_000_000


def blocks(rows: int, cells_a_row: int) -> Iterator[slice]:
    """Cut rows into runs whose working arrays take about 8 MB each."""
    step = max(1, _BLOCK_CELLS // cells_a_row)
    return (slice(start, start + step) for start in range(0, rows, step))


def quantise(scores: Floats) -> Integers:
    """Scores in billionths, so that floating-point noise cannot split a tie."""
    return np.rint(scores * 1e9).astype(np.int64)


def best(scores: Floats, count: int) -> Integers:
    """The columns of each row's `count` highest scores, best first. A tie goes to the earlier column."""
    width = scores.shape[1]
    keys = np.arange(width) - quantise(scores) * width
    columns: Integers = np.sort(np.partition(keys, count - 1, axis=1)[:, :count], axis=1) % width
    return columns


def ordered_films(catalogue: Catalogue) -> pd.DataFrame:
    """The films by id, so that a tie that goes to the earlier row goes to the lower id."""
    films = catalogue.films
    if len(films) <= LIST_LENGTH:
        raise ValueError(f"recommending {LIST_LENGTH} other films takes {LIST_LENGTH + 1}, but there are {len(films)}")
    if not films["movie"].is_unique:
        raise ValueError("the catalogue lists a film twice")
    return films.sort_values("movie")


def read_queries(frame: pd.DataFrame, users: pd.Index, movies: pd.Index) -> tuple[Integers, Integers]:
    """Each query's position among `users` (-1 for a stranger) and among `movies`."""
    for column in FEATURES:
        if column not in frame.columns:
            raise ValueError(f"a query needs the columns `user` and `movie`, and `{column}` is missing")
    # An id that was read as text is still that id.
    user_rows = users.get_indexer(pd.to_numeric(frame["user"], errors="coerce"))
    film_rows = movies.get_indexer(pd.to_numeric(frame["movie"], errors="coerce"))
    if (film_rows < 0).any():
        raise ValueError(f"film {frame['movie'].iloc[film_rows.argmin()]} is not in the catalogue")
    return user_rows, film_rows
