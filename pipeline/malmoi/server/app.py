"""The routes. They parse, choose where the work runs, and call the library."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version
from importlib.resources import files
from typing import Annotated, Literal

from fastapi import FastAPI, Query, Request
from fastapi.responses import HTMLResponse, JSONResponse, Response
from fastapi.routing import APIRoute
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field

from malmoi.corpus.settings import LONGEST_QUERY
from malmoi.corpus.subsets import column_names, conditions
from malmoi.errors import InputError
from malmoi.korean.normalize import masked
from malmoi.server.limits import (
    LARGEST_BATCH,
    LONG_QUERY,
    MOST_CONDITIONS,
    Limits,
    check_batch,
    is_short,
)
from malmoi.server.live import LiveBuild
from malmoi.server.metrics import Metrics, Timing
from malmoi.server.refusals import HANDLERS
from malmoi.server.replies import public_query, public_rows
from malmoi.server.shortcut import Shortcut
from malmoi.server.turns import Lane

Text = Annotated[str, Query(max_length=LONGEST_QUERY)]
Several = Annotated[tuple[str, ...], Query(max_length=MOST_CONDITIONS)]
Top = Annotated[int, Query(ge=1, le=100)]
Method = Literal["bm25", "cosine", "likelihood", "meaning", "hybrid"]


class Batch(BaseModel):
    queries: list[Annotated[str, Field(max_length=LONGEST_QUERY)]] = Field(max_length=LARGEST_BATCH)


def make_app(live: LiveBuild, *, loopback_only: bool = True) -> FastAPI:
    metrics = Metrics(live)
    page = files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    # Each kind of work waits only for its own kind.
    batches, long_queries, others = Lane(), Lane(), Lane(at_once=6)

    async def answer[T](
        request: Request, q: str, work: Callable[[], T], is_scan: bool = False
    ) -> T:
        """A short query takes less time on the event loop than a thread would add."""
        if is_short(q) and not is_scan:
            return work()
        lane = long_queries if len(q) > LONG_QUERY else others
        with lane.admitted():
            return await lane.run(request, len(q), work)

    @asynccontextmanager
    async def following(app: FastAPI) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        threading.Thread(target=live.follow, args=[loop], daemon=True).start()
        yield
        live.stop()

    app = FastAPI(
        title="malmoi",
        version=version("malmoi"),
        lifespan=following,
        exception_handlers=HANDLERS,
        docs_url=None,  # the interactive documentation would load its scripts from another site
        redoc_url=None,
    )

    @app.get("/rewrite")
    async def rewrite(request: Request, q: Text, related: bool = True) -> Response:
        """Replace the words of a query that the collection does not hold."""
        rewritten = await live.rewrites.get(q, related, partial(answer, request, q))
        metrics.count(rewritten.outcome)
        return Response(rewritten.json, media_type="application/json")

    @app.post("/rewrite")
    async def rewrite_batch(request: Request, batch: Batch, related: bool = True) -> Response:
        """The same for many queries, all by one build."""
        check_batch(batch.queries)
        rewrites = live.rewrites
        results = []
        with batches.admitted():
            for query in batch.queries:
                run = partial(batches.run, request, len(query))
                if is_short(query):
                    run = partial(batches.run_on_loop, request)
                rewritten = await rewrites.get(query, related, run)
                metrics.count(rewritten.outcome)
                results.append(rewritten.json)
        return Response(b'{"results":[%b]}' % b",".join(results), media_type="application/json")

    @app.get("/search")
    async def search(
        request: Request,
        q: Text,
        k: Top = 10,
        method: Method = "bm25",
        exact: bool = False,
        where: Several = (),
        columns: Several = (),
    ) -> JSONResponse:
        """The best documents for the query, repaired unless `exact`. `where` is COL:VALUE."""
        served = live.rewrites
        chosen = conditions(where, ":")
        shown = list(dict.fromkeys(column_names(columns)))
        if method in ("meaning", "hybrid") and not served.build.has("embeddings"):
            raise InputError("This build stores no embeddings. Add [embeddings] to its recipe.")

        def work() -> JSONResponse:
            values = [value for name in chosen.keys() - {"id"} for value in chosen[name]]
            if any(masked(value) != value for value in values):
                raise InputError("where cannot choose documents by a private detail.")
            query = public_query(q)
            build = served.build
            found = build.search(query, k, method=method, where=chosen, columns=shown, exact=exact)
            rewritten = found.attrs["query"]
            reply = {"query": query, "rewritten": rewritten, "words": build.word_hits(rewritten)}
            return JSONResponse({**reply, "results": public_rows(found)})

        is_plain = method == "bm25" and k <= 20 and not (exact or where or columns)
        return await answer(request, q, work, is_scan=not is_plain)

    @app.get("/complete")
    async def complete(request: Request, q: Text, k: Top = 10) -> JSONResponse:
        """The queries that a half-typed one may become."""
        query = public_query(q)
        found = await answer(request, q, partial(live.build.complete, query, k), is_scan=k > 20)
        return JSONResponse({"query": query, "results": found.to_dict("records")})

    @app.get("/similar")
    async def similar(
        request: Request, q: Text, k: Top = 10, model: Literal["word2vec", "fasttext"] | None = None
    ) -> JSONResponse:
        """The terms whose vectors are nearest to a word's."""
        query = public_query(q)
        work = partial(live.build.vectors(model).similar, query, k)
        found = await answer(request, q, work, is_scan=True)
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

    (route,) = (
        each for each in app.routes if isinstance(each, APIRoute) and each.endpoint is rewrite
    )
    app.add_middleware(Shortcut, route=route)
    app.add_middleware(Limits, loopback_only=loopback_only)
    app.add_middleware(Timing, metrics=metrics)
    return app
