"""The hash by which a record vouches for a Python model. It must change with the weights, or there must be none."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType

from voirdire.suspects.contents import CONTAINERS, PLAIN, Contents, attributes_of, names_in
from voirdire.suspects.libraries import ADAPTERS, library_of

_READERS = frozenset({"open", "load", "loadtxt", "genfromtxt", "fromfile", "model_file", "Booster", "InferenceSession"})
_CODE = (type, ModuleType, FunctionType, MethodType, BuiltinFunctionType, CodeType, partial, property)
# Objects of these modules hold no weights, and differ from run to run or cannot be pickled.
_TOOLS = ("logging", "random", "numpy.random", "pathlib", "_thread", "threading", "itertools", "typing", "_io", "os")


@dataclass(frozen=True, slots=True)
class Fingerprint:
    sha256: str | None
    source: str | None = None
    """The hash of the source file alone."""
    caveat: str = ""


def content_hash(model: object) -> str | None:
    """Hash the settings and fitted values of a library's model. Other objects may keep their state anywhere."""
    return _hash(model, lambda thing: False) if library_of(model) in ADAPTERS else None


def fingerprint_source(model: object, path: Path | None) -> Fingerprint:
    """Hash a model that a source file defines. One that is all in that file has the file's own hash."""
    if path is None:
        return Fingerprint(None)
    source = hashlib.sha256(path.read_bytes()).hexdigest()
    contents = Contents(model, path.parent if (path.parent / "__init__.py").is_file() else None)
    things = list(contents.walk(lambda thing: not _is_tool(thing)))
    if any(isinstance(thing, CodeType) and _reads(thing) for thing in things):
        return Fingerprint(None, source, "The model can read files as it answers, and no hash covers them.")
    files = {contents.source_of(thing) for thing in things if isinstance(thing, type | ModuleType | FunctionType)}
    texts = sorted({file.read_bytes() for file in {path, *files} if file and file.is_file()})
    held = [thing for thing in contents.walk(lambda thing: isinstance(thing, CONTAINERS)) if _is_data(thing, contents)]
    if len(texts) == 1 and all(isinstance(thing, PLAIN) for thing in held) and not _may_load(path):
        return Fingerprint(source, source)
    if sha256 := _hash([texts, held], lambda code: contents.source_of(code) is not None):
        return Fingerprint(sha256, source)
    return Fingerprint(None, source, "The model holds an object that cannot be hashed, and that may be its weights.")


def _hash(things: object, is_own: Callable[[object], bool]) -> str | None:
    from joblib.hashing import NumpyHasher, Pickler

    class Hasher(NumpyHasher):  # type: ignore[misc]
        def save(self, thing: object) -> None:
            # The model's own code is hashed as text, and is imported under a name that depends on its folder.
            super().save(thing.__qualname__ if isinstance(thing, type | FunctionType) and is_own(thing) else thing)

        def _batch_setitems(self, items: Iterable[tuple[object, object]], *more: object) -> None:
            # joblib's own takes any TypeError for one of sorting, and then leaves out what could not be pickled.
            ordered = list(items)
            with suppress(TypeError):
                ordered = sorted(ordered)
            Pickler._batch_setitems(self, iter(ordered), *more)

    try:
        return str(Hasher(hash_name="sha256").hash(things))
    except Exception:  # A step may hold a lambda, or anything else that refuses to be pickled.
        return None


def _is_data(thing: object, contents: Contents) -> bool:
    if isinstance(thing, (*_CODE, *CONTAINERS, staticmethod, classmethod)) or _is_tool(thing):
        return False
    return isinstance(thing, PLAIN) or not (contents.source_of(type(thing)) or "__wrapped__" in attributes_of(thing))


def _is_tool(thing: object) -> bool:
    return f"{type(thing).__module__}.".startswith(tuple(f"{name}." for name in _TOOLS))


def _reads(code: CodeType) -> bool:
    return any(name in _READERS or name.startswith(("read", "load_", "from_pretrained")) for name in names_in(code))


def _may_load(path: Path) -> bool:
    """Whether the file's plain values may come from elsewhere: it reads a file, or imports from one beside it."""
    if path.suffix != ".py":
        return False
    code = compile(path.read_bytes(), str(path), "exec")
    beside = {each.stem for each in path.parent.iterdir() if each.suffix == ".py" or (each / "__init__.py").is_file()}
    return _reads(code) or not (beside - {path.stem}).isdisjoint(name.partition(".")[0] for name in code.co_names)
