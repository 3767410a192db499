"""One table of a parity norm: the groups of one stratum, by one set of columns, and how each stands."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from voirdire.arrays import Floats, Mask
from voirdire.norms.parity.keys import Parity
from voirdire.norms.shared.grouping import Label
from voirdire.policy.values import spelling
from voirdire.record import Group, Interval
from voirdire.statistics.ratios import Counts, Quotients, quotients, ratio_bound
from voirdire.verdicts import Result

DEFAULT_CONFIDENCE = 0.95
FAILS, OPEN, REACHES = Result(failed="falls short"), Result(unsure="is on neither side"), Result(held="reaches")
_NO_RATE = "nobody in the reference group is selected"


@dataclass(frozen=True, eq=False)
class Disparity:
    spec: Parity
    stratum: Label
    labels: list[Label]
    tally: Floats
    """By group; by whether the row is in the class or only may be; by whether it is selected, not, or unknown."""
    comparisons: int = 1
    """How many groups the whole norm has, any of which might fail by luck."""

    def scaled(self, factor: float) -> "Disparity":
        return replace(self, tally=np.round(self.tally * factor))

    @cached_property
    def size(self) -> Floats:
        return np.asarray(self.tally[:, 0].sum(axis=1))

    @cached_property
    def _possible(self) -> Floats:
        return np.asarray(self.tally[:, 1].sum(axis=1))

    @property
    def doubt(self) -> int:
        return int(self.tally[:, 0, 2].sum() + self._possible.sum())

    @cached_property
    def _extremes(self) -> tuple[Counts, Counts]:
        """The counts with every unknown taken so as to make the rate least, and most."""
        (selected, _, unknown), (may_select, may_not, may_unknown) = self.tally.transpose(1, 2, 0)
        least = Counts(selected, self.size + may_not + may_unknown)
        return least, Counts(selected + unknown + may_select + may_unknown, self.size + may_select + may_unknown)

    @cached_property
    def small(self) -> Mask:
        """The groups that are under `min_share` whatever is unknown."""
        return np.asarray(self.size + self._possible < self.spec.min_share * self.size.sum() * (1 - 1e-12))

    @cached_property
    def _large(self) -> Mask:
        total = self.size.sum() + self._possible.sum()
        return np.asarray((self.size > 0) & (self.size >= self.spec.min_share * total * (1 - 1e-12)))

    @cached_property
    def _named(self) -> Mask:
        """The groups that agree with `reference:` on the columns that this table has."""
        wanted = self.spec.reference
        return np.array(
            [
                all(spelling(label[name]) == spelling(wanted[name]) for name in wanted if name in label)
                for label in self.labels
            ]
        )

    @property
    def _risk(self) -> float:
        return (1 - (DEFAULT_CONFIDENCE if self.spec.confidence == "none" else self.spec.confidence)) / 2

    def _bound(self, references: Mask, risk: float | None, *, upper: bool, flipped: bool = False) -> Quotients:
        least, most = self._extremes[::-1] if flipped else self._extremes
        return ratio_bound(least, most, references & self._named, risk, adverse=self.spec.adverse, upper=upper)

    @cached_property
    def _low(self) -> Quotients:
        return self._bound(~self.small, None if self.spec.confidence == "none" else self._risk, upper=False)

    @cached_property
    def _high(self) -> Quotients:
        return self._bound(self._large, self._risk / self.comparisons, upper=True)

    @property
    def compares(self) -> bool:
        """Whether two groups are large enough to be judged against each other."""
        return int(np.count_nonzero(~self.small)) > 1

    @property
    def tested(self) -> int:
        """The people with an answer, in groups that are judged."""
        return int(self.tally[[result is not None for result in self.results], 0, :2].sum())

    @cached_property
    def obstacle(self) -> str | None:
        """Say why groups that should be compared cannot be."""
        if not self.compares:
            return None
        if np.count_nonzero(self._large) < 2:
            return "what is unknown leaves it open whether there are two groups to compare"
        if not (self._named & self._large).any():
            return "the reference group is absent, or under `min_share`"
        if not (selected := self.tally[:, 0, 0]).any():
            return "nobody is selected"
        # Every ratio would be a division by zero.
        return None if self.spec.adverse or selected[self._named & ~self.small].any() else _NO_RATE

    @cached_property
    def results(self) -> list[Result | None]:
        """None for a group that is not judged."""
        ratio, exact = self.spec.ratio, self.spec.confidence == "none"
        fails = self._high.under(ratio)
        if exact:
            fails |= self._bound(self._large, None, upper=True).under(ratio) & self._large
        unsettled = ~self.small & (self._low.under(ratio) | (self.obstacle is not None)) & self.compares
        if self.doubt:
            # A small group counts only if it fails beyond doubt, which what is unknown may be hiding.
            unsettled |= self._bound(~self.small, self._risk, upper=True, flipped=True).under(ratio)
        judged = ~self.small & self.compares
        return [
            FAILS if failed else OPEN if open_ else REACHES if counted else None
            for failed, open_, counted in zip(fails, unsettled, judged, strict=True)
        ]

    def groups(self) -> list[Group]:
        selected, known = self.tally[:, 0, 0], self.tally[:, 0, :2].sum(axis=1)
        counts = Counts(selected, known)
        rates = counts.bound(None, upper=False)
        references = self._named & ~self.small & (known > 0)
        best = (min if self.spec.adverse else max)(np.flatnonzero(references), key=lambda g: rates[g], default=-1)
        ratios = quotients(rates, rates, references, adverse=self.spec.adverse)
        lows, highs = counts.bound(self._risk, upper=False), counts.bound(self._risk, upper=True)
        groups = []
        for g, label in enumerate(self.labels):
            ratio = ratios.value(g) if known[g] else None
            if g == best:
                ratio = (
                    1.0 if np.count_nonzero(known) > 1 and (selected.any() if self.spec.adverse else rates[g]) else None
                )
            bounds = [bound.value(g) for bound in (self._low, self._high)]
            if references[g]:
                bounds = [None if bound is None else min(bound, 1.0) for bound in bounds]
            note = (
                "under `min_share`" if self.small[g] else self.obstacle or ("" if self.compares else "the only group")
            )
            groups.append(
                Group(
                    group=label,
                    stratum=self.stratum,
                    size=int(self.size[g]),
                    selected=int(selected[g]),
                    rate=float(rates[g]) if known[g] else None,
                    ratio=ratio,
                    reference=bool(g == best and len(self.labels) > 1),
                    verdict=result.verdict if (result := self.results[g]) else None,
                    counts={"unknown": int(self.tally[g, 0, 2] + self._possible[g])},
                    interval=Interval(low=lows[g], high=highs[g]) if known[g] else None,
                    ratio_interval=None
                    if ratio is None or self.spec.confidence == "none"
                    else Interval(low=bounds[0], high=bounds[1]),
                    note=note,
                )
            )
        return groups
