"""The keys of an experiment."""

import re
import typing
from typing import Annotated

from pydantic import BeforeValidator, Field

from voirdire import limits
from voirdire.policy import Resolver, Uses
from voirdire.policy.schema import Cell, Narrowed, Text, listed
from voirdire.policy.values import spelling
from voirdire.wording import show

Values = Annotated[list[Cell], BeforeValidator(listed, json_schema_input_type=Cell | list[Cell]), Field(min_length=1)]
Bound = typing.Literal["ratio", "difference"]


def is_placeholder(slot: str) -> bool:
    return re.fullmatch(r"\{[^{}]+\}", slot) is not None


class Experiment(Narrowed):
    """The same inputs must fare alike, whichever group's value they are given."""

    kind = "experiment"

    experiment: Text
    """A descriptor, or a number such as `output.probability`."""
    assign: Annotated[dict[Text, Annotated[dict[Text, Values], Field(min_length=2)]], Field(min_length=1)]
    """For a column, or a `{placeholder}` inside texts: each group's values. Several columns change together."""
    ratio: Annotated[float, Field(gt=0, le=1)] | None = None
    """The least ratio of one group's rate or mean to another's. With no `difference`, it is 0.8."""
    difference: Annotated[float, Field(ge=0)] | None = None
    adverse: bool = False
    """Whether more of it is worse."""
    confidence: Annotated[float, Field(ge=0.5, lt=1)] | typing.Literal["none"] = 0.95
    """With `none`, every row is asked, and the plain figures decide."""

    @property
    def risk(self) -> float:
        return 1 - (0.95 if self.confidence == "none" else self.confidence)

    @property
    def groups(self) -> list[str]:
        return list(next(iter(self.assign.values())))

    @property
    def bounds(self) -> dict[Bound, float]:
        given: dict[Bound, float | None] = {"ratio": self.ratio, "difference": self.difference}
        return {name: bound for name, bound in given.items() if bound is not None} or {"ratio": 0.8}

    def uses(self, resolve: Resolver) -> Uses:
        values = {slot: [value for own in groups.values() for value in own] for slot, groups in self.assign.items()}
        for slot, groups in self.assign.items():
            place = resolve.key_place("assign", slot)
            limits.EXPERIMENT_GROUPS.check(len(groups), place)
            limits.EXPERIMENT_VALUES.check(len(values[slot]), place)
            if set(groups) != set(self.groups):
                hint = "columns change together under the same groups: give other groups a norm of their own"
                resolve.refuse(place, "invalid-value", f"`{slot}` has other groups than the first column", hint)
        self._require_distinct(resolve)
        numeric = re.search(r"\boutput\b(?!-)", self.experiment) is not None
        if not numeric and (self.difference or 0) >= 1:
            message, hint = "two rates never differ by more than 1", "write five points as 0.05"
            resolve.refuse(resolve.place("difference"), "invalid-value", message, hint)
        body = resolve.atoms(self.when, "when")
        for position, literal in enumerate(body):
            resolve.term(literal.atom, "when", position)
        columns = {slot: groups for slot, groups in self.assign.items() if not is_placeholder(slot)}
        return Uses(
            body=body,
            head=None if numeric else resolve.descriptor(self.experiment, "experiment"),
            numbers=(resolve.number(self.experiment, "experiment"),) if numeric else (),
            mentions=resolve.columns(columns, "assign", changed=True, contrasted=True, added=True),
            assigned=values,
        )

    def _require_distinct(self, resolve: Resolver) -> None:
        seen: dict[object, str] = {}
        for group in self.groups:
            lists = tuple(frozenset(map(spelling, groups.get(group, ()))) for groups in self.assign.values())
            if (twin := seen.setdefault(lists, group)) != group:
                message = f"`{twin}` and `{group}` have the same values, and so could never differ"
                resolve.refuse(resolve.place("assign"), "invalid-value", message)
        # Of several columns, one may be the same for two groups that another tells apart.
        owners: dict[object, str] = {}
        for slot, groups in self.assign.items() if len(self.assign) == 1 else ():
            for group, value in ((group, value) for group, own in groups.items() for value in own):
                if (other := owners.setdefault(spelling(value), group)) != group:
                    message = f"`{show(value)}` is in both `{other}` and `{group}`, which would thin out their gap"
                    resolve.refuse(resolve.place("assign", slot, group), "invalid-value", message)
                    return
