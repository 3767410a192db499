"""Put a framework and a question to clingo."""

import time
from collections.abc import Generator, Iterable
from contextlib import closing
from importlib.resources import files

import clingo
import numpy as np

from voirdire import limits
from voirdire.argumentation.framework import Framework
from voirdire.arrays import Ints

_Fact = tuple[str, tuple[int, ...]]


class OutOfTime(Exception):
    """The solver met its time limit, so the question is open."""


def extensions(
    framework: Framework, semantics: str, *, seconds: float = limits.SOLVER_SECONDS.most
) -> Generator[Ints, None, None]:
    """Yield each extension as its sorted arguments. There can be exponentially many, so this is lazy."""
    return _solve(framework, semantics, [], seconds)


def find_extension(
    framework: Framework,
    semantics: str,
    *,
    any_of: Ints | None = None,
    none_of: Ints | None = None,
    attacking: Ints | None = None,
    seconds: float = limits.SOLVER_SECONDS.most,
) -> Ints | None:
    """Return an extension that holds one of `any_of`, holds none of `none_of` and attacks all of `attacking`."""
    question: list[_Fact] = [] if any_of is None else [("seeking", ())]
    for name, arguments in (("wanted", any_of), ("barred", none_of), ("opposed", attacking)):
        if arguments is not None:
            question += [(name, (argument,)) for argument in arguments.tolist()]
    with closing(_solve(framework, semantics, question, seconds)) as found:
        return next(found, None)


def _solve(framework: Framework, semantics: str, question: list[_Fact], seconds: float) -> Generator[Ints, None, None]:
    control = clingo.Control(["--models=0"])
    _add(control, (("arg", (argument,)) for argument in range(framework.size)))
    _add(
        control, (("att", pair) for pair in zip(framework.attackers.tolist(), framework.targets.tolist(), strict=True))
    )
    _add(control, question)
    for name in (semantics, "query"):
        control.add(files(__package__).joinpath("encodings", f"{name}.lp").read_text(encoding="utf-8"))
    control.ground([("base", [])])
    with control.solve(yield_=True, async_=True) as handle:
        while True:
            deadline = time.monotonic() + seconds
            handle.resume()
            # Short waits let Python see Ctrl-C.
            while not handle.wait(0.05):
                if time.monotonic() > deadline:
                    raise OutOfTime
            if (model := handle.model()) is None:
                return
            yield np.sort(np.array([atom.arguments[0].number for atom in model.symbols(shown=True)], dtype=np.int64))


def _add(control: clingo.Control, facts: Iterable[_Fact]) -> None:
    with control.backend() as backend:
        for name, terms in facts:
            backend.add_rule([backend.add_atom(clingo.Function(name, [clingo.Number(term) for term in terms]))])
