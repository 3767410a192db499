"""Choose the adapter for a model or a SPEC."""

import hashlib
import os
from collections.abc import Collection
from pathlib import Path

from voirdire import limits
from voirdire.errors import InputError, Place
from voirdire.suspects.connection import Connection
from voirdire.suspects.estimators import content_hash
from voirdire.suspects.modules import load_object
from voirdire.suspects.onnx import OnnxSuspect
from voirdire.suspects.protocol import Suspect
from voirdire.suspects.python import PythonSuspect
from voirdire.suspects.saved import load_pickle, load_skops

_USUAL = Connection()
_SAVED = {".joblib": load_pickle, ".pkl": load_pickle, ".pickle": load_pickle, ".skops": load_skops}


def load_suspect(model: object, *, fields: Collection[str] = (), connection: Connection = _USUAL) -> Suspect:
    """Adapt a model. `fields` are the x of each `output.x` that the policy reads."""
    if not isinstance(model, str | os.PathLike):
        name = getattr(model, "__name__", type(model).__name__)
        return PythonSuspect(model, name, content_hash(model), fields, connection.batch_size)
    spec = os.fspath(model)
    if "://" in spec:
        from voirdire.suspects.remote import RemoteSuspect

        return RemoteSuspect(spec, fields, connection)
    # A URL that lacks its scheme may still hold a secret.
    place = Place("--model" if {"@", "?"} & set(spec) and not Path(spec).is_file() else spec)
    suffix = Path(spec).suffix.lower()
    if suffix == ".onnx" or suffix in _SAVED:
        content = _read(Path(spec), place)
        sha256 = hashlib.sha256(content).hexdigest()
        if suffix == ".onnx":
            return OnnxSuspect(content, spec, sha256, fields, connection)
        return PythonSuspect(_SAVED[suffix](content, place), spec, sha256, fields, connection.batch_size)
    where, _, name = spec.rpartition(":")
    if not (where.endswith(".py") or _dotted(where.replace("-", "_"))) or not _dotted(name):
        hint = "give a .joblib, .pkl, .skops or .onnx file, file.py:name, module:name, or an http(s):// URL"
        raise InputError(place.error("no-model", "this names no model", hint))
    found, path = load_object(spec)
    source = hashlib.sha256(path.read_bytes()).hexdigest() if path else None
    return PythonSuspect(found, spec, source, fields, connection.batch_size)


def _dotted(name: str) -> bool:
    return all(step.isidentifier() for step in name.split("."))


def _read(path: Path, place: Place) -> bytes:
    """Read the file once, so that what is hashed is what is loaded."""
    try:
        if not path.is_file():
            raise InputError(place.error("no-file", "there is no such file"))
        limits.MODEL_BYTES.check(path.stat().st_size, place)
        content = path.read_bytes()
    except OSError as error:
        raise InputError(place.error("no-file", f"the file cannot be read: {error.strerror}")) from None
    if content.startswith(b"version https://git-lfs"):
        raise InputError(place.error("no-model", "this is a Git LFS pointer, not the model", "run: git lfs pull"))
    if not content:
        raise InputError(place.error("no-model", "the file is empty"))
    return content
