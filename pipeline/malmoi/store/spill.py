"""Sorts more rows than fit in memory into numbered parts, through a scratch folder."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from malmoi.store.stash import write_scratch
from malmoi.support.arrays import Array, offsets_of, slices_by_size


class Spill:
    def __init__(self, scratch: Path, memory: int, parts: int) -> None:
        """It holds about `memory` bytes at most, and gives parts back in groups of that size."""
        self._scratch = scratch
        self._memory = memory
        self._parts = parts
        self._waiting: list[tuple[pa.Table, Array]] = []  # with each row's part
        self._waiting_bytes = 0
        # Each run is rows sorted by part, in a file or (the last) in memory, with the parts' bounds.
        self._runs: list[tuple[pa.Table | Path, Array]] = []
        self._bytes = np.zeros(parts)  # by part, estimated

    def add(self, table: pa.Table, part: Array) -> None:
        if not len(table):
            return
        self._bytes += np.bincount(part, minlength=self._parts) * (table.nbytes / len(table))
        self._waiting.append((table, part))
        self._waiting_bytes += table.nbytes
        if self._waiting_bytes > self._memory:
            # One long run, since every group is read from every run.
            run, bounds = self._sorted(*self._take_waiting())
            self._runs.append((write_scratch(run, self._scratch), bounds))

    def groups(self, size: int | None = None, *, one_by_one: bool = False) -> Iterator[pa.Table]:
        """The rows of whole parts, in the order of the parts, and about `size` bytes at a time.

        A part's rows keep the order in which they came. Tables with other columns get nulls for them.
        """
        if one_by_one and not self._runs:  # tables that came in order then need no copy
            self._runs = [self._sorted(table, part) for table, part in self._waiting]
            self._waiting = []
        if self._waiting:
            self._runs.append(self._sorted(*self._take_waiting()))
        sizes = np.ones(self._parts, np.int64) if one_by_one else self._bytes.astype(np.int64)
        groups = list(slices_by_size(sizes, 1 if one_by_one else size or self._memory))
        group_bytes = np.array([self._bytes[parts].sum() for parts in groups], np.int64)
        for at_once in slices_by_size(group_bytes, self._memory):
            yield from self._read(groups[at_once])
        for run, _ in self._runs:
            if isinstance(run, Path):
                run.unlink()
        self._runs = []

    def unsorted_groups(self) -> Iterator[pa.Table]:
        """Like `groups`, but a group's rows may come in any order. That saves sorting what fits in memory."""
        if self._runs or not self._waiting:
            yield from self.groups()
        else:
            yield self._take_waiting()[0]

    def _take_waiting(self) -> tuple[pa.Table, Array]:
        tables, parts = zip(*self._waiting, strict=True)
        self._waiting = []
        self._waiting_bytes = 0
        return pa.concat_tables(tables, promote_options="default"), np.concatenate(parts)

    def _sorted(self, table: pa.Table, part: Array) -> tuple[pa.Table, Array]:
        table = table.combine_chunks()
        part = part.astype(np.min_scalar_type(self._parts))  # small ones sort faster
        if (part[1:] < part[:-1]).any():
            table = table.take(np.argsort(part, kind="stable"))
        return table, offsets_of(np.bincount(part, minlength=self._parts))

    def _read(self, groups: list[slice]) -> Iterator[pa.Table]:
        """Opens each run once for all these groups."""
        first = groups[0].start
        runs = [
            (_rows(run, bounds[first], bounds[groups[-1].stop]), bounds - bounds[first])
            for run, bounds in self._runs
        ]
        for parts in groups:
            pieces = [rows[bounds[parts.start] : bounds[parts.stop]] for rows, bounds in runs]
            if any(map(len, pieces)):
                yield pa.concat_tables(pieces, promote_options="default")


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
