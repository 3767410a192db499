"""CAN's intention-level rules: what a program can do next, given the beliefs.

Equal programs are one object, so that they hash and compare at once. Each knows how many elements of its execution
trace (events, plans and actions) are `done`, and the most that are `left` if no plan fails.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from voirdire.formal.bdi.agents import Action, Agent, Body, Plan


@dataclass(slots=True, eq=False)
class Program:
    kind: str
    parts: tuple[Any, ...]
    done: int = 0
    left: int = 0

    @property
    def progress(self) -> Fraction:
        return Fraction(self.done, self.done + self.left) if self.left else Fraction(1)


class Outcome(NamedTuple):
    program: Program | None
    """None where the program is blocked."""
    words: str
    action: Action | None = None


class Interpreter:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._programs: dict[tuple[str, tuple[Any, ...], int], Program] = {}
        self._bodies: dict[Body, Program] = {}
        self._lengths: dict[Body, list[int]] = {}
        self._events: dict[str, Program] = {}

    def _make(self, kind: str, parts: tuple[Any, ...], done: int, left: int) -> Program:
        if (program := self._programs.get((kind, parts, done))) is None:
            program = self._programs[kind, parts, done] = Program(kind, parts, done, left)
        return program

    def _nil(self, done: int) -> Program:
        return self._make("nil", (), done, 0)

    def event(self, name: str) -> Program:
        if name not in self._events:
            plans = self._choice(name, tuple(self._agent.plans.get(name, ())))
            self._events[name] = self._make("event", (name, plans), 0, 1 + plans.left)
        return self._events[name]

    def _choice(self, event: str, plans: tuple[Plan, ...]) -> Program:
        # Even with no plan left, choosing one is still to do, so that a blocked event is never at 100%.
        longest = max([self._start(plan.body).left for plan in plans], default=0)
        return self._make("choice", (event, plans), 1, 1 + longest)

    def _try(self, running: Program, fallback: Program) -> Program:
        return self._make("try", (running, fallback), 2 + running.done, running.left)

    def _sequence(self, body: Body, place: int, running: Program, before: int) -> Program:
        if running.kind == "nil" and place == len(body.parts) - 1:
            return self._nil(before + running.done)
        left = running.left + self._lengths[body][place]
        return self._make("sequence", (body, place, running), before + running.done, left)

    def _parallel(self, sides: tuple[Program, ...]) -> Program:
        return self._make("parallel", sides, sum(side.done for side in sides), sum(side.left for side in sides))

    def _goal(self, body: Body, running: Program | None) -> Program:
        inner = running or self._start(body.parts[0])
        return self._make("goal", (body, running), inner.done, inner.left)

    def _start(self, body: Body) -> Program:
        if body in self._bodies:
            return self._bodies[body]
        if body.kind == "call":
            action = self._agent.actions.get(body.name)
            program = self._make("action", (action,), 0, 1) if action else self.event(body.name)
        elif body.kind == "goal":
            program = self._goal(body, None)
        elif not (parts := tuple(map(self._start, body.parts))):
            program = self._nil(0)
        elif body.kind == "parallel":
            program = self._parallel(parts)
        else:
            after = [0]
            for part in parts[:0:-1]:
                after.append(after[-1] + part.left)
            self._lengths[body] = after[::-1]
            program = self._sequence(body, 0, parts[0], 0)
        self._bodies[body] = program
        return program

    def steps(self, program: Program, beliefs: int) -> Iterator[Outcome]:
        """Yield each way that an unfinished program can step, or be blocked."""
        steps: Iterator[Outcome] = getattr(self, f"_step_{program.kind}")(program, beliefs)
        return steps

    def _step_action(self, program: Program, beliefs: int) -> Iterator[Outcome]:
        action = program.parts[0]
        if action.condition.holds(beliefs):
            yield Outcome(self._nil(1), f"does {action.name}", action)
        else:
            yield Outcome(None, f"{action.name} needs {action.condition.text}")

    def _step_event(self, program: Program, beliefs: int) -> Iterator[Outcome]:
        event, choice = program.parts
        yield Outcome(choice, f"looks up the plans for {event}")

    def _step_choice(self, program: Program, beliefs: int) -> Iterator[Outcome]:
        event, plans = program.parts
        applicable = [plan for plan in plans if plan.context.holds(beliefs)]
        for plan in applicable:
            rest = self._choice(event, tuple(other for other in plans if other is not plan))
            yield Outcome(self._try(self._start(plan.body), rest), f"selects plan {plan.name} for {event}")
        if not applicable:
            other = " other" if len(plans) < len(self._agent.plans.get(event, ())) else ""
            yield Outcome(None, f"no{other} plan applies to {event}")

    def _step_try(self, program: Program, beliefs: int) -> Iterator[Outcome]:
        running, fallback = program.parts
        if running.kind == "nil":
            yield Outcome(self._nil(program.done), f"completes the plan for {fallback.parts[0]}")
            return
        recovered = False
        for after, words, action in self.steps(running, beliefs):
            if after is not None:
                yield Outcome(self._try(after, fallback), words, action)
            elif not recovered:
                recovered = True
                for instead, then, _ in self.steps(fallback, beliefs):
                    yield Outcome(instead, f"{then}, because {words}" if instead else f"{words}, and {then}")

    def _step_sequence(self, program: Program, beliefs: int) -> Iterator[Outcome]:
        body, place, running = program.parts
        before = program.done - running.done
        if running.kind == "nil":
            place, running, before = place + 1, self._start(body.parts[place + 1]), program.done
        for after, words, action in self.steps(running, beliefs):
            yield Outcome(after and self._sequence(body, place, after, before), words, action)

    def _step_parallel(self, program: Program, beliefs: int) -> Iterator[Outcome]:
        sides = program.parts
        unfinished = [place for place, side in enumerate(sides) if side.kind != "nil"]
        for place in unfinished:
            for after, words, action in self.steps(sides[place], beliefs):
                yield Outcome(after and self._parallel((*sides[:place], after, *sides[place + 1 :])), words, action)
        if not unfinished:
            yield Outcome(self._nil(program.done), "joins its parallel branches")

    def _step_goal(self, program: Program, beliefs: int) -> Iterator[Outcome]:
        body, running = program.parts
        success, failure = body.conditions
        afresh = self._goal(body, self._start(body.parts[0]))
        if success.holds(beliefs):
            yield Outcome(self._nil(program.done), f"reaches the goal {success.text}")
        elif failure.holds(beliefs):
            yield Outcome(None, f"the goal {success.text} fails on {failure.text}")
        elif running is None or running.kind == "nil":
            yield Outcome(afresh, f"{'starts' if running is None else 'restarts'} the goal {success.text}")
        else:
            for after, words, action in self.steps(running, beliefs):
                if after is None:
                    yield Outcome(afresh, f"restarts the goal {success.text}, because {words}")
                else:
                    yield Outcome(self._goal(body, after), words, action)
