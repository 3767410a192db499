"""`monotone`: an input must keep a descriptor, or its number must not fall, when a column moves one way."""

from functools import cached_property

import numpy as np

from voirdire import limits
from voirdire.argumentation import Framework
from voirdire.arrays import Floats, Ints, Mask
from voirdire.dialogue.facts import as_numbers
from voirdire.dialogue.graph import AttackGraph, ListedGraph
from voirdire.dialogue.inputs import Copies
from voirdire.errors import Diagnostic
from voirdire.norms.palette import like
from voirdire.norms.probing import ProbingHearing
from voirdire.policy import vectors as v
from voirdire.policy.evaluation import FALSE, TRUE
from voirdire.policy.operators import RELATIVE_ERROR
from voirdire.policy.schema import Monotone
from voirdire.wording import series, show


class MonotoneHearing(ProbingHearing[Monotone]):
    outcomes = ("held", "fell")

    @property
    def statement(self) -> str:
        subject = self.spec.monotone.strip()
        return f"{subject} {'is never lost' if self.norm.head else 'never falls'} when {self.change}{self.narrowing}"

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
    def outcome(self) -> tuple[str, str]:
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
        rows = self.truth(self.norm.body) != FALSE
        copies = sum(int(np.count_nonzero(rows & np.isfinite(self._figures[name]))) for name, _ in self._steps)
        limits.PROBES.check(copies, self.norm.place)
        return super().check()

    def plan(self, rows: Ints) -> Copies:
        frame, parts = self.facts.inputs.table.frame, []
        for name, step in self._steps:
            known = rows[np.isfinite(self._figures[name][rows])]
            parts.append(Copies.of(known, {name: like(frame[name], self._figures[name][known] + step)}))
        return Copies.join(parts, frame)

    @cached_property
    def _lost(self) -> Mask:
        """For each descriptor, whether it is on the wrong side."""
        return self.against_head if self.norm.head else np.array([False, True])

    def at_stake(self) -> Mask:
        return ~np.append(self._lost, False)[self.conclusions]

    def obstacle(self) -> str | None:
        inputs = self.facts.inputs
        copies = np.flatnonzero(self.needed & (self.truth(self.norm.body) == TRUE))
        for name in dict.fromkeys(name for name, _ in self._steps) if len(copies) else ():
            codes = v.value_codes(inputs.column(name))[0]
            if not (codes[copies] != codes[inputs.source[copies]]).any():
                return f"no realistic copy has another `{name}`."
        return None

    def departs(self, before: Floats, after: Floats) -> Mask:
        rounding = (before != np.floor(before)) | (after != np.floor(after))
        return np.asarray(
            (after < before) & ~(rounding & (before - after <= RELATIVE_ERROR * np.abs(after)) & np.isfinite(after))
        )

    def graph_of(self, supports: Ints, labels: Ints) -> AttackGraph:
        """A row that has the descriptor attacks each of its copies that lost it. The copy does not attack back."""
        inputs = self.facts.inputs
        position = np.full(inputs.size, -1)
        position[supports] = np.arange(len(supports))
        rows, lost = position[inputs.source[supports]], self._lost[labels]
        targets = np.flatnonzero(lost & (rows >= 0) & ~lost[rows])
        framework = Framework(len(supports), rows[targets], targets)
        return ListedGraph(supports, labels, len(self.descriptors), self.spec.semantics, framework)
