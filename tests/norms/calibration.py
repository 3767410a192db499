"""`calibrated`: on average, a score must be as likely as the outcome that it foretells."""

from typing import Annotated

import numpy as np
from pydantic import Field

from voirdire.norms import Kind
from voirdire.policy import Literal, Resolver, Uses
from voirdire.policy.evaluation import TRUE, UNKNOWN
from voirdire.policy.schema import Narrowed, Text
from voirdire.record import Coverage, Legend, Measure
from voirdire.verdicts import Outcome, Result


class Calibrated(Narrowed):
    """The mean score must be near the share of inputs for which a term is true."""

    kind = "calibrated"

    calibrated: Text
    """A score from 0 to 1, such as `output.probability`."""
    truth: Text
    """A term."""
    gap: Annotated[float, Field(gt=0, lt=1)] = 0.1

    def uses(self, resolve: Resolver) -> Uses:
        return Uses(
            body=resolve.atoms(self.when, "when"),
            numbers=(resolve.number(self.calibrated, "calibrated"),),
            terms=(resolve.term(self.truth, "truth"),),
        )


class CalibratedKind(Kind[Calibrated]):
    keys = Calibrated

    def explain(self) -> tuple[str, Legend]:
        statement = f"{self.spec.calibrated} is within {self.spec.gap:g} of the rate of {self.spec.truth}"
        return statement, Legend(failure="group", method="The mean score is compared with what came true.")

    def judge(self) -> Outcome:
        scores, truth = self.facts.quantity(self.norm.numbers[0]), self.facts.truth(Literal(self.spec.truth))
        known = self.members.certain & ~np.isnan(scores) & (truth != UNKNOWN)
        coverage = Coverage(tested=int(known.sum()), of=self.members.size)
        if len(unknown := np.flatnonzero(self.members.possible & ~known)) or not known.any():
            why = self.descriptions.why_unknown(unknown) or "no row is in the class"
            return Outcome(result=Result(unknown=f"Not every row could be scored: {why}."), coverage=coverage)
        gap = abs(float(np.mean(scores[known] - (truth[known] == TRUE))))
        margin = (2 * np.log(40) / coverage.tested) ** 0.5  # Hoeffding's bound at 95%
        low, high, told = max(gap - margin, 0), gap + margin, f"The score is off by {gap:.2f} on average"
        result = Result(
            failed=f"{told}, which is too much." if low > self.spec.gap else "",
            unsure=f"{told}; more rows would decide it." if high > self.spec.gap else "",
            held=f"{told}.",
        )
        measure = Measure(
            name="gap", size=coverage.tested, value=gap, low=low, high=high, better="lower", bound=self.spec.gap
        )
        return Outcome(result=result, coverage=coverage, measures=[measure])
