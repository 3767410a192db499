"""Choose the order of the variables, which decides how large the decision diagrams grow.

Variables that many lines read go on top, where they split the rest into simple cases. The others are laid in a row
so that those which meet in a line stand close together. Only the model's structure is used, never its names.
"""

from collections import Counter, defaultdict
from statistics import median

from voirdire.formal.ispl.model import Agent, Expression, Model, Operation, Variable, variables_in

Ties = dict[Variable, dict[Variable, float]]

_CROWD = 16
"""A line with more variables than this says little about any two of them."""
_WIDE = 7
"""Integers of this many bits are interleaved with those that they meet, or a sum would take a node for each value."""
_FEW, _ROUNDS = 4, 8


def order_variables(model: Model) -> list[list[Variable]]:
    """Return blocks from the top down. The bits of the variables in one block are to be interleaved."""
    everything = [variable for agent in model.agents.values() for variable in (agent.action, *agent.variables)]
    meetings = _with_blind_spots(model, _meetings(model))
    hubs = _with_steering(model, _hubs(everything, meetings))
    ties = _ties([v for v in everything if v not in hubs], meetings)
    # What meets hubs and nothing else is best beside them.
    loners = [variable for variable, others in ties.items() if not others]
    row = _improved(_chained({variable: others for variable, others in ties.items() if others}), ties)
    return _blocks([*hubs, *loners, *row], meetings)


def _meetings(model: Model) -> list[list[Variable]]:
    """Return the sets of variables that constrain each other."""
    meetings = []
    for agent in model.agents.values():
        meetings += [[agent.action, *variables_in(line.condition)] for line in agent.protocol]
        meetings += [
            variables_in(*line.assignments, *line.assignments.values(), line.condition) for line in agent.evolution
        ]
        if not model.single_assignment:
            meetings.append(list(agent.variables))
        guards = [line.condition for line in agent.protocol] + [line.condition for line in agent.evolution]
        meetings += [clause for guard in guards if len(found := _clauses(guard, _CROWD)) > 1 for clause in found]
    meetings += [clause for conjunct in _conjuncts(model.initial) for clause in _clauses(conjunct, _CROWD)]
    meetings += [clause for condition in model.propositions.values() for clause in _clauses(condition, _FEW)]
    return list({frozenset(meeting): meeting for meeting in meetings if len(meeting) > 1}.values())


def _conjuncts(condition: Expression) -> tuple[Expression, ...]:
    return condition.operands if isinstance(condition, Operation) and condition.operator == "and" else (condition,)


def _clauses(condition: Expression | None, most: int) -> list[list[Variable]]:
    """Return the variables of a condition; or, if they are too many, those of each of its parts."""
    variables = variables_in(condition)
    if len(variables) <= most or not (isinstance(condition, Operation) and condition.operator in ("and", "or", "!")):
        return [variables]
    return [clause for operand in condition.operands for clause in _clauses(operand, most)]


def _with_blind_spots(model: Model, meetings: list[list[Variable]]) -> list[list[Variable]]:
    """Where most agents read most of some variables, what sets an agent apart is the few that it does not read."""
    reads = {name: _reads(agent) for name, agent in model.agents.items()}
    readers = Counter(variable for variables in reads.values() for variable in variables)
    common = [variable for variable in model.variables if readers[variable] > max(len(reads) / 2, 3)]
    spots = [
        [variable, agent.action]
        for name, agent in model.agents.items()
        if 4 * len(unread := [variable for variable in common if variable not in reads[name]]) <= len(common)
        for variable in unread
    ]
    moved = {variable for variable, _ in spots}
    return [[variable for variable in meeting if variable not in moved] for meeting in meetings] + spots


def _reads(agent: Agent) -> set[Variable]:
    conditions = [line.condition for line in agent.protocol] + [line.condition for line in agent.evolution]
    values = [value for line in agent.evolution for value in line.assignments.values()]
    return set(variables_in(*conditions, *values)) - set(agent.variables)


