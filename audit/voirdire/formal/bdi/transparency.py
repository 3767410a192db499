"""The paper's observability and attention properties (its section 3.1), for any agent."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from voirdire.formal.bdi.agents import Agent
from voirdire.formal.explicit import Claim
from voirdire.formal.outcomes import Property
from voirdire.temporal import Formula, StateSpace, all_runs, atom, check, whenever


def _ends_in(status: str, other: str, task: int) -> Formula:
    return all_runs("F", Formula("and", (atom((status, task)), Formula("not", (atom((other, task)),)))))


def transparency_claims(agent: Agent) -> Iterator[Claim]:
    def of_each_event(name: str, status: str, then: str, conclusion: Callable[[int], Formula], words: str) -> Claim:
        parts = [
            whenever(atom((status, place), f"{status}({task.identifier})"), conclusion(place))
            for place, task in enumerate(agent.tasks)
        ]
        statement = f"AG ({status}(e) -> {then}), for each event e"
        property = Property(name, statement, agent.tasks[0].place, words)
        return Claim(property, Formula("and", tuple(parts)), sweeping=True)

    yield of_each_event(
        "observability 1",
        "progressing",
        "!pending(e)",
        lambda task: Formula("not", (atom(("pending", task)),)),
        "An intention that is being progressed must never be pending.",
    )
    yield of_each_event(
        "observability 2",
        "finished",
        "AF (success(e) & !failure(e))",
        lambda task: _ends_in("success", "failure", task),
        "When an intention is complete, its event must eventually succeed.",
    )
    yield of_each_event(
        "observability 3",
        "blocked",
        "AF (failure(e) & !success(e))",
        lambda task: _ends_in("failure", "success", task),
        "When an intention is blocked, its event must eventually fail.",
    )
    yield of_each_event(
        "progress",
        "finished",
        "progress(e) = 100%",
        lambda task: atom(("progress", task, "=", Fraction(1))),
        "The estimate of progress must be whole when an intention is complete.",
    )
    for place, task in enumerate(agent.tasks):
        if task.motives:
            motives = " | ".join(motive.text for motive in task.motives)
            premise = Formula(
                "or", tuple(atom(("condition", motive), motive.text) for motive in task.motives), text=motives
            )
            statement = f"AG ({motives} -> AF adopted({task.identifier}))"
            words = f"When the agent believes {motives}, it must eventually adopt {task.event}."
            formula = whenever(premise, all_runs("F", atom(("adopted", place))))
            yield Claim(Property(f"attention {task.identifier}", statement, task.place, words), formula)


def prospects(agent: Agent, space: StateSpace) -> Iterator[str]:
    """Say how each event can end, on a complete space."""

    def holds(formula: Formula) -> Any:
        return check(space, formula, explain=False, grow=False).holds

    for place, task in enumerate(agent.tasks):
        success, failure = atom(("success", place)), atom(("failure", place))
        ends = all_runs("F", Formula("or", (success, failure)))
        can = [verb for verb, end in (("succeed", success), ("fail", failure)) if any(space.labels(end.atom))]
        if not can:
            yield f"{task.label} {'never ends' if any(space.labels(('adopted', place))) else 'is never adopted'}."
        elif not holds(ends):
            rest = "never end" if holds(all_runs("F", atom(("adopted", place)))) else "never be adopted"
            yield f"{task.label} can {' or '.join(can)}, and can also {rest}."
        else:
            yield f"{task.label} " + ("can succeed or fail." if len(can) > 1 else f"{can[0]}s on all runs.")
