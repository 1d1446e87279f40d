"""Keeps long work off the event loop, and lets the loop go first."""

import asyncio
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from starlette.exceptions import HTTPException
from starlette.requests import Request

from malmoi.server.limits import LONG_QUERY

MOST_WAITING = 32  # requests in one lane
_SLICE = 0.002  # seconds that another thread runs before the loop has its turn
_FIRST_SLICE = 0.02  # in which an ordinary request is done
_PATIENCE = 0.1


@contextmanager
def giving_way(loop: asyncio.AbstractEventLoop) -> Iterator[None]:
    """This thread pauses every few milliseconds, until the loop has answered what is waiting.

    Threads would share the interpreter evenly, and a busy loop with half of it falls behind.
    """
    seconds = _SLICE
    due = time.perf_counter() + _FIRST_SLICE

    def take_turns(*call: object) -> None:
        nonlocal seconds, due
        if time.perf_counter() > due:
            # A loop that does not come round may be waiting for this thread, as during an import.
            seconds = _SLICE if wait_for(loop) else 4 * seconds
            due = time.perf_counter() + seconds

    sys.setprofile(take_turns)
    try:
        yield
    finally:
        sys.setprofile(None)


def wait_for(loop: asyncio.AbstractEventLoop) -> bool:
    """False if the loop stands still."""
    has_passed = threading.Event()
    with suppress(RuntimeError):  # the loop has closed
        # Two rounds later, it has run the requests that it read along with this call.
        loop.call_soon_threadsafe(loop.call_soon, loop.call_soon, has_passed.set)
    used = time.process_time()
    while not has_passed.wait(_PATIENCE):
        before, used = used, time.process_time()
        if used - before < _PATIENCE / 10:  # a busy loop would have used more
            return False
    return True


async def _check_is_there(request: Request) -> None:
    """Nothing is done for a client that has left."""
    if await request.is_disconnected():
        raise HTTPException(499, "The client has left.")


class Lane:
    """Requests that take turns, with so many pieces of work at a time."""

    def __init__(self, at_once: int = 1) -> None:
        self._threads = ThreadPoolExecutor(at_once)
        self._turn = asyncio.Semaphore(at_once)
        self._waiting = 0

    async def run[T](self, request: Request, characters: int, work: Callable[[], T]) -> T:
        async with self._turn:
            await _check_is_there(request)
            loop = asyncio.get_running_loop()
            # Giving way slows every thread a little, which is not worth it for one sentence.
            is_much = characters > LONG_QUERY or self._waiting > 1
            paced = giving_way(loop)(work) if is_much else work
            return await loop.run_in_executor(self._threads, paced)

    async def run_on_loop[T](self, request: Request, work: Callable[[], T]) -> T:
        async with self._turn:
            await asyncio.sleep(0)  # lets other requests in
            await _check_is_there(request)
            return work()

    @contextmanager
    def admitted(self) -> Iterator[None]:
        if self._waiting >= MOST_WAITING:
            message = "Too many long requests are waiting. Try again in a moment."
            raise HTTPException(503, message, {"Retry-After": "1"})
        self._waiting += 1
        try:
            yield
        finally:
            self._waiting -= 1
