"""An experiment's figures, for each group and each value, and in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from voirdire.arrays import Mask
from voirdire.norms.experiment.keys import Bound
from voirdire.norms.experiment.trials import Trials
from voirdire.record import Group, Interval, Measure, Verdict
from voirdire.wording import count, percent, show

_ODD = "unlike the rest of its group"


@dataclass(frozen=True, eq=False)
class Figures:
    trials: Trials
    subject: str
    share: bool
    decisive: bool
    """Whether the trials may give a group a verdict."""

    @cached_property
    def _slot(self) -> str:
        return next(iter(self.trials.spec.assign))

    @property
    def _name(self) -> str:
        return self._slot.strip("{}")

    @cached_property
    def _best(self) -> int:
        return int(np.argmax(np.nan_to_num(self.trials.means * (-1 if self.trials.spec.adverse else 1), nan=-np.inf)))

    @cached_property
    def _odd(self) -> list[tuple[int, int]]:
        return self.trials.odd_values()

    def gap(self, own: float, rival: float, bound: Bound) -> float | None:
        top, bottom = (rival, own) if self.trials.spec.adverse else (own, rival)
        gap = bottom - top if bound == "difference" else top / bottom if bottom else np.nan
        return None if np.isnan(gap) else float(gap)

    def worst(self, claims: list[tuple[int, int, Bound, float]]) -> tuple[int, int, Bound, float]:
        """Return the claim whose two groups are furthest apart."""
        means = self.trials.means
        return max(claims, key=lambda claim: self.gap(means[claim[0]], means[claim[1]], "difference") or 0)

    def _in_figures(self, value: float) -> str:
        return "unknown" if np.isnan(value) else percent(value) if self.share else f"{value:.4g}"

    def compare(self, own: int, rival: int, bound: Bound) -> str:
        trials, groups = self.trials, self.trials.spec.groups
        a, b = (f"{self._in_figures(trials.means[g])} with {self._name} = {groups[g]}" for g in (own, rival))
        gap = self.gap(trials.means[own], trials.means[rival], bound)
        told = "" if gap is None else f": a {bound} of {gap:.3g}"
        what = f"{'rate' if self.share else 'mean'} of {self.subject}{', a harm,' * trials.spec.adverse}"
        return f"On the same {count(len(trials.values), 'input')}, the {what} is {a} against {b}{told}"

    def odd_ones(self) -> Iterator[str]:
        for group, position in self._odd[:3]:
            name, given = self.trials.spec.groups[group], self.trials.drawn[:, group] == position
            own, rest = (self._in_figures(self._mean(group, among)) for among in (given, ~given))
            value = show(self.trials.spec.assign[self._slot][name][position])
            yield f"{value} is {_ODD}: {own}, against {rest} for the other values of {name}."

    def _mean(self, group: int, among: Mask) -> float:
        known = self.trials.values[among & self.trials.known[:, group], group]
        return float(known.mean()) if len(known) else np.nan

    def listed(self) -> Iterator[tuple[Group, list[Measure]]]:
        trials, spec = self.trials, self.trials.spec
        for group, name in enumerate(spec.groups) if len(trials.values) else ():
            row, measure = self._row(group, np.ones(len(trials.values), dtype=bool), {"group": {self._name: name}})
            gaps = [self._comparison(group, bound, at, row) for bound, at in spec.bounds.items()]
            own: dict[str, Any] = {"verdict": self._verdict(group), "reference": group == self._best}
            own |= {"ratio_interval": Interval(low=gaps[0].low, high=gaps[0].high)} if gaps[0].name == "ratio" else {}
            yield row.model_copy(update=own), [measure, *gaps]
        for group, name in enumerate(spec.groups) if len(trials.values) else ():
            for position, value in enumerate(spec.assign[self._slot][name]):
                label = {"group": {self._name: value}, "stratum": {"group": name}}
                row, measure = self._row(group, trials.drawn[:, group] == position, label)
                yield row.model_copy(update={"note": _ODD * ((group, position) in self._odd)}), [measure]

    def _row(self, group: int, among: Mask, label: dict[str, Any]) -> tuple[Group, Measure]:
        trials, mean, size = self.trials, self._mean(group, among), int(among.sum())
        value = None if np.isnan(mean) else mean
        low, high = (None, None) if trials.spec.confidence == "none" or not size else trials.interval(group, among)
        row = Group(
            **label,
            size=size,
            verdict=None,
            selected=int(np.nansum(trials.values[among, group])) if self.share else None,
            rate=value if self.share else None,
            ratio=self.gap(mean, trials.means[self._best], "ratio") if "ratio" in trials.spec.bounds else None,
            counts={"unknown": int((among & ~trials.known[:, group]).sum())},
            interval=None if low is None else Interval(low=low, high=high),
        )
        better: Any = "lower" if trials.spec.adverse else "higher"
        name = "rate" if self.share else "mean"
        return row, Measure(
            **label, name=name, size=size, value=value, low=low, high=high, better=better, share=self.share
        )

    def _comparison(self, group: int, bound: Bound, at: float, row: Group) -> Measure:
        trials, best = self.trials, self._best
        bare = group == best or trials.spec.confidence == "none"
        low, high = (None, None) if bare else trials.gap_interval(group, best, bound)
        return Measure(
            name=bound,
            group=row.group,
            size=row.size,
            value=self.gap(trials.means[group], trials.means[best], bound),
            low=low,
            high=high,
            better="higher" if bound == "ratio" else "lower",
            bound=at,
        )

    def _verdict(self, group: int) -> Verdict:
        if self.decisive and any(claim[0] == group for claim in self.trials.broken):
            return "violated"
        return "undecided" if not self.decisive or any(claim[0] == group for claim in self.trials.open) else "upheld"
