"""The interface between a stage and whatever runs it."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
from pydantic import ValidationError

from malmoi.errors import MalmoiError
from malmoi.settings import Settings
from malmoi.store.cache import Cache
from malmoi.store.digest import fingerprint
from malmoi.store.machine import Machine
from malmoi.store.spill import Spill
from malmoi.store.stash import Stash
from malmoi.store.tables import Columns, MemoryTable, Tables

# What a stage yields: a table's name and its next batch.
Batches = Iterator[tuple[str, pa.Table]]


class Skip(Exception):
    """Raised by a stage that has too little to learn from. The message says why."""


class StartAgain(Exception):
    """Raised by a stage after it has recorded something that changes the run. The message tells the user what."""


@dataclass
class Context:
    """What the runner lends a stage. None of it may change the stage's tables."""

    cache: Callable[[object], Cache]  # the cache for a key that can be written as JSON
    scratch: Path  # a folder that is removed when the stage ends
    machine: Machine = field(default_factory=Machine)
    progress: Callable[[float, float], None] = lambda done, total: None
    notes: list[str] = field(default_factory=list)  # sentences for the user, kept with the output
    counts: Counter[str] = field(default_factory=Counter)  # work done in this run
    # What this stage wrote for the live build, with the same method and settings. It may save work.
    earlier: Tables = field(default_factory=dict)

    @property
    def workers(self) -> int:
        return self.machine.workers

    def spill(self, parts: int) -> Spill:
        """It gets a small share of the memory: working on a group of its rows takes several times their size."""
        return Spill(self.scratch, self.machine.memory // 20, parts)

    def stash(self, tables: Iterable[pa.Table]) -> Stash:
        stash = Stash(self.scratch)
        for table in tables:
            stash.append(table)
        return stash

    def tracked[Item](
        self, items: Iterable[Item], total: int, size: Callable[[Item], int]
    ) -> Iterator[Item]:
        """Pass items through, and report progress by their sizes."""
        done = 0
        for item in items:
            yield item
            done += size(item)
            self.progress(done, total)


@dataclass(frozen=True, kw_only=True)
class Stage[S: Settings]:
    name: str
    version: int  # raise it whenever the same input would give other tables
    # Models cannot answer from an output of an earlier version. That is made again in memory, on first use.
    oldest_usable: int = 0
    settings: type[S]
    # What a setting was in effect, in the releases that did not have it.
    formerly: Mapping[str, Any] = field(default_factory=dict)
    reads: Mapping[str, tuple[str, ...]]  # table: columns
    writes: Mapping[str, pa.Schema]  # a batch may have further columns after the declared ones
    run: Callable[[Tables, S, Context], Batches]
    # The columns that a setting names.
    also_reads: Callable[[S], Mapping[str, tuple[str, ...]]] = lambda settings: {}
    # Where a build lacks it, it is made in memory when it is needed, and the gate does not miss it.
    is_made_on_demand: bool = False
    is_opt_in: bool = False  # a run leaves it out unless the recipe or --only names it
    reuses: bool = False  # it wants `Context.earlier`
    optional: tuple[str, ...] = ()  # tables that it does without if their stage was skipped
    libraries: tuple[str, ...] = ()  # the distributions whose version decides the result
    data_files: tuple[Path, ...] = ()  # malmoi's own files whose content decides the result
    # The checksums of inputs that are not tables.
    outside: Mapping[str, str] = field(default_factory=dict)

    def stored_settings(self, stored: Mapping[str, Any]) -> S:
        """The settings in a manifest, which another release may have written."""
        known = {key: value for key, value in stored.items() if key in self.settings.model_fields}
        try:
            return self.settings.model_validate({**self.formerly, **known})
        except ValidationError as invalid:
            location = invalid.errors()[0]["loc"]
            name = f"{self.name}.{location[0]}" if location else self.name
            raise MalmoiError(
                f"This malmoi cannot use the build's setting {name}. Build again."
            ) from None

    def columns_read(self, settings: S) -> dict[str, tuple[str, ...]]:
        read = dict(self.reads)
        for table, columns in self.also_reads(settings).items():
            read[table] = (*read.get(table, ()), *columns)
        return read

    def batches(self, tables: Tables, settings: S, context: Context) -> Batches:
        """Run on the declared columns, and give every declared table in its declared schema."""
        read = self.columns_read(settings)
        inputs = {
            name: Columns(tables[name], columns) for name, columns in read.items() if name in tables
        }
        unwritten = dict(self.writes)
        for name, batch in self.run(inputs, settings, context):
            declared = self.writes[name]
            further = [column for column in batch.schema if column.name not in declared.names]
            schema = pa.schema([*declared, *further])
            unwritten.pop(name, None)
            yield name, batch.select(schema.names).cast(schema)
        for name, schema in unwritten.items():
            yield name, schema.empty_table()

    def in_memory(
        self, tables: Mapping[str, pa.Table], settings: S | None = None
    ) -> dict[str, pa.Table]:
        """Run without a store, on Arrow tables."""
        inputs = {name: MemoryTable(table) for name, table in tables.items()}
        written = self.without_store(inputs, settings or self.settings())
        return {name: table.read() for name, table in written.items()}

    def without_store(self, tables: Tables, settings: S) -> Tables:
        """The same for tables of any kind."""
        written: dict[str, list[pa.Table]] = {name: [] for name in self.writes}
        with tempfile.TemporaryDirectory() as path:
            scratch = Path(path)

            def open_cache(key: object) -> Cache:
                return Cache(scratch / fingerprint(key), drafts=scratch)

            context = Context(open_cache, scratch)
            for name, batch in self.batches(tables, settings, context):
                written[name].append(batch)
        return {name: MemoryTable(*batches) for name, batches in written.items()}
