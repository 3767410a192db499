from fractions import Fraction
from random import Random

from tests.reference.can import observed_moves
from tests.support import seeds
from voirdire.formal import load_design

ATOMS = "abc"


def random_agent(random):
    def atoms():
        return frozenset(atom for atom in ATOMS if random.random() < 0.3)

    def condition(always=0.4):
        if random.random() < always:
            return ((),)
        literals = [(random.choice(ATOMS), random.random() < 0.6) for _ in range(3)]
        return random.choice([((literals[0],),), (tuple(literals[:2]),), ((literals[0],), tuple(literals[1:]))])

    def body(events, size):
        if size == 0:
            return (
                ("event", random.choice(events)) if events and random.random() < 0.4 else ("act", random.choice("xyz"))
            )
        kind = random.choice(["seq", "seq", "par", "goal"])
        if kind == "goal":
            return (kind, condition(0), body(events, size - 1), random.choice([(), condition(0)]))
        return (kind, body(events, size - 1), body(events, 0))

    def plans(events, size):
        bodies = [body(events, random.randint(0, size)) if random.random() < 0.95 else ("nil", ()) for _ in range(2)]
        return [(condition(), each) for each in bodies[: random.randint(1, 2)]]

    return {
        "beliefs": atoms(),
        "actions": {name: (condition(0.6), atoms(), atoms()) for name in "xyz"},
        "plans": {"top": plans(["sub"], 2), "sub": plans([], 1)},
        "tasks": [("top", None), *random.choice([[], [], [("sub", None)], [("sub", condition(0))]])],
        "faults": random.choice(["", "", "a"]),
    }


def as_text(agent):
    def condition(cases):
        return " | ".join(" & ".join("~" * (not t) + atom for atom, t in case) or "true" for case in cases) or "false"

    def body(program):
        if program[0] == "goal":
            return f"goal({condition(program[1])}, {body(program[2])}, {condition(program[3])})"
        if program[0] in ("seq", "par"):
            return f"({body(program[1])} {';' if program[0] == 'seq' else '||'} {body(program[2])})"
        return program[1] or ""

    return "\n".join(
        [
            "// Initial belief bases\n1. " + ", ".join(agent["beliefs"]),
            "// External events\n" + ", ".join(event for event, motive in agent["tasks"] if not motive),
            "// Motivation library",
            *(f"{condition(motive)} <- {event}" for event, motive in agent["tasks"] if motive),
            "// Plan library",
            *(f"{e} : {condition(c)} <- {body(b)}." for e, plans in agent["plans"].items() for c, b in plans),
            "// Actions description",
            *(
                f"{name} : {condition(needs)} <- <{{{', '.join(deleted)}}}, {{{', '.join(added)}}}>"
                for name, (needs, deleted, added) in agent["actions"].items()
            ),
            "// Faults\n" + agent["faults"],
        ]
    )


def seen(system, agent, state):
    variables, tasks = system.variables(state), []
    for event, _ in agent["tasks"]:
        share = variables.get(f"progress({event})")
        tasks.append(Fraction(share) if share else variables[f"status({event})"])
    return frozenset(ATOMS).intersection(variables), tuple(tasks)


def test_random_agents_move_as_the_rules_say():
    ends = set()
    for seed in seeds(150):
        agent = random_agent(Random(seed))
        system = load_design({"agent.can": as_text(agent)}).simulator().system
        waiting = [system.starts()[0].state]
        labels, moves = {waiting[0]: seen(system, agent, waiting[0])}, set()
        while waiting:
            state = waiting.pop()
            following = system.successors(state)
            assert following == [move.state for move in system.moves(state)], seed
            for after in following or [state]:
                if after not in labels:
                    labels[after] = seen(system, agent, after)
                    waiting.append(after)
                moves.add((labels[state], labels[after]))
        assert moves == observed_moves(agent), seed
        ends |= {tasks[0] for _, tasks in labels.values()}
    assert {"success", "failure", Fraction(2, 5)} <= ends
