"""A measure norm's figures, as the record lists them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from voirdire.norms.groups.bounds import Bound
from voirdire.norms.groups.disparity import Disparity
from voirdire.norms.groups.figures import Gaps, finite, gaps_to_best
from voirdire.norms.measure.keys import Measured
from voirdire.record import Group, Measure


def list_measures(
    spec: Measured, bounds: Sequence[Bound], groups: Sequence[Group], *, share: bool
) -> Iterator[Measure]:
    tally, risks = bounds[0].tally, [spec.risk / 2]
    known, exact = tally.known.bounded(), spec.definition.needs == "catalogue"
    # Where the figure itself is bounded, or a list may be known in part, its interval allows for what is unknown.
    below, above = (tally.least, tally.most) if spec.levels or spec.definition.of_lists else (tally.known, tally.known)
    low, high = below.bounded(risks).bounds[:, 0], above.bounded(risks, upper=True).bounds[:, 0]
    gaps = {scale: _worst([b for b in bounds if isinstance(b, Disparity) and b.scale == scale]) for scale in spec.gaps}
    for g, group in enumerate(groups):
        shared = {"group": group.group, "stratum": group.stratum, "size": group.effective_size or group.size}
        value = float(known.value[g]) if known.size[g] else None
        ends = {} if exact or value is None else {"low": finite(low[g]), "high": finite(high[g])}
        yield Measure(name=spec.measure, value=value, share=share, **shared, **ends, **_aim(spec, value))  # type: ignore[arg-type]
        for scale, gap in gaps.items():
            # A difference is written as how far the group is behind.
            figures = [gap.value[g], gap.low[g], gap.high[g]]
            figures = figures if scale == "ratio" else [-figures[0], -figures[2], -figures[1]]
            named = dict(zip(("value", "low", "high"), map(finite, figures), strict=True))
            better = "higher" if scale == "ratio" else "lower"
            yield Measure.model_validate(shared | named | {"name": scale, "better": better, "bound": spec.gaps[scale]})


def _worst(sides: Sequence[Disparity]) -> Gaps:
    """Where a gap counts either way, give each group's in the way that it is behind."""
    first, last = (
        (gaps_to_best(side) for side in (sides[0], sides[-1])) if len(sides) > 1 else [gaps_to_best(*sides)] * 2
    )
    return Gaps(*np.where(last.value < first.value, last, first))


def _aim(spec: Measured, value: float | None) -> dict[str, Any]:
    """Say which way is better, and the bound on the other side. Between two bounds, the nearer one counts."""
    least, most, lower = spec.at_least, spec.at_most, spec.lower_is_better
    if least is not None and most is not None:
        lower = value is not None and value > (least + most) / 2
    elif spec.levels:
        lower = least is None
    elif spec.measure == "calibration" and spec.adverse is None:
        lower = value is not None and value > 1
    bound, other = (most, least) if lower else (least, most)
    return {"better": "lower" if lower else "higher", "bound": bound, "other_bound": other}
