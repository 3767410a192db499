"""One observer's obligation check, run along an event log.

A log is long and each event changes little, so only the norms and duties that a changed fact bears on are looked at.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from voirdire.formal.organisation.duties import Duty, arising, fate
from voirdire.formal.organisation.knowledge import CLOCK, Base, Clauses, Knowledge, index_clauses
from voirdire.formal.organisation.logs import Agent, Event
from voirdire.formal.organisation.metamodel import Metamodel, Norm
from voirdire.formal.organisation.terms import (
    BASES,
    COMPARISONS,
    NOT,
    Bindings,
    Term,
    Variable,
    is_ground,
    signature,
    stored,
    subterms,
    unify,
)

# Stands for what a query reads when that cannot be told from its text.
_ANYTHING = Variable("_")


@dataclass(slots=True, eq=False)
class Case:
    """A duty, and the events at which it changed."""

    norm: Norm
    duty: Duty
    activated: Event
    violated: Event | None = None
    closed: Event | None = None


def _literals(query: Term, clauses: Clauses) -> Iterator[Term]:
    """Yield patterns for all the facts on which a query's answers depend."""
    functor, arity = key = signature(query)
    if functor in (",", ";", NOT) or (functor in BASES and arity == 1):
        for part in query[1:]:
            yield from _literals(part, clauses)
    elif type(query) is Variable or functor == "findall" or any((base, key) in clauses for base in BASES):
        yield _ANYTHING
    elif functor not in COMPARISONS:
        yield (functor, _ANYTHING) if key == CLOCK else query


def _key(literal: Term) -> Term:
    return stored(literal) if is_ground(literal) else literal if literal is _ANYTHING else ("/", *signature(literal))


class _Triggers:
    """The changes after which a norm may arise anew."""

    def __init__(self, norm: Norm, clauses: Clauses) -> None:
        parts = list(norm.condition[1:]) if signature(norm.condition)[0] == "," else [norm.condition]
        # A fact can bind the variables of a leading plain literal beforehand, without changing any answer.
        self._leading = []
        while parts and list(_literals(parts[0], clauses)) == parts[:1]:
            self._leading.append(parts.pop(0))
        bar = norm.deadline if norm.forbidden else norm.objective
        # So can one that kept the norm from arising, if the condition binds all its variables.
        bound = {part for literal in self._leading for part in subterms(literal)} | {norm.bearer}
        free = [part for part in subterms(bar) if type(part) is Variable and part not in bound]
        (self._leading if not free and list(_literals(bar, clauses)) == [bar] else parts).append(bar)
        self.reads_clock = any(signature(part) == CLOCK for part in subterms(norm.condition))
        self._others = [literal for part in parts for literal in _literals(part, clauses)]

    def seeds(self, changed: list[Term]) -> list[Bindings]:
        if any(unify(literal, fact, {}) is not None for literal in self._others for fact in changed):
            return [{}]
        seeds = (unify(literal, fact, {}) for literal in self._leading for fact in changed)
        return [seed for seed in seeds if seed is not None]


class View:
    """`observer` is None for the view of the whole log, in which `me` is whoever bears the norm."""

    def __init__(self, model: Metamodel, observer: Agent | None, agents: list[Agent]) -> None:
        self._model, self._observer = model, observer
        clauses = index_clauses(model.clauses)
        bases = {base: Base() for base in BASES}
        bases["bel"] = Base(
            [*(("agent", agent) for agent in agents), *([("me", observer)] if observer is not None else [])]
        )
        self.knowledge = Knowledge(bases, Base(map(stored, model.facts())), clauses)
        self._triggers = {norm: _Triggers(norm, clauses) for norm in model.norms}
        self._players: dict[Term, dict[Term, None]] = {}
        self._newcomers: set[tuple[Term, Term]] = set()
        self._changed: list[Term] = []
        self._active: set[tuple[Norm, Duty]] = set()
        self._watching: dict[Term, dict[Case, None]] = {}
        self.cases: list[Case] = []

    def change(self, base: str, fact: Term, *, true: bool) -> None:
        facts = self.knowledge.bases[base]
        if facts.add(fact) if true else facts.remove(fact):
            self._changed.append(fact)

    def cast(self, agent: Agent, role: Term, *, playing: bool) -> None:
        self.change("org", ("rea", agent, role), true=playing)
        players = self._players.setdefault(role, {})
        if playing:
            players[agent] = None
            self._newcomers.add((agent, role))
        else:
            players.pop(agent, None)

    def wait_until(self, now: float, event: Event) -> None:
        """Let time pass. A deadline that fell before `now` has passed, whatever happens at `now`."""
        for reading in (math.nextafter(now, -math.inf), now):
            self.knowledge.now = reading
            self._changed.append((CLOCK[0], _ANYTHING))
            if reading != now:
                self.review(event)

    @contextmanager
    def as_seen_by(self, agent: Term) -> Iterator[Knowledge]:
        self.knowledge.steps = 0
        added = self._observer is None and self.knowledge.bases["bel"].add(("me", agent))
        try:
            yield self.knowledge
        finally:
            if added:
                self.knowledge.bases["bel"].remove(("me", agent))

    def review(self, event: Event) -> None:
        while self._changed:
            changed, self._changed = self._changed, []
            cases = dict.fromkeys(self._activate(changed, event))
            for fact in changed:
                for key in (fact, ("/", *signature(fact)), _ANYTHING):
                    cases.update(self._watching.get(key, {}))
            for case in cases:
                self._judge(case, event)

    def _identity(self, norm: Norm, duty: Duty) -> tuple[Norm, Duty]:
        """A deadline that is worked out from the clock runs from the first activation."""
        return norm, duty._replace(deadline=None) if self._triggers[norm].reads_clock else duty

    def _keys(self, duty: Duty) -> set[Term]:
        return set(map(_key, _literals((";", duty.objective, duty.deadline), self.knowledge.clauses)))

    def _activate(self, changed: list[Term], event: Event) -> Iterator[Case]:
        newcomers, self._newcomers = self._newcomers, set()
        for norm, triggers in self._triggers.items():
            seeds = triggers.seeds(changed)
            for agent in self._players.get(norm.role, ()) if seeds or newcomers else ():
                with self.as_seen_by(agent) as knowledge:
                    duties = list(arising(knowledge, norm, agent, [{}] if (agent, norm.role) in newcomers else seeds))
                for duty in duties:
                    if (identity := self._identity(norm, duty)) not in self._active:
                        self._active.add(identity)
                        case = Case(norm, duty, event)
                        self.cases.append(case)
                        self.change("org", duty.fact(self._model.modal), true=True)
                        for key in self._keys(duty):
                            self._watching.setdefault(key, {})[case] = None
                        yield case

    def _judge(self, case: Case, event: Event) -> None:
        duty, modal = case.duty, self._model.modal
        with self.as_seen_by(duty.agent) as knowledge:
            turn = fate(knowledge, duty)
        if turn == "violated":
            case.violated = case.violated or event
            self.change("org", duty.violation(modal), true=True)
        elif turn is not None:
            case.closed = event
            self._active.remove(self._identity(case.norm, duty))
            self.change("org", duty.fact(modal), true=False)
            for key in self._keys(duty):
                del self._watching[key][case]
