"""The verifiers of designs, and the frame that they share."""

from voirdire.formal.designs import Design, describe_sources, load_design, read_sources
from voirdire.formal.outcomes import Deadline, Exhausted, Property, nothing_to_check, property_finding
from voirdire.formal.simulation import Scene, Simulator, Walk

__all__ = [
    "Deadline",
    "Design",
    "Exhausted",
    "Property",
    "Scene",
    "Simulator",
    "Walk",
    "describe_sources",
    "load_design",
    "nothing_to_check",
    "property_finding",
    "read_sources",
]
