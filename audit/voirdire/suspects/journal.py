"""Keep a model's answers on disk, so that an interrupted audit does not pay for them again."""

import hashlib
import math
import os
from contextlib import closing, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from voirdire.arrays import Ints
from voirdire.errors import ModelError, Place
from voirdire.suspects.answers import join_answers
from voirdire.suspects.entries import Entries
from voirdire.suspects.keys import row_keys
from voirdire.suspects.protocol import Suspect

_CHECKED = 8
"""Answers of an earlier run that the model must repeat before any is used."""
_THEN_ONE_IN = 500


@dataclass(eq=False)
class _Run:
    """What an earlier run was told. Each is checked by itself, since the model may have changed between them."""

    name: str
    keys: pd.Index
    answers: pa.Array
    """By key, and under each key in the order in which they were given."""
    next: Ints
    """For each key, the place of its first answer that has not been used."""
    end: Ints
    trusted: bool = False


class Journal(Suspect):
    """A suspect that answers from `folder` what an earlier run already asked of the same model.

    A kept answer is given once: a row that is asked a second time goes to the model, unless the model is known to
    waver and gave a second answer too. A hash does not cover the weights that a Python file reads, and a URL has none,
    so some kept answers are put to the model again.
    """

    def __init__(self, suspect: Suspect, folder: str | os.PathLike[str]) -> None:
        self._suspect, self._place = suspect, Place(suspect.name)
        self.name, self.sha256 = suspect.name, suspect.sha256
        self.features, self.batch_size = suspect.features, suspect.batch_size
        self.resumed = 0
        """How many answers came from the journal."""
        model = (version("voirdire"), suspect.name, suspect.sha256, suspect.variant())
        self._entries = Entries(Path(folder), hashlib.sha256(repr(model).encode()).hexdigest())
        self._runs = [run for name in self._entries.earlier_runs if (run := self._recall(name))]

    def answer(self, inputs: pd.DataFrame, /) -> pa.Array:
        keys = row_keys(inputs)
        parts: list[tuple[Ints, pa.Array]] = []
        waiting = np.ones(len(inputs), dtype=bool)
        for run in list(self._runs):
            places = run.keys.get_indexer(keys)
            rows = np.flatnonzero((places >= 0) & waiting)
            kept = run.next[places[rows]] + pd.Series(rows).groupby(places[rows]).cumcount().to_numpy()
            rows, kept = rows[kept < run.end[places[rows]]], kept[kept < run.end[places[rows]]]
            np.add.at(run.next, places[places >= 0], 1)
            for done, answers in self._resume(run, inputs, keys, rows, run.answers.take(kept)):
                parts.append((done, answers))
                waiting[done] = False
        parts += self._ask(inputs, keys, np.flatnonzero(waiting))
        return self._in_order(parts)

    def discard(self) -> None:
        """Delete this model's entries, and the folder if that leaves it empty."""
        self._runs = []
        self._entries.delete_all()

    def close(self) -> None:
        self._suspect.close()

    def _recall(self, name: str) -> _Run | None:
        # Entries that do not fit together are those of a run that failed for that reason.
        with suppress(ModelError):
            if tables := self._entries.read(name):
                keys = pd.Index(np.concatenate([t["low"].to_numpy() + 1j * t["high"].to_numpy() for t in tables]))
                answers = join_answers([table["answer"].combine_chunks() for table in tables], self._place)
                codes, distinct = pd.factorize(keys)
                sizes, answers = np.bincount(codes), answers.take(np.argsort(codes, kind="stable"))
                starts = np.cumsum(sizes) - sizes
                return _Run(name, distinct, answers, starts, starts + (sizes if self._suspect.wavering else 1))
        return None

    def _resume(
        self, run: _Run, inputs: pd.DataFrame, keys: Any, rows: Ints, kept: pa.Array
    ) -> list[tuple[Ints, pa.Array]]:
        """Check some of the kept answers, and return all of them, or else only what the model has just said."""
        if not len(rows):
            return []
        size = min(_CHECKED, len(rows) // _THEN_ONE_IN if run.trusted else len(rows))
        sample = _sample(kept, size if self._suspect.wavering < 1 else 0)
        live = self._ask(inputs, keys, rows[sample])
        same = sum(map(_same, self._in_order(live).to_pylist(), kept.take(sample).to_pylist()))
        if len(sample) - same > self._suspect.wavering * len(sample):
            self._runs.remove(run)
            self._entries.delete(run.name)
            if run.trusted:
                self.discard()
                message = "the model no longer answers as it did before the audit was interrupted"
                hint = "its earlier answers are now deleted: run the audit again"
                raise ModelError(self._place.error("model-changed", message, hint))
            return live
        run.trusted = run.trusted or len(sample) == _CHECKED
        rest = np.delete(np.arange(len(rows)), sample)
        self.resumed += len(rest)
        return [*live, (rows[rest], kept.take(rest))]

    def _ask(self, inputs: pd.DataFrame, keys: Any, rows: Ints) -> list[tuple[Ints, pa.Array]]:
        if not len(rows):
            return []
        batch = inputs if len(rows) == len(inputs) else inputs.take(rows).reset_index(drop=True)
        with closing(self._suspect.stream(batch)) as stream:
            return [self._keep(keys, rows[start : start + len(answers)], answers) for start, answers in stream]

    def _keep(self, keys: Any, rows: Ints, answers: pa.Array) -> tuple[Ints, pa.Array]:
        self._entries.write(
            pa.table({"low": keys[rows].real.copy(), "high": keys[rows].imag.copy(), "answer": answers})
        )
        return rows, answers

    def _in_order(self, parts: list[tuple[Ints, pa.Array]]) -> pa.Array:
        joined = join_answers([answers for _, answers in parts], self._place)
        return joined.take(np.argsort(np.concatenate([rows for rows, _ in parts]))) if len(parts) > 1 else joined


def _sample(answers: pa.Array, size: int) -> Ints:
    """Pick answers from end to end, taking each distinct one in turn: eight refusals would fit many a model."""
    spread = np.unique(np.linspace(0, len(answers) - 1, 1_000 if size else 0).astype(np.int64))
    spread = np.random.default_rng(0).permutation(spread)
    texts = pd.Series([repr(answer) for answer in answers.take(spread).to_pylist()], dtype=object)
    turns = texts.groupby(texts).cumcount().to_numpy()
    return np.sort(spread[np.argsort(turns, kind="stable")[:size]])


def _same(one: Any, other: Any) -> bool:
    """Compare answers, allowing for sums that round differently in a batch of another size."""
    if isinstance(one, dict) and isinstance(other, dict):
        return all(_same(one.get(name), other.get(name)) for name in one | other)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=1e-6) or (math.isnan(one) and math.isnan(other))
    return bool(one == other)
