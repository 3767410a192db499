"""Split inputs into groups by columns or terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc
from pydantic import JsonValue

from voirdire import limits
from voirdire.arrays import Ints, combine
from voirdire.dialogue.examples import plain_value
from voirdire.dialogue.facts import Facts
from voirdire.errors import InputError, Place
from voirdire.policy import Literal, Norm
from voirdire.policy import vectors as v
from voirdire.policy.evaluation import TRUE, UNKNOWN
from voirdire.wording import show

Label = dict[str, JsonValue]


@dataclass(frozen=True, slots=True, eq=False)
class Axis:
    """A column or a term, as codes that follow the order of its values. The code -1 is unknown."""

    name: str
    codes: Ints
    values: Any

    @classmethod
    def of(cls, name: str, facts: Facts, norm: Norm[Any]) -> "Axis":
        if name in facts.policy.terms:
            truth = facts.truth(Literal(name))
            return cls(name, np.where(truth == UNKNOWN, -1, truth == TRUE), [False, True])
        column = facts.inputs.column(name)
        if v.kind(column) in ("list", "record"):
            place = next((mention.place for mention in norm.mentions if mention.column == name), norm.place)
            raise InputError(place.error("type", f"`{name}` holds no single values to group by", "group by a term"))
        codes, values = v.value_codes(column)
        order = pc.sort_indices(values).to_numpy()
        return cls(name, np.append(np.argsort(order), -1).astype(np.int32).take(codes), values.take(order).to_pylist())

    def value(self, code: int) -> JsonValue:
        return None if code < 0 else plain_value(self.values[code])


def split(axes: Sequence[Axis], indices: Ints, place: Place) -> tuple[Ints, list[Label]]:
    """Return the group of each of `indices`, and each group's values. An unknown value is a value like any other."""
    groups, first = combine([axis.codes.take(indices) + 1 for axis in axes], len(indices))
    limits.GROUPS.check(len(first), place)
    return groups, [{axis.name: axis.value(axis.codes[index]) for axis in axes} for index in indices[first]]


def in_words(label: Label) -> str:
    return ", ".join(f"{name} = {show(value)}" for name, value in label.items())
