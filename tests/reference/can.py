"""CAN by rewriting terms, rule for rule. An execution trace is a list, and progress comes from listing all traces.

A condition is a set of (atom, truth) sets, one of which must hold. A body is ("act", name), ("event", name),
("seq", P, Q), ("par", P, Q), ("goal", success, P, failure) or ("nil", trace).
"""

from fractions import Fraction

BLOCKED = None


def true(condition, beliefs):
    return any(all((atom in beliefs) == truth for atom, truth in case) for case in condition)


def steps(agent, program, beliefs):
    """Return the (program, beliefs) pairs that can follow, with BLOCKED among them if the program can be."""

    def inside(part, wrap):
        return [step and (wrap(step[0]), step[1]) for step in steps(agent, part, beliefs)]

    match program:
        case ("act", name):
            condition, deleted, added = agent["actions"][name]
            return [(("nil", (name,)), beliefs - deleted | added) if true(condition, beliefs) else BLOCKED]
        case ("event", name):
            return [(("choose", name, frozenset(range(len(agent["plans"][name])))), beliefs)]
        case ("choose", name, left):
            plans = [(n, agent["plans"][name][n]) for n in left]
            return [
                (("try", body, ("choose", name, left - {n})), beliefs)
                for n, (context, body) in plans
                if true(context, beliefs)
            ] or [BLOCKED]
        case ("try", ("nil", _), _) | ("par", ("nil", _), ("nil", _)):
            return [(("nil", so_far(program)), beliefs)]
        case ("try", body, fallback):
            found = inside(body, lambda after: ("try", after, fallback))
            return [step for step in found if step] + (steps(agent, fallback, beliefs) if BLOCKED in found else [])
        case ("seq", ("nil", trace), second):
            return inside(second, lambda q: ("nil", trace + q[1]) if q[0] == "nil" else ("seq", ("nil", trace), q))
        case ("seq", first, second):
            return inside(first, lambda after: ("seq", after, second))
        case ("par", left, right):
            one = [] if left[0] == "nil" else inside(left, lambda after: ("par", after, right))
            return one + ([] if right[0] == "nil" else inside(right, lambda after: ("par", left, after)))
    _, success, body, failure, *running = program
    afresh = (("goal", success, body, failure, body), beliefs)
    if true(success, beliefs):
        return [(("nil", so_far(program)), beliefs)]
    if true(failure, beliefs):
        return [BLOCKED]
    if not running or running[0][0] == "nil":
        return [afresh]
    return [step or afresh for step in inside(running[0], lambda after: ("goal", success, body, failure, after))]


def so_far(program):
    match program:
        case ("nil", trace):
            return trace
        case ("choose", name, _):
            return (name,)
        case ("try", body, fallback):
            return (fallback[1], "plan", *so_far(body))
        case ("seq" | "par", first, second):
            return so_far(first) + so_far(second)
        case ("goal", _, _, _, running):
            return so_far(running)
    return ()


def endings(agent, program):
    """Return each way that the trace can go on to its end."""
    match program:
        case ("act", name):
            return [(name,)]
        case ("event", name):
            return [(name, *rest) for rest in endings(agent, steps(agent, program, frozenset())[0][0])]
        case ("choose", name, left):
            return [("plan", *rest) for n in left for rest in endings(agent, agent["plans"][name][n][1])] or [("plan",)]
        case ("try", body, _) | ("goal", _, body, _) | ("goal", _, _, _, body):
            return endings(agent, body)
        case ("seq" | "par", first, second):
            return [one + other for one in endings(agent, first) for other in endings(agent, second)]
    return [()]


def following(agent, state):
    beliefs, raised, tasks = state
    found = []
    for place, ((event, motive), task) in enumerate(zip(agent["tasks"], tasks, strict=True)):
        if task == "pending" or (task == "not adopted" and true(motive, beliefs)):
            ways = [(("event", event), beliefs)]
        elif isinstance(task, str):
            ways = []
        elif task[0] == "nil":
            ways = [("success", beliefs)]
        else:
            ways = [step or ("failure", beliefs) for step in steps(agent, task, beliefs)]
        found += [(after, raised, (*tasks[:place], now, *tasks[place + 1 :])) for now, after in ways]
    faults = [(beliefs | {atom}, raised | {atom}, tasks) for atom in agent["faults"] if atom not in raised]
    return (found or [state]) + faults


def observed(agent, state):
    """Return what a teammate can see: the beliefs, and each task's status or else its progress."""

    def progress(task):
        done = len(so_far(task))
        longest = done + max(map(len, endings(agent, task)))
        return Fraction(done, longest) if longest else Fraction(1)

    return state[0], tuple(task if isinstance(task, str) else progress(task) for task in state[2])


def observed_moves(agent):
    tasks = tuple("not adopted" if motive else "pending" for _, motive in agent["tasks"])
    waiting = [(agent["beliefs"], frozenset(), tasks)]
    seen, moves = {waiting[0]: observed(agent, waiting[0])}, set()
    while waiting:
        state = waiting.pop()
        for after in following(agent, state):
            if after not in seen:
                seen[after] = observed(agent, after)
                waiting.append(after)
            moves.add((seen[state], seen[after]))
    return moves
