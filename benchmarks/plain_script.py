"""What a competent user would write without malmoi: the same models, but for the n-gram model and query rewriting.

python benchmarks/plain_script.py REVIEWS.parquet FOLDER      needs the fastText program
"""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
from gensim.models import FastText, Word2Vec
from kiwipiepy import Kiwi
from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

CONTENT = {"NNG", "NNP", "VV", "VA", "MAG", "XR", "SL", "SN"}
cores, out = len(os.sched_getaffinity(0)), Path(sys.argv[2])
reviews = pd.read_parquet(sys.argv[1]).dropna(subset="text")

distinct, morphemes, terms = reviews["text"].unique().tolist(), {}, {}
for text, tokens in zip(distinct, Kiwi(num_workers=cores).tokenize(iter(distinct)), strict=True):
    morphemes[text] = " ".join([token.tagged_form for token in tokens])
    terms[text] = [token.lemma for token in tokens if token.tag.partition("-")[0] in CONTENT]
documents = [terms[text] for text in reviews["text"]]

sparse.save_npz(
    out / "tfidf.npz", TfidfVectorizer(analyzer=list).fit_transform(documents), compressed=False
)

finder = BigramCollocationFinder.from_words(
    (t for document in documents for t in [*document, *[None] * 5]), window_size=6
)
finder.apply_freq_filter(3)
pd.DataFrame(
    [(*pair, pmi) for pair, pmi in finder.score_ngrams(BigramAssocMeasures.pmi)],
    columns=["a", "b", "pmi"],
).to_parquet(out / "pmi.parquet")

options = {
    "vector_size": 100,
    "window": 5,
    "negative": 5,
    "epochs": 5,
    "min_count": 5,
    "sg": 1,
    "workers": cores,
}
Word2Vec(documents, **options).wv.save(str(out / "word2vec.kv"))
FastText(documents, min_n=1, max_n=3, bucket=500_000, **options).wv.save(str(out / "fasttext.kv"))

labelled = reviews.dropna(subset="label").sample(frac=1, random_state=0)
lines = (
    f"__label__{label} {morphemes[text]}\n"
    for label, text in zip(labelled["label"], labelled["text"], strict=True)
)
(out / "train.txt").write_text("".join(lines), encoding="utf-8")
arguments = [
    "-input",
    out / "train.txt",
    "-output",
    out / "classifier",
    "-wordNgrams",
    "2",
    "-thread",
    str(cores),
]
subprocess.run(["fasttext", "supervised", *arguments, "-verbose", "0"], check=True)
