"""The embeddings stage with a real sentence-transformers model."""

import numpy as np
import pandas as pd
import pytest
from sentence_transformers import SentenceTransformer

import malmoi
from conftest import SAMPLE, TOKENISED
from malmoi.models.embeddings import cached
from malmoi.models.embeddings.encoder import Encoder

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVIEWS = pd.read_csv(SAMPLE)[["id", "text"]]


@pytest.fixture(scope="module")
def minilm():
    return SentenceTransformer(NAME)


@pytest.fixture
def encoded(monkeypatch):
    """The texts that reach the model."""
    texts = []
    encode = Encoder.encode

    def noted(self, batch):
        texts.extend(batch)
        return encode(self, batch)

    monkeypatch.setattr(Encoder, "encode", noted)
    return texts


def build(rows, out, encoder=NAME, **options):
    settings = {**TOKENISED, "embeddings.encoder": encoder}
    return malmoi.build(
        rows, out=out, id="id", only="embeddings,terms", settings=settings, **options
    )


def test_the_table_and_search_agree_with_the_library(minilm, tmp_path):
    built = build(REVIEWS[:60], tmp_path)
    documents = built.table("documents")
    expected = minilm.encode(documents["text"].tolist(), normalize_embeddings=True)
    assert np.stack(built.table("embeddings")["vector"]) == pytest.approx(expected, abs=1e-4)
    assert built.embed(documents["text"]) == pytest.approx(expected, abs=1e-4)
    best = (expected @ minilm.encode("my cat likes it")).argmax()
    assert built.search("my cat likes it", method="meaning")["id"][0] == documents["id"][best]


def test_a_night_encodes_only_new_text_and_forgets_what_is_gone(encoded, tmp_path):
    build(REVIEWS[:40], tmp_path)
    encoded.clear()
    night = build(REVIEWS[5:43], tmp_path)
    assert len(encoded) == 3 and len(night.table("embeddings")) == 38
    malmoi.prune(tmp_path, keep=1)
    encoded.clear()
    build(REVIEWS[:43], tmp_path)
    assert len(encoded) == 5


def test_a_stopped_run_resumes(encoded, tmp_path, monkeypatch):
    monkeypatch.setattr(cached, "_SAVED_AT_ONCE", 300)
    encode = Encoder.encode

    def stopping(self, batch):
        if len(encoded) > 15:
            raise KeyboardInterrupt
        return encode(self, batch)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Encoder, "encode", stopping)
        build(REVIEWS[:40], tmp_path)
    assert 15 < len(encoded) < 40
    assert len(build(REVIEWS[:40], tmp_path).table("embeddings")) == len(encoded) == 40


def test_the_revision_is_in_the_fingerprint(minilm, tmp_path):
    folder = tmp_path / "model"
    minilm.save(str(folder))

    def state():
        return build(REVIEWS[:5], tmp_path / "out", folder).summary["stages"]["embeddings"]["state"]

    assert [state(), state()] == ["built", "reused"]
    pooling = folder / "1_Pooling" / "config.json"
    pooling.write_text(pooling.read_text() + "\n")
    assert state() == "built"
