"""Kills builds at random moments while this process reads. No read may fail, and the result must be an unbroken run's.

python benchmarks/soak.py [KILLS]
"""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import malmoi

KILLS = int(sys.argv[1]) if len(sys.argv) > 1 else 100
POOL = pd.read_csv(Path(__file__).parents[1] / "corpora" / "sample" / "reviews.csv", dtype=str)


def start(folder, out):
    arguments = [
        folder / "reviews.csv",
        "--out",
        folder / out,
        "--id",
        "id",
        "--label",
        "label",
        "--set",
        "keep=1",
    ]
    return subprocess.Popen(
        [sys.executable, "-m", "malmoi", "build", *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def read(out):
    """The tables must be whole, and belong together."""
    build = malmoi.load(out)
    tables = {name: build.arrow(name) for name in build.files}
    assert sum(tables["vocabulary"]["count"].to_pylist()) == len(tables["terms"])
    assert tables["morphemes"]["doc"][-1].as_py() == len(tables["documents"]) - 1
    return tables


def soak(folder):
    choose, size, kills, reads, finished = random.Random(0), 400, 0, 0, 1
    POOL[:size].to_csv(folder / "reviews.csv", index=False)
    started = time.monotonic()
    assert start(folder, "out").wait() == 0
    longest, process = time.monotonic() - started, None
    while kills < KILLS:
        if process is None or process.returncode == 0 or choose.random() < 0.3:  # a new night
            size += 2
            POOL[(size - 400) // 2 : size].to_csv(folder / "reviews.csv", index=False)
        process, deadline = start(folder, "out"), time.monotonic() + choose.uniform(0.2, longest)
        while process.poll() is None and time.monotonic() < deadline:
            read(folder / "out")
            reads += 1
            time.sleep(0.02)
        process.kill()
        assert process.wait() in (0, -9)
        kills, finished = kills + (process.returncode != 0), finished + (process.returncode == 0)
    assert start(folder, "out").wait() == start(folder, "unbroken").wait() == 0
    ours, unbroken = read(folder / "out"), read(folder / "unbroken")
    assert ours.keys() == unbroken.keys() and all(
        ours[name].equals(unbroken[name]) for name in ours
    )
    assert not malmoi.verify(folder / "out")
    print(
        f"{kills} kills, {finished} finished builds, {reads:,} reads, none failed; the tables equal an unbroken run's"
    )


with tempfile.TemporaryDirectory() as path:
    soak(Path(path))
