"""The groups of a parity norm, as the record lists them."""

import numpy as np

from voirdire.arrays import Floats, Ints
from voirdire.norms.parity.disparity import OBSTACLES, Disparity
from voirdire.norms.parity.tally import PASSED_OVER, SELECTED
from voirdire.norms.shared.grouping import Grouping
from voirdire.record import Group, Interval, Verdict
from voirdire.statistics.significance import p_value, z_score


def best_references(disparity: Disparity) -> Ints:
    """Return for each group the best-treated reference of its table, or -1."""
    table, rates = disparity.table, disparity.tally.known.bounded()
    ranked = np.flatnonzero(disparity.named & ~disparity.roles.small & (rates.size > 0))
    ranked = ranked[np.argsort(rates.rate[ranked] * (1 if disparity.spec.adverse else -1), kind="stable")]
    tables, first = np.unique(table[ranked], return_index=True)
    best = np.full(len(table), -1)
    best[tables] = ranked[first]
    return best[table]


def ratios(disparity: Disparity, own: Ints, rival: Ints) -> Floats:
    """Return the plain ratios among those with an answer. They are not finite where they are undefined."""
    known, (top, bottom) = disparity.tally.known, (rival, own) if disparity.spec.adverse else (own, rival)
    with np.errstate(divide="ignore", invalid="ignore"):
        return known.selected[top] * known.size[bottom] / (known.size[top] * known.selected[bottom])


def shortfalls(disparity: Disparity, own: Ints, rival: Ints) -> Floats:
    """Return how many more people would get the better answer at the rival's rate."""
    rate = disparity.tally.known.bounded().rate
    gap = (rate[rival] - rate[own]) * (-1 if disparity.spec.adverse else 1)
    return np.maximum(gap, 0) * disparity.tally.people(SELECTED, PASSED_OVER)[own]


def list_groups(disparity: Disparity, grouping: Grouping) -> list[Group]:
    spec, tally, roles = disparity.spec, disparity.tally, disparity.roles
    low, high = (tally.known.bounded([spec.risk / 2], upper=upper) for upper in (False, True))
    own, best, answered = np.arange(len(low.size)), best_references(disparity), low.size > 0
    compared = answered & (best >= 0) & (best != own)
    ratio = np.where(compared, ratios(disparity, own, best), np.nan)
    occurs = roles.in_table(low.selected) > 0 if spec.adverse else low.selected > 0
    ratio[(best == own) & (roles.in_table(answered) > 1) & occurs] = 1
    ends = np.full((2, len(own)), np.nan)
    if spec.confidence != "none":
        ends[:] = disparity.low.figure, disparity.high.figure
        # No reference can be above the best, which may be itself.
        np.minimum(ends, 1, out=ends, where=np.isfinite(ends) & disparity.named & ~roles.small & answered)
    gaps = z_score(low, low[best]), p_value(low, low[best]), shortfalls(disparity, own, best)
    z, p, shortfall = (np.where(compared, figures, np.nan) for figures in gaps)
    size, selected, obstacles = tally.inputs(), tally.inputs(SELECTED), [*OBSTACLES, ""]
    return [
        Group(
            group=label,
            stratum=grouping.strata[grouping.table[g]],
            size=int(size[g]),
            selected=int(selected[g]),
            rate=float(low.rate[g]) if answered[g] else None,
            ratio=_finite(ratio[g]),
            reference=bool(best[g] == g and roles.accompanied[g]),
            verdict=_verdict(disparity, g),
            counts={"unknown": int(tally.doubtful[g])},
            interval=Interval(low=low.bounds[g, 0], high=high.bounds[g, 0]) if answered[g] else None,
            ratio_interval=Interval(low=_finite(ends[0, g]), high=_finite(ends[1, g]))
            if np.isfinite(ratio[g]) and spec.confidence != "none"
            else None,
            note="under `min_share`"
            if roles.small[g]
            else obstacles[disparity.obstacle[g]] or ("" if roles.compares[g] else "the only group"),
            z=_finite(z[g]),
            p=_finite(p[g]),
            shortfall=_finite(shortfall[g]),
            effective_size=round(float(low.size[g]), 1) if tally.survey else None,
        )
        for g, label in enumerate(grouping.labels)
    ]


def _verdict(disparity: Disparity, group: int) -> Verdict | None:
    if disparity.fails[group]:
        return "violated"
    return "undecided" if disparity.open[group] else "upheld" if disparity.roles.judged[group] else None


def _finite(figure: float) -> float | None:
    return float(figure) if np.isfinite(figure) else None
