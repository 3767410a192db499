"""`rule`: every input in a class must get, or must not get, a descriptor."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from voirdire.argumentation.effort import CLOSED_FORM, ROUTES, SOLVER
from voirdire.arrays import Ints, Mask
from voirdire.dialogue.examiner import UNASKED, Examiner
from voirdire.dialogue.facts import Facts
from voirdire.dialogue.graph import AttackGraph, Unsettled
from voirdire.dialogue.inputs import Copies, Origin
from voirdire.norms.grouping import Axis, Label, in_words, split
from voirdire.norms.hearing import Hearing, Judgment
from voirdire.norms.search import plan_search, search
from voirdire.policy.clauses import Clause
from voirdire.policy.evaluation import FALSE, TRUE, UNKNOWN
from voirdire.policy.schema import Ruled
from voirdire.record import Group, Interval, Verdict, Witness, worst
from voirdire.statistics import lower_bound, upper_bound
from voirdire.wording import count, percent, series

_RISK = 0.025  # on each side of a two-sided 95% interval


@dataclass(frozen=True, slots=True, eq=False)
class _Standing:
    """Where some inputs stand once the dialogue is closed. Each mask runs over `indices`."""

    indices: Ints
    supplied: Mask
    in_class: Mask
    said: Ints
    conforming: Mask
    breaching: Mask
    excused: Mask
    doubtful: Mask
    """Nothing is known against these, but what is unknown could be a breach."""

    def take(self, which: Ints) -> "_Standing":
        return _Standing(*(getattr(self, name)[which] for name in self.__slots__))

    def count(self, mask: Mask) -> int:
        """Count the supplied rows among some inputs."""
        return int(np.count_nonzero(mask & self.supplied))


@dataclass(frozen=True, slots=True)
class _Ruling:
    verdict: Verdict
    reason: str
    complete: bool
    interval: Interval | None = None
    route: str = CLOSED_FORM


class RuleHearing(Hearing[Ruled]):
    hears_others = True

    @property
    def statement(self) -> str:
        assert self.norm.head is not None
        unless = f", unless {series(map(str, self.norm.unless), 'or')}" if self.norm.unless else ""
        return f"{Clause(self.norm.head, self.norm.body)}{unless}"

    def planned(self) -> Copies | None:
        return plan_search(self.norm, self.facts, self.method) if self.spec.search else None

    def probe(self, examiner: Examiner) -> Facts:
        return search(self.norm, self.facts, self.method, examiner, self._against) if self.spec.search else self.facts

    def describe(self, facts: Facts) -> Ints:
        """Return `conclusions` for other facts than the hearing's own."""
        assert self.norm.group is not None
        return facts.described(self.norm.group)

    def _against(self, facts: Facts) -> Mask:
        return np.asarray(np.append(self.against_head, False)[self.describe(facts)])

    @cached_property
    def standing(self) -> _Standing:
        truth = self.truth(self.norm.body)
        indices = np.flatnonzero(truth != FALSE)
        in_class, said = truth[indices] == TRUE, self.said[indices]
        against = np.append(self.against_head, False)[said]
        excused = np.isin(indices, self.hold(self.class_topic).excused())
        excusable = self.facts.any_of(self.norm.unless)[indices] == TRUE
        return _Standing(
            indices=indices,
            supplied=indices < self.facts.inputs.supplied,
            in_class=in_class,
            said=said,
            conforming=in_class & (said >= 0) & ~against,
            breaching=in_class & against & ~excused,
            excused=excused,
            doubtful=~excusable & ((said < 0) | (~in_class & against)),
        )

    def judge(self) -> Judgment:
        standing, graph = self.standing, self.graph(self.class_topic)
        parts = self._rule_by_group() if self.spec.across else []
        rulings = [ruling for _, _, ruling in parts] or [self._rule(standing, lambda: graph)]
        verdict = worst(ruling.verdict for ruling in rulings)
        deciding = next(index for index, ruling in enumerate(rulings) if ruling.verdict == verdict)
        summary = rulings[deciding].reason
        if parts and verdict == "upheld" and len(parts) > 1:
            summary = f"The rule holds in each of the {len(parts):,} groups by {series(self.spec.across)}."
        elif parts:
            summary = f"Where {in_words(parts[deciding][0])}: {summary[0].lower()}{summary[1:]}"
        groups = [
            Group(
                group=label,
                size=part.count(part.in_class),
                verdict=ruling.verdict,
                counts=self._counts(part),
                interval=ruling.interval,
                note=ruling.reason,
            )
            for label, part, ruling in parts
        ]
        return self.conclude(
            verdict,
            summary,
            standing.indices[standing.breaching],
            complete=all(ruling.complete for ruling in rulings),
            accepted=all(self.accepts(ruling.verdict, complete=ruling.complete) for ruling in rulings),
            counts=self._counts(standing) | {"attacks": graph.attacks},
            witnesses=self._witnesses(graph, parts[deciding][1] if parts else standing),
            groups=groups,
            interval=None if parts else rulings[0].interval,
            route=max(graph.route, *(ruling.route for ruling in rulings), key=ROUTES.index),
            notes=self._notes(),
            threshold=self.spec.tolerance or None,
        )

    def _rule_by_group(self) -> list[tuple[Label, _Standing, _Ruling]]:
        standing = self.standing
        kept = np.flatnonzero(standing.in_class | standing.doubtful)
        axes = [Axis.of(name, self.facts, self.norm) for name in self.spec.across]
        groups, labels = split(axes, standing.indices[kept], self.norm.place)
        pieces = np.split(kept[np.argsort(groups, kind="stable")], np.cumsum(np.bincount(groups))[:-1])
        parts = []
        for label, part in zip(labels, map(standing.take, pieces), strict=False):
            failing = part.breaching | part.doubtful
            # Rows of no known group, and inputs that were not supplied, make a group only to report a failure.
            if (None not in label.values() and part.supplied.any()) or (
                failing.any() and (part.supplied.any() or not self.spec.tolerance)
            ):
                argued = part.conforming | part.breaching
                parts.append(
                    (label, part, self._rule(part, partial(self.graph_of, part.indices[argued], part.said[argued])))
                )
        if parts or not len(kept):
            return parts
        reason = f"Nothing was tested: no input of the class has a known {series(self.spec.across)}."
        return [(dict.fromkeys(self.spec.across), standing, _Ruling("undecided", reason, False))]

    def _rule(self, part: _Standing, graph: Callable[[], AttackGraph]) -> _Ruling:
        tolerance = self.spec.tolerance
        conforming, breaches = part.count(part.conforming), part.count(part.breaching)
        doubtful = part.indices[part.doubtful & part.supplied if tolerance else part.doubtful]
        complete = conforming + breaches > 0 and not len(doubtful)
        doubt = f"{count(len(doubtful), 'input')} could be in breach: {self.why_unknown(doubtful)}"
        if not tolerance:
            if part.breaching.any():
                return self._rule_on_breaches(self._tell_breaches(part), self._arena(part, graph), complete, None)
            if not complete:
                return _Ruling(
                    "undecided",
                    f"No breach was found, but {doubt}." if conforming else self._untested(part, doubt),
                    False,
                )
            return self._uphold(self._tell_conformity(part), graph, complete, None)
        if conforming + breaches == 0:
            return _Ruling("undecided", self._untested(part, doubt), False)
        # Each end of the interval takes every unknown row the way that is least favourable to it.
        low = float(lower_bound(breaches, part.count(~part.excused), _RISK))
        high = float(upper_bound(breaches + len(doubtful), conforming + breaches + len(doubtful), _RISK))
        interval = Interval(low=low, high=high)
        told = self._tell_breaches(part) if breaches else self._tell_conformity(part)
        told += f"; the share of breaches is {percent(low)} to {percent(high)} at 95% confidence"
        if others := int(np.count_nonzero(part.breaching & ~part.supplied)):
            told += f" (leaving out {count(others, 'breach', 'breaches')} by inputs that were not supplied)"
        if high <= tolerance:
            return self._uphold(f"{told}, within the tolerance of {percent(tolerance)}", graph, complete, interval)
        if low > tolerance:
            return self._rule_on_breaches(
                f"{told}, above the tolerance of {percent(tolerance)}", self._arena(part, graph), complete, interval
            )
        reason = f"{told}, on both sides of the tolerance of {percent(tolerance)}"
        return _Ruling("undecided", f"{reason}." if complete else f"{reason}, and {doubt}.", complete, interval)

    def _arena(self, part: _Standing, graph: Callable[[], AttackGraph]) -> AttackGraph:
        """Return the graph in which breaches are contested. Neither a made-up input nor a witness can excuse one."""
        own = np.isin(self.facts.inputs.origin[part.indices], (Origin.SUPPLIED, Origin.REPEAT))
        if own[part.conforming].all():
            return graph()
        argued = part.breaching | (part.conforming & own)
        return self.graph_of(part.indices[argued], part.said[argued])

    def _uphold(
        self, told: str, graph: Callable[[], AttackGraph], complete: bool, interval: Interval | None
    ) -> _Ruling:
        try:
            # Only a replaced relation can leave a graph with no extension.
            seams = self.method.seams
            if (seams.attacks or seams.similarity) and not graph().has_extension():
                raise Unsettled(f"the attack graph has no {self.spec.semantics} extension")
        except Unsettled as why:
            return _Ruling("undecided", f"{told}, but {why}.", False, interval, SOLVER)
        return _Ruling("upheld", f"{told}.", complete, interval)

    def _rule_on_breaches(self, told: str, graph: AttackGraph, complete: bool, interval: Interval | None) -> _Ruling:
        try:
            contested = graph.can_defeat(self.against_head)
        except Unsettled as why:
            reason = f"{told}; whether that is contested or violated is open, because {why}."
            return _Ruling("undecided", reason, False, interval, SOLVER)
        if contested:
            reason = f"{told}, and the model contradicts each breach on a similar input."
        else:
            reason = f"{told}, and no consistent reading of the model keeps the norm." if graph.attacks else f"{told}."
        return _Ruling("contested" if contested else "violated", reason, complete, interval, graph.route)

    def _deed(self, labels: Ints) -> str:
        assert self.norm.head is not None
        got, head = series((self.descriptors[label] for label in labels), "or"), self.norm.head
        return (
            f"got {got}, which the norm forbids" if head.negated else f"got {got} where the norm requires {head.atom}"
        )

    def _kept(self) -> str:
        assert self.norm.head is not None
        return f"{'avoided' if self.norm.head.negated else 'got'} {self.norm.head.atom}"

    def _tell_breaches(self, part: _Standing) -> str:
        breaches, size = part.count(part.breaching), part.count(part.in_class)
        told = part.breaching & part.supplied if breaches else part.breaching
        deed = self._deed(np.unique(part.said[told]))
        if breaches:
            return f"{self.so_many(breaches, size)} {deed}"
        origins = np.bincount(self.facts.inputs.origin[part.indices[told]], minlength=len(Origin))
        nouns = {
            Origin.SYNTHETIC: "made-up input",
            Origin.REPEAT: "repeated question",
            Origin.OUTSIDE: "outside record",
        }
        others = series(count(int(origins[origin]), noun) for origin, noun in nouns.items() if origins[origin])
        return f"No supplied row is in breach, but {others} in the class {deed}"

    def _tell_conformity(self, part: _Standing) -> str:
        told = f"{self.so_many(part.count(part.conforming), part.count(part.in_class))} {self._kept()}"
        excused = part.count(part.excused)
        return f"{told}, and {count(excused, 'breach is', 'breaches are')} excused" if excused else told

    def _untested(self, part: _Standing, doubt: str) -> str:
        if part.doubtful.any():
            return f"Nothing was tested, and {doubt}."
        if size := part.count(part.in_class):
            return f"Nothing was tested: an exception covers each of the {self.the_class(size)}."
        return self.empty_class

    def _counts(self, part: _Standing) -> dict[str, int]:
        origin = self.facts.inputs.origin[part.indices]
        counts = {
            "inputs": part.count(part.in_class),
            "breaches": int(part.breaching.sum()),
            "excused": part.count(part.excused),
            "unknown": part.count(~part.in_class | (part.said < 0)),
            "conforming": part.count(part.conforming),
            "doubtful": part.count(part.doubtful),
            "unasked": part.count(self.facts.answer_of[part.indices] == UNASKED),
        }
        for kind in (Origin.SYNTHETIC, Origin.REPEAT, Origin.OUTSIDE):
            if (own := origin == kind).any():
                counts[f"{kind.name.lower()}_inputs"] = int(own.sum())
                counts[f"{kind.name.lower()}_breaches"] = int((own & part.breaching).sum())
        return counts

    def _witnesses(self, graph: AttackGraph, deciding: _Standing) -> list[Witness]:
        """Show the deciding group's breaches first; among those real rows, and then what no answer contradicts."""
        breaches = np.flatnonzero(self.against_head[graph.labels])
        supports = graph.supports[breaches]
        ranks = (
            graph.attacked_by(~self.against_head)[breaches],
            self.facts.inputs.distance(supports),
            ~np.isin(supports, deciding.indices),
        )
        witnesses = []
        for index in self.exhibits.choose(supports[np.lexsort(ranks)]):
            rivals = graph.attackers(int(breaches[supports == index][0]))
            rivals = graph.supports[rivals[~self.against_head[graph.labels[rivals]]]]
            cases = [self.exhibits.case(int(shown)) for shown in (index, *rivals[:1])]
            changes = f" with {self.exhibits.changes(index)}" if cases[0].changed else ""
            summary = f"{cases[0].name}{changes} got {self._name(index)}"
            summary += f", but the similar {cases[1].name} got {self._name(int(rivals[0]))}" if len(rivals) else ""
            rows = [] if cases[0].row is None else [cases[0].row]
            witnesses.append(Witness(rows=rows, origin=cases[0].origin, summary=summary, cases=cases))
        return witnesses

    def _name(self, index: int) -> str:
        """Say what an input got."""
        return str(self.descriptors[self.conclusions[index]])

    def _notes(self) -> list[str]:
        standing, notes = self.standing, []
        if unplaced := standing.count(~standing.in_class):
            risky = standing.count(~standing.in_class & standing.doubtful)
            notes.append(
                f"For {count(unplaced, 'more row')}, a missing value leaves it unknown whether the rule applies; "
                + (f"{risky:,} of them could be in breach." if risky else "none of them could be in breach.")
            )
        exception = self.facts.any_of(self.norm.unless)[standing.indices]
        if unproven := standing.count(standing.breaching & (exception == UNKNOWN)):
            notes.append(f"For {count(unproven, 'breach', 'breaches')}, a missing value leaves an exception unproven.")
        if self.spec.search:
            made_up = self.facts.inputs.origin[standing.indices] == Origin.SYNTHETIC
            answered, breaches = int((made_up & (standing.said >= 0)).sum()), int((made_up & standing.breaching).sum())
            notes.append(
                f"The search made up {count(int(made_up.sum()), 'realistic input')} in the class; of the {answered:,} "
                f"that were answered, {breaches:,} breach. They enter no share."
            )
        return notes
