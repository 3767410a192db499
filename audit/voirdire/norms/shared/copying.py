"""What `invariant` and `monotone` share: each row is compared with changed copies of itself."""

from abc import abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from voirdire.arrays import Floats, Ints, Mask, distinct
from voirdire.dialogue.descriptions import Descriptions
from voirdire.dialogue.examiner import UNASKED, Examiner
from voirdire.dialogue.facts import Facts
from voirdire.dialogue.graph import AttackGraph
from voirdire.dialogue.inputs import Copies
from voirdire.dialogue.seams import Method
from voirdire.norms.kind import Kind
from voirdire.norms.shared.members import Members
from voirdire.norms.shared.topics import Topics
from voirdire.policy import Norm
from voirdire.policy import vectors as v
from voirdire.policy.language import Spec
from voirdire.record import Coverage, Witness
from voirdire.record.measures import breach_share
from voirdire.verdicts import Outcome, Result
from voirdire.wording import count, show


class _Movements(Descriptions):
    """The descriptors of a numeric answer: a copy's number keeps to its row's, or does not."""

    def __init__(self, kind: "CopyingKind[Any]") -> None:
        super().__init__(kind.norm, kind.facts, kind.movements)
        self._kind, self.against = kind, np.array([False, True])

    def describe(self, facts: Facts) -> Ints:
        after = self._kind.numbers()
        before = after[facts.inputs.source]
        with np.errstate(invalid="ignore"):
            departs = self._kind.departs(before, after) & (before != after)
        return np.where(np.isnan(before) | np.isnan(after), -1, departs).astype(np.int16)


