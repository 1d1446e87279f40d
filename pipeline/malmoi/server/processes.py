"""Runs the service in one or more processes on one port."""

import gc
import logging
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import uvicorn
from threadpoolctl import threadpool_limits

from malmoi.errors import MalmoiError
from malmoi.support.startup import collect_rarely


class Service(NamedTuple):
    out: Path
    host: str
    log_queries: bool


def serve(service: Service, port: int, workers: int, announce: Callable[[str], None]) -> None:
    """This process is one of the workers. `announce` gets the URL once all are ready."""
    listener, *others = _listeners(service.host, port, workers)
    # uvicorn raises SIGTERM again once it has stopped.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(0))
    with listener, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as shared_counts:
        # prometheus_client reads this when it is imported.
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = shared_counts
        pipes = _start_workers(service, others)
        server = _server(service)
        _wait_until_ready(pipes)
        announce(_url(service.host, listener))
        server.run([listener])


def _start_workers(service: Service, listeners: list[socket.socket]) -> list[Connection]:
    """A process for each listener. Gives a pipe to each, which stops it when it is closed."""
    spawn = multiprocessing.get_context("spawn")  # Kiwi hangs after a fork
    # The workers inherit this: Ctrl-C is this process's to handle.
    on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
    pipes = []
    for listener in listeners:
        ours, theirs = spawn.Pipe()
        spawn.Process(target=_run_worker, args=(service, listener, theirs), daemon=True).start()
        theirs.close()
        listener.close()  # so that a worker's death sends its connections to the rest
        pipes.append(ours)
    signal.signal(signal.SIGINT, on_interrupt)
    return pipes


def _wait_until_ready(pipes: list[Connection]) -> None:
    try:
        for pipe in pipes:
            pipe.recv()
    except EOFError:
        raise MalmoiError(
            "A worker could not start. If memory is short, pass --workers 1."
        ) from None


def _url(host: str, listener: socket.socket) -> str:
    port = listener.getsockname()[1]
    if ":" in host:  # IPv6
        return f"http://[{host}]:{port}"
    return f"http://{host}:{port}"


def _listeners(host: str, port: int, count: int) -> list[socket.socket]:
    """Linux deals connections out evenly to sockets that share a port.

    Elsewhere the workers share one socket, and race for them.
    """
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        # Without reuse_port this fails if anything else has the port, another malmoi too.
        with socket.create_server((host, port), family=family) as exclusive:
            port = exclusive.getsockname()[1]
            if sys.platform != "linux":
                listeners = [exclusive.dup() for _ in range(count)]
        if sys.platform == "linux":
            listeners = [
                socket.create_server((host, port), family=family, reuse_port=True)
                for _ in range(count)
            ]
    except OSError as error:
        raise MalmoiError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    for listener in listeners:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listeners


def _run_worker(service: Service, listener: socket.socket, parent: Connection) -> None:
    def stop_with_parent() -> None:
        parent.poll(None)  # nothing is ever sent, so this returns when the pipe closes
        server.should_exit = True

    collect_rarely()
    with suppress(MalmoiError, KeyboardInterrupt):  # the parent meets the same, and says so
        server = _server(service)
        parent.send("ready")
        threading.Thread(target=stop_with_parent, daemon=True).start()
        server.run([listener])


def _server(service: Service) -> uvicorn.Server:
    from malmoi.server.app import make_app

    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(message)s")
    logging.getLogger("malmoi").setLevel(logging.INFO)
    if service.log_queries:
        logging.getLogger("uvicorn.access").setLevel(logging.INFO)
    # Switch threads often, or the one that loads a new build keeps requests waiting.
    sys.setswitchinterval(0.0001)
    # Between two small products, BLAS's idle threads would spin on the other workers' cores.
    threadpool_limits(1)

    is_loopback = service.host in ("127.0.0.1", "localhost", "::1")
    app = make_app(service.out, loopback_only=is_loopback)
    # Short pauses from now on: the young objects are few, and the old ones are rarely looked at.
    gc.set_threshold(2000, 5, 1000)
    config = uvicorn.Config(
        app, log_config=None, proxy_headers=False, access_log=service.log_queries
    )
    return uvicorn.Server(config)
