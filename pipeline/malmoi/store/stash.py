"""Keeps tables in a scratch folder, for a stage that goes through them several times."""

import uuid
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa


class Stash:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._paths: list[Path] = []
        self.sizes: list[int] = []  # each table's rows

    def append(self, table: pa.Table) -> None:
        self._paths.append(write_scratch(table.combine_chunks(), self._scratch))
        self.sizes.append(len(table))

    def __iter__(self) -> Iterator[pa.Table]:
        """Each is mapped, so only the columns that are used are read."""
        for path in self._paths:
            with pa.memory_map(str(path)) as file:
                yield pa.ipc.open_file(file).read_all()


def write_scratch(table: pa.Table, scratch: Path) -> Path:
    path = scratch / f"{uuid.uuid4().hex}.draft"
    with pa.OSFile(str(path), "wb") as file, pa.ipc.new_file(file, table.schema) as writer:
        writer.write_table(table)
    return path
