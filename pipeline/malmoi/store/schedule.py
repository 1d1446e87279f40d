"""Runs each stage once those that it reads from are done, and independent ones side by side."""

import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import Any

from malmoi.store.stage import Stage

# Two threads that import parts of one package at the same time can see it half made.
_SHARED_LIBRARIES = ("numba", "pandas", "scipy.sparse")
# Compiled code waits this long for its turn after every call, while another stage runs Python.
_SWITCH_SECONDS = 0.0002


class Schedule:
    def __init__(self, needs: Mapping[str, set[str]], seconds: Mapping[str, float]) -> None:
        """`needs` is in the order of the stages. `seconds` tells what they took last time."""
        self._waiting = dict(needs)
        self._done: set[str] = set()
        self._failed = threading.Event()
        self._seconds_to_the_end: dict[str, float] = {}
        for name in reversed(list(needs)):
            after = [self._seconds_to_the_end[later] for later in needs if name in needs[later]]
            self._seconds_to_the_end[name] = seconds.get(name, 0.0) + max(after, default=0.0)

    def run(self, work: Callable[[str, bool], None], at_once: int) -> None:
        """`work` gets a stage's name, and whether it is alone. The first failure stops the others."""
        running: dict[Future[None], str] = {}
        with ExitStack() as stack:
            threads = None
            while self._waiting or running:
                ready = [name for name, needs in self._waiting.items() if needs <= self._done]
                if not running and (at_once == 1 or len(ready) == 1):
                    del self._waiting[ready[0]]
                    work(ready[0], True)  # on this thread, Ctrl-C reaches it at once
                    self._done.add(ready[0])
                    continue
                threads = threads or stack.enter_context(self._threads(at_once))
                ready.sort(key=lambda name: -self._seconds_to_the_end[name])
                for name in ready[: at_once - len(running)]:
                    del self._waiting[name]
                    running[threads.submit(work, name, False)] = name
                for finished in wait(running, return_when=FIRST_COMPLETED).done:
                    finished.result()
                    self._done.add(running.pop(finished))

    def check(self) -> None:
        """A running stage calls this now and then."""
        if self._failed.is_set():
            raise InterruptedError("The run has ended.")

    @contextmanager
    def _threads(self, count: int) -> Iterator[ThreadPoolExecutor]:
        for library in _SHARED_LIBRARIES:
            import_module(library)
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        threads = ThreadPoolExecutor(count, thread_name_prefix="malmoi-stage")
        try:
            yield threads
        finally:
            self._failed.set()  # for those that are still running
            _wait_for(threads)
            sys.setswitchinterval(usual)


def _wait_for(threads: ThreadPoolExecutor) -> None:
    """Even after another Ctrl-C: the folder's lock must outlast whatever writes to it."""
    while True:
        with suppress(KeyboardInterrupt):
            return threads.shutdown()


def needs_of(stages: Sequence[Stage[Any]], settings: Mapping[str, Any]) -> dict[str, set[str]]:
    """For each stage, those whose tables it reads."""
    writer_of = {table: stage.name for stage in stages for table in stage.writes}
    return {
        stage.name: {writer_of[table] for table in stage.columns_read(settings[stage.name])}
        for stage in stages
    }
