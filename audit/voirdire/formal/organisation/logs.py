"""Read an event log: a CSV file with the columns `agent`, `event` and `fact`, and perhaps `to` and `time`."""

import csv
import io
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from voirdire.errors import InputError, Place, suggest
from voirdire.formal.explicit import Language, Source
from voirdire.formal.organisation.metamodel import Metamodel
from voirdire.formal.organisation.reading import TERMS, read_fact
from voirdire.formal.organisation.terms import Term, is_ground, name_atom, written
from voirdire.limits import TITLE_LINES

EVERYONE = "*"
_EVENTS = ("enact", "deact", "achieve", "believe", "retract", "tell", "commit", "drop", "wait")
_NEEDED = ("agent", "event", "fact")
_QUOTE = "a fact is a term such as paid(order7), and its cell needs double quotes if it holds a comma"
_LANGUAGE = Language("?argument: term" + TERMS, starts=("literal",), hints={"literal": _QUOTE})


@dataclass(frozen=True, slots=True)
class Event:
    line: int
    agent: str
    kind: str
    fact: Term
    to: str
    time: float | datetime | None

    def __str__(self) -> str:
        who = "everyone" if self.agent == EVERYONE else self.agent
        if self.kind == "wait":
            return f"{who} waits"
        whom = f" {'everyone' if self.to == EVERYONE else self.to}" if self.kind == "tell" else ""
        return f"{who} {'commits to' if self.kind == 'commit' else self.kind + 's'}{whom} {written(self.fact)}"


def read_log(source: Source, model: Metamodel) -> list[Event]:
    events: list[Event] = []
    facts: dict[str, Term] = {}
    for line, cells in _rows(source):
        place, kind, text = Place(source.path, line), cells["event"].lower(), cells["fact"]
        text = "true" if kind == "wait" else text
        if kind not in _EVENTS:
            raise InputError(
                place.error("unknown-event", f"`{cells['event']}` is no kind of event", suggest(kind, _EVENTS))
            )
        if text not in facts:
            facts[text] = _fact(Source(source.path, text, line))
        agent, to = (
            name if name in ("", EVERYONE) else name_atom(name) for name in (cells["agent"], cells.get("to", ""))
        )
        if not agent or (kind == "tell" and not to):
            hint = "write * for everyone"
            raise InputError(
                place.error("missing-value", f"this row needs a name under `{'to' if agent else 'agent'}`", hint)
            )
        if kind in ("enact", "deact") and facts[text] not in model.roles:
            raise InputError(place.error("unknown-role", f"`{text}` is no role", suggest(text, model.roles)))
        time = _time(cells["time"], events[-1].time if events else None, place) if "time" in cells else None
        events.append(Event(line, agent, kind, facts[text], to, time))
    return events


def _rows(source: Source) -> Iterator[tuple[int, dict[str, str]]]:
    separator, skipped, header = _header(source)
    reader = csv.reader(
        islice(io.StringIO(source.text), skipped, None), delimiter=separator, skipinitialspace=True, strict=True
    )
    line = skipped + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells[len(header) :]):
                raise InputError(
                    Place(source.path, line).error("ragged-row", "this row has more cells than the header", _QUOTE)
                )
            if any(cells) and [cell.lower() for cell in cells] != header:
                yield line, dict(zip(header, cells + [""] * len(header), strict=False))
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(Place(source.path, line).error("syntax", f"this row is not CSV: {error}", _QUOTE)) from None


def _header(source: Source) -> tuple[str, int, list[str]]:
    """Return the separator, the number of the header's line, and its names."""
    for number, line in enumerate(islice(io.StringIO(source.text), TITLE_LINES.most), 1):
        for separator in ",;\t|":
            names = [name.strip().strip('"').strip().lower() for name in line.split(separator)]
            if set(_NEEDED) <= set(names):
                if twice := [name for name in (*_NEEDED, "to", "time") if names.count(name) > 1]:
                    raise InputError(
                        Place(source.path, number).error("duplicate", f"there are two columns `{twice[0]}`")
                    )
                return separator, number, names
    message = "an event log needs a header with the columns agent, event and fact"
    raise InputError(Place(source.path).error("missing-column", message, "the columns `to` and `time` may be added"))


def _fact(source: Source) -> Term:
    fact = read_fact(_LANGUAGE.parse(source, "literal"), source)
    if not is_ground(fact):
        hint = "a name that starts with a capital is a variable, unless it is in single quotes"
        raise InputError(source.at(1, 1).error("unbound-variable", f"`{source.text}` holds a variable", hint))
    return fact


def _time(text: str, before: Any, place: Place) -> Any:
    time: Any = None
    with suppress(ValueError):
        time = datetime.fromisoformat(text)
        time = time if time.tzinfo else time.replace(tzinfo=UTC)
    with suppress(ValueError):
        time = (int(text) if text.isdecimal() else float(text)) if math.isfinite(float(text)) else None
    if time is None or (before is not None and isinstance(before, datetime) != isinstance(time, datetime)):
        hint = "write every time as a number such as 12.5, or every time as a date such as 2024-03-01T09:30"
        raise InputError(place.error("bad-time", f"`{text}` cannot be read as a time", hint))
    if before is not None and time < before:
        raise InputError(place.error("bad-time", f"{text} is earlier than the row above", "sort the log by time"))
    return time
