"""A few questions about a sample of the rows, to settle a suspicion about how the model is asked."""

from typing import Any

import numpy as np
import pandas as pd

from voirdire.engine.repeats import same_answer
from voirdire.errors import VoirdireError
from voirdire.suspects import Suspect
from voirdire.suspects.categories import UNHEARD_OF

Answers = list[Any]

FAR = 987_654_321
"""A number that is no code."""
_ROWS = 2_000


class Trials:
    def __init__(self, suspect: Suspect, inputs: pd.DataFrame, budget: int | None) -> None:
        self.suspect, self.inputs, self.queries = suspect, inputs, 0
        self._budget = None if suspect.free else budget
        self._answers: dict[tuple[str, str], Answers | None] = {}

    def sample(self) -> pd.DataFrame:
        size = min(len(self.inputs), _ROWS, self.suspect.batch_size, (self._budget or 0) // 50 or _ROWS)
        return self.inputs.iloc[np.linspace(0, len(self.inputs) - 1, size, dtype=int)].reset_index(drop=True)

    def ask(self, rows: pd.DataFrame) -> Answers | None:
        """Return None if the model refuses the rows, or the budget is short."""
        if self._budget is not None and self.queries + len(rows) > self._budget // 5:
            return None
        self.queries += 0 if self.suspect.free else len(rows)
        try:
            return list(self.suspect.answer(rows.reset_index(drop=True)).to_pylist())
        except VoirdireError:
            return None

    def given(self, name: str, value: object) -> Answers | None:
        """Return the answers with this value in every row."""
        if (key := (name, repr(value))) not in self._answers:
            rows = self.sample().assign(**{name: value})
            if mixed := isinstance(value, str) and len(rows) > 1 and not self.suspect.free:
                # `get_dummies(drop_first=True)` drops the first value of the batch, so one row sorts before all.
                rows.loc[len(rows) - 1, name] = UNHEARD_OF
            answers = self.ask(rows)
            self._answers[key] = answers[:-1] if answers and mixed else answers
        return self._answers[key]


def differing(first: Answers | None, second: Answers | None) -> int:
    """Count the rows with another answer. A refusal differs from nothing."""
    return sum(not same_answer(a, b) for a, b in zip(first or (), second or (), strict=False))


def alike(first: Answers | None, second: Answers | None) -> bool:
    return first is not None and second is not None and not differing(first, second)
