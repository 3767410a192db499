"""What lies behind a figure, for the largest groups: a reliability diagram, or a Lorenz curve."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from voirdire.arrays import Ints
from voirdire.norms.groups.tally import SELECTED, Tally
from voirdire.norms.measure.lists import catalogued
from voirdire.policy import vectors as v
from voirdire.policy.evaluation import TRUE, bare_answer
from voirdire.record import Curve, Point
from voirdire.statistics.means import Sample

if TYPE_CHECKING:
    from voirdire.norms.measure.kind import MeasureKind

_MOST, _BINS, _STEPS = 12, 10, 50


def list_curves(kind: "MeasureKind") -> Iterator[Curve]:
    grouping, name, roles = kind.grouping, kind.spec.definition.curve, kind.bounds[0].roles
    if name is None or (name == "lorenz" and kind.facts.items is None):
        return
    groups = np.sort(np.lexsort((-roles.size, ~kind.failing))[:_MOST]).tolist()
    members = [rows[kind.readings.states[rows] == SELECTED] for rows in map(grouping.members, groups)]
    for group, points in zip(groups, (_reliability if name == "reliability" else _lorenz)(kind, members), strict=False):
        if points:
            yield Curve(
                name=name, group=grouping.labels[group], stratum=grouping.strata[grouping.table[group]], points=points
            )


def _reliability(kind: "MeasureKind", members: list[Ints]) -> Iterator[list[Point]]:
    """In each tenth of the scale: the mean score, and the share that came true."""
    for rows in members:
        scores, weights, risks = kind.rows.chances[rows], kind.weights[rows], [kind.spec.risk / 2]
        bins = np.minimum(scores * _BINS + 1e-9, _BINS - 1).astype(np.int64)
        counts = Tally.of(bins, 1 * (kind.rows.truth[rows] != TRUE), weights, _BINS, survey=kind.survey).known
        low, high, means = (
            counts.bounded(risks),
            counts.bounded(risks, upper=True),
            Sample(bins, weights, _BINS).mean(scores),
        )
        yield [
            Point(x=means[b], y=low.value[b], low=low.bounds[b, 0], high=high.bounds[b, 0])
            for b in np.flatnonzero(low.size)
        ]


def _lorenz(kind: "MeasureKind", members: list[Ints]) -> Iterator[list[Point]]:
    """The share of the places, or under `exposure` of the attention, that so many of the least shown items get."""
    assert kind.facts.items is not None
    if v.leaf_kind(bare_answer(kind.facts.output)) == "record":
        return
    (lists, items), size = catalogued(kind.rows), kind.facts.items.size
    worth = kind.weights[lists.owner] * (items >= 0)
    if kind.spec.measure == "exposure":
        worth *= lists.attention / lists.total(lists.attention)[lists.owner]
    for rows in members:
        own = np.isin(lists.owner, rows, kind="table")
        running = np.cumsum(np.append(0, np.sort(np.bincount(np.maximum(items[own], 0), worth[own], size))))
        if not running[-1]:
            yield []
            continue
        # The points are spread evenly along the curve, which is often all but upright at its end.
        x, y = np.arange(size + 1) / size, running / running[-1]
        places = np.unique(np.searchsorted(x + y, np.linspace(0, 2, _STEPS + 1)).clip(max=size))
        yield [Point(x=x[place], y=y[place]) for place in places.tolist()]
