"""The topics of a norm as a diagram, with the more general ones above."""

from dataclasses import dataclass
from itertools import pairwise, product

from voirdire.record import Finding, TopicReport
from voirdire.wording import count, show

WIDTH, LINE = 156, 17
_GAP, _RISE, _ABREAST, _LEVELS, _TERMS, _CHARACTERS = 12, 38, 6, 9, 8, 21


@dataclass(frozen=True, slots=True)
class Box:
    x: float
    y: float
    height: float
    terms: list[str]
    figures: str
    status: str


@dataclass(frozen=True, slots=True)
class Lattice:
    width: float
    height: float
    boxes: list[Box]
    edges: list[tuple[Box, Box, bool]]
    """From a topic to a narrower one on the next level, and whether the pair is non-monotonic."""


def draw(finding: Finding) -> Lattice:
    """Where a level is too wide to read, keep the topics with the most attacks."""
    topics = finding.topics
    levels: dict[int, list[int]] = {}
    for position, topic in enumerate(topics):
        levels.setdefault(len(topic.terms), []).append(position)
    rows = [
        sorted(sorted(levels[size], key=lambda position: -topics[position].attacks)[:_ABREAST])
        for size in sorted(levels)[-_LEVELS:]
    ]
    width, y = max(map(len, rows)) * (WIDTH + _GAP), 2
    boxes = {}
    for row in rows:
        height = LINE * (max(len(_terms(topics[position])) for position in row) + 2) + 14
        left = (width - len(row) * (WIDTH + _GAP) + _GAP) / 2
        for column, position in enumerate(row):
            topic = topics[position]
            figures = count(topic.attacks, "attack")
            boxes[position] = Box(left + column * (WIDTH + _GAP), y, height, _terms(topic), figures, topic.status)
        y += height + _RISE
    terms = {position: set(topics[position].terms) for position in boxes}
    turns = {(pair.general, pair.specific) for pair in finding.non_monotonic}
    edges = [
        (boxes[above], boxes[below], (above, below) in turns)
        for upper, lower in pairwise(rows)
        for above, below in product(upper, lower)
        if terms[above] < terms[below]
    ]
    return Lattice(width, y - _RISE + 2, list(boxes.values()), edges)


def _terms(topic: TopicReport) -> list[str]:
    names = [show(term, _CHARACTERS) for term in topic.terms] or ["all inputs"]
    return names if len(names) <= _TERMS else [*names[: _TERMS - 1], f"and {len(names) - _TERMS + 1} more"]
