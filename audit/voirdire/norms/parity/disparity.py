"""How each group's rate stands to its references', in all the tables of a parity norm at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from voirdire.arrays import Floats, Ints, Mask
from voirdire.norms.parity.keys import Parity
from voirdire.norms.parity.tally import SELECTED, Tally
from voirdire.norms.shared.standing import Roles
from voirdire.statistics.comparisons import Family, Least, contenders, least, step_down
from voirdire.statistics.rates import Rates
from voirdire.statistics.ratios import PLAIN, Apart, Score, plainly_under
from voirdire.statistics.significance import p_value

OBSTACLES = {
    "what is unknown leaves it open whether there are two groups to compare": "fill in what is unknown",
    "the reference group is absent, or under `min_share`": "bring rows of it, or name another `reference`",
    "nobody is selected": "bring rows in which somebody is, or leave that stratum out with `when`",
    "nobody in the reference group is selected": "name another `reference`, or lower `min_share`",
}
"""Why the groups of a table may not be comparable, and what would help."""


@dataclass(frozen=True, eq=False)
class Disparity:
    """Every array is by group."""

    spec: Parity
    tally: Tally
    table: Ints
    named: Mask
    spared: bool = False
    """Whether the descriptor is a harm that is known to occur, and that nobody in the class suffers."""

    @cached_property
    def roles(self) -> Roles:
        return Roles(self.table, self.tally.people(), self.tally.possible, self.named, self.spec.min_share)

    def _least(
        self, figure: Callable[[Rates, Rates], Floats], risks: Sequence[float], *, upper: bool, at_worst: bool
    ) -> Least:
        """Find each group's worst comparison by a figure of its ratio's two terms, for one end of an interval.

        What is unknown is taken against the group, or else in its favour. So is whether a reference is large enough.
        """
        above, below = (self.tally.least, self.tally.most)[:: 1 if at_worst else -1]
        top, bottom = above.bounded(risks, upper=upper), below.bounded(risks, upper=not upper)
        references = self.named & (~self.roles.small if at_worst else self.roles.large)
        if self.spec.adverse:
            references = contenders(self.table, references, -top.bounds)
            return least(self.table, references, lambda own, rival: figure(top[rival], bottom[own]))
        references = contenders(self.table, references, bottom.bounds)
        return least(self.table, references, lambda own, rival: figure(top[own], bottom[rival]))

    def _under(self, method: Apart | Score, *, upper: bool, at_worst: bool) -> Mask:
        def reaches(top: Rates, bottom: Rates) -> Floats:
            return np.where(method.under(top, bottom, self.spec.ratio, upper=upper), 0.0, 1.0)

        return np.asarray(self._least(reaches, method.risks, upper=upper, at_worst=at_worst).figure == 0)

    def _end(self, method: Apart | Score, *, upper: bool) -> Least:
        return self._least(partial(method.end, upper=upper), method.risks, upper=upper, at_worst=not upper)

    @cached_property
    def _to_pass(self) -> Apart | Score:
        return Apart((self.spec.risk / 2,)) if self.spec.interval == "exact" else Score.to_pass(self.spec.risk)

    def _to_fail(self, family: Family) -> Apart | Score:
        if self.spec.interval == "score":
            return Score.to_fail(self.spec.risk, family, self.spec.ratio)
        # Each group's own interval must hold, so Bonferroni's correction is by groups.
        groups = int(np.count_nonzero(self.roles.accompanied))
        return Apart((self.spec.risk / 2 / max(groups, 1),))

    @cached_property
    def _stepped(self) -> tuple[Mask, Family]:
        def fails(family: Family) -> Mask:
            return self._under(self._to_fail(family), upper=True, at_worst=False)

        return step_down(self.table, self.named & self.roles.large, fails)

    @cached_property
    def low(self) -> Least:
        """The lower end of each group's ratio to its best reference."""
        return self._end(self._to_pass, upper=False)

    @cached_property
    def high(self) -> Least:
        """The upper end, corrected for the number of comparisons."""
        return self._end(self._to_fail(self._stepped[1]), upper=True)

    @cached_property
    def plain(self) -> Least:
        """The plain ratio, with what is unknown taken in the group's favour."""
        return self._end(PLAIN, upper=True)

    @cached_property
    def plainly_short(self) -> Mask:
        """The groups whose plain ratio is under the bar, or may be."""
        return self._under(PLAIN, upper=False, at_worst=True)

    def significance(self, *, at_worst: bool = False) -> Least:
        """Return the least p of the comparisons in which a group's plain ratio is under the bar."""

        def p_if_short(top: Rates, bottom: Rates) -> Floats:
            p, short = np.full(len(top.size), np.inf), np.flatnonzero(plainly_under(top, bottom, self.spec.ratio))
            p[short] = p_value(top[short], bottom[short])
            return p

        return self._least(p_if_short, (0.5, self.spec.risk / 2), upper=True, at_worst=at_worst)

    @cached_property
    def convention(self) -> Least:
        return self.significance()

    @cached_property
    def fails_convention(self) -> Mask:
        return self.convention.figure < self.spec.risk

    @cached_property
    def fails(self) -> Mask:
        if self.spec.test == "significance":
            return self.fails_convention
        if self.spec.confidence == "none":
            return self._stepped[0] | (self._under(PLAIN, upper=True, at_worst=False) & self.roles.large)
        return self._stepped[0]

    @cached_property
    def obstacle(self) -> Ints:
        """Why its table's groups should be compared and cannot be: a position in `OBSTACLES`, or -1."""
        roles, selected = self.roles, self.tally.people(SELECTED)
        causes = [
            roles.in_table(roles.large) < 2,
            roles.in_table(self.named & roles.large) == 0,
            (roles.in_table(selected) == 0) & (not self.spared),
            # Every ratio would be a division by zero.
            (roles.in_table(selected * (self.named & ~roles.small)) == 0) & (not self.spec.adverse),
        ]
        return np.select([cause & roles.compares for cause in causes], range(len(causes)), -1)

    @cached_property
    def open(self) -> Mask:
        """The groups that neither fail nor are shown to reach the bar."""
        by_convention = self.spec.test == "significance"
        if by_convention or self.spec.confidence == "none" or self.spared:
            short = self.plainly_short
        else:
            short = self._under(self._to_pass, upper=False, at_worst=True)
        unsettled = self.roles.judged & (short | (self.obstacle >= 0))
        if (doubtful := self.roles.in_table(self.tally.doubtful) > 0).any():
            # A small group counts only if it fails beyond doubt, which what is unknown may be hiding.
            if by_convention:
                unsettled |= doubtful & (self.significance(at_worst=True).figure < self.spec.risk)
            else:
                unsettled |= doubtful & self._under(self._to_pass, upper=True, at_worst=True)
        return unsettled & ~self.fails

    def decided_with(self, factor: float) -> bool:
        """Say whether so many times the rows would decide the norm, if every group kept its rate and its share."""
        larger = replace(self, tally=self.tally.scaled(factor))
        return bool(larger.fails.any() or not larger.open.any())
