"""All three corpora within a memory budget, beside a tenth of them. The peak is that of all processes together.

python benchmarks/memory.py [BUDGET]
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd

from common import DATA, report, run_malmoi

with tempfile.TemporaryDirectory() as path:
    for step in (10, 1):
        (folder := Path(path, str(step))).mkdir()
        for name in ("reviews", "wiki", "wiki_more"):
            rows = pd.read_parquet(DATA / f"{name}.parquet").reindex(columns=["text", "label"])
            rows[::step].to_parquet(folder / f"{name}.parquet")
        flags = [
            "--out",
            folder / "out",
            "--label",
            "label",
            "--memory",
            sys.argv[1] if len(sys.argv) > 1 else "2GB",
        ]
        report(f"1/{step} of the text", *run_malmoi("build", folder, *flags))
