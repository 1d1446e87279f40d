"""Near duplicates: the pairs found, the speed beside datasketch, and how the time grows.

    pip install datasketch xxhash
    python benchmarks/duplicates.py [--whole]

The exact comparison is quadratic, so it takes a part of the press releases. `--whole` takes them all.
Times are CPU seconds, after numba has loaded its code.
"""

import re
import sys
import tempfile
import time

import numpy as np
import pandas as pd
from datasketch import MinHash, MinHashLSH
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import CountVectorizer
from xxhash import xxh32_intdigest

import malmoi
from common import DATA
from malmoi.korean.normalize import cleaned

THRESHOLDS = (0.5, 0.7, 0.8, 0.9)
DEFAULT = 0.8
ROWS_AT_ONCE = 1000
SIGN = re.compile(r"\s|(?<![0-9])[\W_]|[\W_](?![0-9])")  # but not the one in 3.5


def trigrams(text):
    letters = SIGN.sub("", text.lower()) or "".join(text.split())
    padded = f"  {letters}  "
    return {padded[at : at + 3] for at in range(len(padded) - 2)}


def exact_pairs(texts):
    """Both rows and the similarity of every pair that reaches the lowest threshold."""
    vectorizer = CountVectorizer(analyzer=lambda text: trigrams(cleaned(text).text), dtype=np.int32)
    matrix = vectorizer.fit_transform(texts)
    sizes = np.diff(matrix.indptr)
    found = []
    for start in range(0, len(texts), ROWS_AT_ONCE):
        shared = (matrix[start:] @ matrix[start : start + ROWS_AT_ONCE].T).tocoo()
        is_likely = shared.data >= min(THRESHOLDS) * sizes[start:][shared.row]
        a, b = shared.row[is_likely] + start, shared.col[is_likely] + start
        overlap = shared.data[is_likely]
        pairs = pd.DataFrame(
            {"a": a, "b": b, "similarity": overlap / (sizes[a] + sizes[b] - overlap)}
        )
        found.append(pairs[(a > b) & (pairs["similarity"] >= min(THRESHOLDS))])
    return pd.concat(found)


def datasketch_pairs(texts):
    """By its documented quick ways: a fast hash, `bulk`, and an insertion session."""
    sets = ([gram.encode() for gram in trigrams(text)] for text in texts)
    sketches = MinHash.bulk(sets, num_perm=128, hashfunc=xxh32_intdigest)
    index = MinHashLSH(threshold=DEFAULT, num_perm=128)
    with index.insertion_session() as session:
        for row, sketch in enumerate(sketches):
            session.insert(row, sketch, check_duplication=False)
    return {(a, b) for a, sketch in enumerate(sketches) for b in index.query(sketch) if a > b}


def cpu_timed(function, *arguments):
    started = time.process_time()
    result = function(*arguments)
    return time.process_time() - started, result


def built_from(texts, folder):
    frame = pd.DataFrame({"id": np.arange(len(texts)).astype(str), "text": texts})
    out = tempfile.mkdtemp(dir=folder)
    return malmoi.build(frame, out=out, id="id", text="text", only="documents")


def pairs_within(labels):
    sizes = labels.value_counts()
    return int((sizes * (sizes - 1) // 2).sum())


def print_accuracy(build, pairs, threshold, size):
    """A false pair shares a group although no chain of true pairs joins it."""
    found = build.duplicates(threshold)
    rows = found["id"].astype(int).to_numpy()
    group = -1 - np.arange(size)
    group[rows] = found["group"]
    true = pairs[pairs["similarity"] >= threshold]
    graph = sparse.coo_array((np.ones(len(true)), (true["a"], true["b"])), (size, size))
    found["component"] = connected_components(graph, directed=False)[1][rows]

    recalled = int((group[true["a"]] == group[true["b"]]).sum())
    joined = pairs_within(found[["group", "component"]])
    print(
        f"  at {threshold}: {recalled:,} of {len(true):,} pairs found, "
        f"{pairs_within(found['group']) - joined:,} false, {joined - recalled:,} joined by a chain"
    )


def compare(name, texts, folder):
    print(f"{name}, {len(texts):,} texts", flush=True)
    build = built_from(texts, folder)
    pairs = exact_pairs(texts)
    for threshold in THRESHOLDS:
        print_accuracy(build, pairs, threshold, len(texts))

    ours, _ = cpu_timed(build.duplicates, DEFAULT)
    theirs, candidates = cpu_timed(datasketch_pairs, texts)
    near = pairs[pairs["similarity"] >= DEFAULT]
    true = set(zip(near["a"], near["b"], strict=True))
    print(
        f"  at {DEFAULT}: malmoi {ours:.2f} s, datasketch {theirs:.2f} s ({theirs / ours:.1f} times), "
        f"which finds {len(true & candidates):,} pairs and {len(candidates - true):,} false"
    )


def growth(reviews, folder):
    for share in (8, 4, 2, 1):
        build = built_from(reviews[: len(reviews) // share], folder)
        seconds, found = cpu_timed(build.duplicates)
        size = build.summary["documents"]
        print(
            f"{size:,} reviews: {seconds:.2f} s, {1e6 * seconds / size:.1f} µs each, "
            f"{len(found):,} have a duplicate"
        )


def main():
    cosmetics = pd.read_parquet(DATA / "cosmetics.parquet")["text"].tolist()
    press = pd.read_parquet(DATA / "press.parquet").sort_values("date", kind="stable")
    releases = (press["title"] + "\n" + press["lead"].fillna("")).tolist()
    reviews = pd.read_parquet(DATA / "reviews.parquet")["text"].fillna("")
    reviews = reviews[reviews.str.strip() != ""].sample(frac=1, random_state=0).tolist()
    with tempfile.TemporaryDirectory() as folder:
        compare("cosmetics", cosmetics, folder)
        compare("press", releases if "--whole" in sys.argv else releases[-8000:], folder)
        compare("reviews", reviews[:40_000], folder)
        growth(reviews, folder)


if __name__ == "__main__":
    main()
