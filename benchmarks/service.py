"""The service on the shop's real queries, with the client on the same machine.

No query repeats, so the service's cache never helps. Requests leave on a fixed schedule, and a
delay counts from the moment at which the request was due.

python benchmarks/service.py [RATE]...      the rates for the steady runs
"""

import asyncio
import json
import random
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count, islice
from urllib.parse import quote

import numpy as np
import pandas as pd
import psutil
import uvloop

import malmoi
from common import DATA, WORK, shared_memory

OUT = WORK / "shop"
CONNECTIONS = 32
STEADY_SECONDS = 6
SWITCH_RATE, SWITCH_SECONDS = 1000, 62
SYLLABLES = "가고구기나다더도라로리마무바보사서소수아어오이자조지하해호"


def with_two_builds():
    if not OUT.exists() or len(malmoi.history(OUT)) < 2:
        products = pd.read_parquet(DATA / "shop.parquet")
        for rows in (products[100:], products):
            malmoi.build(rows, out=OUT, id="id", text=["brand", "title"]).close()


def real_queries():
    """The traffic in a random order, and then the rarer queries."""
    log = pd.read_parquet(DATA / "shop_queries.parquet").drop_duplicates("query")
    log = log.sample(frac=1, random_state=0)
    return iter(log.sort_values("searches", key=lambda n: n < 300, kind="stable")["query"])


def get(route, query):
    return f"GET {route}?q={quote(query)} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()


def post(queries):
    body = json.dumps({"queries": queries}, ensure_ascii=False).encode()
    head = f"POST /rewrite HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
    return f"{head}Content-Type: application/json\r\n\r\n".encode() + body


def garbage(characters):
    """Two-syllable words that are mostly unknown, which is the costliest text."""
    words = ("".join(random.choices(SYLLABLES, k=2)) for _ in range(characters // 3 + 1))
    return " ".join(words)[:characters]


async def ask(connection, request):
    reader, writer = connection
    writer.write(request)
    head = await reader.readuntil(b"\r\n\r\n")
    body = await reader.readexactly(int(head.split(b"content-length: ")[1].split(b"\r")[0]))
    return int(head[9:12]), body


async def load(name, port, queries, rate, seconds):
    async def client():
        connection = await asyncio.open_connection("127.0.0.1", port)
        for due, request in schedule:
            await asyncio.sleep(due - time.perf_counter())
            status, _ = await ask(connection, request)
            delays.append(time.perf_counter() - due if status == 200 else np.nan)
        connection[1].close()

    requests = [get("/rewrite", query) for query in islice(queries, rate * seconds)]
    started = time.perf_counter() + 0.2
    schedule = zip(count(started, 1 / rate), requests)
    delays = []
    await asyncio.gather(*(client() for _ in range(CONNECTIONS)))
    reached = len(requests) / (time.perf_counter() - started)
    median, tail, worst = 1000 * np.nanpercentile(delays, [50, 99, 100])
    print(
        f"{name}: {reached:,.0f} a second, median {median:.1f} ms, 99th percentile {tail:.1f}, "
        f"worst {worst:.0f}, {np.isnan(delays).sum()} lost",
        flush=True,
    )


async def across_a_switch(port, queries):
    async def watch():
        started = time.perf_counter()
        connections = [await asyncio.open_connection("127.0.0.1", port) for _ in range(8)]
        for connection in connections:
            while json.loads((await ask(connection, get("/health", "")))[1])["build"] == live:
                await asyncio.gather(
                    asyncio.sleep(0.5), *(ask(c, get("/", "")) for c in connections)
                )
        print(f"  the new build serves after {time.perf_counter() - started:.0f} s")

    live = malmoi.load(OUT).id
    malmoi.rollback(OUT)
    await asyncio.gather(
        watch(), load("across a switch", port, queries, SWITCH_RATE, SWITCH_SECONDS)
    )


async def under_the_costliest(service, port, queries):
    """It ends with SIGTERM, while those requests are still under way."""

    async def hog(make_request):
        with suppress(OSError, asyncio.IncompleteReadError):
            connection = await asyncio.open_connection("127.0.0.1", port)
            while True:
                await ask(connection, make_request())

    kinds = [
        lambda: post([garbage(1000) for _ in range(30)]),
        lambda: post([garbage(11) for _ in range(1000)]),
        lambda: get("/rewrite", garbage(1000)),
        lambda: get("/search", garbage(1000)),
        lambda: get("/complete", garbage(1000)),
        lambda: get("/rewrite", garbage(80)),
        lambda: get("/rewrite", garbage(11)),
    ]
    hogs = [asyncio.create_task(hog(kind)) for kind in kinds * 3]
    for _ in range(2):
        await load("beside the costliest requests", port, queries, 100, 10)
        print(f"  {shared_memory(service):,.0f} MB")
    started = time.perf_counter()
    service.terminate()
    await asyncio.to_thread(service.wait)
    print(f"SIGTERM ends it in {time.perf_counter() - started:.1f} s")
    await asyncio.gather(*hogs)


async def measure(service, port, rates):
    queries = real_queries()
    await load("the first seconds", port, queries, 1000, 3)
    for rate in rates:
        await load(f"steady at {rate:,}", port, queries, rate, STEADY_SECONDS)
    print(f"  {shared_memory(service):,.0f} MB")
    if "--steady" not in sys.argv:
        await across_a_switch(port, queries)
        print(f"  {shared_memory(service):,.0f} MB")
        await under_the_costliest(service, port, queries)


def main():
    with_two_builds()
    rates = [int(rate) for rate in sys.argv[1:] if rate.isdigit()] or [1500]
    command = [sys.executable, "-m", "malmoi", "serve", OUT, "--port", "0", "--json"]
    live = malmoi.load(OUT).id
    started = time.perf_counter()
    with psutil.Popen(command, stdout=subprocess.PIPE) as service:
        try:
            port = int(json.loads(service.stdout.readline())["url"].rpartition(":")[2])
            print(f"It starts in {time.perf_counter() - started:.0f} s")
            uvloop.run(measure(service, port, rates))
        finally:
            with suppress(psutil.NoSuchProcess):
                service.terminate()
            if malmoi.load(OUT).id != live:
                malmoi.rollback(OUT, live)


if __name__ == "__main__":
    main()
