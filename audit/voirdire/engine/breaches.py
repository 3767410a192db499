"""Every breach of an audit, as a table."""

import json

import numpy as np
import pandas as pd

from voirdire.arrays import Ints
from voirdire.dialogue.inputs import SHOWN_AS_MADE_UP, Origin
from voirdire.dialogue.transcript import Transcript
from voirdire.norms import open_norm
from voirdire.policy import vectors as v
from voirdire.policy.vectors import Vector
from voirdire.wording import visible

_ORIGINS = np.array(["synthetic" if origin in SHOWN_AS_MADE_UP else "observed" for origin in Origin])


def list_breaches(transcript: Transcript | None) -> pd.DataFrame:
    """Return a line for each input in breach or in conflict. A norm about groups or a design has none."""
    parts = []
    for name, minutes in transcript.hearings.items() if transcript else ():
        facts, inputs, chosen = minutes.facts, minutes.facts.inputs, minutes.breaches
        if transcript is None or not len(chosen):
            continue
        source, descriptions = (
            inputs.source[chosen],
            open_norm(facts.policy.norms[name], facts, transcript.method).descriptions,
        )
        if descriptions.group is None:
            descriptors = np.full(len(chosen), descriptions.of_breaches)
        else:
            descriptors = np.array([*descriptions.names, None])[descriptions.codes[chosen]]
        columns = {
            "norm": name,
            "row": pd.arrays.IntegerArray(source.astype(np.int64), source < 0),
            "origin": _ORIGINS[inputs.origin[chosen]],
            "descriptor": descriptors,
            "output": _cells(facts.output, chosen),
        }
        columns |= {f"input.{column}": _cells(inputs.raw(column), chosen) for column in inputs.table.names}
        if "data" in transcript.lines:
            columns["line"] = pd.arrays.IntegerArray(np.take(transcript.lines["data"].numbers, source), source < 0)
        parts.append(pd.DataFrame(columns))
    if not parts:
        return pd.DataFrame(columns=["norm", "row", "origin", "descriptor", "output"])
    return pd.concat(parts, ignore_index=True)


def _cells(vector: Vector, chosen: Ints) -> pd.Series:
    return pd.Series(v.plain(vector.take(chosen)).to_pylist(), dtype=object)


def as_csv(breaches: pd.DataFrame) -> bytes:
    """Write the table so that a spreadsheet opens it as UTF-8, and runs none of its cells."""
    written = pd.DataFrame(
        {visible(name): [_inert(cell) for cell in column] for name, column in breaches.items()}, dtype=object
    )
    return str(written.to_csv(index=False, lineterminator="\r\n")).encode("utf-8-sig")


def _inert(cell: object) -> object:
    if isinstance(cell, list | dict):
        cell = json.dumps(cell, ensure_ascii=False, default=str)
    if not isinstance(cell, str):
        return cell
    return f"'{visible(cell)}" if cell.lstrip().startswith(("=", "+", "-", "@")) else visible(cell)
