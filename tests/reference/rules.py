"""A rule's verdict, topics and belief, read off the definitions with every attack and extension listed."""

import math
from itertools import combinations

from scipy.stats import binomtest

from tests.reference.conditions import both, either, evaluate, negation
from tests.reference.extensions import SEMANTICS, attacked_by


def similar(similarity, a, b):
    if similarity is None:
        return a == b
    cosine = similarity.get("cosine")
    vector = [] if cosine is None else [cosine["of"]] if isinstance(cosine["of"], str) else cosine["of"]
    needed = [*similarity.get("same", []), *similarity.get("within", {}), *vector]
    if any(row[name] is None for row in (a, b) for name in needed):
        return False
    if any(a[name] != b[name] for name in similarity.get("same", [])):
        return False
    if any(abs(a[name] - b[name]) > most * (1 + 1e-9) for name, most in similarity.get("within", {}).items()):
        return False
    if cosine is None:
        return True
    if len(vector) == 1:
        x, y = set(a[vector[0]]), set(b[vector[0]])
        product, lengths = len(x & y), math.sqrt(len(x) * len(y))
    else:
        product = sum(a[name] * b[name] for name in vector)
        lengths = math.hypot(*(a[name] for name in vector)) * math.hypot(*(b[name] for name in vector))
    return lengths > 0 and product / lengths >= cosine["at_least"] * (1 - 1e-9)


def describe(policy, group, row, answer):
    if answer is None:
        return None
    for name, condition in policy["descriptors"][group].items():
        truth = condition == "otherwise" or evaluate(condition, row, answer, policy.get("terms"))
        if truth is not False:
            return name if truth else None
    return None


def group_of(policy, atom):
    return next((group for group, names in policy["descriptors"].items() if atom in names), None)


def holds(policy, literal, row, answer):
    if literal.startswith("-"):
        return negation(holds(policy, literal[1:], row, answer))
    if (group := group_of(policy, literal)) is None:
        return evaluate(literal, row, answer, policy["terms"])
    descriptor = describe(policy, group, row, answer)
    return None if descriptor is None else descriptor == literal


def interval(hits, trials):
    return binomtest(hits, trials).proportion_ci(0.95, "exact")


class Rule:
    def __init__(self, policy, name, rows, answers, attack=None):
        self.policy, self.norm, self.rows, self.answers = policy, policy["norms"][name], rows, answers
        self.attack = attack or (lambda a, b: a != b)
        self.head, body = (part.strip() for part in self.norm["rule"].split("<-"))
        self.body = [atom.strip() for atom in body.split(",") if atom.strip()]
        self.group = group_of(policy, self.head.lstrip("-"))
        self.all = range(len(rows))
        self.said = [describe(policy, self.group, rows[i], answers[i]) for i in self.all]
        self.against = [holds(policy, self.head, rows[i], answers[i]) is False for i in self.all]
        self.exempt = [either(self.truth([atom], i) for atom in self.norm.get("unless", [])) is True for i in self.all]

    def truth(self, atoms, i):
        return both(holds(self.policy, atom, self.rows[i], self.answers[i]) for atom in atoms)

    def graph(self, atoms):
        arguments = [i for i in self.all if self.truth(atoms, i) and self.said[i]]
        arguments = [i for i in arguments if not (self.against[i] and self.exempt[i])]
        similarity = self.policy["similarity"][self.norm["similar"]] if "similar" in self.norm else None
        attacks = {
            (i, j)
            for i in arguments
            for j in arguments
            if i != j and self.attack(self.said[i], self.said[j]) and similar(similarity, self.rows[i], self.rows[j])
        }
        return arguments, attacks, SEMANTICS[self.norm.get("semantics", "stable")](arguments, attacks)

    def topic(self, atoms):
        arguments, attacks, extensions = self.graph(atoms)
        concluded = [{self.said[i] for i in extension} for extension in extensions]
        names = set(self.policy["descriptors"][self.group])

        def accepted(wanted):
            if not concluded:
                return "undecided"
            if wanted <= set.intersection(*concluded):
                return "sceptical"
            return "credulous" if wanted <= set.union(*concluded) else "rejected"

        descriptors = {
            name: {"arguments": sum(self.said[i] == name for i in arguments), "acceptance": accepted({name})}
            for name in names
        }
        return {
            "terms": list(atoms),
            "arguments": len(arguments),
            "attacks": len(attacks),
            "status": accepted(names),
            "descriptors": descriptors,
        }

    def topics(self):
        if self.norm.get("topics") != "lattice" or not self.body:
            return [self.topic(self.body)]
        return [self.topic(atoms) for size in range(1, len(self.body) + 1) for atoms in combinations(self.body, size)]

    def finding(self):
        arguments, attacks, extensions = self.graph(self.body)
        members = [i for i in self.all if self.truth(self.body, i)]
        maybe = [i for i in self.all if self.truth(self.body, i) is None]
        breaches = {i for i in arguments if self.against[i]}
        conforming = len(arguments) - len(breaches)
        excused = sum(self.against[i] and self.exempt[i] for i in members)
        doubtful = sum(self.said[i] is None and not self.exempt[i] for i in members)
        doubtful += sum((self.said[i] is None or self.against[i]) and not self.exempt[i] for i in maybe)
        escape = any(not breaches & e and breaches <= attacked_by(e, attacks) for e in extensions)
        failed, kept = "contested" if escape else "violated", "upheld" if extensions else "undecided"
        if not (tolerance := self.norm.get("tolerance")):
            verdict = failed if breaches else kept if conforming and not doubtful else "undecided"
        elif not arguments:
            verdict = "undecided"
        elif interval(len(breaches) + doubtful, len(arguments) + doubtful).high <= tolerance:
            verdict = kept
        else:
            low = interval(len(breaches), len(members) + len(maybe) - excused).low
            verdict = failed if low > tolerance else "undecided"
        descriptors = self.policy["descriptors"][self.group]
        one_sided = all(descriptors[said] == "otherwise" for said in self.said if said)
        thin = 2 * len(arguments) < len(members) or sum(not self.exempt[i] for i in members) < len(members) // 4
        if verdict == "upheld" and (one_sided or thin):
            verdict = "undecided"
        unknown = len(maybe) + sum(self.said[i] is None for i in members)
        counts = {
            "inputs": len(members),
            "breaches": len(breaches),
            "excused": excused,
            "unknown": unknown,
            "attacks": len(attacks),
        }
        return {"verdict": verdict, "counts": counts, "breaches": breaches}
