"""What a reader is told about a table, and what it has to tell in return."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from voirdire.errors import InputError, Place
from voirdire.tables._table import ColumnFormat
from voirdire.wording import series

# How other programs write "no value". They count as that only among numbers or truth values.
MARKERS = frozenset(
    {"na", "n/a", "n.a.", "nan", "-nan", "<na>", "null", "(null)", "none", "\\n", "#na", "#n/a"}
    | {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)


@dataclass
class Context:
    name: str
    missing: Collection[str]
    columns: Mapping[str, ColumnFormat]
    unit: str = "line"
    notes: list[str] = field(default_factory=list)

    def format(self, column: str) -> ColumnFormat:
        return self.columns.get(column, ColumnFormat())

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

    def check_unique(self, names: Sequence[str], line: int) -> None:
        seen: dict[str, int] = {}
        for number, name in enumerate(names, 1):
            if seen.setdefault(name, number) != number:
                message = f"columns {seen[name]} and {number} are both called {quote(name)}"
                raise self.error(line, "duplicate-column", message, "give each column its own name, in one header row")


def quote(text: str) -> str:
    """Show a user's text in a message: short, on one line, and with nothing that a terminal would obey."""
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text[:60])
    return f"`{shown}{'...' if len(text) > 60 else ''}`"


def listing(texts: Iterable[str]) -> str:
    every = list(texts)
    return ", ".join(map(quote, every[:8])) + (f" and {len(every) - 8:,} more" if len(every) > 8 else "")
