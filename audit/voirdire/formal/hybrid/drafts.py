"""A design as plain data for an editor, and back to YAML with its comments, order, quoting and digits kept."""

import io
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import yaml

from voirdire import limits
from voirdire.errors import Diagnostic, InputError, Place
from voirdire.formal.hybrid.clashes import clashes
from voirdire.formal.hybrid.reading import Path, Reader, decimal_text

_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")


@dataclass(frozen=True, slots=True)
class Fault:
    keys: Path
    """What leads from the top of the design to the mistake."""
    diagnostic: Diagnostic


class _Numeral(str):
    """A number, as it is spelt."""


def read_draft(text: str, name: str) -> dict[str, Any]:
    """Return a design of the right shape, whatever mistakes its texts hold. Numbers come as exact text."""
    reader = Reader(text.lstrip("\ufeff"), name)
    if reader.form() is None:
        raise InputError(*(fault for _, fault in reader.faults))
    draft: dict[str, Any] = _plain(reader, reader.document.value, ())
    return draft


def diagnose(text: str, name: str) -> list[Fault]:
    reader = Reader(text.lstrip("\ufeff"), name)
    model = reader.model()
    whole = clashes(model.network, Place(name)) if model else ()
    return [*(Fault(*each) for each in reader.faults), *(Fault((), each) for each in whole)]


def write_draft(draft: dict[str, Any], original: str, name: str) -> str:
    """Write a draft as a change to the text that it came from. A comment whose subject is gone moves to the end."""
    from ruamel.yaml.error import YAMLError

    _check_size(draft, Place(name))
    original = original.lstrip("\ufeff")
    before = read_draft(original, name) if original else {}
    if original and before == draft:
        return original
    text = ""
    with suppress(YAMLError, InputError, LookupError):
        changed = _dump(_merge(_yaml().load(original.replace("\r\n", "\n")), before, draft, ()))
        # A change to an anchored value would show through its aliases.
        reader = Reader(changed, name)
        text = changed if _plain(reader, reader.document.value, ()) == draft else ""
    text = text or _dump(_fresh(draft, ()))
    kept = set(_comments(text))
    text += "".join(f"{comment}\n" for comment in _comments(original) if comment not in kept)
    return text.replace("\n", "\r\n") if "\r\n" in original else text


def _check_size(draft: object, place: Place) -> None:
    level, depth, values = [draft], 0, 0
    while level:
        limits.DOCUMENT_DEPTH.check(depth := depth + 1, place)
        limits.DOCUMENT_VALUES.check(values := values + len(level), place)
        holders = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        level = [inner for holder in holders for inner in holder]


def _plain(reader: Reader, value: Any, path: Path) -> Any:
    if isinstance(value, dict):
        return {key: _plain(reader, inner, (*path, key)) for key, inner in value.items()}
    if isinstance(value, list):
        return [_plain(reader, inner, (*path, key)) for key, inner in enumerate(value)]
    if type(value) not in (int, float) or path == ("version",) or (len(path) > 3 and path[-2] == "at"):
        return value
    return str(value) if isinstance(value, int) else decimal_text(reader.document, reader.lines, path)


def _merge(node: Any, before: Any, after: Any, path: Path) -> Any:
    """Change a node of the original, which read as `before`, to read as `after`."""
    if before == after and node is not None:
        return node
    if isinstance(before, dict) and isinstance(after, dict) and before:
        gone = [key for key in before if key not in after]
        renamed = {new: old for old, new in zip(before, after, strict=False) if old in gone and new not in before}
        for position, (key, value) in enumerate(after.items()):
            if key in before:
                if before[key] != value:
                    node[key] = _merge(node[key], before[key], value, (*path, key))
            elif (old := renamed.get(key)) is not None:
                node.insert(list(node).index(old), key, _merge(node[old], before[old], value, (*path, key)))
                if old in node.ca.items:
                    node.ca.items[key] = node.ca.items.pop(old)
            else:
                node.insert(min(position, len(node)), key, _fresh(value, (*path, key)))
                if key in ("locations", "automata"):
                    node.fa.set_block_style()
        for key in gone:
            del node[key]
        return node
    if isinstance(before, list) and isinstance(after, list) and before:
        before = list(before)
        for position in reversed(range(len(before))):
            if len(before) > len(after) and before[position] not in after:
                del before[position], node[position]
        del node[len(after) :]
        for position, value in enumerate(after):
            if position < len(node):
                node[position] = _merge(node[position], before[position], value, (*path, position))
            else:
                node.append(_fresh(value, (*path, position)))
        return node
    return _fresh(after, path)


def _fresh(value: Any, path: Path) -> Any:
    from ruamel.yaml.comments import CommentedMap, CommentedSeq

    if isinstance(value, dict):
        return CommentedMap((key, _fresh(inner, (*path, key))) for key, inner in value.items())
    if isinstance(value, list):
        items = CommentedSeq(_fresh(inner, (*path, key)) for key, inner in enumerate(value))
        if not any(isinstance(inner, dict) for inner in value):
            items.fa.set_flow_style()
        return items
    numeric = path[:1] in (("constants",), ("variables",)) and isinstance(value, str) and _NUMBER.fullmatch(value)
    return _Numeral(value) if numeric else value


@cache
def _parts() -> tuple[type, type]:
    from ruamel.yaml.constructor import RoundTripConstructor
    from ruamel.yaml.representer import RoundTripRepresenter

    constructor: Any = type("Constructor", (RoundTripConstructor,), {})
    representer: Any = type("Representer", (RoundTripRepresenter,), {})
    constructor.add_constructor("tag:yaml.org,2002:float", lambda _, node: _Numeral(node.value))

    def represent(self: Any, numeral: _Numeral) -> Any:
        kind = "int" if numeral.lstrip("-").isdecimal() else "float"
        return self.represent_scalar(f"tag:yaml.org,2002:{kind}", str(numeral))

    representer.add_representer(_Numeral, represent)
    return constructor, representer


def _yaml() -> Any:
    from ruamel.yaml import YAML

    codec = YAML()
    codec.Constructor, codec.Representer = _parts()
    codec.preserve_quotes, codec.width = True, 10_000
    codec.indent(mapping=2, sequence=4, offset=2)
    return codec


def _dump(tree: Any) -> str:
    _yaml().dump(tree, stream := io.StringIO())
    return stream.getvalue()


def _comments(text: str) -> list[str]:
    """Return the comments, which are all that stands between tokens."""
    gaps, end = [], 0
    with suppress(yaml.YAMLError):
        for token in yaml.scan(text):
            gaps.append(text[end : token.start_mark.index])
            end = max(end, token.end_mark.index)
    return [comment.rstrip() for comment in re.findall("#.*", "\n".join(gaps))]
