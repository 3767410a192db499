"""The keys of a parity norm."""

from dataclasses import replace
from types import MappingProxyType
from typing import Annotated

from pydantic import Field

from voirdire.norms.groups.keys import GroupKeys
from voirdire.norms.shared.topics import TopicKeys
from voirdire.policy import Resolver, Uses
from voirdire.policy.schema import Names, Text


class Parity(GroupKeys, TopicKeys):
    """Each group must get a descriptor at a rate close to the best-treated group's."""

    kind = "parity"
    in_version_1 = MappingProxyType({"interval": "exact"})

    parity: Text
    """A descriptor."""
    across: Annotated[Names, Field(min_length=1)]
    """Columns or terms. Their intersections are judged, and each alone."""
    ratio: Annotated[float, Field(gt=0, le=1)] = 0.8
    adverse: bool = False
    """Whether the descriptor is a harm."""

    def uses(self, resolve: Resolver) -> Uses:
        uses = super().uses(resolve)
        return replace(uses, body=self.limited(uses.body, resolve), head=resolve.descriptor(self.parity, "parity"))
