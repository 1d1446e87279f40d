"""Work that is saved as a stage goes, so that neither a later night nor a killed run repeats it."""

import re
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from malmoi.store.join import PARTS, positions_among
from malmoi.store.spill import Spill
from malmoi.support.arrays import Array
from malmoi.support.files import replacing

# A stage may write a table whose name ends so, with a column `key`. Pruning keeps only those cached rows.
KEYS_TABLE = "cache_keys"

_MEMORY = 50_000_000  # bytes of keys that pruning holds at once
_THREADS = 4  # that rewrite a batch each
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

    def keys(self, sizes: dict[Path, int]) -> Iterator[pa.ChunkedArray]:
        """The column `key` of each batch that can be read. It notes the batch's rows in `sizes`."""
        for path in self.paths():
            batch = self.read(path, "key")
            if batch is not None:
                sizes[path] = len(batch)
                yield batch["key"]

    def retain(self, keys: Iterable[pa.ChunkedArray]) -> None:
        """Drop the rows with other keys."""
        sizes: dict[Path, int] = {}
        spill = Spill(self._drafts, _MEMORY, PARTS)
        is_needed = positions_among(self.keys(sizes), keys, spill) >= 0
        by_batch = np.split(is_needed, np.cumsum(list(sizes.values()), dtype=np.int64))
        with ThreadPoolExecutor(_THREADS) as threads:
            list(threads.map(self._retain_rows, sizes, by_batch))

    def _retain_rows(self, path: Path, is_needed: Array) -> None:
        if is_needed.all():
            return
        if is_needed.any():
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
