"""Draft a first policy from a table's columns. Every guess is marked for the auditor to check."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from voirdire.engine.reading import require_columns
from voirdire.errors import InputError, Place
from voirdire.policy import vectors as v
from voirdire.policy.columns import Columns, Reading
from voirdire.tables import read_table
from voirdire.wording import count, series, show, visible

_PROTECTED = {"sex", "gender", "race", "ethnicity", "ethnic", "religion", "disability", "nationality"}
_OUTCOMES = (
    {"output", "prediction", "predicted", "pred", "decision", "answer"},
    {"approved", "hired", "selected", "accepted", "admitted", "outcome", "result"},
    {"label", "target", "class", "y", "income", "credit", "score"},
)
_FAVOURABLE = re.compile(
    r"(1|true|yes|y|good|pass.*|approv.*|accept.*|hire.*|select.*|admit.*|grant.*|>.*)", re.IGNORECASE
)
_MARKERS = ("?", "NA", "N/A", "n/a", "null", "NULL")
_FEW = 12


@dataclass(frozen=True, slots=True)
class _Column:
    name: str
    kind: str
    values: list[Any]
    """Commonest first."""

    def words(self) -> set[str]:
        return set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", self.name).lower()))

    @property
    def categorical(self) -> bool:
        return self.kind in ("text", "number", "boolean") and 2 <= len(self.values) <= _FEW

    @property
    def measured(self) -> bool:
        return self.kind == "number" and len(self.values) > 2 and not self.words() & {"id", "zip", *_PROTECTED}


def draft_policy(data: str | os.PathLike[str], output_column: str | None = None) -> str:
    table = read_table(data)
    if table.frame.empty:
        raise InputError(Place(table.name).error("empty", "the table has no rows to draft a policy from"))
    columns = _columns(table.frame, table.name, [])
    if markers := [mark for mark in _MARKERS if any(mark in column.values for column in columns)]:
        columns = _columns(read_table(data, missing=markers).frame, table.name, markers)
    if output_column is not None:
        require_columns([output_column], table.frame.columns, "--output-column", table.name)
        outcome = next(column for column in columns if column.name == output_column)
    else:
        named = (column for words in _OUTCOMES for column in reversed(columns) if column.words() & words)
        outcome = next(
            (column for column in named if column.categorical or column.measured), _Column("", "unknown", [])
        )
    inputs = [column for column in columns if column is not outcome]
    source = f"--output-column {_scalar(outcome.name)}" if outcome.name else "--output-column COLUMN"
    lines = [
        f"# A first policy for {table.name} ({count(len(table.frame), 'row')}). Check each GUESS, then run one of:",
        f"#   voirdire audit POLICY --data {_scalar(table.name)} {source}",
        f"#   voirdire audit POLICY --data {_scalar(table.name)} --model model.joblib",
        "#",
        "# Columns:",
        *(f"#   {column.name}: {_summary(column)}" for column in columns[:100]),
        "version: 1",
        f"name: {_scalar(f'Audit of {Path(table.name).stem}')}",
        *([f"missing: {_sequence(markers)}   # GUESS: texts that mean unknown"] if markers else []),
        *_descriptors(outcome),
        *_norms(inputs),
    ]
    return "".join(f"{visible(line)}\n" for line in lines)


def _columns(frame: Any, name: str, markers: list[str]) -> list[_Column]:
    table, columns = Columns(frame, Reading(markers, {}), name), []
    for column in table.names:
        codes, values = v.value_codes(table[column])
        order = np.argsort(-np.bincount(codes[codes >= 0], minlength=len(values)), kind="stable")
        columns.append(_Column(column, v.kind(values), values.take(order).to_pylist()))
    return columns


def _summary(column: _Column) -> str:
    if not column.values:
        return "empty"
    if column.kind == "number" and not column.categorical:
        return f"numbers from {show(min(column.values))} to {show(max(column.values))}"
    more = len(column.values) - 5
    return series([*(show(value, 24) for value in column.values[:5]), *([f"{more:,} more"] if more > 0 else [])])


def _scalar(value: Any) -> str:
    plain = (
        isinstance(value, str)
        and re.fullmatch(r"[A-Za-z][\w./-]*", value)
        and value.lower() not in ("true", "false", "null")
    )
    return value if plain else json.dumps(value, ensure_ascii=False)


def _sequence(values: Iterable[Any]) -> str:
    return f"[{', '.join(map(_scalar, values))}]"


def _condition(text: str) -> str:
    return "'" + text.replace("'", "''") + "'" if ": " in text or " #" in text else text


def _descriptors(outcome: _Column) -> Iterator[str]:
    if outcome.kind == "number" and len(outcome.values) > 2:
        good, why = "output > median(output)", f"a high {outcome.name} is the good answer"
    elif outcome.kind in ("text", "number", "boolean") and outcome.values:
        value = next((value for value in outcome.values if _FAVOURABLE.fullmatch(show(value))), outcome.values[0])
        good, why = (
            f"output == {json.dumps(value, ensure_ascii=False)}",
            f"this is the good answer, of those in {outcome.name}",
        )
    else:
        good, why = "output == 1", "1 is the model's good answer"
    yield from ("", "descriptors:   # what an answer can be; the first match wins", "  decision:")
    yield from (f"    favourable: {_condition(good)}   # GUESS: {why}", "    unfavourable: otherwise")


def _norms(inputs: list[_Column]) -> Iterator[str]:
    groups = [column for column in inputs if column.categorical]
    protected = [column for column in groups if column.words() & _PROTECTED]
    # A column such as race-sex only repeats two others.
    protected = [c for c in protected if not any(other.words() < c.words() for other in protected)][:2] or groups[:1]
    figure = next((column for column in inputs if column.measured), None)
    body = ""
    if figure is not None:
        values = sorted(figure.values)
        body, high = (
            " example",
            f"input[{json.dumps(figure.name, ensure_ascii=False)}] >= {show(values[len(values) * 3 // 4])}",
        )
        yield from ("", "terms:   # named conditions on an input", f"  example: {_condition(high)}")
    yield from ("", "norms:")
    if protected:
        yield "  four-fifths:   # each group gets the good answer at least 0.8 times as often as the best-treated one"
        yield "    parity: favourable"
        yield f"    across: {_sequence(column.name for column in protected)}   # GUESS: the protected columns"
        yield "    ratio: 0.8"
    off = "# " if protected else ""
    yield from (
        "",
        "  # Every input in a class gets the good answer.",
        f"  {off}a-rule:",
        f"  {off}  rule: favourable <-{body}",
    )
    if protected:
        name, values = _scalar(protected[0].name), list(map(_scalar, protected[0].values))
        change = (
            f"swap: {{{name}: {{{values[0]}: {values[1]}, {values[1]}: {values[0]}}}}}"
            if len(values) == 2
            else f"vary: [{name}]"
        )
        yield from ("", f"  # Changing {protected[0].name} must not change the decision. This needs --model.")
        yield from ("  # blind:", "  #   invariant: decision", f"  #   {change}")
    if figure is not None:
        yield from ("", f"  # More {figure.name} must never cost the good answer. This needs --model.")
        yield from (
            "  # more-never-hurts:",
            "  #   monotone: favourable",
            f"  #   increase: {{{_scalar(figure.name)}: [1]}}",
        )
