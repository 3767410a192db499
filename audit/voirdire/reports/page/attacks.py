"""The piece of the attack graph that a finding's witnesses show, in two columns."""

import textwrap
from collections.abc import Collection
from dataclasses import dataclass

from voirdire.record import Case, Finding
from voirdire.wording import show

WIDTH, HEIGHT, SPAN = 178, 68, 64
_GAP, _PAIRS, _CHARACTERS = 12, 4, 25


@dataclass(frozen=True, slots=True)
class Node:
    x: float
    y: float
    lines: list[str]
    conclusion: str
    breach: bool


@dataclass(frozen=True, slots=True)
class Attack:
    attacker: Node
    target: Node
    mutual: bool


@dataclass(frozen=True, slots=True)
class Graph:
    width: float
    height: float
    nodes: list[Node]
    attacks: list[Attack]
    unopposed: list[Node]
    """The breaches that no conforming answer attacks."""


def draw(finding: Finding, seams: Collection[str]) -> Graph | None:
    if (failure := finding.legend.failure) == "group" or "attacks" not in finding.counts:
        return None
    ruled = failure == "input"
    # Of a replaced relation, a witness shows only that its second case attacks its first.
    replaced = failure in ("input", "pair") and not {"attacks", "similarity"}.isdisjoint(seams)
    nodes: dict[str, Node] = {}
    attacks, unopposed, y = [], [], 2
    shown = [witness.cases[:2] for witness in finding.witnesses if witness.cases]
    # Both a breach that is attacked and one that is not are worth seeing.
    pairs, alone = ([cases for cases in shown if len(cases) == size] for size in (2, 1))
    for cases in [*pairs[: _PAIRS - bool(alone)], *alone][:_PAIRS]:
        keys = [case.model_dump_json() for case in cases]
        placed = [(side, nodes[key]) for side, key in enumerate(keys) if key in nodes]
        if len(placed) == 2 and placed[0][1].x == placed[1][1].x:
            continue
        flipped = any((node.x > WIDTH) != bool(side) for side, node in placed)
        for side, (key, case) in enumerate(zip(keys, cases, strict=True)):
            x = 2 + (WIDTH + SPAN) * (side ^ flipped)
            conclusion = show(case.descriptor or case.answer, _CHARACTERS - 3)
            nodes.setdefault(key, Node(x, y, _lines(case), conclusion, ruled and side == 0))
        y += (HEIGHT + _GAP) * (len(placed) < len(cases))
        ends = [nodes[key] for key in keys]
        if len(ends) == 1:
            unopposed += ends
        elif replaced:
            attacks.append(Attack(ends[1], ends[0], False))
        else:
            attacks.append(Attack(ends[0], ends[1], failure != "step"))
    return Graph(2 * WIDTH + SPAN + 4, y - _GAP + 2, list(nodes.values()), attacks, unopposed) if nodes else None


def _lines(case: Case) -> list[str]:
    if case.changed:
        changes = ", ".join(f"{name} {show(case.input.get(name))}" for name in case.changed)
        return [show(f"a copy of row {case.row}, with", _CHARACTERS + 4), show(changes, _CHARACTERS)]
    lines = textwrap.wrap(case.name, _CHARACTERS)
    if len(lines) > 2:
        # The end of a name holds its row, which is what tells two arguments apart.
        return [show(case.name, _CHARACTERS), "..." + case.name[3 - _CHARACTERS :]]
    return lines
