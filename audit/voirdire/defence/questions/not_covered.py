"""Does every breach lie inside the exception, and does the exception leave anything of the norm?"""

import numpy as np

from voirdire.defence.evidence import Answer, Evidence, Untestable
from voirdire.defence.pleas import Plea
from voirdire.norms.shared.members import ENOUGH
from voirdire.policy.evaluation import TRUE
from voirdire.wording import count, series


def not_covered(plea: Plea, evidence: Evidence) -> Answer:
    assert evidence.minutes is not None
    evidence.require_clear(plea.grounds)
    inside, breaches = evidence.facts.evaluator.truth(plea.grounds[0]) == TRUE, evidence.minutes.breaches
    if len(outside := breaches[~inside[breaches]]):
        examples = series(map(evidence.kind.examples.name_with_changes, outside[:3].tolist()))
        lie, such = "lies" if len(outside) == 1 else "lie", ", such as" if len(outside) > 3 else ":"
        some = f"{len(outside):,} of the {count(len(breaches), 'breach', 'breaches')}"
        return Answer(True, f"{some} {lie} outside the exception{such} {examples}.")
    evidence.require_whole()
    rows = evidence.rows[evidence.kind.at_stake()[evidence.rows]]
    if (left := int(np.count_nonzero(~inside[rows]))) < max(min(ENOUGH, len(rows) // 4), 1):
        raise Untestable(f"It leaves the norm only {left:,} of {count(len(rows), 'input')} to hold on. Narrow it.")
    return Answer(False, f"It covers every breach, and the norm holds on the {count(left, 'input')} outside it.")
