"""What every finding says in figures: how much was tested, what is in doubt, and what was measured."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from pydantic import Field, JsonValue

from voirdire.record.values import Value

if TYPE_CHECKING:
    from voirdire.record.findings import Group, Interval


class Coverage(Value):
    """Of the inputs that a norm is about, those on which it could have failed."""

    tested: int
    of: int


class Doubt(Value):
    """A named reason why a test may have been unable to fail."""

    code: str
    message: str
    """One sentence, with what would lift it."""
    set_aside: bool = False


class Measure(Value):
    name: str
    group: dict[str, JsonValue] = Field(default_factory=dict)
    """Empty for the whole class."""
    stratum: dict[str, JsonValue] = Field(default_factory=dict)
    size: int | float
    value: float | None
    """None where it is undefined."""
    low: float | None = None
    high: float | None = None
    better: Literal["higher", "lower"]
    share: bool = False
    """Whether it is a share of `size`, which reports write as a percentage."""
    bound: float | None = None
    """The worst value that the norm allows."""
    other_bound: float | None = None
    """The bound on the other side, where the norm allows only a range."""


class Driver(Value):
    """A column's part in a gap between two groups."""

    column: str
    share: float
    """The part of the gap that it carries through the model. It is negative where the column narrows the gap."""
    proxy: float
    """How well it gives the group away, from 0 to 1."""
    low: float
    high: float
    """The interval of `share`."""


class Point(Value):
    x: float
    y: float
    low: float | None = None
    high: float | None = None
    """The interval of `y`."""


class Curve(Value):
    """One group's picture, with both axes from 0 to 1."""

    name: Literal["reliability", "lorenz"]
    group: dict[str, JsonValue] = Field(default_factory=dict)
    stratum: dict[str, JsonValue] = Field(default_factory=dict)
    points: list[Point]


def breach_share(
    breaches: int,
    tested: int,
    interval: "Interval | None" = None,
    tolerance: float | None = None,
    group: dict[str, JsonValue] | None = None,
) -> Measure:
    return Measure(
        name="breach_share",
        group=group or {},
        size=tested,
        value=min(breaches / tested, 1) if tested else None,
        better="lower",
        share=True,
        bound=tolerance or None,
        **dict(interval or {}),
    )


def rate_and_ratio(group: "Group", least_ratio: float | None, *, adverse: bool) -> Iterator[Measure]:
    shared = {"group": group.group, "stratum": group.stratum, "size": group.effective_size or group.size}
    rate = {"name": "rate", "value": group.rate, "better": "lower" if adverse else "higher", "share": True}
    ratio = {"name": "ratio", "value": group.ratio, "better": "higher", "bound": least_ratio}
    for own, interval in ((rate, group.interval), (ratio, group.ratio_interval)):
        yield Measure.model_validate(shared | own | dict(interval or {}))
