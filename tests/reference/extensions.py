"""Dung's grounded and stable semantics, read off their definitions by trying every subset."""

from itertools import combinations


def subsets(arguments):
    return (frozenset(chosen) for size in range(len(arguments) + 1) for chosen in combinations(arguments, size))


def attacked_by(members, attacks):
    return {target for attacker, target in attacks if attacker in members}


def stable(arguments, attacks):
    return {s for s in subsets(arguments) if attacked_by(s, attacks) == set(arguments) - s}


def grounded(arguments, attacks):
    def defended(members):
        beaten = attacked_by(members, attacks)
        return {a for a in arguments if all(attacker in beaten for attacker, target in attacks if target == a)}

    return {min((s for s in subsets(arguments) if defended(s) == s), key=len)}


SEMANTICS = {"stable": stable, "grounded": grounded}
