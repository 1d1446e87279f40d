"""Arrays that follow from a build's tables. The service works them out once, and its workers map the same files."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from malmoi.support.arrays import Array, offsets_of

Arrays = Sequence[Array]


class Shelf:
    """Without a folder, or where that lacks them, arrays are worked out in memory."""

    def __init__(self, folder: Path | None = None, *, is_writing: bool = False) -> None:
        self._folder = folder
        self._is_writing = is_writing

    def arrays(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        if found := self._mapped(name):
            return found
        arrays = compute()
        if self._folder and self._is_writing:
            (self._folder / name).mkdir()
            for number, array in enumerate(arrays):
                np.save(self._folder / name / f"{number}.npy", array)
        return arrays

    def by_row(
        self, name: str, rows: int, compute: Callable[[int], Arrays]
    ) -> Callable[[int], Arrays]:
        """`compute`, with its answers for the first `rows` looked up if they are on the shelf."""
        if self._is_writing and rows:
            self.arrays(name, lambda: _end_to_end([compute(row) for row in range(rows)]))
        found = self._mapped(name)
        if not found:
            return compute
        bounds, *columns = found

        def look_up(row: int) -> Arrays:
            if row >= len(bounds) - 1:
                return compute(row)
            own = slice(bounds[row], bounds[row + 1])
            return [column[own] for column in columns]

        return look_up

    def _mapped(self, name: str) -> Arrays:
        if self._folder is None:
            return ()
        with suppress(FileNotFoundError):  # a later build has taken the folder's place
            paths = sorted((self._folder / name).iterdir())
            # Copy-on-write, because numba would compile everything again for read-only arrays.
            return [np.asarray(np.load(path, mmap_mode="c")) for path in paths]
        return ()


def _end_to_end(answers: Sequence[Arrays]) -> Arrays:
    bounds = offsets_of(np.array([len(answer[0]) for answer in answers]))
    return [bounds, *map(np.concatenate, zip(*answers, strict=True))]
