"""Answer a question one connected component at a time. An extension is the union of one from each."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from voirdire.argumentation.framework import Framework, Question
from voirdire.arrays import Ints, Mask

Find = Callable[[Framework, Question], Mask | None]


def split(framework: Framework, question: Question) -> Ints:
    """Number the parts from 0: each component that the question touches, and all the others as one."""
    root = framework.components()
    asked = [question.none_of, question.attacking, *([] if question.any_of is None else [question.any_of])]
    touched = framework.mask(root[np.concatenate(asked)])
    return np.unique(np.where(touched[root], root, framework.size), return_inverse=True)[1]


def find_by_parts(framework: Framework, question: Question, part_of: Ints, find: Find) -> Mask | None:
    """Every part must meet the question's bars, and one part must hold a wanted argument."""
    members, seeking = np.zeros(framework.size, dtype=bool), question.any_of is not None
    for arguments, part, asked in _parts(framework, question, part_of):
        found = find(part, asked) if seeking and asked.any_of is not None and len(asked.any_of) else None
        if found is not None:
            seeking = False
        elif (found := find(part, replace(asked, any_of=None))) is None:
            return None
        members[arguments] = found
    return None if seeking else members


def _parts(framework: Framework, question: Question, part_of: Ints) -> Iterator[tuple[Ints, Framework, Question]]:
    count = int(part_of.max()) + 1

    def grouped(parts: Ints) -> list[Ints]:
        return np.split(np.argsort(parts, kind="stable"), np.cumsum(np.bincount(parts, minlength=count))[:-1])

    wanted = None if question.any_of is None else framework.mask(question.any_of)
    barred, opposed = framework.mask(question.none_of), framework.mask(question.attacking)
    for arguments, attacks in zip(grouped(part_of), grouped(part_of[framework.attackers]), strict=True):
        ends = (np.searchsorted(arguments, end[attacks]) for end in (framework.attackers, framework.targets))
        asked = Question(
            None if wanted is None else np.flatnonzero(wanted[arguments]),
            np.flatnonzero(barred[arguments]),
            np.flatnonzero(opposed[arguments]),
        )
        yield arguments, Framework(len(arguments), *ends), asked
