"""Two methods that leave the locations to the solver: one can only find a run, and one can only prove there is none."""

from fractions import Fraction

from voirdire.formal.deadlines import Deadline, Exhausted
from voirdire.formal.hybrid.effort import Task
from voirdire.formal.hybrid.encoding import Encoding, Symbols, both, declare
from voirdire.formal.hybrid.linear import Condition
from voirdire.formal.hybrid.network import Network
from voirdire.formal.hybrid.runs import State, can_move, run_along
from voirdire.limits import HYBRID_DEPTH

_EFFORT_A_SECOND = 3e6
_FIRST_EFFORT = 300_000
_SETTING_UP = 0.02


def bounded_search(network: Network, target: Condition, deadline: Deadline) -> Task[list[State]]:
    """Return a run to the target with as few moves as can be."""
    yield _SETTING_UP
    from voirdire.formal.hybrid.solving import Solver

    encoding, solver = Encoding(network), Solver(deadline)
    billed, effort = 0, _FIRST_EFFORT
    for depth in range(HYBRID_DEPTH.most + 1):
        here, later = f"a{depth}", f"b{depth}"
        symbols = [*encoding.state(here), *encoding.values(later), *encoding.choices(here)]
        formulas = [
            encoding.jump(f"a{depth - 1}", f"b{depth - 1}", here) if depth else encoding.start(here),
            encoding.wait(here, later, f"d{depth}"),
            f"(=> g{depth} {encoding.condition(target, here, later)})",
        ]
        solver.add(*formulas, declarations=declare([*symbols, (f"d{depth}", "Real"), (f"g{depth}", "Bool")]))
        while (found := solver.check(f"g{depth}", effort=effort)) is None:
            yield effort / _EFFORT_A_SECOND
            billed, effort = solver.effort_spent, effort * 3 // 2
        if found:
            break
        yield (solver.effort_spent - billed) / _EFFORT_A_SECOND + 0.002
        billed = solver.effort_spent
    else:
        raise Exhausted(f"no run was found within {HYBRID_DEPTH}")
    solution = solver.solution()

    def state(step: int, tag: str) -> State:
        bits = (encoding.bits(position, f"a{step}") for position in range(len(network.automata)))
        where = tuple(sum(solution.truth(bit) << n for n, bit in enumerate(each)) for each in bits)
        values = {name: solution.real(encoding.value(name, f"{tag}{step}")) for name in network.variables}
        return State(where, values, Fraction(0))

    pairs = [(state(step, "b"), state(step + 1, "a")) for step in range(depth)]
    moves = [next((move for move in network.moves(old.where) if can_move(old, move, new)), None) for old, new in pairs]
    return run_along(network, state(0, "a").where, list(filter(None, moves)), target, deadline)


def inductive_proof(network: Network, target: Condition, deadline: Deadline) -> Task[None]:
    """End only with an invariant that excludes the target. Spacer proposes it, and a plain solver checks it."""
    effort = _FIRST_EFFORT
    yield _SETTING_UP + effort / _EFFORT_A_SECOND
    from voirdire.formal.hybrid.solving import Solver

    encoding = Encoding(network)
    symbols = [*encoding.state("a"), *encoding.values("b"), *encoding.state("c"), *encoding.choices("c"), ("d", "Real")]
    # The spare argument keeps the predicate well-formed where a state has no symbols.
    now, later, moved = (
        f"(reached true {_names(state)})"
        for state in (
            encoding.state("a"),
            [each for each in encoding.state("a") if each[1] == "Bool"] + encoding.values("b"),
            encoding.state("c"),
        )
    )
    clauses = [
        f"(=> {encoding.start('a')} {now})",
        f"(=> {both([now, encoding.invariants('a', 'a'), encoding.wait('a', 'b', 'd')])} {later})",
        f"(=> {both([now, encoding.invariants('a', 'a'), encoding.jump('a', 'a', 'c')])} {moved})",
        f"(=> {both([now, encoding.invariants('a', 'a'), encoding.condition(target, 'a', 'a')])} false)",
    ]
    bound = " ".join(f"({name} {sort})" for name, sort in symbols)
    predicate = f"(declare-fun reached (Bool {' '.join(sort for _, sort in encoding.state('a'))}) Bool)"
    attempt = 0
    while True:
        spacer = Solver(deadline, "HORN")
        spacer.z3.set("engine", "spacer", "spacer.random_seed", attempt)
        spacer.add(*(f"(forall ({bound}) {clause})" for clause in clauses), declarations=predicate)
        if (safe := spacer.check(effort=effort)) is not None:
            break
        effort, attempt = effort * 2, attempt + 1
        yield _SETTING_UP + effort / _EFFORT_A_SECOND
    if not safe:
        raise Exhausted("a run exists, but it is too long to find")
    judge = Solver(deadline)
    definitions = spacer.z3.model().sexpr()
    if "(define-fun reached " not in definitions:
        raise Exhausted("the solver gave no invariant")
    judge.add(f"(not {both(clauses)})", declarations=definitions + declare(symbols))
    if judge.check():
        raise Exhausted("the solver's invariant did not pass its check")


def _names(symbols: Symbols) -> str:
    return " ".join(name for name, _ in symbols)
