"""Groups the documents by kept columns, or by a period of their date."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.errors import InputError, hint
from malmoi.inputs.dates import dates_of
from malmoi.store.tables import MemoryTable, Table
from malmoi.support.arrays import Array

PERIODS = {"year": "%Y", "month": "%Y-%m", "week": "%G-W%V", "day": "%Y-%m-%d"}

By = str | Sequence[str]


class Groups(NamedTuple):
    columns: list[str]
    values: list[tuple[str, ...]]  # for each group, a value per column
    of_document: Array  # -1 where it is in none

    @property
    def sizes(self) -> Array:
        return np.bincount(self.of_document + 1, minlength=len(self.values) + 1)[1:]

    @property
    def names(self) -> list[str]:
        return [" / ".join(values) for values in self.values]

    def headings(self, taken: Collection[str]) -> list[str]:
        """The columns' names in an answer that has the `taken` ones of its own."""
        return [f"source_{name}" if name in taken else name for name in self.columns]


def columns_in(by: By, known: Collection[str]) -> list[str]:
    """A text names one column, or several with commas between them."""
    given = [by] if isinstance(by, str) or not np.iterable(by) else by
    names: list[str] = []
    for text in map(str, given):
        names += [text] if text in known else map(str.strip, text.split(","))
    if not names:
        raise InputError("by needs a column, or year, month, week or day.")
    return list(dict.fromkeys(names))


def groups_by(documents: Table, columns: Sequence[str], is_chosen: Array) -> Groups:
    """A group for each combination of values that a chosen document has, in order."""
    values: list[tuple[str, ...]] = [()]
    group_of = np.where(is_chosen, 0, -1)
    for column in columns:
        names, name_of = groups_of(documents, column)
        is_grouped = (group_of >= 0) & (name_of >= 0)
        pairs = (group_of * len(names) + name_of)[is_grouped]
        distinct, numbers = np.unique(pairs, return_inverse=True)
        values = [(*values[pair // len(names)], names[pair % len(names)]) for pair in distinct]
        group_of = np.full(len(group_of), -1)
        group_of[is_grouped] = numbers
    return Groups(list(columns), values, group_of)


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
