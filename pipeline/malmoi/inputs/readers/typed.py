"""Parquet files and DataFrames, whose columns have types."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from malmoi.errors import InputError
from malmoi.inputs.readers.rows import Rows, nested_rows, table_of

if TYPE_CHECKING:
    import pandas as pd


def read_parquet(data: bytes, name: str) -> Rows:
    try:
        table = pq.ParquetFile(pa.BufferReader(data)).read()
    except (OSError, pa.ArrowInvalid) as error:
        raise InputError(f"{name} is not a whole Parquet file: {error}") from None
    # Only pandas' metadata tells a period from a number, and holds an index of consecutive numbers.
    metadata = table.schema.pandas_metadata or {"columns": [], "index_columns": []}
    kinds = {column.get("field_name"): column["numpy_type"] for column in metadata["columns"]}
    names = []
    columns = []
    for column_name, column in zip(table.column_names, table.columns, strict=True):
        if not column_name.startswith("__index_level_"):
            kind = kinds.get(column_name) or ""
            names.append(column_name)
            columns.append(_periods(column, kind) if kind.startswith("period[") else column)
    for index in metadata["index_columns"]:
        if isinstance(index, dict) and index["name"] not in (None, *names):
            numbers = range(index["start"], index["stop"], index["step"])
            if len(numbers) == len(table):  # or else another program has changed the rows since
                names.append(str(index["name"]))
                columns.append(pa.array(numbers))
    return _rows(names, columns)


def read_frame(frame: "pd.DataFrame") -> Rows:
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)
    columns = [_column(series) for _, series in frame.items()]
    return _rows([str(name) for name in frame.columns], columns)


def _rows(names: Sequence[str], columns: Sequence[Any]) -> Rows:
    table = table_of(names, columns)
    nested = {}
    for name, column in zip(table.column_names, columns, strict=True):
        if isinstance(column, list):
            rows = nested_rows(column)
        else:
            rows = nested_rows(column.to_pylist()) if pa.types.is_nested(column.type) else []
        if rows:
            nested[name] = rows
    return Rows(table, range(1, len(table) + 1), nested=nested)


def _periods(ordinals: pa.ChunkedArray, kind: str) -> Any:
    import pandas as pd

    numbers = ordinals.cast(pa.int64()).fill_null(pd.NaT.value).to_numpy()
    periods = pd.arrays.PeriodArray(numbers, dtype=pd.api.types.pandas_dtype(kind))
    return _column(pd.Series(periods))


def _column(series: "pd.Series") -> Any:
    kind = series.cat.categories.dtype if series.dtype == "category" else series.dtype
    if not kind.name.startswith("period["):  # Arrow would give its number
        try:
            return pa.array(series, from_pandas=True)
        except (pa.ArrowException, UnicodeError, OverflowError):
            pass  # mixed types
    return [
        None if missing else value for value, missing in zip(series, series.isna(), strict=True)
    ]
