"""What a table's columns hold, and which of them look protected."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from voirdire.policy import vectors as v
from voirdire.policy import vocabulary as said
from voirdire.policy.columns import Columns
from voirdire.wording import series, show, words

_FEW, _MOST_GROUPS = 12, 250


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: str
    values: list[Any]
    """Commonest first."""
    counts: list[int]
    blanks: int

    @cached_property
    def words(self) -> list[str]:
        return words(self.name)

    @property
    def single(self) -> bool:
        return self.kind in ("text", "number", "boolean") and bool(self.values)

    @property
    def categorical(self) -> bool:
        return self.single and 2 <= len(self.values) <= _FEW

    @property
    def continuous(self) -> bool:
        """Whether its numbers are too many or too fine to be codes."""
        if self.kind != "number" or len(self.values) < 3:
            return False
        return len(self.values) > _FEW or any(value % 1 for value in self.values)

    @property
    def protected(self) -> bool:
        named = any(each.among(self.words) for each in (said.SEX_OR_RACE, said.PROTECTED, said.AGE))
        texts = self.values if self.kind == "text" and self.categorical else []
        hinted = self.words == ["personal", "status"] or any(said.PROTECTED_VALUES.among(words(t)) for t in texts)
        groups = self.single and len(self.values) > 1 and (self.kind == "number" or len(self.values) <= _MOST_GROUPS)
        return groups and (named or hinted)

    @property
    def measured(self) -> bool:
        return self.kind == "number" and len(self.values) > 2 and not (self.protected or said.CODE.among(self.words))

    @property
    def reference(self) -> str:
        plain = re.fullmatch(r"[a-z]+(_[a-z0-9]+)+|age|income|score", self.name)
        return f"input.{self.name}" if plain else f"input[{literal(self.name)}]"

    def quantile(self, share: float) -> Any:
        order = np.argsort(self.values)
        totals = np.cumsum(np.take(self.counts, order))
        return self.values[order[np.searchsorted(totals, share * totals[-1])]]

    def summary(self) -> str:
        if not self.values:
            return "empty"
        if self.kind == "number" and not self.categorical:
            return f"numbers from {show(min(self.values))} to {show(max(self.values))}"
        more = len(self.values) - 5
        return series([*(show(value, 24) for value in self.values[:5]), *([f"{more:,} more"] if more > 0 else [])])


def profile(table: Columns) -> list[Column]:
    columns = []
    for name in table.names:
        codes, values = v.value_codes(table[name])
        counts = np.bincount(codes[codes >= 0], minlength=len(values))
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        held = values.take(order).to_pylist()
        columns.append(Column(name, v.kind(values), held, counts[order].tolist(), int((codes < 0).sum())))
    return columns


def protected_sets(inputs: Sequence[Column]) -> list[list[Column]]:
    """Sex and race are judged together. Each other column stands alone, or the groups would be too small to decide."""
    found = [column for column in inputs if column.protected]
    # A column such as race-sex only repeats two others.
    alone = {column.words[0] for column in found if len(column.words) == 1}
    found = [column for column in found if len(column.words) < 2 or not alone.issuperset(column.words)]
    main = [column for column in found if said.SEX_OR_RACE.among(column.words) and column.categorical][:2]
    sets = [main] * bool(main) + [[column] for column in found if column not in main]
    groups = sorted((c for c in inputs if c.categorical), key=lambda c: ("group" not in c.words, c.kind != "text"))
    return sets or [[column] for column in groups[:1]]


def literal(value: Any) -> str:
    """Write a value as a condition takes it."""
    return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value, ensure_ascii=False)


def slug(text: str) -> str:
    """Return what can stand in a name."""
    return "_".join(re.findall("[a-z0-9]+", text.lower()))[:40]
