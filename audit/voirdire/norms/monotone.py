"""`monotone`: an input must keep a descriptor, or its number must not fall, when a column moves one way."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from voirdire import limits
from voirdire.argumentation import Framework
from voirdire.arrays import RELATIVE_ERROR, Floats, Ints, Mask
from voirdire.dialogue.examiner import Examiner
from voirdire.dialogue.facts import Facts, as_numbers
from voirdire.dialogue.graph import AttackGraph, ListedGraph
from voirdire.dialogue.inputs import Copies, Origin
from voirdire.errors import Diagnostic
from voirdire.norms.doubts.narrow_steps import neighbours, sweep
from voirdire.norms.doubts.noise import Retrial
from voirdire.norms.proving.keys import Provable
from voirdire.norms.shared.copying import CopyingKind
from voirdire.norms.shared.topics import TopicKeys, Topics
from voirdire.policy import Resolver, Uses
from voirdire.policy.cell_types import like
from voirdire.policy.evaluation import FALSE
from voirdire.policy.schema import Crossing, Narrowed, Text, listed
from voirdire.record import Legend
from voirdire.verdicts import Outcome, Reservation
from voirdire.wording import count, series, show

if TYPE_CHECKING:
    from voirdire.proofs.claims import Claim

_METHOD = (
    "For monotonicity, the model is asked about each input and about copies of it with one figure moved in a "
    "direction that must not hurt."
)

Step = Annotated[float, Field(gt=0)]
Steps = Annotated[list[Step], Field(min_length=1), BeforeValidator(listed, json_schema_input_type=Step | list[Step])]
_MOST_VALUES = 100


Moves = Annotated[
    Annotated[Crossing, Tag("<crossing>")] | Annotated[Steps, Tag("<steps>")],
    Discriminator(lambda value: "<crossing>" if isinstance(value, dict | Crossing) else "<steps>"),
]


class Monotone(Provable, Narrowed, TopicKeys):
    """An input must keep a descriptor, or its numeric answer must not fall, when a column moves one way."""

    kind = "monotone"

    monotone: Text
    """A descriptor, or `output` or `output.x` for a numeric answer."""
    increase: dict[Text, Moves] = {}
    decrease: dict[Text, Moves] = {}

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not (self.increase or self.decrease):
            raise ValueError("say what to change, with `increase` or `decrease`")
        return self

    @property
    def moves(self) -> list[tuple[str, bool, Crossing | list[float]]]:
        """Each column, whether it rises, and how."""
        ways = ((True, self.increase), (False, self.decrease))
        return [(name, rising, how) for rising, columns in ways for name, how in columns.items()]

    @property
    def crossings(self) -> list[tuple[str, bool, float]]:
        return [(name, rising, how.cross) for name, rising, how in self.moves if isinstance(how, Crossing)]

    def uses(self, resolve: Resolver) -> Uses:
        numeric, crossed = resolve.is_answer(self.monotone), {name for name, _, _ in self.crossings}
        if crossed and self.prove:
            message = "a proof covers every move of a column, and `cross` asks about only some"
            resolve.refuse(resolve.place("prove"), "invalid-value", message, "keep one of the two")
        mentions = resolve.columns(self.increase, "increase", changed=True)
        mentions += resolve.columns(self.decrease, "decrease", changed=True)
        return Uses(
            body=self.limited(resolve.atoms(self.when, "when"), resolve),
            head=None if numeric else resolve.descriptor(self.monotone, "monotone"),
            numbers=(resolve.number(self.monotone, "monotone"),) if numeric else (),
            mentions=tuple(replace(each, computed=each.column in crossed) for each in mentions),
            proves=self.prove,
        )


def _in_words(how: Crossing | list[float], *, rising: bool) -> str:
    verb = "grows" if rising else "shrinks"
    if isinstance(how, list):
        return f"{verb} by {series(map(show, how), 'or')}"
    sides = f"under {show(how.cross)}", f"{show(how.cross)} or over"
    return f"{verb} from {' to '.join(sides if rising else sides[::-1])}"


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
        moves = (f"{name} {'grows' if rising else 'shrinks'}" for name, rising in self._ways)
        change = f"{series(moves, 'or')} by any amount" if self.spec.prove else self.change
        return f"{subject} when {change}{self.members.narrowing}", Legend(failure="step", method=_METHOD)

    def claim(self) -> "Claim":
        from voirdire.proofs.claims import Change, Claim

        return Claim(
            body=self.norm.body,
            group=self.norm.group,
            against=self.descriptions.against.tolist(),
            number=next(iter(self.norm.numbers), None),
            changes=[Change(free=[name], rising=rising) for name, rising in self._ways],
            one_way=True,
        )

    @property
    def proved(self) -> str:
        return f": {self.explain()[0]}"

    @property
    def change(self) -> str:
        return series((f"{name} {_in_words(how, rising=rising)}" for name, rising, how in self.spec.moves), "or")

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
        return [
            (name, step if rising else -step)
            for name, rising, how in self.spec.moves
            if isinstance(how, list)
            for step in dict.fromkeys(how)
        ]

    @cached_property
    def _crossings(self) -> list[tuple[str, Mask, Floats]]:
        """For each threshold: its column, the rows that can cross it, and the values that they go to."""
        found = []
        for name, rising, threshold in self.spec.crossings:
            figures = self._figures[name]
            above, below = (np.isfinite(figures) & side for side in (figures >= threshold, figures < threshold))
            values = np.unique(np.append(figures[above], threshold) if rising else figures[below])
            spread = np.linspace(0, len(values) - 1, min(len(values), _MOST_VALUES)).round().astype(np.int64)
            found.append((name, below if rising else above, values[spread]))
        return found

    @cached_property
    def _figures(self) -> dict[str, Floats]:
        table = self.facts.clear.table
        return {m.column: as_numbers(table[m.column], m.column, m.place) for m in self.norm.mentions}

    def check(self) -> list[Diagnostic]:
        rows = self.members.possible
        copies = sum(int(np.count_nonzero(rows & np.isfinite(self._figures[name]))) for name, _ in self._steps)
        copies += sum(int(np.count_nonzero(rows & movable)) * len(values) for _, movable, values in self._crossings)
        limits.PROBES.check(copies, self.norm.place)
        return []

    def plan(self, rows: Ints) -> Copies:
        frame, parts = self.facts.inputs.table.frame, []
        for name, step in self._steps:
            known = rows[np.isfinite(self._figures[name][rows])]
            parts.append(Copies.of(known, {name: like(frame[name], self._figures[name][known] + step)}))
        for name, movable, values in self._crossings:
            moved = rows[movable[rows]]
            parts.append(Copies.of(moved.repeat(len(values)), {name: like(frame[name], np.tile(values, len(moved)))}))
        return Copies.join(parts, frame)

    def planned(self) -> Copies:
        parts, frame = [super().planned()], self.facts.inputs.table.frame
        rows = np.flatnonzero(self.members.possible[: len(frame)])
        for name, rising in self._ways if self.method.judged_by > 1 and self.method.features else ():
            source, values = sweep(rows, self._figures[name], rising=rising)
            parts.append(Copies.of(source, {name: like(frame[name], values)}, Origin.SWEEP))
        return Copies.join(parts, frame)

    @property
    def _ways(self) -> list[tuple[str, bool]]:
        return list(dict.fromkeys((name, step > 0) for name, step in self._steps))

    @cached_property
    def _swept(self) -> Ints:
        """The points of the sweeps that the norm is about: each is realistic, and by its own cells in the class."""
        inside = self.facts.all_of(self.norm.body) != FALSE
        return np.flatnonzero((self.facts.inputs.origin == Origin.SWEEP) & self.facts.realistic & inside)

    @cached_property
    def _falls(self) -> Retrial:
        points = self._swept[~np.isnan(self.readings[self._swept])]
        before, after = neighbours(points, np.flatnonzero(self.facts.inputs.origin == Origin.SWEEP))
        fell = self.departs(self.readings[before], self.readings[after])
        return Retrial(self, before[fell], after[fell])

    def follow_up(self, examiner: Examiner) -> Facts:
        kind = self.on(super().follow_up(examiner))
        if len(kind.flips.after) and not kind.flips.explained:
            return kind.facts
        places = examiner.ask(kind.facts.inputs.as_copies(kind._swept))
        return self.on(kind.facts.answered(kind._swept, places, examiner.answers))._falls.hold(examiner)

    def doubts(self, outcome: Outcome) -> Iterator[Reservation]:
        yield from super().doubts(outcome)
        for (name, rising, threshold), (_, _, values) in zip(self.spec.crossings, self._crossings, strict=True):
            if rising and len(values) == 1 and outcome.result.verdict == "upheld":
                cause = f"no row's `{name}` is over {show(threshold)}, so no higher value was tried"
                yield Reservation("narrow-steps", cause, "add rows that have the higher values", of_rows=True)
        inputs, falls = self.facts.inputs, self._falls
        if len(falls.after) and not falls.explained:
            pair = int(falls.firmness.argmax())
            ends = int(falls.before[pair]), int(falls.after[pair])
            name = next(name for name, _ in self._ways if inputs.cell(ends[0], name) != inputs.cell(ends[1], name))
            first, second = (f"{self.got(end)} at {show(inputs.cell(end, name))}" for end in ends)
            row = self.examples.name(int(inputs.source[ends[0]]))
            cause = f"the steps miss a fall within the range of `{name}`: {row} gets {first}, and {second}"
            yield Reservation("narrow-steps", cause, "list a larger step too", of_rows=True)
        elif (silent := int(np.isnan(self.readings[self._swept]).sum())) and outcome.result.verdict == "upheld":
            cause = f"{count(silent, 'question')} on the whole range got no answer, so the steps may miss a fall"
            remedy = "raise the budget of queries, or rule out such inputs under `realistic`"
            yield Reservation("narrow-steps", cause, remedy, of_rows=True)

    @cached_property
    def readings(self) -> Floats:
        codes = self.descriptions.codes
        return self.numbers() if self.norm.numbers else np.where(codes < 0, np.nan, self.at_stake())

    def at_stake(self) -> Mask:
        return ~self.descriptions.contradict(self.descriptions.codes)

    def departs(self, before: Floats, after: Floats) -> Mask:
        rounding = (before != np.floor(before)) | (after != np.floor(after))
        return np.asarray(
            (after < before) & ~(rounding & (before - after <= RELATIVE_ERROR * np.abs(after)) & np.isfinite(after))
        )
