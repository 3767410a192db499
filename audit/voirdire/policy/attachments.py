"""The files that a policy's norms name."""

from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from voirdire import limits
from voirdire.errors import InputError, Place, suggest
from voirdire.tables import read_text


class Attachments:
    """`source` is the folder that the files are in, or their texts by name. Only a folder reaches the disk."""

    def __init__(self, source: Path | Mapping[str, str]) -> None:
        self._source = source
        self._taken: dict[str, str] = {}
        self.texts: dict[str, str] = {}
        """Those that were read, by the name that a norm gives them."""

    def read(self, name: str, place: Place) -> str:
        if isinstance(self._source, Path):
            if not (path := self._source / name).is_file():
                hint = "a file is found relative to the policy"
                raise InputError(place.error("no-file", f"there is no file {path}", hint))
            return self.texts.setdefault(name, read_text(path, limits.DESIGN_BYTES))
        if (sent := _sent_as(name, self._source)) is None:
            hint = suggest(name, self._source)
            raise InputError(place.error("no-file", f"no file `{name}` came with the policy", hint))
        if _parts(other := self._taken.setdefault(sent, name)) != _parts(name):
            hint = "send each under its whole name"
            raise InputError(place.error("no-file", f"`{sent}` could be `{other}` or `{name}`", hint))
        return self.texts.setdefault(name, self._source[sent])


def _parts(name: str) -> tuple[str, ...]:
    return PurePosixPath(normalize("NFC", name)).parts


def _sent_as(name: str, sent: Collection[str]) -> str | None:
    """Find a named file among those sent. Browsers and curl leave its folders out, and other clients add their own."""
    if name in sent:
        return name
    wanted = _parts(name)
    if not wanted or wanted[0] == "/" or ".." in wanted or ":" in name:
        return None
    found = [each for each in sent if _parts(each) == wanted] or [
        each for each in sent if _parts(each) == wanted[-1:] or _parts(each)[-len(wanted) :] == wanted
    ]
    return found[0] if len(found) == 1 else None
