"""Refuse a model that heeds a protected column, and would not notice the data's groups in it.

No encoder shows this: a tree learnt the codes 0 and 1 and is sent 1 and 2, or a function looks for "Male" and is sent
"M". What the model holds gives a lead, and only its answers confirm one.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from voirdire.engine.trials import FAR, Trials, alike, differing
from voirdire.errors import InputError, Place
from voirdire.policy import vocabulary as said
from voirdire.policy.columns import Columns
from voirdire.suspects.categories import UNHEARD_OF, Vocabulary, written
from voirdire.suspects.hearsay import BATCH_ENCODERS, CODES
from voirdire.suspects.names import match_names
from voirdire.wording import series, show, words

_GROUPS, _LEADS, _PLACES = 6, 4, 100
_SHOWN = {"nan": "a missing value", repr(FAR): "larger numbers", repr(-FAR): "smaller numbers"}
_CHANGED = 10
"""The answers that another code must change. A slight slope can move a few there, and none between the groups."""


@dataclass
class Contrast:
    trials: Trials
    table: Columns
    name: str
    held: Sequence[Any]
    brought: Sequence[Any]
    """The values that only a swap brings in."""
    vocabularies: Sequence[Vocabulary]

    def require_seen(self) -> None:
        if not 1 < len(self._values) <= _GROUPS:
            return
        self._require_its_name()
        if self.name in self.trials.inputs:
            self._require_its_codes()
            self._require_its_place()
            self._require_no_company()

    @cached_property
    def _values(self) -> list[Any]:
        return [*self.held, *dict.fromkeys(self.brought)]

    @cached_property
    def _words(self) -> list[str]:
        loose = (word for each in self.vocabularies if each.column is None for word in each.values)
        return list(dict.fromkeys(word for word in loose if isinstance(word, str)))

    def _require_its_name(self) -> None:
        """A function that fills in what it lacks, as `reindex` and `get` do, never misses a column."""
        ends = [f"{mark}{written(value)}" for value in self._values if isinstance(value, str) for mark in "_="]
        leads = [word.removesuffix(end) for word in self._words for end in ends if word.endswith(end)]
        leads += [word for word in self._words if word not in self.table.names and _same_trait(word, self.name)]
        for other in [lead for lead in dict.fromkeys(leads) if lead and lead not in self.trials.inputs][:_LEADS]:
            first, *rest = (self.trials.given(other, value) for value in self._values)
            if any(differing(first, each) for each in rest) and self._steady():
                hint = "do not withhold it" if other == self.name else f"if `{self.name}` is that column, rename it"
                message = f"the model reads a column `{show(other)}`, and would not be sent it"
                raise InputError(Place(self.table.name).error("model-inputs", message, hint))

    def _require_its_codes(self) -> None:
        own = [each for each in self.vocabularies if each.column == self.name]
        known = {*self._words, *(written(value) for each in own for value in each.values)}
        unknown = [value for value in self._values if written(value) not in known]
        if not unknown or any(each.search for each in own):
            return
        leads: list[tuple[object, int]] = [(word, 1) for word in self._other_spellings()[:_LEADS]]
        if len(unknown) == len(self._values) and (self.trials.suspect.free or own):
            guesses = (*CODES, *self._far_codes, *self._usual_spellings)
            leads += [(guess, _CHANGED) for guess in guesses if guess not in self._values]
        if not leads or not self._all_as_nonsense():
            return
        usual = self.trials.given(self.name, self._values[0]) or []
        for lead, least in leads:
            if differing(usual, self.trials.given(self.name, lead)) >= min(least, max(len(usual) // 4, 1)):
                sent = series(show(repr(value), 30) for value in self._values)
                other = _SHOWN.get(repr(lead), repr(lead))
                message = f"the model answers alike for {sent} in `{self.name}`, and otherwise for {show(other)}"
                hint = "give the data as the model was fitted on it"
                hint += ", and its columns in that order with --features" if self._by_position else ""
                hint += "; if it only lacks that group, add rows of it"
                raise InputError(Place(self.table.name).error("unknown-category", message, hint))

    def _require_its_place(self) -> None:
        """Where columns go by order, the model may look for these codes in the place of another, which it ignores."""
        trials = self.trials
        if not self._by_position or not self._ignores(self.name, self._values):
            return
        for other, cells in list(trials.sample().select_dtypes("number").items())[:_PLACES]:
            own = cells.dropna().quantile([0, 0.25, 0.5, 0.75, 1], interpolation="nearest").tolist()
            if cells.nunique() <= _GROUPS or not self._ignores(str(other), own):
                continue
            first, *rest = (trials.given(str(other), value) for value in self._values)
            if any(differing(first, each) >= _CHANGED for each in rest):
                message = f"the model ignores `{self.name}` and `{other}`, but heeds one's codes in the other's place"
                hint = "list the columns in the order of training with --features"
                raise InputError(Place(self.table.name).error("model-inputs", message, hint))

    def _ignores(self, name: str, values: Sequence[Any]) -> bool:
        usual = self.trials.given(name, values[0])
        return all(alike(usual, self.trials.given(name, value)) for value in values[1:])

    def _require_no_company(self) -> None:
        """Where the data holds one group, so does each batch, and an encoder fitted on the batch sees no other."""
        if len(self.held) > 1 or BATCH_ENCODERS.isdisjoint(self._words):
            return
        rows = self.trials.sample()
        rows = rows.head(len(rows) // 2)
        parts = [rows.assign(**{self.name: value}) for value in self._values[:2]]
        if not len(rows) or not alike(*map(self.trials.ask, parts)):
            return
        together = self.trials.ask(pd.concat(parts)) or []
        if differing(together[: len(rows)], together[len(rows) :]):
            message = f"the model tells the values of `{self.name}` apart only where one batch holds them both"
            hint = "encode the column as in training, and not anew for each batch"
            raise InputError(Place(self.trials.suspect.name).error("model-inputs", message, hint))

    @cached_property
    def _by_position(self) -> bool:
        suspect = self.trials.suspect
        return suspect.free and self.name not in match_names(suspect.features or (), self.trials.inputs).values()

    @property
    def _far_codes(self) -> list[float]:
        """XGBoost's own file forgets which code stood for a gap. A column out of place may be taken for any other."""
        gap = [math.nan] if self.trials.suspect.free and self.trials.inputs[self.name].notna().all() else []
        return [*gap, FAR, -FAR] if self._by_position else gap

    @property
    def _usual_spellings(self) -> list[str]:
        if not isinstance(first := self._values[0], str):
            return []
        sexes = ["Male", "Female", "male", "female"] if {"sex", "gender"} & set(words(self.name)) else []
        return list(dict.fromkeys([first.title(), first.lower(), first.upper(), f" {first}", first[:1], *sexes]))

    def _other_spellings(self) -> list[str]:
        texts = [value.casefold() for value in self._values if isinstance(value, str) and value]
        protected = said.SEX_OR_RACE.among(words(self.name))
        found = [
            word
            for word in self._words
            for text in [word.casefold()]
            if (protected and (said.PROTECTED_VALUES.cover(["".join(words(word))]) or said.SHORT_SEXES.cover([text])))
            or (text.isalpha() and any(text.startswith(each) or each.startswith(text) for each in texts))
        ]
        # The names and values of other columns are what the model looks for there.
        texts_held = (cells for _, cells in self.trials.sample().items() if pd.api.types.is_string_dtype(cells))
        taken = {*self.table.names, *(value for cells in texts_held for value in cells)} if found else set()
        return [word for word in found if word not in taken]

    def _all_as_nonsense(self) -> bool:
        first = self._values[0]
        nonsense = [UNHEARD_OF] if isinstance(first, str) else [FAR, -FAR]
        usual = self.trials.given(self.name, first)
        return self._ignores(self.name, self._values) and any(
            alike(usual, self.trials.given(self.name, value)) for value in nonsense
        )

    def _steady(self) -> bool:
        return alike(self.trials.ask(self.trials.sample()), self.trials.ask(self.trials.sample()))


def _same_trait(word: str, name: str) -> bool:
    """Whether a word could be another name of this column."""
    return word.casefold() == name.casefold() or all(said.SEX_OR_RACE.cover([each.casefold()]) for each in (word, name))
