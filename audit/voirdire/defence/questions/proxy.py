"""Does the plea rest on a protected column or on the answer, openly or in effect?"""

import numpy as np

from voirdire.arrays import Floats, Ints, Mask
from voirdire.defence.evidence import Answer, Evidence
from voirdire.defence.factors import group_name, protected_groups, strata_of
from voirdire.defence.pleas import Plea
from voirdire.policy.evaluation import TRUE
from voirdire.wording import percent, series

_GIVES_AWAY, _NEARLY_ALL, _LEAST_PEOPLE = 0.875, 0.95, 20


def proxy(plea: Plea, evidence: Evidence) -> Answer | None:
    policy, facts, rows = evidence.policy, evidence.facts, evidence.rows
    grounds, read = series(f"`{ground.text}`" for ground in plea.grounds), policy.columns_read(plea.grounds)
    if evidence.reads_answer(plea):
        return Answer(True, f"The plea rests on the model's own answer ({grounds}), which cannot excuse itself.")
    terms = [policy.terms[name] for name in policy.protected() if name in policy.terms]
    if named := [name for name in read if name in (*policy.protected(), *policy.columns_read(terms))]:
        return Answer(True, f"The plea reads {series(f'`{name}`' for name in named)}, which is protected.")
    evidence.require_clear(plea.grounds)
    inside = facts.evaluator.truth(plea.grounds[0])[rows] == TRUE if plea.scheme == "exception" else None
    strata = strata_of(plea.grounds, facts, rows) if inside is None else inside.astype(np.int64)
    people, best = evidence.people, None
    for name, groups in protected_groups(facts, rows, evidence.record.redacted).items():
        known = groups >= 0
        sizes = np.bincount(groups[known], people[known])
        for group in np.flatnonzero(np.minimum(sizes, sizes.sum() - sizes) >= _LEAST_PEOPLE):
            own = groups == group
            if inside is not None and people[inside & known].sum() >= _LEAST_PEOPLE:
                within, overall = people[inside & own].sum() / people[inside & known].sum(), sizes[group] / sizes.sum()
                if within >= _NEARLY_ALL and overall <= 0.75:
                    who = group_name(facts, name, rows[own])
                    shares = f"{percent(within)} of those inside it, and {percent(overall)} of the class"
                    return Answer(True, f"The exception all but singles out {who}, who are {shares}.")
            accuracy = _guessed(strata[known], own[known], people[known])
            if best is None or accuracy > best[0]:
                best = accuracy, name, own
    if best is None:
        return None
    guess = f"a guess at {group_name(facts, best[1], rows[best[2]])} is right {percent(best[0])} of the time"
    if best[0] >= _GIVES_AWAY:
        return Answer(
            True, f"The plea all but gives the group away: from {grounds} alone, {guess}, against 50% by chance."
        )
    return Answer(False, f"It gives no protected group away: from it alone, {guess}, against 50% by chance.")


def _guessed(strata: Ints, own: Mask, people: Floats) -> float:
    """Return how often the rest of a stratum tells whether a person is in a group, with both sides weighed alike."""
    sides = [np.bincount(strata, people * side, strata.max() + 1) for side in (own, ~own)]
    right = 0.0
    for a, b in (sides, sides[::-1]):
        lean = np.sign((a - 1) / (a.sum() - 1) - b / b.sum())
        right += float(a @ (lean + 1)) / 4 / a.sum()
    return right
