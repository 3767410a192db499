"""The status of a topic, the investigator's belief, and non-monotonicity.

These measure how consistent the model's answers are. They never decide compliance.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import permutations

from voirdire.dialogue.moves import Topic
from voirdire.policy import Literal, Policy
from voirdire.record import Acceptance, Belief, NonMonotonicPair


def topic_status(descriptors: Collection[Acceptance]) -> Acceptance:
    """A topic is accepted as far as the least accepted of its descriptors is."""
    weakest_first: tuple[Acceptance, ...] = ("rejected", "undecided", "credulous", "sceptical")
    return min(descriptors, key=weakest_first.index)


def belief(policy: Policy, topics: Sequence[Topic], statuses: Sequence[Acceptance]) -> Belief:
    atom_sets = {atoms for topic in topics for atoms in (topic.terms, tuple(map(Literal, topic.descriptors)))}
    if not statuses or any(derives_contradiction(policy, atoms) for atoms in atom_sets):
        return "mixed"
    if set(statuses) == {"sceptical"}:
        return "strong"
    if set(statuses) <= {"sceptical", "credulous"}:
        return "credulous"
    return "disbelief" if set(statuses) == {"rejected"} else "mixed"


def derives_contradiction(policy: Policy, atoms: Iterable[Literal]) -> bool:
    """Say whether the policy's rules derive some p and -p from these atoms."""
    rules, known = policy.demands, set(atoms)
    while new := {
        rule.head
        for rule in rules
        if rule.head is not None
        and rule.head not in known
        and known.issuperset(rule.body)
        and known.isdisjoint(rule.unless)
    }:
        known |= new
    return any(Literal(literal.atom, not literal.negated) in known for literal in known)


def non_monotonic_pairs(topics: Sequence[Topic], statuses: Sequence[Acceptance]) -> list[NonMonotonicPair]:
    """Return the topics of different status where one has all the other's atoms, and more."""
    atoms = [{*map(str, topic.terms), *topic.descriptors} for topic in topics]
    return [
        NonMonotonicPair(general=i, specific=j)
        for i, j in permutations(range(len(topics)), 2)
        if atoms[i] < atoms[j] and statuses[i] != statuses[j] and "undecided" not in (statuses[i], statuses[j])
    ]
