"""The seven semantics, read off their definitions by trying every subset."""

from itertools import combinations


def subsets(arguments):
    return (frozenset(chosen) for size in range(len(arguments) + 1) for chosen in combinations(arguments, size))


def attacked_by(members, attacks):
    return {target for attacker, target in attacks if attacker in members}


def stable(arguments, attacks):
    return {s for s in subsets(arguments) if attacked_by(s, attacks) == set(arguments) - s}


def defended(members, arguments, attacks):
    beaten = attacked_by(members, attacks)
    return {a for a in arguments if all(attacker in beaten for attacker, target in attacks if target == a)}


def conflict_free(arguments, attacks):
    return {s for s in subsets(arguments) if not s & attacked_by(s, attacks)}


def admissible(arguments, attacks):
    return {s for s in conflict_free(arguments, attacks) if s <= defended(s, arguments, attacks)}


def maximal(sets, measure=lambda s: s):
    measures = {s: measure(s) for s in sets}
    return {s for s in sets if not any(measures[s] < other for other in measures.values())}


def grounded(arguments, attacks):
    return {min((s for s in subsets(arguments) if defended(s, arguments, attacks) == s), key=len)}


def complete(arguments, attacks):
    return {s for s in conflict_free(arguments, attacks) if s == defended(s, arguments, attacks)}


def preferred(arguments, attacks):
    return maximal(admissible(arguments, attacks))


def semi_stable(arguments, attacks):
    return maximal(complete(arguments, attacks), lambda s: s | attacked_by(s, attacks))


def stage(arguments, attacks):
    return maximal(conflict_free(arguments, attacks), lambda s: s | attacked_by(s, attacks))


def ideal(arguments, attacks):
    common = frozenset.intersection(*preferred(arguments, attacks))
    return maximal({s for s in admissible(arguments, attacks) if s <= common})


SEMANTICS = {
    "grounded": grounded,
    "complete": complete,
    "preferred": preferred,
    "stable": stable,
    "semi-stable": semi_stable,
    "stage": stage,
    "ideal": ideal,
}
