"""Sorts more rows than fit in memory into numbered parts, through a scratch folder."""

import uuid
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from malmoi.support.arrays import Array, offsets_of, slices_by_size


class Spill:
    def __init__(self, scratch: Path, memory: int, parts: int) -> None:
        """It holds about `memory` bytes at most, and gives parts back in groups of that size."""
        self._scratch = scratch
        self._memory = memory
        self._parts = parts
        # Each piece is rows sorted by part, in memory or in a file, with the parts' bounds.
        self._pieces: list[tuple[pa.Table | Path, Array]] = []
        self._held = 0
        self._bytes = np.zeros(parts)  # by part, estimated

    def add(self, table: pa.Table, part: Array) -> None:
        if not len(table):
            return
        sizes = np.bincount(part, minlength=self._parts)
        self._bytes += sizes * (table.nbytes / len(table))
        self._held += table.nbytes
        piece = table.take(np.argsort(part, kind="stable")).combine_chunks()
        if self._held > self._memory:
            piece = self._write(piece)
        self._pieces.append((piece, offsets_of(sizes)))

    def groups(self, *, one_by_one: bool = False, keep: bool = False) -> Iterator[pa.Table]:
        """The rows of whole parts, in the order of the parts. Tables with other columns get nulls for them."""
        for parts in self._part_ranges(one_by_one):
            spans = [
                (piece, bounds[parts.start], bounds[parts.stop]) for piece, bounds in self._pieces
            ]
            if any(stop > start for _, start, stop in spans):
                yield pa.concat_tables([_rows(*span) for span in spans], promote_options="default")
        if not keep:  # for another pass
            self._pieces = []

    def _part_ranges(self, one_by_one: bool) -> Iterator[slice]:
        if one_by_one:
            return (slice(part, part + 1) for part in range(self._parts))
        return slices_by_size(self._bytes.astype(np.int64), self._memory)

    def _write(self, piece: pa.Table) -> Path:
        path = self._scratch / f"{uuid.uuid4().hex}.arrow"
        with pa.OSFile(str(path), "wb") as file, pa.ipc.new_file(file, piece.schema) as writer:
            writer.write_table(piece)
        return path


def _rows(piece: pa.Table | Path, start: int, stop: int) -> pa.Table:
    """A copy, so that a mapped file's pages leave memory at once."""
    if not isinstance(piece, Path):
        return piece[start:stop]
    with pa.memory_map(str(piece)) as file:
        table = pa.ipc.open_file(file).read_all()[start:stop]
        copied = pa.BufferOutputStream()
        with pa.ipc.new_stream(copied, table.schema) as writer:
            writer.write_table(table)
    return pa.ipc.open_stream(copied.getvalue()).read_all()
