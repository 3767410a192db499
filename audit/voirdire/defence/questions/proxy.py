"""Does the plea rest on a protected column or on the answer, openly or in effect?"""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from voirdire.arrays import Floats, Ints
from voirdire.defence.evidence import Answer, Evidence
from voirdire.defence.factors import fixed_share, group_name, protected_groups, strata_of
from voirdire.defence.pleas import Plea
from voirdire.policy import vectors as v
from voirdire.policy.conditions import Expression
from voirdire.policy.evaluation import TRUE, bare_answer
from voirdire.statistics.rates import Counts
from voirdire.statistics.significance import p_value
from voirdire.wording import percent, series

_GIVES_AWAY, _AT_LEAST, _LEAST_PEOPLE, _MOST_GROUPS, _SAME = 0.875, 0.8, 20, 12, 0.99

_Side = tuple[str, Ints]
"""A protected group's name, and its positions among the rows."""


def proxy(plea: Plea, evidence: Evidence) -> Answer | None:
    policy, read = evidence.policy, evidence.policy.columns_read(plea.grounds)
    if evidence.reads_answer(plea):
        grounds = series(f"`{ground.text}`" for ground in plea.grounds)
        return Answer(True, f"The plea rests on the model's own answer ({grounds}), which cannot excuse itself.")
    terms = [policy.terms[name] for name in policy.protected() if name in policy.terms]
    if named := [name for name in read if name in (*policy.protected(), *policy.columns_read(terms))]:
        return Answer(True, f"The plea reads {series(f'`{name}`' for name in named)}, which is protected.")
    evidence.require_clear(plea.grounds)
    pairs = [pair for sides in _protected(evidence) for pair in permutations(sides, 2)]
    if plea.scheme == "exception":
        return _singles_out(plea.grounds[0], evidence, pairs)
    for factor in (factor for factor in plea.grounds if _repeats_answer(factor, evidence)):
        return Answer(True, f"`{factor.text}` is the model's answer in other words, which cannot excuse itself.")
    return _gives_away(plea, evidence, pairs)


def _protected(evidence: Evidence) -> Iterator[list[_Side]]:
    """Yield the larger groups of each protected column, and of the combinations that the norm compares."""
    facts, rows = evidence.facts, evidence.rows
    tables = protected_groups(facts, rows, evidence.record.redacted)
    named = [[name] for name in tables]
    if (
        evidence.gap is not None
        and len(across := [name for name in evidence.gap.grouping.levels[0] if name in tables]) > 1
    ):
        named.append(across)
    for names in named:
        codes = np.array([tables[name] for name in names])
        known, groups = (codes >= 0).all(axis=0), np.unique(codes, axis=1, return_inverse=True)[1].ravel()
        sizes = np.bincount(groups[known], evidence.people[known])
        largest = np.argsort(-sizes, kind="stable")[:_MOST_GROUPS]
        members = (np.flatnonzero(groups == group) for group in largest if sizes[group] >= _LEAST_PEOPLE)
        yield [(", ".join(group_name(facts, name, rows[own]) for name in names), own) for own in members]


def _singles_out(condition: Expression, evidence: Evidence, pairs: list[tuple[_Side, _Side]]) -> Answer | None:
    if not pairs:
        return None
    inside = evidence.facts.evaluator.truth(condition)[evidence.rows] == TRUE
    a, b = (
        Counts(*np.array([(inside[own].sum(), len(own)) for _, own in sides], dtype=float).T).bounded()
        for sides in zip(*pairs, strict=True)
    )
    lopsided = (a.value >= _GIVES_AWAY * (a.value + b.value)) & (p_value(a, b) * len(pairs) < 0.01)
    worst = int(np.argmax(lopsided + a.value - b.value))
    told = f"{percent(a.value[worst])} of {pairs[worst][0][0]}, and {percent(b.value[worst])} of {pairs[worst][1][0]}"
    if lopsided.any():
        return Answer(True, f"The exception all but singles out one group: it takes in {told}.")
    return Answer(False, f"It singles out no protected group. At the widest, it takes in {told}.")


def _repeats_answer(factor: Expression, evidence: Evidence) -> bool:
    """A column that the model was sent may well decide alone. Of any other, a copy of the answer is likelier."""
    if factor.operator == "term" or factor.value in evidence.method.features or evidence.gap is None:
        return False
    facts, rows = evidence.facts, evidence.rows
    own = strata_of([factor], facts, rows, len(rows))
    readings = [evidence.kind.descriptions.codes[rows] + 1, v.value_codes(bare_answer(facts.output))[0][rows] + 1]
    few = own.max() < len(rows) / 10
    if few and any(min(fixed_share(own, each), fixed_share(each, own)) >= _SAME for each in readings if np.ptp(each)):
        return True
    cells, answers = facts.inputs.column(factor.value).take(rows), bare_answer(facts.output).take(rows)
    numbers = v.kind(cells) == v.kind(answers) == "number"
    return numbers and bool(np.isclose(v.numbers(cells), v.numbers(answers)).mean() >= _SAME)


def _gives_away(plea: Plea, evidence: Evidence, pairs: list[tuple[_Side, _Side]]) -> Answer | None:
    """Each factor is tried alone too, since an idle one beside it would blur what it tells."""
    people, found = evidence.people, []
    for factors in dict.fromkeys([plea.grounds, *((factor,) for factor in plea.grounds)]):
        strata = strata_of(factors, evidence.facts, evidence.rows)
        counts = {
            name: np.bincount(strata[own], people[own], strata.max() + 1).astype(float) for (name, own), _ in pairs
        }
        for (a, _), (b, _) in (pair for pair in pairs if pair[0][0] < pair[1][0]):
            right = _guessed(counts[a], counts[b])
            # Among many pairs of small groups, some are told apart by luck.
            luck = np.sqrt(right * (1 - right) * (1 / counts[a].sum() + 1 / counts[b].sum()))
            found.append((bool(right >= _GIVES_AWAY and right - luck >= _AT_LEAST), right, a, b, factors))
    if not found:
        return None
    rebuts, right, a, b, factors = max(found, key=lambda each: each[:2])
    guess = (
        f"from {series(f'`{factor.text}`' for factor in factors)} alone, a guess between {a} and {b} is right "
        f"{percent(right)} of the time, against 50% by chance"
    )
    return Answer(rebuts, f"{'The plea all but gives the' if rebuts else 'It gives no protected'} group away: {guess}.")


def _guessed(first: Floats, second: Floats) -> float:
    """Return how often the rest of a stratum tells which of two groups a person is in, with both weighed alike."""
    right = 0.0
    for a, b in ((first, second), (second, first)):
        lean = np.sign((a - 1) / (a.sum() - 1) - b / b.sum())
        right += float(a @ (lean + 1)) / 4 / a.sum()
    return right
