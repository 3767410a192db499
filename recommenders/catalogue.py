"""Films and their ratings, whichever files they came from."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

RATING_SCALE = (0.5, 5.0)


class Film(NamedTuple):
    """A row of `Catalogue.films`. None means unknown, and an empty tuple means known to be none."""

    movie: int
    title: str
    genres: tuple[str, ...]
    keywords: tuple[str, ...] | None
    directors: tuple[str, ...] | None
    director_genders: tuple[int, ...] | None  # TMDB's codes: 1 a woman, 2 a man, 0 not stated.
    cast: tuple[str, ...] | None


@dataclass(frozen=True, slots=True, eq=False)
class Catalogue:
    """`films` has a `Film` a row, sorted by id; `ratings` has `user`, `movie` and `rating`.

    `notes` accounts, in sentences, for the records that were skipped or merged on the way in.
    """

    films: pd.DataFrame
    ratings: pd.DataFrame
    notes: tuple[str, ...] = ()


class CatalogueError(ValueError):
    """A folder that cannot be read as a catalogue. `line` counts from 1, and is 0 for a whole file or folder."""

    def __init__(self, path: str | Path, line: int, message: str, hint: str = "") -> None:
        super().__init__(str(path), line, message, hint)
        self.path = str(path)
        self.line = line
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        head = f"{self.path}:{self.line}: {self.message}" if self.line else f"{self.path}: {self.message}"
        return f"{head}\n  hint: {self.hint}" if self.hint else head


def film_table(films: Iterable[Film]) -> pd.DataFrame:
    return pd.DataFrame(sorted(films, key=lambda film: film.movie), columns=Film._fields)
