import random

import pandas as pd
import pytest

import voirdire
from tests.norms.cases import random_answers, random_policy, random_rows
from tests.reference import norms
from tests.support import finding, seeds

ALIKE = {"similarity": {"alike": {"same": ["job"]}}}
NORM = {"consistent": "decision", "similar": "alike"}


@pytest.mark.parametrize("seed", seeds(120))
def test_consistency_agrees_with_every_pair(seed):
    rng = random.Random(seed)
    size, gaps = rng.randrange(1, 14), rng.choice([0, 0, 0.1])
    norm = {"consistent": "band", "similar": "alike", "despite": ["one-sided", "thin-coverage"]}
    policy = random_policy(rng, norm | {"when": rng.sample(["some", "small"], rng.randrange(3))})
    rows, answers = random_rows(rng, size, gaps), random_answers(rng, size, gaps)
    found = voirdire.audit(policy, pd.DataFrame(rows).assign(answer=answers), output_column="answer").findings[0]
    verdict, conflicts, attacks = norms.consistent(policy, rows, answers)
    assert (found.verdict, found.counts["breaches"], found.counts["attacks"]) == (verdict, len(conflicts), attacks)
    assert {row for witness in found.witnesses for row in witness.rows} <= conflicts


def test_approving_men_only_gives_pairs_of_rows_as_witnesses():
    found = finding(
        NORM, {"job": ["a", "b", "a"], "sex": ["M", "M", "F"], "answer": ["yes", "yes", "no"]}, sections=ALIKE
    )
    assert (found.verdict, [witness.rows for witness in found.witnesses]) == ("violated", [[0, 2]])


def test_copies_of_one_input_test_nothing():
    assert finding(NORM, {"job": ["a", "a", "b"], "answer": ["yes"] * 3}, sections=ALIKE).verdict == "undecided"
