"""Refusals, as RFC 9457 problem details."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from http import HTTPStatus

from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import Response

from voirdire.errors import Diagnostic

MEDIA_TYPE = "application/problem+json"


class Problem(BaseModel):
    type: str
    title: str
    status: int
    detail: str
    diagnostics: list[Diagnostic]


def problem(
    status: int, detail: str, diagnostics: Iterable[Diagnostic] = (), headers: Mapping[str, str] | None = None
) -> Response:
    body = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "detail": detail,
        "diagnostics": [asdict(diagnostic) for diagnostic in diagnostics],
    }
    return Response(json.dumps(body), status, headers, MEDIA_TYPE)


def not_found(kind: str) -> HTTPException:
    """Another key's thing gets the same answer as one that never was."""
    return HTTPException(404, f"this key has no such {kind}")
