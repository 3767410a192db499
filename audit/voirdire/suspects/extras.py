"""Import what an extra installs, or say how to get it."""

import importlib
from typing import Any

from voirdire.errors import InputError, Place


def import_extra(module: str, extra: str, place: Place) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        message = f"this model needs the `{extra}` extra ({error})"
        hint = f'in a clone of voirdire, run: pip install ".[{extra}]"'
        raise InputError(place.error("missing-extra", message, hint)) from None
