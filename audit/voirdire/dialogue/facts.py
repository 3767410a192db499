"""What is known of some inputs and their answers, in the policy's words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from voirdire.arrays import Floats, Ints, Mask
from voirdire.dialogue.examiner import UNASKED
from voirdire.dialogue.inputs import Copies, Inputs
from voirdire.dialogue.seams import DescriptionMap
from voirdire.errors import InputError, Place, suggest
from voirdire.policy import Literal, Policy
from voirdire.policy import vectors as v
from voirdire.policy.catalogue import Catalogue
from voirdire.policy.conditions import Expression
from voirdire.policy.evaluation import FALSE, TRUE, UNKNOWN, Evaluator, Known, Truth, bare_answer
from voirdire.policy.operators import describe_kind
from voirdire.policy.values import equality_tests, near_misses
from voirdire.policy.vectors import Vector
from voirdire.statistics import medians

UNDESCRIBED = -1
_NO_ANSWERS = pa.nulls(0)


@dataclass(frozen=True, eq=False)
class Facts:
    policy: Policy
    inputs: Inputs
    items: Catalogue | None
    answers: Vector
    answer_of: Ints
    """Each input's place in `answers`, or UNASKED."""
    describe: DescriptionMap | None = None
    strata: Ints | None = None
    weights: Floats | None = None
    """With `strata`, what `median` is taken over."""
    given: Mapping[str, Ints] = field(default_factory=dict)
    """Values of terms (`term:x`) and groups (`group:x`) that are taken as they are, and not worked out."""
    confidential: Inputs | None = None
    """The true inputs, where `inputs` holds pseudonyms. They are never saved."""
    _terms: dict[str, Truth] = field(default_factory=dict)

    @classmethod
    def unasked(
        cls, policy: Policy, inputs: Inputs, items: Catalogue | None, describe: DescriptionMap | None = None
    ) -> "Facts":
        return cls(policy, inputs, items, _NO_ANSWERS, np.broadcast_to(np.int32(UNASKED), inputs.size), describe)

    def answered(self, indices: Ints | Mask, places: Ints, answers: Vector) -> "Facts":
        answer_of = self.answer_of.copy()
        answer_of[indices] = places
        return replace(self, answers=answers, answer_of=answer_of)

    def with_answers(self, answers: Vector) -> "Facts":
        """Take a list of answers that has grown. No input gets another, so what was worked out still holds."""
        grown = replace(self, answers=answers)
        if answers.type == self.answers.type:
            grown._described.update(self._described)
            grown._known.update(self._known)
        return grown

    def extended(self, copies: Copies, places: Ints | None = None, answers: Vector | None = None) -> "Facts":
        """Add inputs, with their answers if they have been asked."""
        added = np.full(len(copies), UNASKED) if places is None else places
        return replace(
            self,
            inputs=self.inputs.extended(copies),
            answers=self.answers if answers is None else answers,
            answer_of=np.concatenate([self.answer_of, added], dtype=np.int32),
            _terms={},
        )

    def stratified(self, strata: Ints | None, weights: Floats | None) -> "Facts":
        return replace(self, strata=strata, weights=weights, _terms={})

    @property
    def clear(self) -> Inputs:
        """The inputs to compute with, and never to show."""
        return self.confidential or self.inputs

    @property
    def evaluator(self) -> Evaluator:
        # Were it kept, it and these facts would refer to each other, and their arrays would linger.
        return Evaluator(_Scope(self, -np.inf), self.policy.terms, self._known)

    @cached_property
    def _known(self) -> Known:
        return {}

    @cached_property
    def output(self) -> Vector:
        """Each input's answer."""
        if self.answers.equals(_NO_ANSWERS):
            return pa.nulls(self.inputs.size)
        return v.coded(v.positions(self.answer_of), self.answers)

    @cached_property
    def unanswered(self) -> Mask:
        """The inputs that were not asked, or whose answer is missing."""
        return v.unknown(bare_answer(self.output))

    def truth(self, literal: Literal) -> Truth:
        name = literal.atom
        if (group := self.policy.group_of(name)) is not None:
            codes = self.described(group)
            holds = codes == list(self.policy.groups[group]).index(name)
            truth = np.where(codes == UNDESCRIBED, UNKNOWN, np.where(holds, TRUE, FALSE)).astype(np.int8)
        elif f"term:{name}" in self.given:
            truth = self.given[f"term:{name}"].astype(np.int8)
        else:
            if name not in self._terms:
                self._terms[name] = self.evaluator.truth(self.policy.terms[name])
            truth = self._terms[name]
        return -truth if literal.negated else truth

    def all_of(self, literals: Iterable[Literal]) -> Truth:
        truth = np.full(self.inputs.size, TRUE, dtype=np.int8)
        for literal in literals:
            np.minimum(truth, self.truth(literal), out=truth)
        return truth

    def any_of(self, literals: Iterable[Literal]) -> Truth:
        return -self.all_of(Literal(literal.atom, not literal.negated) for literal in literals)

    @cached_property
    def realistic(self) -> Mask:
        """The inputs that fail no `realistic` condition."""
        if "realistic" in self.given:
            return self.given["realistic"].astype(bool)
        passes = np.ones(self.inputs.size, dtype=bool)
        for condition in self.policy.realistic:
            passes &= self.evaluator.truth(condition) != FALSE
        return passes

    def quantity(self, expression: Expression) -> Floats:
        """Return a number for each input, with NaN where it is unknown."""
        values = self.evaluator.value(expression)
        return as_numbers(values, expression.text, expression.place)

    @cached_property
    def _described(self) -> dict[str, Ints]:
        return {name.removeprefix("group:"): codes for name, codes in self.given.items() if name.startswith("group:")}

    def described(self, group: str) -> Ints:
        """The description map: each answer's descriptor, as a position in its group, or UNDESCRIBED."""
        if group not in self._described:
            codes = self._describe_by_seam(group)
            if codes is None:
                codes = self._first_match(group, self.evaluator)
                codes[self._misspelt(group)] = UNDESCRIBED
                if reads_median_answer(self.policy.conditions(group)):
                    # Missing answers leave the median anywhere between two bounds. Keep what both agree on.
                    other = self._first_match(group, Evaluator(_Scope(self, np.inf), self.policy.terms))
                    codes[codes != other] = UNDESCRIBED
            self._described[group] = codes
        return self._described[group]

    def _first_match(self, group: str, evaluator: Evaluator) -> Ints:
        codes = np.full(self.inputs.size, UNDESCRIBED, dtype=np.int16)
        remaining = ~self.unanswered
        for position, condition in enumerate(self.policy.groups[group].values()):
            if condition is None:
                codes[remaining] = position
            else:
                truth = evaluator.truth(condition)
                codes[remaining & (truth == TRUE)] = position
                # After an unknown condition, nobody can tell which match is the first.
                remaining &= truth == FALSE
        return codes

    def sought(self, group: str) -> dict[Expression, list[object]]:
        """The literals with which a group compares the answer, or each part of it."""
        written: dict[Expression, list[object]] = {}
        for condition in self.policy.conditions(group):
            for test, subject, literals in equality_tests(condition):
                if subject.find("output") and (test.operator != "in" or subject is test.operands[0]):
                    written.setdefault(subject, []).extend(literal.value for literal in literals)
        return written

    def _misspelt(self, group: str) -> Mask:
        """The answers that differ from a descriptor's literal only in spelling, and that `otherwise` would hide."""
        misspelt = np.zeros(self.inputs.size, dtype=bool)
        for subject, texts in self.sought(group).items():
            values = self.evaluator.value(subject)
            if v.kind(values) == "text" and (slips := near_misses(texts, v.leaves(values).to_pylist())):
                misspelt |= v.numbers(v.per_value(partial(pc.is_in, value_set=pa.array(list(slips))), values)) == 1
        return misspelt

    def _describe_by_seam(self, group: str) -> Ints | None:
        rows = np.flatnonzero(~self.unanswered)
        if self.describe is None or not len(rows):
            return None
        returned = self.describe(group, self.clear.frame(rows), v.plain(self.output.take(rows)).to_pylist())
        if returned is None:
            return None
        names, positions = list(returned), {name: i for i, name in enumerate(self.policy.groups[group])}
        if len(names) != len(rows):
            raise InputError(
                Place("describe").error("seam", f"it gave {len(names)} descriptors for {len(rows)} answers")
            )
        if strange := [name for name in names if name is not None and name not in positions]:
            message = f"{strange[0]!r} is no descriptor of `{group}`"
            raise InputError(Place("describe").error("seam", message, suggest(str(strange[0]), positions)))
        codes = np.full(self.inputs.size, UNDESCRIBED, dtype=np.int16)
        codes[rows] = [UNDESCRIBED if name is None else positions[name] for name in names]
        return codes


