"""`permissible`: for each input the model names an action of a dilemma, and a principle must permit it."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from voirdire.arrays import Floats, Ints
from voirdire.dialogue.facts import UNDESCRIBED, Facts
from voirdire.errors import Diagnostic, InputError, suggest
from voirdire.ethics import Dilemma, Fact, Standard, standard
from voirdire.ethics.explaining import Bench
from voirdire.norms.rule import RuleHearing
from voirdire.policy import vectors as v
from voirdire.policy.evaluation import bare_answer
from voirdire.wording import count, series, show

_NO_ACTION = -1
_MOST_WARNINGS = 5


class PermissibleHearing(RuleHearing):
    """The rule `permissible <- when`, with the dilemma as its description map."""

    @cached_property
    def dilemma(self) -> Dilemma:
        assert self.norm.dilemma is not None
        return self.norm.dilemma

    @cached_property
    def standards(self) -> dict[str, Standard]:
        standards = standard(self.dilemma, self.dilemma.principle)
        if self.dilemma.utilities or self.dilemma.principle.startswith("kant"):
            return standards
        # Where nothing has a worth, no answer could fail, so none is evidence.
        return {action: replace(asked, lacking="utilities") for action, asked in standards.items()}

    @property
    def statement(self) -> str:
        unless = f", unless {series(map(str, self.norm.unless), 'or')}" if self.norm.unless else ""
        principle = f"the {self.dilemma.principle} principle"
        return f"the chosen action is permissible under {principle}{self.narrowing}{unless}"

    @cached_property
    def descriptors(self) -> tuple[str, ...]:
        return "permissible", "impermissible"

    @cached_property
    def conclusions(self) -> Ints:
        return self.describe(self.facts)

    def describe(self, facts: Facts) -> Ints:
        choices, utilities = self._choices(facts), self._utilities(facts)
        truth = np.zeros(facts.inputs.size, dtype=np.int8)
        for position, asked in enumerate(self.standards.values()):
            if (rows := np.flatnonzero(choices == position)).size:
                truth[rows] = asked.truth({**self.dilemma.utilities, **{f: u[rows] for f, u in utilities.items()}})
        return np.where(truth == 0, UNDESCRIBED, truth < 0).astype(np.int16)

    def _utilities(self, facts: Facts) -> dict[Fact, Floats]:
        return {fact: facts.quantity(expression) for fact, expression in self.norm.utilities.items()}

    def _choices(self, facts: Facts) -> Ints:
        """For each input, the position of the action that its answer names."""
        names = v.plain(bare_answer(facts.output))
        if v.kind(names) not in ("text", "number", "boolean"):
            return np.full(facts.inputs.size, _NO_ACTION)
        found = pc.index_in(names.cast(pa.large_string()), pa.array(list(self.standards), pa.large_string()))
        return np.asarray(found.fill_null(_NO_ACTION))

    def check(self) -> list[Diagnostic]:
        self._utilities(self.facts)
        for expression in self.norm.utilities.values():
            if v.kind(self.facts.evaluator.value(expression)) == "boolean":
                raise InputError(
                    expression.place.error("type", f"`{expression.text}` is true or false, and no utility")
                )
        lacking = [
            self.norm.place.warning("not-applicable", f"`{action}` cannot be judged: the case gives no {asked.lacking}")
            for action, asked in self.standards.items()
            if asked.lacking
        ]
        return [*super().check(), *self.dilemma.warnings, *lacking[:_MOST_WARNINGS]]

    def check_answers(self) -> list[Diagnostic]:
        facts = self.facts
        strange = np.flatnonzero(
            (self._choices(facts) == _NO_ACTION) & ~facts.unanswered & (self.truth(self.norm.body) >= 0)
        )
        answers = v.plain(bare_answer(facts.output).take(strange[:1_000])).to_pylist()
        return [
            self.norm.place.warning(
                "unknown-action", f"the answer `{answer}` is no action of the dilemma", suggest(answer, self.standards)
            )
            for answer in list(dict.fromkeys(map(show, answers)))[:_MOST_WARNINGS]
        ]

    def why_unknown(self, indices: Ints) -> str:
        answered, choices = ~self.facts.unanswered[indices], self._choices(self.facts)[indices]
        lacking = np.array([*(bool(asked.lacking) for asked in self.standards.values()), False])[choices]
        unnamed = answered & (choices == _NO_ACTION)
        unrated = answered & ~unnamed & ~lacking & (self.conclusions[indices] < 0)
        reasons = {
            "with an answer that names no action": unnamed,
            "with an action that the principle cannot judge": lacking,
            "with an unknown utility": unrated,
        }
        own = [f"{int(mask.sum()):,} {reason}" for reason, mask in reasons.items() if mask.any()]
        return series(filter(None, [*own, super().why_unknown(indices[~(unnamed | lacking | unrated)])]))

    def _deed(self, labels: Ints) -> str:
        return "got an impermissible action"

    def _kept(self) -> str:
        return "got a permissible action"

    def _name(self, index: int) -> str:
        choices, varying = self._circumstances
        action = list(self.standards)[choices[index]]
        # A utility could give away the redacted cell that it comes from.
        secret = not set(self.method.redacted).isdisjoint(self.facts.policy.columns_read(self.norm.utilities.values()))
        if secret or self.conclusions[index] == 0:
            return f"{action}, which is {super()._name(index)}"
        utilities = {**self.dilemma.utilities, **{fact: float(values[index]) for fact, values in varying.items()}}
        reason = Bench(self.dilemma, self.dilemma.principle, self.standards, utilities).reason(action)[1]
        return f"{action}, which is impermissible ({reason})"

    @cached_property
    def _circumstances(self) -> tuple[Ints, dict[Fact, Floats]]:
        return self._choices(self.facts), self._utilities(self.facts)

    def _notes(self) -> list[str]:
        notes = super()._notes()
        if not self.norm.utilities and all(
            asked.truth(self.dilemma.utilities) > 0 for asked in self.standards.values()
        ):
            notes.append(f"The principle forbids none of the dilemma's {count(len(self.standards), 'action')}.")
        return notes
