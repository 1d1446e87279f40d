"""Parquet files and DataFrames, whose columns have types."""

from collections.abc import Iterator, Sequence
from typing import IO, TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from malmoi.errors import InputError
from malmoi.inputs.readers.rows import Rows, nested_rows, rows_in_a_batch, table_of

if TYPE_CHECKING:
    import pandas as pd

_BUFFER_BYTES = 65_536  # for each column
_USUAL_ROW = 100  # characters


def read_parquet(file: IO[bytes], name: str) -> Iterator[Rows]:
    """`file` must be able to seek."""
    try:
        # With a buffer it reads page by page, and not a whole row group at once.
        parquet = pq.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        total = parquet.metadata.num_rows
        pandas = parquet.schema_arrow.pandas_metadata or {"columns": [], "index_columns": []}
        batches = parquet.iter_batches(_parquet_batch(parquet.metadata), use_threads=False)
        start = 0
        for batch in batches if total else [parquet.schema_arrow.empty_table()]:
            rows = range(start, start + len(batch))
            yield _rows(*_parquet_columns(pa.table(batch), pandas, rows, total), rows)
            start = rows.stop
    except (OSError, pa.ArrowInvalid) as error:
        raise InputError(f"{name} is not a whole Parquet file: {error}") from None


def read_frame(frame: "pd.DataFrame") -> Iterator[Rows]:
    import pandas as pd

    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)
    names = [str(name) for name in frame.columns]
    # Strings are converted slice by slice. Other values get the one type that suits their whole column.
    columns = [
        series if pd.api.types.infer_dtype(series) == "string" else _column(series)
        for _, series in frame.items()
    ]
    size = rows_in_a_batch(_USUAL_ROW)
    for start in range(0, len(frame) or 1, size):
        rows = range(len(frame))[start : start + size]
        slices = [
            _column(column.iloc[start : rows.stop])
            if isinstance(column, pd.Series)
            else column[start : rows.stop]
            for column in columns
        ]
        yield _rows(names, slices, rows)


def _parquet_batch(metadata: pq.FileMetaData) -> int:
    """How many rows to read at a time, by the row group with the longest rows."""
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    sizes = [group.total_byte_size / group.num_rows for group in groups if group.num_rows]
    return rows_in_a_batch(max([_USUAL_ROW, *sizes]))


def _parquet_columns(
    table: pa.Table, pandas: dict[str, Any], rows: range, total: int
) -> tuple[list[str], list[Any]]:
    """Only pandas' metadata tells a period from a number, and holds an index of consecutive numbers."""
    kinds = {column.get("field_name"): column["numpy_type"] for column in pandas["columns"]}
    names = []
    columns = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if not name.startswith("__index_level_"):
            kind = kinds.get(name) or ""
            names.append(name)
            columns.append(_periods(column, kind) if kind.startswith("period[") else column)
    for index in pandas["index_columns"]:
        if isinstance(index, dict) and index["name"] not in (None, *names):
            numbers = range(index["start"], index["stop"], index["step"])
            if len(numbers) == total:  # or else another program has changed the rows since
                names.append(str(index["name"]))
                columns.append(pa.array(numbers[rows.start : rows.stop]))
    return names, columns


def _rows(names: Sequence[str], columns: Sequence[Any], positions: range) -> Rows:
    table = table_of(names, columns)
    nested = {}
    for name, column in zip(table.column_names, columns, strict=True):
        if isinstance(column, list):
            rows = nested_rows(column)
        else:
            rows = nested_rows(column.to_pylist()) if pa.types.is_nested(column.type) else []
        if rows:
            nested[name] = rows
    return Rows(table, range(positions.start + 1, positions.stop + 1), nested=nested)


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
