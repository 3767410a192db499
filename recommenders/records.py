"""CSV records that know their line, so that a broken cell can be pointed at."""

import ast
import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import chardet

from .catalogue import RATING_SCALE, CatalogueError

# A large crew comes near the csv module's own limit of 131,072.
CELL_CHARACTERS = 1_000_000
# A column of ids with a gap in it comes back from pandas as 862.0.
_ID = re.compile(r"([0-9]{1,18})(?:\.0+)?")
_RATING = re.compile(r"[0-9]+(?:[.,][0-9]+)?(?:[eE][-+]?[0-9]+)?")
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
_FETCH_AGAIN = "mend the record, or download the file again"


@dataclass(slots=True)
class Record:
    path: Path
    line: int
    cells: dict[str, str]

    def error(self, column: str, expected: str) -> CatalogueError:
        cell = self.cells[column]
        shown = repr(cell[:60]) + ("..." if len(cell) > 60 else "") if cell else "empty"
        return CatalogueError(self.path, self.line, f"`{column}` should be {expected}, but is {shown}", _FETCH_AGAIN)

    def id(self, column: str) -> int:
        match = _ID.fullmatch(self.cells[column])
        if not match:
            raise self.error(column, "a whole number")
        return int(match[1])

    def rating(self, column: str) -> float:
        cell = self.cells[column]
        lowest, highest = RATING_SCALE
        if _RATING.fullmatch(cell) and lowest <= (rating := float(cell.replace(",", "."))) <= highest:
            return rating
        raise self.error(column, f"a number from {lowest:g} to {highest:g}")

    def entries(self, column: str) -> list[dict[str, Any]]:
        """Read one of TMDB's nested cells, which are Python literals and not JSON."""
        expected = "a list such as [{'name': 'Drama'}]"
        try:
            entries = ast.literal_eval(self.cells[column])
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            raise self.error(column, expected) from None
        if isinstance(entries, list) and all(isinstance(e, dict) and isinstance(e.get("name"), str) for e in entries):
            return entries
        raise self.error(column, expected)

    def names(self, column: str) -> tuple[str, ...] | None:
        """The different names in a nested cell, in order. An empty cell is unknown."""
        if not self.cells[column]:
            return None
        return tuple(dict.fromkeys(entry["name"] for entry in self.entries(column)))


def read_records(path: Path, columns: tuple[str, ...], *, ragged: bool = False) -> Iterator[Record]:
    """Yield each record that is not blank. With `ragged`, one that is cut short lacks its last cells."""
    line = 0
    # The limit belongs to the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), CELL_CHARACTERS))
    try:
        with path.open(encoding=_encoding(path.read_bytes()), newline="") as file:
            first = next((text for text in file if text.strip()), "")
            file.seek(0)
            reader = csv.reader(file, delimiter=max(",;\t", key=first.count), strict=True)
            header: list[str] = []
            line = 1
            for row in reader:
                cells = [cell.strip() for cell in row]
                if not any(cells):
                    pass
                elif not header:
                    header = _header(path, line, cells, columns)
                elif any(cells[len(header) :]) or (len(cells) < len(header) and not ragged):
                    message = f"the header has {len(header)} cells, but this record has {len(cells)}"
                    raise CatalogueError(path, line, message, _FETCH_AGAIN)
                else:
                    yield Record(path, line, dict(zip(header, cells, strict=False)))
                line = reader.line_num + 1
            if not header:
                raise CatalogueError(path, 0, "the file is empty", f"it needs the columns {', '.join(columns)}")
    except csv.Error as error:
        raise CatalogueError(path, line, f"this record is not CSV: {error}", _FETCH_AGAIN) from None
    except UnicodeError:
        raise CatalogueError(path, 0, "the file is not text", "unpack it, or save it as CSV in UTF-8") from None
    except OSError as error:
        raise CatalogueError(path, 0, f"the file cannot be read: {error.strerror}") from None


def _header(path: Path, line: int, cells: list[str], columns: tuple[str, ...]) -> list[str]:
    spelling = {column.lower(): column for column in columns}
    header = [spelling.get(cell.lower(), cell) for cell in cells]
    for column in columns:
        if header.count(column) != 1:
            message = f"there is {'more than one' if column in header else 'no'} column `{column}`"
            raise CatalogueError(path, line, message, f"the first line must name the columns {', '.join(columns)}")
    return header


def _encoding(raw: bytes) -> str:
    # Every byte is examined, since a file's only accent may be in its last record.
    return chardet.detect(raw, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
