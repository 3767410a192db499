"""Parquet that stays on disk: its columns are read when they are needed, and its rows can be counted in passing."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from voirdire.errors import InputError, Place, naming_memory
from voirdire.tables._context import Context
from voirdire.tables._folder import folder_digest, join_parts, labels_of, list_parts, with_labels, without_index
from voirdire.tables._frames import from_arrow, to_cells, type_declared
from voirdire.tables._parquet import ParquetReader, is_delta, open_parquet, reporting_damage
from voirdire.tables._table import Counting, Table
from voirdire.tables.counting import Counts, Cuts, Sorts, count_rows, countable, in_threads, worth_counting

BATCH_ROWS = 1_000_000
_LABEL = "\0folder"
_FOOTER, _SHOWN_BYTES, _SHOWN_ROWS, _SHOWN_COLUMNS = 1 << 16, 1 << 24, 1 << 15, 40


@dataclass(frozen=True)
class _File:
    path: Path
    name: str
    stamp: bytes
    """Its size and footer, which tell whether it is still the same, on any machine."""
    groups: tuple[int, ...]
    """The rows of each row group."""
    schema: pa.Schema

    @classmethod
    def at(cls, path: Path, name: str) -> "_File":
        with reporting_damage(Place(name)), open_parquet(path, Place(name)) as file:
            groups = tuple(file.metadata.row_group(group).num_rows for group in range(file.num_row_groups))
            return cls(path.absolute(), name, _stamp(path), groups, file.schema_arrow)

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        try:
            same = _stamp(self.path) == self.stamp
        except OSError:
            same = False
        if not same:
            hint = "audit a copy that nothing writes to; a cluster's workers must each see it at this path"
            raise InputError(Place(self.name).error("changed-file", "this file has changed or gone", hint))
        with naming_memory(Place(self.name)), reporting_damage(Place(self.name)):
            yield

    def batches(self, groups: Sequence[int], columns: Sequence[str], rows: int) -> Iterator[pa.Table]:
        """Texts stay in their dictionaries, so that a long one is not repeated for each row."""
        texts = [name for name in columns if self.schema.field(name).type in (pa.string(), pa.large_string())]
        with self.unchanged():
            about = parquet.read_metadata(self.path)
            chunks = (about.row_group(group).column(at) for group in groups for at in range(about.num_columns))
            coded = set(texts).difference(chunk.path_in_schema for chunk in chunks if is_delta(chunk))
            options = {"metadata": about, "read_dictionary": coded, "buffer_size": 1 << 20, "pre_buffer": False}
            with parquet.ParquetFile(self.path, **options) as file:
                for batch in file.iter_batches(rows, groups, columns, use_threads=False):
                    yield pa.table(batch).select(columns)

    def as_stored(self, rows: pa.Table) -> pa.Table:
        return rows.cast(pa.schema(map(self.schema.field, rows.column_names)))

    def pieces(self) -> Iterator[list[int]]:
        piece, rows = [], 0
        for group, size in enumerate(self.groups):
            piece.append(group)
            if (rows := rows + size) >= BATCH_ROWS or group + 1 == len(self.groups):
                yield piece
                piece, rows = [], 0


def _stamp(path: Path) -> bytes:
    with path.open("rb") as stream:
        stream.seek(max((size := stream.seek(0, os.SEEK_END)) - _FOOTER, 0))
        return hashlib.sha256(b"%d %b" % (size, stream.read())).digest()


def _hash(file: _File) -> bytes:
    with file.unchanged(), file.path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


def _count(
    file: _File, groups: Sequence[int], columns: Sequence[str], cuts: Cuts, label: str
) -> list[tuple[pa.Table, Sorts]]:
    """The kept rows bear their folder's `label`, so that those of `sex=F` never stand for those of `sex=M`."""
    counted = []
    for batch in filter(len, file.batches(groups, columns, BATCH_ROWS)):
        sorts = Sorts.of(batch, cuts)
        rows = file.as_stored(batch.take(sorts.kept))
        counted.append((rows.append_column(_LABEL, pa.repeat(label, len(rows))), sorts))
    return counted


