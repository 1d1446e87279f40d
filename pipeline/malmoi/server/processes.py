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
from functools import partial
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
    host, spawn = service.host, multiprocessing.get_context("spawn")  # Kiwi hangs after a fork
    listener, *others = _listeners(host, port, workers)
    signal.signal(
        signal.SIGTERM, lambda number, frame: sys.exit(0)
    )  # uvicorn raises it again once it has stopped
    with listener, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as shared_counts:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = (
            shared_counts  # read when prometheus_client is imported
        )
        pipes = [spawn.Pipe() for _ in others]
        on_interrupt = signal.signal(
            signal.SIGINT, signal.SIG_IGN
        )  # inherited: Ctrl-C is this process's to handle
        for (_, theirs), other in zip(pipes, others, strict=True):
            spawn.Process(target=_help, args=(service, other, theirs), daemon=True).start()
            theirs.close()
            other.close()  # so that a worker's death sends its connections to the rest
        signal.signal(signal.SIGINT, on_interrupt)
        server = _server(service)
        try:
            for ours, _ in pipes:
                ours.recv()
        except EOFError:
            raise MalmoiError(
                "A worker could not start. If memory is short, pass --workers 1."
            ) from None
        announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        server.run([listener])


def _listeners(host: str, port: int, count: int) -> list[socket.socket]:
    """Linux deals connections out evenly to sockets that share a port. Elsewhere the workers race for them."""
    listen = partial(
        socket.create_server, family=socket.AF_INET6 if ":" in host else socket.AF_INET
    )
    try:
        with listen(
            (host, port)
        ) as alone:  # fails if anything else has the port, another malmoi too
            port = alone.getsockname()[1]
            listeners = [alone.dup() for _ in range(count if sys.platform != "linux" else 0)]
        listeners = listeners or [listen((host, port), reuse_port=True) for _ in range(count)]
    except OSError as error:
        raise MalmoiError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    for listener in listeners:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listeners


def _help(service: Service, listener: socket.socket, parent: Connection) -> None:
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
    for name in ["malmoi", "uvicorn.access"] if service.log_queries else ["malmoi"]:
        logging.getLogger(name).setLevel(logging.INFO)
    sys.setswitchinterval(
        0.0001
    )  # or else the thread that loads a new build keeps requests waiting
    threadpool_limits(
        1
    )  # between two small products, BLAS's idle threads would spin on the other workers' cores
    app = make_app(service.out, loopback_only=service.host in ("127.0.0.1", "localhost", "::1"))
    # Short pauses from now on: the young objects are few, and the old ones are rarely looked at.
    gc.set_threshold(2000, 5, 1000)
    return uvicorn.Server(
        uvicorn.Config(app, log_config=None, proxy_headers=False, access_log=service.log_queries)
    )
