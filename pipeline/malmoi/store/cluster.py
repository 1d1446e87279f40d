"""Hands work to a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import partial

from malmoi.errors import InputError, MalmoiError
from malmoi.support.optional import installed_version

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 60


def with_same_versions[Item, Result](
    function: Callable[[Item], Result], libraries: Iterable[str]
) -> Callable[[Item], Result]:
    """A worker with other versions would give other tables under the same fingerprint."""
    return partial(
        _checked, {name: installed_version(name) for name in ("malmoi", *libraries)}, function
    )


def _checked[Item, Result](
    expected: dict[str, str], function: Callable[[Item], Result], item: Item
) -> Result:
    for name, wanted in expected.items():
        if installed_version(name) != wanted:
            raise MalmoiError(
                f"A Dask worker has {name} {installed_version(name)}. Install {wanted} there."
            )
    return function(item)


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
