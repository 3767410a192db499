"""CAN's agent-level rules (the paper's Figure 1), with motivations and the environment's faults.

A state is a tuple: the beliefs, the faults raised so far, and for each task its intention or else its status.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from operator import eq, ge, gt, le, lt
from typing import Any

from pydantic import JsonValue

from voirdire.formal.bdi.agents import Action, Agent
from voirdire.formal.bdi.programs import Interpreter, Outcome, Program
from voirdire.formal.explicit import Move
from voirdire.wording import series

State = tuple[Any, ...]
COMPARISONS = {"=": eq, "<": lt, "<=": le, ">": gt, ">=": ge}
STATUSES = ("pending", "active", "success", "failure", "adopted", "progressing", "finished", "blocked")

_DORMANT, _PENDING, _SUCCESS, _FAILURE = (
    Program(kind, ()) for kind in ("not adopted", "pending", "success", "failure")
)
_TASKS = 2
_BAR, _REMEMBERED = 20, 200_000


class AgentSystem:
    def __init__(self, agent: Agent) -> None:
        self._agent, self._interpreter = agent, Interpreter(agent)
        self._faults = [(1 << place, fault) for place, fault in enumerate(agent.faults.values())]
        self._effects = lru_cache(_REMEMBERED)(self._work_out_effects)

    def starts(self) -> list[Move]:
        agent = self._agent
        tasks = [_DORMANT if task.motives else _PENDING for task in agent.tasks]
        return [
            Move(
                (beliefs, 0, *tasks),
                (f"From belief base {name}, the" if len(agent.bases) > 1 else "The")
                + f" agent starts out believing {series(agent.names(beliefs)) or 'nothing'}.",
            )
            for name, beliefs in agent.bases.items()
        ]

    def _outcomes(self, place: int, program: Program, beliefs: int) -> Iterator[Outcome]:
        task = self._agent.tasks[place]
        if program is _PENDING:
            yield Outcome(self._interpreter.event(task.event), "becomes active")
        elif program is _DORMANT:
            if motive := next((motive for motive in task.motives if motive.holds(beliefs)), None):
                yield Outcome(self._interpreter.event(task.event), f"is adopted, because {motive.text} holds")
        elif program.kind == "nil":
            yield Outcome(_SUCCESS, "succeeds")
        elif program is not _SUCCESS and program is not _FAILURE:
            for outcome in self._interpreter.steps(program, beliefs):
                yield outcome if outcome.program else Outcome(_FAILURE, f"fails, because {outcome.words}")

    def _work_out_effects(self, place: int, program: Program, beliefs: int) -> tuple[tuple[Any, Action | None], ...]:
        return tuple([(after, action) for after, _, action in self._outcomes(place, program, beliefs)])

    def _raised(self, state: State) -> Iterator[tuple[State, Action]]:
        beliefs, raised = state[:_TASKS]
        for bit, fault in self._faults:
            if not raised & bit and fault.condition.holds(beliefs):
                yield (fault.apply(beliefs), raised | bit, *state[_TASKS:]), fault

    def successors(self, state: State) -> list[State]:
        beliefs, parts, found = state[0], list(state), []
        for place, program in enumerate(state[_TASKS:]):
            for after, action in self._effects(place, program, beliefs):
                parts[0], parts[_TASKS + place] = action.apply(beliefs) if action else beliefs, after
                found.append(tuple(parts))
            parts[_TASKS + place] = program
        if self._faults and (raised := [after for after, _ in self._raised(state)]):
            # A fault may never come, so an idle agent may stay as it is.
            return [*(found or [state]), *raised]
        return found

    def moves(self, state: State) -> list[Move]:
        beliefs, moves = state[0], []
        for place, task in enumerate(self._agent.tasks):
            for after, words, action in self._outcomes(place, state[_TASKS + place], beliefs):
                parts = [action.apply(beliefs) if action else beliefs, *state[1:]]
                parts[_TASKS + place] = after
                text = f"{task.label} {words}.{self._difference(beliefs, parts[0])}"
                moves.append(Move(tuple(parts), text, {task.identifier: action.name} if action else {}))
        faults = [
            Move(
                after,
                f"The environment raises {fault.name}.{self._difference(beliefs, after[0])}",
                {"environment": fault.name},
            )
            for after, fault in self._raised(state)
        ]
        return [*(moves or [Move(state, "The agent is idle, and no fault comes.")]), *faults] if faults else moves

    def _difference(self, before: int, after: int) -> str:
        changes = {"believes": after & ~before, "no longer believes": before & ~after}
        said = [f"{verb} {series(self._agent.names(beliefs))}" for verb, beliefs in changes.items() if beliefs]
        return f" The agent {', and '.join(said)}." if said else ""

    def test(self, meaning: tuple[Any, ...]) -> Callable[[State], bool]:
        kind, subject, *bound = meaning
        if kind == "belief":
            return lambda state: state[0] & subject != 0
        if kind == "condition":
            return lambda state: subject.holds(state[0])
        slot = _TASKS + subject
        if kind in ("blocked", "progressing"):
            return lambda state: self._activity(subject, state[slot], state[0]) == kind

        @lru_cache(None)
        def fits(program: Program) -> bool:
            if kind == "progress":
                return program is not _FAILURE and bool(COMPARISONS[bound[0]](_progress(program), bound[1]))
            if kind == "adopted":
                return program is not _DORMANT and program is not _PENDING
            return program.kind == "nil" if kind == "finished" else bool(_status(program) == kind)

        return lambda state: fits(state[slot])

    def _activity(self, place: int, program: Program, beliefs: int) -> str:
        if not program.parts:
            return ""
        for after, _ in self._effects(place, program, beliefs):
            if after is not _FAILURE:
                return "progressing"
        return "blocked"

    def variables(self, state: State) -> dict[str, JsonValue]:
        variables: dict[str, JsonValue] = dict.fromkeys(self._agent.names(state[0]), True)
        for task, program in zip(self._agent.tasks, state[_TASKS:], strict=True):
            variables[f"status({task.identifier})"] = _status(program)
            if _status(program) == "active":
                variables[f"progress({task.identifier})"] = f"{program.done}/{program.done + program.left}"
        return variables

    def status(self, state: State) -> list[str]:
        tasks, lines, alerts = self._agent.tasks, [], []
        width = max(len(task.label) for task in tasks)
        for place, (task, program) in enumerate(zip(tasks, state[_TASKS:], strict=True)):
            status, share = _status(program), _progress(program)
            figure = f" {program.done}/{program.done + program.left}" if status == "active" else ""
            bar = f"[{'#' * int(share * _BAR):-<{_BAR}}] {int(share * 100):3}%{figure}"
            lines.append(f"{task.label:{width}}  {status:7}  {'' if program in (_DORMANT, _FAILURE) else bar}".rstrip())
            if program is _FAILURE:
                alerts.append(f"{task.label} has failed.")
            elif self._activity(place, program, state[0]) == "blocked":
                alerts.append(f"{task.label} is blocked.")
            elif task.motives and status == "active":
                alerts.append(
                    f"{task.label} needs attention: it was raised by {series((m.text for m in task.motives), 'or')}."
                )
            elif program is _DORMANT:
                alerts += [f"{m.text} holds, which calls for {task.label}." for m in task.motives if m.holds(state[0])]
        alerts += [f"the fault {fault.name} was raised." for bit, fault in self._faults if state[1] & bit]
        return [*lines, *(f"ALERT: {alert}" for alert in alerts)]


def _status(program: Program) -> str:
    return program.kind if program in (_DORMANT, _PENDING, _SUCCESS, _FAILURE) else "active"


def _progress(program: Program) -> Fraction:
    return Fraction(0) if program in (_DORMANT, _PENDING, _FAILURE) else program.progress
