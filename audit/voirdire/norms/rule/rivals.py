"""The inputs for which a policy's rules forbid every answer between them."""

from typing import Any

import numpy as np

from voirdire.arrays import Ints
from voirdire.dialogue.descriptions import Descriptions
from voirdire.dialogue.facts import Facts
from voirdire.policy import Norm
from voirdire.policy.evaluation import TRUE


def rivals(norm: Norm[Any], facts: Facts) -> dict[str, Ints]:
    """Return, for each other rule, a 1 for every such input on which it forbids what `norm` allows."""
    others = [rule for rule in facts.policy.demands if rule.group == norm.group and rule.demands == 0]
    allowed = ~Descriptions(norm, facts).against
    forbids = {rule.name: Descriptions(rule, facts).against & allowed for rule in others}
    binds = {
        rule.name: (facts.all_of(rule.body) == TRUE) & (facts.any_of(rule.unless) != TRUE)
        for rule in others
        if forbids[rule.name].any()
    }
    cornered = np.ones(facts.inputs.size, dtype=bool)
    for descriptor in np.flatnonzero(allowed):
        cornered &= np.any([binds[name] for name in binds if forbids[name][descriptor]], axis=0)
    return {name: (held & cornered).astype(np.int8) for name, held in binds.items() if (held & cornered).any()}
