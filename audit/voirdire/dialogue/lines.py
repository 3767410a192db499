"""Where rows stand in the user's file, so that an example can be found there.

No finding holds a line: the same rows give the same findings from any source. The record lists them beside the source.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from voirdire.arrays import Ints
from voirdire.record import AuditRecord, Witness


@dataclass(frozen=True, slots=True, eq=False)
class Lines:
    unit: Literal["line", "sheet row"]
    numbers: Ints | range
    """Where each row starts, counted from 1 as an editor or a spreadsheet does."""


def with_lines(record: AuditRecord, lines: Mapping[str, Lines]) -> AuditRecord:
    """Give the record's `data` and `evidence` the line of each row that an example shows."""
    witnesses: Iterable[Witness] = [
        *(witness for finding in record.findings for witness in finding.witnesses),
        *(record.repeats.witnesses if record.repeats else ()),
    ]
    cases = [case for witness in witnesses for case in witness.cases]
    shown = {"data": {case.row for case in cases}, "evidence": {case.evidence_row for case in cases}}
    sources = {}
    for role, source in (("data", record.data), ("evidence", record.evidence)):
        if source is not None and (known := lines.get(role)) is not None:
            rows = sorted(row for row in shown[role] if row is not None and 0 <= row < len(known.numbers))
            placed = {row: int(known.numbers[row]) for row in rows}
            sources[role] = source.model_copy(update={"lines": placed, "line_unit": known.unit})
    return record.model_copy(update=sources)
