"""What an audit found. Every report is rendered from these values alone."""

from voirdire.record.findings import (
    WORST_FIRST,
    Acceptance,
    Belief,
    Case,
    DescriptorReport,
    Finding,
    Group,
    Interval,
    Move,
    NonMonotonicPair,
    Subclass,
    TopicReport,
    Verdict,
    Witness,
    worst,
)
from voirdire.record.summary import FORMAT_VERSION, AuditRecord, DataSource, ModelSource, PolicySource, Repeats

__all__ = [
    "FORMAT_VERSION",
    "WORST_FIRST",
    "Acceptance",
    "AuditRecord",
    "Belief",
    "Case",
    "DataSource",
    "DescriptorReport",
    "Finding",
    "Group",
    "Interval",
    "ModelSource",
    "Move",
    "NonMonotonicPair",
    "PolicySource",
    "Repeats",
    "Subclass",
    "TopicReport",
    "Verdict",
    "Witness",
    "worst",
]
