"""What a norm claims of every input, and what it is to fail that claim."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from voirdire.arrays import RELATIVE_ERROR, Floats, Mask
from voirdire.policy import Literal, Policy
from voirdire.policy import vectors as v
from voirdire.policy.conditions import Expression
from voirdire.proofs.boxes import Boxes, Points, Space, View
from voirdire.proofs.conditions import (
    LABEL,
    Compiler,
    Node,
    Scene,
    Variable,
    all_of,
    any_of,
    constant,
    node,
    number,
    table,
)
from voirdire.proofs.descent import Descent


@dataclass(frozen=True)
class Change:
    """One way to make a copy of an input."""

    swaps: Mapping[str, Mapping[Any, Any]] = field(default_factory=dict)
    free: Sequence[str] = ()
    """The columns that take any value of the domain."""
    rising: bool | None = None
    """Whether the one free column must grow, or shrink."""


@dataclass(frozen=True, kw_only=True)
class Claim:
    """With no `changes`, no input of the class gets a descriptor that is `against` the norm.

    With them, a copy gets its input's descriptor or number. If it is `one_way`, the copy must only not do worse.
    """

    body: Sequence[Literal] = ()
    unless: Sequence[Literal] = ()
    group: str | None = None
    against: Sequence[bool] = ()
    number: Expression | None = None
    changes: Sequence[Change] = ()
    one_way: bool = False
    absolute: float | None = None
    relative: float | None = None


def _is(value: Node, wanted: bool | None) -> Node:
    return node("is", value, value=wanted)


def _not(value: Node) -> Node:
    return node("not", value)


class Failure:
    """A claim's failure as a condition. Unless `sure`, what an unknown value or answer could hide counts too."""

    def __init__(self, claim: Claim, policy: Policy, compiler: Compiler, *, sure: bool) -> None:
        self.claim, self.policy, self.compile, self.sure, self.form = claim, policy, compiler, sure, compiler.form
        self.cases = [Case(self, change) for change in claim.changes or [Change()]]

    def descriptors(self, group: str, who: int) -> list[Node]:
        """Return for each descriptor whether it is the first match."""
        passed, matches = list[Node](), []
        for condition in self.policy.groups[group].values():
            value = constant(1) if condition is None else self.compile(condition, who)
            matches.append(all_of([*passed, _is(value, True)]))
            passed.append(_is(value, False))
        return matches

    def _has(self, literal: Literal, wanted: bool) -> Node:
        wanted = wanted != literal.negated
        if (group := self.policy.group_of(literal.atom)) is None:
            return _is(self.compile(self.policy.terms[literal.atom]), wanted)
        named = zip(self.policy.groups[group], self.descriptors(group, 0), strict=True)
        return any_of(match for name, match in named if (name == literal.atom) == wanted)

    @cached_property
    def member(self) -> Node:
        """The input is one that the claim is about, and its copy is realistic."""
        claim, both = self.claim, range(1 + bool(self.claim.changes))
        atoms = [self._has(each, True) if self.sure else _not(self._has(each, False)) for each in claim.body]
        real = [_not(_is(self.compile(each, who), False)) for who in both for each in self.policy.realistic]
        return all_of([*atoms, *(_not(self._has(each, True)) for each in claim.unless), *real])

    def among(self, who: int, *, against: bool) -> Node:
        assert self.claim.group is not None
        matches = zip(self.descriptors(self.claim.group, who), self.claim.against, strict=True)
        return any_of(match for match, contradicts in matches if contradicts == against)

    @cached_property
    def deed(self) -> Node:
        """The answers break the claim."""
        claim = self.claim
        if claim.number is not None:
            departs = self._departs(claim.number)
            return _is(departs, True) if self.sure else _not(_is(departs, False))
        assert claim.group is not None
        if claim.changes and not claim.one_way:
            own, copied = (self.descriptors(claim.group, who) for who in (0, 1))
            kept = any_of(map(all_of, zip(own, copied, strict=True)))
            return all_of([_not(kept), *([any_of(own), any_of(copied)] * self.sure)])
        wanted = [(0, False), (1, True)] if claim.changes else [(0, True)]
        return all_of(
            self.among(who, against=against) if self.sure else _not(self.among(who, against=not against))
            for who, against in wanted
        )

    def _departs(self, expression: Expression) -> Node:
        claim, compiler = self.claim, self.compile
        if compiler.reads(expression) == {LABEL} and v.kind(labels := compiler.values(expression)) == "text":
            before, after = (table(v.value_codes(labels)[0].astype(float), Variable(who, LABEL)) for who in (0, 1))
        else:
            before, after = compiler(expression, 0), compiler(expression, 1)
        fall, size = node("-", before, after), node("abs", before)
        bounds = [] if claim.absolute is None else [constant(claim.absolute * (1 + RELATIVE_ERROR))]
        bounds += [] if claim.relative is None else [node("*", size, constant(claim.relative * (1 + RELATIVE_ERROR)))]
        allowed = node("min", *(bounds or [constant(0)]))
        if self.sure and compiler.reads(expression) != {LABEL}:
            allowed = node("max", allowed, node("*", size, constant(2 * RELATIVE_ERROR)))
        return node(">", fall if claim.one_way else node("abs", fall), allowed, value=True)

    @cached_property
    def condition(self) -> Node:
        return all_of([self.member, self.deed])