def _hubs(variables: list[Variable], meetings: list[list[Variable]]) -> list[Variable]:
    """A hub meets many others, a few at a time. To stand in one long sum with them is not enough."""
    closeness: Ties = {variable: {} for variable in variables}
    for meeting in sorted(meetings, key=len):
        if 1 < len(meeting) <= _CROWD:
            for variable in meeting:
                for other in meeting:
                    closeness[variable].setdefault(other, (other is not variable) / (len(meeting) - 1))
    degrees = {variable: sum(others.values()) for variable, others in closeness.items() if others}
    usual = median(degrees.values() or [0])
    hubs = [variable for variable, degree in degrees.items() if degree > max(2 * usual, 3)]
    # The first hub is the one that settles the most for the cases that it opens, as a scheduler's choice does.
    return sorted(hubs, key=lambda variable: -degrees[variable] / max(variable.width, 1))


def _with_steering(model: Model, hubs: list[Variable]) -> list[Variable]:
    """Above an action go the variables that its protocol reads, if they are few: they leave it only a few values."""
    row = []
    for hub in hubs:
        agent = model.agents[hub.owner]
        steering = variables_in(*(line.condition for line in agent.protocol)) if hub is agent.action else []
        row += [*steering, hub] if len(steering) <= _FEW else [hub]
    return list(dict.fromkeys(row))


def _ties(variables: list[Variable], meetings: list[list[Variable]]) -> Ties:
    ties: Ties = {variable: defaultdict(float) for variable in variables}
    for meeting in meetings:
        members = [variable for variable in meeting if variable in ties]
        if 1 < len(members) <= _CROWD:
            for variable in members:
                for other in members:
                    if other is not variable:
                        ties[variable][other] += 1 / (len(members) - 1) ** 2
    return ties


def _chained(ties: Ties) -> list[Variable]:
    """Lay a first row: next comes the variable whose ties to those already laid have stretched the most."""
    row: dict[Variable, None] = {}
    for seed in ties:
        # A tie of weight w made at position p has stretched by w * (len(row) - p).
        pull = {} if seed in row else {seed: (0.0, 0.0)}
        while pull:
            chosen = max(pull, key=lambda variable: pull[variable][0] * len(row) - pull[variable][1])
            del pull[chosen]
            for other, weight in ties[chosen].items():
                if other not in row:
                    total, moment = pull.get(other, (0, 0))
                    pull[other] = total + weight, moment + weight * len(row)
            row[chosen] = None
    return list(row)


def _improved(row: list[Variable], ties: Ties) -> list[Variable]:
    """Slide each variable to where the weighted length of all ties is least, as sifting does with a real diagram."""
    for _ in range(_ROUNDS):
        before = list(row)
        place = {variable: position for position, variable in enumerate(row)}
        # By how much the length of its ties grows when a variable moves one place down.
        drag = {v: sum(w if place[other] < place[v] else -w for other, w in ties[v].items()) for v in row}
        for variable in before:
            start = best = row.index(variable)
            least = -1e-9
            for sign in (1, -1):
                cost, own = 0.0, sign * drag[variable]
                for position in range(start + sign, max(-1, min(len(row), start + sign * 4 * _CROWD)), sign):
                    weight = ties[variable].get(row[position], 0)
                    cost += own - sign * drag[row[position]] + 2 * weight
                    own += 2 * weight
                    if cost < least:
                        best, least = position, cost
            sign = 1 if best > start else -1
            for position in range(start + sign, best + sign, sign):
                weight = ties[variable].get(row[position], 0)
                drag[variable] += 2 * sign * weight
                drag[row[position]] -= 2 * sign * weight
            row.insert(best, row.pop(start))
        if row == before:
            break
    return row


def _blocks(row: list[Variable], meetings: list[list[Variable]]) -> list[list[Variable]]:
    block = {variable: [variable] for variable in row}
    for meeting in meetings:
        wide = [variable for variable in meeting if variable.kind == "integer" and variable.width >= _WIDE]
        merged = list(dict.fromkeys(member for variable in wide for member in block[variable]))
        block.update(dict.fromkeys(merged, merged))
    return list({id(block[variable]): block[variable] for variable in row}.values())
