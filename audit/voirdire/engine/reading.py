"""Read an audit's tables, and set the answers that they hold apart from the inputs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from voirdire.dialogue.fingerprints import digest
from voirdire.dialogue.inputs import NO_COPIES, Copies, Origin
from voirdire.dialogue.lines import Lines
from voirdire.engine.lists import Log
from voirdire.engine.options import Sources, usage
from voirdire.errors import InputError, Place, suggest
from voirdire.policy import Policy
from voirdire.policy.catalogue import Catalogue
from voirdire.policy.columns import Columns
from voirdire.policy.vectors import Vector
from voirdire.record import DataSource
from voirdire.tables import ColumnFormat, Counting, Table, read_table


@dataclass(frozen=True, slots=True, eq=False)
class Tables:
    table: Columns
    items: Catalogue | None
    answers: Vector | None
    """The output column, if the data has the answers."""
    outside: Copies
    testimony: Vector | None
    """The answers to the `outside` inputs."""
    sources: dict[str, DataSource]
    respelt: dict[str, str]
    """The data's own name for each column that the policy writes in another letter case."""
    lines: dict[str, Lines]
    whole: "Tables | None" = None
    """Where the rows were counted in memory, the same with every row."""


def read_tables(
    policy: Policy, given: Sources, besides: Sequence[str] | None = None, counting: Counting | None = None
) -> Tables:
    """With `besides`, the data's columns are read only if they are there, or in the policy, or hold the answers."""
    if given.rank_by is not None and given.list_by is None:
        raise usage("--rank-by", "only the rows that are gathered into lists can be ranked", "give --list-by")
    read = policy.columns_used()
    wanted = [*read, *filter(None, (given.output_column, given.list_by, given.rank_by)), *given.named]
    only = None if besides is None else {*read, *besides, *filter(None, [given.output_column])}
    data = _read(
        policy, given.data, "<data>", wanted=wanted, sheet=given.sheet, query=given.query, only=only, counting=counting
    )
    frame, answers = data.frame, None
    if (output := given.output_column) is not None:
        require_columns([output], [*frame, *(data.stored.unread if data.stored else ())], "--output-column", data.name)
        answers = policy.reading.column(output, frame[output], Place(data.name))
        data, frame, answers = _gather(policy, data, frame.drop(columns=output), answers, given)
    if lacking := [mention.column for mention in policy.mentions() if mention.added and mention.column not in frame]:
        frame = frame.assign(**dict.fromkeys(lacking))
    sources, items, lines = {"data": _describe(data)}, None, _lines("data", data)
    if given.items is not None:
        catalogue = _read(policy, given.items, "<items>")
        if catalogue.frame.empty:
            raise InputError(Place(catalogue.name).error("empty", "the catalogue lists no item"))
        items, sources["items"] = (
            Catalogue(Columns(catalogue.frame, policy.reading, catalogue.name)),
            _describe(catalogue),
        )
    outside, testimony = NO_COPIES, None
    if given.evidence is not None:
        output = output or "output"
        evidence = _read(policy, given.evidence, "<evidence>", wanted=[*wanted, output])
        require_columns(
            [output, *(name for name in frame if name in read)], evidence.frame.columns, "--evidence", evidence.name
        )
        testimony = policy.reading.column(output, evidence.frame[output], Place(evidence.name))
        evidence, cells, testimony = _gather(policy, evidence, evidence.frame.drop(columns=output), testimony, given)
        cells, lines = cells.reindex(columns=frame.columns), lines | _lines("evidence", evidence)
        outside, sources["evidence"] = (
            Copies.of(np.full(len(cells), -1), dict(cells.items()), Origin.OUTSIDE),
            _describe(evidence),
        )
    table = Columns(frame, policy.reading, data.name, data.stored, data.counts)
    table.coded = data.coded if given.list_by is None else {}
    return Tables(table, items, answers, outside, testimony, sources, data.respelt, lines)


def require_columns(wanted: Sequence[str], held: Iterable[str], flag: str, table: str) -> None:
    names = list(held)
    problems = [
        Place(flag).error("unknown-column", f"{table} has no column `{name}`", suggest(str(name), names))
        for name in wanted
        if name not in names
    ]
    if problems:
        raise InputError(*problems)


def _read(policy: Policy, source: object, name: str, **options: Any) -> Table:
    formats = {
        column: ColumnFormat(declared.type, declared.decimal, tuple(declared.missing))
        for column, declared in policy.reading.formats.items()
    }
    missing = [mark for mark in policy.reading.missing if isinstance(mark, str)]
    return read_table(source, name=name, missing=missing, columns=formats, **options)


def _describe(table: Table) -> DataSource:
    return DataSource(
        name=table.name,
        sha256=table.sha256 or digest(table.frame, table.coded),
        rows=table.rows,
        notes=list(table.notes),
    )


def _lines(role: str, table: Table) -> dict[str, Lines]:
    # Rows that share a line, as in JSON with no line breaks, cannot be found by it.
    if table.lines is None or (np.diff(table.lines) <= 0).any():
        return {}
    # A file that was counted has a row on every line.
    numbers = table.lines if table.counts is None else range(table.lines[0], table.lines[0] + table.rows)
    return {role: Lines("sheet row" if table.of_sheet else "line", numbers)}


def _gather(
    policy: Policy, table: Table, frame: pd.DataFrame, answers: Vector, given: Sources
) -> tuple[Table, pd.DataFrame, Vector]:
    if given.list_by is None:
        return table, frame, answers
    require_columns([given.list_by], frame.columns, "--list-by", table.name)
    require_columns([] if given.rank_by is None else [given.rank_by], frame.columns, "--rank-by", table.name)
    log = Log(policy, table, frame, given.list_by, given.rank_by)
    notes = [] if given.audited else log.check_order()
    lines = None if table.lines is None else table.lines[log.first_rows]
    return replace(table, notes=(*table.notes, *notes), lines=lines), *log.gather(answers)
