"""Set two findings' measures side by side: which way each moved, and whether chance could explain that."""

import math
from collections.abc import Collection, Sequence

from voirdire.norms.shared.grouping import in_words
from voirdire.record import Measure
from voirdire.record.comparisons import MeasureChange
from voirdire.statistics import lower_bound, upper_bound
from voirdire.wording import percent

_RISK = 0.025
"""On each side of an interval."""


def measure_changes(
    before: Sequence[Measure], after: Sequence[Measure], unmatched: Collection[str], *, identical: bool
) -> list[MeasureChange]:
    """`unmatched` columns name other groups on each side. `identical` says that the rows are the very same."""
    earlier = {_key(measure): measure for measure in before}
    changes = []
    for b in after:
        a = None if any(name in unmatched for name in b.group | b.stratum) else earlier.pop(_key(b), None)
        changes.append(trend(a, b, _RISK / len(after), identical=identical))
    changes += [MeasureChange(before=a, after=None) for a in earlier.values()]
    return [change.model_copy(update={"summary": _summary(change)}) for change in changes]


def trend(a: Measure | None, b: Measure, risk: float = _RISK, *, identical: bool = False) -> MeasureChange:
    """A move is beyond doubt when it exceeds the two margins that face each other, added in squares.

    That is Newcombe's interval for a difference. A figure with no interval is exact, but only of its own rows.
    """
    if a is None or a.value is None or b.value is None or a.better != b.better or math.isclose(a.value, b.value):
        return MeasureChange(before=a, after=b)
    rose = b.value > a.value
    margins = [_margin(a, risk, above=rose), _margin(b, risk, above=not rose)]
    known = [margin for margin in margins if margin is not None]
    return MeasureChange(
        before=a,
        after=b,
        direction="better" if rose == (b.better == "higher") else "worse",
        beyond_doubt=abs(b.value - a.value) > math.hypot(*known) if known else identical,
    )


def levelled(change: MeasureChange, before: Sequence[Measure]) -> bool:
    """Whether a group only lost its lead: it is not clearly worse off than the worst-treated group was."""
    now = change.after
    if now is None or not now.group:
        return False
    peers = [a for a in before if (a.name, a.stratum, a.group.keys()) == (now.name, now.stratum, now.group.keys())]
    trends = (trend(peer, now, _RISK / len(before)) for peer in peers if peer.value is not None)
    return not all(each.direction == "worse" and each.beyond_doubt for each in trends)


def title(measure: Measure) -> str:
    whose = in_words(measure.group | measure.stratum)
    return measure.name.replace("_", " ") + (whose and f" for {whose}")


def figures(change: MeasureChange) -> list[str]:
    """Return the values before and after, with digits enough to tell them apart."""
    for digits in (3, 5, 10):
        texts = [_figure(side, digits) for side in (change.before, change.after)]
        if change.direction is None or texts[0] != texts[1]:
            break
    return texts


def _figure(measure: Measure | None, digits: int) -> str:
    if measure is None or measure.value is None:
        return "undefined" if measure else "absent"
    if not measure.share:
        return f"{measure.value:,.{digits}f}"
    share = percent(measure.value) if digits == 3 else f"{measure.value:.{digits - 2}%}"
    return f"{share} of {round(measure.size):,}"


def _summary(change: MeasureChange) -> str:
    certainty = "beyond doubt" if change.beyond_doubt else "though not beyond doubt"
    told = f" ({change.direction}, {certainty})" if change.direction else ""
    return (
        f"{title(next(side for side in (change.after, change.before) if side))}: {' -> '.join(figures(change))}{told}"
    )


def _key(measure: Measure) -> str:
    return repr((measure.name, sorted(measure.group.items()), sorted(measure.stratum.items())))


def _margin(measure: Measure, risk: float, *, above: bool) -> float | None:
    value = measure.value or 0
    if measure.low is not None or measure.high is not None:
        end = measure.high if above else measure.low
        return math.inf if end is None else abs(end - value)
    if measure.share:
        return abs(float((upper_bound if above else lower_bound)(value * measure.size, measure.size, risk)) - value)
    return None
