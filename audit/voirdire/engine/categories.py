"""Refuse data that a model would not recognise. It would answer as if blind, and so pass."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import pandas as pd

from voirdire.engine.contrasts import Contrast
from voirdire.engine.trials import FAR, Trials, alike, differing
from voirdire.errors import InputError, Place
from voirdire.policy import Policy
from voirdire.policy.columns import Columns
from voirdire.policy.values import spelling
from voirdire.suspects.categories import UNHEARD_OF, Vocabulary, as_known, folded, written
from voirdire.wording import series, show

_ALIKE = "give the data as the model was fitted on it"
_READ_AS_MISSING = frozenset({"None", "NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "#N/A", "<NA>"})
"""By `pandas.read_csv`."""
_COMMON = 5, 0.01
"""The rows, and the share of the rows, from which a value is too common for training to have missed it."""
_SEARCHED, _COMPARED, _TRIED, _CATEGORIES = 30, 1_000, 4, 6


@dataclass(frozen=True, slots=True)
class _Mismatch:
    message: str
    hint: str
    strange: Sequence[Any]
    """Values that the model would be sent and does not know."""
    absent: Sequence[Any]
    """Values that it knows and would not be sent."""


class _Column:
    def __init__(self, cells: pd.Series, policy: Policy) -> None:
        self.name, self.cells = str(cells.name), cells
        self.probed = any(mention.column == self.name and mention.contrasted for mention in policy.mentions())
        self._assigned = [value for norm in policy.norms.values() for value in norm.assigned.get(self.name, ())]
        self._swaps = [pair for norm in policy.norms.values() for pair in norm.swaps.get(self.name, {}).items()]

    @cached_property
    def counts(self) -> dict[Any, int]:
        """The rows of each value, most first. Lists are no categories, and the model will say so."""
        try:
            counted = self.cells.value_counts()
            return {value: rows for value, rows in zip(counted.index.tolist(), counted.tolist(), strict=True) if rows}
        except (TypeError, NotImplementedError):
            return {}

    @cached_property
    def targets(self) -> list[Any]:
        """The values that a swap or an experiment brings in, and that the data lacks."""
        present = set(map(spelling, self.counts)) if self._swaps or self._assigned else set()
        brought = [new for old, new in self._swaps if spelling(old) in present and new is not None]
        return [new for new in (*brought, *self._assigned) if spelling(new) not in present]

    @cached_property
    def renamed(self) -> _Mismatch | None:
        """An experiment that lists a column's few categories may have named some in other words."""
        assigned = set(map(spelling, self._assigned))
        strange = [value for value in self._assigned if value in self.targets]
        if not strange or not len(assigned) <= len(self.counts) <= _CATEGORIES:
            return None
        absent = [value for value in self.counts if spelling(value) not in assigned]
        message = f"the model does not know {show(repr(strange[0]))}, which the policy puts in `{self.name}`"
        hint = f"assign the values as the data has them, such as {show(repr(absent[0]))}"
        return _Mismatch(message, hint, strange, absent)

    @cached_property
    def spellings(self) -> dict[object, Any]:
        values = [*list(self.counts)[:_COMPARED], *self.targets]
        return {folded(value): value for value in values}


def require_known_categories(trials: Trials, table: Columns, policy: Policy) -> list[str]:
    """A few new categories are ordinary. One in another spelling is not, nor a probed column of little else.

    Return notes for the record.
    """
    inputs, features = trials.inputs, list(trials.inputs.columns)
    column = cache(lambda name: _Column(inputs[name], policy))
    vocabularies = trials.suspect.vocabularies(inputs) if len(inputs) else []
    settled = {each.column for each in vocabularies if each.sure}
    found, notes = dict[str, _Mismatch](), dict[str, str]()
    for each in vocabularies:
        if each.column is None:
            unsettled = (column(name) for name in features if name not in settled and name not in found)
            suspected = _twins_among(each.values, unsettled)
        elif each.column not in found and (each.sure or each.column not in settled):
            suspected = _mismatches(each, column(each.column), notes)
        else:
            continue
        for name, mismatch in suspected:
            if each.sure or _confirmed(trials, name, mismatch):
                found[name] = mismatch
    for name in (name for name in features if name not in settled and name not in found):
        if (renamed := column(name).renamed) and _confirmed(trials, name, renamed):
            found[name] = renamed
    if found:
        seen = {name: "" if name in settled else ", and gives the same answer as for nonsense" for name in found}
        place = Place(table.name)
        raise InputError(
            *(place.error("unknown-category", m.message + seen[name], m.hint) for name, m in found.items())
        )
    for name in dict.fromkeys(mention.column for mention in policy.mentions() if mention.contrasted):
        if name in table.names and name not in settled:
            probed = column(name) if name in features else _Column(table.frame[name], policy)
            Contrast(trials, table, name, list(probed.counts), probed.targets, vocabularies).require_seen()
    return list(notes.values())


