"""The items that a recommender's ids stand for."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from voirdire.arrays import narrow, slices
from voirdire.errors import InputError, Place, suggest
from voirdire.policy import vectors as v
from voirdire.policy.columns import Columns, as_text
from voirdire.policy.vectors import Mismatch, Vector
from voirdire.wording import show


class Catalogue:
    """A table keyed by its first column."""

    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self.ids = v.plain(columns[columns.names[0]])
        hint = "the first column of the items must name each item once"
        if v.kind(self.ids) in ("list", "record"):
            raise InputError(Place(columns.name).error("item-key", "the first column holds no single ids", hint))
        codes, values = v.value_codes(self.ids)
        if (twice := np.flatnonzero(np.bincount(codes[codes >= 0]) > 1)).size:
            message = f"`{columns.names[0]}` holds {show(values[twice[0]].as_py())} more than once"
            raise InputError(Place(columns.name).error("item-key", message, hint))

    @property
    def size(self) -> int:
        return len(self.ids)

    def find(self, ids: Vector) -> Vector:
        """Return the row of each id, or null. Ids match by how they are written, so 7 finds "7"."""
        keys = self.ids
        if v.kind(ids) != "number" or v.kind(keys) != "number":
            ids, keys = as_text(ids), as_text(keys)
        elif ids.type != keys.type and pa.types.is_floating(keys.type) != pa.types.is_floating(ids.type):
            ids, keys = ids.cast(pa.float64(), safe=False), keys.cast(pa.float64(), safe=False)
        return pc.index_in(ids, keys, skip_nulls=True)

    def _find_by_table(self, ids: Vector) -> Vector | None:
        """Where whole numbers are many and their range is small, indexing a table beats hashing them."""
        whole = all(pa.types.is_signed_integer(each.type) and not each.null_count for each in (ids, self.ids))
        if not whole or not self.size or (keys := self.ids.to_numpy()).min() < 0 or keys.max() >= len(ids):
            return None
        table = narrow(np.full(int(keys.max()) + 2, -1), self.size)
        table[keys] = np.arange(self.size)
        wanted, rows = ids.to_numpy(), np.empty(len(ids), dtype=table.dtype)
        for run in slices(len(ids)):
            # The table's last entry stands for every id beyond either end.
            rows[run] = table[wanted[run].astype(np.int64).clip(-1, len(table) - 1)]
        return v.positions(rows)

    def look_up(self, field: str, ids: Vector) -> Vector:
        """Return a field of each id's item. That of an id outside the catalogue is unknown."""
        if field not in self.columns.names:
            raise Mismatch(f"the items have no column `{field}`", suggest(field, self.columns.names))
        rows, cells = self._find_by_table(ids), self.columns[field]
        # Spelling out the items' few cells saves recoding the many ids.
        return v.coded(self.find(ids) if rows is None else rows, v.plain(cells) if len(ids) > self.size else cells)
