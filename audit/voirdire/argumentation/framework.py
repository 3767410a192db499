"""An argumentation framework (Dung 1995), as arrays."""

from dataclasses import dataclass

from voirdire.arrays import Ints


@dataclass(frozen=True, slots=True, eq=False)
class Framework:
    """Arguments 0 to `size` - 1, where `attackers[i]` attacks `targets[i]`."""

    size: int
    attackers: Ints
    targets: Ints
