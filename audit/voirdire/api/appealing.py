"""Hear a further round of the defence on a finished audit."""

import os
from collections.abc import Mapping, Sequence

from voirdire.api.records import Record, load_record
from voirdire.archive import build_id
from voirdire.archive.rounds import carried_over
from voirdire.defence import read_defence
from voirdire.engine.appealing import hear_appeal
from voirdire.policy.loading import read_source
from voirdire.record import DefenceSource

Defence = str | os.PathLike[str] | Mapping[str, object] | DefenceSource


def appeal(audit: Record | str | os.PathLike[str], defence: Defence | Sequence[Defence]) -> Record:
    """Test the owner's pleas on an audit's evidence, with no model, and return the new record.

    Args:
        audit: A record, or the folder of a saved audit. It is not changed, and the new record names its digest.
        defence: A YAML or JSON file, or a mapping. The pleas of earlier rounds are heard again beside it.
    """
    old = audit if isinstance(audit, Record) else load_record(audit)
    saved, transcript = old._source or old._packed(), old._dialogue()
    assert saved.manifest is not None
    new = Record._of(hear_appeal(old, transcript, read_rounds(defence), saved.manifest.digest), transcript)
    # The findings are worded by one build and the exchange by another, so neither would word all of it alike.
    new._build = "+".join(dict.fromkeys([*saved.manifest.build.split("+"), build_id()]))
    new._carried = carried_over(saved)
    return new


def read_rounds(defence: Defence | Sequence[Defence] | None) -> list[DefenceSource]:
    rounds = defence if isinstance(defence, list | tuple) else [] if defence is None else [defence]
    return [each if isinstance(each, DefenceSource) else read_defence(*read_source(each, "defence")) for each in rounds]
