"""Kiwi's stage on a real Dask scheduler with a worker process per core, beside a local run, on a fifth of the reviews.

python benchmarks/cluster.py
"""

import tempfile
from pathlib import Path

import pandas as pd
from distributed import LocalCluster

import malmoi
from common import DATA
from malmoi.store.machine import all_cores


def analyse(reviews, out, **options):
    built = malmoi.build(reviews, out=out, id="id", text="text", only="morphemes", **options)
    return built.summary["stages"]["morphemes"]["seconds"], built.arrow("morphemes")


if __name__ == "__main__":
    reviews = pd.read_parquet(DATA / "reviews.parquet")[::5]
    megabytes = reviews["text"].dropna().str.encode("utf-8").str.len().sum() / 1e6
    with tempfile.TemporaryDirectory() as folder:
        local, table = analyse(reviews, Path(folder, "local"))
        with LocalCluster(
            n_workers=all_cores(), threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as dask:
            remote, same = analyse(reviews, Path(folder, "cluster"), cluster=dask.scheduler_address)
    assert table.equals(same)
    print(
        f"{megabytes:.1f} MB: local {local:.1f} s, on the cluster {remote:.1f} s ({remote / local - 1:+.0%})"
    )
