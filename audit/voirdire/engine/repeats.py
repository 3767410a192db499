"""Ask a sample of inputs a second time, to see whether the model stands by its answers."""

import math
from typing import Any

import numpy as np

from voirdire.arrays import Ints
from voirdire.dialogue.examiner import UNASKED, Examiner
from voirdire.dialogue.examples import MOST_WITNESSES, Examples
from voirdire.dialogue.facts import Facts
from voirdire.dialogue.inputs import Copies, Origin
from voirdire.dialogue.pseudonyms import pseudonymise
from voirdire.dialogue.seams import Method
from voirdire.policy import vectors as v
from voirdire.record import Repeats, Witness
from voirdire.wording import show

_LEAST, _MOST = 6, 100
_NOISE = 1e-6  # A float's last digits can change with the size of the batch.


def ask_again(facts: Facts, examiner: Examiner, method: Method) -> tuple[Repeats, Copies, Ints]:
    """Return what came of it, and the rows whose second answer differs, with the places of those answers."""
    asked = np.flatnonzero(facts.answer_of[: facts.inputs.supplied] != UNASKED)
    size = 0 if examiner.suspect is None else min(_MOST, max(_LEAST, len(asked) // 10), len(asked))
    rows = np.random.default_rng(examiner.seed).choice(asked, size, replace=False)
    rows = np.sort(rows[np.unique(facts.answer_of[rows], return_index=True)[1]])
    places = examiner.ask(Copies.of(rows, {}, Origin.REPEAT), again=True)
    rows, places = rows[places != UNASKED], places[places != UNASKED]
    before, after = (v.plain(examiner.answers.take(at)).to_pylist() for at in (facts.answer_of[rows], places))
    differs = np.array([not same_answer(a, b) for a, b in zip(before, after, strict=True)], dtype=bool)
    copies = Copies.of(rows[differs], {}, Origin.REPEAT)
    witnesses = []
    if len(copies):
        both = pseudonymise(facts.extended(copies, places[differs], examiner.answers), method.redacted)
        examples = Examples(both, method.label)
        for position, row in enumerate(copies.source[:MOST_WITNESSES].tolist()):
            first, second = cases = [examples.case(index) for index in (row, facts.inputs.size + position)]
            summary = f"{first.name} got {show(first.answer)}, and then {show(second.answer)}"
            witnesses.append(Witness(rows=[row], origin="observed", summary=summary, cases=cases))
    return Repeats(asked=len(rows), differed=len(copies), witnesses=witnesses), copies, places[differs]


def same_answer(a: Any, b: Any) -> bool:
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(same_answer, a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return all(same_answer(a.get(key), b.get(key)) for key in {*a, *b})
    if isinstance(a, float) and isinstance(b, float) and not (a.is_integer() and b.is_integer()):
        return math.isclose(a, b, rel_tol=_NOISE)
    return bool(a == b)
