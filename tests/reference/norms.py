"""`consistent`, `invariant` and `monotone`, by plain loops over rows."""

from itertools import product

from tests.reference.conditions import both, evaluate
from tests.reference.rules import describe, group_of, holds, similar


def in_class(policy, row, answer):
    return both(holds(policy, atom, row, answer) for atom in policy["norms"]["n"].get("when", []))


def consistent(policy, rows, answers):
    """Return the verdict, the rows in conflict and the number of attacks."""
    norm, similarity = policy["norms"]["n"], policy["similarity"]["alike"]
    said = [describe(policy, norm["consistent"], row, answer) for row, answer in zip(rows, answers, strict=True)]
    member = [in_class(policy, row, answer) for row, answer in zip(rows, answers, strict=True)]
    possible = [i for i in range(len(rows)) if member[i] is not False]
    pairs = [(i, j) for i, j in product(possible, repeat=2) if i != j and similar(similarity, rows[i], rows[j])]
    clashes = [(i, j) for i, j in pairs if said[i] and said[j] and said[i] != said[j]]
    attacks = [(i, j) for i, j in clashes if member[i] and member[j]]
    tested = any(member[i] and member[j] and rows[i] != rows[j] for i, j in pairs)
    kept = tested and not clashes and all(said[i] for i in possible)
    return "violated" if attacks else "upheld" if kept else "undecided", {i for i, _ in attacks}, len(attacks)


def copies(policy, rows, row):
    norm = policy["norms"]["n"]
    if "monotone" in norm:
        steps = [
            (name, sign * step)
            for sign, key in ((1, "increase"), (-1, "decrease"))
            for name, steps in norm.get(key, {}).items()
            for step in steps
        ]
        made = [row | {name: row[name] + step} for name, step in steps if row[name] is not None]
    else:
        swapped = row | {name: changes.get(row[name], row[name]) for name, changes in norm.get("swap", {}).items()}
        seen = [{other[name] for other in rows} - {None} for name in norm.get("vary", [])]
        variations = [dict(zip(norm.get("vary", []), values, strict=True)) for values in product(*seen)]
        made = [start | variation for start in (row, swapped) for variation in [{}, *variations]]
    return [c for c in made if c != row and all(evaluate(test, c) is not False for test in policy.get("realistic", []))]


def breaching_rows(policy, rows, model):
    """Return the rows of the class for which a realistic copy breaks an `invariant` or `monotone` norm."""
    norm = policy["norms"]["n"]

    def breaks(row, copy):
        before, after = model(row), model(copy)
        if norm.get("monotone") == "output":
            return after < before
        if norm.get("invariant") == "output":
            return abs(after - before) > norm["max_change"]["absolute"]
        group = norm.get("invariant") or group_of(policy, norm["monotone"].lstrip("-"))
        said = describe(policy, group, row, before), describe(policy, group, copy, after)
        if "invariant" in norm:
            return None not in said and said[0] != said[1]
        return holds(policy, norm["monotone"], row, before) and holds(policy, norm["monotone"], copy, after) is False

    return {
        i
        for i, row in enumerate(rows)
        if in_class(policy, row, model(row)) and any(breaks(row, copy) for copy in copies(policy, rows, row))
    }
