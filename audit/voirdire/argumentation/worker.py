"""Run clingo in a process of its own. Grounding cannot be interrupted, but a process can be ended."""

import math
import os
import pickle
import subprocess
import sys
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread

from voirdire.argumentation.effort import Effort
from voirdire.argumentation.framework import Framework, Question
from voirdire.arrays import Ints

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def solve_apart(
    framework: Framework, semantics: str, question: Question, effort: Effort
) -> Generator[Ints, None, None]:
    """Do as `solver.solve` does. The process ends with the generator, the time limit or Ctrl-C."""
    effort.check()
    with ThreadPoolExecutor(1) as courier:
        # In a session of its own, so that Ctrl-C is reported once, by this process.
        child = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
            start_new_session=True,
        )
        try:
            request: object = (framework, semantics, question)
            while True:
                reply = courier.submit(_exchange, child, request)
                while not wait([reply], 0.05).done:
                    effort.check()
                if (extension := reply.result()) is None:
                    return
                yield extension
                request = None
        finally:
            child.kill()
            courier.shutdown()
            with suppress(OSError), child:
                pass


def _exchange(child: "subprocess.Popen[bytes]", request: object) -> Ints | None:
    assert child.stdin is not None
    assert child.stdout is not None
    try:
        pickle.dump(request, child.stdin)
        child.stdin.flush()
        extension: Ints | None = pickle.load(child.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        raise RuntimeError(f"the solver's process ended with status {child.wait()}; is memory short?") from None
    return extension


def serve() -> None:
    """Answer the first request with the first extension, and each later one with the next."""
    from voirdire.argumentation.solver import solve

    requests: SimpleQueue[tuple[Framework, str, Question]] = SimpleQueue()

    def listen() -> None:
        # The pipe closes however the parent dies, so no solver is left running.
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    Thread(target=listen, daemon=True).start()
    try:
        found = solve(*requests.get(), Effort(math.inf))
        while True:
            sys.stdout.buffer.write(pickle.dumps(next(found, None)))
            sys.stdout.buffer.flush()
            requests.get()
    finally:
        # A normal exit would wait for the lock that the listener holds on standard input.
        os._exit(1)
