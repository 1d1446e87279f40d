"""Plain threads for the compiled code. numba's own pool is capped at import, and not
safe to call from two threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any


class Threads(ThreadPoolExecutor):
    def __init__(self, count: int) -> None:
        super().__init__(max(1, count - 1), thread_name_prefix="malmoi-vectors")
        self.count = count

    def each[T](self, function: Callable[[Any], T], shares: Sequence[Any]) -> list[T]:
        """Run on up to `count` shares at once.

        The caller takes the first, which saves waking a thread.
        """
        others = [self.submit(function, share) for share in shares[1:]]
        first = function(shares[0])
        return [first, *(other.result() for other in others)]
