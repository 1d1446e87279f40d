"""Remembers the texts on which Kiwi's native code dies, so that the documents stage can reject them."""

from collections.abc import Callable
from importlib.metadata import version

import pyarrow as pa

from malmoi.store.cache import Cache
from malmoi.support.arrays import hashes_of


def _cache(open_cache: Callable[[object], Cache]) -> Cache:
    # Not the key of 0.1.0, which also blamed texts whose cached analysis it could not find.
    return open_cache(["died twice", version("kiwipiepy")])


def remember_crashes(open_cache: Callable[[object], Cache], texts: pa.ChunkedArray) -> None:
    _cache(open_cache).add(pa.table({"hash": hashes_of(texts)}))


def known_crashes(open_cache: Callable[[object], Cache]) -> list[int]:
    """The hashes of the texts as given."""
    hashes: set[int] = set()
    for batch in _cache(open_cache).batches():
        hashes.update(batch["hash"].to_pylist())
    return sorted(hashes)