def _mismatches(vocabulary: Vocabulary, column: _Column, notes: dict[str, str]) -> Iterator[tuple[str, _Mismatch]]:
    name, counts, known = column.name, column.counts, vocabulary.values
    if vocabulary.search is not None:
        counts = dict(list(counts.items())[:_SEARCHED])
        known = _searched(vocabulary.search, [*counts, *column.targets])
    elif vocabulary.sure and counts:
        counts = dict(zip(as_known(pd.Series(list(counts), dtype=object), known), counts.values(), strict=True))
    fitted = {value for value in known if not pd.isna(value)}
    if not counts or not (fitted or vocabulary.search):
        return
    strange, absent = [value for value in counts if value not in fitted], sorted(fitted.difference(counts), key=repr)
    listed = f"it knows {series(sorted(show(repr(value), 30) for value in fitted)[:5]) or 'other categories'}"
    common = [value for value in strange if counts[value] >= max(_COMMON[0], _COMMON[1] * len(column.cells))]
    familiar = set(map(spelling, fitted)) | set(map(written, fitted))
    brought = [new for new in column.targets if spelling(new) not in familiar and written(new) not in familiar]
    # With the known spelling at hand, another is dirt that the model meets in use too.
    if twin := _twin(name, strange, absent):
        yield name, twin
    elif any(map(pd.isna, known)) and (marks := sorted(_READ_AS_MISSING.intersection(strange))):
        hint = f"pandas reads that text as a missing value: blank those cells, or {_ALIKE}"
        yield name, _Mismatch(f"the model knows a missing `{name}`, but not the text {marks[0]!r}", hint, marks, [None])
    elif len(strange) == len(counts) and not (vocabulary.search and fitted):
        if column.probed or _recoded(strange, common, fitted):
            yield name, _Mismatch(f"the model knows no value of `{name}`", f"{listed}: {_ALIKE}", strange, absent)
        elif vocabulary.sure:
            notes[name] = f"The model knows none of the values of {name}, so they cannot have moved its answers."
    elif column.probed and common and (unmet := [value for value in absent if value not in column.targets]):
        message = f"the model does not know {show(repr(common[0]))}, a common value of `{name}`"
        hint = f"it knows {show(repr(unmet[0]))}, which the data lacks: {_ALIKE}"
        yield name, _Mismatch(message, hint, common, unmet)
    # A search cannot tell a value that the model lacks from one that it treats as it does all others.
    elif brought and (vocabulary.search is None or _twin(name, brought, absent)):
        message = f"the model does not know {show(repr(brought[0]))}, which the policy puts in `{name}`"
        yield name, _Mismatch(message, listed, brought, absent)


def _twins_among(words: Sequence[Any], columns: Iterator[_Column]) -> Iterator[tuple[str, _Mismatch]]:
    """Set values that belong to no known column against each. Only another spelling is a lead."""
    exact, spelt = set(words), {folded(word): word for word in words}
    for column in columns:
        if column.cells.dtype.kind != "f" or column.probed:
            held = column.spellings
            pairs = [(held[key], spelt[key]) for key in held if key in spelt and held[key] not in exact]
            pairs = [(value, word) for value, word in pairs if word not in column.counts]
            if twin := _twin(column.name, [value for value, _ in pairs], [word for _, word in pairs]):
                yield column.name, twin


def _twin(name: str, strange: Sequence[Any], absent: Sequence[Any]) -> _Mismatch | None:
    spelt = {folded(value): value for value in absent} if strange else {}
    if not (sent := [value for value in strange if folded(value) in spelt]):
        return None
    twins = [spelt[folded(value)] for value in sent]
    kind = "text" if isinstance(twins[0], str) else "boolean" if isinstance(twins[0], bool) else "number"
    hint = f"it knows {show(repr(twins[0]))}, and would be sent {show(repr(sent[0]))}: {_ALIKE}"
    hint += f"; for a text file, try `columns: {{{name}: {kind}}}`"
    return _Mismatch(f"the model knows `{name}` in another spelling or type", hint, sent, twins)


def _recoded(strange: Sequence[Any], common: Sequence[Any], fitted: set[Any]) -> bool:
    """Whether a column of nothing but new values is one of categories in other words. New ids and dates have digits."""
    wordy = [any(not any(map(str.isdigit, str(value))) for value in values) for values in (strange, fitted)]
    return len(common) > 1 and any(wordy)


def _searched(search: Callable[[Sequence[Any]], list[Any]], values: Sequence[Any]) -> list[Any]:
    def respelt(text: str) -> set[str]:
        cases = {text, text.strip(), text.lower(), text.upper(), text.title(), text.lstrip("0") or text}
        numbers = {f"{text}.0", *(text.zfill(width) for width in range(2, 7))} if text.isdigit() else set()
        return cases | numbers | {f" {text}", f"{text} ", f'"{text}"'}

    others = set[str]().union(*(respelt(written(value)) for value in values)).difference(map(written, values))
    return search([*values, *sorted(others)])


def _confirmed(trials: Trials, name: str, mismatch: _Mismatch) -> bool:
    """Whether the model treats each strange value as it treats nonsense, and some absent value otherwise.

    Its own code may respell a column before an encoder gets it.
    """
    baseline = trials.given(name, UNHEARD_OF if isinstance(mismatch.strange[0], str) else -FAR)
    return (
        baseline is not None
        and all(alike(trials.given(name, value), baseline) for value in mismatch.strange[:_TRIED])
        and any(differing(trials.given(name, value), baseline) for value in mismatch.absent[:_TRIED])
    )
