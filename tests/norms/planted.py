"""A lender whose gap has one known cause."""

import numpy as np
import pandas as pd

import voirdire
from tests.support import policy, yes_if

PARITY = {"parity": "approved", "across": ["sex"]}


def applicants(seed, size=2000):
    """`hours` differs by sex, `merit` does not, and `title` all but gives sex away."""
    random = np.random.default_rng(seed)
    women = random.random(size) < 0.5
    return pd.DataFrame(
        {
            "merit": random.normal(size=size),
            "title": np.where(women == (random.random(size) < 0.97), "Ms", "Mr"),
            "hours": random.normal(-1.0 * women),
            "sex": np.where(women, "F", "M"),
            "ticket": [f"T{number}" for number in range(size)],
        }
    )


def score(frame):
    return 2 * frame.merit + frame.hours


lender = yes_if(lambda frame: score(frame) > 0.5)


def drivers(seed, **options):
    return (
        voirdire.audit(policy(PARITY), applicants(seed), lender, explain=True, seed=seed, **options).findings[0].drivers
    )
