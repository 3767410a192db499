"""`voirdire judge`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from voirdire.cli import options
from voirdire.wording import visible

if TYPE_CHECKING:
    from voirdire.ethics import Assessment


def judge(
    dilemma: Annotated[Path, Argument(metavar="DILEMMA", help="A YAML or JSON file, in the short form or HERA's.")],
    principle: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="utilitarian, do-no-harm, cause-no-harm, deontological, no-instrumental-harm, double-effect, kant-1, "
            "kant-2 or pareto. By default the file's own, or else utilitarian.",
        ),
    ] = None,
    why: Annotated[str | None, Option(metavar="ACTION", help="With --not: why this action, and not that?")] = None,
    rather_than: Annotated[str | None, Option("--not", metavar="ACTION", help="The action to contrast.")] = None,
    format: options.PlainFormat = "text",
) -> None:
    """Say which actions of a dilemma are permissible, and why."""
    from voirdire.api.judging import judge

    assessment = judge(dilemma, principle, why=why, rather_than=rather_than)
    for warning in assessment.warnings:
        print(*map(visible, warning.lines()), sep="\n", file=sys.stderr)
    if format == "json":
        print(json.dumps(assessment.model_dump(mode="json"), indent=2, allow_nan=False))
    else:
        print(*map(visible, _lines(assessment)), sep="\n")


def _lines(assessment: "Assessment") -> Iterator[str]:
    from voirdire.ethics.explaining import tell_flip

    if assessment.description:
        yield " ".join(assessment.description.split())
    yield f"Principle: {assessment.principle}"
    for heading, permissible in (("Permissible", True), ("Impermissible", False), ("Not judged", None)):
        rulings = [ruling for ruling in assessment.actions if ruling.permissible is permissible]
        if rulings or permissible is not None:
            yield from ("", f"{heading}:{'' if rulings else ' none'}")
            yield from (f"  {ruling.action}: {ruling.reason}" for ruling in rulings)
    if assessment.contrast is not None:
        yield from ("", "Why this and not that?", f"  {assessment.contrast}")
    if any(margin.below or margin.above for margin in assessment.margins):
        yield from ("", "How far each utility can move alone:")
        for margin in assessment.margins:
            flips = [tell_flip(flip, side) for flip, side in ((margin.below, "below"), (margin.above, "above")) if flip]
            yield f"  {margin.fact} ({margin.utility:.14g}): {'; '.join(flips) or 'any distance'}"
