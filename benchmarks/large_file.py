"""One large CSV of tokenised text within a memory budget, beside a tenth of it.

python benchmarks/large_file.py [GIGABYTES [BUDGET]]

Its tokens are those of the reviews, shuffled, in lines as long as the reviews.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from common import DATA, report, run_malmoi


def write_shuffled(path, size):
    texts = pq.read_table(DATA / "reviews.parquet")["text"].drop_null().combine_chunks()
    lines = pc.utf8_split_whitespace(pc.replace_substring_regex(texts, "[^가-힣]+", " "))
    tokens = lines.flatten().cast(pa.string())
    random = np.random.default_rng(0)
    with pyarrow.csv.CSVWriter(path, pa.schema({"text": pa.string()})) as file:
        while True:
            shuffled = tokens.take(random.permutation(len(tokens)))
            shuffled_lines = pc.binary_join(pa.ListArray.from_arrays(lines.offsets, shuffled), " ")
            rows = pa.table({"text": shuffled_lines})
            for batch in rows.filter(pc.match_substring_regex(shuffled_lines, r"\S")).to_batches(
                10_000
            ):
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
