"""1,000 rewrites a second against a real service on this machine, and then the same across a switch of builds.

One query in five has an unknown word, and no query repeats, so the service's cache never helps. Requests leave on a
fixed schedule, and a delay counts from the moment at which the request was due.

python benchmarks/service.py OUT [RATE]      OUT must keep two builds
"""

import asyncio
import json
import random
import subprocess
import sys
import time
from urllib.parse import quote

import numpy as np

import malmoi
from fit_rewrite import slip

OUT, RATE, SECONDS, CONNECTIONS = (
    sys.argv[1],
    int(sys.argv[2]) if len(sys.argv) > 2 else 1000,
    12,
    32,
)


def queries(size):
    """Two or three neighbouring nouns of a document."""
    build, choose, found = malmoi.load(OUT), random.Random(0), {}
    nouns = set(build.table("vocabulary").query("pos in ('NNG', 'NNP') and count >= 5")["term"])
    terms = [
        t
        for t in next(build.stored("terms").shards())["term"].to_pylist()
        if t in nouns and len(t) > 1 and t >= "가"
    ]
    while len(found) < size:
        at = choose.randrange(len(terms) - 3)
        words = terms[at : at + choose.choice([2, 2, 3])]
        found[" ".join([*words[:-1], slip(words[-1])] if len(found) % 5 == 0 else words)] = None
    return list(found)


async def connection(port, schedule, delays):
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    for due, query in schedule:
        await asyncio.sleep(due - time.perf_counter())
        writer.write(f"GET /rewrite?q={quote(query)} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(head.split(b"content-length: ")[1].split(b"\r")[0]))
        delays.append(time.perf_counter() - due if head.startswith(b"HTTP/1.1 200") else np.nan)
    writer.close()


async def load(name, port, batch):
    started, delays = time.perf_counter() + 0.2, []
    schedule = ((started + n / RATE, query) for n, query in enumerate(batch))
    await asyncio.gather(*(connection(port, schedule, delays) for _ in range(CONNECTIONS)))
    median, tail = 1000 * np.nanpercentile(delays, [50, 99])
    rate, lost = (
        len(batch) / (time.perf_counter() - started),
        len(batch) - np.isfinite(delays).sum(),
    )
    print(
        f"{name}: {rate:,.0f} a second, median {median:.1f} ms, 99th percentile {tail:.1f} ms, {lost} lost",
        flush=True,
    )


size, live = RATE * SECONDS, malmoi.load(OUT).id
every = queries(2 * size + 3000)
with subprocess.Popen(
    [sys.executable, "-m", "malmoi", "serve", OUT, "--port", "0", "--json"], stdout=subprocess.PIPE
) as service:
    try:
        port = int(json.loads(service.stdout.readline())["url"].rpartition(":")[2])
        asyncio.run(load("first seconds", port, every[:3000]))
        asyncio.run(load("steady", port, every[3000:][:size]))
        malmoi.rollback(OUT)
        asyncio.run(load("across a switch", port, every[3000:][size:]))
    finally:
        service.terminate()
        malmoi.rollback(OUT, live)
