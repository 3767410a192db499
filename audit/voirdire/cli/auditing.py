"""`voirdire demo` and `voirdire audit`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import BadParameter, Exit, Option

from voirdire.cli import options
from voirdire.cli.output import emit, working


def demo(
    data: Annotated[
        Path | None, Option(metavar="DIR", help="MovieLens and TMDB files. Without it, a generated catalogue.")
    ] = None,
    users: Annotated[str, Option(metavar="N", help="How many users to ask for, or `all`.")] = "10",
    recommender: Annotated[Literal["hybrid", "variety"], Option(help="Which recommender to audit.")] = "hybrid",
    out: options.Out = None,
    format: options.Format = "text",
    seed: options.Seed = 0,
    budget: options.Budget = None,
) -> None:
    """Train a film recommender, and audit it."""
    if users != "all" and not (users.isdecimal() and int(users) > 0):
        raise BadParameter("give a number from 1 up, or `all`", param_hint="--users")
    with working() as progress:
        progress("Starting", 0, 0)
        from voirdire.demo import prepare_movies

        case = prepare_movies(
            data, users=None if users == "all" else int(users), recommender=recommender, seed=seed, progress=progress
        )
        record = case.audit(budget=budget, progress=progress)
    emit(record, format)
    if out is not None:
        record.save(out)


def audit(
    policy: options.Policy,
    data: options.Data = None,
    model: Annotated[str | None, Option(metavar="SPEC", help="The model: file.py:name or module:name.")] = None,
    output_column: options.OutputColumn = None,
    items: options.Items = None,
    list_by: options.ListBy = None,
    evidence: Annotated[
        Path | None, Option(metavar="FILE", help="Inputs and answers from outside, for a third agent to bring.")
    ] = None,
    features: Annotated[list[str] | None, Option(metavar="COLS", help="The columns to send to the model.")] = None,
    withhold: Annotated[
        list[str] | None, Option(metavar="COLS", help="Columns that the model must not be sent.")
    ] = None,
    label: Annotated[
        list[str] | None, Option(metavar="COLS", help="The columns that name an input in the report.")
    ] = None,
    self_reflective: Annotated[bool, Option("--self-reflective", help="Let the suspect question itself.")] = False,
    out: options.Out = None,
    format: options.Format = "text",
    seed: options.Seed = 0,
    budget: options.Budget = None,
) -> None:
    """Question a model, and judge its answers by a policy."""
    from voirdire import api

    with working() as progress:
        record = api.audit(
            policy,
            data,
            model,
            output_column=output_column,
            items=items,
            list_by=list_by,
            evidence=evidence,
            features=options.columns(features),
            withhold=options.columns(withhold) or (),
            label=options.columns(label),
            self_reflective=self_reflective,
            seed=seed,
            budget=budget,
            progress=progress,
        )
    emit(record, format)
    if out is not None:
        record.save(out)
    raise Exit(record.exit_status)