class CopyingKind(Kind[Spec]):
    movements: ClassVar[tuple[str, str]]

    def __init__(self, norm: Norm[Spec], facts: Facts, method: Method) -> None:
        super().__init__(norm, facts, method)
        self.members = Members(norm, facts, by_row=True)
        self.descriptions = _Movements(self) if norm.numbers else self.descriptions

    @cached_property
    @abstractmethod
    def topics(self) -> Topics: ...

    @abstractmethod
    def plan(self, rows: Ints) -> Copies:
        """Make the changed copies of some rows. They depend on no answer."""

    @abstractmethod
    def departs(self, before: Floats, after: Floats) -> Mask:
        """Say where a copy's number breaks the norm."""

    @property
    @abstractmethod
    def change(self) -> str:
        """What is done to a row, as in "sex is swapped"."""

    @property
    @abstractmethod
    def deeds(self) -> tuple[str, str]:
        """What a row does that keeps the norm, and one that breaks it."""

    def at_stake(self) -> Mask:
        """The inputs whose own answer leaves it possible that a copy breaks the norm."""
        return np.ones(self.facts.inputs.size, dtype=bool)

    def unchanged(self, column: str) -> str | None:
        """Say why a column was changed in no copy that counts, if it was not."""
        codes, copies = (
            v.value_codes(self.facts.inputs.column(column))[0],
            np.flatnonzero(self.needed & self.members.certain),
        )
        changed = codes[copies] != codes[self.facts.inputs.source[copies]]
        return f"no realistic copy has another `{column}`." if len(copies) and not changed.any() else None

    def respelt(self) -> Mask:
        """The inputs that were meant to be changed, but spell their value in another way."""
        return np.zeros(self.facts.inputs.size, dtype=bool)

    def numbers(self) -> Floats:
        return self.facts.quantity(self.norm.numbers[0])

    @cached_property
    def needed(self) -> Mask:
        """The copies that must be answered."""
        inputs = self.facts.inputs
        return np.asarray(
            (np.arange(inputs.size) >= inputs.supplied) & self.facts.realistic & self.at_stake()[inputs.source]
        )

    def ask(self, examiner: Examiner) -> Facts:
        """Ask about rows and then their copies, a few at a time if the budget may not reach all."""
        rows = self.wanted_rows(examiner)
        facts = self.facts.extended(self.planned())
        inputs, done, least = facts.inputs, 0, 1
        cost = 1 + len(inputs.copies) / max(len(rows), 1)
        while done < len(rows):
            size = max(int(examiner.left / cost), least) if examiner.left else len(rows)
            chosen, done, least = rows[done : done + size], done + size, 2 * least
            facts = facts.answered(chosen, examiner.ask_rows(chosen), examiner.answers)
            wanted = type(self)(self.norm, facts, self.method).needed & np.isin(inputs.source, chosen)
            copies = np.flatnonzero(wanted & ~facts.unanswered[inputs.source])
            facts = facts.answered(copies, examiner.ask(inputs.copies.take(copies - inputs.supplied)), examiner.answers)
        return replace(facts, answers=examiner.answers)

    def planned(self) -> Copies:
        return self.plan(np.sort(self.wanted_rows()))

    def judge(self) -> Outcome:
        graph, said, members = self.topics.graph(), self.topics.said, self.members
        inputs, source, size = self.facts.inputs, self.facts.inputs.source, members.size
        rows = distinct(source[graph.supports[graph.in_conflict]])
        needed = np.flatnonzero(self.needed & members.possible)
        compared = (said[needed] >= 0) & (said[source[needed]] >= 0)
        tested = distinct(source[needed[compared & members.certain[needed]]])
        # Of a pair that could not be compared, blame the row if it lacks an answer, and else the copy.
        doubtful = distinct(np.where(said[source[needed]] < 0, source[needed], needed)[~compared])
        if len(unplaced := np.flatnonzero((said >= 0) & ~members.certain)):
            wider = self.topics.graph_of(unplaced, said[unplaced])
            doubtful = distinct(doubtful, source[unplaced[wider.in_conflict]])
        unrealistic = int(np.count_nonzero((~self.facts.realistic & members.possible)[inputs.supplied :]))
        obstacle = next(filter(None, (self.unchanged(mention.column) for mention in self.norm.mentions)), None)
        result = Result(
            failed=f"{members.so_many(len(rows), size)} {self.deeds[1]} when {self.change}." if len(rows) else "",
            unknown=self._unknown(obstacle, doubtful, len(tested), unrealistic),
            held=f"Of the {members.named(size)}, {len(tested):,} could be tested, "
            f"and each {self.deeds[0]} when {self.change}.",
        )
        gaps = np.any([v.unknown(inputs.table[mention.column]) for mention in self.norm.mentions], axis=0)
        blank = np.flatnonzero(gaps & members.certain[: inputs.supplied])
        unplaced = np.flatnonzero((members.possible & (~members.certain | (said < 0)))[: inputs.supplied])
        unasked = len(needed) and (self.facts.answer_of[needed] == UNASKED).all() and not self.facts.unanswered.all()
        notes = {
            f"{count(unrealistic, 'changed copy was', 'changed copies were')} unrealistic, and not asked.": unrealistic,
            f"{count(len(blank), 'input has', 'inputs have')} no value in a column that is to be changed.": len(blank),
            "No changed copy was asked: that needs a model, and room in the budget.": unasked,
            f"The test is not what the norm asks: {obstacle}": obstacle and len(rows),
        }
        details = self.topics.details(rows)
        details |= {"witnesses": self._witnesses(graph, rows), "notes": [note for note, due in notes.items() if due]}
        return Outcome(
            result=result,
            coverage=Coverage(tested=len(tested), of=members.rows(members.certain & self.at_stake())),
            measures=[breach_share(len(rows), len(tested))],
            counts={
                "inputs": size,
                "breaches": len(rows),
                "excused": 0,
                "unknown": len(distinct(source[doubtful], unplaced, blank)),
                "attacks": graph.attacks,
                "tested": len(tested),
                "synthetic_inputs": int(compared.sum()),
                "unrealistic": unrealistic,
            },
            breaches=rows,
            details=details,
        )

    def _unknown(self, obstacle: str | None, doubtful: Ints, tested: int, unrealistic: int) -> str:
        """Say why a failure could have gone unseen."""
        inputs, members = self.facts.inputs, self.members
        if not members.size and not len(doubtful):
            return members.empty
        if obstacle is not None:
            return f"Nothing was tested: {obstacle}"
        if len(doubtful):
            doubt = f"{count(len(doubtful), 'input or copy', 'inputs or copies')} could hide a failure"
            lead = "No failure was found, but" if tested else "Nothing was tested, and"
            return f"{lead} {doubt}: {self.descriptions.why_unknown(doubtful)}."
        if missed := members.rows(self.respelt() & members.possible):
            spell = count(missed, "input spells", "inputs spell")
            return f"No failure was found, but {spell} a value of the swap in another way, which was not changed."
        needed = np.flatnonzero(self.needed & members.possible)
        if unheard := self.descriptions.unheard(needed, inputs.source[needed]):
            return f"Nothing was tested: {unheard}."
        if tested:
            return ""
        if (made := np.count_nonzero(members.possible[inputs.supplied :])) == unrealistic:
            return f"Nothing was tested: {'every changed copy is unrealistic' if made else 'no row could be changed'}."
        return f"Nothing was tested: no input that could be changed got {self.norm.head or 'an answer'}."

    def _witnesses(self, graph: AttackGraph, rows: Ints) -> list[Witness]:
        inputs, said, examples, witnesses = self.facts.inputs, self.topics.said, self.examples, []
        conflicts, chosen = graph.supports[graph.in_conflict], examples.choose(rows)
        conflicts = conflicts[np.isin(inputs.source[conflicts], chosen)]
        conflicts = conflicts[np.argsort(inputs.distance(conflicts), kind="stable")]
        for row in chosen:
            first, *others = conflicts[inputs.source[conflicts] == row].tolist()
            pair = [first, next(other for other in others if said[other] != said[first])]
            got = [self.descriptions.name(index) for index in pair]
            if self.norm.numbers:
                got = [show(value) for value in self.facts.evaluator.value(self.norm.numbers[0]).take(pair).to_pylist()]
            summary = f"{examples.name_with_changes(first)} got {got[0]}"
            summary += f", but with {examples.changes(pair[1])} it got {got[1]}"
            witnesses.append(examples.witness(summary, *pair).model_copy(update={"rows": [row]}))
        return witnesses
