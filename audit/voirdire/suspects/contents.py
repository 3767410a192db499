"""Walk all that a Python model holds: its attributes, and the constants and globals that its own code names."""

import sys
import sysconfig
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

PLAIN = (str, bytes, int, float, complex, type(None))
CONTAINERS = (dict, list, tuple, set, frozenset)

_CALLED = frozenset({"predict", "predict_proba", "decision_function", "transform", "estimate", "forward", "__call__"})
"""The methods that the audit or a library calls. Any other counts once some code names it."""


class Contents:
    """Nothing is called on the way, not even a property."""

    def __init__(self, model: object, home: Path | None = None) -> None:
        """`home` is a folder whose code counts as the model's own, even if it is installed."""
        self._model, self._home = model, home

    def walk(self, enter: Callable[[object], bool]) -> Iterator[object]:
        """Yield each thing, nearest first. A container or a library's object is opened if `enter` says so."""
        waiting, seen = deque([self._model]), dict[int, object]()
        named, unnamed = set(_CALLED), dict[str, list[object]]()
        while waiting:
            thing = waiting.popleft()
            if not isinstance(thing, PLAIN):
                if id(thing) in seen:
                    continue
                seen[id(thing)] = thing
            yield thing
            if isinstance(thing, CodeType):
                named.update(thing.co_names)
                waiting.extend(each for name in thing.co_names for each in unnamed.pop(name, ()))
                waiting.extend(each for each in thing.co_consts if isinstance(each, CodeType))
            elif isinstance(thing, type | ModuleType):
                for name, each in self._members(thing):
                    (waiting if name in named else unnamed.setdefault(name, [])).append(each)
            elif not isinstance(thing, PLAIN):
                waiting.extend(self._held(thing, enter))

    def source_of(self, thing: object) -> Path | None:
        """Return the file of a function, class or module, unless it is a library's."""
        file: str | None
        if isinstance(thing, FunctionType):
            file = thing.__code__.co_filename
        else:
            module = thing if isinstance(thing, ModuleType) else sys.modules.get(getattr(thing, "__module__", ""))
            file = vars(module).get("__file__") if module else None
            file = file or ("<stdin>" if getattr(module, "__name__", "") == "__main__" else None)
        if not file or file.startswith("<frozen"):
            return None
        return Path(file) if (self._home and Path(file).is_relative_to(self._home)) or not _installed(file) else None

    def _members(self, owner: type | ModuleType) -> Iterator[tuple[str, object]]:
        for each in owner.__mro__ if isinstance(owner, type) else [owner]:
            yield from vars(each).items() if self.source_of(each) else ()

    def _held(self, thing: Any, enter: Callable[[object], bool]) -> Iterable[object]:
        if isinstance(thing, FunctionType):
            return _referred(thing) if self.source_of(thing) else filter(None, [vars(thing).get("__wrapped__")])
        if isinstance(thing, MethodType):
            return [thing.__func__, thing.__self__]
        if isinstance(thing, partial):
            return [thing.func, thing.args, thing.keywords]
        if isinstance(thing, staticmethod | classmethod | property):
            return [thing.fget if isinstance(thing, property) else thing.__func__]
        attributes = attributes_of(thing)
        if "__wrapped__" in attributes:
            return [attributes["__wrapped__"]]
        if self.source_of(type(thing)):
            return [type(thing), *attributes.values(), *(_elements(thing) if isinstance(thing, CONTAINERS) else ())]
        if not enter(thing):
            return ()
        return _elements(thing) if isinstance(thing, CONTAINERS) else attributes.values()


def attributes_of(thing: object) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name in ("__dict__", *getattr(type(thing), "__slots__", ())):
        try:
            value = object.__getattribute__(thing, name)
        except AttributeError:
            continue
        found |= dict(value) if name == "__dict__" else {name: value}
    return found


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    yield from (name for inner in code.co_consts if isinstance(inner, CodeType) for name in names_in(inner))


def _referred(function: FunctionType) -> Iterator[object]:
    yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
    yield from (function.__globals__[name] for name in names_in(function.__code__) if name in function.__globals__)
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:  # A variable that has no value yet.
            continue


def _elements(container: Any) -> list[object]:
    if isinstance(container, dict):
        return [*container, *container.values()]
    return sorted(container, key=repr) if isinstance(container, set | frozenset) else list(container)


@cache
def _installed(file: str) -> bool:
    path = Path(file)
    libraries = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1])
    return bool({"site-packages", "dist-packages"} & set(path.parts)) or any(map(path.is_relative_to, libraries))
