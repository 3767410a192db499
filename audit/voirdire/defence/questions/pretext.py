"""Inside the exception, does one protected group get the required answer more often than another?"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from voirdire.arrays import Ints, Mask
from voirdire.defence.evidence import Answer, Evidence
from voirdire.defence.factors import group_name, protected_groups
from voirdire.defence.pleas import Plea
from voirdire.policy import vectors as v
from voirdire.policy.evaluation import TRUE
from voirdire.statistics.rates import Counts
from voirdire.statistics.significance import p_value
from voirdire.wording import percent

_RISK, _MOST_GROUPS, _MOST_DESCRIPTORS = 0.05, 100, 10


def pretext(plea: Plea, evidence: Evidence) -> Answer | None:
    facts, rows = evidence.facts, evidence.rows
    rows = rows[((facts.evaluator.truth(plea.grounds[0]) == TRUE) & evidence.kind.at_stake() & ~facts.unanswered)[rows]]
    protected, worst, pairs = protected_groups(facts, rows, evidence.record.redacted), None, 0
    for (name, groups), (what, got) in product(protected.items(), _answers(evidence, rows)):
        known = groups >= 0
        sizes = np.bincount(groups[known])
        held = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), _MOST_GROUPS)]
        rates = Counts(np.asarray(np.bincount(groups[known], got[known]), dtype=float), sizes.astype(float)).bounded()
        a, b = (held[side] for side in np.triu_indices(len(held), 1))
        if len(a):
            chances, pairs = p_value(rates[a], rates[b]), pairs + len(a)
            if worst is None or chances.min() < worst[0]:
                ends = sorted((a[chances.argmin()], b[chances.argmin()]), key=lambda group: -rates.value[group])
                told = (
                    f"{percent(rates.value[g])} ({rates.selected[g]:,.0f} of {sizes[g]:,}) "
                    f"for {group_name(facts, name, rows[groups == g])}"
                    for g in ends
                )
                worst = float(chances.min()), f"the rate of {what} is {' against '.join(told)}"
    if worst is None:
        return None
    if worst[0] * pairs < _RISK:
        return Answer(
            True, f"The exception is not applied evenly. Inside it, {worst[1]}, which chance does not explain."
        )
    return Answer(False, f"Inside it, no protected group is shown to fare better. At the widest, {worst[1]}.")


def _answers(evidence: Evidence, rows: Ints) -> Iterator[tuple[str, Mask]]:
    assert evidence.minutes is not None
    facts, norm = evidence.facts, evidence.norm
    yield "the required answer", ~np.isin(rows, facts.inputs.source[evidence.minutes.breaches])
    # Where a norm asks only for like answers, the favoured and the wronged are both in breach.
    if norm.head is None and norm.group is not None:
        names, codes = list(facts.policy.groups[norm.group]), facts.described(norm.group)[rows]
        for code in np.unique(codes[codes >= 0])[:_MOST_DESCRIPTORS][: -1 if len(names) == 2 else None].tolist():
            yield names[code], codes == code
    for number in norm.numbers if len(rows) else ():
        if v.kind(facts.evaluator.value(number)) == "number":
            values = facts.quantity(number)[rows]
            yield f"an above-average {number.text}", values > np.nanmean(values)
