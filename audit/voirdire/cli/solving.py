"""`voirdire solve`, with the interface of ICCMA 2023."""

import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Exit, Option

from voirdire import limits
from voirdire.errors import InputError, Place, suggest
from voirdire.wording import visible

if TYPE_CHECKING:
    from voirdire.argumentation.reading import NamedFramework

_SEMANTICS = {
    "GR": "grounded",
    "CO": "complete",
    "PR": "preferred",
    "ST": "stable",
    "SST": "semi-stable",
    "STG": "stage",
    "ID": "ideal",
}
_PROBLEMS = [f"{task}-{semantics}" for task in ("DC", "DS", "SE", "EE") for semantics in _SEMANTICS]


def solve(
    problem: Annotated[
        str | None, Option("-p", metavar="TASK", help="Such as SE-ST or DC-PR: see --problems. For --why, PR will do.")
    ] = None,
    file: Annotated[str | None, Option("-f", metavar="FILE", help="The framework: i23, apx or tgf.")] = None,
    argument: Annotated[str | None, Option("-a", metavar="ARG", help="The argument that DC and DS ask about.")] = None,
    format: Annotated[
        Literal["i23", "apx", "tgf"] | None, Option("--format", "-fo", help="The file's format, if it is not plain.")
    ] = None,
    why: Annotated[str | None, Option(metavar="ARG", help="Explain this argument's standing instead.")] = None,
    export: Annotated[
        Literal["i23", "apx", "tgf", "dot"] | None, Option(help="Write the framework in this format instead.")
    ] = None,
    seconds: Annotated[
        float, Option(min=0, metavar="N", help="The solver's time limit. Past it, the exit status is 3.")
    ] = limits.SOLVER_SECONDS.most,
    problems: Annotated[bool, Option("--problems", help="List the tasks.")] = False,
) -> None:
    """Answer a question about an abstract argumentation framework."""
    if problems:
        print(f"[{','.join(_PROBLEMS)}]")
        return
    if all(given is None for given in (problem, file, argument, why, export)):
        from importlib.metadata import version

        print(f"voirdire {version('voirdire')}\nvoirdire solve -p TASK -f FILE [-a ARG]")
        return
    if file is None:
        raise _usage("-f", "give the framework's file")
    task, semantics = _read_task(problem, argument, why, export)

    # Nothing here multiplies matrices, and starting OpenBLAS's threads takes as long as solving a large graph.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from voirdire import argumentation
    from voirdire.tables import read_text

    named = argumentation.read_framework(read_text(file, limits.FRAMEWORK_BYTES), file, format)
    try:
        if export is not None:
            name = None if named.names is None else named.name
            sys.stdout.writelines(argumentation.write_framework(named.framework, export, name))
        elif why is not None:
            number = named.number(why, Place("--why"))
            print(*argumentation.why(named.framework, semantics, number, named.name, seconds=seconds), sep="\n")
        else:
            for line in _answer(named, task, semantics, argument or "", seconds):
                print(line if named.names is None else visible(line), flush=True)
    except argumentation.OutOfTime:
        message = f"the solver met its limit of {seconds:g} seconds"
        print(
            *map(visible, Place(file).error("undecided", message, "raise --seconds").lines()), sep="\n", file=sys.stderr
        )
        raise Exit(3) from None


def _usage(flag: str, message: str, hint: str = "") -> InputError:
    return InputError(Place(flag).error("usage", message, hint))


def _read_task(problem: str | None, argument: str | None, why: str | None, export: str | None) -> tuple[str, str]:
    if export is not None:
        if (problem, argument, why) != (None, None, None):
            raise _usage("--export", "an export takes none of -p, -a and --why")
        return "", ""
    if problem is None:
        raise _usage("-p", "give a task, such as SE-ST", "--problems lists them")
    task, _, code = problem.upper().rpartition("-")
    if problem.upper() not in _PROBLEMS and not (why is not None and not task and code in _SEMANTICS):
        raise _usage("-p", f"there is no task `{problem}`", suggest(problem, _PROBLEMS))
    if task in ("DC", "DS") and argument is None and why is None:
        raise _usage("-a", f"{problem} asks about an argument: give it with -a")
    return task, _SEMANTICS[code]


def _answer(named: "NamedFramework", task: str, semantics: str, argument: str, seconds: float) -> Iterator[str]:
    import numpy as np

    from voirdire.argumentation import Reasoner

    reasoner = Reasoner(named.framework, semantics, seconds=seconds)
    if task in ("DC", "DS"):
        ask = reasoner.credulous if task == "DC" else reasoner.sceptical
        accepted, witness = ask(np.array([named.number(argument, Place("-a"))]))
        yield "YES" if accepted else "NO"
        if witness is not None:
            yield "w" + named.listing(witness)
        return
    found = False
    for extension in reasoner.extensions() if task == "EE" else [reasoner.find()]:
        if extension is not None:
            found = True
            yield "w" + named.listing(extension)
    if not found:
        yield "NO"
