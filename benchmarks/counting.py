"""The counting stages beside their peers, each from its own stored form of the same tokens to its finished output.

python benchmarks/counting.py [REPEATS]
"""

import random
import re
import shutil
import sys
import tempfile
from statistics import median

import bm25s
import pandas as pd
from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder
from sklearn.feature_extraction.text import TfidfVectorizer

import malmoi
from common import DATA, WORK, timed

REPEATS = int(sys.argv[1]) if len(sys.argv) > 1 else 3


def build(only, **settings):
    return malmoi.build(
        DATA / "reviews.parquet",
        out=WORK / "counting",
        id="id",
        text="text",
        only=only,
        settings=settings,
        accept=True,
    )


def stage_seconds(stage, **settings):
    shutil.rmtree(WORK / "counting" / "stages" / stage, ignore_errors=True)
    return build(stage, **settings).summary["stages"][stage]["seconds"]


def scikit_learn(path):
    with path.open(encoding="utf-8") as lines:
        return TfidfVectorizer(analyzer=str.split).fit_transform(lines)


def nltk(path):
    """Pairs within five terms in one sentence, scored by PMI alone."""
    with path.open(encoding="utf-8") as lines:
        words = (word for line in lines for word in [*line.split(), *[None] * 5])
        finder = BigramCollocationFinder.from_words(words, window_size=6)
    finder.apply_freq_filter(3)
    return finder.score_ngrams(BigramAssocMeasures.pmi)


def compare(name, ours, theirs, repeats=REPEATS):
    times = [(ours(), theirs()) for _ in range(repeats)]
    mine, peer = (median(side) for side in zip(*times, strict=True))
    print(f"{name}: {mine:.4g} s against {peer:.4g} s, {peer / mine:.1f}×", flush=True)


def search(documents):
    """On tokenised text, so that neither side analyses. Every query is new to both."""
    with tempfile.TemporaryDirectory() as out:
        settings = {"morphemes.analyzer": "whitespace"}
        ours = malmoi.build(
            pd.DataFrame({"text": documents}), out=out, only="tfidf", settings=settings
        ).tfidf
    theirs = bm25s.BM25(k1=1.2, b=0.75, backend="numba")  # its faster backend
    theirs.index([text.split() for text in documents], show_progress=False)
    ours.search("영화")
    theirs.retrieve([["영화"]], k=10, show_progress=False)
    choose = random.Random(0)
    queries = [
        choose.sample(terms, 3)
        for text in choose.sample(documents, 2500)
        if len(terms := text.split()) > 2
    ]
    calls = {
        "search, with texts in a DataFrame": lambda terms: ours.search(" ".join(terms)),
        "rank, from a string": lambda terms: ours.rank(" ".join(terms)),
        "ranker.best, from terms as bm25s": lambda terms: ours.ranker.best(terms, 10),
    }
    for name, call in calls.items():
        batch, queries = queries[:500], queries[500:]
        mine = sum(timed(call, query)[0] for query in batch) / len(batch)
        peer = sum(
            timed(theirs.retrieve, [query], k=10, show_progress=False)[0] for query in batch
        ) / len(batch)
        print(
            f"tfidf.{name}: {1000 * mine:.2f} ms against bm25s's {1000 * peer:.2f} ms, {peer / mine:.1f}×"
        )


def lmplz_figures():
    """To compare with lmplz's own: 6182.80 and 2736.07 at order 3, 6182.02 and 2736.35 at order 5."""
    texts = pd.read_parquet(DATA / "reviews.parquet")["text"].dropna()
    lines = [line for text in texts if (line := " ".join(re.findall("[가-힣]+", text)))]
    (WORK / "held-out.txt").write_text("\n".join(lines[-20_000:]), encoding="utf-8")
    for order in (3, 5):
        settings = {"morphemes.analyzer": "whitespace", "lm.order": order}
        built = malmoi.build(
            pd.DataFrame({"text": lines[:-20_000]}),
            out=WORK / "lmplz",
            only="lm",
            settings=settings,
        )
        print(order, built.table("lm_ngrams")["order"].value_counts(sort=False).tolist())
        print(built.evaluate("perplexity", WORK / "held-out.txt"))


if __name__ == "__main__":
    built = build("terms")
    sentences = WORK / "sentences.txt"
    by_document = WORK / "documents.txt"
    built.export("sentences", sentences)
    documents = built.table("terms").groupby("doc")["term"].agg(" ".join).tolist()
    by_document.write_text("\n".join(documents), encoding="utf-8")
    compare(
        "tfidf against scikit-learn",
        lambda: stage_seconds("tfidf"),
        lambda: timed(scikit_learn, by_document)[0],
    )
    compare(
        "pmi against NLTK",
        lambda: stage_seconds("pmi"),
        lambda: timed(nltk, sentences)[0],
        repeats=1,
    )
    search(documents)
    lmplz_figures()
