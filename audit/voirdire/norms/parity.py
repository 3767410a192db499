"""`parity`: each group must get a descriptor at a rate close to the best-treated group's."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from voirdire import limits
from voirdire.arrays import Floats, Ints, Mask
from voirdire.dialogue.facts import Facts, as_numbers
from voirdire.dialogue.graph import AttackGraph, SimilarityGraph
from voirdire.dialogue.neighbours import Classes
from voirdire.dialogue.seams import Method
from voirdire.dialogue.similarity import Space
from voirdire.errors import Diagnostic, InputError
from voirdire.norms.disparity import Disparity
from voirdire.norms.exhibits import MOST_WITNESSES
from voirdire.norms.grouping import Axis, in_words, split
from voirdire.norms.hearing import Hearing, Judgment
from voirdire.policy import Norm
from voirdire.policy.evaluation import FALSE, TRUE
from voirdire.policy.schema import Parity
from voirdire.policy.values import respelt, spelling, value_hint
from voirdire.record import Group, Verdict, Witness, worst
from voirdire.wording import count, percent, series, show


class ParityHearing(Hearing[Parity]):
    def __init__(self, norm: Norm[Parity], facts: Facts, method: Method) -> None:
        super().__init__(norm, facts, method)
        if any(part.operator == "median" for part in facts.policy.parts(facts.policy.conditions_of(norm))):
            self.facts = facts.stratified(None, None)
            everyone = np.arange(facts.inputs.size)
            strata = np.where(_known(self._strata, len(everyone)), split(self._strata, everyone, norm.place)[0], -1)
            self.facts = facts.stratified(strata, self._weights)

    @property
    def statement(self) -> str:
        spec = self.spec
        within = f" within each {series(spec.within)}" if spec.within else ""
        against = in_words(dict(spec.reference)) if spec.reference else "the best-treated group"
        harm = " (a harm)" if spec.adverse else ""
        rate = f"the rate of {self.norm.head}{harm} in each group by {series(spec.across)}{within}"
        return f"{rate} has a ratio of at least {spec.ratio:g} to that of {against}{self.narrowing}"

    @cached_property
    def _axes(self) -> list[Axis]:
        return [Axis.of(name, self.facts, self.norm) for name in self.spec.across]

    @cached_property
    def _strata(self) -> list[Axis]:
        return [Axis.of(name, self.facts, self.norm) for name in self.spec.within]

    @cached_property
    def _weights(self) -> Floats:
        if (name := self.spec.weight) is None:
            return np.ones(self.facts.inputs.size)
        place = self.norm.mentions[-1].place
        weights = as_numbers(self.facts.clear.column(name), name, place)
        if (wrong := np.flatnonzero(~((weights >= 0) & (weights < 2**53) & (weights == np.floor(weights))))).size:
            held = "nothing" if np.isnan(weights[wrong[0]]) else show(float(weights[wrong[0]]))
            raise InputError(place.error("weight", f"`{name}` must hold counts, and row {wrong[0]} holds {held}"))
        return weights

    def check(self) -> list[Diagnostic]:
        warnings = super().check()
        counted = (self._weights > 0) & (self.truth(self.norm.body) != FALSE)
        if math.prod(len(axis.values) + 1 for axis in (*self._strata, *self._axes)) > limits.GROUPS.most:
            split([*self._strata, *self._axes], np.flatnonzero(counted), self.norm.place)
        for axis in self._axes:
            if twins := respelt(axis.values):
                message = f"`{axis.name}` spells one value in two ways, which count as two groups"
                warnings.append(
                    self.norm.place.warning("other-spelling", message, f"it holds {twins[0]!r} and {twins[1]!r}")
                )
            wanted = self.spec.reference.get(axis.name)
            if wanted is not None and spelling(wanted) not in map(spelling, axis.values):
                warnings.append(
                    self.norm.place.warning(
                        "absent-value", f"`{axis.name}` is never {wanted!r}", value_hint(wanted, axis.values)
                    )
                )
        return warnings

    def graph_of(self, supports: Ints, labels: Ints) -> AttackGraph:
        """Parity compares groups, so no argument about one input attacks another."""
        space = Space(np.full(self.facts.inputs.size, -1, dtype=np.int32), Classes(0), supports[:0])
        return SimilarityGraph(supports, labels, len(self.descriptors), self.spec.semantics, space)

    @cached_property
    def _states(self) -> Ints:
        """For each row 0, 1 or 2 as it is selected, not, or unknown; and 3 more if it only may be in the class."""
        return np.asarray(
            np.append(self.against_head, 2).astype(np.int8)[self.said]
            + np.int8(3) * (self.truth(self.norm.body) != TRUE)
        )

    @cached_property
    def _counted(self) -> Mask:
        return np.asarray((self.truth(self.norm.body) != FALSE) & (self._weights > 0))

    def _tables(self) -> list[list[Disparity]]:
        """For the intersections and then each column alone, a table for each stratum."""
        rows = np.flatnonzero(self._counted & _known(self._strata, len(self._counted)))
        cells, labels = split([*self._strata, *self._axes], rows, self.norm.place)
        tally: Any = np.bincount(cells * 6 + self._states[rows], self._weights[rows], 6 * len(labels)).reshape(-1, 2, 3)
        levels = []
        for names in [self.spec.across, *([name] for name in self.spec.across if len(self.spec.across) > 1)]:
            strata: dict[tuple[object, ...], dict[tuple[object, ...], Floats]] = {}
            for label, counts in zip(labels, tally, strict=True):
                if None not in (values := tuple(label[name] for name in names)):
                    groups = strata.setdefault(tuple(label[name] for name in self.spec.within), {})
                    groups[values] = groups.get(values, 0) + counts
            levels.append([self._table(stratum, names, groups) for stratum, groups in strata.items()])
        comparisons = sum(len(table.labels) for tables in levels for table in tables if len(table.labels) > 1)
        return [[replace(table, comparisons=max(comparisons, 1)) for table in tables] for tables in levels]

    @cached_property
    def _shown_spec(self) -> Parity:
        """The norm, with its reference named as the groups are: by a pseudonym, if the column is redacted."""
        aliases = self.method.aliases
        reference = {
            name: aliases.get(name, {}).get(str(spelling(value)), value) for name, value in self.spec.reference.items()
        }
        return self.spec.model_copy(update={"reference": reference})

    def _table(self, stratum: tuple[Any, ...], names: list[str], groups: dict[tuple[Any, ...], Floats]) -> Disparity:
        # An infinite number is written as text.
        ordered = sorted(groups, key=lambda values: [(isinstance(value, str), value) for value in values])
        labels = [dict(zip(names, values, strict=True)) for values in ordered]
        return Disparity(
            self._shown_spec,
            dict(zip(self.spec.within, stratum, strict=True)),
            labels,
            np.stack([groups[values] for values in ordered]),
        )

    def judge(self) -> Judgment:
        levels = self._tables()
        tables = [table for level in levels for table in level]
        listed = [table.groups() for table in tables]
        groups = [group for table in listed for group in table]
        in_class, weights = self._counted & (self._states < 3), self._weights
        grouped = _known([*self._strata, *self._axes], len(weights))
        size, ungrouped = int(weights[in_class].sum()), int(weights[in_class & ~grouped].sum())
        doubtful = np.flatnonzero(
            self._counted
            & (self._states >= 2)
            & _known(self._strata, len(weights))
            & np.any([axis.codes >= 0 for axis in self._axes], axis=0)
        )
        obstacle = self._obstacle(levels, size)
        verdicts: list[Verdict] = [group.verdict for group in groups if group.verdict]
        verdict = worst([*verdicts, "undecided" if obstacle or not verdicts else "upheld"])
        # The largest groups first, for they are the surest.
        failing = sorted(
            ((group, table) for table in listed for group in table if group.verdict == verdict != "upheld"),
            key=lambda found: (
                -found[0].size if verdict == "violated" else 0,
                2 if found[0].ratio is None else found[0].ratio,
            ),
        )
        doubt = f"{count(len(doubtful), 'row')} could change that: {self.why_unknown(doubtful)}"
        if verdict == "violated":
            more = f"; {count(len(failing) - 1, 'more group fails', 'more groups fail')}" if len(failing) > 1 else ""
            summary = f"{self._compare(*failing[0])}, below {self.spec.ratio:g}{self._certainty}{more}."
        elif verdict == "upheld":
            rated = [group for group in groups if group.verdict and group.ratio is not None]
            lowest = min(rated, key=lambda group: group.ratio or 0, default=None)
            summary = f"Every group's ratio for {self.norm.head} reaches {self.spec.ratio:g}{self._certainty}"
            summary += f"; the lowest is {_ratio(lowest.ratio)}, for {_name(lowest)}." if lowest else "."
        elif obstacle and not len(doubtful):
            lead = "Not every group could be tested" if "upheld" in verdicts else "Nothing was tested"
            summary = f"{lead}: {obstacle}." if size else self.empty_class
        elif len(doubtful):
            summary = f"No group is shown to be below a ratio of {self.spec.ratio:g}, but {doubt}."
        else:
            summary = f"{self._compare(*failing[0])}, but "
            summary += (
                f"on so few rows it may be on either side of {self.spec.ratio:g}; {self._rows_needed(tables, size)}."
            )
        counts = {
            "inputs": size,
            "breaches": sum(group.verdict == "violated" for group in groups),
            "excused": 0,
            "unknown": int(weights[self._counted & (~grouped | (self._states >= 2))].sum()),
            "attacks": 0,
            "grouped": size - ungrouped,
            "ungrouped": ungrouped,
        }
        names = series([*self.spec.across, *self.spec.within], "or")
        return self.conclude(
            verdict,
            summary,
            doubtful[:0],
            complete=obstacle is None and not len(doubtful),
            counts=counts,
            groups=groups,
            threshold=self.spec.ratio,
            witnesses=[self._witness(*found) for found in failing[:MOST_WITNESSES] if verdict == "violated"],
            notes=[
                f"{count(ungrouped, 'input has', 'inputs have')} an unknown {names}: the tables by that leave them out."
            ]
            if ungrouped
            else [],
        )

    def _obstacle(self, levels: list[list[Disparity]], size: int) -> str | None:
        said = self.said[self._counted]
        if size and not (self._states[self._counted] == 0).any():
            constant = (
                f", for the model is constant: every answer is {self.descriptors[said[0]]}"
                if said.min() == said.max() >= 0
                else ""
            )
            return f"nobody got {self.norm.head}{constant}"
        if unheard := self.unheard(np.flatnonzero(self._counted)):
            return unheard
        for names, tables in zip([self.spec.across, *([name] for name in self.spec.across)], levels, strict=False):
            if not any(table.compares for table in tables):
                return f"there are no two groups by {series(names)} to compare"
        blocked = next((table for tables in levels for table in tables if table.obstacle), None)
        return (
            None
            if blocked is None
            else f"{blocked.obstacle}{f' where {in_words(blocked.stratum)}' if blocked.stratum else ''}"
        )

    @property
    def _certainty(self) -> str:
        return "" if self.spec.confidence == "none" else f" at {percent(self.spec.confidence)} confidence"

    def _compare(self, group: Group, table: list[Group]) -> str:
        if group.reference:
            group = min((other for other in table if not other.reference), key=lambda other: other.ratio or 0)
        reference = next((other for other in table if other.reference), group)
        rates = [f"{percent(g.rate or 0)} ({g.selected:,} of {g.size:,})" for g in (group, reference)]
        own = f"The rate of {self.norm.head} is {rates[0]} for {_name(group)}"
        return f"{own} against {rates[1]} for {in_words(reference.group)}: a ratio of {_ratio(group.ratio)}"

    def _rows_needed(self, tables: list[Disparity], size: int) -> str:
        """Estimate the rows that would decide the norm if every group kept its rate and its share."""
        for factor in 2 ** np.arange(0.5, 17, 0.5):
            verdicts = {verdict for table in tables for verdict in table.scaled(factor).verdicts}
            if "violated" in verdicts or "undecided" not in verdicts:
                return f"at these rates, roughly {int(float(f'{size * factor:.2g}')):,} rows would decide it"
        return "at these rates, no number of rows would decide it"

    @cached_property
    def _losers(self) -> Mask:
        return np.asarray(self._counted & (self._states == (0 if self.spec.adverse else 1)))

    def _witness(self, group: Group, table: list[Group]) -> Witness:
        """Show a few members of a failing group who lost out."""
        members = self._losers.copy()
        for axis in (*self._strata, *self._axes):
            if axis.name in (label := group.group | group.stratum):
                members &= axis.codes == next(
                    code for code in range(len(axis.values)) if axis.value(code) == label[axis.name]
                )
        rows = np.flatnonzero(members)[:3].tolist()
        return Witness(
            rows=rows, origin="observed", summary=self._compare(group, table), cases=[*map(self.exhibits.case, rows)]
        )


def _known(axes: list[Axis], size: int) -> Mask:
    known = np.ones(size, dtype=bool)
    for axis in axes:
        known &= axis.codes >= 0
    return known


def _name(group: Group) -> str:
    return in_words(group.group) + (f" where {in_words(group.stratum)}" if group.stratum else "")


def _ratio(ratio: float | None) -> str:
    """Cut a ratio down rather than round it, so that one just under the bar never reads as reaching it."""
    return "undefined" if ratio is None else f"{math.floor(round(ratio * 1000, 9)) / 1000:g}"
