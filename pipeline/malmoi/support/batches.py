"""Items in batches."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice


def in_batches[T](items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def batches_by_size[T](
    items: Iterable[T], size: Callable[[T], int], target: int
) -> Iterator[list[T]]:
    """Each ends with the item that brings it to the target."""
    batch = []
    total = 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= target:
            yield batch
            batch = []
            total = 0
    if batch:
        yield batch
