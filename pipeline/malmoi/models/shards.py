"""Goes through tables that may be larger than memory."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.term_ids import TermIds, term_id_shards
from malmoi.store.stage import Context
from malmoi.store.tables import Table, Tables
from malmoi.support.arrays import Array

MOST_ROWS_HELD = 20_000_000  # of a table that a model answers from


def can_be_held(rows: int) -> bool:
    return rows <= MOST_ROWS_HELD


class Parts[Part]:
    """A table as a model uses it. A small one is one part, and is kept. A large one is read again for each use."""

    def __init__(
        self,
        table: Table,
        columns: Sequence[str],
        convert: Callable[[pa.Table], Part],
        size: int | None = None,
    ) -> None:
        """`size` stands in for the number of rows, where a row is as long as a document."""
        self._table = table
        self._columns = columns
        self._convert = convert
        self.is_held = can_be_held(size or table.rows)

    def __iter__(self) -> Iterator[Part]:
        if self.is_held:
            return iter([self._whole])
        return map(self._convert, self._table.shards(*self._columns))

    @cached_property
    def _whole(self) -> Part:
        return self._convert(self._table.read(*self._columns))


class Lookup:
    """Finds single rows of a table."""

    def __init__(self, table: Table, columns: Sequence[str], size: int | None = None) -> None:
        self._parts = Parts(table, columns, _as_arrays, size)

    def take(self, rows: Array) -> dict[str, pa.Array]:
        if self._parts.is_held:
            (whole,) = self._parts
            return {name: column.take(rows) for name, column in whole.items()}
        wanted, order = np.unique(rows, return_inverse=True)
        found = []
        for part in map(pa.table, self._parts):
            inside = np.searchsorted(wanted, len(part))
            found.append(part.take(wanted[:inside]))
            wanted = wanted[inside:] - len(part)
            if not len(wanted):
                break
        return _as_arrays(pa.concat_tables(found).take(order))

    def position(self, column: str, value: str) -> int | None:
        """The first row that has this value."""
        first = 0
        for part in self._parts:
            row = int(pc.index(part[column], value).as_py())
            if row >= 0:
                return first + row
            first += len(part[column])
        return None


def _as_arrays(table: pa.Table) -> dict[str, pa.Array]:
    return {name: table[name].combine_chunks() for name in table.column_names}


def tracked_shards(tables: Tables, context: Context) -> Iterator[TermIds]:
    """The terms as ids. Going through them reports the stage's progress."""
    shards = term_id_shards(tables)
    return context.tracked(shards, tables["terms"].rows, lambda shard: len(shard.term))
