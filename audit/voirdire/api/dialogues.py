"""Read an audit's dialogues a page at a time, for there may be millions of moves."""

from dataclasses import dataclass

from voirdire.api.records import Record
from voirdire.dialogue.examples import Examples
from voirdire.errors import InputError, Place, suggest
from voirdire.record import Move


@dataclass(frozen=True, slots=True)
class Said:
    norm: str
    terms: list[str]
    """Those of the dialogue's topic."""
    move: Move


def read_moves(record: Record, start: int, size: int, norm: str | None = None) -> tuple[list[Said], int]:
    """Return up to `size` moves from position `start`, dialogue after dialogue, and how many there are in all."""
    if (transcript := record._dialogue()) is None:
        return [], 0
    if norm is not None and norm not in transcript.hearings:
        hint = suggest(norm, transcript.hearings)
        raise InputError(Place("norm").error("usage", f"no dialogue is about a norm `{norm}`", hint))
    page, passed = [], 0
    for name in transcript.hearings if norm is None else [norm]:
        minutes = transcript.hearings[name]
        examples = Examples(minutes.facts, transcript.method.label)
        for dialogue in minutes.dialogues:
            terms = [str(term) for term in dialogue.topic.terms]
            positions = range(max(start - passed, 0), min(start + size - passed, len(dialogue)))
            page += [Said(name, terms, examples.move(dialogue, position)) for position in positions]
            passed += len(dialogue)
    return page, passed
