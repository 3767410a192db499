"""Open the attack graph of a finished audit: explain one argument, or write the whole graph out."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from voirdire.argumentation import write_framework
from voirdire.dialogue.graph import AttackGraph, Unsettled
from voirdire.dialogue.transcript import Transcript
from voirdire.engine.options import usage
from voirdire.engine.redacting import values_needed
from voirdire.errors import suggest
from voirdire.norms import Kind, open_norm
from voirdire.record import AuditRecord
from voirdire.wording import series


def why(record: AuditRecord, transcript: Transcript | None, norm: str | None, row: int) -> list[str]:
    """Say what became of an input's argument under a norm: who attacks it, and who defends it."""
    kind, graph = _reopen(record, transcript, norm)
    if not 0 <= row < kind.facts.inputs.size:
        raise usage("--row", f"this norm's inputs are numbered from 0 to {kind.facts.inputs.size - 1}")
    name = kind.examples.name(row)
    if (own := np.flatnonzero(graph.supports == row)).size:
        against = kind.explain()[1].failure == "input" and kind.descriptions.against[graph.labels[own[0]]]
        breach = [f"The answer to {name} contradicts {kind.norm.head or 'the norm'}."] if against else []
        return [*breach, *graph.why(int(own[0]), partial(_name, kind, graph))]
    if not kind.members.possible[row]:
        reason = "it is not in the class"
    elif not kind.members.certain[row]:
        reason = "a missing value leaves it unknown whether it is in the class"
    elif kind.descriptions.codes[row] >= 0:
        reason = "an exception, which nothing attacks, defeats its breach"
    else:
        reason = f"it is one of the inputs that are unknown ({kind.descriptions.why_unknown(np.array([row]))})"
    return [f"No argument stands for {name}: {reason}."]


def export_graph(record: AuditRecord, transcript: Transcript | None, norm: str | None, format: str) -> Iterator[str]:
    kind, graph = _reopen(record, transcript, norm)
    try:
        framework = graph.framework()
    except Unsettled as reason:
        raise usage("--norm", f"{reason}, so it cannot be written out", "audit a sample of the rows") from None
    return write_framework(framework, format, partial(_name, kind, graph))


def _name(kind: Kind[Any], graph: AttackGraph, argument: int) -> str:
    name = kind.examples.name_with_changes(int(graph.supports[argument]))
    return f"{name} ({kind.descriptions.names[graph.labels[argument]]})"


def _reopen(record: AuditRecord, transcript: Transcript | None, name: str | None) -> tuple[Kind[Any], AttackGraph]:
    if transcript is None:
        raise usage("DIR", "this audit has no norm about data, and so no attack graph")
    if name is None and len(transcript.hearings) == 1:
        [name] = transcript.hearings
    if name is None or name not in transcript.hearings:
        message = "name one of the audit's norms" if name is None else f"the audit has no dialogue on `{name}`"
        raise usage("--norm", message, suggest(name or "", transcript.hearings))
    facts = transcript.hearings[name].facts
    norm = facts.policy.norms[name]
    lacking = [f"a replaced {seam}" for seam in ("similarity", "attacks") if seam in record.seams]
    lacking += [f"the redacted {column}" for column in values_needed(norm, facts.policy, record.redacted)]
    if lacking:
        raise usage("--norm", f"the graph rests on {series(lacking)}, which is not saved")
    if (kind := open_norm(norm, facts, transcript.method)).topics is None:
        raise usage("--norm", f"`{name}` is judged without an attack graph")
    return kind, kind.topics.graph()
