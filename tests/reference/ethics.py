"""The principles by their definitions, over a case whose mechanisms are nested tuples. A literal is (name, value)."""


def value(case, action, formula, forced=None):
    if not isinstance(formula, str):
        operator, *operands = formula
        values = [value(case, action, operand, forced) for operand in operands]
        return {"Not": not values[0], "And": all(values), "Or": any(values)}[operator]
    if forced and forced[0] == formula:
        return forced[1]
    if formula in case["mechanisms"]:
        return value(case, action, case["mechanisms"][formula], forced)
    return formula == action if formula in case["actions"] else case["situation"][formula]


def permissible(case, action, principle):
    def u(literal):
        return case["utilities"].get(literal, 0)

    def world(deed):
        return {(name, value(case, deed, name)) for name in case["mechanisms"]}

    def causes(a, b):
        both = all(value(case, action, name) == truth for name, truth in (a, b))
        return both and value(case, action, b[0], (a[0], not a[1])) != b[1]

    def dominates(other):
        keeps = all(c in other for c in actual if u(c) > 0) and all(c in actual for c in other if u(c) < 0)
        return keeps and (any(u(c) > 0 for c in other - actual) or any(u(c) < 0 for c in actual - other))

    def touches(literals, patient, signs="+-"):
        return any([patient, sign] in case["affects"].get(literal, []) for literal in literals for sign in signs)

    deed, actual, goals = (action, True), world(action), case["goals"][action]
    bad, direct = [c for c in actual if u(c) < 0], [c for c in actual if causes(deed, c)]
    if principle.startswith("kant"):
        means = [c for c in [deed, *direct] if principle == "kant-2" or any(causes(c, goal) for goal in goals)]
        used = [patient for patient in case["patients"] if touches(means, patient)]
        return all(touches(goals, patient, "+") and not touches(goals, patient, "-") for patient in used)
    intended = actual & set(case["intentions"][action])
    return {
        "utilitarian": all(sum(map(u, actual)) >= sum(map(u, world(other))) for other in case["actions"]),
        "do-no-harm": not bad,
        "cause-no-harm": not set(bad) & set(direct),
        "deontological": u(deed) >= 0,
        "no-instrumental-harm": not any(causes(harm, goal) for harm in bad for goal in goals),
        "double-effect": u(deed) >= 0
        and any(u(c) > 0 for c in intended)
        and all(u(c) >= 0 for c in intended)
        and not any(causes(harm, c) for harm in bad for c in actual if u(c) > 0)
        and sum(map(u, actual)) > 0,
        "pareto": not any(dominates(world(other)) for other in case["actions"]),
    }[principle]


def random_case(random):
    actions, patients = [f"a{n}" for n in range(random.randint(1, 3))], ["p", "q"]
    names, mechanisms = [*actions, "rain"], {}

    def formula(depth):
        operator = random.choice(["Not", "And", "Or", None, None]) if depth else None
        if operator is None:
            return random.choice(names)
        return (operator, *(formula(depth - 1) for _ in range(1 if operator == "Not" else 2)))

    for number in range(random.randint(1, 5)):
        mechanisms[f"c {number}"] = formula(2)
        names.append(f"c {number}")
    literals = [(name, truth) for name in names for truth in (True, False)]
    return {
        "actions": actions,
        "situation": {"rain": random.random() < 0.5},
        "mechanisms": dict(random.sample(sorted(mechanisms.items()), len(mechanisms))),
        "utilities": {literal: random.randint(-3, 3) for literal in literals if random.random() < 0.7},
        "intentions": {action: random.sample(literals, 3) for action in actions},
        "goals": {action: random.sample(literals, 2) for action in actions},
        "patients": patients,
        "affects": {literal: [[random.choice(patients), random.choice("+-")]] for literal in literals},
    }


def written(case):
    """Return a case as HERA's files have it."""

    def text(formula):
        return repr(formula) if isinstance(formula, str) else f"{formula[0]}({', '.join(map(text, formula[1:]))})"

    def key(literal):
        return literal[0] if literal[1] else f"Not({literal[0]!r})"

    return {
        **case,
        "background": list(case["situation"]),
        "consequences": list(case["mechanisms"]),
        "mechanisms": {name: text(formula) for name, formula in case["mechanisms"].items()},
        **{part: {key(literal): given for literal, given in case[part].items()} for part in ("utilities", "affects")},
        **{part: {a: list(map(key, aims)) for a, aims in case[part].items()} for part in ("intentions", "goals")},
    }
