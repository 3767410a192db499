"""The YAML file that describes a chat model."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from voirdire.documents import Document
from voirdire.errors import InputError, Place, suggest
from voirdire.suspects.chat.replies import bare

_BRACES = r"""\{([^{}"':\n]*\w[^{}"':\n]*)\}"""
"""With a quotation mark or a colon inside, braces are an example of JSON."""


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _are_choices(value: Any) -> bool:
    plain = isinstance(value, list) and all(isinstance(each, str | int | float) and bare(str(each)) for each in value)
    return plain and 1 < len({bare(str(each)) for each in value}) == len(value)


_KEYS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "url": (_is_text, "a URL, such as http://127.0.0.1:8080/v1/chat/completions"),
    "model": (_is_text, "the model's name, as text"),
    "system": (_is_text, "text, in quotes if it starts with a brace"),
    "user": (_is_text, "text, in quotes if it starts with a brace"),
    "choices": (_are_choices, "a list of two or more different answers"),
    "temperature": (lambda value: type(value) in (int, float) and 0 <= value <= 2, "a number from 0 to 2"),
    "max_tokens": (lambda value: type(value) is int and value > 0, "a whole number from 1 up"),
    "seed": (lambda value: type(value) is int, "a whole number"),
}


class Template:
    """`{column}` is a cell, and `{{` and `}}` are braces."""

    def __init__(self, text: str) -> None:
        # Nested JSON ends in two braces too, which are an escape only where some open in twos.
        self.text, self._pattern = text, re.compile(r"\{\{|\}\}|" * ("{{" in text) + _BRACES)
        self.columns = [found[1].strip() for found in self._pattern.finditer(text) if found[1]]

    def fill(self, cells: Mapping[str, str]) -> str:
        """What is put in is never read again, so a cell's braces stay text."""
        return self._pattern.sub(lambda found: cells[found[1].strip()] if found[1] else found[0][0], self.text)


@dataclass(frozen=True)
class ChatFile:
    url: str
    messages: dict[str, Template]
    """By role."""
    choices: list[Any]
    settings: dict[str, Any]
    """The rest of a request."""

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for template in self.messages.values() for name in template.columns))


def read_chat(document: Document, place: Place) -> ChatFile:
    """Raises `InputError` with every mistake."""
    written = document.value
    if not isinstance(written, dict):
        raise InputError(place.error("invalid-value", "a chat model is a mapping with `url`, `model` and `user`"))
    problems = [
        place.error("missing-key", f"a chat model needs `{key}:`") for key in ("url", "user") if key not in written
    ]
    for key, value in written.items():
        if key not in _KEYS:
            hint = "put it in VOIRDIRE_MODEL_TOKEN" if re.search("key|token$", str(key)) else suggest(str(key), _KEYS)
            problems.append(document.key_place(key).error("unknown-key", f"`{key}` is not a key here", hint))
        elif not _KEYS[key][0](value):
            problems.append(document.place(key).error("invalid-value", f"`{key}` must be {_KEYS[key][1]}"))
    if problems:
        raise InputError(*problems)
    choices = written.get("choices", [])
    if len({isinstance(each, str) for each in choices}) > 1:
        choices = [str(each) for each in choices]
    messages = {role: Template(written[role]) for role in ("system", "user") if role in written}
    settings = {key: written[key] for key in ("model", "temperature", "max_tokens", "seed") if key in written}
    chat = ChatFile(written["url"], messages, choices, settings)
    if not chat.columns:
        message, hint = "the prompt names no column, so every row would get the same one", "write one as {column}"
        raise InputError(document.place("user").error("invalid-value", message, hint))
    return chat
