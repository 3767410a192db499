"""Read the format of ICCMA 2023: `p af N`, then one attack `i j` a line. `#` starts a comment."""

import re

import numpy as np

from voirdire import limits
from voirdire.argumentation.framework import Framework
from voirdire.arrays import Ints
from voirdire.errors import InputError, Place
from voirdire.wording import show

# Small enough for a block's arrays to stay in the processor's cache.
_BLOCK = 1 << 16
_WORD = 8
# For each length of number, the low four bits of that many bytes at the end of a word.
_DIGITS = np.array([0x0F0F0F0F0F0F0F0F >> 8 * (_WORD - n) << 8 * (_WORD - n) for n in range(_WORD + 1)], np.uint64)


def read_i23(text: str, path: str) -> Framework:
    """Lines end in a bare line feed."""
    size, start, line = _header(text, path)
    # The shortest attack takes four characters, and pages that are never written cost nothing.
    attackers, targets = (np.empty((len(text) - start) // 4 + 1, dtype=np.int64) for _ in range(2))
    filled = 0
    while start < len(text):
        stop = text.find("\n", start + _BLOCK) + 1 or len(text)
        block = text[start:stop]
        if (ends := _plain(block, size)) is not None:
            line += len(ends) // 2
        else:
            ends = _by_line(block, size, Place(path, line))
            line += block.count("\n")
        attacks = slice(filled, filled + len(ends) // 2)
        np.subtract(ends[0::2], 1, out=attackers[attacks])
        np.subtract(ends[1::2], 1, out=targets[attacks])
        start, filled = stop, attacks.stop
    return Framework(size, attackers[:filled], targets[:filled])


def _header(text: str, path: str) -> tuple[int, int, int]:
    """Return the number of arguments, and the offset and line at which the attacks start."""
    found = re.match(r"(?:\s++|#.*+)*+(.*)\n?", text)
    assert found is not None
    place, words = Place(path, text.count("\n", 0, found.start(1)) + 1), found[1].partition("#")[0].split()
    if len(words) != 3 or words[:2] != ["p", "af"] or not _is_number(words[2]):
        seen = f"not `{show(found[1].strip())}`" if words else "but this holds only comments"
        hint = "N is the number of arguments; for another format, give --format apx or --format tgf"
        raise InputError(place.error("syntax", f"an i23 file starts with `p af N`, {seen}", hint))
    limits.FRAMEWORK_ARGUMENTS.check(int(words[2]), place)
    return int(words[2]), found.end(), place.line + 1


def _is_number(word: str) -> bool:
    return word.isascii() and word.isdigit() and len(word) <= 100


def _plain(block: str, size: int) -> Ints | None:
    """Read a block in which every line is two valid numbers and one space. Return None for any other."""
    raw = b"0" * _WORD + block.encode(errors="replace")
    characters = np.frombuffer(raw, dtype=np.uint8, offset=_WORD)
    stops = np.flatnonzero(characters < ord("0"))
    if not block.endswith("\n") or len(stops) % 2 or characters.max() > ord("9"):
        return None
    lengths = stops.copy()
    lengths[1:] -= stops[:-1] + 1
    if lengths.max() > _WORD or (characters.take(stops).view("<u2") != ord(" ") + (ord("\n") << 8)).any():
        return None
    # Take the eight bytes before each stop as one word, and join its digits in twos, fours and eights.
    words = np.ndarray(len(characters), dtype="<u8", buffer=raw, strides=(1,))[stops] & _DIGITS.take(lengths)
    for scale, bits, kept in ((10, 8, 0x00FF00FF00FF00FF), (100, 16, 0x0000FFFF0000FFFF), (10_000, 32, 0)):
        words *= np.uint64((scale << bits) + 1)
        words >>= np.uint64(bits)
        if kept:
            words &= np.uint64(kept)
    numbers: Ints = words.view(np.int64)
    return numbers if numbers.min() >= 1 and numbers.max() <= size else None


def _by_line(block: str, size: int, first: Place) -> Ints:
    ends = []
    for number, line in enumerate(block.split("\n"), first.line):
        if not (words := line.partition("#")[0].split()):
            continue
        if len(words) != 2 or not all(map(_is_number, words)):
            cause = "a second header" if words[0] == "p" else "not an attack: two numbers with a space between them"
            raise InputError(Place(first.path, number).error("syntax", f"`{show(line.strip())}` is {cause}"))
        for position, end in enumerate(map(int, words)):
            if not 1 <= end <= size:
                column = line.index(words[position], position * (line.index(words[0]) + len(words[0]))) + 1
                message = f"there is no argument {end}: the header declares {size}, numbered from 1"
                raise InputError(Place(first.path, number, column).error("unknown-argument", message))
            ends.append(end)
    return np.array(ends, dtype=np.int64)
