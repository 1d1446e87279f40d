"""Where the steps of the stage keep what they hand on: in memory while it is short, else on disk."""

import tempfile
import weakref
from bisect import bisect_right
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
import numpy.typing as npt

from malmoi.store.machine import Machine
from malmoi.support.arrays import Array

_LARGEST_BLOCK = 400_000  # rows; larger ones are no faster
# Bytes of the budget for each row. A dozen blocks are under way at once, and some twenty tapes
# are in use, and each of the two may take a fifth of the budget.
_MEMORY_PER_BLOCK_ROW = 5000
_MEMORY_PER_TAPE_ROW = 700


class Tape:
    """An array that grows at its end. Past `most_held` rows it moves to a file."""

    def __init__(self, row: np.dtype, folder: Path, most_held: int) -> None:
        self._row = row
        self._folder = folder
        self._most_held = most_held
        self._pieces: list[Array] = []
        self._starts: list[int] = []  # of the pieces
        self._file: IO[bytes] | None = None
        self._length = 0
        self._taken = 0

    def __len__(self) -> int:
        return self._length

    def append(self, rows: Array) -> None:
        self._pieces.append(np.ascontiguousarray(rows, self._row.base))
        self._starts.append(self._length)
        self._length += len(rows)
        if self._length > self._most_held:
            self._write_pieces()

    def take(self, size: int) -> Array:
        """The next rows that were not taken yet."""
        start = self._taken
        self._taken = min(start + size, self._length)
        return self.read(start, self._taken)

    def read(self, start: int, stop: int) -> Array:
        rows = np.empty(min(stop, self._length) - start, self._row)
        self.read_into(rows, start)
        return rows

    def read_into(self, rows: Array, start: int) -> None:
        if self._file:
            self._file.seek(start * self._row.itemsize)
            self._file.readinto(rows)  # type: ignore[attr-defined]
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
            self._file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
            weakref.finalize(self, self._file.close)  # the disk is free once no step needs it
        self._file.seek(self._starts[0] * self._row.itemsize)
        for piece in self._pieces:
            self._file.write(piece.data)
        self._pieces.clear()
        self._starts.clear()


@dataclass(frozen=True)
class Workspace:
    machine: Machine
    folder: Path

    @property
    def block(self) -> int:
        """About how many rows a step works on at once."""
        return max(1, min(self.machine.memory // _MEMORY_PER_BLOCK_ROW, _LARGEST_BLOCK))

    def tape(self, dtype: npt.DTypeLike = np.int32, *shape: int) -> Tape:
        """Each row is one number, or an array of this shape."""
        most_held = self.machine.memory // _MEMORY_PER_TAPE_ROW
        return Tape(np.dtype((dtype, shape)), self.folder, most_held)