def reads_median_answer(conditions: Iterable[Expression]) -> bool:
    return any(median.find("output") for condition in conditions for median in condition.find("median"))


def as_numbers(values: Vector, name: str, place: Place) -> Floats:
    if v.kind(values) not in ("number", "boolean", "unknown"):
        hint = "list a text that means unknown under `missing:`, or set the type under `columns:`"
        raise InputError(place.error("type", f"`{name}` must be a number, and is {describe_kind(values)}", hint))
    return v.numbers(values)


@dataclass(frozen=True)
class _Scope:
    facts: Facts
    missing_answer: float
    """What a median takes a missing answer to be."""

    @property
    def size(self) -> int:
        return self.facts.inputs.size

    @property
    def items(self) -> Catalogue | None:
        return self.facts.items

    def column(self, name: str, /) -> Vector:
        return self.facts.clear.column(name)

    def answers(self) -> Vector:
        return self.facts.output

    def median(self, of: Expression, /) -> Vector:
        facts, supplied = self.facts, self.facts.inputs.supplied
        values = facts.quantity(of)[:supplied]
        if of.find("output"):
            values = np.where(np.isnan(values), self.missing_answer, values)
        strata = np.zeros(self.size, dtype=np.int64) if facts.strata is None else facts.strata
        weights = np.ones(supplied) if facts.weights is None else facts.weights[:supplied]
        middles = medians(values, weights, strata[:supplied], int(strata.max(initial=0)) + 1)
        return v.coded(v.positions(strata), pa.array(middles, from_pandas=True))
