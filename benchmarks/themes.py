"""Themes against true groups, beside tomotopy's LDA on the same terms.

python benchmarks/themes.py
"""

import numpy as np
import pandas as pd
import tomotopy
from sklearn.metrics import normalized_mutual_info_score

import malmoi
from common import DATA, WORK, timed

SEEDS = range(5)
LDA_ITERATIONS = 500


def corpora():
    """The method was chosen on the first two. Nothing was fitted to the others."""
    press = pd.read_parquet(DATA / "press.parquet")
    ministries = press["ministry"].value_counts().index
    shop = pd.read_parquet(DATA / "shop.parquet")
    yield "ministries", press[press["ministry"].isin(ministries[:12])], "ministry"
    yield "joonggo", shop[shop["shop"] == "joonggo"], "category"
    yield "next-ministries", press[press["ministry"].isin(ministries[12:24])], "ministry"
    yield "malls", shop[shop["shop"] == "malls"], "category"


def lda(texts, k):
    model = tomotopy.LDAModel(k=k, seed=0)
    for terms in texts:
        model.add_doc(terms)
    model.train(LDA_ITERATIONS, workers=2)
    return [np.argmax(document.get_topic_dist()) for document in model.docs]


def main():
    for name, rows, column in corpora():
        out = WORK / name
        malmoi.build(rows[["title", column]], out=out, text="title", only="fasttext").close()
        build = malmoi.load(out)
        truth = build.table("documents")[column]
        k = truth.nunique()
        runs = [timed(malmoi.load(out).themes_of, k, seed=seed) for seed in SEEDS]
        scores = [normalized_mutual_info_score(truth, found["theme"]) for _, found in runs]
        seconds = np.median([seconds for seconds, _ in runs])

        texts = build.table("terms").groupby("doc")["term"].agg(list)
        lda_seconds, topics = timed(lda, texts, k)
        print(
            f"{name}, k={k}: NMI {scores[0]:.3f} ({min(scores):.3f} to {max(scores):.3f} over seeds) "
            f"in {seconds:.2f} s, after {build.manifest.stages['fasttext'].seconds:.1f} s of fasttext; "
            f"LDA {normalized_mutual_info_score(truth[texts.index], topics):.3f} in {lda_seconds:.1f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
