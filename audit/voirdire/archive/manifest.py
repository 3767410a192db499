"""The manifest: a hash of each file of a saved audit, and perhaps a signature over them all."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from voirdire.errors import InputError, Place
from voirdire.record import FORMAT_VERSION

NAME = "manifest.json"
_FORMAT = "voirdire audit"


@dataclass(frozen=True, slots=True)
class Seal:
    """An Ed25519 signature of the manifest's digest, and the key that checks it. Both are in hexadecimal."""

    public_key: str
    signature: str


@dataclass(frozen=True, slots=True)
class Manifest:
    files: Mapping[str, str]
    build: str
    seal: Seal | None = None
    version: int = FORMAT_VERSION

    @classmethod
    def of(cls, files: Mapping[str, bytes], build: str) -> "Manifest":
        return cls({name: hashlib.sha256(content).hexdigest() for name, content in files.items()}, build)

    @property
    def _body(self) -> dict[str, Any]:
        return {"format": _FORMAT, "version": self.version, "build": self.build, "files": dict(self.files)}

    @property
    def digest(self) -> str:
        return _digest(self._body)

    def to_bytes(self) -> bytes:
        seal = {} if self.seal is None else {"public_key": self.seal.public_key, "signature": self.seal.signature}
        return (json.dumps({**self._body, "digest": self.digest, **seal}, indent=2, sort_keys=True) + "\n").encode()


def _digest(body: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def require_known_version(version: object, place: Place) -> None:
    if version not in range(1, FORMAT_VERSION + 1):
        message = f"this audit is of version {version}, and this release reads versions up to {FORMAT_VERSION}"
        raise InputError(place.error("version", message, "upgrade voirdire"))


def read_manifest(raw: bytes, place: Place) -> tuple[Manifest | None, bool]:
    """Return the manifest if it can be read at all, and whether it is, to the byte, as it was written."""
    try:
        fields = json.loads(raw)
        body = {name: fields[name] for name in ("format", "version", "build", "files")}
        if fields["digest"] == _digest(body):
            require_known_version(body["version"], place)
        seal = Seal(str(fields["public_key"]), str(fields["signature"])) if "signature" in fields else None
        # A name must never lead out of the folder.
        if body["format"] != _FORMAT or not all(re.fullmatch(r"[a-z][\w.-]*", name) for name in body["files"]):
            return None, False
        manifest = Manifest(dict(body["files"]), str(body["build"]), seal, body["version"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return None, False
    return manifest, manifest.to_bytes() == raw


@cache
def build_id() -> str:
    """Hash this release's own source. Only the same build is sure to word a finding or draw a report the same."""
    package, total = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted(package.rglob("*"), key=Path.as_posix):
        if path.is_file() and not {"__pycache__", "_content"} & set(path.relative_to(package).parts):
            total.update(path.read_bytes())
    return total.hexdigest()[:16]
