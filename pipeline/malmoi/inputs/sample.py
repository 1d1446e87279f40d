"""The rows that stand for a whole table, so that nothing depends on where its batches are cut.

A key may first appear in a file's last line, and one date there may change how the first is read.
So the batches wait on disk until all have been seen.
"""

import pickle
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from tempfile import SpooledTemporaryFile, gettempdir
from typing import IO

import numpy as np
import pyarrow as pa

from malmoi.inputs.columns import FIRST_ROWS, taken, with_paths
from malmoi.inputs.dates import has_month_first
from malmoi.inputs.readers.rows import Rows, joined, name_key, with_columns
from malmoi.inputs.settings import DocumentsSettings
from malmoi.support.arrays import Array

_BYTES_IN_MEMORY = 16_000_000


def sampled(
    batches: Iterable[Rows], settings: DocumentsSettings, scratch: Path | None = None
) -> Iterator[tuple[Rows, Iterator[Rows]]]:
    """For each table of a source: its sample, and its batches, each with all of the columns."""
    for _, table in groupby(batches, attrgetter("part")):
        with SpooledTemporaryFile(_BYTES_IN_MEMORY, dir=str(scratch or gettempdir())) as waiting:
            sample = _Sample(settings)
            for rows in table:
                sample.add(rows)
                _write(rows, waiting)
            found = joined(sample.pieces)
            yield found, _read(waiting, len(sample.pieces), found.table.column_names)


class _Sample:
    """The first rows, and the first row with each kind of value in each column."""

    def __init__(self, settings: DocumentsSettings) -> None:
        self._settings = settings
        self._rows = 0
        self._seen: set[tuple[str, str]] = set()
        self.pieces: list[Rows] = []  # one for each batch

    def add(self, rows: Rows) -> None:
        chosen = set(range(min(FIRST_ROWS - self._rows, len(rows.table))))
        self._rows += len(rows.table)
        for name, kind, found in self._kinds(with_paths(rows, self._settings)):
            if len(found) and (name, kind) not in self._seen:
                self._seen.add((name, kind))
                chosen.add(int(found[0]))
        self.pieces.append(taken(rows, sorted(chosen)))

    def _kinds(self, rows: Rows) -> Iterator[tuple[str, str, Array]]:
        """A column, a kind of value, and the rows that have such a value there."""
        for name, column in zip(rows.table.column_names, rows.table.columns, strict=True):
            nested = np.array(rows.nested.get(name, ()), np.int64)
            is_plain = column.is_valid().to_numpy().copy()
            is_plain[nested] = False
            yield name, "nested", nested
            yield name, "plain", np.flatnonzero(is_plain)
            if self._settings.date and name_key(name) == name_key(self._settings.date):
                yield name, "month first", np.flatnonzero(has_month_first(column))


def _write(rows: Rows, file: IO[bytes]) -> None:
    # Pickle would write all of the table that a slice was cut from.
    table = pa.BufferOutputStream()
    with pa.ipc.new_stream(table, rows.table.schema) as writer:
        writer.write_table(rows.table)
    pickle.dump((replace(rows, table=None), table.getvalue()), file, protocol=5)


def _read(file: IO[bytes], batches: int, columns: list[str]) -> Iterator[Rows]:
    file.seek(0)
    for _ in range(batches):
        rows, table = pickle.load(file)
        yield replace(rows, table=with_columns(pa.ipc.open_stream(table).read_all(), columns))
