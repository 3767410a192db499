"""Why a measure may have been unable to break its bounds."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from voirdire.dialogue.facts import Facts
from voirdire.dialogue.inputs import Inputs
from voirdire.norms.measure.lists import matches
from voirdire.policy import vectors as v
from voirdire.policy.columns import Columns
from voirdire.policy.evaluation import bare_answer
from voirdire.verdicts import Reservation
from voirdire.wording import show

if TYPE_CHECKING:
    from voirdire.norms.measure.kind import MeasureKind

_CODE = "one-sided"


def wrong_scale(kind: "MeasureKind") -> Iterator[Reservation]:
    """Find a bound on a mean that was written for another scale, as 5 for 5%."""
    spec, values = kind.spec, kind.rows.scores[~np.isnan(kind.rows.scores)]
    if not len(values) or values.min() < 0:
        return
    told = f"`{spec.of}` runs from {values.min():.4g} to {values.max():.4g}"
    for key, allowed in {"difference": spec.difference, "at_most": spec.at_most}.items():
        if allowed is not None and values.max() <= 1 <= allowed:
            yield Reservation(_CODE, f"{told}, so `{key}: {allowed:g}` could not fail", "write it on the same scale")
    if spec.at_least is not None and 0 < spec.at_least < 1 and np.median(values) > 2 and values.max() <= 100:
        cause = f"{told}, and `at_least: {spec.at_least:g}` seems meant for a share"
        yield Reservation(_CODE, cause, "write it on the same scale")


def alike_lists(kind: "MeasureKind") -> Iterator[Reservation]:
    """Find lists that all measure the same because the ids, or the condition on items, do not fit."""
    spec, readings, answers = kind.spec, kind.readings, bare_answer(kind.facts.output)
    rows = np.flatnonzero(kind.counted & ~kind.facts.unanswered)
    if not len(rows):
        return
    if spec.across and not spec.levels and len(rows) > 1 and _constant(answers.take(rows)):
        remedy = "see that the model works, and that it is sent what it reads"
        yield Reservation(_CODE, "the model is constant: every list is the same", remedy)
    if (values := readings.values) is None:
        return
    if spec.relevant is not None and not values[rows].any():
        listed, wanted = (
            show(v.plain(each.take(rows[:1]))[0].as_py(), 40)
            for each in (answers, kind.facts.inputs.column(spec.relevant))
        )
        cause = f"no list holds a relevant item (the first is `{listed}`, and its `{spec.relevant}` is `{wanted}`)"
        yield Reservation(_CODE, cause, f"see that `{spec.relevant}` is read as a list, of the ids that the model uses")
    if spec.of is not None and (not values[rows].any() or (values[rows] == 1).all()) and not _divides(kind, rows[0]):
        cause = f"`{spec.of}` holds of {'every' if values[rows].any() else 'no'} item"
        yield Reservation(_CODE, cause, "see that the condition fits the items")


def _constant(answers: v.Vector) -> bool:
    first = v.plain(answers.slice(0, 1))[0]
    return all(v.plain(answers.slice(row, 1))[0] == first for row in range(1, min(len(answers), 1_000)))


def _divides(kind: "MeasureKind", row: int) -> bool:
    """Say whether the condition holds of some of the catalogue's items and not of others, were all in a row's list."""
    facts, items = kind.facts, kind.facts.items
    if items is None or v.kind(facts.output) != "list":
        return False
    table, only = facts.clear.table, np.zeros(1, dtype=np.int32)
    inputs = Inputs(Columns(table.frame.iloc[[row]], table.reading, table.name))
    everything = v.relist(np.array([items.size]), items.ids, only > 0)
    matched = matches(Facts(facts.policy, inputs, items, everything, only), kind.norm.numbers[0])[1]
    return bool((matched == 1).any() and (matched == 0).any())
