"""The people whom a norm's tables do not judge, and whether a failure could hide among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from voirdire.arrays import Ints, Mask
from voirdire.norms.groups.bounds import Bound
from voirdire.norms.groups.disparity import Disparity
from voirdire.norms.groups.tally import PASSED_OVER, SELECTED, UNKNOWN, Readings, Tally
from voirdire.norms.shared.grouping import Grouping
from voirdire.statistics.comparisons import Family
from voirdire.verdicts import Reservation
from voirdire.wording import count, percent, series, with_article

_CODE = "thin-coverage"
_WIDEN = "lower `min_share`, or join the small groups with terms"


@dataclass(frozen=True, eq=False)
class LeftOut:
    bounds: Sequence[Bound]
    grouping: Grouping
    readings: Readings

    @cached_property
    def _finest(self) -> Mask:
        return np.asarray(self.grouping.level[self.grouping.table] == 0)

    @cached_property
    def _heard(self) -> Mask:
        return np.asarray(np.any([bound.judged | bound.fails | bound.open for bound in self.bounds], axis=0))

    @cached_property
    def tested(self) -> Tally:
        """The groups of the finest tables that have a verdict."""
        tally = self.bounds[0].tally
        return tally.holding(tally.sums[self._finest & self._heard])

    def too_few(self, everyone: Tally) -> Iterator[Reservation]:
        """Say who was left out, if that is over half of the inputs, or of the people whom a sample stands for."""
        first, unjudged = self.bounds[0], self._finest & ~self._heard
        for sums in (Tally.inputs, Tally.people):
            size, by_group = sums(everyone).sum(), sums(first.tally)
            if not 0 < (done := sums(self.tested, SELECTED, PASSED_OVER).sum()) < size / 2:
                continue
            names = series([*first.spec.across, *first.spec.within], "or")
            causes = [
                (size - by_group[self._finest].sum(), f"have an unknown {names}", f"fill in {names}"),
                (by_group[unjudged & first.roles.small].sum(), "are in groups under `min_share`", _WIDEN),
                (
                    by_group[unjudged & ~first.roles.small].sum(),
                    "are in strata with only one group to compare",
                    "use wider strata under `within`",
                ),
                (sums(self.tested, UNKNOWN).sum(), "have no known answer", "get or describe their answers"),
            ]
            causes = sorted((cause for cause in causes if cause[0] > 1e-9 * size), reverse=True)
            why = series(f"{percent(number / size)} {words}" for number, words, _ in causes)
            inputs = f"{done:,.0f} of {size:,.0f} inputs"
            share = inputs if sums is Tally.inputs else f"{percent(done / size)} of the weight"
            yield Reservation(_CODE, f"only {share} could be tested, for {why}", causes[0][2])

    def small_groups(self, bound: Bound) -> Iterator[Reservation]:
        """Pool each table's groups under `min_share`, and test the pool as one more group."""
        table, small = bound.table, bound.roles.small
        several = bound.roles.in_table(small) > 1
        if not several.any():
            return
        tables, pool = np.unique(table[several & small], return_inverse=True)
        kept, places = np.flatnonzero(several & ~small), np.full(len(table), -1)
        places[kept], places[several & small] = np.arange(len(kept)), len(kept) + pool
        groups, rows = self.grouping.memberships()
        tally = self.readings.tally(places[groups][several[groups]], rows[several[groups]], len(kept) + len(tables))
        named = np.append(bound.named[kept], np.bincount(pool, ~bound.named[several & small]) == 0)
        short, rival = _short(bound.on(tally, np.append(table[kept], tables), named))
        # Of a pair that holds a pool, the pool has the higher number.
        involved = np.maximum(np.arange(len(short)), rival)[short]
        if (involved := involved[involved >= len(kept)]).size:
            worst = involved[np.argmax(tally.people()[involved])] - len(kept)
            here = table[groups] == tables[worst]
            against = self._against(self.readings.tally(small[groups[here]].astype(int), rows[here], 2), 1, 0)
            who = f"the {np.count_nonzero(pool == worst):,} groups under `min_share`"
            held = count(int(tally.inputs()[len(kept) + worst]), "input")
            cause = f"{who}{self.grouping.where(tables[worst])} hold {held}, and together {against} in the others"
            yield Reservation(_CODE, cause, _WIDEN)

    def blank_groups(self, bound: Bound) -> Iterator[Reservation]:
        """Find a table whose rows of unknown group fare otherwise than the rest, and could make a group fail."""
        grouping, table, roles = self.grouping, bound.table, bound.roles
        tables, blank = grouping.ungrouped()
        if not len(blank):
            return
        (groups, rows), size = grouping.memberships(), len(grouping.strata)
        both = self.readings.tally(np.append(table[groups], size + tables), np.append(rows, blank), 2 * size)

        def differ(by: Bound) -> Mask:
            short, _ = _short(by.on(both, np.tile(np.arange(size), 2), np.ones(2 * size, dtype=bool), min_share=0))
            return np.asarray(short.reshape(2, -1).any(axis=0) & (np.bincount(tables, minlength=size) > 0))

        far = differ(bound)
        joined = bound.on(bound.tally.joined(both, table, far), table, roles.named & ~roles.small, min_share=0)
        if isinstance(bound, Disparity):
            # Beside a lone group, they may be the other one.
            flips = np.where(roles.compares, joined.plainly_short & ~roles.small, far[table])
            hiding = np.flatnonzero(differ(bound.at_any_gap()) & (np.bincount(table, flips) > 0))
            failure = f"a {bound.scale.replace('_', ' ')} {'under' if bound.scale == 'ratio' else 'over'}"
        else:
            hiding, failure = np.flatnonzero(far), "a group over" if bound.adverse else "a group under"
        if hiding.size:
            worst = hiding[np.argmax(both.people()[size + hiding])]
            names = series(grouping.levels[grouping.level[worst]], "or")
            who = f"the {count(int(both.inputs()[size + worst]), 'input')} of unknown {names}{grouping.where(worst)}"
            cause = f"{who} {self._against(both, size + worst, worst)} for the rest, which could hide {failure}"
            yield Reservation(_CODE, f"{cause} {bound.allowed:g}", f"fill in {names}")

    def blank_strata(self, stray: Bound) -> Iterator[Reservation]:
        """Test the rows of unknown stratum as one more stratum. This is asked of their own grouping."""
        short, rival = _short(stray)
        if short.any():
            worst, names = int(np.argmax(stray.tally.people() * short)), series(stray.spec.within, "or")
            who = f"the inputs of unknown {names}"
            who = f"among {who}, those with {self.grouping.name(worst)}" if stray.spec.across else who
            other = f" for {self.grouping.name(rival[worst])}" * int(rival[worst] != worst)
            yield Reservation(
                _CODE, f"{who} {self._against(stray.tally, worst, rival[worst])}{other}", f"fill in {names}"
            )

    def _against(self, tally: Tally, *groups: int) -> str:
        ends = tally.least.bounded().value, tally.most.bounded(upper=True).value
        spans = (
            " to ".join(dict.fromkeys(self.readings.written(end[g]) for end in ends)) for g in dict.fromkeys(groups)
        )
        return f"have {with_article(self.readings.name)} of {' against '.join(spans)}"


def _short(bound: Bound) -> tuple[Mask, Ints]:
    """Return the groups whose gap is both too wide and significant, and against whom. Luck gets one share of risk."""
    p, rival = bound.significance(at_worst=True)
    present = ~bound.tally.void & (bound.roles.size + bound.roles.possible > 0)
    family = Family.of(bound.table, bound.named & ~bound.roles.small & present, present)
    return present & (p < bound.spec.risk / max(family.size - family.mutual, 1)), rival
