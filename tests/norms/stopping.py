"""Simulate experiments that stop by the rule."""

import numpy as np

from voirdire.norms.experiment.keys import Experiment
from voirdire.norms.experiment.plan import looks
from voirdire.norms.experiment.trials import Trials


def simulate(rates, seed, *, rows=3000, alike=0.0, **keys):
    """Return the verdict and the queries. `alike` is the share of rows in which the groups have the same luck."""
    random = np.random.default_rng(seed)
    spec = Experiment(experiment="yes", assign={"x": {str(g): [g] for g in range(len(rates))}}, **keys)
    luck = random.random((rows, len(rates)))
    values = (np.where(random.random((rows, 1)) < alike, luck[:, :1], luck) < rates).astype(float)
    for size in looks(rows):
        if (trials := Trials(spec, values[:size], np.zeros((size, len(rates)), dtype=int))).enough:
            break
    return "violated" if trials.broken else "undecided" if trials.open else "upheld", size * len(rates)
