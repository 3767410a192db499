"""The content-based half: which films are alike."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .ranking import Floats, Integers, best, blocks

NEIGHBOURS = 20
_FIELDS = ("cast", "directors", "genres", "keywords")


def nearest_films(films: pd.DataFrame) -> tuple[Integers, Floats]:
    """For each film, the rows of the 20 others nearest by cosine over count vectors, and those cosines.

    Nearest first; a tie goes to the earlier row. A film of which nothing is known is at cosine 0 from all.
    """
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import safe_sparse_dot

    counts = CountVectorizer(analyzer=_tokens).fit_transform(films[list(_FIELDS)].itertuples(index=False))
    vectors = normalize(counts)
    transposed = vectors.T.tocsr()
    size = len(films)
    count = min(NEIGHBOURS, size - 1)
    nearest = np.empty((size, count), dtype=np.int64)
    likeness = np.empty((size, count))
    # A block at a time: all pairs of Kaggle's 45,000 films would take 16 GB.
    for block in blocks(size, size):
        cosines = safe_sparse_dot(vectors[block], transposed, dense_output=True)
        np.fill_diagonal(cosines[:, block], -1)
        nearest[block] = best(cosines, count)
        likeness[block] = np.take_along_axis(cosines, nearest[block], axis=1)
    return nearest, likeness


def _tokens(film: Sequence[Sequence[str] | None]) -> list[str]:
    """A whole name is one token, within its field: sharing a first name makes no two films alike."""
    return [f"{field}:{name}" for field, names in zip(_FIELDS, film, strict=True) for name in names or ()]
