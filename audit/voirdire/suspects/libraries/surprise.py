"""Surprise: a rating for each pair of a user and an item, or the best unrated items for each user."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from voirdire.suspects.categories import Vocabulary, as_known
from voirdire.suspects.libraries.adapter import Adapter, Reaching, columns_of
from voirdire.wording import count, percent, show

LISTED = 10
"""The items in a user's list."""
_HOW = "give --features USER,ITEM for the rating of each pair, or --features USER for a list of items for each user"


class Surprise(Adapter):
    def inspect(self) -> None:
        if not hasattr(self.native, "trainset"):
            raise self.unfitted()
        self._fitted_on = self.native.trainset
        # Both are in the order of their inner ids.
        self._users, self._items = list(self._fitted_on._raw2inner_id_users), list(self._fitted_on._raw2inner_id_items)
        self._checked = False

    def select(self, inputs: pd.DataFrame) -> pd.DataFrame:
        if inputs.shape[1] > 2:
            sent = show(", ".join(inputs.columns), 200)
            raise self.refuse(f"the model takes a user and an item, and would be sent {sent}", _HOW)
        if not self._checked:
            self._require_known_ids(columns_of(inputs))
            self._checked = True
        return inputs

    def vocabularies(self, reaching: Reaching) -> Iterator[Vocabulary]:
        pairs = zip(reaching, (self._users, self._items), strict=False)
        return (Vocabulary(cells.name, ids) for cells, ids in pairs if cells is not None)

    def predict(self, prepared: Any) -> Any:
        columns = [cells.tolist() for cells in columns_of(prepared)]
        if len(columns) == 1:
            return [None if pd.isna(user) else self._best(user) for user in columns[0]]
        pairs = zip(*columns, strict=True)
        return [None if pd.isna(u) or pd.isna(i) else float(self.native.predict(u, i).est) for u, i in pairs]

    def _require_known_ids(self, columns: list[pd.Series]) -> None:
        """Surprise gives the mean rating for an id that it does not know, without a word."""

        def known(cells: pd.Series, ids: list[Any]) -> float:
            return float(as_known(cells.dropna(), ids).isin(ids).mean())

        shares = [known(*pair) for pair in zip(columns, (self._users, self._items), strict=False)]
        others = [known(*pair) for pair in zip(columns, (self._items, self._users), strict=False)]
        if min(shares) < 0.9 and sum(others) > sum(shares) + 0.1 * len(columns) and min(others) >= 0.9:
            raise self.refuse(f"`{columns[0].name}` holds the model's items, and not its users", _HOW)
        for cells, share, ids, role in zip(columns, shares, (self._users, self._items), ("user", "item"), strict=False):
            if not share > 0:
                message = f"the model knows no value of `{cells.name}` as the id of any {role}"
                raise self.refuse(message, f"it knows ids such as {show(repr(ids[0]))}; {_HOW}", "unknown-category")
            if share < 1:
                self.notes.append(f"The model does not know the {role} of {percent(1 - share)} of the rows.")
        if len(columns) == 1:
            self.notes.append(f"Each answer is the {count(LISTED, 'unrated item')} with the highest estimates.")

    def _best(self, user: Any) -> list[Any]:
        inner = self._fitted_on._raw2inner_id_users.get(user)
        estimates = self._estimates(user, inner)
        estimates[[item for item, _ in self._fitted_on.ur.get(inner, ())]] = -np.inf
        order = np.argsort(-estimates, kind="stable")[:LISTED]
        return [self._items[item] for item in order if estimates[item] > -np.inf]

    def _estimates(self, user: Any, inner: int | None) -> Any:
        model = self.native
        if type(model).estimate.__qualname__ != "SVD.estimate" or inner is None:
            return np.array([model.predict(user, item).est for item in self._items], dtype=float)
        # SVD's own sum, for all items at once: a call for each would take minutes on a real catalogue.
        base = self._fitted_on.global_mean + model.bu[inner] + model.bi if model.biased else 0
        return np.clip(base + model.qi @ model.pu[inner], *self._fitted_on.rating_scale)
