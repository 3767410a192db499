"""Write an audit to a folder."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from voirdire.dialogue.transcript import Transcript
from voirdire.errors import InputError, Place
from voirdire.record import AuditRecord


def save_audit(record: AuditRecord, transcript: Transcript | None, folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and ((folder / "record.json").is_file() or not any(folder.iterdir()))):
        raise InputError(Place(str(folder)).error("not-an-audit", "this holds something else than an audit"))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "record.json").write_text(record.to_json(), encoding="utf-8")
    if transcript is None:
        return
    dialogues = [dialogue for minutes in transcript.hearings.values() for dialogue in minutes.dialogues]
    tables = [
        pa.table(
            {
                "dialogue": pa.repeat(number, len(d)),
                "sender": d.senders,
                "act": d.acts,
                "support": d.supports,
                "conclusion": d.conclusions,
            }
        )
        for number, d in enumerate(dialogues)
    ]
    pq.write_table(pa.concat_tables(tables), folder / "moves.parquet")
