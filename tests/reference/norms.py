"""`consistent`, `invariant`, `monotone` and `parity`, by plain loops over rows."""

from fractions import Fraction
from itertools import product

from scipy.stats import binomtest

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


def parity(norm, rows):
    """Return the verdict, and each group's size and selected. Each row has a known `selected`."""
    across, within, bar = norm["across"], norm.get("within", []), Fraction(str(norm["ratio"]))
    levels = [across] + [[name] for name in across if len(across) > 1]
    tables = {}
    for row, level in product(rows, range(len(levels))):
        stratum, group = tuple(row[name] for name in within), tuple((name, row[name]) for name in levels[level])
        if None not in (*stratum, *dict(group).values()):
            counts = tables.setdefault((level, stratum), {}).setdefault(group, [0, 0])
            counts[0] += 1
            counts[1] += row["selected"]
    groups = sum(len(table) for table in tables.values() if len(table) > 1)

    def rate(counts, confidence):
        if norm.get("confidence") == "none":
            return [Fraction(counts[1], counts[0])] * 2
        return [Fraction(end) for end in binomtest(counts[1], counts[0]).proportion_ci(confidence, "exact")]

    violated, open_ = (
        False,
        {level for (level, _), table in tables.items() if len(table) > 1} != set(range(len(levels))),
    )
    for table in (table for table in tables.values() if len(table) > 1):
        open_ |= not any(selected for _, selected in table.values())
        named = norm.get("reference", {})
        references = [group for group in table if all(named.get(name, value) == value for name, value in group)]
        open_ |= not any(norm.get("adverse") or table[group][1] for group in references)
        for a, b in product(table, references):
            top, bottom = (table[b], table[a]) if norm.get("adverse") else (table[a], table[b])
            if a != b:
                violated |= rate(top, 1 - 0.05 / groups)[1] < bar * rate(bottom, 1 - 0.05 / groups)[0]
                open_ |= rate(top, 0.95)[0] < bar * rate(bottom, 0.95)[1]
    sizes = {
        (stratum, group): tuple(counts) for (_, stratum), table in tables.items() for group, counts in table.items()
    }
    return "violated" if violated else "undecided" if open_ else "upheld", sizes
