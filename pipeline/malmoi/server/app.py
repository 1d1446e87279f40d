"""The routes. They parse, call the library, and keep private details out of the reply."""

import asyncio
import math
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import lru_cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal

import pandas as pd
from fastapi import FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field

from malmoi.corpus.settings import LONGEST_QUERY
from malmoi.corpus.subsets import column_names, conditions
from malmoi.errors import InputError, MalmoiError
from malmoi.korean.normalize import masked
from malmoi.server.limits import LARGEST_BATCH, Limits
from malmoi.server.live import LiveBuild
from malmoi.server.metrics import Metrics, Timing
from malmoi.show.build import Build

_LONGEST_EXCERPT = 500  # characters of a document in a reply
_MOST_CONDITIONS = 50
_CACHED_QUERIES = 20_000

Text = Annotated[str, Query(max_length=LONGEST_QUERY)]
Several = Annotated[tuple[str, ...], Query(max_length=_MOST_CONDITIONS)]
Top = Annotated[int, Query(ge=1, le=100)]


class Batch(BaseModel):
    queries: list[Annotated[str, Field(max_length=LONGEST_QUERY)]] = Field(max_length=LARGEST_BATCH)


def make_app(out: str | Path, *, loopback_only: bool = True) -> FastAPI:
    live = LiveBuild(out)
    metrics = Metrics(live)
    page = files(__package__).joinpath("page.html").read_text(encoding="utf-8")

    @lru_cache(maxsize=1)
    def cached_rewriter(build: Build) -> Any:
        """Search traffic repeats itself. The cache goes with its build."""

        @lru_cache(maxsize=_CACHED_QUERIES)
        def rewriter(query: str, suggest: bool) -> Any:
            return build.rewriter(masked(query), suggest=suggest)

        return rewriter

    def rewritten(build: Build, query: str, suggest: bool) -> Any:
        rewriter = cached_rewriter(build)
        result = rewriter(query, suggest)
        metrics.count(result)
        return result

    @asynccontextmanager
    async def following(app: FastAPI) -> AsyncIterator[None]:
        forget = cached_rewriter.cache_clear
        threading.Thread(target=live.follow, args=[forget], daemon=True).start()
        yield
        live.stop()

    # The interactive documentation would load its scripts from another site.
    app = FastAPI(
        title="malmoi", version=version("malmoi"), lifespan=following, docs_url=None, redoc_url=None
    )
    app.add_middleware(Limits, loopback_only=loopback_only)
    app.add_middleware(Timing, metrics=metrics)
    app.add_exception_handler(MalmoiError, _refuse)
    app.add_exception_handler(RequestValidationError, _refuse)

    # The work is short and holds the GIL, so it runs on the event loop.
    # A thread would only add delay.
    @app.get("/rewrite")
    async def rewrite(q: Text, related: bool = True) -> JSONResponse:
        """Replace the words of a query that the collection does not hold."""
        return JSONResponse(rewritten(live.build, q, related))

    @app.post("/rewrite")
    async def rewrite_batch(batch: Batch, related: bool = True) -> JSONResponse:
        """The same for many queries, all by one build."""
        build = live.build
        results = []
        for query in batch.queries:
            encodable = query.encode(errors="replace").decode()  # JSON allows lone surrogates
            results.append(rewritten(build, encodable, related))
            await asyncio.sleep(0)  # lets other requests in
        return JSONResponse({"results": results})

    @app.get("/search")
    async def search(
        q: Text,
        k: Top = 10,
        method: Literal["bm25", "cosine", "likelihood"] = "bm25",
        exact: bool = False,
        where: Several = (),
        columns: Several = (),
    ) -> JSONResponse:
        """The best documents for the query, repaired unless `exact`. `where` is COL:VALUE."""
        query = masked(q)
        chosen = conditions(where, ":")
        values = [value for name in chosen.keys() - {"id"} for value in chosen[name]]
        if any(masked(value) != value for value in values):
            raise InputError("where cannot choose documents by a private detail.")
        found = live.build.search(
            query, k, method=method, where=chosen, columns=column_names(columns), exact=exact
        )
        rows = [
            {name: value if name == "id" else _shown(value) for name, value in row.items()}
            for row in found.to_dict("records")
        ]
        rewritten = found.attrs["query"]
        words = live.build.word_hits(rewritten)
        return JSONResponse(
            {"query": query, "rewritten": rewritten, "words": words, "results": rows}
        )

    @app.get("/complete")
    async def complete(q: Text, k: Top = 10) -> JSONResponse:
        """The queries that a half-typed one may become."""
        query = masked(q)
        found = live.build.complete(query, k)
        return JSONResponse({"query": query, "results": found.to_dict("records")})

    @app.get("/similar")
    async def similar(
        q: Text, k: Top = 10, model: Literal["word2vec", "fasttext"] | None = None
    ) -> JSONResponse:
        """The terms whose vectors are nearest to a word's."""
        query = masked(q)
        found = live.build.vectors(model).similar(query, k)
        return JSONResponse({"query": query, "results": found.to_dict("records")})

    @app.get("/health")
    async def health() -> JSONResponse:
        """`stale` means that a newer build was refused; the log says why."""
        build = live.build
        status = "stale" if live.refused else "ok"
        return JSONResponse({"status": status, **build.summary, "created": build.manifest.created})

    @app.get("/metrics")
    async def prometheus() -> Response:
        return Response(metrics.exposition(), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def try_queries() -> HTMLResponse:
        return HTMLResponse(page)

    return app


def _shown(value: Any) -> Any:
    """As JSON can hold it, and without private details."""
    if pd.isna(value):
        return None
    if isinstance(value, pd.Timestamp):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    text = _excerpt(str(value))
    return value if isinstance(value, int) and text == str(value) else text


def _excerpt(text: str) -> str:
    # Masked before it is cut, so that half of a number is not left behind.
    shown = masked(text[: 4 * _LONGEST_EXCERPT])
    return shown if len(shown) <= _LONGEST_EXCERPT else shown[:_LONGEST_EXCERPT] + "…"


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):  # its own reply would echo the input
        problems = []
        for problem in error.errors()[:3]:
            field = ".".join(map(str, problem["loc"][1:]))  # the first part is "query" or "body"
            problems.append(f"{field}: {problem['msg']}")
        return JSONResponse({"error": "; ".join(problems)}, 422)
    if isinstance(error, InputError):
        return JSONResponse({"error": masked(str(error))}, 400)
    return JSONResponse({"error": "The build cannot be read. Run malmoi verify."}, 500)
