"""Find a model's columns in a table. Libraries respell names, and tables are tidied as they are read."""

import re
from collections.abc import Iterable, Sequence
from unicodedata import normalize


def match_names(wanted: Sequence[str], held: Iterable[str]) -> dict[str, str]:
    """Return the column for each wanted name that has one. A name that is not exact must fit one column alone."""
    columns = dict.fromkeys(held)
    found = {name: name for name in wanted if name in columns}
    for fold in (str, _folded) if len(found) < len(wanted) else ():
        taken, spelt = set(found.values()), dict[str, set[str]]()
        for column in columns.keys() - taken:
            for spelling in _respellings(column):
                spelt.setdefault(fold(spelling), set()).add(column)
        fitting = {name: spelt.get(fold(name), set()) for name in wanted if name not in found}
        claimed = [column for each in fitting.values() for column in each]
        found |= {name: min(each) for name, each in fitting.items() if len(each) == 1 == claimed.count(min(each))}
    return {name: found[name] for name in wanted if name in found}


def _respellings(name: str) -> set[str]:
    """As it is, as LightGBM writes it, and as ONNX's converters do."""
    return {name, name.replace(" ", "_"), re.sub(r"^(?=\d)", "_", re.sub(r"\W", "_", name))}


def _folded(name: str) -> str:
    # LightGBM writes a space after the header's comma as an underscore too.
    return normalize("NFC", name).strip().casefold().removeprefix("_")
