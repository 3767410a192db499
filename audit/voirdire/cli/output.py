"""Reports on standard output, and progress on standard error."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

from voirdire.errors import InputError, Place

if TYPE_CHECKING:
    from voirdire.record import AuditRecord

_SECONDS_BETWEEN_LINES = 10


def emit(record: "AuditRecord", format: str) -> None:
    from rich.console import Console

    from voirdire.reports import print_report, render

    if format == "text" and sys.stdout.isatty():
        print_report(record, Console(highlight=False))
    else:
        sys.stdout.write(render(record, format))


def prepare_to_save(out: Path | None, sign: Path | None) -> None:
    """Refuse a wrong folder or key before any work is done."""
    if sign is not None:
        from voirdire.archive.signing import read_private_key

        if out is None:
            raise InputError(Place("--sign").error("usage", "only a saved audit can be signed", "give --out"))
        read_private_key(sign)
    if out is not None:
        from voirdire.archive import check_destination

        check_destination(out)


@contextmanager
def working() -> Iterator[Callable[[str, int, int], None]]:
    """Show progress, and keep whatever a model prints out of the report."""
    with _output_diverted():
        if not sys.stderr.isatty():
            yield _logger()
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeRemainingColumn

        columns = (TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True) as bars:
            tasks: dict[str, TaskID] = {}

            def show(name: str, done: int, total: int) -> None:
                if name not in tasks or done == 0:
                    for earlier in tasks.values():
                        bars.remove_task(earlier)
                    tasks.clear()
                    tasks[name] = bars.add_task(name, total=total or None)
                bars.update(tasks[name], completed=done)

            yield show


def _logger() -> Callable[[str, int, int], None]:
    """Where no bar can be drawn, write a line now and then."""
    last = time.monotonic()

    def log(name: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            print(f"{name}: {done:,} of {total:,}" if total else name, file=sys.stderr)

    return log


@contextmanager
def _output_diverted() -> Iterator[None]:
    """Divert the descriptor too, for compiled libraries write straight to it."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)
