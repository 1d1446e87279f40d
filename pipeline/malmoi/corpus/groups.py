"""Groups the documents by a kept column, or by a period of their date."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.errors import InputError, hint
from malmoi.inputs.dates import dates_of
from malmoi.store.tables import MemoryTable, Table
from malmoi.support.arrays import Array

PERIODS = {"year": "%Y", "month": "%Y-%m", "week": "%G-W%V", "day": "%Y-%m-%d"}


def columns_for(by: str) -> tuple[str, ...]:
    """The columns of `documents` that decide the groups."""
    return (by, "date") if by in PERIODS else (by,)


def groups_of(documents: Table, by: str) -> tuple[list[str], Array]:
    """The groups' names in order, and each document's group, or -1."""
    columns = [name for name in columns_for(by) if name in documents.columns]
    # Shard by shard, so that no string is held for each document.
    shards = (
        map(MemoryTable, documents.shards(*columns)) if columns and documents.rows else [documents]
    )
    found = [_groups_in(shard, by) for shard in shards]
    every = pa.chunked_array([own for own, _ in found])
    names = every.unique().sort()
    numbers = pc.index_in(every, value_set=names).to_numpy()
    group_of = []
    for own, groups in found:
        group_of.append(np.append(numbers[: len(own)], np.int32(-1))[groups])
        numbers = numbers[len(own) :]
    return names.to_pylist(), np.concatenate(group_of)


def _groups_in(documents: Table, by: str) -> tuple[pa.Array, Array]:
    if by in documents.columns:
        values = documents.read(by)[by].cast(pa.large_string())
    elif by in PERIODS and "date" in documents.columns:
        dates = dates_of(documents.read("date")["date"].cast(pa.large_string()))
        values = pc.strftime(dates, PERIODS[by])
    elif by in PERIODS:
        raise InputError(f"The documents have no dates to group by {by}. Build with --date COL.")
    else:
        choices = [name for name in documents.columns if name not in ("doc", "text")]
        raise InputError(f'The documents have no column "{by}". {hint(by, [*choices, *PERIODS])}')
    names = values.unique().drop_null()
    groups = pc.index_in(values, value_set=names).fill_null(-1).to_numpy()
    return names, groups
