"""The counting stages give the same tables however little they hold at once, and their models the same answers."""

import pickle
import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import malmoi
from conftest import TOKENISED
from malmoi.corpus import documents
from malmoi.models import shards, tally
from malmoi.models.pmi import units, windows
from malmoi.models.tfidf import ngrams
from malmoi.store.machine import Machine
from malmoi.store.spill import Spill
from malmoi.store.stage import Context

TABLES = ["pmi", "collocations", "tfidf", "tfidf_terms", "topics", "topic_labels"]


def rows_of(seed):
    """Ids beyond 255, long and one-word sentences, and shards without a label or without a pair."""
    rng = random.Random(seed)
    words = [f"w{number}" for number in range(600)]
    weights = [1 / rank for rank in range(1, 601)]

    def sentence():
        return " ".join(rng.choices(words, weights, k=rng.choice([1, 2, 5, 30])))

    texts = ["\n".join(sentence() for _ in range(rng.randint(1, 3))) for _ in range(80)]
    labels = [rng.choice(["a", "b", None, f"c{row // 20}"]) for row in range(80)]
    texts += ["alone" * 20] * 40
    labels += [None] * 40
    return pd.DataFrame({"id": [f"{row:03}" for row in range(120)], "text": texts, "label": labels})


def build(rows, out, settings, workers):
    return malmoi.build(
        rows,
        out=out,
        id="id",
        label="label",
        only="tfidf,pmi,topics",
        settings={**TOKENISED, **settings},
        workers=workers,
    )


def as_on_a_cluster(machine, function, items):
    for item in items:
        sent_function, sent_item = pickle.loads(pickle.dumps((function, item)))
        yield pickle.loads(pickle.dumps(sent_function(sent_item)))


def hold_little(patch):
    patch.setattr(documents, "SHARD_BYTES", 2000)
    patch.setattr(Context, "spill", lambda self, parts: Spill(self.scratch, 5000, parts))
    patch.setattr(tally, "KEYS_AT_ONCE", 200)
    patch.setattr(windows, "EVENTS_AT_ONCE", 1000)
    patch.setattr(units, "TERMS_IN_A_BLOCK", 300)
    patch.setattr(units, "CELLS_AT_ONCE", 20_000)
    patch.setattr(units, "KEYS_AT_ONCE", 200)
    patch.setattr(ngrams, "NGRAMS_AT_ONCE", 500)
    patch.setattr(shards, "MOST_ROWS_HELD", 0)


def answers_of(built):
    pmi, tfidf = built.pmi, built.tfidf
    return [
        *(
            pmi.associations(word, by=by)
            for word in ("w0", "w7", "w0 w1")
            for by in (None, "count")
        ),
        pmi.associations("alone" * 20),
        pmi.collocations(),
        pmi.collocations("w3", by="llr"),
        pmi.edges(30),
        pmi.phrases(),
        tfidf.keywords(),
        tfidf.keywords(doc="070"),
        tfidf.keywords(doc="119"),
        tfidf.keywords(by="label", k=1),
        tfidf.similar("060", k=3),
        tfidf.search("w5 w9", method="cosine"),
        tfidf.search("w5 w9"),
        tfidf.search("w5 w9 unknown", method="likelihood"),
        tfidf.search("unknown"),
    ]


@pytest.mark.parametrize(
    "settings",
    [
        {"pmi.window": 7, "tfidf.max_df": 0.3},
        {"pmi.scope": "sentence", "pmi.min_count": 1, "tfidf.ngram": 2},
        {"pmi.scope": "document", "tfidf.ngram": 4, "tfidf.min_df": 2, "tfidf.tf": "length"},
    ],
    ids=["window", "sentence", "document"],
)
def test_small_pieces_change_no_table_and_no_answer(tmp_path, monkeypatch, settings):
    rows = rows_of(str(settings))
    whole = build(rows, tmp_path / "whole", settings, workers=1)
    expected = answers_of(whole)
    hold_little(monkeypatch)
    monkeypatch.setattr(Machine, "map", as_on_a_cluster)
    pieces = build(rows, tmp_path / "pieces", settings, workers=2)
    for name in TABLES:
        assert pieces.arrow(name).equals(whole.arrow(name)), name
    for name in ("pmi", "tfidf", "topics"):
        assert len(list(pieces.tables[name].shards())) > 1
    for answer, wanted in zip(answers_of(pieces), expected, strict=True):
        pd.testing.assert_frame_equal(answer, wanted)


def test_ngrams_in_small_pieces_equal_scikit_learn(tmp_path, monkeypatch):
    def features(text):
        for words in map(str.split, text.splitlines()):
            for length in (1, 2, 3):
                yield from map(" ".join, zip(*(words[at:] for at in range(length)), strict=False))

    hold_little(monkeypatch)
    built = build(rows_of(0), tmp_path, {"tfidf.ngram": 3}, workers=2)
    texts = built.table("documents")["text"]
    theirs = TfidfVectorizer(analyzer=features, vocabulary=built.tfidf.terms)
    assert Counter(built.tfidf.terms) == Counter({f for text in texts for f in features(text)})
    assert np.abs(built.tfidf.matrix() - theirs.fit_transform(texts)).max() < 1e-9
