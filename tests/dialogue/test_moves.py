from dataclasses import replace

import numpy as np
import pytest

from voirdire.dialogue.moves import Dialogue, Topic, find_flaw

MEMBERS = np.array([True, True, False])
GOOD = Dialogue(
    ("investigator", "suspect"),
    Topic((), ("approved", "refused")),
    senders=np.array([0, 1, 1, 1, 0]),
    acts=np.array([0, 1, 1, 2, 2]),
    supports=np.array([-1, 0, 1, -1, -1]),
    conclusions=np.array([-1, 0, 1, -1, -1]),
)
FLAWS = {
    "no opening": ("acts", [1, 1, 1, 2, 2], "move 1 must be `open`"),
    "a second opening": ("acts", [0, 0, 1, 2, 2], "move 2 must be `assert`"),
    "a missing close": ("acts", [0, 1, 1, 1, 2], "move 4 must be `close`"),
    "an input outside the topic": ("supports", [-1, 0, 2, -1, -1], "move 3 is not related"),
    "an input that does not exist": ("supports", [-1, 9, 1, -1, -1], "move 2 is not related"),
    "a conclusion outside the topic": ("conclusions", [-1, 0, 2, -1, -1], "move 3 is not related"),
    "a stranger": ("senders", [0, 2, 1, 1, 0], "takes no part"),
    "one agent closes twice": ("senders", [0, 1, 1, 0, 0], "not every agent"),
    "the opener closes early": ("senders", [0, 1, 1, 0, 1], "does not close last"),
}


def test_a_well_formed_dialogue_has_no_flaw():
    assert find_flaw(GOOD, MEMBERS) is None


@pytest.mark.parametrize(("field", "values", "flaw"), FLAWS.values(), ids=FLAWS.keys())
def test_each_flaw_is_named(field, values, flaw):
    assert flaw in find_flaw(replace(GOOD, **{field: np.array(values)}), MEMBERS)
