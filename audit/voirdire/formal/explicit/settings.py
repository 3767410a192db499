"""How to search. Settings are comments in the design's files, so other tools pass over them and a record keeps them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from voirdire.errors import InputError
from voirdire.formal.explicit.syntax import Source
from voirdire.limits import EXPLICIT_STATES

_SETTING = re.compile(r"^[ \t]*(?://+|%+|#+)[ \t]*voirdire[ \t]*:[ \t]*(.*)$", re.MULTILINE | re.IGNORECASE)
_HINT = "the settings are `on-the-fly`, `generate` and `max-states N`, one to a line"


@dataclass(frozen=True, slots=True)
class Settings:
    most: int = EXPLICIT_STATES.most
    on_the_fly: bool = False
    generate: bool = False
    """Whether to check the generated properties even though others are given."""


def refuse_blank(source: Source) -> None:
    """Refuse a file of properties that turned out to have none, unless it is there for its settings."""
    if not _SETTING.search(source.text):
        hint = "leave the file out to check the generated properties"
        raise InputError(source.at(1, 1).error("no-property", "the file states no property", hint))


def read_settings(sources: Iterable[Source]) -> Settings:
    settings = Settings()
    for source in sources:
        for match in _SETTING.finditer(source.text):
            words = match[1].strip().lower()
            if words == "on-the-fly":
                settings = replace(settings, on_the_fly=True)
            elif words == "generate":
                settings = replace(settings, generate=True)
            elif number := re.fullmatch(r"max-states\s+([1-9][0-9]{0,11})", words.replace(",", "")):
                settings = replace(settings, most=int(number[1]))
            else:
                raise InputError(
                    source.offset(match.start(1)).error("unknown-setting", f"`{words}` is no setting", _HINT)
                )
    return settings
