"""What the service counts. No label holds a query's text."""

import os
import time
from collections.abc import Iterator
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from malmoi.server.live import LiveBuild

_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.5, 2.5)


class Metrics:
    def __init__(self, live: LiveBuild) -> None:
        self._live = live
        self._registry = CollectorRegistry()
        self._seconds = Histogram(
            "malmoi_request_seconds",
            "Requests.",
            ["route", "status"],
            buckets=_BUCKETS,
            registry=self._registry,
        )
        self._queries = Counter(
            "malmoi_queries", "Rewritten queries.", ["outcome"], registry=self._registry
        )
        # Finding a label's series takes longer than counting in it.
        self._of_outcome = cache(self._queries.labels)
        self.seconds_of = cache(self._seconds.labels)
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
            # Show the counts of all workers together, in place of this one's.
            self._registry = CollectorRegistry()
            MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]
        self._registry.register(self)  # it calls `collect` for the gauges

    def count(self, outcome: str) -> None:
        self._of_outcome(outcome).inc()

    def exposition(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        build = self._live.build
        is_stale = self._live.refused is not None
        served = GaugeMetricFamily(
            "malmoi_build_documents", "The build being served.", labels=["build"]
        )
        served.add_metric([build.id], build.manifest.documents)
        yield served
        yield GaugeMetricFamily("malmoi_build_stale", "1 while a newer build is refused.", is_stale)


class Timing:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def note_status(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "path", "other")
                elapsed = time.perf_counter() - started
                self._metrics.seconds_of(route, message["status"]).observe(elapsed)
            await send(message)

        await self._app(scope, receive, note_status)
