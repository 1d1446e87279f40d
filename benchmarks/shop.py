"""Search on real shop queries, beside its peers.

python benchmarks/shop.py [OUT] [--fitting] [--peers]
"""

import sys
import time

import numpy as np

import malmoi
from common import DATA, WORK
from shop_measures import Shop, scores

TIMED_QUERIES = 5000


def report(name, search, shop):
    figures = [
        f"{measure} {np.nanmean(scores(search, cases)):.1%} of {len(cases):,}"
        for measure, cases in shop.measures().items()
    ]
    print(f"{name}: {', '.join(figures)}", flush=True)


def milliseconds(function, queries):
    times = []
    for query in queries:
        started = time.perf_counter()
        function(query)
        times.append(1000 * (time.perf_counter() - started))
    median, tail = np.percentile(times, [50, 99])
    return f"{median:.2f} ms at the median, {tail:.2f} ms at the 99th percentile"


def main(out=None):
    shop = Shop("fitting" if "--fitting" in sys.argv else "held-out")
    source = DATA / "shop.parquet"
    columns = {"id": "id", "text": ["brand", "title"]}
    build = malmoi.load(out) if out else malmoi.build(source, out=WORK / "shop", **columns)
    row_of = {str(id): row for row, id in enumerate(shop.products["id"])}
    queries = shop.traffic["query"].tolist()[-TIMED_QUERIES:]

    build.search("나이키 운동하 satur 따뜻한")  # loads what it needs; no timed query comes twice
    print("malmoi:", milliseconds(build.search, queries))
    report("malmoi", lambda query: [row_of[id] for id in build.search(query)["id"]], shop)
    if "--peers" in sys.argv:
        from shop_peers import PEERS

        for name, started in PEERS.items():
            with started(shop.texts) as search:
                search("나이키")
                print(f"{name}:", milliseconds(search, queries[:1000]))
                report(name, search, shop)


if __name__ == "__main__":
    main(*(argument for argument in sys.argv[1:] if not argument.startswith("--")))
