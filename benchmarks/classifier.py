"""The classifier beside fastText's on the reviews of unseen films, both from their stored form of the same morphemes.

python benchmarks/classifier.py [report|tune] [REPEATS] [FASTTEXT OPTION]...

A tenth of the films is for choosing settings (tune), another tenth for the reported figures. No build sees either.
"""

import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median

import numpy as np
import pandas as pd

import malmoi
from common import DATA, WORK, timed
from malmoi.models.lm.tokens import token_column
from malmoi.store.machine import all_cores

OUT, PEER = WORK / "classifier", WORK / "classifier-fasttext"
TENTHS = {"tune": [0], "report": [1], "train": range(2, 10)}


def build(part, only):
    reviews = pd.read_parquet(DATA / "reviews.parquet", columns=["id", "movie", "text", "label"])
    film, films = pd.factorize(reviews["movie"], sort=True)
    tenth = pd.Series(np.random.default_rng(0).permutation(len(films))[film] % 10)
    return malmoi.build(
        reviews[tenth.isin(TENTHS[part])], out=OUT, id="id", text="text", label="label", only=only
    )


def write_for_fasttext(built, path):
    """Gives the labelled documents, in the order of the file's lines."""
    morphemes = built.stored("morphemes").read("doc", "form", "tag")
    tokens = pd.Series(token_column(morphemes).cast("string").to_pylist(), dtype=object)
    lines = tokens.groupby(morphemes["doc"].to_numpy()).agg(" ".join)
    documents = built.table("documents").assign(line=lines).dropna(subset=["label", "line"])
    path.write_text(
        "".join("__label__" + documents["label"] + " " + documents["line"] + "\n"), encoding="utf-8"
    )
    return documents


def fasttext(*arguments):
    return subprocess.run(
        ["fasttext", *map(str, arguments)], capture_output=True, text=True, check=True
    ).stdout


def stage_seconds():
    """In a new process, so that loading numba counts."""
    shutil.rmtree(OUT / "stages" / "classifier", ignore_errors=True)
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_build_classifier).result()


def _build_classifier():
    return build("train", "classifier").summary["stages"]["classifier"]["seconds"]


def main(part="report", repeats=3, *options):
    PEER.mkdir(parents=True, exist_ok=True)
    unseen = write_for_fasttext(build(part, "morphemes"), PEER / "unseen.txt")
    seen = write_for_fasttext(build("train", "word2vec"), PEER / "seen.txt")
    print(
        f"{len(seen):,} labelled reviews to learn from; {len(unseen):,} of {unseen['movie'].nunique():,} other films"
    )
    train = ["supervised", "-input", PEER / "seen.txt", "-output", PEER / "peer", "-wordNgrams", 2]
    train += ["-thread", all_cores(), *options]
    times = [(stage_seconds(), timed(fasttext, *train)[0]) for _ in range(int(repeats))]
    mine, peer = (median(side) for side in zip(*times, strict=True))
    print(
        f"{mine:.1f} s against fastText's {peer:.1f} s, {peer / mine:.1f}×; each run: {np.round(times, 1).tolist()}"
    )

    built, labels = build("train", "classifier"), unseen["label"].to_numpy()
    ours = built.classifier.predict(unseen["text"])["label"].to_numpy() == labels
    theirs = (
        np.array(fasttext("predict", PEER / "peer.bin", PEER / "unseen.txt").split())
        == "__label__" + labels
    )
    error = np.std(ours.astype(int) - theirs) / np.sqrt(len(labels))
    print(
        f"accuracy {ours.mean():.2%} against fastText's {theirs.mean():.2%}; standard error of the gap {error:.2%}"
    )
    stored = sum(table.bytes for table in built.manifest.stages["classifier"].tables.values())
    print(
        f"{stored / 1e6:.0f} MB against fastText's {(PEER / 'peer.bin').stat().st_size / 1e6:.0f} MB"
    )
    print(*built.manifest.stages["classifier"].notes, sep="\n")
    (PEER / "peer.bin").unlink()


if __name__ == "__main__":
    main(*sys.argv[1:])
