"""The word2vec and fasttext stages beside gensim and the fastText program, on the same terms, settings and threads.

python benchmarks/vectors.py wiki|reviews [SEEDS [TRAINER...]] [--architecture cbow] [--loss hierarchical]

Every run is kept in $MALMOI_WORK/vectors and never repeated: delete its file to train again. The table covers all kept
runs, so SEEDS 0 only prints it. Quality is given for the whole of each word list, then for its odd and its even lines.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa

import malmoi
from common import DATA, WORK, run_malmoi
from malmoi.models.vectors import evaluate
from malmoi.models.vectors.model import Vectors
from malmoi.store.shelf import Shelf
from malmoi.store.tables import MemoryTable
from vectors_rivals import RIVALS

parser = argparse.ArgumentParser(usage=__doc__)
parser.add_argument("corpus", choices=["wiki", "reviews"])
parser.add_argument("seeds", nargs="?", type=int, default=1)
parser.add_argument("trainers", nargs="*")
parser.add_argument("--architecture", choices=["skipgram", "cbow"], default="skipgram")
parser.add_argument("--loss", choices=["negative", "hierarchical"], default="negative")
arguments = parser.parse_args()

SETTINGS = {"dim": 100, "window": 5, "epochs": 5, "negative": 5, "min_count": 5, "sample": 1e-3}
SETTINGS |= {"architecture": arguments.architecture, "loss": arguments.loss}
STAGES = ("word2vec", "fasttext")

corpus = arguments.corpus
out, kept = WORK / corpus, WORK / "vectors" / f"{arguments.architecture}-{arguments.loss}"
columns = ["--id", "id", *(["--label", "label"] if corpus == "reviews" else [])]
build_command = ["build", DATA / f"{corpus}.parquet", "--out", out, *columns]


def ours(stage, settings):
    """The stage's own time in a fresh process: with imports, reading the terms and storing the tables."""
    flags = [f"--set={stage}.{name}={value}" for name, value in settings.items()]
    brief = [f"--set={stage}.epochs=1", f"--set={stage}.min_count=2000"]
    run_malmoi(*build_command, "--only", stage, *flags, *brief)  # numba compiles
    run_malmoi(*build_command, "--only", stage, *flags)
    built = malmoi.load(out)
    return built.manifest.stages[stage].seconds, getattr(built, stage).matrix


def train(trainer, seed):
    settings = SETTINGS | {"seed": seed}
    if trainer in STAGES:
        return ours(trainer, settings)
    if not (sentences := kept / f"{corpus}.txt").exists():
        build.export("sentences", sentences)
    return RIVALS[trainer](sentences, terms, settings)


def with_halves(name, folder):
    lines = (DATA / name).read_text(encoding="utf-8").splitlines(keepends=True)[1:]
    halves = [Path(folder) / f"{half}-{name}" for half in range(2)]
    for half, path in enumerate(halves):
        path.write_text("".join(lines[half::2]), encoding="utf-8")
    return dict(zip(("", " odd", " even"), [DATA / name, *halves], strict=True))


class ExactTerms(Vectors):
    """Scores every trainer on the same pairs: those whose words are terms with a vector."""

    def term(self, word):
        return word


def quality(vectors):
    column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
    tables = {"word2vec": MemoryTable(pa.table({"term": terms, "vector": column}))}
    model = ExactTerms(
        SimpleNamespace(tables=tables, queries=build.queries, shelf=Shelf()), "word2vec"
    )
    with tempfile.TemporaryDirectory() as folder:
        similar, synonyms = (
            with_halves(name, folder) for name in ("similarity.tsv", "synonyms.tsv")
        )
        return {
            **{
                f"ρ{part}": evaluate.similarity(model, path)["spearman"]
                for part, path in similar.items()
            },
            **{
                f"MRR{part}": evaluate.synonyms(model, path)["mrr"]
                for part, path in synonyms.items()
            },
            "analogy": evaluate.analogy(model, DATA / "analogies.txt")["accuracy"],
        }


run_malmoi(*build_command, "--only", "terms")
build = malmoi.load(out)
terms = build.table("vocabulary").query(f"count >= {SETTINGS['min_count']}")["term"].tolist()
kept.mkdir(parents=True, exist_ok=True)
for seed in range(arguments.seeds):
    for trainer in arguments.trainers or [*STAGES, *RIVALS]:
        if not (path := kept / f"{corpus}-{trainer}-{seed}.npz").exists():
            seconds, vectors = train(trainer, seed)
            np.savez(path, seconds=seconds, vectors=vectors)
            print(f"{trainer}, seed {seed}: {seconds:.1f} s", file=sys.stderr)

rows = []
for path in sorted(kept.glob(f"{corpus}-*.npz")):
    trainer, run = path.stem.split("-")[1], np.load(path)
    rows.append({"trainer": trainer, "seconds": float(run["seconds"]), **quality(run["vectors"])})
    if trainer in RIVALS:
        rows.append(
            {
                "trainer": f"{trainer}, centred",
                **quality(run["vectors"] - run["vectors"].mean(axis=0)),
            }
        )
runs = pd.DataFrame(rows).groupby("trainer")
spreads = {f"{name} sd": runs[name].std() for name in ("seconds", "ρ", "MRR")}
print(runs.mean().assign(seeds=runs.size(), **spreads).round(4).to_string())
