"""`voirdire check`, `voirdire init` and `voirdire schema`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from voirdire.cli import options
from voirdire.errors import InputError, Place
from voirdire.wording import count, visible


def check(
    policy: options.Policy,
    data: options.Data = None,
    output_column: options.OutputColumn = None,
    items: options.Items = None,
    list_by: options.ListBy = None,
    strict: Annotated[bool, Option("--strict", help="Exit 2 on a warning too.")] = False,
    format: options.PlainFormat = "text",
) -> None:
    """Find a policy's mistakes and contradictions, with no model."""
    from voirdire import api

    found = api.check(policy, data, output_column=output_column, items=items, list_by=list_by)
    errors = sum(diagnostic.severity == "error" for diagnostic in found)
    if format == "json":
        print(json.dumps({"diagnostics": [asdict(diagnostic) for diagnostic in found]}, indent=2))
    else:
        for diagnostic in found:
            print(*map(visible, diagnostic.lines()), sep="\n")
        unchecked = "" if data or errors else " Give --data to check its columns and values too."
        print(visible(f"{policy}: {count(errors, 'error')}, {count(len(found) - errors, 'warning')}.{unchecked}"))
    raise Exit(2 if errors or (strict and found) else 0)


def init(
    data: Annotated[Path, Option(metavar="FILE", help="The table to draft a policy for.")],
    output_column: options.OutputColumn = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the draft here, if there is no such file yet.")
    ] = None,
) -> None:
    """Draft a first policy from a table's columns."""
    from voirdire.drafting import draft_policy

    draft = draft_policy(data, output_column)
    if out is None:
        print(draft, end="")
        return
    try:
        with out.open("x", encoding="utf-8") as file:
            file.write(draft)
    except OSError as error:
        raise InputError(Place(str(out)).error("no-write", f"the draft was not written: {error.strerror}")) from None


def schema() -> None:
    """Print the JSON Schema of a policy."""
    from voirdire.norms import json_schema

    print(json.dumps(json_schema(), indent=2))
