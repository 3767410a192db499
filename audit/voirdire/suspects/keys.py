"""Name each row by a hash of all that a model could see in it, the same in every process."""

import hashlib
import pickle
import secrets
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def row_keys(inputs: pd.DataFrame) -> NDArray[np.complex128]:
    """Return 124 bits a row, as complex numbers because pandas can index those."""
    layout = [(name, str(dtype), list(getattr(dtype, "categories", ()))) for name, dtype in inputs.dtypes.items()]
    seed = hashlib.sha256(repr(layout).encode()).digest()
    lanes = [np.full(len(inputs), word, dtype=np.uint64) for word in np.frombuffer(seed, dtype=np.uint64)[:2]]
    for _, cells in inputs.items():
        lanes = [pd.util.hash_array(lane ^ words) for lane, words in zip(lanes, _words(cells), strict=True)]
    return (np.column_stack(lanes) >> np.uint64(2)).view(np.complex128).ravel()


def _words(cells: pd.Series) -> list[NDArray[np.uint64]]:
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biufmM":
        return [cells.to_numpy().astype(np.float64 if cells.dtype.kind == "f" else np.int64).view(np.uint64)] * 2
    if cells.dtype == object or isinstance(cells.dtype, pd.ArrowDtype):
        codes, values = np.arange(len(cells)), cells
    else:
        codes, values = pd.factorize(cells, use_na_sentinel=False)
    texts = np.array([_exactly(value) for value in values.tolist()], dtype=object)
    return [pd.util.hash_array(texts, hash_key=lane * 16, categorize=False)[codes] for lane in "ab"]


def _exactly(cell: Any) -> str:
    """Different cells never read the same. Equal ones that read differently only cost a query."""
    if cell is None or type(cell) in (str, int, float, bool):
        return repr(cell)
    if type(cell) is list:
        return f"[{','.join(map(_exactly, cell))}]"
    try:
        return f"<{hashlib.sha256(pickle.dumps(cell)).hexdigest()}>"
    except Exception:  # Each object refuses in its own way; it then matches no entry.
        return f"<{secrets.token_hex(16)}>"
