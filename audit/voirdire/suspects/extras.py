"""Import what an extra installs, or say how to get it."""

import importlib
from typing import Any

from voirdire.errors import InputError, Place


def import_extra(module: str, extra: str, place: Place) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise missing_extra(extra, error, place) from None


def missing_extra(extra: str, error: ImportError, place: Place) -> InputError:
    message = f"this model needs the `{extra}` extra ({error})"
    return InputError(place.error("missing-extra", message, f'in a clone of voirdire, run: pip install ".[{extra}]"'))
