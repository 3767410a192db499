"""Judge an event log by an organisation's norms, in each agent's view and in that of the whole log."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby

from voirdire.errors import Diagnostic, InputError, Place, closest
from voirdire.formal.deadlines import Deadline, Exhausted
from voirdire.formal.organisation.assembly import Organisation
from voirdire.formal.organisation.goodness import norm_names
from voirdire.formal.organisation.knowledge import CLOCK
from voirdire.formal.organisation.logs import EVERYONE, Agent, Event, agents_in
from voirdire.formal.organisation.metamodel import Metamodel, Norm
from voirdire.formal.organisation.terms import signature, subterms, written
from voirdire.formal.organisation.views import Case, View
from voirdire.formal.outcomes import Checked, Property
from voirdire.record import Step, Trace
from voirdire.wording import count

_LISTED = 10


def _reads_clock(model: Metamodel) -> bool:
    queries = (*model.facts(), *(clause.body for clause in model.clauses))
    return any(signature(part) == CLOCK for query in queries for part in subterms(query))


def log_warnings(path: str, events: Sequence[Event], organisation: Organisation) -> Iterator[Diagnostic]:
    """Warn of facts that the design never names: a misspelt deadline would go unseen."""
    known = organisation.vocabulary
    timed = any(isinstance(event.time, int | float) or signature(event.fact) == CLOCK for event in events)
    if events and not timed and _reads_clock(organisation.model):
        message = "the norms read the clock, time(T), and the log has no column `time` of numbers"
        raise InputError(Place(path).error("missing-column", message))
    for (name, arity), line in {signature(event.fact): event.line for event in reversed(events)}.items():
        if (name, arity) not in known and name != "true":
            match = closest(f"{name}/{arity}", (f"{other}/{number}" for other, number in known))
            hint = f"did you mean {match}?" if match else ""
            yield Place(path, line).warning("unknown-name", f"the design has no predicate {name}/{arity}", hint)


class Monitor:
    def __init__(self, model: Metamodel, events: Sequence[Event], misses: Mapping[Norm, Sequence[Diagnostic]]) -> None:
        self._model, self._events, self._misses = model, events, misses
        self._agents = list(agents_in(events))
        self._views = {observer: View(model, observer, self._agents) for observer in (None, *self._agents)}

    def findings(self, title: str, deadline: Deadline) -> list[Checked]:
        cause = ""
        try:
            self._replay(deadline)
        except Exhausted as error:
            cause = str(error)
        return [self._finding(norm, f"{title}: {name}", cause) for norm, name in norm_names(self._model).items()]

    def _replay(self, deadline: Deadline) -> None:
        clocked = _reads_clock(self._model)
        for time, group in groupby(self._events, lambda event: event.line if event.time is None else event.time):
            together = list(group)
            touched: dict[Agent | None, Event] = {}
            if clocked and isinstance(together[0].time, int | float):
                assert isinstance(time, int | float)
                touched = dict.fromkeys(self._views, together[0])
                for view in self._views.values():
                    view.wait_until(time, together[0])
            for event in together:
                if event.kind in ("retract", "drop", "deact"):
                    # What is undone within one moment has still happened.
                    self._review(touched, deadline)
                touched.update(dict.fromkeys(self._apply(event), event))
            self._review(touched, deadline)

    def _review(self, touched: dict[Agent | None, Event], deadline: Deadline) -> None:
        while touched:
            deadline.check()
            observer, event = touched.popitem()
            self._views[observer].review(event)

    def _named(self, name: Agent) -> list[Agent]:
        return self._agents if name == EVERYONE else [name]

    def _apply(self, event: Event) -> Sequence[Agent | None]:
        """Return the observers of an event. Roles are public, and to be told a fact does not make it so."""
        if event.kind == "wait":
            return []
        if event.kind in ("enact", "deact"):
            for view in self._views.values():
                for agent in self._named(event.agent):
                    view.cast(agent, event.fact, playing=event.kind == "enact")
            return list(self._views)
        observers: list[Agent | None] = (
            [*self._named(event.to)] if event.kind == "tell" else [None, *self._named(event.agent)]
        )
        base = "goal" if event.kind in ("commit", "drop") else "bel"
        for observer in observers:
            self._views[observer].change(base, event.fact, true=event.kind not in ("retract", "drop"))
        return observers

    def _finding(self, norm: Norm, name: str, cause: str) -> Checked:
        seen = [(observer, case) for observer, view in self._views.items() for case in view.cases if case.norm is norm]
        deciding = [(observer, case) for observer, case in seen if observer in (None, case.duty.agent)]
        breaches = [(observer, case) for observer, case in deciding if case.violated]
        hearsay = [
            (observer, case) for observer, case in seen if case.violated and observer not in (None, case.duty.agent)
        ]
        recorded = {case.duty for observer, case in deciding if observer is None}
        unmet = {
            case.duty: case
            for observer, case in deciding
            if not (case.closed or case.violated or norm.forbidden)
            and (observer is None or not (case.duty in recorded or cause or self._is_met(case)))
        }
        misses = [f"{miss.message} (line {miss.line})" for miss in self._misses[norm]]
        cause = cause or next(iter(misses), "")
        if unmet and not cause:
            duty, case = next(iter(unmet.items()))
            owed = f"{written(duty.agent)} has owed {written(duty.objective)} since line {case.activated.line}"
            cause = f"the log ends with {count(len(unmet), 'obligation')} open, and {owed}"
        told = [_accusation(observer, case) for observer, case in (*breaches, *hearsay)]
        notes = [f"Check the spelling: {miss}." for miss in misses if breaches or miss != cause]
        notes += told[bool(breaches) :]
        if len(notes) > _LISTED:
            notes[_LISTED:] = [f"... and {len(notes) - _LISTED:,} more."]
        return Checked(
            Property(name, norm.text, norm.place),
            False if breaches else None if cause else True,
            vacuous="" if deciding else "the norm is never activated in the log",
            cause=cause,
            detail=told[0] if breaches else "",
            trace=_trace(*breaches[0]) if breaches else None,
            notes=notes,
            counts={
                "events": len(self._events),
                "activated": len({case.duty for _, case in deciding}),
                "breaches": len({case.duty for _, case in breaches}),
                "open": len(unmet),
            },
            route="event log",
        )

    def _is_met(self, case: Case) -> bool:
        """Does the whole log show an objective that its bearer has not heard of?"""
        with suppress(Exhausted), self._views[None].as_seen_by(case.duty.agent) as knowledge:
            return knowledge.holds(case.duty.objective)
        return False


def _whose(observer: Agent | None, case: Case) -> str:
    if observer is None:
        return "the view of the whole log"
    return f"{observer}'s own view" if observer == case.duty.agent else f"{observer}'s view, which decides nothing"


def _accusation(observer: Agent | None, case: Case) -> str:
    assert case.violated is not None
    return f"In {_whose(observer, case)}, {case.duty.breach()} (line {case.violated.line})."


def _trace(observer: Agent | None, case: Case) -> Trace:
    ending = "The prohibition expires." if case.duty.forbidden else "It is met, too late."
    turns = {"The norm is activated.": case.activated, "It is violated.": case.violated, ending: case.closed}
    steps = [
        Step(
            text=f"Line {event.line}: {event}.",
            kind="start" if not place else "move",
            time=str(event.time) if isinstance(event.time, int | float) else None,
            note=note,
        )
        for place, (note, event) in enumerate(turns.items())
        if event
    ]
    return Trace(kind="counterexample", summary=f"the events that matter, in {_whose(observer, case)}.", steps=steps)
