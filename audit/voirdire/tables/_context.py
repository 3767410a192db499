"""What a reader is told about a table, and what it has to tell in return."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from voirdire.errors import InputError, Place
from voirdire.tables._table import ColumnFormat
from voirdire.wording import capital, series

# How other programs write "no value". They count as that only among numbers or truth values.
MARKERS = frozenset(
    {"na", "n/a", "n.a.", "nan", "-nan", "<na>", "null", "(null)", "none", "\\n", "#na", "#n/a"}
    | {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
TICKS = ("x", "X", "✓", "✔")


@dataclass
class Context:
    name: str
    missing: Collection[str]
    columns: Mapping[str, ColumnFormat]
    wanted: Collection[str] = ()
    """The columns that the caller cannot do without."""
    sheet: str | None = None
    """The sheet to read. A reader of workbooks takes it, and leaves None."""
    unit: str = "line"
    index: list[str] = field(default_factory=list)
    respelt: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    coded: dict[str, Any] = field(default_factory=dict)
    borrowed: list[str] = field(default_factory=list)
    """The columns whose own cells leave their decimal mark open, so that the other columns decide it."""
    only: Collection[str] | None = None
    """The columns that the caller will read, if it can do with the others left where they are."""
    rows: Any = None
    """Where only some rows were kept, the number of each from 0."""

    def format(self, column: str) -> ColumnFormat:
        return self.columns.get(column, ColumnFormat())

    def retypes(self, column: str) -> bool:
        """Say whether a column's texts are declared to be something else."""
        return self.format(column).type in ("number", "boolean") or self.format(column).decimal is not None

    def reads(self, column: str, *, text: bool) -> bool:
        """Say whether a column is needed whole. How one declared text is read depends on the rest of its column."""
        return self.only is None or column in self.only or (text and self.retypes(column))

    def missing_texts(self, column: str) -> list[str]:
        return [text.strip() for text in (*self.missing, *self.format(column).missing) if isinstance(text, str)]

    def error(self, line: int, code: str, message: str, hint: str = "", *, column: int = 1) -> InputError:
        return InputError(Place(self.name, int(line), column).error(code, message, hint))

    def at(self, lines: Sequence[int]) -> str:
        """Return "line 3", or "lines 3, 5 and 9"."""
        shown = [str(line) for line in lines[:5]]
        if len(lines) > 5:
            shown.append(f"{len(lines) - 5:,} more")
        return f"{self.unit}{'s' if len(shown) > 1 else ''} {series(shown)}"

    def name_columns(self, names: Sequence[str], line: int, same: Callable[[int, int], bool]) -> dict[int, str]:
        """Return the position and name of each column that stays. `same` says whether two hold the same cells."""
        first: dict[str, int] = {}
        for position, name in enumerate(names):
            if (earlier := first.setdefault(name, position)) == position:
                continue
            twins = f"columns {earlier + 1} and {position + 1} are both called {quote(name)}"
            if not same(earlier, position):
                hint = "give each column its own name, in one header row"
                raise self.error(line, "duplicate-column", f"{twins}, and their cells differ", hint)
            self.notes.append(f"{capital(twins)} and hold the same cells, so they were read as one.")
        kept = {position: name for name, position in first.items()}
        for wanted in (name for name in self.wanted if name not in first):
            like = [position for position, name in kept.items() if name.casefold() == wanted.casefold()]
            if len(like) == 1 and kept[like[0]] not in self.wanted:
                self.notes.append(f"Took the column {quote(kept[like[0]])} for {quote(wanted)}.")
                self.respelt[wanted], kept[like[0]] = kept[like[0]], wanted
        return kept

    def found(self, names: Iterable[str]) -> int:
        """Count the wanted columns among some names, in any letter case."""
        return len({name.casefold() for name in self.wanted} & {name.strip().casefold() for name in names})


def quote(text: str) -> str:
    """Show a user's text in a message: short, on one line, and with nothing that a terminal would obey."""
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text[:60])
    return f"`{shown}{'...' if len(text) > 60 else ''}`"


def listing(texts: Iterable[str]) -> str:
    every = list(texts)
    return ", ".join(map(quote, every[:8])) + (f" and {len(every) - 8:,} more" if len(every) > 8 else "")
