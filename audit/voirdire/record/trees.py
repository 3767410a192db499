"""The goal-plan tree of a BDI agent, as a flat list in which each node follows its parent."""

from typing import Literal

from voirdire.record.values import Value


class TreeNode(Value):
    kind: Literal["event", "plan", "action", "goal", "parallel", "sequence"]
    label: str
    parent: int | None = None
    """A position in the list. An external or motivated event has none."""
    detail: str = ""
    """A plan's context, an action's precondition, a goal's conditions, or what raises an event."""
    repeated: bool = False
    """Whether this event's plans are left out, because they stand under an earlier node."""
