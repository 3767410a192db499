"""From the answers about reachability to the finding on one property."""

from collections import Counter
from fractions import Fraction
from typing import Literal

from voirdire.formal.deadlines import Deadline, Exhausted
from voirdire.formal.hybrid import linear, telling
from voirdire.formal.hybrid.deciding import Answer, highest, reach, strand
from voirdire.formal.hybrid.effort import Task, within
from voirdire.formal.hybrid.linear import ONE, TRUE, spell
from voirdire.formal.hybrid.network import TIME, Network, Where, counter
from voirdire.formal.hybrid.polyhedra import Bound
from voirdire.formal.hybrid.questions import Question
from voirdire.formal.hybrid.reading import Model
from voirdire.formal.hybrid.runs import State
from voirdire.formal.hybrid.timelocks import flows_clash, stuck_at_start, timelock, unlocked
from voirdire.formal.outcomes import Checked
from voirdire.record import Trace
from voirdire.wording import count

_ALL_RUNS = ("never", "always", "always reachable")
_TIMELOCK_EFFORT = 1.0
_TIMELOCKS = 16
"""The most combinations of locations whose timelocks are tried."""
_NO_START = "no state meets both the starting values and the invariants of the initial locations"


def judge(network: Network, question: Question, deadline: Deadline) -> Task[Checked]:
    network = _observed(network, question)
    if question.kind == "range":
        return (yield from _range(network, question, deadline))
    condition, subject = question.condition, f"`{question.subject}`"
    if question.kind == "always reachable":
        answer = yield from strand(network, condition, deadline)
        ending, proof = f"from which {subject} is out of reach", "Every reachable state has a run that leads there."
    elif question.kind == "always":
        answer = yield from reach(network, linear.negate(condition), deadline)
        ending, proof = f"where {subject} is false", "No run, however long, breaks it."
    else:
        answer = yield from reach(network, condition, deadline)
        ending, proof = f"where {subject} is true", "No run, however long, reaches such a state."
    possible = question.kind == "reachable"
    holds = possible == (answer.run is not None)
    vacuous = "" if answer.run or possible else (yield from _vacuity(network, question, deadline))
    trace = _trace(network, answer, "witness" if possible else "counterexample", ending)
    return Checked(
        question.property,
        holds,
        vacuous=vacuous,
        detail="" if vacuous else trace.summary if trace else proof,
        trace=trace,
        counts={} if answer.regions is None else {"regions": answer.regions},
        route=answer.route,
    )


def mind_timelocks(model: Model, judged: list[tuple[Question, Checked]], deadline: Deadline) -> list[Checked]:
    """Tell of a timelock beside each true claim about all runs, and take back those that are shown to rest on it."""
    findings = [finding for _, finding in judged]
    claims = [n for n, (asked, found) in enumerate(judged) if found.shown and asked.kind in _ALL_RUNS]
    network, seen = model.network, list[Where]()
    notes: dict[int, str] = {}
    while claims and len(seen) < _TIMELOCKS:
        try:
            run = within(timelock(network, deadline, seen), _TIMELOCK_EFFORT)
            frozen = run is not None and flows_clash(network, run[-1].where, deadline)
        except Exhausted as error:
            notes = dict.fromkeys(claims, f"Whether the design can stop time was not settled: {error}.") | notes
            break
        if run is None:
            break
        seen.append(run[-1].where)
        moves = count(sum(state.move is not None for state in run), "move")
        note = (
            f"The design can stop time. A run of {moves} comes, at time {spell(run[-1].time)}, to "
            f"{telling.situation(network, run[-1])}. From there no edge can be taken, and time cannot go on."
        )
        notes = dict.fromkeys(claims, note) | notes
        if model.horizons:
            break
        for n in claims:
            question, finding = judged[n]
            if frozen:
                reason = "flows that contradict each other stop time"
            elif _rests_on(network, question, run, deadline):
                reason = "it would fail if an invariant did not stop time"
            else:
                continue
            findings[n], notes[n] = Checked(question.property, True, vacuous=reason, route=finding.route), note
        claims = [n for n in claims if findings[n].shown]
    for n, note in notes.items():
        findings[n] = findings[n].noting(note)
    return findings


def _rests_on(network: Network, question: Question, run: list[State], deadline: Deadline) -> bool:
    if question.kind == "always reachable":
        return False
    observed, last = _observed(network, question), run[-1]
    history = Counter(counter(state.move.label) for state in run if state.move)
    values = {name: last.time if name == TIME else Fraction(history[name]) for name in observed.variables}
    where = (*last.where, 0)[: len(observed.automata)]
    target = question.condition if question.kind == "never" else linear.negate(question.condition)
    try:
        freed = unlocked(observed, State(where, {**values, **last.values}), deadline)
        return within(reach(freed, target, deadline), _TIMELOCK_EFFORT).run is not None
    except Exhausted:
        return False


def _observed(network: Network, question: Question) -> Network:
    read = linear.names_in(linear.constraints_in(question.condition)) | set(question.quantity)
    return network.observing(read - {ONE})


def _vacuity(network: Network, question: Question, deadline: Deadline) -> Task[str]:
    try:
        if (yield from reach(network, TRUE, deadline)).run is None:
            return _NO_START
        if (yield from stuck_at_start(network, deadline)):
            return "at the start time cannot pass and no edge can be taken"
        for premise in question.premises:
            if (yield from reach(network, premise, deadline)).run is None:
                return f"what stands before {'an' if question.premises[1:] else 'the'} arrow never happens"
    except Exhausted as error:
        return f"no run was found that puts it to the test before {error}"
    return ""


def _trace(network: Network, answer: Answer, kind: Literal["witness", "counterexample"], ending: str) -> Trace | None:
    if answer.run is None:
        return None
    moves = count(sum(state.move is not None for state in answer.run), "move")
    summary = f"A run of {moves} comes, at time {spell(answer.run[-1].time)}, to a state {ending}."
    return Trace(kind=kind, summary=summary, steps=telling.steps(network, answer.run, f"This is a state {ending}."))


def _range(network: Network, question: Question, deadline: Deadline) -> Task[Checked]:
    if (yield from reach(network, question.condition, deadline)).run is None:
        reason = _NO_START if question.condition == TRUE else "no reachable state meets its condition"
        return Checked(question.property, True, vacuous=reason)
    top = yield from highest(network, question.quantity, question.condition, deadline)
    bottom = yield from highest(network, linear.combine((-1, question.quantity)), question.condition, deadline)
    low = bottom.bound and Bound(-bottom.bound.value, bottom.bound.reached)
    opening = "(-inf" if low is None else "(["[low.reached] + spell(low.value)
    closing = "inf)" if top.bound is None else spell(top.bound.value) + ")]"[top.bound.reached]
    route = "; ".join(dict.fromkeys([bottom.route, top.route]))
    summary = f"The tightest interval that holds {question.subject} is {opening}, {closing}."
    return Checked(question.property, True, route=route, measured=summary)
