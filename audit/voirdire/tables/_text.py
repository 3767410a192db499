"""The one place that turns a user's file into bytes, and bytes into text."""

import codecs
import os
import re
import unicodedata
from pathlib import Path

from voirdire.errors import InputError, Place, closest
from voirdire.limits import Limit

# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32-LE",
    codecs.BOM_UTF32_BE: "UTF-32-BE",
    codecs.BOM_UTF16_LE: "UTF-16-LE",
    codecs.BOM_UTF16_BE: "UTF-16-BE",
    codecs.BOM_UTF8: "UTF-8",
}
_RESAVE = "save the file as UTF-8 text"
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


def read_bytes(path: str | os.PathLike[str], limit: Limit) -> bytes:
    place, file = Place(os.fspath(path)), Path(path)
    try:
        if file.is_dir():
            raise InputError(place.error("unreadable-file", "this is a folder, not a file"))
        with file.open("rb") as stream:
            size = os.fstat(stream.fileno()).st_size
            limit.check(size, place)
            # A pipe reports no size, so the limit is held while reading too.
            parts, total = [], 0
            while part := stream.read(max(size, 1 << 20)):
                parts.append(part)
                total += len(part)
                limit.check(total, place)
            return b"".join(parts)
    except FileNotFoundError:
        raise InputError(place.error("missing-file", "there is no such file", _neighbour(file))) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise InputError(place.error("unreadable-file", f"the file cannot be read: {reason.lower()}")) from None


def _neighbour(file: Path) -> str:
    try:
        match = closest(file.name, (other.name for other in file.parent.iterdir()))
    except OSError:
        return ""
    return f"did you mean {file.with_name(match)}?" if match else ""


def read_text(path: str | os.PathLike[str], limit: Limit) -> str:
    """Return the text of a file of at most `limit` bytes, however it was encoded."""
    return decode_text(read_bytes(path, limit), Place(os.fspath(path)))


def decode_text(raw: bytes, place: Place) -> str:
    """Decode UTF-8, UTF-16 or UTF-32, with or without a byte order mark, or else Windows-1252. Line ends are kept."""
    return decode(raw, place)[0]


def decode(raw: bytes, place: Place) -> tuple[str, str]:
    """Return the text, and the name of its encoding."""
    stated = next((name for mark, name in _MARKS.items() if raw.startswith(mark)), None) or _wide_encoding(raw)
    encoding = stated or "UTF-8"
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        if stated or _mostly_utf8(raw):
            raise _undecodable(error, encoding, place) from None
        encoding = "Windows-1252"
        try:
            text = raw.decode(encoding)
        except UnicodeDecodeError as second:
            raise _undecodable(second, "UTF-8 or Windows-1252", place) from None
    if "\0" in text or (encoding != "UTF-8" and _CONTROL.search(text)):
        found = _CONTROL.search(text)
        assert found
        message = f"this is not text: it holds the control character U+{ord(found[0]):04X}"
        raise InputError(_after(text[: found.start()], place).error("encoding", message, _RESAVE))
    return text.lstrip("\ufeff"), encoding


def compose(text: str) -> str:
    """Join letters to their accents, which macOS stores apart, and make no-break spaces plain."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def _wide_encoding(raw: bytes) -> str | None:
    """Tell unmarked UTF-16 and UTF-32 by where the zero bytes of their ASCII characters fall."""
    head = raw[:4096]
    zeros = [head[offset::4].count(0) for offset in range(4)]
    if len(head) >= 4 and zeros[3] == len(head[3::4]) and zeros[2] > zeros[0]:
        return "UTF-32-LE"
    if len(head) >= 4 and zeros[0] == len(head[0::4]) and zeros[1] > zeros[3]:
        return "UTF-32-BE"
    even, odd = zeros[0] + zeros[2], zeros[1] + zeros[3]
    if max(even, odd) * 16 < len(head) or even == odd or (len(raw) % 2 and max(even, odd) < 4):
        return None
    return "UTF-16-LE" if odd > even else "UTF-16-BE"


def _mostly_utf8(raw: bytes) -> bool:
    """A damaged UTF-8 file would decode as Windows-1252, and every accented word in it would silently change."""
    text = raw.decode("utf-8", "ignore")
    accented = len(text) - len(text.encode("ascii", "ignore"))
    damaged = len(raw) - len(text.encode())
    # Windows-1252 forms a valid sequence only by rare accident, such as a capital É before a closing quote.
    return accented * 10 >= damaged


def _undecodable(error: UnicodeDecodeError, encoding: str, place: Place) -> InputError:
    before = error.object[: error.start].decode("cp1252" if error.encoding == "charmap" else error.encoding, "replace")
    message = f"the byte 0x{error.object[error.start]:02X} is not {encoding}: the file is damaged or mixes encodings"
    return InputError(_after(before, place).error("encoding", message, _RESAVE))


def _after(text: str, place: Place) -> Place:
    breaks = text.count("\n") + text.count("\r") - text.count("\r\n")
    return Place(place.path, breaks + 1, len(text) - max(text.rfind("\n"), text.rfind("\r")))
