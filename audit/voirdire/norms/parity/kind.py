"""Count the groups of a parity norm, and say how they stand."""

from functools import cached_property

import numpy as np

from voirdire.arrays import Ints, Mask
from voirdire.dialogue.examples import MOST_WITNESSES
from voirdire.norms.groups.disparity import Disparity
from voirdire.norms.groups.figures import list_groups
from voirdire.norms.groups.kind import GroupsKind
from voirdire.norms.groups.tally import MAYBE, PASSED_OVER, SELECTED, UNKNOWN, Readings, Tally
from voirdire.norms.parity.keys import Parity
from voirdire.norms.parity.summary import Summary
from voirdire.norms.shared.grouping import in_words
from voirdire.norms.shared.topics import Topics
from voirdire.record import Legend, Witness
from voirdire.record.measures import rate_and_ratio
from voirdire.verdicts import Outcome, Result
from voirdire.wording import count, series

_METHOD = "For parity, each group's rate is compared with a reference group's, on real rows only."
_BY_INTERVAL = "A group passes or fails only when chance is ruled out."
_BY_SIGNIFICANCE = "A group passes on its plain ratio. It fails if that is too low and its gap is significant."
_BY_FRACTIONS = "A group passes or fails on its plain ratio, with no regard to chance."


class ParityKind(GroupsKind[Parity]):
    keys = Parity
    uniform_keeps = True
    weighted = "Rates and shortfalls"

    def explain(self) -> tuple[str, Legend]:
        spec = self.spec
        within = f" within each {series(spec.within)}" if spec.within else ""
        against = in_words(dict(spec.reference)) if spec.reference else "the best-treated group"
        harm = " (a harm)" if spec.adverse else ""
        rate = f"the rate of {self.norm.head}{harm} in each group by {series(spec.across)}{within}"
        statement = f"{rate} has a ratio of at least {spec.ratio:g} to that of {against}{self.members.narrowing}"
        test = _BY_SIGNIFICANCE if spec.test == "significance" else _BY_INTERVAL
        method = f"{_METHOD} {_BY_FRACTIONS if spec.confidence == 'none' else test}"
        return statement, Legend(failure="group", method=method)

    @cached_property
    def topics(self) -> Topics:
        return Topics(self)

    @cached_property
    def readings(self) -> Readings:
        answers = np.append(self.descriptions.against, UNKNOWN).astype(np.int8)[self.topics.said]
        states = np.asarray(answers + np.int8(MAYBE) * ~self.members.certain)
        return Readings(states=states, weights=self.weights, survey=self.survey)

    def bounds_on(self, tally: Tally, table: Ints, named: Mask) -> list[Disparity]:
        spec = self.spec
        spared = spec.adverse and self.method.judged_by > 1 and self.spared()
        return [
            Disparity(
                spec=spec,
                tally=tally,
                table=table,
                named=named,
                allowed=spec.ratio,
                adverse=spec.adverse,
                spared=spared,
            )
        ]

    def judge(self) -> Outcome:
        spec, groups = self.spec, list_groups(self.bounds, self.grouping)
        summary = Summary(self.disparities[0], self.grouping, groups, str(self.norm.head))
        details = self.topics.details(self.doubtful[:0])
        witnesses = [self._witness(summary, group) for group in summary.failing[:MOST_WITNESSES]]
        details |= {"groups": groups, "threshold": spec.ratio, "witnesses": witnesses}
        measures = [each for group in groups for each in rate_and_ratio(group, spec.ratio, adverse=spec.adverse)]
        return self.outcome(self._result(summary), measures, details)

    def _result(self, summary: Summary) -> Result:
        disparity, doubtful = summary.disparity, self.doubtful
        obstacle = (None if disparity.spared else self.nobody_selected()) or self.incomparable()
        gaps = obstacle is not None or len(doubtful) > 0
        if summary.failing:
            return Result(failed=summary.failed(), gaps=gaps)
        if len(doubtful) and (obstacle or disparity.open.any()):
            doubt = f"{count(len(doubtful), 'row')} could change that: {self.descriptions.why_unknown(doubtful)}"
            lead = f"No group is shown to be below a ratio of {self.spec.ratio:g}"
            return Result(unknown=f"{lead}, but {doubt}. To decide it, fill in what is unknown.")
        if obstacle:
            return self.untested(obstacle)
        if disparity.open.any():
            acceptable = self.method.judged_by == 1 or not disparity.fails_convention.any()
            return Result(unsure=summary.unsure(self.size), acceptable=acceptable)
        return Result(held=summary.held(), gaps=gaps)

    def _witness(self, summary: Summary, group: int) -> Witness:
        """Show a few members of a failing group who lost out."""
        members = summary.grouping.members(group)
        losers = members[self.readings.states[members] == (SELECTED if self.spec.adverse else PASSED_OVER)]
        return self.examples.witness(summary.compare(group), *losers[:3])
