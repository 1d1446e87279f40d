"""Groups the documents by a kept column, or by a period of their date."""

import pyarrow as pa
import pyarrow.compute as pc

from malmoi.errors import InputError, hint
from malmoi.inputs.dates import dates_of
from malmoi.store.tables import Table
from malmoi.support.arrays import Array

PERIODS = {"year": "%Y", "month": "%Y-%m", "week": "%G-W%V", "day": "%Y-%m-%d"}


def columns_for(by: str) -> tuple[str, ...]:
    """The columns of `documents` that decide the groups."""
    return (by, "date") if by in PERIODS else (by,)


def groups_of(documents: Table, by: str) -> tuple[list[str], Array]:
    """The groups' names in order, and each document's group, or -1."""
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
    names = values.unique().drop_null().sort()
    groups = pc.index_in(values, value_set=names).fill_null(-1).to_numpy()
    return names.to_pylist(), groups
