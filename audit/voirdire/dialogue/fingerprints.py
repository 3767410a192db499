"""Tell inputs apart by a hash of their cells, so that none is asked twice."""

import hashlib
import pickle
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from voirdire.arrays import Floats, Ints, firsts
from voirdire.dialogue.inputs import Copies

Keys = NDArray[np.complex128]
"""124 bits an input. A complex number is the widest value that pandas' hash tables take."""

_Hashes = NDArray[np.uint64]
_NUMBERS = "iufb"
_LONG = 500_000
_SINGLE = (str, int, float, bytes)
_PLAIN = frozenset(_SINGLE)


class Fingerprints:
    def __init__(self, supplied: pd.DataFrame, names: Sequence[str]) -> None:
        self._supplied, self._names = supplied, names
        self._columns: dict[str, tuple[Ints, _Hashes]] = {}

    def of(self, copies: Copies, by_row: bool = False) -> Keys:
        total = np.zeros((len(copies), 2), dtype=np.uint64)
        if by_row:
            total[:, 0] = (copies.source.astype(np.uint64) + np.uint64(1)) << np.uint64(2)
        for name in self._names:
            if name in copies.changes:
                codes, hashes = _hash_column(name, copies.changes[name].pool)
                codes = codes[copies.changes[name].places]
            elif len(self._supplied) > _LONG and self._supplied[name].dtype.kind in _NUMBERS:
                # Hashing a number again costs less than coding a long column, and keeps nothing.
                cells = self._supplied[name].take(copies.source)
                known = cells.notna().to_numpy()
                codes = np.where(known, np.cumsum(known) - 1, -1)
                hashes = _with_absent(name, _hash_numbers(name, cells[known] + 0))  # -0.0 becomes 0.0.
            else:
                if name not in self._columns:
                    self._columns[name] = _hash_column(name, self._supplied[name])
                codes, hashes = self._columns[name]
                codes = codes[copies.source]
            total += hashes.take(codes, axis=0)
        # With its top two bits clear, a word is a finite float.
        return (total >> np.uint64(2)).view(np.complex128).ravel()


def distinct_keys(keys: Keys) -> tuple[Ints, Keys]:
    """Return a code for each key, counting up in order of appearance, and the key of each code."""
    return (np.arange(len(keys)), keys) if _all_differ(keys.real) else pd.factorize(keys)


def digest(frame: pd.DataFrame, coded: Mapping[str, pd.Series] | None = None) -> str:
    """Return a SHA-256 of a table's names and cells. Having some columns `coded` as categories only saves time."""
    total = hashlib.sha256()
    for name in frame.columns:
        codes, hashes = _hash_column(name, (coded or {}).get(name, frame[name]))
        total.update(repr((name, len(codes), len(hashes))).encode())
        total.update(hashes.tobytes())
        total.update(np.ascontiguousarray(codes, dtype=np.int16 if len(hashes) < 2**15 else np.int64).data)
    return total.hexdigest()


def _hash_column(name: str, cells: pd.Series) -> tuple[Ints, _Hashes]:
    """Return a code for each cell, and two words for each code. The code -1, the last, is a missing cell."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        codes, hashes = _hash_column(name, pd.Series(cells.cat.categories))
        return cells.array.codes, hashes[np.append(codes, -1)]
    if cells.dtype.kind in _NUMBERS:
        codes, values = _code_numbers(cells)
        lanes = _hash_numbers(name, values)
    else:
        if cells.dtype.kind == "O" and (cells.dtype == object or not pd.api.types.is_string_dtype(cells.dtype)):
            objects = cells.astype(object).to_numpy()
            codes, _ = pd.factorize(np.fromiter(map(id, objects), dtype=np.int64, count=len(objects)))
            values = objects[firsts(codes)]
            merged, spelt = pd.factorize(np.array([_spell(value) for value in values], dtype=object))
            codes = merged[codes]
        else:
            codes, values = pd.factorize(cells)
            spelt = np.array([repr(value) for value in values.tolist()], dtype=object)
        lanes = [pd.util.hash_array(spelt, hash_key=salt, categorize=False) for salt in _salts(name)]
    return codes.astype(np.int32, copy=False), _with_absent(name, lanes)


def _salts(name: str) -> list[str]:
    return [hashlib.sha256(f"{lane}{name!r}".encode()).hexdigest()[:16] for lane in range(2)]


def _with_absent(name: str, lanes: list[_Hashes]) -> _Hashes:
    absent = np.array([[int(salt[::-1], 16) for salt in _salts(name)]], dtype=np.uint64)
    return np.concatenate([np.stack(lanes, axis=1), absent])


def _hash_numbers(name: str, values: pd.Series | pd.Index) -> list[_Hashes]:
    fractions = values.dtype.kind == "f"
    bits = np.asarray(values, dtype=np.float64 if fractions else np.int64).view(np.uint64)
    return [pd.util.hash_array(bits ^ np.uint64(int(salt, 16) + fractions)) for salt in _salts(name)]


def _code_numbers(cells: pd.Series) -> tuple[Ints, pd.Series | pd.Index]:
    """Code a column as `pd.factorize` does, in half the room where it can."""
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "iu" and cells.dtype.isnative:
        coded = pa.array(cells.to_numpy()).dictionary_encode()
        return coded.indices.to_numpy(), pd.Index(coded.dictionary.to_numpy())
    measured = cells.dtype == np.float64 and _all_differ(cells.to_numpy())
    return (np.arange(len(cells)), cells) if measured else pd.factorize(cells)


def _all_differ(values: Floats) -> bool:
    """Say whether numbers never repeat. A sort shows that far sooner than a hash table."""
    return not np.isnan(values[:1]).any() and all(
        (part[1:] > part[:-1]).all() for part in map(np.sort, (values[:1_000], values))
    )


def _spell(cell: Any) -> str:
    """Write a cell so that different cells never read the same. `repr` alone cuts long arrays short."""
    if cell is None or isinstance(cell, _SINGLE):
        return repr(cell)
    if isinstance(cell, np.generic | np.ndarray):
        return _spell(cell.tolist())
    if isinstance(cell, list | tuple):
        return f"[{','.join(map(repr if _PLAIN.issuperset(map(type, cell)) else _spell, cell))}]"
    if isinstance(cell, set | frozenset | dict):
        return f"{{{','.join(sorted(map(_spell, cell.items() if isinstance(cell, dict) else cell)))}}}"
    try:
        return hashlib.sha256(pickle.dumps(cell)).hexdigest()
    except Exception:  # Any object may refuse in its own way; it then equals only itself.
        return f"<{id(cell)}>"
