import re
from random import Random

from tests.reference.organisation import observed_moves
from voirdire.formal import load_design

RULES = r"""
role(R) : true => enact(R).
obj(O) : true => commit(O).
send(_, tell, org(F)) : bel(me(Me), agent(A), A \= Me), ~bel(sent(A, org(F))) => send(A, org(F)).
send(R, tell, bel(O)) : bel(me(Me), agent(A), A \= Me), org(rea(A, R)), ~bel(sent(A, O)) => send(A, bel(O)).
"""


def random_organisation(random):
    atoms, roles = ["p", "q", "s", "t"], ["r1", "r2"]

    def some(most):
        return tuple(random.sample(atoms, random.randint(0, most)))

    return {
        "atoms": atoms,
        "roles": {role: [f"be_{role}"] for role in roles},
        "agents": {
            name: {"goals": [f"be_{role}", *some(1)], "plans": ["be_r1", "be_r2", *random.sample(atoms, 3)]}
            for name, role in (("x", "r1"), ("y", random.choice(["r2", "r2", "r1"])))
        },
        "norms": [(random.choice(roles), random.choice(atoms), some(2), some(1)) for _ in range(4)],
        "deps": [(*random.sample(roles, 2), random.choice(atoms)) for _ in range(4)],
    }


def as_files(spec):
    # Options are tried in the order in which their names first stand, which this idle norm fixes.
    norms = [(role, "idle", (), ("never", *spec["atoms"])) for role in spec["roles"]] + spec["norms"]
    model = [
        "ROLES:",
        *(f"{role}: {'; '.join(objectives)}." for role, objectives in spec["roles"].items()),
        "OBJECTIVES: DEPENDENCIES:",
        *(f"{one} > {other}: {atom}." for one, other, atom in spec["deps"]),
        "OBLIGATIONS:",
        *(f"{r}: {o} < {'; '.join(d) or 'false'} | {', '.join(c) or 'true'}." for r, o, d, c in norms),
    ]
    hosts = ["GWENDOLEN"]
    for name, host in spec["agents"].items():
        hosts += [f":name: {name} :Initial Goals:", *(f"{goal} [achieve]" for goal in host["goals"]), ":Plans:"]
        hosts += [f"+!{goal} [achieve] : {{True}} <- +{goal};" for goal in host["plans"]]
    return {"o.mm": "\n".join(model), "o.gwen": "\n".join(hosts), "o.aorta": RULES}


def seen(system, state):
    facts = set()
    for variable in system.variables(state):
        modality, name, *words = re.findall(r"\w+", variable)
        if modality in "BG" and len(words) == 1:
            facts.add((name, {"B": "bel", "G": "goal"}[modality], *words))
        elif modality == "Org" and words[0] != "obl":
            facts.add((name, *words))
    return frozenset(facts)


def test_random_organisations_move_as_the_rules_say():
    violations = 0
    for seed in range(40):
        spec = random_organisation(Random(seed))
        system = load_design(as_files(spec)).simulator().system
        waiting = [system.starts()[0].state]
        labels, moves = {waiting[0]: seen(system, waiting[0])}, set()
        while waiting:
            state = waiting.pop()
            for after in system.successors(state):
                if after not in labels:
                    labels[after] = seen(system, after)
                    waiting.append(after)
                moves.add((labels[state], labels[after]))
        # A step that shows nothing may differ, since the oracle keeps no option that it has no rule for.
        assert {m for m in moves if m[0] != m[1]} == {m for m in observed_moves(spec) if m[0] != m[1]}, seed
        violations += any(fact[1] == "viol" for label in labels.values() for fact in label)
    assert violations > 10
