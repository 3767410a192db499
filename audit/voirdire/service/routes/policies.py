"""Policies, which never change once stored, and help in writing one."""

import re
from typing import Any

from fastapi import APIRouter, Depends

from voirdire.errors import InputError, Place
from voirdire.service import shapes, tasks
from voirdire.service.routes.dependencies import (
    ERRAND,
    FILE,
    Caller,
    FormBody,
    Window,
    multipart,
    named_files,
    read_form,
    shown,
)
from voirdire.service.sandbox import plain_name
from voirdire.tables import decode_text

router = APIRouter(tags=["policies"])

_NAME = "policy.yaml"
_NORMS = re.compile(rb'^norms *:|"norms" *:', re.MULTILINE)
_BODY = {
    "application/yaml": {"schema": {"type": "string"}},
    "application/json": {"schema": {"type": "object"}},
    **multipart({"policy": FILE, "files": {"type": "array", "items": FILE}}, "policy"),
}


@router.post(
    "/policies",
    status_code=201,
    response_model=shapes.Policy,
    dependencies=[Depends(read_form), ERRAND],
    openapi_extra={"requestBody": {"required": True, "content": _BODY}},
)
def add_policy(caller: Caller, body: FormBody) -> Any:
    """Store a policy: the whole body, or the part `policy` with the files that it names."""
    given = [*body.files, *((field, field, text.encode()) for field, text in body.texts)]
    if not given:
        raise InputError(Place("policy").error("usage", "the body holds no policy"))
    (_, name, text), *others = sorted(given, key=lambda part: _unlike_a_policy(*part))
    files = named_files([(plain_name(name) if "." in name else _NAME, text), *(part[1:] for part in others)])
    details = caller.service.sandbox.errand(tasks.read_policy, files=files).value
    return shown(caller.service.store.add_upload(caller.owner, "policy", details, files))


def _unlike_a_policy(field: str, name: str, content: bytes) -> tuple[bool, ...]:
    return field != "policy", not _NORMS.search(content), not name.startswith("policy.")


@router.get("/policies", response_model=shapes.Page[shapes.Policy])
def list_policies(caller: Caller, window: Window) -> Any:
    """List this key's policies, newest first."""
    rows, total = caller.service.store.page(caller.owner, "policy", window.offset, window.limit)
    return window.page([shown(row) for row in rows], total)


@router.get("/policies/{id}", response_model=shapes.PolicyWithText)
def read_policy(caller: Caller, id: str) -> Any:
    """Return a policy with its text and its files."""
    row = caller.upload("policy", id)
    texts = {name: decode_text(raw, Place(name)) for name, raw in caller.service.store.files(row.id).items()}
    return shown(row) | {"text": texts.pop(next(iter(texts))), "attachments": texts}


@router.delete("/policies/{id}", status_code=204)
def delete_policy(caller: Caller, id: str) -> None:
    """Delete a policy. Finished audits keep their own copy."""
    caller.service.store.delete_upload(caller.owner, "policy", id)


@router.post("/checks", response_model=shapes.Checked, dependencies=[ERRAND])
def check_policy(caller: Caller, request: shapes.CheckRequest) -> Any:
    """Find a policy's mistakes and contradictions, as `voirdire check` does. Nothing is stored."""
    inputs = caller.tables(dataset=request.dataset, items=request.items)
    texts = [(_NAME, request.text), *request.files.items()]
    options = request.model_dump(include={"output_column", "list_by", "rank_by", "sheet"})
    try:
        files = named_files((name, text.encode(errors="replace")) for name, text in texts)
        return {"diagnostics": caller.service.sandbox.errand(tasks.check_policy, inputs, files=files, **options).value}
    except InputError as error:
        return {"diagnostics": error.diagnostics}


@router.post("/drafts", response_model=shapes.Draft, dependencies=[ERRAND])
def draft_policy(caller: Caller, request: shapes.DraftRequest) -> Any:
    """Draft a first policy from a table's columns, as `voirdire init` does. Nothing is stored."""
    inputs = caller.tables(dataset=request.dataset)
    options = request.model_dump(exclude={"dataset"})
    return {"text": caller.service.sandbox.errand(tasks.draft_policy, inputs, **options).value}
