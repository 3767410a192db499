"""Start an audit or a verification, follow it, and end it."""

import asyncio
import hashlib
import json
import math
from collections.abc import AsyncIterator, Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Header, Response
from fastapi.responses import StreamingResponse
from starlette.exceptions import HTTPException

from voirdire.errors import InputError, Place, suggest
from voirdire.service import shapes, tasks
from voirdire.service.routes.dependencies import ERRAND, FILE, Caller, FormBody, Window, multipart, named_files
from voirdire.service.store import DEFENCE, RECORD, UNFINISHED
from voirdire.wording import visible

router = APIRouter(tags=["audits"])

IdempotencyKey = Annotated[
    str | None, Header(max_length=255, description="A repeat with the same value returns the first audit.")
]

_DESIGN = multipart(
    {
        "files": {"type": "array", "items": FILE},
        "property": {"type": "array", "items": {"type": "string"}},
        "timeout": {"type": "number", "exclusiveMinimum": 0},
    },
    "files",
)
_DEFENCE = {
    "application/yaml": {"schema": {"type": "string"}},
    "application/json": {"schema": {"type": "object"}},
    **multipart({"file": FILE}, "file"),
}
_JSON = "application/json"
_POLL_SECONDS, _POLLS_IN_A_SILENCE = 0.25, 60


@router.post("/audits", status_code=202, response_model=shapes.AuditSummary)
def start_audit(caller: Caller, request: shapes.AuditRequest, idempotency_key: IdempotencyKey = None) -> Response:
    """Queue an audit. Once it is accepted, it survives the death of any server or worker."""
    policy, stored = caller.upload("policy", request.policy).details, request.model_dump(exclude_defaults=True)
    if policy["needs_data"] and request.dataset is None:
        raise InputError(Place("dataset").error("usage", "this policy needs a dataset"))
    if policy["needs_player"]:
        # Beside recorded answers, the model is there only to play.
        if request.model is None:
            raise InputError(
                Place("model").error("usage", "this policy has a model play an agent, so it needs `model`")
            )
    elif policy["needs_data"] and (request.model is None) == (request.output_column is None):
        raise InputError(Place("model").error("usage", "an audit needs exactly one of `model` and `output_column`"))
    if request.model is not None and request.model not in (declared := caller.service.settings.config.models):
        try:
            stored["upload"] = caller.upload("model", request.model).id
        except HTTPException:
            message = "this is neither the name of a declared model nor the id of an uploaded one"
            raise InputError(Place("model").error("no-model", message, suggest(request.model, declared))) from None
    return _accept(caller, "audit", policy["name"], stored, {}, idempotency_key)


@router.post(
    "/verifications",
    status_code=202,
    response_model=shapes.AuditSummary,
    openapi_extra={"requestBody": {"required": True, "content": _DESIGN}},
)
def start_verification(caller: Caller, body: FormBody, idempotency_key: IdempotencyKey = None) -> Response:
    """Queue the verification of a design, which is then an audit like any other."""
    if not (files := named_files((name, content) for _, name, content in body.files if name)):
        raise InputError(Place("files").error("usage", "send the design's files as multipart/form-data"))
    request: dict[str, Any] = {"properties": [], "timeout": None}
    for name, text in body.texts:
        if name == "property":
            request["properties"].append(text)
        elif name == "timeout":
            request["timeout"] = _seconds(text)
        else:
            raise InputError(Place(name).error("unknown-key", "there is no such field", "use property or timeout"))
    request["files"] = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    return _accept(caller, "verification", next(iter(files)), request, files, idempotency_key)


@router.post(
    "/audits/{id}/appeals",
    status_code=202,
    response_model=shapes.AuditSummary,
    dependencies=[ERRAND],
    openapi_extra={"requestBody": {"required": True, "content": _DEFENCE}},
)
def start_appeal(caller: Caller, id: str, body: FormBody, idempotency_key: IdempotencyKey = None) -> Response:
    """Queue the hearing of a defence on a finished audit. The result is a new audit, and the old one stays."""
    old, sent = caller.audit(id), [(name or "defence.yaml", content) for _, name, content in body.files]
    if len(sent) != 1 or body.texts:
        raise InputError(Place("body").error("usage", "send one defence, as the body or as the only file of a form"))
    [(name, content)] = named_files(sent).items()
    caller.service.sandbox.errand(tasks.check_defence, {"record": caller.saved(id, RECORD)}, defence={name: content})
    request = {key: old.request.get(key) for key in ("model", "output_column")}
    request |= {"appeal_of": old.id, "defence": {"name": name, "sha256": hashlib.sha256(content).hexdigest()}}
    return _accept(caller, "audit", old.name, request, {DEFENCE: content}, idempotency_key)


