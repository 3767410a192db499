"""The record, with what a user does with one."""

import os
from pathlib import Path

from pydantic import PrivateAttr

from voirdire.archive import save_audit
from voirdire.dialogue.transcript import Transcript
from voirdire.record import AuditRecord
from voirdire.reports import render


class Record(AuditRecord):
    """The result of an audit: `verdict`, `passed` and `findings`, and how they were reached."""

    _transcript: Transcript = PrivateAttr()

    @classmethod
    def _of(cls, record: AuditRecord, transcript: Transcript) -> "Record":
        made = cls(**dict(record))
        made._transcript = transcript
        return made

    def render(self, format: str = "text") -> str:
        return render(self, format)

    def save(self, folder: str | os.PathLike[str]) -> None:
        save_audit(self, self._transcript, Path(folder))

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"<Record {self.verdict}: {', '.join(f'{finding.norm} {finding.verdict}' for finding in self.findings)}>"
