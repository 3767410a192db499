"""The formats, by name."""

from collections.abc import Callable

from voirdire.errors import InputError, Place, suggest
from voirdire.record import AuditRecord
from voirdire.reports.terminal import as_text

_RENDERERS: dict[str, Callable[[AuditRecord], str]] = {"text": as_text, "json": AuditRecord.to_json}

FORMATS = tuple(_RENDERERS)


def render(record: AuditRecord, format: str) -> str:
    if format not in _RENDERERS:
        raise InputError(Place("--format").error("usage", f"there is no format `{format}`", suggest(format, FORMATS)))
    return _RENDERERS[format](record)