@router.get("/audits", response_model=shapes.Page[shapes.AuditSummary])
def list_audits(caller: Caller, window: Window) -> Any:
    """List this key's audits, newest first."""
    rows, total = caller.service.store.page(caller.owner, "audit", window.offset, window.limit)
    return window.page([_summary(row) for row in rows], total)


@router.get("/audits/{id}", response_model=shapes.Audit)
async def read_audit(caller: Caller, id: str) -> Response:
    """Return an audit's status and progress, and its record once it has one. `success` is not a pass: see `passed`.

    The record is in the version that it was saved in. The report in the format `json` is always in the latest.
    """
    row = await caller.service.look_up(caller.service.store.audit, caller.owner, id, True)
    record = row.record or b"null"
    # The record goes out as it was saved, without being parsed.
    return Response(b'%s, "record": %s}' % (json.dumps(_summary(row))[:-1].encode(), record), 200, None, _JSON)


@router.get(
    "/audits/{id}/events", response_class=Response, responses={200: {"content": {"text/event-stream": {"schema": {}}}}}
)
def follow_audit(caller: Caller, id: str) -> Response:
    """Send a server-sent event with the audit's summary at each change, until it ends."""
    return StreamingResponse(_events(caller, caller.audit(id)), 200, {"X-Accel-Buffering": "no"}, "text/event-stream")


@router.post("/audits/{id}/cancel", response_model=shapes.AuditSummary)
def cancel_audit(caller: Caller, id: str) -> Any:
    """Stop an unfinished audit."""
    row = caller.service.store.cancel(caller.owner, id)
    if row.status != "cancelled":
        raise HTTPException(409, "this audit has already finished")
    return _summary(row)


@router.delete("/audits/{id}", status_code=204)
def delete_audit(caller: Caller, id: str) -> None:
    """Delete an audit and all that it saved, stopping it if need be."""
    row = caller.service.store.delete_audit(caller.owner, id)
    if row.status not in UNFINISHED:
        caller.service.queue.forget(row.id, row.turn)


def _accept(
    caller: Caller, kind: str, name: str, request: Mapping[str, Any], files: Mapping[str, bytes], key: str | None
) -> Response:
    row, ahead = caller.service.store.add_audit(caller.owner, kind, visible(name)[:200], request, files, key)
    if ahead is not None:
        caller.service.queue.enqueue(row.id, row.turn, ahead)
    return Response(json.dumps(_summary(row)), 202, {"Location": f"/v1/audits/{row.id}"}, _JSON)


def _summary(row: Any) -> dict[str, Any]:
    return {
        **{name: getattr(row, name) for name in ("id", "status", "kind", "name", "created", "finished", "runs")},
        **{name: row.request.get(name) for name in ("model", "output_column", "appeal_of")},
        "progress": row.progress or {"task": "Starting" if row.runs else "Waiting", "done": 0, "total": 0},
        "verdict": None,
        "passed": None,
        "diagnostics": [],
        **(row.outcome or {}),
    }


async def _events(caller: Caller, row: Any) -> AsyncIterator[str]:
    last, silence = None, 0
    while True:
        if (summary := _summary(row)) != last:
            last, silence = summary, 0
            yield f"data: {json.dumps(summary)}\n\n"
        elif (silence := silence + 1) % _POLLS_IN_A_SILENCE == 0:
            yield ": a comment, so that no proxy takes the stream for dead\n\n"
        if row.status not in UNFINISHED or caller.service.stopping.is_set():
            return
        await asyncio.sleep(_POLL_SECONDS)
        try:
            row = await caller.service.look_up(caller.audit, row.id)
        except HTTPException:
            return


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise InputError(Place("timeout").error("usage", "the timeout is a number of seconds above 0"))
