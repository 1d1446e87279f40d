"""Where the steps of the stage keep what they hand on: in memory while it is short, else on disk."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import numpy.typing as npt

from malmoi.store.machine import Machine
from malmoi.support.arrays import Array
from malmoi.support.scratch_array import ScratchArray

_LARGEST_BLOCK = 400_000  # rows; larger ones are no faster
# Bytes of the budget for each row. A dozen blocks are under way at once, and some twenty tapes
# are in use, and each of the two may take a fifth of the budget.
_MEMORY_PER_BLOCK_ROW = 5000
_MEMORY_PER_TAPE_ROW = 700


class Tape(ScratchArray):
    """It can also be read from start to end, piece by piece."""

    _taken = 0

    def take(self, size: int) -> Array:
        """The next rows that were not taken yet."""
        rows = self.read(self._taken, self._taken + size)
        self._taken += len(rows)
        return rows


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
        return Tape(self.folder, (dtype, shape), most_held)
