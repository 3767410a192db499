"""CTL and LTL by their definitions. A graph maps each state to its successors, and `truths` to its true atoms.

LTL uses the closure tableau of Lichtenstein and Pnueli: every guess at the temporal subformulae, in every state.
"""

from itertools import product


def _subformulae(formula):
    return [formula, *(inner for part in formula.parts for inner in _subformulae(part))]


def _boolean(operator, values):
    if operator == "not":
        return not values[0]
    if operator == "implies":
        return not values[0] or values[1]
    return all(values) if operator == "and" else any(values)


def ctl_states(graph, truths, formula):
    if formula.operator == "atom":
        return {state for state in graph if formula.atom in truths[state]}
    if formula.operator not in ("A", "E"):
        parts = [ctl_states(graph, truths, part) for part in formula.parts]
        return {state for state in graph if _boolean(formula.operator, [state in part for part in parts])}
    quantify, path = all if formula.operator == "A" else any, formula.parts[0]
    parts = [ctl_states(graph, truths, part) for part in path.parts]

    def before(states):
        return {state for state in graph if quantify(target in states for target in graph[state] or [state])}

    found = set(graph) if path.operator in "GR" else set()
    for _ in range(len(graph) + 1):
        found = {
            "X": before(parts[0]),
            "F": parts[0] | before(found),
            "G": parts[0] & before(found),
            "U": parts[-1] | (parts[0] & before(found)),
            "R": parts[-1] & (parts[0] | before(found)),
        }[path.operator]
    return found


def true_on_lasso(formula, word, loop):
    """Is an LTL formula true of the sets of atoms `word`, whose part from `loop` on repeats for ever?"""
    graph = {place: [place + 1 if place + 1 < len(word) else loop] for place in range(len(word))}

    def quantified(part):
        inner = type(part)(part.operator, tuple(map(quantified, part.parts)), part.atom)
        return type(part)("A", (inner,)) if part.operator in tuple("XFGUR") else inner

    return 0 in ctl_states(graph, word, quantified(formula))


def ltl_holds(graph, truths, starts, formula):
    temporal = list(dict.fromkeys(part for part in _subformulae(formula) if part.operator in tuple("XFGUR")))

    def value(part, state, guess):
        """`guess` says what is true one step on: the operand of an X, or else the subformula itself."""
        if part.operator == "atom":
            return part.atom in truths[state]
        values = [value(inner, state, guess) for inner in part.parts]
        if part not in temporal:
            return _boolean(part.operator, values)
        later = guess[temporal.index(part)]
        return {
            "X": later,
            "F": values[0] or later,
            "G": values[0] and later,
            "U": values[-1] or (values[0] and later),
            "R": values[-1] and (values[0] or later),
        }[part.operator]

    nodes = list(product(graph, product([False, True], repeat=len(temporal))))
    bears_out = {}
    for node in nodes:
        guess = tuple(value(part.parts[0] if part.operator == "X" else part, *node) for part in temporal)
        bears_out.setdefault((node[0], guess), set()).add(node)
    edges = {
        (state, guess): {node for target in graph[state] or [state] for node in bears_out.get((target, guess), ())}
        for state, guess in nodes
    }
    kept_promises = [set(nodes)] + [
        {node for node in nodes if value(part, *node) == value(part.parts[-1], *node)}
        | {node for node in nodes if value(part, *node) == (part.operator in "GR")}
        for part in temporal
        if part.operator != "X"
    ]
    fair, before = set(nodes), None
    while fair != before:
        before = fair
        for kept in kept_promises:
            reaching = set()
            while (more := {node for node in fair if edges[node] & (reaching | (kept & fair))}) != reaching:
                reaching = more
            fair = reaching
    return all(value(formula, *node) for node in fair if node[0] in starts)
