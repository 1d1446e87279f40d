"""What a run may use: cores, memory, and perhaps a cluster."""

import ctypes
import gc
import math
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import pyarrow as pa

from malmoi.store.cgroups import cpu_limit, memory_limit
from malmoi.store.cluster import on_cluster, with_same_versions

_MEMORY_PER_STAGE = 2_000_000_000
_MEMORY_PER_ITEM = 500_000_000  # of the budget; working on a shard takes up to a third of that
_MEMORY_PER_WAITING_ITEM = 100_000_000  # while a cluster works on it


def all_cores() -> int:
    """That this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return math.ceil(min(len(os.sched_getaffinity(0)), cpu_limit()))
    return os.cpu_count() or 1


def half_the_memory() -> int:
    """Of what this process may use."""
    import psutil

    return int(min(psutil.virtual_memory().total, memory_limit()) // 2)


def give_back_memory() -> None:
    """Allocators keep what a stage has freed, each for itself. The next stage's peak would come on top of that."""
    gc.collect()
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux":
        malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)  # only glibc has it
        if malloc_trim:
            malloc_trim(0)


@dataclass(frozen=True)
class Machine:
    workers: int = field(default_factory=all_cores)
    memory: int = field(default_factory=half_the_memory)  # bytes
    cluster: str | None = None  # a Dask scheduler's address
    libraries: tuple[str, ...] = ()  # of which its workers must have this machine's versions

    @property
    def stages_at_once(self) -> int:
        return max(1, min(self.workers, self.memory // _MEMORY_PER_STAGE))

    def is_short_of_memory(self) -> bool:
        import psutil

        return bool(psutil.Process().memory_info().rss > self.memory / 4)

    def shared(self) -> "Machine":
        """What each of them gets. The cores are not divided, so that the last one left can use them all."""
        return replace(self, memory=self.memory // self.stages_at_once)

    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """In order, on this machine's threads or on the cluster's. Only a few items are under way at once.

        For a cluster, the function must be one of a module or a `partial` of one, and touch no file.
        """
        if self.workers == 1 and not self.cluster:
            yield from map(function, items)
            return
        if self.cluster:
            function = with_same_versions(function, self.libraries)
        with on_cluster(self.cluster) if self.cluster else self._on_threads() as (executor, slots):
            ahead = min(slots, self.memory // _MEMORY_PER_WAITING_ITEM) + 1
            yield from in_order(executor, function, items, ahead)

    @contextmanager
    def _on_threads(self) -> Iterator[tuple[Executor, int]]:
        threads = max(1, min(self.workers, self.memory // _MEMORY_PER_ITEM))
        with ThreadPoolExecutor(threads) as executor:
            yield executor, threads


def in_order[Item, Result](
    executor: Executor, function: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    """`Executor.map` would take in all the items at once."""
    queued: deque[Future[Result]] = deque()
    for item in items:
        queued.append(executor.submit(function, item))
        if len(queued) >= ahead:
            yield queued.popleft().result()
    while queued:
        yield queued.popleft().result()
