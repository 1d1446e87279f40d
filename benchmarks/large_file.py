"""One large CSV of tokenised text within a memory budget, beside a tenth of it.

python benchmarks/large_file.py [GIGABYTES [BUDGET]]

Its tokens are the reviews' morphemes, shuffled, in rows as long as their sentences.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

import malmoi
from common import DATA, WORK, report, run_malmoi


def review_tokens():
    """A list for each sentence."""
    path = WORK / "review-tokens.txt"
    if not path.exists():
        built = malmoi.build(
            DATA / "reviews.parquet", out=WORK / "reviews", id="id", only="morphemes"
        )
        built.export("tokens", path)
    return pc.utf8_split_whitespace(path.read_text(encoding="utf-8").splitlines())


def write_shuffled(path, size):
    lines = review_tokens()
    tokens = lines.flatten()
    random = np.random.default_rng(0)
    with pyarrow.csv.CSVWriter(path, pa.schema({"text": pa.string()})) as file:
        while True:
            shuffled = tokens.take(random.permutation(len(tokens)))
            shuffled_lines = pc.binary_join(pa.ListArray.from_arrays(lines.offsets, shuffled), " ")
            for batch in pa.table({"text": shuffled_lines}).to_batches(10_000):
                file.write(batch)
                if path.stat().st_size >= size:
                    return


def main(gigabytes="1.5", budget="2GB"):
    flags = ["--only", "lm,tfidf,pmi,word2vec", "--set", "morphemes.analyzer=whitespace"]
    seconds = []
    for size in (float(gigabytes) * 1e8, float(gigabytes) * 1e9):
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "tokens.csv")
            write_shuffled(source, size)
            result = run_malmoi(
                "build", source, "--out", Path(folder, "out"), "--memory", budget, *flags
            )
            seconds.append(report(f"{size / 1e6:,.0f} MB", *result))
    print(f"{seconds[1] / seconds[0]:.1f} times as long")


if __name__ == "__main__":
    main(*sys.argv[1:])
