"""The critical questions of each scheme of plea. A question that the evidence answers against the plea rebuts it."""

from collections.abc import Callable, Iterator

from voirdire.defence.evidence import Answer, Evidence, Untestable
from voirdire.defence.pleas import Plea
from voirdire.defence.questions.alternative import alternative
from voirdire.defence.questions.gap_remains import gap_remains
from voirdire.defence.questions.inadmissible import inadmissible
from voirdire.defence.questions.not_covered import not_covered
from voirdire.defence.questions.pretext import pretext
from voirdire.defence.questions.proxy import proxy
from voirdire.defence.questions.unrelated import unrelated
from voirdire.defence.questions.waivers import exceeded, expired

Question = Callable[[Plea, Evidence], Answer | None]
"""It returns None where it does not arise."""

QUESTIONS: dict[str, dict[str, Question]] = {
    "explanation": {"proxy": proxy, "gap-remains": gap_remains, "unrelated": unrelated, "alternative": alternative},
    "exception": {"proxy": proxy, "not-covered": not_covered, "pretext": pretext},
    "waiver": {"expired": expired, "exceeded": exceeded},
}


def examine(plea: Plea, evidence: Evidence) -> Iterator[tuple[str, Answer]]:
    """Put a plea's questions, and yield each one's code and answer. A plea that cannot be tested does not stand."""
    rebutted = False
    try:
        if (answer := inadmissible(plea, evidence)) is not None:
            yield "inadmissible", answer
            return
        for code, question in QUESTIONS[plea.scheme].items():
            if (answer := question(plea, evidence)) is not None:
                rebutted |= answer.rebuts
                yield code, answer
            if plea.grounds and evidence.reads_answer(plea):
                return  # That is a proxy, and of no other question can any sense be made.
    except Untestable as needed:
        if not rebutted:
            yield "untested", Answer(True, f"The plea cannot be tested. {needed}")
