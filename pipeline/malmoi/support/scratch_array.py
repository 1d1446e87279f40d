"""A long array in a scratch file, of which only the stretch in use is in memory."""

import tempfile
import threading
import weakref
from bisect import bisect_right
from pathlib import Path
from typing import IO, Any

import numpy as np
import numpy.typing as npt

from malmoi.support.arrays import Array

_BUFFER = 512  # bytes; a short read would fill all of a larger one


class ScratchArray:
    """It grows at its end, and moves to a file once it has more than `most_held` rows.

    The file is read and not mapped, since mapped pages count as the process's memory.
    """

    def __init__(self, folder: Path, row: npt.DTypeLike = np.int32, most_held: int = 0) -> None:
        self._folder = folder
        self._row = np.dtype(row)
        self._most_held = most_held
        self._pieces: list[Array] = []
        self._starts: list[int] = []  # of the pieces
        self._file: IO[Any] | None = None
        self._reading = threading.Lock()
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def append(self, rows: Array) -> tuple[int, int]:
        """Gives where they start and stop. It may keep the array, so do not change that."""
        start = self._length
        self._pieces.append(np.ascontiguousarray(rows, self._row.base))
        self._starts.append(start)
        self._length += len(rows)
        if self._length > self._most_held:
            self._write_pieces()
        return start, self._length

    def read(self, start: int, stop: int) -> Array:
        """Several threads may read at once."""
        rows = np.empty(min(stop, self._length) - start, self._row)
        self.read_into(rows, start)
        return rows

    def read_into(self, rows: Array, start: int) -> None:
        if self._file:
            with self._reading:
                self._file.seek(start * self._row.itemsize)
                self._file.readinto(rows.data)  # type: ignore[attr-defined]
            return
        piece = bisect_right(self._starts, start) - 1
        done = 0
        while done < len(rows):
            found = self._pieces[piece][start + done - self._starts[piece] :][: len(rows) - done]
            rows[done : done + len(found)] = found
            done += len(found)
            piece += 1

    def _write_pieces(self) -> None:
        if not self._file:
            self._file = tempfile.TemporaryFile(buffering=_BUFFER, dir=self._folder)  # noqa: SIM115
            weakref.finalize(self, self._file.close)  # the disk is free once nothing needs it
        self._file.seek(self._starts[0] * self._row.itemsize)
        for piece in self._pieces:
            self._file.write(piece.data)
        self._file.flush()
        self._pieces.clear()
        self._starts.clear()
