"""Sorts any number of records by a token, in linear time. Records of one token keep their order.

A record is a row of int32, whose first column is the token. Each block of records is dealt into
parts, which are ranges of tokens, and then each part is gathered from all the blocks and sorted.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from malmoi.models.lm.workspace import Tape, Workspace
from malmoi.support.arrays import Array, bounds_of, changes, offsets_of, slices_by_size
from malmoi.support.jit import jit


class Sorter:
    def __init__(self, workspace: Workspace, frequency: Array) -> None:
        """No token may have more records than its `frequency`."""
        self._workspace = workspace
        begins_part = changes(offsets_of(frequency)[:-1] // workspace.block)
        # A token that fills a block is a part by itself, which is in order and so can be cut anywhere.
        begins_part |= frequency >= workspace.block
        self._part_of = np.cumsum(begins_part, dtype=np.int32) - 1
        self._parts = [range(*ends) for ends in pairwise(bounds_of(begins_part).tolist())]

    def sorted(self, blocks: Iterable[Array], width: int) -> Iterator[Array]:
        """It takes in all the blocks at once, and gives the sorted ones as they are asked for."""
        machine = self._workspace.machine
        tape = self._workspace.tape(np.int32, width)
        bounds = []  # by block: where its parts lie on the tape
        deal = partial(_grouped, group_of=self._part_of, groups=len(self._parts))
        for records, offsets in machine.map(deal, blocks):
            bounds.append(offsets + len(tape))
            tape.append(records)
        table = np.array(bounds, np.int64).reshape(-1, len(self._parts) + 1)
        return machine.map(_sorted_part, self._gathered(tape, table, width))

    def _gathered(self, tape: Tape, bounds: Array, width: int) -> Iterator[tuple[Array, range]]:
        for part, tokens in enumerate(self._parts):
            sizes = bounds[:, part + 1] - bounds[:, part]
            starts = bounds[sizes > 0, part]
            sizes = sizes[sizes > 0]
            at_once = self._workspace.block if len(tokens) == 1 else max(1, sizes.sum())
            for blocks in slices_by_size(sizes, at_once):
                yield _read(tape, starts[blocks], sizes[blocks], width), tokens


def _read(tape: Tape, starts: Array, sizes: Array, width: int) -> Array:
    records = np.empty((sizes.sum(), width), np.int32)
    done = 0
    for start, size in zip(starts.tolist(), sizes.tolist(), strict=True):
        tape.read_into(records[done : done + size], start)
        done += size
    return records


def _sorted_part(part: tuple[Array, range]) -> Array:
    records, tokens = part
    if len(tokens) == 1:
        return records
    place_of = np.empty(tokens.stop, np.int32)  # the tokens before the part's are never looked up
    place_of[tokens.start :] = np.arange(len(tokens))
    return _grouped(records, place_of, len(tokens))[0]


def _grouped(records: Array, group_of: Array, groups: int) -> tuple[Array, Array]:
    """A counting sort by the group of each record's token, and the bounds of the groups."""
    grouped = np.empty_like(records)
    # As a struct, a record is copied in one step rather than in a loop over its columns.
    struct = np.dtype([("token", np.uint32), ("rest", f"S{records[0, 1:].nbytes}")])
    source, target = (array.view(struct).ravel() for array in (records, grouped))
    sizes = np.zeros(groups, np.int32)
    _count(records.view(np.uint32), group_of.view(np.uint32), sizes)
    bounds = offsets_of(sizes)
    _place(source, group_of.view(np.uint32), bounds.astype(np.uint32), target)
    return grouped, bounds


@jit
def _count(records: Array, group_of: Array, sizes: Array) -> None:
    """Indices are unsigned, which spares the check for negative ones."""
    for i in range(len(records)):
        sizes[group_of[records[i, 0]]] += 1


@jit
def _place(records: Array, group_of: Array, free: Array, grouped: Array) -> None:
    for record in records:
        group = group_of[record["token"]]
        place = free[group]
        free[group] = place + 1
        grouped[place] = record
