"""Judge the actions of a dilemma."""

import json
import os
from collections.abc import Mapping
from typing import Any

from voirdire import limits
from voirdire.errors import InputError, Place
from voirdire.ethics import Assessment, assess, parse_dilemma
from voirdire.tables import read_text


def judge(
    dilemma: str | os.PathLike[str] | Mapping[str, Any],
    principle: str | None = None,
    *,
    why: str | None = None,
    rather_than: str | None = None,
) -> Assessment:
    """Say which actions are permissible and why, and how far each utility can move before that changes.

    Args:
        dilemma: A YAML or JSON file, or a mapping, in the short form or HERA's.
        principle: By default the dilemma's own, or else `utilitarian`.
        why, rather_than: Two actions to contrast.
    """
    if isinstance(dilemma, str | os.PathLike):
        text, path = read_text(dilemma, limits.DOCUMENT_BYTES), os.fspath(dilemma)
    else:
        try:
            text, path = json.dumps(dict(dilemma), indent=2, ensure_ascii=False, allow_nan=False), "<dilemma>"
        except (TypeError, ValueError, RecursionError) as error:
            message = f"a dilemma is a path or a mapping of plain data: {error}"
            raise InputError(Place("<dilemma>").error("invalid-value", message)) from None
    return assess(parse_dilemma(text, path)[0], principle, why=why, rather_than=rather_than)
