"""Load a saved scikit-learn model: a pickle, which runs code, or a skops file, which does not."""

import bz2
import io
import lzma
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from voirdire import limits
from voirdire.errors import InputError, ModelError, Place
from voirdire.suspects.extras import import_extra
from voirdire.suspects.failures import failure
from voirdire.suspects.modules import search_folder
from voirdire.wording import series, show

_SERVE = "serve the model from its own environment (`mlflow models serve`, say) and give its URL"
# Forests need these. They run no code, so refusing them would only send users to pickles.
# docs/reference/models.md has the risk.
_TREES = {"sklearn.tree._tree.Tree", "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor"}
# The gap is a few opcodes in a pickle, and a few keys in the schema of a skops file.
_VERSION = re.compile(rb"_sklearn_version.{1,300}?(\d+\.\d+(?:\.\d+)?(?:rc\d+|\.dev\d+|\.post\d+)?)", re.DOTALL)
_UNPACKERS: dict[bytes, Callable[[], Any]] = {
    b"\x78": zlib.decompressobj,
    b"\x1f\x8b": partial(zlib.decompressobj, zlib.MAX_WBITS | 16),
    b"BZh": bz2.BZ2Decompressor,
    b"\xfd7zXZ": lzma.LZMADecompressor,
    b"\x5d\x00": lzma.LZMADecompressor,
}


def load_pickle(content: bytes, place: Place) -> object:
    import joblib

    # The model's own classes are usually kept beside it.
    search_folder(Path(place.path).resolve().parent)
    return _load(lambda: joblib.load(io.BytesIO(content)), lambda: _unpacked(content), place)


def load_skops(content: bytes, place: Place) -> object:
    skops = import_extra("skops.io", "skops", place)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            limits.MODEL_BYTES.check(sum(member.file_size for member in archive.infolist()), place)
            schema = archive.read("schema.json")
    except (zipfile.BadZipFile, KeyError, zlib.error, RuntimeError, EOFError):
        raise InputError(place.error("no-model", "this is not a whole skops file")) from None
    unlisted = _load(lambda: skops.get_untrusted_types(data=content), lambda: schema, place)
    if untrusted := sorted(set(unlisted) - _TREES):
        _require_same_version(_saved_with(schema), place)
        message = f"the file holds types that skops does not trust: {show(series(untrusted), 400)}"
        hint = "if you trust them, load the file yourself with `skops.io.load` and give file.py:name"
        raise InputError(place.error("unsafe-model", message, hint))
    return _load(lambda: skops.loads(content, trusted=unlisted), lambda: schema, place)


def _load(load: Callable[[], Any], readable: Callable[[], bytes], place: Place) -> Any:
    from sklearn.exceptions import InconsistentVersionWarning

    try:
        with warnings.catch_warnings():
            # Such a model may load and then answer wrongly, which would make the audit one of another model.
            warnings.simplefilter("error", InconsistentVersionWarning)
            return load()
    except (Exception, SystemExit) as error:
        # A class that has since moved fails before any estimator can tell its version.
        told = error.original_sklearn_version if isinstance(error, InconsistentVersionWarning) else None
        _require_same_version(told or _saved_with(readable()), place)
        if isinstance(error, ImportError | AttributeError):
            hint = f"the file needs code that is not installed here: install it, or {_SERVE}"
        else:
            hint = f"the file may be cut short, be no saved model, or need other versions of its libraries; {_SERVE}"
        raise ModelError(failure(error, place, "loading the model", hint)) from error


def _require_same_version(saved: str | None, place: Place) -> None:
    from sklearn import __version__ as installed

    if saved not in (None, installed):
        message = f"the model was saved with scikit-learn {saved}, and {installed} is installed here"
        raise ModelError(place.error("model-version", message, f"{_SERVE}, or install scikit-learn {saved}")) from None


def _saved_with(content: bytes) -> str | None:
    match = _VERSION.search(content)
    return match[1].decode() if match else None


def _unpacked(content: bytes) -> bytes:
    for magic, unpacker in _UNPACKERS.items():
        if content.startswith(magic):
            with suppress(zlib.error, lzma.LZMAError, OSError, EOFError):
                return bytes(unpacker().decompress(content, limits.MODEL_BYTES.most))
    return content
