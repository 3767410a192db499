"""Numbers as people write them. Every function works on a whole Arrow array of trimmed text."""

import pyarrow as pa
import pyarrow.compute as pc


def _written_with(decimal: str, thousands: str) -> str:
    grouped = "|".join(rf"[1-9]\d{{0,2}}(?:{mark}\d{{3}})+" for mark in (thousands, " ", "'"))
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if thousands == "," else ""
    plain = rf"(?:\d+(?:{decimal}\d*)?|{decimal}\d+)(?:[eE][-+]?\d+)?"
    return rf"^[-+]?(?:{plain}|(?:{grouped}{lakhs})(?:{decimal}\d+)?|(?i:inf|infinity))$"


DECIMALS = {".": _written_with(r"\.", ","), ",": _written_with(",", r"\.")}
# What needs no interpreting, and is no code with a leading zero.
PLAIN = r"^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d\d?)?$"
CURRENCIES = "$€£¥₹"

_LOOKALIKES = {
    "\u2212": "-",
    "\u2013": "-",
    "\u2019": "'",
    **dict.fromkeys("\xa0\u2009\u202f", " "),
    **{chr(ord(narrow) + 0xFEE0): narrow for narrow in "0123456789.,-+"},
}


def every(mask: pa.Array) -> bool:
    return pc.all(mask).as_py() is not False


def some(mask: pa.Array) -> bool:
    return bool(pc.any(mask).as_py())


def standardise(cells: pa.Array) -> pa.Array:
    """Rewrite typographic signs, accountants' negatives and a currency sign that the whole column shares."""
    if not every(pc.string_is_ascii(cells)):
        for odd, plain in _LOOKALIKES.items():
            cells = pc.replace_substring(cells, odd, plain)
    if not some(pc.match_substring_regex(cells, f"[{CURRENCIES}(]|-$")):
        return cells
    signs = [sign for sign in CURRENCIES if some(pc.match_substring(cells, sign))]
    if len(signs) == 1:
        cells = pc.replace_substring_regex(cells, rf"^([-(]?)[{signs[0]}] ?(.*\d.*)$", r"\1\2")
        cells = pc.replace_substring_regex(cells, rf"(\d) ?[{signs[0]}](\)?)$", r"\1\2")
    negative = r"^\((\d[\d.,' ]*)\)$|^(\d[\d.,' ]*)-$"
    # A column of nothing but (1), (2), (3) holds labels.
    if every(pc.match_substring_regex(cells, negative)):
        return cells
    return pc.replace_substring_regex(cells, negative, r"-\1\2")


def to_digits(cells: pa.Array, decimal: str) -> pa.Array:
    """Rewrite cells that match `DECIMALS[decimal]` as a program writes numbers."""
    for mark in (" ", "'", "," if decimal == "." else "."):
        cells = pc.replace_substring(cells, mark, "")
    return pc.utf8_ltrim(pc.replace_substring(cells, ",", "."), "+")


def to_numbers(digits: pa.Array) -> pa.Array | None:
    """Return int64 or float64, or None where neither can hold the values."""
    try:
        pc.cast(digits.slice(0, 100), pa.int64())  # Arrow is slow to fail on a whole column of decimals.
        return pc.cast(digits, pa.int64())
    except pa.ArrowInvalid:
        numbers = pc.cast(digits, pa.float64())
    huge = digits.filter(pc.greater_equal(pc.abs(numbers), 2.0**53))
    if len(huge) and every(pc.match_substring_regex(digits, r"^-?\d+$")):
        return None
    overflowed = pc.and_(pc.is_inf(numbers), pc.match_substring_regex(digits, r"\d")) if len(huge) else None
    return None if overflowed is not None and some(overflowed) else numbers
