"""Break a failure into goals: ways to fail, each of which puts floors under some sums of leaves."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from voirdire.arrays import RELATIVE_ERROR, Floats, Mask
from voirdire.proofs import grids
from voirdire.proofs.claims import Case
from voirdire.proofs.conditions import LABEL, SCORE, Node, Scene
from voirdire.proofs.cutting import turning_points
from voirdire.proofs.form import Form, Scores
from voirdire.proofs.grids import Grid
from voirdire.proofs.readings import Reading
from voirdire.proofs.search import Goal
from voirdire.proofs.spans import Span
from voirdire.proofs.sums import Sum
from voirdire.wording import show

_FAR = 1e300
Bound = Callable[[Floats], tuple[str, float]]


@dataclass(frozen=True, eq=False)
class _Piece:
    """Answers that a condition cannot tell apart: a stretch of the one score, or those that name one class."""

    scores: Scores
    sums: Sequence[Sum]
    """What keeps the input's answer inside it."""
    weights: Floats
    """Two pieces differ by these, on the way from one to the other."""


def goals_of(case: Case, condition: Node) -> Iterator[Goal]:
    """Yield goals that cover between them every input in which a condition holds."""
    form, failure = case.form, case.failure
    goal = Goal(case.descent, condition, order=case.order)
    if all(axis >= 0 for _, axis in condition.reads):
        yield goal
        return
    both = 1 + any(who == 1 and axis < 0 for who, axis in condition.reads)
    # Two answers differ only if some leaf does.
    moved = (
        [Sum(None, np.ones(len(form.base)), 0 if len(form.base) == 1 else -np.inf)]
        if both == 2 and case.plain_difference
        else []
    )
    ways = [[replace(each, weights=sign * each.weights) for each in moved] for sign in (1, -1)]
    ways = ways[: 1 + (len(form.base) == 1 and bool(moved))]
    figure = failure.claim.number if both == 2 else None
    number = failure.compile(figure) if figure is not None and SCORE in failure.compile.reads(figure) else None
    plain = all(axis >= 0 for _, axis in failure.member.reads)
    if number is not None and number.operator == "answer" and plain and form.head.link != "softmax":
        yield from _movements(case, number.value)
    elif number is not None or (pieces := _pieces(form, condition)) is None:
        sides = [Sum(who, sign * unit) for who in range(both) for sign in (-1, 1) for unit in np.eye(len(form.base))]
        yield from (replace(goal, sums=[*sides, *way], scores=partial(_bounded, form, both)) for way in ways)
    elif both == 1:
        for piece in pieces:
            yield replace(goal, sums=piece.sums, scores=_fixed(piece), bound=_score_bound(form, piece.sums))
    else:
        for first, second in product(pieces, repeat=2):
            sums = [*first.sums, *(replace(each, who=1) for each in second.sums)]
            apart = first.weights - second.weights
            for way in ways if first is second else [[Sum(None, np.sign(apart), 0)]]:
                bound = None if first is second else _figure("the score moves by at most {}")
                yield replace(goal, sums=[*way, *sums], scores=_fixed(first, second), bound=bound)


def class_sums(form: Form, label: int) -> list[Sum]:
    """Return the floors that hold wherever the model names a class."""
    if len(form.head.classes) == 2:
        return [Sum(0, np.array([2.0 * label - 1]), (2 * label - 1) * form.head.cut)]
    units = np.eye(len(form.base))
    return [Sum(0, units[label] - other, 0) for other in np.delete(units, label, axis=0)]


def _fixed(*pieces: _Piece) -> Callable[[Floats], Sequence[Scores]]:
    return lambda bounds: [piece.scores for piece in pieces]


def _bounded(form: Form, both: int, bounds: Floats) -> list[Scores]:
    sides = bounds[:, : 2 * both * len(form.base)].reshape(len(bounds), both, 2, -1).clip(-_FAR, _FAR)
    return [form.within(-sides[:, who, 0], sides[:, who, 1]) for who in range(both)]


