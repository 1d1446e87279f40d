"""Sets up one worker process of the service."""

import gc
import logging
import multiprocessing
import os
import shutil
import signal
import sys
import threading
import time
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from malmoi.errors import MalmoiError
from malmoi.support.startup import collect_rarely

if TYPE_CHECKING:
    from fastapi import FastAPI

    from malmoi.server.live import LiveBuild

_SECONDS_BETWEEN_TRIES = 10


class Service(NamedTuple):
    out: Path
    host: str
    log_queries: bool


def start_worker(service: Service, scratch: Path) -> "FastAPI":
    # Ctrl-C is for the supervisor, which sends SIGTERM. A second one would end in a traceback here.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # uvicorn's handler would wait for the build to load.
    stop_gracefully = signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_stop_with_supervisor, args=[scratch], daemon=True).start()
    collect_rarely()
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(message)s")
    logging.getLogger("malmoi").setLevel(logging.INFO)
    if service.log_queries:
        logging.getLogger("uvicorn.access").setLevel(logging.INFO)

    from threadpoolctl import threadpool_limits

    from malmoi.server.app import make_app

    import_module(
        "malmoi.korean.analyzer"
    )  # a switch clears the caches made after this, but not Kiwi's
    gc.collect()
    gc.freeze()  # the libraries' objects stay for good, and would only lengthen each collection
    live = _live_build(service.out, scratch / "shelves")
    # Between two small products, BLAS's idle threads would spin on the other workers' cores.
    threadpool_limits(1)
    # Switch threads often, or the event loop waits long for its turn after every system call.
    sys.setswitchinterval(0.0001)
    # Short pauses from now on: the young objects are few, and the old ones are rarely looked at.
    gc.collect()
    gc.set_threshold(2000, 5, 1000)
    signal.signal(signal.SIGTERM, stop_gracefully)
    return make_app(live, loopback_only=service.host in ("127.0.0.1", "localhost", "::1"))


def _live_build(out: Path, shelves: Path) -> "LiveBuild":
    """A worker that replaces another may meet a damaged build. The others serve meanwhile."""
    from malmoi.server.live import LiveBuild

    try:
        return LiveBuild(out, shelves)
    except MalmoiError as error:
        logging.getLogger("malmoi").warning("A worker cannot start: %s", error)
        time.sleep(_SECONDS_BETWEEN_TRIES)  # the supervisor would start the next at once
        sys.exit(1)


def _stop_with_supervisor(scratch: Path) -> None:
    """If that is killed, it can neither stop its workers nor remove its files."""
    supervisor = multiprocessing.parent_process()
    if supervisor:
        supervisor.join()
        shutil.rmtree(scratch, ignore_errors=True)
        os.kill(os.getpid(), signal.SIGTERM)
