"""The serve command."""

from importlib.util import find_spec
from typing import Annotated

import typer

from malmoi.cli.options import Json, Out
from malmoi.cli.output import print_json
from malmoi.errors import InputError


def serve(
    out: Out,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    host: Annotated[
        str, typer.Option(help="The address to listen on. There is no authentication.")
    ] = "127.0.0.1",
    log_queries: Annotated[
        bool, typer.Option("--log-queries", help="Log each request, with its query text.")
    ] = False,
    workers: Annotated[
        int, typer.Option(min=1, max=256, help="Processes. Each uses one core.")
    ] = 2,
    as_json: Json = False,
) -> None:
    """Answer rewrite, search and similar requests over HTTP, following the live build."""
    for package in ("cachetools", "fastapi", "prometheus_client", "uvicorn"):
        if not find_spec(package):
            raise InputError(
                f'serve needs {package}. Install malmoi with its extra: pip install ".[serve]"'
            )
    from malmoi.server import processes, worker

    def announce(url: str) -> None:
        if as_json:
            print_json({"url": url})
        else:
            print(f"Serving {out} at {url}", flush=True)

    service = worker.Service(out, host, log_queries)
    processes.serve(service, port, workers, announce)
