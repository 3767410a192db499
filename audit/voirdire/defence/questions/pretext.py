"""Inside the exception, does one protected group get the required answer more often than another?"""

import numpy as np

from voirdire.defence.evidence import Answer, Evidence
from voirdire.defence.factors import group_name, protected_groups
from voirdire.defence.pleas import Plea
from voirdire.policy.evaluation import TRUE
from voirdire.statistics.rates import Counts
from voirdire.statistics.significance import p_value
from voirdire.wording import percent

_RISK, _MOST_GROUPS = 0.05, 100


def pretext(plea: Plea, evidence: Evidence) -> Answer | None:
    assert evidence.minutes is not None
    facts, rows = evidence.facts, evidence.rows
    rows = rows[((facts.evaluator.truth(plea.grounds[0]) == TRUE) & evidence.kind.at_stake() & ~facts.unanswered)[rows]]
    kept = ~np.isin(rows, facts.inputs.source[evidence.minutes.breaches])
    worst, pairs = None, 0
    for name, groups in protected_groups(facts, rows, evidence.record.redacted).items():
        known = groups >= 0
        sizes = np.bincount(groups[known])
        held = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), _MOST_GROUPS)]
        rates = Counts(np.asarray(np.bincount(groups[known], kept[known]), dtype=float), sizes.astype(float)).bounded()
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
                worst = float(chances.min()), " against ".join(told)
    if worst is None:
        return None
    told_rates = f"the rate of the required answer is {worst[1]}"
    if worst[0] * pairs < _RISK:
        return Answer(
            True, f"The exception is not applied evenly. Inside it, {told_rates}, which chance does not explain."
        )
    return Answer(False, f"Inside it, no protected group is shown to fare better. At the widest, {told_rates}.")
