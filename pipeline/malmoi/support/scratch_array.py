"""A long array in a scratch file, of which only the stretch in use is in memory."""

from pathlib import Path

import numpy as np

from malmoi.support.arrays import Array


class ScratchArray:
    """Of int32. It is read and not mapped, since mapped pages count as the process's memory."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._length = 0
        path.write_bytes(b"")

    def __len__(self) -> int:
        return self._length

    def append(self, values: Array) -> tuple[int, int]:
        """Gives where they start and stop."""
        start = self._length
        with self._path.open("ab") as file:
            file.write(np.ascontiguousarray(values, np.int32).data)
        self._length += values.size
        return start, self._length

    def read(self, start: int, stop: int) -> Array:
        """Several threads may read at once."""
        count = min(stop, self._length) - start
        return np.fromfile(self._path, np.int32, count, offset=4 * start)
