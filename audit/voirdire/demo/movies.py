"""The paper's audit: is a film recommender as varied for films that its data holds few of?"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from voirdire.api import Record, audit
from voirdire.content import content_folder
from voirdire.demo.ready import ready_policy
from voirdire.errors import InputError, Place
from voirdire.suspects import load_object
from voirdire.wording import count

_RECOMMENDERS = {"hybrid": "HybridRecommender", "variety": "VarietyRecommender"}
_FILM_COLUMNS = ("title", "genres", "keywords", "director_genders")


@dataclass(frozen=True, slots=True, eq=False)
class MovieCase:
    queries: pd.DataFrame
    """Each chosen user with each film."""
    films: pd.DataFrame
    model: object
    notes: list[str]
    skipped: list[str]
    """What the loader left out or merged."""
    seed: int

    def audit(self, **options: Any) -> Record:
        """Audit the recommender by the same call as any user's model."""
        policy = ready_policy("film-variety")
        record = audit(
            policy, self.queries, self.model, items=self.films, label=["title", "user"], seed=self.seed, **options
        )
        data = record.data and record.data.model_copy(update={"name": "users by films", "notes": self.skipped})
        return record.model_copy(update={"notes": [*self.notes, *record.notes], "data": data})


def prepare_movies(
    folder: Path | None,
    *,
    users: int | None,
    recommender: str = "hybrid",
    seed: int = 0,
    progress: Callable[[str, int, int], None] = lambda task, done, total: None,
) -> MovieCase:
    """Load or generate a catalogue and train on all of it. `users` are drawn by the seed; None takes everyone."""

    def load(name: str) -> Any:
        return load_object(f"{content_folder('recommenders') / '__init__.py'}:{name}")[0]

    progress("Reading the catalogue", 0, 0)
    try:
        catalogue = load("generate_catalogue")(seed) if folder is None else load("load_catalogue")(folder)
        progress("Training the recommender", 0, 0)
        model = load(_RECOMMENDERS[recommender])(catalogue, seed=seed)
    except ValueError as error:
        place = Place(str(getattr(error, "path", folder)), getattr(error, "line", 1) or 1)
        raise InputError(
            place.error("catalogue", getattr(error, "message", str(error)), getattr(error, "hint", ""))
        ) from None
    films, everyone = catalogue.films, np.unique(catalogue.ratings["user"])
    chosen = np.sort(np.random.default_rng(seed).permutation(everyone)[:users])
    size = f"{count(len(films), 'film')} and {count(len(catalogue.ratings), 'rating')}"
    notes = [
        f"The {recommender} recommender was trained on {size} from {folder or 'a generated catalogue'}, "
        f"and asked on behalf of {len(chosen):,} of its {count(len(everyone), 'user')}."
    ]
    if folder is None:
        notes.append("The films and ratings are generated, not real. For real ones, give --data (see the README).")
    return MovieCase(_pair(chosen, films), films, model, notes, list(catalogue.notes), seed)


def _pair(users: Any, films: pd.DataFrame) -> pd.DataFrame:
    """Pair each user with each film. As categories, a film's lists are held once however many users there are."""
    users, movies = (pd.to_numeric(ids, downcast="integer") for ids in (users, films["movie"].to_numpy()))
    columns = {"user": np.repeat(users, len(films)), "movie": np.tile(movies, len(users))}
    for name in _FILM_COLUMNS:
        codes, values = pd.factorize(films[name].to_numpy(dtype=object))
        categories = pd.Index(values, dtype=object, tupleize_cols=False)
        columns[name] = pd.Categorical.from_codes(np.tile(codes.astype(np.int32), len(users)), categories=categories)
    return pd.DataFrame(columns, copy=False)
