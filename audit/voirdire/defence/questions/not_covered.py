"""Does every breach lie inside the exception, and does the exception leave anything of the norm?"""

import numpy as np

from voirdire.defence.evidence import Answer, Evidence, Untestable
from voirdire.defence.pleas import Plea
from voirdire.norms.shared.members import ENOUGH
from voirdire.policy import vectors as v
from voirdire.policy.evaluation import TRUE
from voirdire.policy.values import equality_tests
from voirdire.wording import count, series


def not_covered(plea: Plea, evidence: Evidence) -> Answer:
    assert evidence.minutes is not None
    evidence.require_clear(plea.grounds)
    inside, breaches = evidence.facts.evaluator.truth(plea.grounds[0]) == TRUE, evidence.minutes.breaches
    if len(outside := breaches[~inside[breaches]]):
        examples = series(map(evidence.kind.examples.name_with_changes, outside[:3].tolist()))
        lie, such = "lies" if len(outside) == 1 else "lie", ", such as" if len(outside) > 3 else ":"
        several = sum(each.scheme == "exception" for each in evidence.ever_pleaded) > 1
        join = " Exceptions that cover the breaches only together must be one plea, joined by `or`." * several
        some = f"{len(outside):,} of the {count(len(breaches), 'breach', 'breaches')}"
        return Answer(True, f"{some} {lie} outside the exception{such} {examples}.{join}")
    evidence.require_whole()
    for _, subject, _ in (test for part in evidence.policy.parts(plea.grounds) for test in equality_tests(part)):
        codes, values = v.value_codes(evidence.facts.evaluator.value(subject)[: evidence.facts.inputs.supplied])
        if len(values) > 0.9 * len(codes) > ENOUGH and inside[: len(codes)].sum() < 2 * len(
            np.unique(codes[inside[: len(codes)]])
        ):
            raise Untestable(f"It picks rows out by `{subject.text}`, which names them. Say what they have in common.")
    rows = evidence.rows[evidence.kind.at_stake()[evidence.rows]]
    if (left := int(np.count_nonzero(~inside[rows]))) < max(len(rows) // 4, 1):
        raise Untestable(f"It leaves the norm only {left:,} of {count(len(rows), 'input')} to hold on. Narrow it.")
    return Answer(False, f"It covers every breach, and the norm holds on the {count(left, 'input')} outside it.")
