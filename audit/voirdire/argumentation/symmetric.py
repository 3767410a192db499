"""Graphs in which every attack is returned and none is a self-attack: the shape of an audit's graphs.

There the stable, preferred, semi-stable and stage extensions are all the maximal conflict-free sets.
"""

from collections.abc import Callable

import numpy as np

from voirdire.argumentation.effort import PRUNING, Effort
from voirdire.argumentation.framework import Framework, Question
from voirdire.argumentation.grounded import distinct
from voirdire.arrays import Ints, Mask

Solve = Callable[[Framework, Question, Mask], Mask | None]
"""Find a stable extension of the given arguments that answers a question."""

# A round of pruning reads every attack, and clingo does as well on what a few rounds leave.
_PRUNING_ROUNDS = 10


def conflicts(framework: Framework) -> Framework | None:
    """Return each mutual attack in one direction, or None if the graph is of another shape."""
    a, b = framework.attackers, framework.targets
    if (a == b).any():
        return None
    rising = a < b
    up, down = framework.keeping(rising), framework.keeping(~rising)
    forth, back = _keys(up.attackers, up.targets), _keys(down.targets, down.attackers)
    return up if np.array_equal(forth, back) or np.array_equal(distinct(forth), distinct(back)) else None


def _keys(first: Ints, second: Ints) -> Ints:
    keys = np.left_shift(first, 32, dtype=np.int64)
    keys |= second
    keys.sort()
    return keys


def _rivals(pairs: Framework, members: Mask) -> Mask:
    return pairs.attacked_by(members) | Framework(pairs.size, pairs.targets, pairs.attackers).attacked_by(members)


def _fill(pairs: Framework, members: Mask, candidates: Mask) -> Mask:
    """Add candidates to a conflict-free set until no more fit. In each round, those that outrank all rivals join."""
    members, left = members.copy(), candidates & ~members
    if members.any():
        left &= ~_rivals(pairs, members)
    rank = np.arange(pairs.size, dtype=np.uint32)
    while left.any():
        pairs = pairs.among(left)
        # Scrambled ranks settle a chain in a few rounds, where the given order could take a round for each link.
        rank *= np.uint32(2654435761)
        rank ^= rank >> np.uint32(15)
        a, b = pairs.attackers, pairs.targets
        joining = left & ~pairs.mask(np.where(rank[a] < rank[b], a, b))
        members |= joining
        left &= ~(joining | _rivals(pairs, joining))
    return members


def find(pairs: Framework, arguments: Mask, question: Question, effort: Effort, solve: Solve) -> Mask | None:
    """Return a maximal conflict-free set of `arguments` that answers a question about them."""
    nobody = np.zeros(pairs.size, dtype=bool)
    # Such a set attacks exactly what it leaves out.
    targets = pairs.mask(np.concatenate([question.none_of, question.attacking]))
    wanted = None if question.any_of is None else question.any_of[~targets[question.any_of]]
    if wanted is not None and not len(wanted):
        return None
    members = nobody if wanted is None else pairs.mask(wanted[:1])
    if targets.any():
        allies = _rivals(pairs, targets) & ~targets
        if (targets & ~_rivals(pairs, allies)).any():
            return None
        members = _fill(pairs, members, allies)
        if (targets & ~_rivals(pairs, members)).any():
            effort.took(PRUNING)
            if (found := _cover(pairs, targets, wanted, solve)) is None:
                return None
            members = found
    return _fill(pairs, members, arguments)


def _cover(pairs: Framework, targets: Mask, wanted: Ints | None, solve: Solve) -> Mask | None:
    """Return a conflict-free set that attacks every target, and holds a wanted argument."""
    members, allies = np.zeros(pairs.size, dtype=bool), ~targets
    sought = members.copy() if wanted is None else pairs.mask(wanted)
    for _ in range(_PRUNING_ROUNDS):
        allies &= _rivals(pairs, targets) | sought
        # An ally that conflicts with no other may as well be accepted, and its targets are then settled.
        free = allies & ~_rivals(pairs, allies)
        if not free.any():
            break
        members |= free
        allies, targets = allies & ~free, targets & ~_rivals(pairs, free)
    if (members & sought).any():
        wanted = None
    if wanted is None and not targets.any():
        return members
    both = Framework(
        pairs.size, np.concatenate([pairs.attackers, pairs.targets]), np.concatenate([pairs.targets, pairs.attackers])
    )
    # The targets are all left out, so their own attacks do not matter.
    question = Question(wanted, attacking=np.flatnonzero(targets))
    found = solve(both.keeping(allies[both.attackers]), question, allies | targets)
    return None if found is None else members | found
