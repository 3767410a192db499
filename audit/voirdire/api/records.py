"""The record, with what a user does with one."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import PrivateAttr

from voirdire.record import AuditRecord
from voirdire.reports import render

if TYPE_CHECKING:
    from voirdire.dialogue.transcript import Transcript


class Record(AuditRecord):
    """The result of an audit: `verdict`, `passed` and `findings`, and how they were reached."""

    _transcript: "Transcript | None" = PrivateAttr()

    @classmethod
    def _of(cls, record: AuditRecord, transcript: "Transcript | None") -> "Record":
        made = cls(**dict(record))
        made._transcript = transcript
        return made

    def render(self, format: str = "text") -> str:
        return render(self, format)

    def save(self, folder: str | os.PathLike[str]) -> None:
        from voirdire.archive import save_audit

        save_audit(self, self._transcript, Path(folder))

    def __str__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        from voirdire.reports.page import as_notebook_html

        return as_notebook_html(self)

    def __repr__(self) -> str:
        return f"<Record {self.verdict}: {', '.join(f'{finding.norm} {finding.verdict}' for finding in self.findings)}>"
