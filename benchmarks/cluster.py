"""A first build on a real Dask scheduler with a worker process per core, beside a local one.

python benchmarks/cluster.py [STEP]      every STEP-th review; 5 by default

The processor time of this process is the work that no cluster takes over.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import psutil

import malmoi
from common import DATA, timed
from malmoi.store.machine import all_cores


def start_dask(scheduler_file):
    dask = [sys.executable, "-m", "dask"]
    shared = ["--scheduler-file", scheduler_file, "--host", "127.0.0.1", "--no-dashboard"]
    scheduler = [*dask, "scheduler", *shared, "--port", "0", "--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", *shared, "--nthreads", "1", "--no-nanny"]
    commands = [scheduler, *[worker] * all_cores()]
    return [psutil.Popen(command, stderr=subprocess.DEVNULL) for command in commands]


def processor_seconds(processes):
    everyone = [each for process in processes for each in (process, *process.children(True))]
    return sum(sum(process.cpu_times()[:4]) for process in everyone)


def main(step="5"):
    from distributed import Client

    reviews = pd.read_parquet(DATA / "reviews.parquet")[:: int(step)]
    megabytes = reviews["text"].dropna().str.encode("utf-8").str.len().sum() / 1e6
    columns = {"id": "id", "text": "text", "label": "label"}
    with tempfile.TemporaryDirectory() as folder:
        local_seconds, local = timed(malmoi.build, reviews, out=Path(folder, "local"), **columns)
        processes = start_dask(found := Path(folder, "scheduler.json"))
        try:
            with Client(scheduler_file=str(found)) as client:
                client.wait_for_workers(all_cores())
                address = client.scheduler.address
            before = time.process_time(), processor_seconds(processes[1:])
            out = Path(folder, "cluster")
            seconds, remote = timed(malmoi.build, reviews, out=out, cluster=address, **columns)
            here = time.process_time() - before[0]
            there = processor_seconds(processes[1:]) - before[1]
        finally:
            for process in processes:
                process.kill()
        assert all(local.arrow(name).equals(remote.arrow(name)) for name in local.files)
    print(f"{megabytes:.1f} MB: local {local_seconds:.1f} s, on the cluster {seconds:.1f} s")
    print(f"processor seconds: {here:.1f} here, {there:.1f} on the workers")
    print(f"{here / (here + there):.0%} of the work stays on this machine")
    print({name: stage["seconds"] for name, stage in remote.summary["stages"].items()})


if __name__ == "__main__":
    main(*sys.argv[1:])
