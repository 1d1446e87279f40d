"""Streams a stage's batches into Parquet files, and hashes their columns on the way."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from malmoi.store.digest import ColumnDigest
from malmoi.store.manifest import TableRecord
from malmoi.store.stage import Batches
from malmoi.support.files import checksum, flush


def table_path(folder: Path, table: str) -> Path:
    return folder / f"{table}.parquet"


def write_tables(batches: Batches, folder: Path) -> dict[str, TableRecord]:
    """Each batch becomes one row group. It is written while the stage computes the next."""
    writers: dict[str, _TableWriter] = {}
    with ExitStack() as files, ThreadPoolExecutor(2) as background:
        pending: list[Future[None]] = []
        for name, batch in batches:
            for task in pending:
                task.result()
            if name not in writers:
                writers[name] = _TableWriter(table_path(folder, name), batch.schema)
                files.callback(writers[name].close)
            writer = writers[name]
            pending = [
                background.submit(writer.write, batch),
                background.submit(writer.hash, batch),
            ]
        for task in pending:
            task.result()
    return {name: writer.record() for name, writer in writers.items()}


class _TableWriter:
    def __init__(self, path: Path, schema: pa.Schema) -> None:
        self._path = path
        self._rows = 0
        self._digests = {name: ColumnDigest() for name in schema.names}
        self._coded = [field.name for field in schema if pa.types.is_dictionary(field.type)]
        self._file = pq.ParquetWriter(
            path,
            schema,
            compression="zstd",
            use_dictionary=self._coded,
            dictionary_pagesize_limit=1 << 30,
            store_schema=not self._coded,  # so that other readers see plain strings
            write_statistics=False,
            write_page_checksum=True,
        )

    def write(self, batch: pa.Table) -> None:
        if len(batch):
            self._file.write_table(batch, row_group_size=len(batch))
            self._rows += len(batch)

    def hash(self, batch: pa.Table) -> None:
        for name, digest in self._digests.items():
            digest.update(batch[name])

    def close(self) -> None:
        self._file.close()

    def record(self) -> TableRecord:
        flush(self._path)
        return TableRecord(
            rows=self._rows,
            columns={name: digest.hexdigest() for name, digest in self._digests.items()},
            coded=self._coded,
            bytes=self._path.stat().st_size,
            sha256=checksum(self._path),
        )
