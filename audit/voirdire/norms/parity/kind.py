"""Count the groups of a parity norm, and say how they stand."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from voirdire import limits
from voirdire.arrays import Floats, Ints, Mask
from voirdire.dialogue.examples import MOST_WITNESSES
from voirdire.dialogue.facts import Facts, as_numbers
from voirdire.dialogue.seams import Method
from voirdire.errors import Diagnostic, InputError
from voirdire.norms.kind import Kind
from voirdire.norms.parity.disparity import FAILS, OPEN, REACHES, Disparity
from voirdire.norms.parity.keys import Parity
from voirdire.norms.shared.grouping import Axis, in_words, split
from voirdire.norms.shared.topics import Topics
from voirdire.policy import Norm
from voirdire.policy.values import respelt, spelling, value_hint
from voirdire.record import Coverage, Group, Legend, Witness
from voirdire.record.measures import rate_and_ratio
from voirdire.verdicts import Outcome, Result
from voirdire.wording import count, percent, series, show

_METHOD = (
    "For parity, each group's rate is compared with a reference group's, on real rows only. Unless the policy asks "
    "for exact fractions, a group passes or fails only when chance is ruled out."
)


class ParityKind(Kind[Parity]):
    keys = Parity
    uniform_keeps = True

    def __init__(self, norm: Norm[Parity], facts: Facts, method: Method) -> None:
        super().__init__(norm, facts, method)
        if any(part.operator == "median" for part in facts.policy.parts(facts.policy.conditions_of(norm))):
            self.facts = facts.stratified(None, None)
            everyone = np.arange(facts.inputs.size)
            strata = np.where(_known(self._strata, len(everyone)), split(self._strata, everyone, norm.place)[0], -1)
            super().__init__(norm, facts.stratified(strata, self._weights), method)

    def explain(self) -> tuple[str, Legend]:
        spec = self.spec
        within = f" within each {series(spec.within)}" if spec.within else ""
        against = in_words(dict(spec.reference)) if spec.reference else "the best-treated group"
        harm = " (a harm)" if spec.adverse else ""
        rate = f"the rate of {self.norm.head}{harm} in each group by {series(spec.across)}{within}"
        statement = f"{rate} has a ratio of at least {spec.ratio:g} to that of {against}{self.members.narrowing}"
        return statement, Legend(failure="group", method=_METHOD)

    @cached_property
    def topics(self) -> Topics:
        return Topics(self)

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
        warnings = []
        counted = (self._weights > 0) & self.members.possible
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

    @cached_property
    def _states(self) -> Ints:
        """For each row 0, 1 or 2 as it is selected, not, or unknown; and 3 more if it only may be in the class."""
        answers = np.append(self.descriptions.against, 2).astype(np.int8)[self.topics.said]
        return np.asarray(answers + np.int8(3) * ~self.members.certain)

    @cached_property
    def _counted(self) -> Mask:
        return np.asarray(self.members.possible & (self._weights > 0))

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

    def judge(self) -> Outcome:
        levels, weights, bar = self._tables(), self._weights, f"{self.spec.ratio:g}"
        tables = [table for level in levels for table in level]
        listed = [table.groups() for table in tables]
        groups = [group for table in listed for group in table]
        failing, open_, reaching = (
            [
                (g, own)
                for table, own in zip(tables, listed, strict=True)
                for g, r in zip(own, table.results, strict=True)
                if r is result
            ]
            for result in (FAILS, OPEN, REACHES)
        )
        # The largest groups first, for they are the surest.
        failing.sort(key=lambda found: (-found[0].size, _rank(found)))
        in_class, grouped = self._counted & (self._states < 3), _known([*self._strata, *self._axes], len(weights))
        size, ungrouped = int(weights[in_class].sum()), int(weights[in_class & ~grouped].sum())
        listed_rows = _known(self._strata, len(weights)) & np.any([axis.codes >= 0 for axis in self._axes], axis=0)
        doubtful, obstacle = (
            np.flatnonzero(self._counted & (self._states >= 2) & listed_rows),
            self._obstacle(levels, size),
        )
        result = Result(gaps=obstacle is not None or len(doubtful) > 0)
        if failing:
            more = f"; {count(len(failing) - 1, 'more group fails', 'more groups fail')}" if len(failing) > 1 else ""
            result = replace(result, failed=f"{self._compare(*failing[0])}, below {bar}{self._certainty}{more}.")
        elif len(doubtful) and (obstacle or open_):
            doubt = f"{count(len(doubtful), 'row')} could change that: {self.descriptions.why_unknown(doubtful)}"
            result = Result(unknown=f"No group is shown to be below a ratio of {bar}, but {doubt}.")
        elif obstacle:
            lead = "Not every group could be tested" if reaching else "Nothing was tested"
            result = Result(unknown=f"{lead}: {obstacle}." if size else self.members.empty)
        elif open_:
            unsure = f"on so few rows it may be on either side of {bar}; {self._rows_needed(tables, size)}"
            result = Result(unsure=f"{self._compare(*min(open_, key=_rank))}, but {unsure}.")
        else:
            lowest = min(reaching, key=_rank)[0]
            least = "" if lowest.ratio is None else f"; the lowest is {_ratio(lowest.ratio)}, for {_name(lowest)}"
            result = replace(
                result, held=f"Every group's ratio for {self.norm.head} reaches {bar}{self._certainty}{least}."
            )
        details = self.topics.details(doubtful[:0])
        witnesses = [self._witness(*found) for found in failing[:MOST_WITNESSES]]
        details |= {"groups": groups, "threshold": self.spec.ratio, "witnesses": witnesses}
        if ungrouped:
            who, names = (
                count(ungrouped, "input has", "inputs have"),
                series([*self.spec.across, *self.spec.within], "or"),
            )
            details["notes"] = [f"{who} an unknown {names}: the tables by that leave them out."]
        return Outcome(
            result=result,
            coverage=Coverage(tested=sum(table.tested for table in levels[0]), of=size),
            measures=[m for group in groups for m in rate_and_ratio(group, self.spec.ratio, adverse=self.spec.adverse)],
            counts={
                "inputs": size,
                "breaches": len(failing),
                "excused": 0,
                "unknown": int(weights[self._counted & (~grouped | (self._states >= 2))].sum()),
                "attacks": 0,
                "grouped": size - ungrouped,
                "ungrouped": ungrouped,
            },
            details=details,
        )

    def _obstacle(self, levels: list[list[Disparity]], size: int) -> str | None:
        said = self.topics.said[self._counted]
        if size and not (self._states[self._counted] == 0).any():
            constant = (
                f", for the model is constant: every answer is {self.descriptions.names[said[0]]}"
                if said.min() == said.max() >= 0
                else ""
            )
            return f"nobody got {self.norm.head}{constant}"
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
            results = {result for table in tables for result in table.scaled(factor).results}
            if FAILS in results or OPEN not in results:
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
        return self.examples.witness(self._compare(group, table), *np.flatnonzero(members)[:3])


def _known(axes: list[Axis], size: int) -> Mask:
    known = np.ones(size, dtype=bool)
    for axis in axes:
        known &= axis.codes >= 0
    return known


def _rank(found: tuple[Group, list[Group]]) -> float:
    return math.inf if found[0].ratio is None else found[0].ratio


def _name(group: Group) -> str:
    return in_words(group.group) + (f" where {in_words(group.stratum)}" if group.stratum else "")


def _ratio(ratio: float | None) -> str:
    """Cut a ratio down rather than round it, so that one just under the bar never reads as reaching it."""
    return "undefined" if ratio is None else f"{math.floor(round(ratio * 1000, 9)) / 1000:g}"
