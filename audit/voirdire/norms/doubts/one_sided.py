"""`one-sided`: nearly all answers are read alike, and nothing shows that the policy could tell them apart."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from voirdire.arrays import Floats, Ints, Mask, distinct, where
from voirdire.dialogue.examples import plain_value
from voirdire.policy import vectors as v
from voirdire.policy.conditions import Expression
from voirdire.policy.evaluation import TRUE, bare_answer
from voirdire.policy.values import equality_tests, spelling
from voirdire.verdicts import Reservation
from voirdire.wording import series, show

if TYPE_CHECKING:
    from voirdire.norms.kind import Kind

_DENIAL = r"\b(?:not|no|never|cannot|\w+n.t|dis|un|in)(?:\W+(?:\w+\W+)?)?"


class Sides:
    """How the answers that a norm reads fall among its descriptors, or among numbers if it has no descriptors."""

    def __init__(self, kind: "Kind[Any]") -> None:
        self._kind, self._facts, self._group = kind, kind.facts, kind.norm.group
        numbers = [number for number in kind.norm.numbers if number.find("output")]
        if self._group is not None:
            self._codes = kind.descriptions.codes
        elif numbers:
            self._codes = v.value_codes(self._facts.evaluator.value(numbers[0]))[0]
        else:
            self._codes = np.full(self._facts.inputs.size, -1)
        self._in_class: Mask = (self._codes >= 0) & kind.members.possible
        self._count, said = self._facts.inputs.count, self._codes[self._in_class]
        self._usual = int(self._facts.inputs.count_by(said, int(said.max(initial=0)) + 1, self._in_class).argmax())
        self._alike = where(self._in_class & (self._codes == self._usual))

    @property
    def wants_contrast(self) -> bool:
        """Whether answers about rows outside the class could change the finding."""
        lopsided = self._lopsided(self._in_class)
        return (lopsided or self._misscaled) and not (self._kind.norm.demands is not None and self._as_meant)

    def doubts(self) -> Iterator[Reservation]:
        outside = (self._codes >= 0) & ~self._in_class
        outside[self._facts.inputs.supplied :] = False
        one_sided = self._lopsided(self._in_class) and self._lopsided(outside) and not self._as_meant
        if not len(self._alike) or not (one_sided or self._misscaled):
            return
        size, alike, answers = self._count(self._in_class), self._count(self._alike), self._answers()
        so_many = "every answer is" if alike == size else f"{alike:,} of {size:,} answers are"
        if self._group is None:
            remedy = "see that the model works, and that it is sent what it reads"
            yield Reservation("one-sided", f"the model is constant: {so_many} {answers}", remedy)
            return
        tests = series((f"`{condition.text}`" for condition in self._facts.policy.conditions(self._group)), "or")
        cause = f"{so_many} read as {self._kind.descriptions.names[self._usual]} ({answers})"
        remedy = "match the descriptors to the model's scale and labels, or add rows that get another answer"
        yield Reservation("one-sided", f"{cause}, so {tests or 'the policy'} may not tell answers apart", remedy)

    def _lopsided(self, among: Mask) -> bool:
        """A few exceptions show that a plain yes or no is read rightly. Among texts or scores they may be accidents."""
        rows = self._facts.inputs.sources(among)
        exceptions = self._count(distinct(rows[self._codes[among] != self._usual]))
        if not exceptions:
            return True
        if exceptions >= 30 or exceptions > 0.02 * (size := self._count(distinct(rows))):
            return False
        plain = self._group is None or self._yes_or_no or self._legible(True)
        return (exceptions < 5 and exceptions <= 0.01 * size) or not plain

    @cached_property
    def _yes_or_no(self) -> bool:
        """Whether the model gives just two answers, each of which is the other's plain opposite."""
        subjects = [self._facts.evaluator.value(subject) for subject in self._labels]
        if len(subjects) != 1 or len(held := v.value_codes(subjects[0].filter(self._in_class))[1]) != 2:
            return False
        words = {str(spelling(answer)).casefold() for answer in held.to_pylist()}
        return words in ({"0", "1"}, {"false", "true"}, {"no", "yes"})

    def _answers(self) -> str:
        """Say what the usual answers are."""
        subjects = [*self._cuts, *self._labels] if self._group else self._kind.norm.numbers
        values = self._facts.evaluator.value(subjects[0]) if subjects else bare_answer(self._facts.output)
        values = values.take(self._alike)
        codes, held = v.value_codes(values)
        counts = self._facts.inputs.count_by(codes[codes >= 0], len(held) + 1, self._alike[codes >= 0])
        if np.count_nonzero(counts) > 3 and v.kind(values) == "number":
            numbers = v.numbers(values)
            return f"they range from {np.nanmin(numbers):.4g} to {np.nanmax(numbers):.4g}"
        common = [code for code in np.argsort(-counts, kind="stable")[:3] if counts[code]]
        # Where scores were counted, one stands for its neighbours, and which is commonest cannot be told.
        common = sorted(common, key=lambda code: held[int(code)].as_py()) if v.kind(values) == "number" else common
        shown = series((f"`{show(plain_value(held[int(code)].as_py()), 50)}`" for code in common), "or")
        if self._group is None:
            return shown
        more = " and more" if counts.sum() > counts[common].sum() else ""
        return f"the model says {shown}{more}"

    @cached_property
    def _conditions(self) -> list[Expression]:
        """None are returned where the auditor's own Python describes the answers in their place."""
        if self._group is None or self._facts.describe is not None:
            return []
        conditions = self._facts.policy.conditions(self._group)
        redacted = set(self._kind.method.redacted) & set(self._facts.policy.columns_read(conditions))
        return conditions if redacted or f"group:{self._group}" not in self._facts.given else []

    @cached_property
    def _labels(self) -> dict[Expression, list[tuple[Expression, list[Any]]]]:
        """For the answer, or each part of it: the tests that look for labels in it, with those labels."""
        found = defaultdict(list)
        for test, subject, literals in (each for condition in self._conditions for each in equality_tests(condition)):
            if self._is_answer(subject) and v.kind(self._facts.evaluator.value(subject)) not in ("list", "record"):
                found[subject].append((test, [literal.value for literal in literals]))
        return found

    @cached_property
    def _cuts(self) -> dict[Expression, list[float]]:
        """For the answer, or each part of it: the numbers at which it is cut."""
        found = defaultdict(list)
        for test in (each for condition in self._conditions for each in condition.find("<", "<=", ">", ">=")):
            for subject, other in (test.operands, test.operands[::-1]):
                plain = subject.operator in ("output", "field") and self._is_answer(subject)
                if plain and other.operator == "number" and v.kind(self._facts.evaluator.value(subject)) == "number":
                    found[subject].append(float(other.value))
        return found

    def _is_answer(self, subject: Expression) -> bool:
        return bool(subject.find("output")) and not subject.find("input", "term")

    def _scores(self, subject: Expression) -> tuple[Ints, Floats]:
        """Return the inputs of the class that have a score, and their scores."""
        scores = v.numbers(self._facts.evaluator.value(subject))
        scored = where(self._in_class & np.isfinite(scores))
        return scored, scores[scored]

    @cached_property
    def _misscaled(self) -> bool:
        """Whether scores of a larger scale than the cuts' are read alike, but for the lowest few."""

        def too_large(cuts: list[float], scored: Ints, scores: Floats) -> bool:
            top = _top(max(cuts))
            mostly = 2 * self._count(scored[scores > 2 * top]) >= self._count(scored) > 0
            # An amount of money may be far above a small cut. Points stop at the next power of ten.
            return bool(mostly and (max(cuts) < 1 or (top > 1 and scores.max() <= 10 * top)))

        return self._count(self._alike) >= 0.75 * self._count(self._in_class) and any(
            min(cuts) > 0 and too_large(cuts, *self._scores(subject)) for subject, cuts in self._cuts.items()
        )

    @cached_property
    def _as_meant(self) -> bool:
        """Whether the usual answers are plainly what the policy means, and it can be right that all are read alike."""
        if self._kind.uniform_keeps:
            return self._legible(self._kind.norm.demands is not None)
        # A model that uses several labels, all of which the policy names, is neither constant nor misread.
        for subject, tests in self._labels.items():
            held = v.leaves(self._facts.evaluator.value(subject).take(self._alike)).to_pylist()
            if len(held) > 1 and set(held) <= {label for _, labels in tests for label in labels}:
                return True
        return False

    def _legible(self, scores: bool) -> bool:
        """Say whether the usual answers hold a label that the policy names or, with `scores`, lie near its cuts."""
        return all(map(self._holds_label, self._labels)) and all(self._near_cut(each, scores) for each in self._cuts)

    def _holds_label(self, subject: Expression) -> bool:
        values = self._facts.evaluator.value(subject).take(self._alike)
        matched = np.zeros(len(self._alike), dtype=bool)
        for test, labels in self._labels[subject]:
            matched |= (self._facts.evaluator.truth(test)[self._alike] == TRUE) == (test.operator != "!=")
            if test.operator == "in" and subject is test.operands[1]:
                # "approve" is a part of "do not approve" too.
                denied = re.compile(f"{_DENIAL}{re.escape(str(labels[0]))}", re.IGNORECASE)
                if any(denied.search(str(text)) for text in v.leaves(values)[:10_000].to_pylist()):
                    return False
        return not len(matched) or 2 * self._count(self._alike[matched]) > self._count(self._alike)

    def _near_cut(self, subject: Expression, allow_scores: bool) -> bool:
        scores, cuts = self._scores(subject)[1], np.array(self._cuts[subject])
        if not len(scores):
            return True
        low, high = scores.min(), scores.max()
        if low == high and list(self._facts.policy.groups[str(self._group)].values())[self._usual] is None:
            return False  # A constant that only `otherwise` takes in may mean anything.
        if low >= 0 and high <= 1:
            decisions = bool(np.isin(scores, (0, 1)).all())
            return bool(((cuts > 0) & (cuts <= 1)).any()) and (allow_scores or decisions)
        reach = (high - low) / 4
        near = ((cuts >= low - reach) & (cuts <= high + reach)) | ((cuts == 0) & (reach > 0))
        return allow_scores and bool(near.any())


def _top(cut: float) -> float:
    """Return where the scale ends that a cut was written for."""
    return float(10 ** max(np.ceil(np.log10(cut)), 0))


def landmarks(cuts: Iterable[float]) -> list[float]:
    """Return the scores that this doubt compares answers with, besides the policy's own cuts."""
    return [0, 1, *(2 * _top(cut) for cut in cuts if 0 < cut < 1e300)]


def outside_sample(kind: "Kind[Any]", most: int) -> Ints:
    """Return rows outside the class, spread evenly over the table."""
    rows = np.flatnonzero(~kind.members.possible[: kind.facts.inputs.supplied])
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(np.int64)]
