"""Looks up more keys than fit in memory among as many others."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.store.spill import Spill
from malmoi.support.arrays import Array

PARTS = 1 << 12


def positions_among(
    keys: Iterable[pa.ChunkedArray], others: Iterable[pa.ChunkedArray], spill: Spill
) -> Array:
    """Where each key first stands among the others, or -1. Keys are hashes of a fixed size."""
    other_rows = _add(others, spill, first_row=0)
    positions = np.full(_add(keys, spill, first_row=other_rows), -1, np.int32)
    for group in spill.unsorted_groups():
        row = group["row"].to_numpy()
        is_other = row < other_rows
        found = pc.index_in(group["key"].filter(~is_other), group["key"].filter(is_other))
        places = np.append(row[is_other], -1)[found.fill_null(-1).to_numpy()]
        positions[row[~is_other] - other_rows] = places
    return positions


def _add(columns: Iterable[pa.ChunkedArray], spill: Spill, first_row: int) -> int:
    """Gives the number of rows."""
    row = first_row
    for keys in (chunk for column in columns for chunk in column.chunks if len(chunk)):
        numbers = np.frombuffer(keys.buffers()[1], np.uint16)
        step = keys.type.byte_width // numbers.itemsize
        part = numbers[keys.offset * step :: step][: len(keys)] % PARTS
        spill.add(pa.table({"key": keys, "row": np.arange(row, row + len(keys))}), part)
        row += len(keys)
    return row - first_row
