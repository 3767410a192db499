"""Topics, moves, and what makes a dialogue well formed."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from voirdire.arrays import Ints, Mask, distinct
from voirdire.policy import Literal


class Act(IntEnum):
    OPEN = 0
    ASSERT = 1
    CLOSE = 2


@dataclass(frozen=True, slots=True)
class Topic:
    """The inputs for which all `terms` are true, and the atoms that an argument about them may conclude."""

    terms: tuple[Literal, ...]
    descriptors: tuple[str, ...]
    exceptions: tuple[Literal, ...] = ()
    undetermined: bool = False
    """Instead, the inputs of which a missing value leaves it unknown whether all `terms` are true."""

    @property
    def atoms(self) -> tuple[str, ...]:
        return (*self.descriptors, *map(str, self.exceptions))


@dataclass(frozen=True, slots=True, eq=False)
class Dialogue:
    """Moves in order, as parallel arrays, for there may be millions.

    `senders` are positions in `agents`. An assert move has an input as its support and a position in the
    topic's atoms as its conclusion; the other moves have -1 for both.
    """

    agents: tuple[str, ...]
    topic: Topic
    senders: Ints
    acts: Ints
    supports: Ints
    conclusions: Ints

    def __len__(self) -> int:
        return len(self.acts)

    def descriptions(self) -> tuple[Ints, Ints]:
        """Return the support and conclusion of each argument that describes an answer."""
        chosen = (self.acts == Act.ASSERT) & (self.conclusions < len(self.topic.descriptors))
        return self.supports[chosen], self.conclusions[chosen]

    def excused(self) -> Ints:
        """Return the inputs for which an exception was asserted. Nothing attacks an exception."""
        return distinct(self.supports[self.conclusions >= len(self.topic.descriptors)])

    def standing(self) -> tuple[Ints, Ints]:
        """Return the descriptions that no exception defeats."""
        supports, conclusions = self.descriptions()
        if not self.topic.exceptions:
            return supports, conclusions
        kept = ~np.isin(supports, self.excused())
        return supports[kept], conclusions[kept]


def find_flaw(dialogue: Dialogue, members: Mask) -> str | None:
    """Say why a dialogue is not well formed, or return None. `members` are the inputs in its topic."""
    agents, acts, senders = len(dialogue.agents), dialogue.acts, dialogue.senders
    if agents == 0 or len(dialogue) < 1 + agents:
        return "it is too short for an open move and a close move by each agent"
    asserts = slice(1, len(dialogue) - agents)
    expected = np.full(len(dialogue), Act.CLOSE, dtype=np.int8)
    expected[0], expected[asserts] = Act.OPEN, Act.ASSERT
    if (wrong := np.flatnonzero(acts != expected)).size:
        return f"move {wrong[0] + 1} must be `{Act(expected[wrong[0]]).name.lower()}`"
    if (wrong := np.flatnonzero((senders < 0) | (senders >= agents))).size:
        return f"the sender of move {wrong[0] + 1} takes no part in the dialogue"
    supports, conclusions = dialogue.supports[asserts], dialogue.conclusions[asserts]
    related = (supports >= 0) & (supports < len(members))
    related[related] = members[supports[related]]
    related &= (conclusions >= 0) & (conclusions < len(dialogue.topic.atoms))
    if not related.all():
        return f"the argument of move {np.argmin(related) + 2} is not related to the topic"
    if len(set(senders[-agents:].tolist())) != agents:
        return "not every agent closes"
    if senders[-1] != senders[0]:
        return "the agent that opened does not close last"
    return None
