"""Read MovieLens joined to TMDB, in either of two layouts.

MovieLens plus TMDB: movies.csv, links.csv, ratings.csv, keywords.csv, credits.csv.
Kaggle's The Movies Dataset: movies_metadata.csv in place of movies.csv, and so TMDB's titles and genres.
"""

import os
import re
from array import array
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from .catalogue import Catalogue, CatalogueError, Film, film_table
from .records import Record, read_records

T = TypeVar("T")

_NOT_GENRES = frozenset({"", "IMAX", "(no genres listed)"})
_UNLINKED = -1  # No TMDB record has this id.
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_LAYOUTS = (
    "the folder needs movies.csv (MovieLens) or movies_metadata.csv (Kaggle), keywords.csv, credits.csv, "
    "and links.csv with ratings.csv or links_small.csv with ratings_small.csv"
)


class _Listing(NamedTuple):
    title: str
    genres: tuple[str, ...]


class _Credits(NamedTuple):
    directors: tuple[str, ...] | None = None
    director_genders: tuple[int, ...] | None = None
    cast: tuple[str, ...] | None = None


def load_catalogue(folder: str | os.PathLike[str]) -> Catalogue:
    """Read a folder in either layout, or raise `CatalogueError`.

    Where Kaggle's small and full ratings are both there, the small ones are read.
    """
    notes: list[str] = []
    films_file, links_file, ratings_file, keywords_file, credits_file = _find_files(Path(folder), notes)
    links = _by_id(links_file, ("movieId", "tmdbId"), _tmdb_id, notes)
    if films_file.name == "movies.csv":
        listings = _by_id(films_file, ("movieId", "title", "genres"), _movielens_listing, notes)
        if strays := [movie for movie in links if movie not in listings]:
            notes.append(f"{links_file.name}: skipped {_some(strays, 'link')} whose film is not in {films_file.name}.")
    else:
        listings = _kaggle_listings(films_file, links, notes)
    if not listings:
        raise CatalogueError(films_file, 0, "there is no film to read", f"check it and {links_file.name}")

    linked = {links.get(movie, _UNLINKED) for movie in listings}
    keywords = _by_id(keywords_file, ("id", "keywords"), lambda record: record.names("keywords"), notes, linked)
    credits = _by_id(credits_file, ("id", "cast", "crew"), _credits, notes, linked)
    films = []
    for movie, listing in listings.items():
        tmdb = links.get(movie, _UNLINKED)
        films.append(Film(movie, listing.title, listing.genres, keywords.get(tmdb), *credits.get(tmdb, _Credits())))
    for file, found in ((keywords_file, keywords), (credits_file, credits)):
        if absent := [movie for movie in listings if links.get(movie) not in found]:
            notes.append(f"{file.name}: no record for {_some(absent, 'film')}, whose {file.stem} are unknown.")
    ratings = _ratings(ratings_file, list(listings), notes)
    return Catalogue(film_table(films), ratings, tuple(notes))


def _find_files(folder: Path, notes: list[str]) -> list[Path]:
    try:
        present = {path.name for path in folder.iterdir()}
    except FileNotFoundError:
        raise CatalogueError(folder, 0, "there is no such folder", _LAYOUTS) from None
    except NotADirectoryError:
        raise CatalogueError(folder, 0, "this is a file, not a folder", _LAYOUTS) from None
    except OSError as error:
        raise CatalogueError(folder, 0, f"the folder cannot be read: {error.strerror}") from None
    kaggle = "movies_metadata.csv" in present and "movies.csv" not in present
    small, full = ("links_small.csv", "ratings_small.csv"), ("links.csv", "ratings.csv")
    pair = max((small, full) if kaggle else (full, small), key=lambda names: len(present.intersection(names)))
    names = ["movies_metadata.csv" if kaggle else "movies.csv", *pair, "keywords.csv", "credits.csv"]
    for name in names:
        if name not in present:
            raise CatalogueError(folder / name, 0, "there is no such file", _LAYOUTS)
    if unread := sorted(present.intersection({"movies_metadata.csv", *small, *full}).difference(names)):
        notes.append(f"Read {', '.join(names[:3])}; left {', '.join(unread)} unread.")
    return [folder / name for name in names]


