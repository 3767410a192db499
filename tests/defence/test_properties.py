"""Random defences, against the definitions."""

import random

import pytest

import voirdire
from tests.defence.luck import lucky
from tests.defence.owners import ALL, EARLIER, LATER, PARITY, RULE, applicants, policy, waiver
from tests.reference.extensions import attacked_by, defended
from tests.support import seeds


def draw(seed):
    chance = random.Random(seed)
    rows = applicants(seed, 800, penalty=chance.choice([0, 0, 12]), needed=chance.choice([20, 50]))
    rows.loc[rows.fraud == 1, "score"] *= chance.choice([0, 1])
    norms = {"gap": PARITY | chance.choice([{}, {"truth": "repaid"}]), "rule": RULE}
    norms = {name: norm | {"admits": chance.sample(ALL, chance.choice([1, 2, 3, 3]))} for name, norm in norms.items()}
    pleas = {}
    for number in range(chance.randint(1, 5)):
        pleas[f"p{number}"] = chance.choice(
            [
                {"against": "gap", "explanation": ["income"]},
                {"against": "gap", "explanation": chance.sample(["income", "job", "fraud", "rich"], 2)},
                {"against": chance.choice([*norms]), "exception": chance.choice(["input.fraud == 1", "repaid"])},
                waiver(chance.choice([LATER, EARLIER]), chance.choice([*norms]), at_most=chance.choice([0, 5, 500])),
            ]
        )
    replies = {
        f"r{name}": waiver(chance.choice([LATER, LATER, EARLIER]), f"{name}.{chance.choice(['alternative', 'proxy'])}")
        for name in pleas
    }
    return policy(None) | {"norms": norms}, rows, [{"pleas": pleas}, {"pleas": replies}]


def least_fixed_point(arguments, attacks):
    members = set()
    while (more := defended(members, arguments, attacks)) != members:
        members = more
    return members


@pytest.mark.parametrize("seed", seeds(24))
def test_what_stands_is_the_grounded_extension_and_an_appeal_finds_the_same(seed, tmp_path):
    written, rows, rounds = draw(seed)
    bare, defended_record = (voirdire.audit(written, rows, output_column="score", defence=d) for d in (None, rounds))
    assert [finding.undefended() for finding in defended_record.findings] == bare.findings
    assert defended_record.verdict == bare.verdict
    for finding in (each for each in defended_record.findings if each.exchange):
        attacks = {(each.id, target) for each in finding.exchange for target in each.attacks}
        standing = least_fixed_point({each.id for each in finding.exchange}, attacks)
        assert {each.id for each in finding.exchange if each.status == "accepted"} == standing
        assert {each.id for each in finding.exchange if each.status == "defeated"} == attacked_by(standing, attacks)
        assert finding.accepted == (finding.norm not in standing) == (finding.standing != "rebutted")

    bare.save(tmp_path)
    for each in rounds:
        voirdire.appeal(tmp_path, each).save(tmp_path)
    assert voirdire.load_record(tmp_path).findings == defended_record.findings
    assert voirdire.replay(tmp_path).exit_status == 0

    closed = written | {"norms": {name: norm | {"admits": []} for name, norm in written["norms"].items()}}
    assert voirdire.audit(closed, rows, output_column="score", defence=rounds).exit_status == bare.exit_status


@pytest.mark.parametrize("seed", seeds(12))
def test_no_idle_factor_justifies_a_real_gap(seed):
    assert not any(lucky(seed).values())
