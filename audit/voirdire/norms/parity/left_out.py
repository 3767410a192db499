"""The people whom a parity norm's tables do not judge, and whether a failure could hide among them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from voirdire.arrays import Floats, Ints, Mask
from voirdire.norms.parity.disparity import Disparity
from voirdire.norms.parity.tally import MAYBE, PASSED_OVER, SELECTED, UNKNOWN, Tally
from voirdire.norms.shared.grouping import Grouping
from voirdire.statistics.comparisons import Family
from voirdire.verdicts import Reservation
from voirdire.wording import count, percent, series

_CODE = "thin-coverage"
_WIDEN = "lower `min_share`, or join the small groups with terms"


def tested(disparity: Disparity, grouping: Grouping) -> Tally:
    """Return the groups of the finest tables that have a verdict."""
    finest = grouping.level[grouping.table] == 0
    return disparity.tally.holding(
        disparity.tally.sums[finest & (disparity.roles.judged | disparity.fails | disparity.open)]
    )


def too_few(disparity: Disparity, grouping: Grouping, everyone: Tally) -> Iterator[Reservation]:
    """Say who was left out, if that is over half of the inputs, or of the people whom a sample stands for."""
    spec, roles, judged = disparity.spec, disparity.roles, tested(disparity, grouping)
    finest = grouping.level[grouping.table] == 0
    unjudged = finest & ~(roles.judged | disparity.fails | disparity.open)
    for sums in (Tally.inputs, Tally.people):
        size, by_group = sums(everyone).sum(), sums(disparity.tally)
        if not 0 < (done := sums(judged, SELECTED, PASSED_OVER).sum()) < size / 2:
            continue
        names = series([*spec.across, *spec.within], "or")
        causes = [
            (size - by_group[finest].sum(), f"have an unknown {names}", f"fill in {names}"),
            (by_group[unjudged & roles.small].sum(), "are in groups under `min_share`", _WIDEN),
            (
                by_group[unjudged & ~roles.small].sum(),
                "are in strata with only one group to compare",
                "use wider strata under `within`",
            ),
            (sums(judged, UNKNOWN).sum(), "have no known answer", "get or describe their answers"),
        ]
        causes = sorted((cause for cause in causes if cause[0] > 1e-9 * size), reverse=True)
        why = series(f"{percent(number / size)} {words}" for number, words, _ in causes)
        share = (
            f"{done:,.0f} of {size:,.0f} inputs" if sums is Tally.inputs else f"{percent(done / size)} of the weight"
        )
        yield Reservation(_CODE, f"only {share} could be tested, for {why}", causes[0][2])


def small_groups(disparity: Disparity, grouping: Grouping) -> Iterator[Reservation]:
    """Pool each table's groups under `min_share`, and test the pool as one more group."""
    tally, table, small = disparity.tally, disparity.table, disparity.roles.small
    several = disparity.roles.in_table(small) > 1
    if not several.any():
        return
    tables, pool = np.unique(table[several & small], return_inverse=True)
    kept, pools = np.flatnonzero(several & ~small), _pooled(tally.sums[several & small], pool)
    pooled = Disparity(
        disparity.spec,
        tally.holding(np.concatenate([tally.sums[kept], pools])),
        np.append(table[kept], tables),
        np.append(disparity.named[kept], np.bincount(pool, ~disparity.named[several & small]) == 0),
    )
    short, rival = _short(pooled)
    # Of a pair that holds a pool, the pool has the higher number.
    involved = np.maximum(np.arange(len(short)), rival)[short] - len(kept)
    if (involved := involved[involved >= 0]).size:
        worst = involved[np.argmax(tally.holding(pools).people()[involved])]
        own, rest = tally.holding(pools[[worst]]), tally.holding(tally.sums[~small & (table == tables[worst])])
        who = f"the {np.count_nonzero(pool == worst):,} groups under `min_share`{grouping.where(tables[worst])}"
        held = count(int(own.inputs().sum()), "input")
        yield Reservation(_CODE, f"{who} hold {held}, and together {_against(own, rest)} in the others", _WIDEN)


