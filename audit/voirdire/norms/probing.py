"""What `invariant` and `monotone` share: each row is compared with changed copies of itself."""

from abc import abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from voirdire.arrays import Floats, Ints, Mask, distinct
from voirdire.dialogue.examiner import UNASKED, Examiner
from voirdire.dialogue.facts import Facts
from voirdire.dialogue.graph import AttackGraph
from voirdire.dialogue.inputs import Copies
from voirdire.norms.hearing import Hearing, Judgment
from voirdire.policy import Literal
from voirdire.policy import vectors as v
from voirdire.policy.evaluation import FALSE, TRUE, Truth
from voirdire.policy.language import Spec
from voirdire.record import Verdict, Witness
from voirdire.wording import count, show


class ProbingHearing(Hearing[Spec]):
    outcomes: ClassVar[tuple[str, str]]
    """The descriptors of a numeric answer: a copy's number keeps to its row's, or does not."""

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
    def outcome(self) -> tuple[str, str]:
        """What a row does that keeps the norm, and one that breaks it."""

    def at_stake(self) -> Mask:
        """The inputs whose own answer leaves it possible that a copy breaks the norm."""
        return np.ones(self.facts.inputs.size, dtype=bool)

    def obstacle(self) -> str | None:
        """Say why the copies do not test the norm, whatever the answers."""
        return None

    def respelt(self) -> Mask:
        """The inputs that were meant to be changed, but spell their value in another way."""
        return np.zeros(self.facts.inputs.size, dtype=bool)

    def numbers(self) -> Floats:
        assert self.norm.quantity is not None
        return self.facts.quantity(self.norm.quantity)

    @cached_property
    def descriptors(self) -> tuple[str, ...]:
        return self.outcomes if self.norm.group is None else tuple(self.facts.policy.groups[self.norm.group])

    @cached_property
    def conclusions(self) -> Ints:
        if self.norm.group is not None:
            return self.facts.described(self.norm.group)
        after = self.numbers()
        before = after[self.facts.inputs.source]
        with np.errstate(invalid="ignore"):
            departs = self.departs(before, after) & (before != after)
        return np.where(np.isnan(before) | np.isnan(after), -1, departs).astype(np.int16)

    def truth(self, terms: tuple[Literal, ...]) -> Truth:
        """A copy is in the topics of its row, whatever was changed."""
        if terms not in self._truths:
            self._truths[terms] = self.facts.all_of(terms)[self.facts.inputs.source]
        return self._truths[terms]

    @cached_property
    def needed(self) -> Mask:
        """The copies that must be answered."""
        inputs = self.facts.inputs
        return np.asarray(
            (np.arange(inputs.size) >= inputs.supplied) & self.facts.realistic & self.at_stake()[inputs.source]
        )

    def ask(self, examiner: Examiner) -> Facts:
        """Ask about rows and then their copies, a few at a time if the budget may not reach all."""
        rows = np.concatenate([examiner.in_turn(part) for part in self.wanted_rows()])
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
        return self.plan(np.sort(np.concatenate(self.wanted_rows())))

    def judge(self) -> Judgment:
        graph, inputs, said = self.graph(self.class_topic), self.facts.inputs, self.said
        truth, source = self.truth(self.norm.body), inputs.source
        rows = distinct(source[graph.supports[graph.in_conflict]])
        needed = np.flatnonzero(self.needed & (truth != FALSE))
        compared = (said[needed] >= 0) & (said[source[needed]] >= 0)
        tested = distinct(source[needed[compared & (truth[needed] == TRUE)]])
        # Of a pair that could not be compared, blame the row if it lacks an answer, and else the copy.
        doubtful = distinct(np.where(said[source[needed]] < 0, source[needed], needed)[~compared])
        if len(unplaced := np.flatnonzero((said >= 0) & (truth != TRUE))):
            wider = self.graph_of(unplaced, said[unplaced])
            doubtful = distinct(doubtful, source[unplaced[wider.in_conflict]])
        size = int(np.count_nonzero(truth[: inputs.supplied] == TRUE))
        made = np.count_nonzero(truth[inputs.supplied :] != FALSE)
        unrealistic = int(np.count_nonzero((~self.facts.realistic & (truth != FALSE))[inputs.supplied :]))
        doubt = count(len(doubtful), "input or copy", "inputs or copies")
        doubt += f" could hide a failure: {self.why_unknown(doubtful)}"
        verdict: Verdict = "undecided"
        obstacle, missed = (
            self.obstacle(),
            int(np.count_nonzero((self.respelt() & (truth != FALSE))[: inputs.supplied])),
        )
        if len(rows):
            verdict, summary = "violated", f"{self.so_many(len(rows), size)} {self.outcome[1]} when {self.change}."
        elif not size and not len(doubtful):
            summary = self.empty_class
        elif obstacle is not None:
            summary = f"Nothing was tested: {obstacle}"
        elif len(doubtful):
            summary = f"No failure was found, but {doubt}." if len(tested) else f"Nothing was tested, and {doubt}."
        elif missed:
            summary = f"No failure was found, but {count(missed, 'input spells', 'inputs spell')} a value of the swap "
            summary += "in another way, which was not changed."
        elif unheard := self.unheard(needed, source[needed]):
            summary = f"Nothing was tested: {unheard}."
        elif len(tested):
            verdict = "upheld"
            summary = f"Of the {self.the_class(size)}, {len(tested):,} could be tested"
            summary += f", and each {self.outcome[0]} when {self.change}."
        elif made == unrealistic:
            summary = (
                f"Nothing was tested: {'every changed copy is unrealistic' if made else 'no row could be changed'}."
            )
        else:
            summary = f"Nothing was tested: no input that could be changed got {self.norm.head or 'an answer'}."
        unknown = distinct(
            source[doubtful], np.flatnonzero(((truth != FALSE) & ((truth != TRUE) | (said < 0)))[: inputs.supplied])
        )
        notes = (
            [f"{count(unrealistic, 'changed copy was', 'changed copies were')} unrealistic, and not asked."]
            if unrealistic
            else []
        )
        gaps = np.any([v.unknown(inputs.table[mention.column]) for mention in self.norm.mentions], axis=0)
        if len(blank := np.flatnonzero(gaps & (truth[: inputs.supplied] == TRUE))):
            unknown = distinct(unknown, blank)
            notes.append(f"{count(len(blank), 'input has', 'inputs have')} no value in a column that is to be changed.")
        if len(needed) and (self.facts.answer_of[needed] == UNASKED).all() and not self.facts.unanswered.all():
            notes.append("No changed copy was asked: that needs a model, and room in the budget.")
        if obstacle is not None and verdict == "violated":
            notes.append(f"The test is not what the norm asks: {obstacle}")
        counts = {
            "inputs": size,
            "breaches": len(rows),
            "excused": 0,
            "unknown": len(unknown),
            "attacks": graph.attacks,
            "tested": len(tested),
            "synthetic_inputs": int(compared.sum()),
            "unrealistic": unrealistic,
        }
        complete = verdict != "undecided" and not len(doubtful) and obstacle is None and not missed
        return self.conclude(
            verdict,
            summary,
            rows,
            complete=complete,
            counts=counts,
            witnesses=self._witnesses(graph, rows),
            notes=notes,
        )

    def _witnesses(self, graph: AttackGraph, rows: Ints) -> list[Witness]:
        inputs, said, witnesses = self.facts.inputs, self.said, []
        conflicts = graph.supports[graph.in_conflict]
        chosen = self.exhibits.choose(rows)
        conflicts = conflicts[np.isin(inputs.source[conflicts], chosen)]
        conflicts = conflicts[np.argsort(inputs.distance(conflicts), kind="stable")]
        for row in chosen:
            first, *others = conflicts[inputs.source[conflicts] == row].tolist()
            second = next(other for other in others if said[other] != said[first])
            cases = [self.exhibits.case(index) for index in (first, second)]
            got = [case.descriptor for case in cases]
            if self.norm.quantity is not None:
                values = self.facts.evaluator.value(self.norm.quantity).take([first, second]).to_pylist()
                got = [show(value) for value in values]
            own = f"{cases[0].name} with {self.exhibits.changes(first)}" if cases[0].changed else cases[0].name
            summary = f"{own} got {got[0]}, but with {self.exhibits.changes(second)} it got {got[1]}"
            witnesses.append(Witness(rows=[row], origin="synthetic", summary=summary, cases=cases))
        return witnesses
