"""Put inputs to the model: each distinct one once, in batches, within a budget."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa

from voirdire.arrays import Ints, firsts, slices
from voirdire.dialogue.asked import Asked
from voirdire.dialogue.fingerprints import Fingerprints, distinct_keys
from voirdire.dialogue.inputs import Copies, Origin
from voirdire.errors import InputError, ModelError, Place, VoirdireError
from voirdire.policy import vectors as v
from voirdire.policy.columns import Columns
from voirdire.policy.vectors import Vector
from voirdire.suspects import Suspect

Progress = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and how much there is."""

UNASKED = -1
_FIRST_BATCH = 1_000


class Examiner:
    """Keeps every answer of an audit in one list. Asking returns places in that list, or UNASKED.

    `recorded` holds answers that came with the tables: with no model those of the supplied rows, and then any
    of a witness.
    """

    def __init__(
        self,
        table: Columns,
        suspect: Suspect | None,
        *,
        features: Sequence[str] = (),
        recorded: Sequence[Vector] = (),
        budget: int | None = None,
        seed: int = 0,
        progress: Progress | None = None,
    ) -> None:
        self.table, self.suspect, self.features, self.seed = table, suspect, features, seed
        self.budget = budget
        """The most queries in all. The engine may lower it for a while, to share it between norms."""
        self.queries = 0
        self.progress = progress or (lambda task, done, total: None)
        self._recorded = list(recorded)
        self._fingerprints = Fingerprints(table.frame, features)
        self._asked = Asked()
        self._replies: list[pa.Array] = []
        self._count = sum(map(len, recorded))
        self._answers: Vector | None = None

    @property
    def answers(self) -> Vector:
        """Every answer so far, as the policy reads it."""
        if self._answers is None:
            parts = self._recorded
            if self._replies and self.suspect is not None:
                place = Place(self.suspect.name)
                self._replies = [_join(self._replies, ModelError, place, "the model's batches")]
                parts = [*parts, self.table.reading.vector("output", self._replies[0], place)]
            self._answers = _join(parts, InputError, Place(self.table.name), "the suspect and the witness")
        return self._answers

    @property
    def left(self) -> int | None:
        """How many more queries may be made, or None for any number."""
        return None if self.budget is None else max(self.budget - self.queries, 0)

    def in_turn(self, indices: Ints) -> Ints:
        """Order inputs for asking: at random if the budget may run out, so that those asked are a fair sample."""
        return indices if self.budget is None else np.random.default_rng(self.seed).permutation(indices)

    def ask_rows(self, rows: Ints) -> Ints:
        return rows if self.suspect is None else self.ask(Copies.of(rows, {}, Origin.SUPPLIED))

    def ask(self, inputs: Copies, *, again: bool = False, by_row: bool = False) -> Ints:
        """Ask about inputs, earlier ones first. With `again`, each is put to the model, whatever it has said.

        With `by_row`, equal copies of two rows are two questions, as they must be to count as two observations.
        """
        if self.suspect is None or not len(inputs):
            return np.full(len(inputs), UNASKED)
        places = np.full(len(inputs), UNASKED, dtype=np.int32)
        if again:
            new = np.arange(len(inputs))[: self.left]
            places[new] = self._count + new
        else:
            parts, taken = [], 0
            for part in slices(len(inputs)):
                codes, keys = distinct_keys(self._fingerprints.of(inputs.take(part), by_row))
                found, fresh = self._asked.enter(keys, self._count + taken, self.left and self.left - taken)
                places[part], taken = found[codes], taken + len(fresh)
                parts.append((part.start + firsts(codes)[fresh]).astype(np.int32))
            new = np.concatenate(parts)
        if len(new):
            self._query(self.suspect, inputs, new)
        return places

    def _query(self, suspect: Suspect, inputs: Copies, chosen: Ints) -> None:
        done, size = 0, min(_FIRST_BATCH, suspect.batch_size)
        while done < len(chosen):
            self.progress("Asking the model", done, len(chosen))
            batch = chosen[done : done + size]
            self._replies.append(_compact(suspect.answer(inputs.take(batch).frame(self.features, self.table.frame))))
            # Batches start small, so that a slow model shows progress and a broken one fails early.
            done, size = done + len(batch), min(4 * size, suspect.batch_size)
        self.progress("Asking the model", done, done)
        self.queries += done
        self._count += done
        self._answers = None


def _compact(answers: pa.Array) -> pa.Array:
    """Halve lists of ids, which are most of what an audit of a recommender holds."""
    if v.kind(answers) == "list" and not v.is_coded(answers) and answers.type.value_type == pa.int64():
        with suppress(pa.ArrowInvalid):
            return v.relist(v.elements(answers)[0], answers.flatten().cast(pa.int32()), v.unknown(answers))
    return answers


def _join(parts: Sequence[Vector], error: type[VoirdireError], place: Place, who: str) -> Vector:
    if len(parts) <= 1:
        return parts[0] if parts else pa.nulls(0)
    # A part with no answer at all has whatever type its source made up.
    parts = [pa.nulls(len(part)) if v.unknown(part).all() else v.plain(part) for part in parts]
    if any(v.kind(part) == "record" and part.type.get_field_index("output") >= 0 for part in parts):
        parts = [
            p if v.kind(p) == "record" else pa.StructArray.from_arrays([p], ["output"], mask=p.is_null()) for p in parts
        ]
    try:
        joined = pa.concat_tables([pa.table({"answer": part}) for part in parts], promote_options="permissive")
    except pa.ArrowException:
        kinds = " and ".join(sorted({str(part.type) for part in parts} - {"null"}))
        raise error(place.error("model-answers", f"{who} give answers of different kinds: {kinds}")) from None
    return joined["answer"].combine_chunks()
