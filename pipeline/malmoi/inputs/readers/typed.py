"""Parquet files and DataFrames, whose columns have types."""

from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from malmoi.errors import InputError
from malmoi.inputs.readers.rows import Rows, table_of

if TYPE_CHECKING:
    import pandas as pd


def read_parquet(data: bytes, name: str) -> Rows:
    try:
        table = pq.ParquetFile(pa.BufferReader(data)).read()
    except (OSError, pa.ArrowInvalid) as error:
        raise InputError(f"{name} is not a whole Parquet file: {error}") from None
    table = table.drop_columns(
        [column for column in table.column_names if column.startswith("__index_level_")]
    )
    return Rows(table_of(table.column_names, table.columns), range(1, len(table) + 1))


def read_frame(frame: "pd.DataFrame") -> Rows:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = [_column(series) for _, series in frame.items()]
    return Rows(table_of([str(name) for name in frame.columns], columns), range(1, len(frame) + 1))


def _column(series: "pd.Series") -> Any:
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, UnicodeError, OverflowError):  # mixed types
        return [
            None if missing else value for value, missing in zip(series, series.isna(), strict=True)
        ]
