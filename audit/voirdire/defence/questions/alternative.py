"""Would another cut-off of the score, or another model, meet the norm at little cost in accuracy?

Each candidate is judged by the norm itself. One is chosen on half of the rows and must prove itself on the other half,
since the best of many looks better than it is.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from voirdire.arrays import Mask, scrambled
from voirdire.defence.evidence import Answer, Evidence, Untestable
from voirdire.defence.pleas import Plea
from voirdire.dialogue.facts import Facts
from voirdire.norms import Kind, open_norm
from voirdire.policy import Literal
from voirdire.policy import vectors as v
from voirdire.policy.conditions import Expression
from voirdire.policy.evaluation import FALSE, TRUE, UNKNOWN
from voirdire.record import Candidate, Measure
from voirdire.wording import count, percent

_CUTS, _CUT_OFFS = 3, 24
_HALF = "in this half"
"""A term that no policy can name."""


@dataclass(frozen=True, slots=True)
class _Trial:
    accuracy: float
    gap: Measure | None
    upheld: bool

    @property
    def margin(self) -> float:
        return -np.inf if self.gap is None else _margin(self.gap)

    def promise(self, floor: float, allowed: float) -> tuple[bool, bool, float]:
        """Rank it by how likely it is to hold again: it should be at the edge neither of the bound nor of the loss."""
        return self.upheld, self.accuracy >= floor + allowed / 2, self.margin

    def listed(self, name: str, role: Any, least_accuracy: float) -> Candidate:
        affordable = self.accuracy >= least_accuracy
        return Candidate(name=name, role=role, accuracy=self.accuracy, gap=self.gap, affordable=affordable)

    def in_words(self) -> str:
        gap = f"a {self.gap.name.replace('_', ' ')} of {self.gap.value:.2f}" if self.gap else "no comparison"
        return f"{gap} at an accuracy of {percent(self.accuracy)}"


def alternative(plea: Plea, evidence: Evidence) -> Answer | None:
    if evidence.norm.truth is None or evidence.norm.head is None:
        return None
    evidence.alternative = evidence.alternative or _search(evidence)
    return evidence.alternative


def _search(evidence: Evidence) -> Answer:
    if f"group:{evidence.norm.group}" in evidence.facts.given:
        raise Untestable(
            "The descriptors rest on a redacted column or on Python, so no alternative can be read by them."
        )
    first = np.zeros(evidence.facts.inputs.size, dtype=bool)
    first[evidence.rows[scrambled(evidence.rows, evidence.record.seed)[::2]]] = True
    judge, allowed = _Judge(evidence), evidence.norm.spec.accuracy_loss
    models = {f"the model {name}": _answered_by(evidence.facts, answers) for name, answers in evidence.others.items()}
    candidates = dict(_cut_offs(evidence, first)) | models
    if not candidates:
        return Answer(
            False, "No alternative was weighed: the descriptor cuts no score at a number, and no model was given."
        )
    choosing = {name: judge.trial(facts, first) for name, facts in candidates.items()}
    confirming = {name: judge.trial(facts, ~first) for name, facts in candidates.items()}
    floor, audited = judge.accuracy(evidence.facts, first) - allowed, judge.trial(evidence.facts, ~first)
    fit = [name for name, trial in choosing.items() if trial.accuracy >= floor - 1e-12 and trial.margin >= 0]
    chosen = max(fit, key=lambda name: choosing[name].promise(floor, allowed), default=None)
    least = audited.accuracy - allowed - 1e-12
    evidence.candidates = [audited.listed("the audited model", "audited", least)]
    evidence.candidates += [
        trial.listed(name, "chosen" if name == chosen else "tried", least) for name, trial in confirming.items()
    ]
    weighed, cost = (
        count(len(candidates), "alternative"),
        f"loses at most {allowed:g} of accuracy on {evidence.norm.truth}",
    )
    if chosen is None:
        return Answer(False, f"Of {weighed} weighed, none both meets the norm and {cost}.")
    trial = confirming[chosen]
    figures = (
        f"It was chosen from {weighed} on half of the rows. On the other half it has {trial.in_words()}, "
        f"where the audited model has {audited.in_words()}."
    )
    if trial.upheld and trial.accuracy >= least:
        return Answer(
            True, f"There is a less discriminatory alternative: {chosen} meets the norm, and {cost}. {figures}"
        )
    return Answer(False, f"The best alternative, {chosen}, was not confirmed. {figures}")


class _Judge:
    def __init__(self, evidence: Evidence) -> None:
        assert evidence.norm.truth is not None
        assert evidence.gap is not None
        self._evidence, self._weights = evidence, evidence.gap.weights
        self._truth = evidence.facts.truth(Literal(evidence.norm.truth))
        self._known = (self._truth != UNKNOWN) & np.isin(np.arange(len(self._truth)), evidence.rows)
        # The norm may be about refusals while `truth` is about repaying. The audited model shows which go together.
        assert evidence.norm.head is not None
        both = np.array([evidence.facts.truth(evidence.norm.head), self._truth])[:, self._known]
        covariance = np.cov(both, aweights=self._weights[self._known], ddof=0) if both.size else np.zeros((2, 2))
        if covariance[0, 1] * np.sqrt(evidence.people.sum()) < -2 * np.sqrt(covariance[0, 0] * covariance[1, 1]):
            self._truth = -self._truth

    def accuracy(self, facts: Facts, half: Mask) -> float:
        assert self._evidence.norm.head is not None
        if not (rows := half & self._known).any():
            raise Untestable(
                f"No alternative can be weighed, for want of rows where {self._evidence.norm.truth} is known."
            )
        return float(
            np.average((facts.truth(self._evidence.norm.head) == self._truth)[rows], weights=self._weights[rows])
        )

    def trial(self, facts: Facts, half: Mask) -> _Trial:
        norm, given = self._evidence.norm, {f"term:{_HALF}": np.where(half, TRUE, FALSE)}
        halved = replace(facts, given={**facts.given, **given})
        kind: Kind[Any] = open_norm(replace(norm, body=(*norm.body, Literal(_HALF))), halved, self._evidence.method)
        outcome = kind.judge()
        bounded = (measure for measure in outcome.measures if measure.bound is not None and measure.value is not None)
        doubted = any(doubt.code not in norm.spec.despite for doubt in (*outcome.doubts, *kind.doubts(outcome)))
        upheld = outcome.result.verdict == "upheld" and not doubted
        return _Trial(self.accuracy(facts, half), min(bounded, key=_margin, default=None), upheld)


def _margin(measure: Measure) -> float:
    assert measure.value is not None
    assert measure.bound is not None
    return measure.value - measure.bound if measure.better == "higher" else measure.bound - measure.value


def _answered_by(facts: Facts, answers: v.Vector) -> Facts:
    return replace(facts, answers=answers, answer_of=facts.inputs.source)


def _cut_offs(evidence: Evidence, first: Mask) -> Iterator[tuple[str, Facts]]:
    """Move each number at which the norm's descriptor cuts a score. It is the same for every group."""
    facts, group, head = evidence.facts, evidence.norm.group, evidence.norm.head
    assert group is not None
    assert head is not None
    descriptors = facts.policy.groups[group]
    own = list(filter(None, [descriptors[head.atom]])) or facts.policy.conditions(group)
    cuts = {
        (score, cut): None
        for condition in own
        for test in condition.find("<", "<=", ">", ">=")
        for score, cut in (test.operands, test.operands[::-1])
        if cut.operator == "number" and score.find("output") and v.kind(facts.evaluator.value(score)) == "number"
    }
    for score, cut in list(cuts)[:_CUTS]:
        scores = facts.quantity(score)[first]
        if not len(scores := scores[np.isfinite(scores)]) or (
            len(cuts) > 1 and not scores.min() < cut.value < scores.max()
        ):
            continue
        # Half are spread over all the scores, and half lie near the cut-off in use, where little accuracy is lost.
        near = np.mean(scores < cut.value) + np.linspace(-0.15, 0.15, _CUT_OFFS // 2)
        shares = np.clip([*np.linspace(0.02, 0.98, _CUT_OFFS // 2), *near], 0.005, 0.995)
        for value in sorted(
            {float(f"{each:.4g}") for each in np.quantile(scores, shares, method="lower")} - {cut.value}
        ):
            moved = {name: each and _moved(each, score, cut, value) for name, each in descriptors.items()}
            policy = replace(facts.policy, groups={**facts.policy.groups, group: moved})
            instead = f" in place of {cut.value:g}" * (len(cuts) > 1)
            yield f"a cut-off of {value:g} for {score.text}{instead}", replace(facts, policy=policy)


def _moved(condition: Expression, score: Expression, cut: Expression, value: float) -> Expression:
    if set(condition.operands) == {score, cut}:
        return replace(
            condition, operands=tuple(replace(p, value=value) if p == cut else p for p in condition.operands)
        )
    return replace(condition, operands=tuple(_moved(part, score, cut, value) for part in condition.operands))
