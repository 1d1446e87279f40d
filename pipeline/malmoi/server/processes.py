"""Runs the service under uvicorn's supervisor, which replaces a worker that dies."""

import os
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import uvicorn
from uvicorn.supervisors import Multiprocess

from malmoi.errors import MalmoiError
from malmoi.server.prepare import prepared
from malmoi.server.worker import Service, start_worker
from malmoi.store.folder import Folder

_SECONDS_TO_FINISH = 2  # for the requests that are under way at SIGTERM
_SECONDS_TO_ANSWER = 60  # before a worker is taken for hung; loading Kiwi holds it for a while


def serve(service: Service, port: int, workers: int, announce: Callable[[str], None]) -> None:
    """`announce` gets the URL once all workers are ready."""
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(0))
    build = Folder(service.out).manifest(None).build
    with (
        _listener(service.host, port) as listener,
        tempfile.TemporaryDirectory(prefix="malmoi-serve-", ignore_cleanup_errors=True) as scratch,
    ):
        # prometheus_client reads this when it is imported.
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = scratch
        prepared(service.out, build, Path(scratch, "shelves"), threading.Event())
        config = uvicorn.Config(
            partial(start_worker, service, Path(scratch)),
            factory=True,
            workers=workers,
            log_config=None,
            proxy_headers=False,
            access_log=service.log_queries,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
            timeout_worker_healthcheck=_SECONDS_TO_ANSWER,
        )
        _Supervisor(config, listener, lambda: announce(_url(service.host, listener))).run()


class _Supervisor(Multiprocess):
    """Tells when the workers are ready, and gives up if one dies before that."""

    def __init__(
        self, config: uvicorn.Config, listener: socket.socket, announce: Callable[[], None]
    ) -> None:
        hangup = getattr(signal, "SIGHUP", None)
        self._outlives_terminal = hangup is not None and signal.getsignal(hangup) == signal.SIG_IGN
        own: Any = _OwnListener(listener.family, listener.getsockname())
        super().__init__(config, [own if sys.platform == "linux" else listener])
        self._announce = announce
        self._is_ready = False

    def handle_hup(self) -> None:
        """uvicorn would restart the workers. Like any command, this ends with its terminal, unless under nohup."""
        if not self._outlives_terminal:
            self.should_exit.set()

    def keep_subprocess_alive(self) -> None:
        if self._is_ready:
            super().keep_subprocess_alive()
        elif any(process.exitcode is not None for process in self.processes):
            if not self.should_exit.is_set():
                self.terminate_all()
                raise MalmoiError("A worker could not start. If memory is short, pass --workers 1.")
        elif all(process.is_ready(0.5) for process in self.processes):
            self._is_ready = True
            self._announce()


class _OwnListener(NamedTuple):
    """In a worker, this arrives as a socket of its own.

    Linux deals connections out evenly to such sockets. From a shared one, the worker that wakes
    first takes nearly a client's whole pool.
    """

    family: int
    address: Any

    def __reduce__(self) -> tuple[Any, ...]:
        return _sharing_port, (self.family, self.address)


def _sharing_port(family: int, address: Any) -> socket.socket:
    """Bound, but not yet listening, so that no connection waits for a worker that is loading."""
    bound = socket.socket(family)
    bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
    bound.bind(address)
    return bound


def _listener(host: str, port: int) -> socket.socket:
    """It fails if anything else has the port, another malmoi too."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        exclusive = socket.create_server((host, port), family=family)
    except OSError as error:
        raise MalmoiError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    if sys.platform != "linux":
        return exclusive
    address = exclusive.getsockname()
    exclusive.close()
    holder = _sharing_port(family, address)
    holder.setsockopt(
        socket.SOL_SOCKET, socket.SO_REUSEADDR, 0
    )  # keeps others off while no worker listens
    return holder


def _url(host: str, listener: socket.socket) -> str:
    port = listener.getsockname()[1]
    if ":" in host:  # IPv6
        return f"http://[{host}]:{port}"
    return f"http://{host}:{port}"
