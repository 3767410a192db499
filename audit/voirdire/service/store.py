"""What each key has stored. Every query that a client can cause names the owner."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa
from starlette.exceptions import HTTPException

from voirdire.service.database import Reader, audits, files, keys, new_id, now, uploads
from voirdire.service.problems import not_found
from voirdire.service.settings import Limits

UNFINISHED = ("pending", "active")
RECORD, SAVED, DEFENCE = "record.json", "audit.zip", "defence"
ROLES = {"policy": "policy", "dataset": "dataset", "items": "dataset", "evidence": "dataset", "upload": "model"}
"""The fields of a request that name an upload, and the kind of each."""

_ID = re.compile("[0-9a-f]{24}")
_AUDIT = sa.select(audits).where(audits.c.id == sa.bindparam("id"), audits.c.owner == sa.bindparam("owner"))
_WITH_RECORD = _AUDIT.add_columns(files.c.content.label("record")).outerjoin(
    files, (files.c.holder == audits.c.id) & (files.c.name == RECORD)
)
_FILES = sa.select(files.c.name, files.c.content).where(files.c.holder == sa.bindparam("holder")).order_by("position")
_FILE = sa.select(files.c.content).where(files.c.holder == sa.bindparam("holder"), files.c.name == sa.bindparam("name"))


class Store:
    def __init__(self, engine: sa.Engine, limits: Limits) -> None:
        self.engine, self._reader, self._limits = engine, Reader(engine), limits

    def add_upload(self, owner: str, kind: str, details: Mapping[str, Any], contents: Mapping[str, bytes]) -> Any:
        with self._alone(owner) as connection:
            self._check_room(connection, owner, contents)
            values = {"id": new_id(), "owner": owner, "kind": kind, "created": now(), "details": details}
            row = connection.execute(uploads.insert().values(values).returning(uploads)).one()
            add_files(connection, owner, row.id, contents)
        return row

    def upload(self, owner: str, kind: str, id: str) -> Any:
        with self.engine.connect() as connection:
            return _upload(connection, owner, kind, id)

    def delete_upload(self, owner: str, kind: str, id: str) -> None:
        with self._alone(owner) as connection:
            _upload(connection, owner, kind, id)
            if any(request.get(role) == id for request in _waiting(connection, owner) for role in ROLES):
                raise HTTPException(409, f"an unfinished audit needs this {kind}")
            connection.execute(uploads.delete().where(uploads.c.id == id))
            connection.execute(files.delete().where(files.c.holder == id))

    def page(self, owner: str, kind: str, offset: int, limit: int) -> tuple[Sequence[Any], int]:
        """Return some of a key's audits or uploads, newest first, and how many there are."""
        table = audits if kind == "audit" else uploads
        chosen = [table.c.owner == owner, *([] if kind == "audit" else [table.c.kind == kind])]
        query = sa.select(table).where(*chosen).order_by(table.c.created.desc(), table.c.id)
        with self.engine.connect() as connection:
            total = connection.execute(sa.select(sa.func.count()).where(*chosen)).scalar_one()
            return connection.execute(query.offset(offset).limit(limit)).all(), total

    def files(self, holder: str) -> dict[str, bytes]:
        with self.engine.connect() as connection:
            if found := {row.name: row.content for row in connection.execute(_FILES, {"holder": holder})}:
                return found
        raise not_found("file")

    def file(self, holder: str, name: str) -> bytes:
        with self.engine.connect() as connection:
            content: bytes | None = connection.scalar(_FILE, {"holder": holder, "name": name})
        if content is None:
            raise not_found("file")
        return content

    def add_audit(
        self,
        owner: str,
        kind: str,
        name: str,
        request: Mapping[str, Any],
        contents: Mapping[str, bytes],
        idempotency_key: str | None,
    ) -> tuple[Any, int | None]:
        """Return the audit, and how many the key already has waiting: None if the request is a repeat."""
        mark = hashlib.sha256(f"{owner} {idempotency_key}".encode()).hexdigest() if idempotency_key else None
        with self._alone(owner) as connection:
            if mark and (earlier := connection.execute(sa.select(audits).where(audits.c.idempotency == mark)).first()):
                if earlier.request != request:
                    raise HTTPException(422, "this Idempotency-Key came before with another request")
                return earlier, None
            for role, upload_kind in ROLES.items():
                if request.get(role) is not None:
                    _upload(connection, owner, upload_kind, request[role])
            if (waiting := len(_waiting(connection, owner))) >= self._limits.queued_audits:
                raise HTTPException(429, f"this is past {self._limits.stated('queued_audits')}", {"Retry-After": "5"})
            self._check_room(connection, owner, contents)
            new = audits.insert().values(id=new_id(), owner=owner, kind=kind, name=name, request=request, created=now())
            row = connection.execute(
                new.values(idempotency=mark, status="pending", turn=0, runs=0).returning(audits)
            ).one()
            add_files(connection, owner, row.id, contents)
        return row, waiting

    def audit(self, owner: str, id: str, with_record: bool = False) -> Any:
        row = _ID.fullmatch(id) and self._reader.first(_WITH_RECORD if with_record else _AUDIT, id=id, owner=owner)
        if not row:
            raise not_found("audit")
        return row

    def cancel(self, owner: str, id: str) -> Any:
        row = self.audit(owner, id)
        with self.engine.begin() as connection:
            unfinished = audits.update().where(audits.c.id == row.id, audits.c.status.in_(UNFINISHED))
            connection.execute(unfinished.values(status="cancelled", finished=now()))
        return self.audit(owner, id)

    def delete_audit(self, owner: str, id: str) -> Any:
        row = self.audit(owner, id)
        with self.engine.begin() as connection:
            connection.execute(audits.delete().where(audits.c.id == id))
            connection.execute(files.delete().where(files.c.holder == id))
        return row

    @contextmanager
    def _alone(self, owner: str) -> Iterator[sa.Connection]:
        """Open a transaction that holds the key's row, so that its limits hold across servers."""
        with self.engine.begin() as connection:
            connection.execute(keys.update().where(keys.c.id == owner).values(created=keys.c.created))
            yield connection

    def _check_room(self, connection: sa.Connection, owner: str, contents: Mapping[str, bytes]) -> None:
        used = connection.scalar(sa.select(sa.func.sum(files.c.size)).where(files.c.owner == owner)) or 0
        if used + sum(map(len, contents.values())) > (limit := self._limits.stated("stored_bytes")).most:
            raise HTTPException(413, f"this is past {limit}: {limit.hint}")


def add_files(connection: sa.Connection, owner: str, holder: str, contents: Mapping[str, bytes]) -> None:
    for position, (name, content) in enumerate(contents.items()):
        row = {"holder": holder, "name": name, "owner": owner, "position": position, "size": len(content)}
        connection.execute(files.insert(), row | {"content": content})


def _upload(connection: sa.Connection, owner: str, kind: str, id: str) -> Any:
    query = sa.select(uploads).where(uploads.c.id == id, uploads.c.owner == owner, uploads.c.kind == kind)
    if not _ID.fullmatch(id) or (row := connection.execute(query).first()) is None:
        raise not_found(kind)
    return row


def _waiting(connection: sa.Connection, owner: str) -> Sequence[Any]:
    query = sa.select(audits.c.request).where(audits.c.owner == owner, audits.c.status.in_(UNFINISHED))
    return connection.scalars(query).all()
