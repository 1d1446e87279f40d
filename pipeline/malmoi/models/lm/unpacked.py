"""A table's columns as plain arrays: in memory or, if they are large, in a mapped temporary file."""

import mmap
import tempfile
from collections.abc import Iterable, Sequence

import numpy as np

from malmoi.errors import MalmoiError
from malmoi.store.machine import Machine
from malmoi.support.arrays import Array, offsets_of

_MOST_IN_MEMORY = 1_000_000_000  # bytes, and at most a quarter of the default budget


class Unpacked:
    def __init__(
        self, shards: Iterable[Sequence[Array]], rows: int, dtypes: Sequence[type]
    ) -> None:
        """Give the wider columns first, so that all are aligned."""
        starts = offsets_of(np.array([rows * np.dtype(dtype).itemsize for dtype in dtypes]))
        self._mapped: mmap.mmap | None = None
        if starts[-1] <= min(_MOST_IN_MEMORY, Machine().memory // 4):
            self.columns = _in_memory(shards, rows, dtypes)
            return
        self._mapped = _in_file(shards, starts)
        self.columns = [
            np.frombuffer(self._mapped, dtype, rows, start)
            for dtype, start in zip(dtypes, starts, strict=False)
        ]

    def release(self) -> None:
        """Hands the pages that were read back to the system's cache, which drops them when it must."""
        if self._mapped and hasattr(mmap, "MADV_DONTNEED"):
            self._mapped.madvise(mmap.MADV_DONTNEED)


def _in_memory(shards: Iterable[Sequence[Array]], rows: int, dtypes: Sequence[type]) -> list[Array]:
    columns: list[Array] = [np.empty(rows, dtype) for dtype in dtypes]
    done = 0
    for shard in shards:
        for column, piece in zip(columns, shard, strict=True):
            column[done : done + len(piece)] = piece
        done += len(shard[0])
    return columns


def _in_file(shards: Iterable[Sequence[Array]], starts: Array) -> mmap.mmap:
    # Written as a file: through the mapping, a full disk would kill the process.
    ends = starts[:-1].tolist()
    try:
        with tempfile.TemporaryFile() as file:
            for shard in shards:
                for column, piece in enumerate(shard):
                    file.seek(ends[column])
                    ends[column] += file.write(piece.data)
            file.flush()
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        raise MalmoiError(
            f"The n-gram model needs {starts[-1] / 1e9:.1f} GB in a temporary file ({error}). "
            "Set TMPDIR to a folder on a disk with that much room."
        ) from None
