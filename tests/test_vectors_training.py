import random
import signal
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import malmoi
from conftest import TOKENISED
from malmoi.models.vectors import checkpoint
from malmoi.models.vectors.hierarchical import huffman_tree
from malmoi.models.vectors.ngram_vectors import matrix_of
from malmoi.models.vectors.sampling import Sampler
from malmoi.models.vectors.skipgram import Grid, train_cells
from malmoi.models.vectors.stage import FASTTEXT, WORD2VEC
from malmoi.store.cache import Cache
from malmoi.store.machine import Machine
from malmoi.store.stage import Context
from malmoi.store.tables import MemoryTable
from malmoi.support.simd import zero_rows

both_stages = pytest.mark.parametrize("stage", [WORD2VEC, FASTTEXT], ids=lambda stage: stage.name)
both_architectures = pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
TOPICS = ["사과 포도 수박 참외 딸기 자두".split(), "버스 기차 택시 트럭 전철 선박".split()]


def topic_texts(count=1000):
    choose = random.Random(0).choices
    return [" ".join(choose(TOPICS[n % 2], k=8)) for n in range(count)]


def tables_of(length, *, seed=0, shards=1):
    """Random sentences of 20 terms. Long ones make rounds large enough to be shared among three threads."""
    ids = np.random.default_rng(seed).integers(2000, size=length)
    words = pa.array([chr(0xAC00 + n // 40) + chr(0xB098 + n % 40) for n in range(2000)])
    terms = pa.table(
        {"doc": np.arange(length) // 20, "sentence": np.zeros(length, int), "term": words.take(ids)}
    )
    size = length // shards
    return {
        "terms": MemoryTable(*(terms.slice(start, size) for start in range(0, length, size))),
        "vocabulary": MemoryTable(
            pa.table({"term": words, "count": np.full(2000, length // 2000)})
        ),
    }


def train(stage, tables, folder, *, workers=1, progress=lambda done, total: None, **settings):
    def open_cache(key):
        return Cache(folder / key["checkpoint"], drafts=folder)

    chosen = stage.settings(**{"dim": 8, "negative": 2} | settings)
    with tempfile.TemporaryDirectory() as scratch:
        context = Context(open_cache, Path(scratch), Machine(workers), progress)
        written = [table for _, table in stage.batches(tables, chosen, context)]
    return b"".join(matrix_of(table).tobytes() for table in written)


def training_threads():
    return sum(thread.name.startswith("malmoi-vectors") for thread in threading.enumerate())


@both_stages
@both_architectures
def test_bytes_do_not_depend_on_threads_or_shards(stage, architecture, tmp_path):
    results, helpers = set(), []
    for workers in (1, 2, 3):
        tables, seen = tables_of(360_000, shards=workers), set()
        options = {
            "progress": lambda *_, seen=seen: seen.add(training_threads()),
            "architecture": architecture,
            "window": 30,
            "epochs": 1,
        }
        results.add(train(stage, tables, tmp_path, workers=workers, **options))
        helpers.append(max(seen))
    assert len(results) == 1
    assert helpers == [0, 1, 2]


@both_stages
def test_trainings_at_once_do_not_disturb_each_other(stage, tmp_path):
    def run(seed):
        return train(stage, tables_of(20_000), tmp_path, epochs=2, seed=seed)

    with ThreadPoolExecutor(3) as pool:
        first, other, again = pool.map(run, [0, 1, 0])
    assert first == again == run(0) != other


def press_ctrl_c_in_third_epoch(done, total):
    if done / total > 0.6:
        signal.raise_signal(signal.SIGINT)


@both_stages
@pytest.mark.parametrize(
    ("choice", "text", "rate", "resumes_at"),
    [
        ({}, 0, 0.03, 0.5),
        ({"architecture": "cbow"}, 0, 0.03, 0.5),
        ({"loss": "hierarchical"}, 0, 0.03, 0.5),
        ({}, 1, 0.03, 0),
        ({}, 0, 0.02, 0),
    ],
    ids=str,
)
def test_a_stopped_run_resumes_only_with_the_same_input(
    stage, choice, text, rate, resumes_at, tmp_path, monkeypatch
):
    tables, settings = tables_of(20_000, seed=text), {"epochs": 4, "learning_rate": rate} | choice
    unbroken = train(stage, tables, tmp_path, **settings)
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN", 0)
    with pytest.raises(KeyboardInterrupt):
        train(
            stage,
            tables_of(20_000),
            tmp_path,
            progress=press_ctrl_c_in_third_epoch,
            epochs=4,
            learning_rate=0.03,
            **choice,
        )
    assert len(list(tmp_path.rglob("*.parquet"))) == 1

    steps = []
    assert (
        train(
            stage, tables, tmp_path, progress=lambda n, of: steps.append((n - 1) / of), **settings
        )
        == unbroken
    )
    assert steps[0] == resumes_at
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("dim", [5, 100])
def test_a_step_follows_the_gradient_of_the_loss(dim):
    inputs, outputs = zero_rows(8, dim), zero_rows(8, dim)
    inputs[:, :dim], outputs[:, :dim] = np.random.default_rng(0).normal(0, dim**-0.25, (2, 8, dim))
    pairs, noise, negatives, rate = (
        np.array([[0, 1], [2, 3], [0, 4], [5, 7]], dtype=np.int32),
        7,
        3,
        0.001,
    )
    before = np.stack([inputs, outputs]).astype(np.float64)

    def loss(both):
        sources, targets = both[0][pairs[:, 0]], both[1][pairs[:, 1]]
        against_noise = np.logaddexp(0, sources @ both[1][noise])[pairs[:, 1] != noise]
        return (
            np.logaddexp(0, -(sources * targets).sum(axis=1)).sum()
            + negatives * against_noise.sum()
        )

    gradient = np.zeros_like(before)
    for place in np.ndindex(before.shape):
        nudge = np.zeros_like(before)
        nudge[place] = 1e-6
        gradient[place] = (loss(before + nudge) - loss(before - nudge)) / 2e-6

    one_cell = (
        np.array([0, len(pairs)]),
        np.int32([noise]),
        np.array([0, 1]),
        np.uint64([0]),
    )
    train_cells(inputs, outputs, Grid(1, pairs, *one_cell), negatives, rate, np.array([0]))
    np.testing.assert_allclose((before - [inputs, outputs]) / rate, gradient, atol=0.01)


@pytest.mark.parametrize("stage", ["word2vec", "fasttext"])
@pytest.mark.parametrize(
    "choice",
    [
        {},
        {"architecture": "cbow"},
        {"loss": "hierarchical"},
        {"architecture": "cbow", "loss": "hierarchical"},
    ],
    ids=str,
)
def test_topics_are_learnt_from_the_end_of_a_long_sentence(build_texts, stage, choice):
    text = " ".join(
        ["앞말 뒷말"] * 5100 + sorted(topic_texts(500), key=lambda text: text[:2] in TOPICS[0])
    )
    settings = TOKENISED | {
        f"{stage}.{name}": value for name, value in ({"sample": 0, "epochs": 3} | choice).items()
    }
    first, second = (
        getattr(build_texts([text], only=stage, settings=settings, workers=n), stage)
        for n in (1, 5)
    )
    fruit, vehicles = ([first.similarity("사과", word) for word in topic] for topic in TOPICS)
    assert min(fruit) > max(vehicles)
    assert first.matrix.tobytes() == second.matrix.tobytes()


def test_windows_stay_in_their_sentence_and_take_every_reach():
    sentence = np.repeat(np.arange(300), np.arange(300) % 15 + 1)
    tokens = np.insert(sentence, np.flatnonzero(np.diff(sentence)) + 1, -1).astype(np.int32)
    sampler = Sampler(np.bincount(sentence), window=3, sample=0)
    centres, starts, stops = sampler.windows(tokens, np.random.default_rng(0))
    assert centres.tolist() == sentence.tolist()
    assert (centres[starts] == centres).all() and (centres[stops - 1] == centres).all()
    at = np.arange(len(centres))
    assert set(at - starts) == set(stops - 1 - at) == {0, 1, 2, 3}


def test_the_huffman_codes_have_the_textbook_lengths():
    parent = huffman_tree(np.array([45, 16, 13, 12, 9, 5])).parent

    def depth(node):
        return 0 if node == len(parent) - 1 else 1 + depth(parent[node])

    assert [depth(term) for term in range(6)] == [1, 3, 3, 3, 4, 4]


@both_architectures
def test_terms_that_share_all_their_subwords_do_not_diverge(build_texts, architecture):
    choose = random.Random(0).choices
    topics = [[f"{n:010b}" for n in range(start, 400, 2)] for start in (0, 1)]
    texts = [" ".join(choose(topics[n % 2], k=20)) for n in range(5000)]
    settings = TOKENISED | {"fasttext.architecture": architecture}
    model = build_texts(texts, only="fasttext", settings=settings).fasttext
    assert set(model.similar(topics[0][77])["term"]) <= set(topics[0])


@pytest.mark.parametrize("stage", ["word2vec", "fasttext"])
@both_architectures
def test_divergence_is_an_error_that_names_the_fix(build_texts, stage, architecture):
    settings = {f"{stage}.learning_rate": 50, f"{stage}.architecture": architecture}
    with pytest.raises(malmoi.MalmoiError, match=rf"diverged.*--set {stage}\.learning_rate"):
        build_texts(topic_texts(), only=stage, settings=TOKENISED | settings)


def test_lone_words_are_skipped(build_texts):
    built = build_texts((TOPICS[0] + TOPICS[1]) * 5, only="word2vec", settings=TOKENISED)
    assert "no sentence holds two terms" in built.summary["stages"]["word2vec"]["reason"]
