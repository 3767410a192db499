"""A goal-plan tree for the page, laid out for nested lists that need no recursion."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from voirdire.record import TreeNode


@dataclass(frozen=True, slots=True)
class Branch:
    node: TreeNode
    position: int | None
    """Its place among steps that run in order."""
    words: str
    closes: int
    """How many lists end after it, or -1 if it opens one for its children."""


def branches(nodes: Sequence[TreeNode], most: int) -> list[Branch]:
    """Lay out the first nodes. One that does not follow its parent, as in a damaged record, starts a new tree."""
    shown = nodes[:most]
    open_nodes: list[int] = []
    depths = []
    for number, node in enumerate(shown):
        while open_nodes and open_nodes[-1] != node.parent:
            open_nodes.pop()
        depths.append(len(open_nodes))
        open_nodes.append(number)
    siblings, passed = Counter(node.parent for node in nodes), Counter[int | None]()
    laid_out = []
    for node, depth, following in zip(shown, depths, [*depths[1:], 0], strict=False):
        passed[node.parent] += 1
        ordered = depth and siblings[node.parent] > 1 and shown[node.parent or 0].kind not in ("event", "parallel")
        laid_out.append(Branch(node, passed[node.parent] if ordered else None, _words(node), depth - following))
    return laid_out


def _words(node: TreeNode) -> str:
    if node.kind in ("plan", "action"):
        return "" if node.detail == "true" else f"{'when' if node.kind == 'plan' else 'needs'} {node.detail}"
    return "; ".join(filter(None, [node.detail, "its plans are drawn above" * node.repeated]))
