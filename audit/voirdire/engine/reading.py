"""Read an audit's tables, and set the answers that they hold apart from the inputs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from voirdire.dialogue.fingerprints import digest
from voirdire.dialogue.inputs import NO_COPIES, Copies, Origin
from voirdire.engine.options import Sources
from voirdire.errors import InputError, Place, suggest
from voirdire.policy import Policy
from voirdire.policy import vectors as v
from voirdire.policy.catalogue import Catalogue
from voirdire.policy.columns import Columns, to_arrow
from voirdire.policy.vectors import Vector
from voirdire.record import DataSource
from voirdire.tables import ColumnFormat, Table, read_table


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


def read_tables(policy: Policy, given: Sources) -> Tables:
    data = _read(policy, given.data, "<data>")
    sources, frame, answers = {"data": _describe(data)}, data.frame, None
    if (output := given.output_column) is not None:
        require_columns([output], frame.columns, "--output-column", data.name)
        answers = policy.reading.column(output, frame[output], Place(data.name))
        frame = frame.drop(columns=output)
        if given.list_by is not None:
            frame, answers = _gather_lists(policy, data, frame, answers, given.list_by)
    items = None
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
        evidence, output = _read(policy, given.evidence, "<evidence>"), output or "output"
        read = {*policy.columns_read(policy.all_conditions()), *(mention.column for mention in policy.mentions())}
        require_columns(
            [output, *(name for name in frame if name in read)], evidence.frame.columns, "--evidence", evidence.name
        )
        testimony = policy.reading.column(output, evidence.frame[output], Place(evidence.name))
        cells = evidence.frame.drop(columns=output)
        if given.list_by is not None:
            cells, testimony = _gather_lists(policy, evidence, cells, testimony, given.list_by)
        cells = cells.reindex(columns=frame.columns)
        outside, sources["evidence"] = (
            Copies.of(np.full(len(cells), -1), dict(cells.items()), Origin.OUTSIDE),
            _describe(evidence),
        )
    return Tables(Columns(frame, policy.reading, data.name), items, answers, outside, testimony, sources)


def require_columns(wanted: Sequence[str], held: Iterable[str], flag: str, table: str) -> None:
    names = list(held)
    problems = [
        Place(flag).error("unknown-column", f"{table} has no column `{name}`", suggest(str(name), names))
        for name in wanted
        if name not in names
    ]
    if problems:
        raise InputError(*problems)


def _read(policy: Policy, source: object, name: str) -> Table:
    formats = {
        column: ColumnFormat(given.type, given.decimal, tuple(given.missing))
        for column, given in policy.reading.formats.items()
    }
    return read_table(
        source, name=name, missing=[mark for mark in policy.reading.missing if isinstance(mark, str)], columns=formats
    )


def _describe(table: Table) -> DataSource:
    return DataSource(
        name=table.name, sha256=table.sha256 or digest(table.frame), rows=len(table.frame), notes=list(table.notes)
    )


def _gather_lists(
    policy: Policy, log: Table, frame: pd.DataFrame, answers: Vector, key: str
) -> tuple[pd.DataFrame, Vector]:
    """Make one input of the rows that share a key, in order of first appearance.

    A column that varies among them becomes a list. One that the policy reads as `output.x` is a field of the answer.
    """
    require_columns([key], frame.columns, "--list-by", log.name)
    columns = Columns(frame, policy.reading, log.name)
    keys = v.value_codes(columns[key])[0]
    if (keys < 0).any():
        raise InputError(
            log.place(int(np.argmax(keys < 0))).error("list-key", f"this row has no `{key}` to be gathered by")
        )
    groups = pd.factorize(keys)[0]
    order, lengths = np.argsort(groups, kind="stable"), np.bincount(groups)
    first = order[np.cumsum(lengths) - lengths]

    def listed(values: Vector) -> Vector:
        return v.relist(lengths, v.plain(values).take(order), np.zeros(len(lengths), dtype=bool))

    gathered = frame.take(first).reset_index(drop=True)
    for name in columns.names:
        codes = v.value_codes(columns[name])[0]
        if not np.array_equal(codes, codes[first][groups]):
            gathered[name] = pd.Series(listed(to_arrow(frame[name])).to_pylist(), dtype=object)
    fields = {name: listed(columns[name]) for name in sorted(policy.answer_fields()) if name in columns.names}
    if not fields:
        return gathered, listed(answers)
    return gathered, pa.StructArray.from_arrays([listed(answers), *fields.values()], ["output", *fields])
