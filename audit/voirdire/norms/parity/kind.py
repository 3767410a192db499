"""Count the groups of a parity norm, and say how they stand."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from voirdire import limits
from voirdire.arrays import Floats, Ints, Mask
from voirdire.dialogue.examples import MOST_WITNESSES
from voirdire.dialogue.facts import Facts, as_numbers
from voirdire.dialogue.seams import Method
from voirdire.errors import Diagnostic, InputError
from voirdire.norms.kind import Kind
from voirdire.norms.parity import left_out
from voirdire.norms.parity.disparity import OBSTACLES, Disparity
from voirdire.norms.parity.figures import list_groups
from voirdire.norms.parity.keys import Parity
from voirdire.norms.parity.summary import Summary
from voirdire.norms.parity.tally import MAYBE, PASSED_OVER, SELECTED, UNKNOWN, Tally
from voirdire.norms.shared.gap import Gap
from voirdire.norms.shared.grouping import Axis, Grouping, in_words, known, split
from voirdire.norms.shared.standing import matching
from voirdire.norms.shared.topics import Topics
from voirdire.policy import Norm
from voirdire.policy.values import respelt, spelling, value_hint
from voirdire.record import Coverage, Legend, Witness
from voirdire.record.measures import rate_and_ratio
from voirdire.verdicts import Outcome, Reservation, Result
from voirdire.wording import count, series, show

_METHOD = "For parity, each group's rate is compared with a reference group's, on real rows only."
_BY_INTERVAL = "A group passes or fails only when chance is ruled out."
_BY_SIGNIFICANCE = "A group passes on its plain ratio. It fails if that is too low and its gap is significant."
_BY_FRACTIONS = "A group passes or fails on its plain ratio, with no regard to chance."


class ParityKind(Kind[Parity]):
    keys = Parity
    uniform_keeps = True

    def __init__(self, norm: Norm[Parity], facts: Facts, method: Method) -> None:
        super().__init__(norm, facts, method)
        if any(part.operator == "median" for part in facts.policy.parts(facts.policy.conditions_of(norm))):
            self.facts = facts.stratified(None, None)
            everyone = np.arange(facts.inputs.size)
            strata = np.where(known(self._strata, len(everyone)), split(self._strata, everyone, norm.place)[0], -1)
            super().__init__(norm, facts.stratified(strata, self._weights), method)

    def explain(self) -> tuple[str, Legend]:
        spec = self.spec
        within = f" within each {series(spec.within)}" if spec.within else ""
        against = in_words(dict(spec.reference)) if spec.reference else "the best-treated group"
        harm = " (a harm)" if spec.adverse else ""
        rate = f"the rate of {self.norm.head}{harm} in each group by {series(spec.across)}{within}"
        statement = f"{rate} has a ratio of at least {spec.ratio:g} to that of {against}{self.members.narrowing}"
        test = _BY_SIGNIFICANCE if spec.test == "significance" else _BY_INTERVAL
        method = f"{_METHOD} {_BY_FRACTIONS if spec.confidence == 'none' else test}"
        return statement, Legend(failure="group", method=method)

    @cached_property
    def topics(self) -> Topics:
        return Topics(self)

    @cached_property
    def _axes(self) -> list[Axis]:
        return [Axis.of(name, self.facts, self.norm) for name in self.spec.across]

    @cached_property
    def _strata(self) -> list[Axis]:
        return [Axis.of(name, self.facts, self.norm) for name in self.spec.within]

    @property
    def _survey(self) -> bool:
        return self.spec.survey_weight is not None

    @cached_property
    def _weights(self) -> Floats:
        if (name := self.spec.weight or self.spec.survey_weight) is None:
            return np.ones(self.facts.inputs.size)
        place = self.norm.mentions[-1].place
        weights = as_numbers(self.facts.clear.column(name), name, place)
        sound = (weights >= 0) & (weights < 2**53)
        if (wrong := np.flatnonzero(~sound | ((weights != np.floor(weights)) & (not self._survey)))).size:
            held = "nothing" if np.isnan(weights[wrong[0]]) else show(float(weights[wrong[0]]))
            wanted = "weights of 0 or more" if self._survey else "counts"
            hint = "sampling weights go under `survey_weight`" if sound[wrong[0]] else ""
            raise InputError(
                place.error("weight", f"`{name}` must hold {wanted}, and row {wrong[0]} holds {held}", hint)
            )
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
        answers = np.append(self.descriptions.against, UNKNOWN).astype(np.int8)[self.topics.said]
        return np.asarray(answers + np.int8(MAYBE) * ~self.members.certain)

    @cached_property
    def _counted(self) -> Mask:
        return np.asarray(self.members.possible & (self._weights > 0))

    @cached_property
    def _spared(self) -> bool:
        """Whether nobody in the class suffers a harm, though the answers outside it show that it can be seen."""
        if not self.spec.adverse or self.method.judged_by == 1:
            return False
        if np.isin(self._states[self._counted], (SELECTED, MAYBE + SELECTED)).any():
            return False
        outside = self.descriptions.codes[~self.members.possible]
        return bool(((outside >= 0) & ~self.descriptions.contradict(outside)).any())

    def _tally(self, groups: Ints, rows: Ints, size: int) -> Tally:
        return Tally.of(groups, self._states[rows], self._weights[rows], size, survey=self._survey)

    def _compare(self, strata: Sequence[Axis], rows: Mask) -> tuple[Disparity, Grouping, Tally]:
        """Return how the groups of some rows stand, who they are, and each table's rows of unknown group."""
        grouping = Grouping(strata, self._axes, np.flatnonzero(rows), self.norm.place)
        cells = self._tally(grouping.cells, grouping.rows, grouping.cell_count)
        # The reference is named as the groups are: by a pseudonym, if the column is redacted.
        reference = {
            name: self.method.aliases.get(name, {}).get(str(spelling(value)), value)
            for name, value in self.spec.reference.items()
        }
        tally, named = cells.holding(grouping.by_group(cells.sums)), matching(grouping.labels, reference)
        disparity = Disparity(self.spec, tally, grouping.table, named, self._spared)
        return disparity, grouping, cells.holding(grouping.ungrouped(cells.sums))

    @cached_property
    def _placed(self) -> Mask:
        return known(self._strata, len(self._counted))

    def gap(self) -> Gap:
        disparity, grouping, _ = self._compare(self._strata, self._counted & self._placed)
        return Gap(
            grouping=grouping,
            values=(self._states == SELECTED).astype(float),
            weights=self._weights,
            survey=self._survey,
            share=True,
            better="lower" if self.spec.adverse else "higher",
            judged=disparity.roles.judged | disparity.fails,
            references=disparity.named & ~disparity.roles.small,
            bounds={"ratio": self.spec.ratio},
            risk=self.spec.risk,
        )

    def judge(self) -> Outcome:
        placed, rows = self._placed, np.flatnonzero(self._counted)
        disparity, grouping, blank = self._compare(self._strata, self._counted & placed)
        groups = list_groups(disparity, grouping)
        summary = Summary(disparity, grouping, groups, str(self.norm.head))
        # Those in a group of the finest tables, and the others.
        everyone = self._tally(1 - (placed & known(self._axes, len(placed)))[rows], rows, 2)
        grouped, ungrouped = map(int, everyone.inputs())
        listed_rows = placed & np.any([axis.codes >= 0 for axis in self._axes], axis=0)
        doubtful = np.flatnonzero(self._counted & (self._states >= UNKNOWN) & listed_rows)

        def doubts() -> Iterator[Reservation]:
            yield from left_out.too_few(disparity, grouping, everyone)
            # Beside a failure they matter only to a plea, which must answer for all that could be hidden.
            if groups and (self.spec.admits or not summary.failing):
                yield from left_out.small_groups(disparity, grouping)
                yield from left_out.blank_groups(disparity, grouping, blank)
                if (stray := self._counted & ~placed).any():
                    yield from left_out.blank_strata(*self._compare([], stray)[:2])

        details = self.topics.details(doubtful[:0])
        witnesses = [self._witness(summary, group) for group in summary.failing[:MOST_WITNESSES]]
        notes = list(self._notes(everyone))
        details |= {"groups": groups, "threshold": self.spec.ratio, "witnesses": witnesses, "notes": notes}
        tested = int(left_out.tested(disparity, grouping).inputs(SELECTED, PASSED_OVER).sum())
        return Outcome(
            result=self._result(summary, doubtful, grouped + ungrouped),
            coverage=Coverage(tested=tested, of=grouped + ungrouped),
            doubts=list(islice(doubts(), 1)),
            measures=[m for group in groups for m in rate_and_ratio(group, self.spec.ratio, adverse=self.spec.adverse)],
            counts={
                "inputs": grouped + ungrouped,
                "breaches": len(summary.failing),
                "excused": 0,
                "unknown": int(everyone.doubtful.sum() + everyone.inputs(SELECTED, PASSED_OVER)[1]),
                "attacks": 0,
                "grouped": grouped,
                "ungrouped": ungrouped,
            },
            details=details,
        )

    def _result(self, summary: Summary, doubtful: Ints, size: int) -> Result:
        disparity, obstacle = summary.disparity, self._obstacle(summary.disparity, summary.grouping, size)
        gaps = obstacle is not None or len(doubtful) > 0
        if summary.failing:
            return Result(failed=summary.failed(), gaps=gaps)
        if len(doubtful) and (obstacle or disparity.open.any()):
            doubt = f"{count(len(doubtful), 'row')} could change that: {self.descriptions.why_unknown(doubtful)}"
            lead = f"No group is shown to be below a ratio of {self.spec.ratio:g}"
            return Result(unknown=f"{lead}, but {doubt}. To decide it, fill in what is unknown.")
        if obstacle:
            some = (disparity.roles.judged & ~disparity.open).any()
            lead = "Not every group could be tested" if some else "Nothing was tested"
            told = f"{lead}: {obstacle[0]}. To decide it, {obstacle[1]}."
            return Result(unknown=told if size else self.members.empty)
        if disparity.open.any():
            acceptable = self.method.judged_by == 1 or not disparity.fails_convention.any()
            return Result(unsure=summary.unsure(size), acceptable=acceptable)
        return Result(held=summary.held(), gaps=gaps)

    def _obstacle(self, disparity: Disparity, grouping: Grouping, size: int) -> tuple[str, str] | None:
        """Say why some groups cannot be compared, and what would help."""
        said = self.topics.said[self._counted]
        if size and not (self._states[self._counted] == SELECTED).any() and not self._spared:
            constant = (
                f", for the model is constant: every answer is {self.descriptions.names[said[0]]}"
                if said.min() == said.max() >= 0
                else ""
            )
            remedy = "see that the descriptor fits the model's answers, or bring rows that get it"
            return f"nobody got {self.norm.head}{constant}", remedy
        comparing = set(grouping.level[grouping.table[disparity.roles.compares]].tolist())
        for level, names in enumerate(grouping.levels):
            if level not in comparing:
                ways = ["bring rows of another group", *["use wider strata"] * bool(self.spec.within)]
                ways += ["lower `min_share`"] * bool(self.spec.min_share)
                return f"there are no two groups by {series(names)} to compare", series(ways, "or")
        for group in np.flatnonzero(disparity.obstacle >= 0)[:1]:
            cause, remedy = list(OBSTACLES.items())[disparity.obstacle[group]]
            return cause + grouping.where(grouping.table[group]), remedy
        return None

    def _notes(self, everyone: Tally) -> Iterator[str]:
        spec, rows = self.spec, count(self.members.rows(self._counted & self.members.certain), "row")
        if ungrouped := int(everyone.inputs()[1]):
            who, names = count(ungrouped, "input has", "inputs have"), series([*spec.across, *spec.within], "or")
            yield f"{who} an unknown {names}: the tables by that leave them out."
        if spec.weight is not None:
            people = count(int(everyone.people().sum()), "person", "people")
            yield (
                f"`{spec.weight}` is read as counts, so {rows} give the certainty of {people} who were all observed. "
                "The weights of a sample belong under `survey_weight`."
            )
        if self._survey:
            yield (
                f"`{spec.survey_weight}` is read as the sampling weights of {rows}. Rates and shortfalls are weighted, "
                "and certainty comes from each group's effective size."
            )

    def _witness(self, summary: Summary, group: int) -> Witness:
        """Show a few members of a failing group who lost out."""
        members = summary.grouping.members(group)
        losers = members[self._states[members] == (SELECTED if self.spec.adverse else PASSED_OVER)]
        return self.examples.witness(summary.compare(group), *losers[:3])
