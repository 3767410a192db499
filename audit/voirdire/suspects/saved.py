"""Load a saved model: a pickle, which runs code, or a skops file or a library's own, which do not."""

import io
import re
import sys
import warnings
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from voirdire import limits
from voirdire.errors import InputError, ModelError, Place, VoirdireError
from voirdire.suspects.extras import import_extra, missing_extra
from voirdire.suspects.failures import failure
from voirdire.suspects.files import PICKLES, unpacked
from voirdire.suspects.libraries import ADAPTERS
from voirdire.suspects.modules import search_folder
from voirdire.suspects.trust import is_trusted
from voirdire.wording import series, show

_SERVE = "serve the model from its own environment (`mlflow models serve`, say) and give its URL"
# The gap is a few opcodes in a pickle, and a few keys in the schema of a skops file.
_VERSION = re.compile(rb"_sklearn_version.{1,300}?(\d+\.\d+(?:\.\d+)?(?:rc\d+|\.dev\d+|\.post\d+)?)", re.DOTALL)


def load_saved(content: bytes, suffix: str, place: Place) -> object:
    if suffix == ".skops":
        return _load_skops(content, place)
    content = unpacked(content, place)
    for adapter in ADAPTERS.values():
        if (model := _load(partial(adapter.read, content, place), b"", place)) is not None:
            return model
    if suffix not in PICKLES:
        message = "this is no file that the `save_model` of XGBoost, LightGBM or CatBoost wrote"
        hint = "what `dump_model` writes cannot be loaded; a pickle that you trust must be renamed to end in .pkl"
        raise InputError(place.error("no-model", message, hint))
    return _load_pickle(content, place)


def _load_pickle(content: bytes, place: Place) -> object:
    import joblib

    # The model's own classes are usually kept beside it.
    search_folder(Path(place.path).resolve().parent)
    loaded = _load(lambda: joblib.load(io.BytesIO(content)), content, place)
    # As `surprise.dump.dump` writes it.
    return loaded["algo"] if isinstance(loaded, dict) and loaded.keys() == {"predictions", "algo"} else loaded


def _load_skops(content: bytes, place: Place) -> object:
    skops = import_extra("skops.io", "skops", place)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            limits.MODEL_BYTES.check(sum(member.file_size for member in archive.infolist()), place)
            schema = archive.read("schema.json")
    except (zipfile.BadZipFile, KeyError, zlib.error, RuntimeError, EOFError):
        raise InputError(place.error("no-model", "this is not a whole skops file")) from None
    unlisted = _load(lambda: skops.get_untrusted_types(data=content), schema, place)
    if untrusted := sorted(name for name in set(unlisted) if not is_trusted(name)):
        _require_same_version(_saved_with(schema), place)
        message = f"the file holds types that skops does not trust: {show(series(untrusted), 400)}"
        hint = "if you trust them, load the file yourself with `skops.io.load` and give file.py:name"
        raise InputError(place.error("unsafe-model", message, hint))
    return _load(lambda: skops.loads(content, trusted=unlisted), schema, place)


def _load(load: Callable[[], Any], readable: bytes, place: Place) -> Any:
    from sklearn.exceptions import InconsistentVersionWarning

    try:
        with warnings.catch_warnings():
            # Such a model may load and then answer wrongly, which would make the audit one of another model.
            warnings.simplefilter("error", InconsistentVersionWarning)
            return load()
    except VoirdireError:
        raise
    except (Exception, SystemExit) as error:
        lacking = ADAPTERS.get(str(error.name).partition(".")[0]) if isinstance(error, ModuleNotFoundError) else None
        if isinstance(error, ImportError) and lacking and lacking.extra and not sys.modules.get(lacking.extra):
            raise missing_extra(lacking.extra, error, place) from None
        # A class that has since moved fails before any estimator can tell its version.
        told = error.original_sklearn_version if isinstance(error, InconsistentVersionWarning) else None
        _require_same_version(told or _saved_with(readable), place)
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
