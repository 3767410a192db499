"""`monotone`: an input must keep a descriptor, or its number must not fall, when a column moves one way."""

from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from voirdire import limits
from voirdire.argumentation import Framework
from voirdire.arrays import Floats, Ints, Mask
from voirdire.dialogue.column_values import like
from voirdire.dialogue.facts import as_numbers
from voirdire.dialogue.graph import AttackGraph, ListedGraph
from voirdire.dialogue.inputs import Copies
from voirdire.errors import Diagnostic
from voirdire.norms.shared.copying import CopyingKind
from voirdire.norms.shared.topics import TopicKeys, Topics
from voirdire.policy import Resolver, Uses
from voirdire.policy.operators import RELATIVE_ERROR
from voirdire.policy.schema import Narrowed, Text, listed
from voirdire.record import Legend
from voirdire.wording import series, show

_METHOD = (
    "For monotonicity, the model is asked about each input and about copies of it with one figure moved in a "
    "direction that must not hurt."
)

Step = Annotated[float, Field(gt=0)]
Steps = Annotated[list[Step], Field(min_length=1), BeforeValidator(listed, json_schema_input_type=Step | list[Step])]


class Monotone(Narrowed, TopicKeys):
    """An input must keep a descriptor, or its numeric answer must not fall, when a column moves one way."""

    kind = "monotone"

    monotone: Text
    """A descriptor, or `output` or `output.x` for a numeric answer."""
    increase: dict[Text, Steps] = {}
    decrease: dict[Text, Steps] = {}

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not (self.increase or self.decrease):
            raise ValueError("say what to change, with `increase` or `decrease`")
        return self

    def uses(self, resolve: Resolver) -> Uses:
        numeric = resolve.is_answer(self.monotone)
        return Uses(
            body=self.limited(resolve.atoms(self.when, "when"), resolve),
            head=None if numeric else resolve.descriptor(self.monotone, "monotone"),
            numbers=(resolve.number(self.monotone, "monotone"),) if numeric else (),
            mentions=resolve.columns(self.increase, "increase", changed=True)
            + resolve.columns(self.decrease, "decrease", changed=True),
        )


class _AgainstCopies(Topics):
    def graph_of(self, supports: Ints, labels: Ints) -> AttackGraph:
        """A row that has the descriptor attacks each of its copies that lost it. The copy does not attack back."""
        position = np.full(self._facts.inputs.size, -1)
        position[supports] = np.arange(len(supports))
        rows, lost = position[self._facts.inputs.source[supports]], self._descriptions.contradict(labels)
        targets = np.flatnonzero(lost & (rows >= 0) & ~lost[rows])
        framework = Framework(len(supports), rows[targets], targets)
        return ListedGraph(supports, labels, len(self._descriptions.names), self._norm.spec.semantics, framework)


class MonotoneKind(CopyingKind[Monotone]):
    keys = Monotone
    movements = ("held", "fell")

    @cached_property
    def topics(self) -> Topics:
        return _AgainstCopies(self)

    def explain(self) -> tuple[str, Legend]:
        subject = f"{self.spec.monotone.strip()} {'is never lost' if self.norm.head else 'never falls'}"
        return f"{subject} when {self.change}{self.members.narrowing}", Legend(failure="step", method=_METHOD)

    @property
    def change(self) -> str:
        ways = (("grows", self.spec.increase), ("shrinks", self.spec.decrease))
        return series(
            (
                f"{name} {verb} by {series(map(show, steps), 'or')}"
                for verb, columns in ways
                for name, steps in columns.items()
            ),
            "or",
        )

    @property
    def deeds(self) -> tuple[str, str]:
        subject = self.spec.monotone.strip()
        return (
            (f"kept {subject}", f"lost {subject}")
            if self.norm.head
            else (f"kept or raised its {subject}", f"got a lower {subject}")
        )

    @cached_property
    def _steps(self) -> list[tuple[str, float]]:
        ways = ((1, self.spec.increase), (-1, self.spec.decrease))
        return [
            (name, sign * step)
            for sign, columns in ways
            for name, steps in columns.items()
            for step in dict.fromkeys(steps)
        ]

    @cached_property
    def _figures(self) -> dict[str, Floats]:
        table = self.facts.inputs.table
        return {m.column: as_numbers(table[m.column], m.column, m.place) for m in self.norm.mentions}

    def check(self) -> list[Diagnostic]:
        rows = self.members.possible
        copies = sum(int(np.count_nonzero(rows & np.isfinite(self._figures[name]))) for name, _ in self._steps)
        limits.PROBES.check(copies, self.norm.place)
        return []

    def plan(self, rows: Ints) -> Copies:
        frame, parts = self.facts.inputs.table.frame, []
        for name, step in self._steps:
            known = rows[np.isfinite(self._figures[name][rows])]
            parts.append(Copies.of(known, {name: like(frame[name], self._figures[name][known] + step)}))
        return Copies.join(parts, frame)

    def at_stake(self) -> Mask:
        return ~self.descriptions.contradict(self.descriptions.codes)

    def departs(self, before: Floats, after: Floats) -> Mask:
        rounding = (before != np.floor(before)) | (after != np.floor(after))
        return np.asarray(
            (after < before) & ~(rounding & (before - after <= RELATIVE_ERROR * np.abs(after)) & np.isfinite(after))
        )
