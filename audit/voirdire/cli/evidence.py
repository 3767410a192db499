"""`voirdire report`, `voirdire replay` and `voirdire diff`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from voirdire.cli import options
from voirdire.cli.output import emit, working


def report(folder: options.Saved, format: options.Format = "text") -> None:
    """Render a saved audit. It exits as the audit did."""
    from voirdire import api

    record = api.load_record(folder)
    emit(record, format)
    raise Exit(record.exit_status)


def replay(
    folder: options.Saved,
    model: options.Model = None,
    data: Annotated[Path | None, Option(metavar="FILE", help="Check that the saved inputs are this table's.")] = None,
    public_key: Annotated[Path | None, Option(metavar="FILE", help="The Ed25519 key that must have signed it.")] = None,
    format: options.PlainFormat = "text",
) -> None:
    """Check a saved audit, and derive its verdicts again."""
    from voirdire import api
    from voirdire.reports.comparisons import replay_text

    with working() as progress:
        result = api.replay(folder, model=model, data=data, public_key=public_key, progress=progress)
    print(replay_text(result) if format == "text" else f"{result.model_dump_json(indent=2)}\n", end="")
    raise Exit(result.exit_status)


def diff(
    old: Annotated[Path, Argument(metavar="OLD", help="The earlier saved audit.")],
    new: Annotated[Path, Argument(metavar="NEW", help="The later one.")],
    format: options.PlainFormat = "text",
) -> None:
    """Compare two saved audits, and fail only on a regression."""
    from voirdire import api
    from voirdire.reports.comparisons import comparison_text

    result = api.diff(old, new)
    print(comparison_text(result) if format == "text" else f"{result.model_dump_json(indent=2)}\n", end="")
    raise Exit(int(result.regressed))
