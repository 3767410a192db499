"""Refuse a model that reorders its rows and drops their index. Answers dealt out at random would seem fair."""

from collections import Counter

import numpy as np

from voirdire.engine.trials import Answers, Trials, alike, differing
from voirdire.errors import ModelError, Place

_SHUFFLES, _LEAST = 2, 8


def require_aligned(trials: Trials) -> None:
    """Call this once a model has wavered. One that draws lots gives other answers; this one only moves them about."""
    rows = trials.sample().head(400)
    rows, others = rows.iloc[::2], rows.iloc[1::2]
    answers = trials.ask(rows)
    if answers is None or not alike(answers, trials.ask(rows)):
        return
    random = np.random.default_rng(0)
    for _ in range(_SHUFFLES):
        order = random.permutation(len(rows))
        due, got = [answers[at] for at in order], trials.ask(rows.iloc[order])
        # Ties that a quota settles by position move a few answers, and far fewer than chance does.
        least = max(0.7 * differing(due, answers), _LEAST)
        if got is None or _tally(got) != _tally(due) or differing(due, got) < least:
            return
    # Lots that are drawn from one seed in every call are the same for any rows.
    if differing(answers, trials.ask(others)):
        message = "the model's answers are not in the order of its rows"
        hint = "after sorting, grouping or merging, return a Series that has the index of the rows"
        raise ModelError(Place(trials.suspect.name).error("model-answers", message, hint))


def _tally(answers: Answers) -> Counter[str]:
    return Counter(f"{answer:.5g}" if isinstance(answer, float) else repr(answer) for answer in answers)
