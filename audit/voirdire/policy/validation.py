"""Check a document against the schema, and turn what pydantic says into located diagnostics."""

from typing import Any

from pydantic import ValidationError

from voirdire.documents import Document
from voirdire.errors import Diagnostic, InputError, closest, suggest
from voirdire.policy.schema import KINDS, Column, Control, Cosine, MaxChange, Part, PolicyFile, Similarity
from voirdire.wording import series, show

_EXPECTED = {
    "dict_type": "a mapping of names to values",
    "model_type": "a mapping of names to values",
    "list_type": "a list",
    "string_type": "text",
    "float_type": "a number",
    "int_type": "a number",
    "bool_type": "true or false",
}


def validate(document: Document) -> PolicyFile:
    version = document.value.get("version", 1) if isinstance(document.value, dict) else 1
    if version != 1 or version is True:
        message = f"this release reads policies of version 1, not {show(repr(version))}"
        raise InputError(document.place("version").error("version", message, "write `version: 1`, or upgrade"))
    try:
        return PolicyFile.model_validate(document.value)
    except ValidationError as error:
        # A value that fits no member of a union fails once for each. The first says enough.
        found: dict[tuple[int, int, str], Diagnostic] = {}
        for problem in error.errors():
            diagnostic = _diagnose(document, problem)
            found.setdefault((diagnostic.line, diagnostic.column, diagnostic.code), diagnostic)
        raise InputError(*found.values()) from None


def _diagnose(document: Document, problem: Any) -> Diagnostic:
    path, given, kind = problem["loc"], problem["input"], problem["type"]
    known = document.known(path)
    name = f"`{next((step for step in reversed(known) if isinstance(step, str)), 'the policy')}`"
    if kind in ("extra_forbidden", "invalid_key"):
        return document.key_place(*path).error(
            "unknown-key", f"`{path[-1]}` is not a key here", suggest(str(path[-1]), _owner(path).model_fields)
        )
    if kind == "missing":
        return document.key_place(*path).error("missing-key", f"{name} needs `{path[-1]}:`")
    if kind == "union_tag_not_found":
        keys = list(given) if isinstance(given, dict) else []
        slips = [match for key in keys if key not in KINDS and (match := closest(str(key), KINDS))]
        hint = f"did you mean {slips[0]}?" if slips else "for example `rule: approved <- wealthy`"
        message = f"the norm {name} needs exactly one of {series((f'`{k}:`' for k in KINDS), 'or')}"
        return document.key_place(*path).error("norm-kind", message, hint)
    place = document.place(*path)
    if kind == "value_error":
        return place.error("invalid-value", f"in {name}, {problem['ctx']['error']}")
    if kind == "too_short":
        return place.error("invalid-value", f"{name} is empty")
    expected = _EXPECTED.get(kind) or problem["msg"].removeprefix("Input should be ")
    shown = "nothing" if given is None else show(repr(given), 40)
    hint = ""
    if kind == "literal_error" and isinstance(given, str):
        choices = [choice.strip(" '") for choice in expected.replace(" or ", ",").split(",")]
        hint = f"did you mean {match}?" if (match := closest(given, choices)) else ""
    elif kind == "string_type" and isinstance(given, dict):
        hint = "put the whole value in single quotes if it holds `: `"
    elif kind in ("float_type", "less_than", "less_than_equal") and path[-1] in ("tolerance", "ratio", "min_share"):
        hint = "write a share as a fraction: 5% is 0.05"
    return place.error("invalid-value", f"{name} must be {expected}, not {shown}", hint)


def _owner(path: tuple[str | int, ...]) -> type[Part]:
    """Return the model that the last step of a path is a key of."""
    match path[:-1]:
        case ("norms", _, _, "max_change"):
            return MaxChange
        case ("norms", _, _, "control", _):
            return Control
        case ("norms", _, str(tag)):
            return KINDS[tag.strip("<>")]
        case ("similarity", _, "cosine"):
            return Cosine
        case ("similarity", _):
            return Similarity
        case ("columns", _):
            return Column
    return PolicyFile
