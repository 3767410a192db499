"""Read a model's file. Its name decides whether loading it may run code, and its content decides the rest."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa

from voirdire import limits
from voirdire.errors import InputError, Place

PICKLES = frozenset(
    {"", ".joblib", ".jbl", ".jl", ".pkl", ".pickle", ".p", ".pk", ".pck", ".pckl", ".dill", ".cloudpickle"}
    | {".sav", ".save", ".dump", ".dat", ".bin", ".model", ".mdl", ".obj"}
)
BOOSTERS = frozenset({".json", ".ubj", ".txt", ".cbm", ".bst", ".xgb", ".lgb", ".lgbm"})
_PACKED = frozenset({".gz", ".gzip", ".z", ".zlib", ".bz2", ".xz", ".lzma", ".lz4", ".zst", ".zip"})
_CHUNK = 1 << 24


def suffix_of(name: str) -> str:
    """Return the suffix that names the format: without that of a compression, and not the end of a version."""
    path = Path(name.lower())
    suffix = (Path(path.stem) if path.suffix in _PACKED else path).suffix
    return "" if suffix[1:].isdigit() else suffix


def is_model_file(name: str) -> bool:
    """Whether the name alone says so. `module:holder.model` does not."""
    suffix = suffix_of(name)
    if suffix in (".joblib", ".pkl", ".pickle", ".skops", ".onnx"):
        return True
    return ":" not in Path(name).name and bool(Path(name).suffix) and suffix in PICKLES | BOOSTERS


def is_chat_file(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml"))


def read_file(path: Path, place: Place) -> bytes:
    """Read the file once, so that what is hashed is what is loaded."""
    try:
        if not path.is_file():
            raise InputError(place.error("no-file", "there is no such file"))
        limits.MODEL_BYTES.check(path.stat().st_size, place)
        content = path.read_bytes()
    except OSError as error:
        raise InputError(place.error("no-file", f"the file cannot be read: {error.strerror}")) from None
    if content.startswith(b"version https://git-lfs"):
        raise InputError(place.error("no-model", "this is a Git LFS pointer, not the model", "run: git lfs pull"))
    if not content:
        raise InputError(place.error("no-model", "the file is empty"))
    return content


def unpacked(content: bytes, place: Place) -> bytes:
    """Undo a compression. What cannot be unpacked is left for its loader to refuse."""
    with suppress(zlib.error, lzma.LZMAError, zipfile.BadZipFile, OSError, EOFError, ValueError, RuntimeError):
        if content.startswith(b"\x78"):
            whole = zlib.decompressobj().decompress(content, limits.MODEL_BYTES.most + 1)
            limits.MODEL_BYTES.check(len(whole), place)
            return whole
        for magic, opener in _OPENERS.items():
            if content.startswith(magic):
                with opener(io.BytesIO(content)) as stream, io.BytesIO() as sink:
                    while chunk := stream.read(_CHUNK):
                        limits.MODEL_BYTES.check(sink.tell() + sink.write(chunk), place)
                    return sink.getvalue()
    return content


def _only_member(file: io.BytesIO) -> Any:
    (member,) = (archive := zipfile.ZipFile(file)).namelist()
    return archive.open(member)


_OPENERS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x5d\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda file: pa.CompressedInputStream(file, "zstd"),
    b"\x04\x22\x4d\x18": lambda file: pa.CompressedInputStream(file, "lz4"),
    b"PK\x03\x04": _only_member,
}
