"""Completion on the shop: its speed at every keystroke, and how often it offers the real query halfway.

python benchmarks/completion.py BUILD [QUERIES]

The queries are drawn by their searches. The log is another, independent draw, as of an earlier day.
"""

import sys
import time

import numpy as np
import pandas as pd
import pyarrow as pa

import malmoi
from common import DATA, timed
from malmoi.korean.keyboard import compose, keystrokes
from malmoi.queries.completion.completer import Completer
from malmoi.queries.completion.typed import key_of

SEARCHES_A_DAY = 500_000


def states(query):
    """What the search box holds after each key."""
    keys = keystrokes(query)
    return [compose(keys[:typed]) for typed in range(1, len(keys) + 1)]


def report_speed(name, complete, queries):
    """The processor's time beside the clock's, which on a busy machine also counts the waiting."""
    clock, processor = [], []
    for query in queries:
        for text in states(query):
            started = time.thread_time()
            clock.append(timed(complete, text, 10)[0])
            processor.append(time.thread_time() - started)
    for kind, seconds in (("clock", clock), ("processor", processor)):
        median, slow = np.percentile(seconds, [50, 99]) * 1000
        print(f"  {name}, {kind}: median {median:.2f} ms, 99th percentile {slow:.2f} ms")


def is_offered_halfway(complete, query):
    typed = states(query)
    offers = complete(typed[(len(typed) - 1) // 2], 10)["query"]
    return key_of(query) in map(key_of, offers)


def measure(path, log, queries):
    started, processor = time.perf_counter(), time.process_time()
    build = malmoi.load(path)
    complete = Completer(build.tables, build.queries.lexicon, build.index, build.hits, log)
    complete("ㄱ", 10)
    seconds, processor = time.perf_counter() - started, time.process_time() - processor
    print(f"  first answer after {seconds:.1f} s, {processor:.1f} s of the processor")

    half = len(queries) // 2
    report_speed("first half", complete, queries[:half])
    report_speed("second half", complete, queries[half:])
    report_speed("second half again", complete, queries[half:])
    print(f"  Kiwi was loaded: {'kiwipiepy' in sys.modules}")

    offered = np.array([is_offered_halfway(complete, query) for query in queries])
    has_hits = np.array([build.hits(query) > 0 for query in queries])
    print(
        f"  offered halfway: {offered.mean():.1%} of {len(queries):,} queries, "
        f"{offered[has_hits].mean():.1%} of the {has_hits.sum():,} with hits"
    )


def main(path, size=1000):
    real = pd.read_parquet(DATA / "shop_queries.parquet").groupby("query")["searches"].sum()
    shares = (real / real.sum()).to_numpy()
    random = np.random.default_rng(0)
    queries = random.choice(real.index, int(size), p=shares).tolist()
    past = random.multinomial(SEARCHES_A_DAY, shares)
    log = pa.table({"query": pa.array(real.index, pa.string()), "searches": past}).filter(past > 0)

    print("without a log")
    measure(path, None, queries)
    print(f"with a log of {len(log):,} queries")
    measure(path, log, queries)


if __name__ == "__main__":
    main(*sys.argv[1:])