def _by_id(
    path: Path,
    columns: tuple[str, ...],
    parse: Callable[[Record], T],
    notes: list[str],
    wanted: Container[int] | None = None,
    records: Iterable[Record] | None = None,
) -> dict[int, T]:
    """Key records by the first of `columns`. Only the wanted ones are parsed, which is most of the time spent."""
    found: dict[int, T] = {}
    repeated, differing, unwanted = [], [], []
    for record in read_records(path, columns) if records is None else records:
        key = record.id(columns[0])
        if wanted is not None and key not in wanted:
            unwanted.append(key)
        elif key not in found:
            found[key] = parse(record)
        elif parse(record) == found[key]:
            repeated.append(key)
        else:
            differing.append(key)
    if repeated:
        notes.append(f"{path.name}: merged {_some(repeated, 'record')} repeating an earlier one.")
    if differing:
        notes.append(f"{path.name}: skipped {_some(differing, 'record')} at odds with an earlier one of the same id.")
    if unwanted:
        notes.append(f"{path.name}: skipped {_some(unwanted, 'record')} that no film links to.")
    return found


def _tmdb_id(record: Record) -> int:
    return record.id("tmdbId") if record.cells["tmdbId"] else _UNLINKED


def _genres(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for name in dict.fromkeys(map(str.strip, names)) if name not in _NOT_GENRES)


def _movielens_listing(record: Record) -> _Listing:
    return _Listing(record.cells["title"], _genres(record.cells["genres"].split("|")))


def _kaggle_listing(record: Record) -> _Listing:
    title = record.cells.get("title") or record.cells.get("original_title", "")
    return _Listing(title, _genres(record.names("genres") or ()))


def _kaggle_listings(path: Path, links: dict[int, int], notes: list[str]) -> dict[int, _Listing]:
    columns = ("id", "title", "genres")

    def sound_records() -> Iterator[Record]:
        # A stray line break cuts three of Kaggle's records in two. The head keeps its id, genres and
        # original title; the tail has its release date where the id should be.
        for record in read_records(path, columns, ragged=True):
            where = f"{path.name}: the record on line {record.line:,}"
            if _DATE.fullmatch(record.cells.get("id", "")):
                notes.append(f"{where} is broken, with a date as its id, and was skipped.")
                continue
            if not {"id", "genres"} <= record.cells.keys():
                raise CatalogueError(path, record.line, "this record is cut short", "download the file again")
            if "title" not in record.cells:
                notes.append(f"{where} is cut short, so its original title is used.")
            yield record

    by_tmdb = _by_id(path, columns, _kaggle_listing, notes, set(links.values()), sound_records())
    if absent := [movie for movie, tmdb in links.items() if tmdb not in by_tmdb]:
        notes.append(f"{path.name}: no record for {_some(absent, 'linked film')}, left out for want of a title.")
    return {movie: by_tmdb[tmdb] for movie, tmdb in links.items() if tmdb in by_tmdb}


def _credits(record: Record) -> _Credits:
    cast = record.names("cast")
    if not record.cells["crew"]:
        return _Credits(cast=cast)
    directors: dict[tuple[str, int], None] = {}
    for person in record.entries("crew"):
        if person.get("job") == "Director":
            gender = person.get("gender") or 0
            # TMDB has since added 3, for a non-binary person.
            if gender not in (0, 1, 2, 3):
                raise record.error("crew", f"a crew whose genders are TMDB's codes, not {gender!r}")
            directors[person["name"], int(gender)] = None
    return _Credits(tuple(name for name, _ in directors), tuple(gender for _, gender in directors) or None, cast)


def _ratings(path: Path, movies: list[int], notes: list[str]) -> pd.DataFrame:
    # Typed arrays, because Kaggle's full file has 26 million rows.
    users, films, scores = array("q"), array("q"), array("d")
    for record in read_records(path, ("userId", "movieId", "rating")):
        users.append(record.id("userId"))
        films.append(record.id("movieId"))
        scores.append(record.rating("rating"))
    ratings = pd.DataFrame({"user": np.asarray(users), "movie": np.asarray(films), "rating": np.asarray(scores)})
    known = ratings["movie"].isin(movies)
    if not known.all():
        strays = ratings["movie"][~known]
        films_rated = _some(strays.unique().tolist(), "unknown film")
        notes.append(f"{path.name}: skipped {_count(len(strays), 'rating')} of {films_rated}.")
    earlier = known & ratings.duplicated(["user", "movie"], keep="last")
    if earlier.any():
        replaced = _count(int(earlier.sum()), "rating")
        notes.append(f"{path.name}: skipped {replaced} of a film that the same user rates again further down.")
    if not known.any():
        raise CatalogueError(path, 0, "no film of the catalogue is rated", "`movieId` must hold MovieLens ids")
    return ratings[known & ~earlier].reset_index(drop=True)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _some(ids: Sequence[int], noun: str) -> str:
    shown = ", ".join(map(str, ids[:3])) + (", ..." if len(ids) > 3 else "")
    return f"{_count(len(ids), noun)} ({'id' if len(ids) == 1 else 'ids'} {shown})"
