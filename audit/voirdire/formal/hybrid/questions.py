"""The kinds of property, and their notation."""

import re
from dataclasses import dataclass, field
from typing import Literal

from voirdire.errors import InputError
from voirdire.formal.hybrid.linear import TRUE, Condition, Sum
from voirdire.formal.hybrid.network import Network
from voirdire.formal.hybrid.notation import Locate, Phrase, Scope
from voirdire.formal.outcomes import Property

Kind = Literal["reachable", "never", "always", "always reachable", "range"]
_KINDS: dict[str, Kind] = {
    "always reachable": "always reachable",
    "AG EF": "always reachable",
    "reachable": "reachable",
    "EF": "reachable",
    "always": "always",
    "AG": "always",
    "never": "never",
    "range": "range",
}
_HEAD = re.compile(r"\s*(" + "|".join(word.replace(" ", r"\s+") for word in _KINDS) + r")\b")


@dataclass(frozen=True, slots=True)
class Question:
    property: Property
    kind: Kind
    condition: Condition
    """For a range, the states over which it is taken."""
    subject: str
    """The text of the condition, or of the quantity whose range is asked."""
    premises: tuple[Condition, ...] = ()
    """For `always a -> b`, which shows nothing unless `a` can happen."""
    quantity: Sum = field(default_factory=dict)


def read_question(property: Property, locate: Locate, network: Network, scope: Scope) -> Question:
    text = property.statement
    if (head := _HEAD.match(text)) is None:
        message = "a property starts with reachable, never, always, always reachable or range"
        raise InputError(locate(0).error("syntax", message, "for example: never x > 10"))
    kind, start = _KINDS[" ".join(head[1].split())], head.end()
    scope = Scope(scope.names, network, history=True)

    def phrase(begin: int, end: int | None = None) -> Phrase:
        return Phrase(text[begin:end], lambda offset: locate(begin + offset), scope)

    if kind != "range":
        body = phrase(start)
        premises = tuple(body.premises()) if kind in ("always", "always reachable") else ()
        return Question(property, kind, body.condition(), " ".join(text[start:].split()), premises)
    when = re.search(r"\bwhen\b", text)
    end = when.start() if when else None
    condition = phrase(when.end()).condition() if when else TRUE
    return Question(property, kind, condition, " ".join(text[start:end].split()), quantity=phrase(start, end).sum())
