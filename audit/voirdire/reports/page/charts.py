"""Estimates with their intervals, placed along an axis. Places are percentages, so a chart fits any screen."""

from collections.abc import Sequence
from dataclasses import dataclass

from voirdire.record import Finding, Group, Interval
from voirdire.reports.sheets import ratio_in_figures
from voirdire.wording import percent

_TOPS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0, 1.5, 2.0, 3.0, 4.0)


@dataclass(frozen=True, slots=True)
class Mark:
    label: str
    point: float | None
    span: tuple[float, float] | None
    open: bool
    """Whether the interval, or the estimate itself, runs past the end of the axis."""


@dataclass(frozen=True, slots=True)
class Panel:
    title: str
    ticks: list[str]
    threshold: float | None
    marks: list[Mark]


def group_panels(finding: Finding, groups: Sequence[Group]) -> list[Panel]:
    """Return the panels for one table of groups, each with a mark for every group."""
    if finding.kind == "parity":
        rates = [(group.rate, group.interval) for group in groups]
        ratios = [(group.ratio, None if group.reference else group.ratio_interval) for group in groups]
        least = "" if finding.threshold is None else f" (at least {finding.threshold:g})"
        return [_panel("Rate", rates, None), _panel(f"Ratio{least}", ratios, finding.threshold, shares=False)]
    if not any(group.interval for group in groups):
        return []
    return [_breaches(finding, [(None, group.interval) for group in groups])]


def share_panel(finding: Finding) -> Panel:
    return _breaches(finding, [(None, finding.interval)])


def _breaches(finding: Finding, estimates: Sequence[tuple[float | None, Interval | None]]) -> Panel:
    most = "" if finding.threshold is None else f" (at most {percent(finding.threshold)})"
    return _panel(f"Share of breaches{most}", estimates, finding.threshold)


def _panel(
    title: str,
    estimates: Sequence[tuple[float | None, Interval | None]],
    threshold: float | None,
    *,
    shares: bool = True,
) -> Panel:
    reach = [value or 0 for value, _ in estimates] + [threshold or 0]
    reach += [interval.high or 0 for _, interval in estimates if interval] if shares else [1]
    top = next((top for top in _TOPS if top >= max(reach)), _TOPS[-1])

    def place(value: float) -> float:
        return round(100 * min(max(value / top, 0), 1), 2)

    marks = []
    for value, interval in estimates:
        low, high = (None, value) if interval is None else (interval.low or 0, interval.high)
        span = None if low is None else (place(low), 100 if high is None else place(high))
        if value is None:
            label = "none" if low is None or high is None else f"{percent(low)} to {percent(high)}"
        else:
            label = percent(value) if shares else ratio_in_figures(value, threshold)
        runs_on = span is not None if high is None else high > top
        marks.append(Mark(label, None if value is None or value > top else place(value), span, runs_on))
    ticks = [percent(tick) if shares else f"{tick:g}" for tick in (0, top / 2, top)]
    return Panel(title, ticks, None if threshold is None else place(threshold), marks)
