"""What a run may use: cores, memory, and perhaps a cluster."""

import ctypes
import gc
import os
import sys
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from malmoi.errors import InputError, MalmoiError

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 60


def all_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def half_the_memory() -> int:
    """Of the machine, or of the container if that has less."""
    import psutil

    limits = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return int(min(limits) // 2)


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


@contextmanager
def on_cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """An executor, and how many tasks it can run at once."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--cluster needs Dask. Install malmoi with its extra: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MalmoiError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise MalmoiError(
                f"The scheduler at {address} has no workers. Start one: dask worker {address}"
            ) from None
        executor = client.get_executor(pure=False)
        slots = sum(client.nthreads().values())
        yield executor, slots
