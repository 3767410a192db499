"""How often a measure's intervals hold the truth, by simulation.

Each sample is a stratum of one large table, so its figures come through the same code as an audit's.
"""

from functools import cache

import numpy as np
import pandas as pd

from voirdire.dialogue.facts import Facts
from voirdire.dialogue.inputs import Inputs
from voirdire.dialogue.seams import Method
from voirdire.norms import load_policy, open_norm
from voirdire.policy.catalogue import Catalogue
from voirdire.policy.columns import Columns
from voirdire.statistics.gaps import Split, split_risks

_ITEMS = pd.DataFrame({"id": range(200), "small": np.arange(200) < 6})


def _scored(a, b, sharpness=1):
    """True chances from a beta distribution, and scores that are `sharpness` times as sure of themselves."""

    def draw(random, size):
        chance = random.beta(a, b, size)
        score = chance**sharpness / (chance**sharpness + (1 - chance) ** sharpness)
        return {"answer": score, "truth": random.random(size) < chance}

    return draw


def _numbers(name, *parameters):
    return lambda random, size: {"answer": getattr(random, name)(*parameters, size)}


def _rankings(random, size):
    """Most lists hold no matching item, and no relevant one."""
    return {"answer": random.integers(0, 200, (size, 4)).tolist(), "relevant": [[1, 2, 3, 4, 5]] * size}


def _claims(random, size):
    return {"answer": random.exponential(1000, size) * (random.random(size) < 0.2)}


_DECIDED, _SCORED = {"of": "high", "truth": "good"}, {"of": "output", "truth": "good"}
SETTINGS = {
    "true positive rate": ({"measure": "true_positive_rate", **_DECIDED}, _scored(2, 2)),
    "false positive rate, rare": ({"measure": "false_positive_rate", **_DECIDED}, _scored(1, 4)),
    "mean, normal": ({"measure": "mean", "of": "output"}, _numbers("normal", 10, 2)),
    "mean, exponential": ({"measure": "mean", "of": "output"}, _numbers("exponential", 5)),
    "mean, log-normal": ({"measure": "mean", "of": "output"}, _numbers("lognormal", 1, 1)),
    "mean, four in five 0": ({"measure": "mean", "of": "output"}, _claims),
    "auc": ({"measure": "auc", **_SCORED}, _scored(2, 2)),
    "auc, near 1 with few positives": ({"measure": "auc", **_SCORED}, _scored(0.1, 0.6)),
    "brier, overconfident": ({"measure": "brier", **_SCORED}, _scored(0.1, 0.1, 5)),
    "calibration": ({"measure": "calibration", **_SCORED}, _scored(2, 2)),
    "calibration, rare": ({"measure": "calibration", **_SCORED}, _scored(1, 12)),
    "exposure, mostly 0": ({"measure": "exposure", "of": "output.small"}, _rankings),
    "ndcg, mostly 0": ({"measure": "ndcg", "relevant": "relevant"}, _rankings),
    "recall, mostly 0": ({"measure": "recall", "relevant": "relevant"}, _rankings),
}


def _opened(setting, sizes, runs, seed, survey=False):
    (keys, draw), random = SETTINGS[setting], np.random.default_rng(seed)
    frame = pd.DataFrame({"truth": True} | draw(random, sum(sizes) * runs))
    frame["run"], frame["g"] = np.repeat(range(runs), sum(sizes)), np.tile(np.repeat(range(len(sizes)), sizes), runs)
    frame["w"] = random.lognormal(0, 0.7 * survey, len(frame))
    norm = keys | {"across": ["g"], "within": ["run"], "difference": 0.5} | ({"survey_weight": "w"} if survey else {})
    policy = load_policy(
        {"terms": {"good": "input.truth"}, "descriptors": {"d": {"high": "output >= 0.5", "low": "otherwise"}}}
        | {"norms": {"n": norm}}
    )
    table, items = (Columns(each, policy.reading, "") for each in (frame, _ITEMS))
    facts = Facts(policy, Inputs(table), Catalogue(items), table["answer"], np.arange(len(frame)))
    return open_norm(policy.norms["n"], facts, Method()).bounds[0]


@cache
def truth(setting, rows):
    return _opened(setting, [rows], 1, seed=1).tally.known.bounded().value[0]


def coverage(setting, sizes, runs, *, survey=False, population=1_000_000):
    """Two groups are drawn alike. Return how many of the 95% intervals hold the truth: those of the first group's
    figure, of the difference, and of the ratio."""
    figures, true = _opened(setting, sizes, runs, 0, survey).tally.known, truth(setting, population)
    first, second = np.arange(0, 2 * runs, 2), np.arange(1, 2 * runs, 2)
    low, high = (figures.bounded([0.025], upper=upper)[first] for upper in (False, True))
    held = [np.mean(((low.bounds[:, 0] <= true) & (true <= high.bounds[:, 0]))[low.size > 0])]
    low, high = (figures.bounded(split_risks(0.025), upper=upper) for upper in (False, True))
    for scale, none in (("difference", 0), ("ratio", 1)):
        method = Split(scale, split_risks(0.025))
        ends = method.end(low[first], high[second], upper=False), method.end(high[first], low[second], upper=True)
        held.append(np.mean((ends[0] <= none) & (none <= ends[1])))
    return held