def blank_groups(disparity: Disparity, grouping: Grouping, blank: Tally) -> Iterator[Reservation]:
    """Find a table whose rows of unknown group fare otherwise than the rest, and could put a ratio under the bar."""
    spec, tally, table = disparity.spec, disparity.tally, disparity.table
    if not blank.sums.any():
        return
    grouped, tables = tally.holding(_pooled(tally.sums, table)), np.arange(len(blank.sums))
    both = tally.holding(np.concatenate([grouped.sums, blank.sums]))

    def differ(ratio: float) -> Mask:
        alike = spec.model_copy(update={"ratio": ratio, "min_share": 0})
        short, _ = _short(Disparity(alike, both, np.tile(tables, 2), np.ones(2 * len(tables), dtype=bool)))
        return np.asarray(short.reshape(2, -1).any(axis=0))

    # Where they are as far from the rest as the norm forbids, any of them may be anywhere. A slighter gap is common in
    # large data, and only those who make up that gap are moved.
    far = differ(spec.ratio)
    moved = blank.sums * np.where(far[:, None], 1, _surplus(blank, grouped))[:, :, None]
    sums = tally.sums.copy()
    sums[:, MAYBE:] += (moved[:, :MAYBE] + moved[:, MAYBE:])[table]
    roles = disparity.roles
    joined = Disparity(spec.model_copy(update={"min_share": 0}), tally.holding(sums), table, roles.named & ~roles.small)
    # Beside a lone group, they may be the other one.
    flips = np.where(roles.compares, joined.plainly_short & ~roles.small, far[table])
    if (hiding := np.flatnonzero(differ(1) & (np.bincount(table, flips) > 0))).size:
        worst = hiding[np.argmax(blank.people()[hiding])]
        own, rest = (each.holding(each.sums[[worst]]) for each in (blank, grouped))
        names = series(grouping.levels[grouping.level[worst]], "or")
        who = f"the {count(int(own.inputs().sum()), 'input')} of unknown {names}{grouping.where(worst)}"
        cause = f"{who} {_against(own, rest)} for the rest, which could hide a ratio under {spec.ratio:g}"
        yield Reservation(_CODE, cause, f"fill in {names}")


def blank_strata(stray: Disparity, grouping: Grouping) -> Iterator[Reservation]:
    """Test the rows of unknown stratum as one more stratum."""
    short, rival = _short(stray)
    if short.any():
        worst, names = int(np.argmax(stray.tally.people() * short)), series(stray.spec.within, "or")
        own, other = (stray.tally.holding(stray.tally.sums[[group]]) for group in (worst, rival[worst]))
        who = f"among the inputs of unknown {names}, those with {grouping.name(worst)}"
        yield Reservation(_CODE, f"{who} {_against(own, other)} for {grouping.name(rival[worst])}", f"fill in {names}")


def _short(disparity: Disparity) -> tuple[Mask, Ints]:
    """Return the groups whose gap is both too wide and significant, and against whom. Luck gets one share of risk."""
    p, rival = disparity.significance(at_worst=True)
    present = disparity.roles.size + disparity.roles.possible > 0
    family = Family.of(disparity.table, disparity.named & ~disparity.roles.small & present, present)
    return present & (p < disparity.spec.risk / max(family.size - family.mutual, 1)), rival


def _pooled(sums: Floats, pool: Ints) -> Floats:
    pooled = np.zeros((pool.max() + 1, *sums.shape[1:]))
    np.add.at(pooled, pool, sums)
    return pooled


def _surplus(own: Tally, rest: Tally) -> Floats:
    """Return, by state, the share of `own` that is left after taking away a part with the rate of `rest`."""
    shares = np.ones(own.sums.shape[:2])
    for state, other in ((SELECTED, PASSED_OVER), (PASSED_OVER, SELECTED)):
        seen, expected = own.people(state) * rest.people(other), own.people(other) * rest.people(state)
        shares[:, state] = np.divide(seen - expected, seen, out=np.zeros(len(seen)), where=seen > expected)
    return shares


def _against(own: Tally, rest: Tally) -> str:
    return f"have a rate of {_rate(own)} against {_rate(rest)}"


def _rate(tally: Tally) -> str:
    whole = replace(tally, sums=tally.sums.sum(axis=0, keepdims=True))
    ends = whole.least.bounded(), whole.most.bounded(upper=True)
    return " to ".join(dict.fromkeys(percent(end.rate[0]) for end in ends))
