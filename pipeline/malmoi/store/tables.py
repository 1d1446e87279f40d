"""How stages and models read tables, whether those are stored or in memory."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

import pyarrow as pa
import pyarrow.parquet as pq

from malmoi.errors import DamagedError, MalmoiError

CLOSED = "This build is closed. Open it again with malmoi.load."


class Table(Protocol):
    @property
    def rows(self) -> int: ...

    @property
    def columns(self) -> list[str]: ...

    def read(self, *columns: str) -> pa.Table:
        """The named columns (all, if none is named), whole."""

    def shards(self, *columns: str) -> Iterator[pa.Table]:
        """The same in the batches that were written. No document is split between two."""


Tables = Mapping[str, Table]


class MemoryTable:
    def __init__(self, *batches: pa.Table) -> None:
        self._batches = batches
        self.rows: int = sum(len(batch) for batch in batches)
        self.columns: list[str] = batches[0].column_names

    def read(self, *columns: str) -> pa.Table:
        whole = pa.concat_tables(self._batches)
        return whole.select(columns) if columns else whole

    def shards(self, *columns: str) -> Iterator[pa.Table]:
        for batch in self._batches:
            if len(batch):
                yield batch.select(columns) if columns else batch


class StoredTable:
    """A Parquet file that is opened at once and decoded on use, so that it outlives its removal."""

    def __init__(self, path: Path, rows: int, columns: Sequence[str], coded: Sequence[str]) -> None:
        self.path = path
        self.rows = rows
        self.columns = list(columns)
        self._coded = list(coded)
        try:
            self._file = pa.OSFile(str(path))
        except FileNotFoundError:  # the build's other tables still serve
            self._file = None
        self.is_there = self._file is not None

    def read(self, *columns: str) -> pa.Table:
        return self._read(None, columns)

    def shards(self, *columns: str) -> Iterator[pa.Table]:
        if not self.rows:
            return
        for group in range(self._open().num_row_groups):
            yield self._read([group], columns)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _open(self) -> pq.ParquetFile:
        if not self.is_there:
            raise damaged(self.path, "no such file")
        if self._file.closed:
            raise MalmoiError(CLOSED)
        try:
            return pq.ParquetFile(
                self._file, read_dictionary=self._coded, page_checksum_verification=True
            )
        except (OSError, pa.ArrowInvalid) as error:
            raise damaged(self.path, error) from None

    def _read(self, groups: list[int] | None, columns: Sequence[str]) -> pa.Table:
        file = self._open()
        chosen = list(columns) or None
        try:
            if groups is None:
                return file.read(chosen)
            return file.read_row_groups(groups, chosen)
        except (OSError, pa.ArrowInvalid) as error:
            raise damaged(self.path, error) from None


class Columns:
    """A view of a table that holds only the columns which a stage declared, and so its fingerprint covers."""

    def __init__(self, table: Table, allowed: Sequence[str]) -> None:
        self._table = table
        self._allowed = allowed
        self.rows = table.rows
        self.columns = table.columns

    def read(self, *columns: str) -> pa.Table:
        return self._table.read(*self._checked(columns))

    def shards(self, *columns: str) -> Iterator[pa.Table]:
        return self._table.shards(*self._checked(columns))

    def _checked(self, columns: Sequence[str]) -> Sequence[str]:
        if undeclared := set(columns) - set(self._allowed):
            raise KeyError(f"the stage does not declare that it reads {sorted(undeclared)}")
        return columns or self._allowed


def damaged(path: Path, error: object) -> DamagedError:
    return DamagedError(
        f"{path} is damaged or missing ({error}). Run malmoi verify, then build again."
    )