class Stored:
    """The columns of a table that have not been read."""

    def __init__(self, files: Sequence[_File], empty: pa.Table, fields: Mapping[str, str], context: Context) -> None:
        """`empty` has the columns of all the files together, and `fields` gives their names by the audit's."""
        self._files, self._fields, self._context = files, fields, context
        self._empty = empty
        self._reader = ParquetReader(sum(file.path.stat().st_size for file in files))
        self._starts = np.cumsum([0, *(size for file in files for size in file.groups)])
        self._groups = [(file, group) for file in files for group in range(len(file.groups))]
        self._shown: dict[int, pa.Table] = {}
        self._cursor: tuple[Any, int, pa.Table, Iterator[pa.Table]] | None = None
        self.rows = int(self._starts[-1])
        self.names = list(fields)
        """Those of all the files' columns, in order."""
        self.unread = dict.fromkeys(fields)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_cursor": None}

    def read(self, names: Sequence[str]) -> pd.DataFrame:
        parts, fields = [], [self._fields[name] for name in names]
        for file in self._files if names else ():
            with file.unchanged():
                parts.append(self._reader.read(file.path, Place(file.name), fields))
        return self._frame(join_parts(parts, self._context) if parts else None, names, self.rows)

    def count(
        self, names: Sequence[str], labels: Sequence[Mapping[str, str]], counting: Counting
    ) -> tuple[pd.DataFrame, Counts, list[bytes]]:
        """Return the kept rows, how they stand for the others, and each file's hash."""
        fields = [self._fields[name] for name in names]
        cuts = {self._fields[name]: counting.cuts[name] for name in names if name in counting.cuts}
        for file in self._files:
            with file.unchanged():
                self._reader.measure(file.path, Place(file.name), fields)
        pieces = [
            partial(_count, file, piece, fields, cuts, repr(label))
            for file, label in zip(self._files, labels, strict=True)
            for piece in file.pieces()
        ]
        run = counting.spread or in_threads
        with ThreadPoolExecutor(1) as beside:
            hashing = beside.submit(lambda: list(run([partial(_hash, file) for file in self._files])))
            batches = chain.from_iterable(run(pieces))
            kept, counts = count_rows(batches, partial(join_parts, context=self._context), _comparable, cuts)
            return self._frame(kept.select(fields), names, len(kept)), counts, hashing.result()

    def can_count(self, names: Sequence[str]) -> bool:
        kinds = [self._empty.field(self._fields[name]).type for name in names]
        return bool(self.rows and kinds) and all(map(countable, kinds))

    def cell(self, row: int, name: str) -> pa.Array | pd.Series:
        """Return one cell. The others that an example shows are read with it."""
        field = self._fields[name]
        if row not in self._shown or field not in self._shown[row].column_names:
            names = dict.fromkeys([*islice(self.unread, _SHOWN_COLUMNS), name])
            self._shown[row] = self._alike(self._row(row, tuple(self._fields[each] for each in names)))
        cell = self._shown[row][field]
        # Only these change on their way through pandas, which is slow for one cell.
        as_it_is = countable(cell.type) and not pa.types.is_decimal(cell.type)
        return cell.chunk(cell.num_chunks - 1) if as_it_is else to_cells(self._shown[row], field, self._context)

    def _row(self, row: int, fields: tuple[str, ...]) -> pa.Table:
        number = int(np.searchsorted(self._starts, row, side="right")) - 1
        file, group = self._groups[number]
        if self._cursor is None or self._cursor[0] != (number, fields) or row < self._cursor[1]:
            with file.unchanged():
                width = parquet.read_metadata(file.path).row_group(group).total_byte_size / file.groups[group]
            batches = file.batches([group], fields, int(np.clip(_SHOWN_BYTES / (width + 1), 1, _SHOWN_ROWS)))
            self._cursor = (number, fields), int(self._starts[number]), next(batches), batches
        key, start, batch, batches = self._cursor
        while row >= start + len(batch):
            start, batch = start + len(batch), next(batches)
        self._cursor = key, start, batch, batches
        return file.as_stored(batch.slice(row - start, 1))

    def _frame(self, cells: pa.Table | None, names: Sequence[str], rows: int) -> pd.DataFrame:
        alike = self._empty if cells is None else self._alike(cells)
        columns = {name: to_cells(alike, self._fields[name], self._context) for name in names}
        return pd.DataFrame(columns, index=pd.RangeIndex(rows), copy=False)

    def _alike(self, cells: pa.Table) -> pa.Table:
        """Give each column the type that all the files agree on, whichever of them these rows came from."""
        return join_parts([self._empty.select(cells.column_names), cells], self._context)


def _distinct(schemas: Iterable[pa.Schema]) -> list[pa.Schema]:
    return [schema for schema, _ in groupby(schemas)]


def _comparable(cells: pa.Table) -> pa.Table:
    """Batches have dictionaries of their own, whose narrow codes could not number them all."""
    kinds = (field.type.value_type if pa.types.is_dictionary(field.type) else field.type for field in cells.schema)
    return cells.cast(pa.schema(zip(cells.column_names, kinds, strict=True)))


def read_stored(context: Context, counting: Counting | None) -> Table | None:
    """Read only some columns. Return None where two columns share a name, since only their cells can settle that."""
    top = Path(context.name)
    paths = list_parts(top, context) if top.is_dir() else [top]
    files = [_File.at(path, context.name if path == top else str(path)) for path in paths]
    if any(len(set(file.schema.names)) < len(file.schema.names) for file in files):
        return None
    context.unit = "row"
    labels = labels_of(top, {path: file.schema.names for path, file in zip(paths, files, strict=True)})
    columns = join_parts([schema.empty_table() for schema in _distinct(file.schema for file in files)], context)
    columns = without_index(columns) if top.is_dir() else columns
    empty = from_arrow(columns, context)
    stored = Stored(files, columns, {name: context.respelt.get(name, name) for name in empty}, context)
    names = [name for name in empty if context.reads(name, text=empty[name].dtype.kind == "O")]
    stored.unread = dict.fromkeys(name for name in empty if name not in names)
    sizes, counts = [sum(file.groups) for file in files], None
    if counting and stored.can_count(names) and (counting.spread or worth_counting(stored.rows)):
        frame, counts, hashes = stored.count(names, labels, counting)
        context.rows = counts.rows
        sizes = np.diff(np.searchsorted(counts.rows, np.cumsum([0, *sizes]))).tolist()
    else:
        frame, hashes = stored.read(names), list(in_threads(partial(_hash, file) for file in files))
    frame = with_labels(type_declared(frame, context), labels, sizes, context)
    digest = folder_digest(top, paths, hashes) if top.is_dir() else hashes[0].hex()
    return Table(frame, context.name, digest, stored=stored if stored.unread else None, counts=counts)
