"""A module for each kind of norm. Asking is apart from judging, so that a replay can reuse the judging."""

from typing import Any

from voirdire.dialogue.facts import Facts
from voirdire.dialogue.seams import Method
from voirdire.norms.consistent import ConsistentHearing
from voirdire.norms.hearing import Hearing, Judgment
from voirdire.norms.invariant import InvariantHearing
from voirdire.norms.monotone import MonotoneHearing
from voirdire.norms.parity import ParityHearing
from voirdire.norms.permissible import PermissibleHearing
from voirdire.norms.rule import RuleHearing
from voirdire.policy import Norm

__all__ = ["Hearing", "Judgment", "open_hearing"]

_HEARINGS: dict[str, type[Hearing[Any]]] = {
    "rule": RuleHearing,
    "consistent": ConsistentHearing,
    "invariant": InvariantHearing,
    "monotone": MonotoneHearing,
    "parity": ParityHearing,
    "permissible": PermissibleHearing,
}


def open_hearing(norm: Norm[Any], facts: Facts, method: Method) -> Hearing[Any]:
    return _HEARINGS[norm.spec.kind](norm, facts, method)
