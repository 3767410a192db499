"""Choose the adapter for a model or a SPEC."""

import hashlib
import os
from collections.abc import Collection

from voirdire.errors import InputError, Place
from voirdire.suspects.connection import Connection
from voirdire.suspects.modules import load_object
from voirdire.suspects.protocol import Suspect
from voirdire.suspects.python import PythonSuspect

_USUAL = Connection()


def load_suspect(model: object, *, fields: Collection[str] = (), connection: Connection = _USUAL) -> Suspect:
    """Adapt a model. `fields` are the x of each `output.x` that the policy reads."""
    if not isinstance(model, str | os.PathLike):
        return PythonSuspect(model, getattr(model, "__name__", type(model).__name__), None)
    spec = os.fspath(model)
    where, _, name = spec.rpartition(":")
    if not where or not all(step.isidentifier() for step in name.split(".")):
        raise InputError(Place(spec).error("no-model", "this names no model", "write file.py:name or module:name"))
    found, path = load_object(spec)
    return PythonSuspect(found, spec, hashlib.sha256(path.read_bytes()).hexdigest() if path else None)
