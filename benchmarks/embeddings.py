"""`build.embed` on KorSTS beside a multilingual encoder, and hybrid search on KorQuAD.

python benchmarks/embeddings.py
"""

import csv
import json

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sentence_transformers import SentenceTransformer

import malmoi
from common import DATA, WORK, timed

PEER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
HALVES = {"all": slice(None), "held-out half": slice(1, None, 2)}


def similarity(name, embed, reviews):
    pairs = pd.read_csv(DATA / "korsts_dev.tsv", sep="\t", quoting=csv.QUOTE_NONE)
    cosines = np.vecdot(embed(pairs["sentence1"].tolist()), embed(pairs["sentence2"].tolist()))
    rho = {half: spearmanr(cosines[rows], pairs["score"][rows])[0] for half, rows in HALVES.items()}
    seconds = [timed(embed, part.tolist())[0] for part in np.array_split(reviews, 3)]
    rate = len(reviews) / 3 / np.median(seconds)
    print(name, *(f"{half} {value:.3f}," for half, value in rho.items()), f"{rate:,.0f} reviews/s")


def retrieval():
    articles = json.loads((DATA / "KorQuAD_v1.0_dev.json").read_text(encoding="utf-8"))["data"]
    paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
    frame = pd.DataFrame({"text": [paragraph["context"] for paragraph in paragraphs]})
    build = malmoi.build(frame.reset_index(), out=WORK / "korquad", id="index")
    questions = [
        (qa["question"], str(n)) for n, each in enumerate(paragraphs) for qa in each["qas"]
    ]
    for method in ("bm25", "hybrid", "meaning"):
        found = [(list(build.search(text, method=method)["id"]), id) for text, id in questions]
        ranks = np.array([1 / (ids.index(id) + 1) if id in ids else 0 for ids, id in found])
        print(method, *(f"{half} {ranks[rows].mean():.4f}" for half, rows in HALVES.items()))


def main():
    build = malmoi.build(
        DATA / "wiki.parquet", out=WORK / "wiki", id="id", text="text", only="word2vec"
    )
    reviews = pd.read_parquet(DATA / "reviews.parquet")["text"].dropna().to_numpy()[::20][:30_000]
    similarity("malmoi:", build.embed, reviews)
    peer = SentenceTransformer(PEER)
    similarity(
        "MiniLM:", lambda texts: peer.encode(texts, normalize_embeddings=True), reviews[::10]
    )
    retrieval()


if __name__ == "__main__":
    main()
