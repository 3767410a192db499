"""Fischer's protocol, written directly for z3 and for pplpy. Each function returns whether it is safe.

A clock is held at 0 where it is not read, which spares all three many states.
"""

from collections import deque
from itertools import combinations, count, product

import z3

IDLE, REQUEST, WAIT, CRITICAL = range(4)


def state(processes, tag):
    numbers = range(processes)
    return [z3.Int(f"l{i}_{tag}") for i in numbers], [z3.Real(f"x{i}_{tag}") for i in numbers], z3.Int(f"k_{tag}")


def initial(now):
    return z3.And(*(symbol == 0 for symbol in (*now[0], *now[1], now[2])))


def clash(now):
    return z3.Or(*(z3.And(one == CRITICAL, other == CRITICAL) for one, other in combinations(now[0], 2)))


def step(now, new, tag, a, b):
    """A wait and then a move; and the symbols that lie between the two states."""
    (at, clocks, k), (to, fresh, lock) = now, new
    delay, later = z3.Real(f"d_{tag}"), [z3.Real(f"y{i}_{tag}") for i in range(len(at))]
    parts, moves = [delay >= 0], []
    for i, (x, y) in enumerate(zip(clocks, later, strict=True)):
        running = z3.Or(at[i] == REQUEST, at[i] == WAIT)
        parts += [z3.If(running, z3.And(y >= x + 4 * delay, y <= x + 5 * delay), y == x)]
        parts += [z3.Implies(at[i] == REQUEST, y <= a)]
        edges = z3.Or(
            z3.And(at[i] == IDLE, to[i] == REQUEST, k == 0, lock == k),
            z3.And(at[i] == REQUEST, to[i] == WAIT, lock == i + 1),
            z3.And(at[i] == WAIT, to[i] == CRITICAL, y >= b, k == i + 1, lock == k),
            z3.And(at[i] == WAIT, to[i] == IDLE, y >= b, k != i + 1, lock == k),
            z3.And(at[i] == CRITICAL, to[i] == IDLE, lock == 0),
        )
        others = [z3.And(to[j] == at[j], fresh[j] == later[j]) for j in range(len(at)) if j != i]
        moves.append(z3.And(edges, fresh[i] == 0, *others))
    return z3.And(*parts, z3.Or(*moves)), [delay, *later]


def spacer(processes, a, b, seconds):
    """None if it runs out of time."""
    now, new = state(processes, "a"), state(processes, "b")
    before, after = ([*each[0], *each[1], each[2]] for each in (now, new))
    reached = z3.Function("reached", *(symbol.sort() for symbol in before), z3.BoolSort())
    moved, between = step(now, new, "", a, b)
    solver = z3.SolverFor("HORN")
    solver.set(engine="spacer", timeout=1000 * seconds)
    solver.add(z3.ForAll(before, z3.Implies(initial(now), reached(*before))))
    solver.add(z3.ForAll(before + after + between, z3.Implies(z3.And(reached(*before), moved), reached(*after))))
    solver.add(z3.ForAll(before, z3.Implies(z3.And(reached(*before), clash(now)), False)))
    return {"sat": True, "unsat": False}.get(str(solver.check()))


def bounded(processes, a, b):
    """Ends only if it is unsafe."""
    solver, now = z3.Solver(), state(processes, 0)
    solver.add(initial(now))
    for depth in count(1):
        if solver.check(clash(now)) == z3.sat:
            break
        new = state(processes, depth)
        solver.add(step(now, new, depth, a, b)[0])
        now = new
    return False


def polyhedra(processes, a, b):
    import ppl

    clocks = [ppl.Variable(i) for i in range(processes)]
    zero = ppl.C_Polyhedron(processes, "universe")
    for clock in clocks:
        zero.add_constraint(clock == 0)
    rates = {}
    for running in product([False, True], repeat=processes):
        corners = product(*([4, 5] if runs else [0] for runs in running))
        rates[running] = [ppl.ray(ppl.Linear_Expression(corner, 0)) for corner in corners if any(corner)]
    seen, queue = {}, deque([((IDLE,) * processes, 0, zero)])
    while queue:
        at, k, region = queue.popleft()
        for ray in rates[tuple(place in (REQUEST, WAIT) for place in at)]:
            region.add_generator(ray)
        for clock, place in zip(clocks, at, strict=True):
            if place == REQUEST:
                region.add_constraint(clock <= a)
        if any(old.contains(region) for old in seen.setdefault((at, k), [])):
            continue
        if at.count(CRITICAL) > 1:
            return False
        seen[at, k].append(region)
        for i, place in enumerate(at):
            after = ppl.C_Polyhedron(region)
            if place == WAIT:
                after.add_constraint(clocks[i] >= b)
            if after.is_empty() or (place == IDLE and k):
                continue
            to, lock = [(REQUEST, k), (WAIT, i + 1), (CRITICAL if k == i + 1 else IDLE, k), (IDLE, 0)][place]
            after.unconstrain(clocks[i])
            after.add_constraint(clocks[i] == 0)
            queue.append(((*at[:i], to, *at[i + 1 :]), lock, after))
    return True
