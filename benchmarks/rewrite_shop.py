"""Rewriting on the shop's real queries. docs/benchmarks.md describes the method.

python benchmarks/rewrite_shop.py [--fitting] [--log] [--sample FILE]    FILE gets 200 replacements to label
"""

import random
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from common import DATA, WORK
from rewrite_cases import is_fitting, shop_build, shop_labels, squeezed, traffic


def labelled_figures(replaced, labels):
    labels = labels.assign(new=labels["query"].map(replaced))
    chosen = labels[labels["new"] == labels["proposal"].map(squeezed)]
    print(f"labelled replacements right: {(chosen['label'] == 'same').mean():.1%} of {len(chosen)}")
    slips = labels[(labels["label"] == "same") & (labels["found_by"] == "log")]
    print(f"slips repaired: {slips.index.isin(chosen.index).mean():.1%} of {len(slips)}")


def with_log():
    log = WORK / "shop_log.tsv"
    queries = pd.read_parquet(DATA / "shop_queries.parquet", columns=["query", "searches"])
    queries.to_csv(log, sep="\t", index=False)
    return shop_build(log)


def main():
    build = with_log() if "--log" in sys.argv else shop_build()
    fitting = "--fitting" in sys.argv
    labels = shop_labels()[shop_labels()["query"].map(is_fitting) == fitting]
    queries = [query for query in traffic() if is_fitting(query) == fitting]
    build.rewrite("나이키 운동하 satur 따뜻한 숙박 ㄴㅇㅋ")  # loads what it needs

    results, times = [], []
    for query in dict.fromkeys([*queries, *labels["query"]]):
        started = time.perf_counter()
        result = build.rewrite(query)
        times.append(1000 * (time.perf_counter() - started))
        if squeezed(result["rewritten"]) != squeezed(query):
            results.append(result)
    median, tail = np.percentile(times, [50, 99])
    print(
        f"{len(times):,} queries: median {median:.2f} ms, mean {np.mean(times):.2f}, 99% {tail:.1f}"
    )
    print(f"the first 2,000 of them: median {np.median(times[:2000]):.2f} ms")
    fewer = sum(build.hits(each["rewritten"]) < build.hits(each["query"]) for each in results)
    empty = np.mean([not each["hits"]["after"] for each in results])
    print(f"{len(results):,} replaced; {fewer} get fewer hits, and {empty:.1%} still have none")
    labelled_figures({each["query"]: squeezed(each["rewritten"]) for each in results}, labels)

    if "--sample" in sys.argv:
        sample = random.Random(0).sample(results, 200)
        lines = [f"{each['query']} > {each['rewritten']}\n" for each in sample]
        Path(sys.argv[sys.argv.index("--sample") + 1]).write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
