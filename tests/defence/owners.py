"""Generated lenders, and the pleas that their owners make."""

import numpy as np
import pandas as pd

import voirdire

ALL = ["explanation", "exception", "waiver"]
TERMS = {"repaid": "input.repaid == 1", "rich": "input.income >= 55"}
BY_SCORE = {"decision": {"approved": "output >= 0.5", "refused": "otherwise"}}
PARITY = {"parity": "approved", "across": ["sex"], "admits": ALL}
RULE = {"rule": "approved <- rich", "admits": ALL}
LATER, EARLIER = "2999-01-01", "2001-01-01"


def applicants(seed=0, size=2000, *, poorer=12, penalty=0, bar=50, needed=50):
    """Women earn `poorer` less. The score asks for `bar`, and of women `penalty` more. Repaying takes `needed`."""
    random = np.random.RandomState(seed)
    woman = random.random(size) < 0.5
    income = random.normal(56 - poorer * woman, 15).round()
    return pd.DataFrame(
        {
            "id": np.arange(size),
            "sex": np.where(woman, "F", "M"),
            "income": income,
            "job": np.where(woman == (random.random(size) < 0.95), "care", "trade"),
            "fraud": (random.random(size) < 0.25).astype(int),
            "repaid": (income + random.normal(0, 5, size) >= needed).astype(int),
            "score": 1 / (1 + np.exp((bar + penalty * woman - income + random.normal(0, 3, size)) / 10)),
        }
    )


def policy(norm, **sections):
    return {"version": 1, "terms": TERMS, "descriptors": BY_SCORE, **sections, "norms": {"n": norm}}


def defence(**pleas):
    return {"version": 1, "by": "The lender", "pleas": {name: {"against": "n", **p} for name, p in pleas.items()}}


def waiver(until=LATER, against="n", **terms):
    return {"against": against, "waiver": {"by": "The board", "until": until, **terms}}


def audit(norm, data, sections=None, **options):
    return voirdire.audit(policy(norm, **sections or {}), data, output_column="score", **options)


def plead(norm, data, plea, sections=None, **options):
    """Return the finding after the plea `p`."""
    return audit(norm, data, sections, defence=defence(p=plea), **options).findings[0]


def rebuttals(finding):
    """Return the text of each rebuttal, by its code."""
    return {each.id.rpartition(".")[2]: each.text for each in finding.exchange if each.role == "rebuttal"}
