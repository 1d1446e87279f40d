"""A first build and a night with 1% new reviews, beside the plain script, which starts from nothing every night.

python benchmarks/nightly.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from common import DATA, report, run_malmoi, timed

reviews = pd.read_parquet(DATA / "reviews.parquet")
with tempfile.TemporaryDirectory() as path:
    source, seconds = Path(path, "reviews.parquet"), {}
    for name, rows in (
        ("first build", reviews[: len(reviews) * 99 // 100]),
        ("night", reviews),
        ("no change", reviews),
    ):
        rows.to_parquet(source)
        seconds[name] = report(
            name,
            *run_malmoi(
                "build", source, "--out", Path(path, "out"), "--id", "id", "--label", "label"
            ),
        )
    plain, _ = timed(
        subprocess.run,
        [sys.executable, Path(__file__).with_name("plain_script.py"), source, path],
        check=True,
    )
print(
    f"plain script: {plain:.1f} s;",
    *(f"{name} {plain / ours:.2f}×" for name, ours in seconds.items()),
)