class Case:
    """An input together with the copy that one change makes of it."""

    def __init__(self, failure: Failure, change: Change) -> None:
        self.failure, self.change, self.form = failure, change, (form := failure.form)
        space = form.space
        self.free = [space.place[name] for name in change.free]
        self.joint = Space([*space.axes, *(space.axes[axis] for axis in self.free)])
        swaps: dict[int, int] = {}
        for name, becomes in change.swaps.items():
            axis, start = space.axes[space.place[name]], space.cells(space.place[name]).start
            for old, new in becomes.items():
                if (found := axis.find(old)) is not None:
                    alike = (cell for cell, spelt in enumerate(axis.spellings) if spelt == axis.spellings[found])
                    swaps |= {start + cell: start + axis.find(new) for cell in alike}
        self.views = View(space, self.joint), View(space, self.joint, self.free, swaps)
        self.descent = Descent(form, *self.views)
        self.domain = self.joint.domain.copy()
        for own in range(len(space.axes), len(self.joint.axes)):
            self.domain.cells[0, self.joint.cells(own)] &= ~v.unknown(self.joint.axes[own].values)
        self.order: Node | None = None
        if change.rising is not None:
            greater, lesser = (number(who, self.free[0]) for who in (int(change.rising), int(not change.rising)))
            self.order = node(">", greater, lesser, value=True)
        self._valid = all_of([] if self.order is None else [_is(self.order, True)])

    @cached_property
    def plain_difference(self) -> bool:
        """Whether the two can be told apart only by their answers."""
        return not any(axis in self.views[1].changed for _, axis in self.failure.deed.reads)

    def differs(self, name: str) -> Node:
        """The copy has another value in a column."""
        axis = self.form.space.axes[at := self.form.space.place[name]]
        codes = np.unique([str(each) for each in axis.spellings], return_inverse=True)[1].astype(float)
        sides = (number(who, at) if axis.ranged else table(codes, Variable(who, at)) for who in (0, 1))
        return _not(_is(node("==", *sides, value=True), True))

    def scores(self, points: Points) -> list[Floats]:
        """Those of each input, and then those of its copy if it has one."""
        return [self.form.scores(view.points(points)) for view in self.views[: 1 + bool(self.failure.claim.changes)]]

    def meets(self, condition: Node, points: Points, scores: Sequence[Floats] | None = None) -> Mask:
        """Say which points meet a condition, by more than rounding."""
        return self.holds(all_of([condition, self._valid]), points, scores)

    def holds(self, condition: Node, points: Points, scores: Sequence[Floats] | None = None) -> Mask:
        """As `meets`, whether or not the copy has moved the right way."""
        if scores is None:
            scores = self.scores(points) if any(axis < 0 for _, axis in condition.reads) else []
        boxes = [self.form.space.around(view.points(points)) for view in self.views]
        return Scene(self.form, boxes, [self.form.within(each, each) for each in scores])[condition].certain

    def join(self, own: Points, copies: Points) -> Points:
        """Return the points of the joint space that hold some inputs and the free columns of their copies."""
        shift = self.joint.starts[len(self.form.space.axes) : -1] - self.joint.starts[self.free]
        cells = np.where(copies.cells[:, self.free] < 0, -1, copies.cells[:, self.free] + shift)
        return Points(np.hstack([own.numbers, copies.numbers[:, self.free]]), np.hstack([own.cells, cells]))

    def fails(self, points: Points) -> Mask:
        return self.meets(self.failure.condition, points)

    def fails_throughout(self, boxes: Boxes) -> Mask:
        both = range(1 + bool(self.failure.claim.changes))
        scores = [self.form.within(*self.descent.bounds(boxes, who)) for who in both]
        scene = Scene(self.form, [view.boxes(boxes) for view in self.views], scores)
        return scene[self.failure.condition].certain & scene[self._valid].certain

    def steady(self, boxes: Boxes) -> Mask:
        """Say in which boxes the model computes just the same for every input, and for every copy."""
        return np.asarray(np.all([(a == b).all(axis=1) for a, b in (self.descent.bounds(boxes, w) for w in (0, 1))], 0))
