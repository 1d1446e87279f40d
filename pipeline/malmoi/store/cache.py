"""Work that is saved as a stage goes, so that neither a later night nor a killed run repeats it."""

import re
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from malmoi.support.files import replacing

# A stage that writes this table, with a column `key`, keeps only the cached rows with those keys from pruning.
KEYS_TABLE = "cache_keys"

_BATCH = re.compile(r"[0-9a-f]{32}\.parquet")


class Cache:
    """A folder of Parquet batches, each of which appears whole or not at all."""

    def __init__(self, folder: Path, *, drafts: Path) -> None:
        self._folder = folder
        self._drafts = drafts

    def add(self, batch: pa.Table) -> None:
        with replacing(self._folder / f"{uuid.uuid4().hex}.parquet", self._drafts) as draft:
            pq.write_table(
                batch, draft, compression="zstd", write_statistics=False, write_page_checksum=True
            )

    def replace(self, batch: pa.Table) -> None:
        """Keep only this batch. The others go once it is safe."""
        others = self.paths()
        self.add(batch)
        for path in others:
            path.unlink()

    def clear(self) -> None:
        for path in self.paths():
            path.unlink()
        with suppress(OSError):
            self._folder.rmdir()

    def paths(self) -> list[Path]:
        return sorted(path for path in self._folder.glob("*") if _BATCH.fullmatch(path.name))

    def read(self, path: Path, *columns: str) -> pa.Table | None:
        try:
            with pq.ParquetFile(path, page_checksum_verification=True) as file:
                return file.read(list(columns) or None)
        except (OSError, pa.ArrowInvalid):
            path.unlink(missing_ok=True)  # a damaged batch is only work to do again
            return None

    def batches(self, *columns: str) -> Iterator[pa.Table]:
        for path in self.paths():
            batch = self.read(path, *columns)
            if batch is not None:
                yield batch

    def keys_by_path(self) -> dict[Path, pa.ChunkedArray]:
        """The column `key` of each batch that can be read."""
        keys = {}
        for path in self.paths():
            batch = self.read(path, "key")
            if batch is not None:
                keys[path] = batch["key"]
        return keys

    def retain(self, keys: pa.ChunkedArray) -> None:
        """Drop the rows with other keys."""
        cached = self.keys_by_path()
        # One look-up for all batches, so that `keys` is hashed only once.
        chunks = [chunk for column in cached.values() for chunk in column.chunks]
        is_needed = pc.is_in(pa.chunked_array(chunks, keys.type), value_set=keys)
        start = 0
        for path, column in cached.items():
            stop = start + len(column)
            self._retain_rows(path, is_needed[start:stop])
            start = stop

    def _retain_rows(self, path: Path, is_needed: pa.ChunkedArray) -> None:
        if pc.all(is_needed, min_count=0).as_py():
            return
        if pc.any(is_needed).as_py():
            batch = self.read(path)
            if batch is not None:
                self.add(_without_unused_values(batch.filter(is_needed)))
        path.unlink(missing_ok=True)


def _without_unused_values(batch: pa.Table) -> pa.Table:
    """A coded column would keep a dropped row's strings in its dictionary."""
    for position, field in enumerate(batch.schema):
        if pa.types.is_list(field.type) and pa.types.is_dictionary(field.type.value_type):
            coded_type = field.type.value_type
            lists = batch[field.name].combine_chunks()
            values = lists.values.cast(coded_type.value_type).cast(coded_type)
            recoded = pa.ListArray.from_arrays(lists.offsets, values, field.type)
            batch = batch.set_column(position, field, recoded)
    return batch
