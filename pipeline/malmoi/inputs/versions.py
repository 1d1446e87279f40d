"""The order of versions: 9 before 10, an earlier time before a later one, and v9 before v10."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.inputs.dates import moment_of
from malmoi.support.arrays import Array

_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?")
_DIGITS = re.compile(r"(\d+)")


def version_ranks(versions: pa.ChunkedArray, groups: Array) -> Array:
    """Within a group of rows, a later version has a higher rank. A missing one has 0.

    A group's versions are read as numbers if they all are, else as times, else as names.
    """
    ranks = np.zeros(len(versions), np.int64)
    rows = np.flatnonzero(versions.is_valid())
    for reading in (_as_number, moment_of, _as_name):
        found = _ranks(versions.take(rows), reading)
        is_undecided = np.isin(groups[rows], groups[rows][found == 0])
        ranks[rows] = found
        rows = rows[is_undecided]
    return ranks


def _ranks(versions: pa.ChunkedArray, reading: Callable[[str], Any]) -> Array:
    """From 1, and 0 for what cannot be read in this way."""
    distinct = versions.unique()
    keys = [reading(text) for text in distinct.to_pylist()]
    in_order = sorted(set(keys) - {None})
    rank_of = {key: rank for rank, key in enumerate(in_order, start=1)}
    ranks = np.array([rank_of.get(key, 0) for key in keys], np.int64)
    positions: Array = pc.index_in(versions, distinct).to_numpy()
    return ranks[positions]


def _as_number(text: str) -> Decimal | None:
    return Decimal(text) if _NUMBER.fullmatch(text) else None


def _as_name(text: str) -> tuple[str | Decimal, ...]:
    pieces = _DIGITS.split(text)  # every second one is a number
    return tuple(Decimal(piece) if at % 2 else piece for at, piece in enumerate(pieces))