def _pieces(form: Form, condition: Node) -> list[_Piece] | None:
    """Return None if the condition sets a score against anything that varies."""
    atoms = [atom for atom in condition.atoms() if any(axis == SCORE for _, axis in atom.reads)]
    classes, width = len(form.head.classes), len(form.base)
    if classes > 2:
        units, nothing = np.eye(width), np.zeros((1, width))
        scores_of = (Scores(nothing, nothing, own[np.newaxis] > 0) for own in units)
        pieces = [_Piece(each, class_sums(form, at), units[at]) for at, each in enumerate(scores_of)]
        return None if atoms else pieces

    def scores(low: Floats, high: Floats) -> Scores:
        labels = np.column_stack([low <= form.head.cut, high > form.head.cut]) | (classes < 2)
        return Scores(low[:, np.newaxis], high[:, np.newaxis], labels[:, :classes], exact=True)

    def value(atom: Node, low: Floats, high: Floats) -> Span:
        boxes = form.space.domain[np.zeros(len(low), dtype=np.int64)]
        return Scene(form, [boxes, boxes], 2 * [scores(low, high)])[atom]

    cuts = [form.head.cut] if any(axis == LABEL for _, axis in condition.reads) else []
    for atom in atoms:
        if len({who for who, _ in atom.reads}) > 1 or any(axis >= 0 for _, axis in atom.reads):
            return None
        if (points := turning_points(partial(value, atom), -_FAR, _FAR, Grid.DOUBLE)) is None:
            return None
        cuts += points.tolist()
    linked = any(node.operator == "answer" and node.value.linked for node in condition.walk())

    def widened(end: float, way: int) -> float:
        blurred = form.unlink(form.link(end) + way * form.blur(form.link(end))) if linked else end
        return float(max(way * end, way * blurred))

    ends, pieces = np.unique(cuts), []
    stretches = zip([-_FAR, *grids.after(ends, Grid.DOUBLE)], [*ends, _FAR], strict=True)
    for place, (low, high) in enumerate(stretches):
        sums = [Sum(0, np.array([-way]), -widened(end, way)) for end, way in ((low, -1), (high, 1)) if abs(end) < _FAR]
        inside = np.array([low if abs(low) < _FAR else high])
        pieces.append(_Piece(scores(inside, inside), sums, np.array([place])))
    return pieces


def _figure(words: str, figure: Callable[[Floats], Any] = lambda bounds: bounds[0]) -> Bound:
    return lambda bounds: (words, float(figure(bounds)))


def _score_bound(form: Form, sums: Sequence[Sum]) -> Bound | None:
    head = form.head
    if len(form.base) > 1 and sums:
        name = show(head.classes[int(sums[0].weights.argmax())]).replace("{}", "")
        return _figure(f"the score of {name} leads by at most {{}}", np.min)
    if len(sums) != 1:
        return None
    sign = float(sums[0].weights[0])
    name = f"the probability of {show(head.classes[-1]).replace('{}', '')}" if head.chances else "the score"
    words = f"{name if head.classes else 'the answer'} is at {'most' if sign > 0 else 'least'} {{}}"
    return _figure(words, lambda bounds: form.link(sign * bounds[0]))


def _movements(case: Case, reading: Reading) -> Iterator[Goal]:
    """The goals of a number that grows with one score. In each, one of the two has the higher score."""
    form, claim = case.form, case.failure.claim
    unit = np.eye(len(form.base))[reading.score or 0]
    link = form.link if reading.linked else np.asarray
    curved = reading.linked and form.head.link != "identity"
    exact = claim.absolute is None and claim.relative is None

    def movement(bounds: Floats) -> Floats:
        """Return the most that the number can move."""
        if bounds.shape[1] == 1:
            return np.asarray(link(bounds[:, 0] / 2) - link(-bounds[:, 0] / 2))
        top, bottom = bounds[:, 1], -bounds[:, 2]
        rise = np.maximum(np.minimum(bounds[:, 0], top - bottom), 0)
        # A logistic is steepest at 0, and an exponential at the top.
        upper = np.minimum(np.maximum(rise / 2, bottom + rise), top) if form.head.link == "logistic" else top
        return np.asarray(link(upper) - link(upper - rise) + reading.linked * 2 * form.blur(link(upper)))

    def reachable(higher: int, bounds: Floats) -> Mask:
        allowed = np.full(len(bounds), np.inf if claim.absolute is None else claim.absolute)
        if claim.relative is not None:
            low, high = (
                link(end) for end in ((-bounds[:, 2], bounds[:, 3]) if higher else (-bounds[:, 3], bounds[:, 1]))
            )
            low, high = (1 - high, 1 - low) if reading.turned else (low, high)
            least = np.maximum(np.maximum(low - form.blur(low), -high - form.blur(high)), 0)
            allowed = np.minimum(allowed, claim.relative * least)
        return np.asarray(~(movement(bounds) <= allowed * (1 + RELATIVE_ERROR)))

    for higher in [int(reading.turned)] if claim.one_way else [0, 1]:
        sign, least = 1 - 2 * higher, 0 if claim.relative is not None else claim.absolute or 0
        if reading.linked and least:
            # The least move of the score that could move the number so far. The test above is the sharper one.
            steepest = {"logistic": 0.25, "exp": np.inf}.get(form.head.link, 1) * form.head.gain
            least = max(least - 2 * float(form.blur(least)), 0) / steepest
        sums = [Sum(None, sign * unit, least)]
        if (not exact and (curved or claim.relative is not None)) or (reading.linked and form.head.link == "exp"):
            sums += [Sum(higher, unit), Sum(1 - higher, -unit)]
            sums += [Sum(0, -sign * unit)] if claim.relative is not None else []
        words = f"`{show(claim.number and claim.number.text).replace('{}', '')}` moves by at most {{}}"
        yield Goal(
            case.descent,
            case.failure.member,
            sums,
            case.order,
            reachable=None if exact else partial(reachable, higher),
            bound=_figure(words, lambda bounds: movement(bounds[np.newaxis])[0]),
        )
