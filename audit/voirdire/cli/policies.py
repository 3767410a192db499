"""`voirdire check` and `voirdire schema`."""

import json
from dataclasses import asdict
from typing import Annotated, Literal

from typer import Exit, Option

from voirdire.cli import options
from voirdire.wording import count, visible


def check(
    policy: options.Policy,
    data: options.Data = None,
    output_column: options.OutputColumn = None,
    items: options.Items = None,
    list_by: options.ListBy = None,
    strict: Annotated[bool, Option("--strict", help="Exit 2 on a warning too.")] = False,
    format: Annotated[Literal["text", "json"], Option(help="What to write on standard output.")] = "text",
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


def schema() -> None:
    """Print the JSON Schema of a policy."""
    from voirdire.policy.schema import json_schema

    print(json.dumps(json_schema(), indent=2))
