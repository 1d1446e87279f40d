import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import precision_recall_fscore_support

import malmoi
from conftest import SAMPLE, TOKENISED, assert_same_tables, run_json
from malmoi.corpus import documents
from malmoi.korean.tags import NO_TAG
from malmoi.models.classifier import morphemes
from malmoi.models.classifier.choosing import choose_features
from malmoi.models.classifier.examples import read_examples
from malmoi.models.classifier.features import Bags
from malmoi.models.classifier.network import descend, network_of, probabilities
from malmoi.models.classifier.settings import ClassifierSettings
from malmoi.store.machine import Machine
from malmoi.store.stage import Context
from malmoi.store.tables import MemoryTable

WITHOUT_WORD2VEC = {**TOKENISED, "word2vec.min_count": 10**6}


def build(out, texts, labels, settings=WITHOUT_WORD2VEC, **options):
    frame = pd.DataFrame({"text": texts, "label": labels})
    return malmoi.build(
        frame, out=out, label="label", only="classifier", settings=settings, **options
    )


def held_out(built):
    """Every tenth document of each label."""
    table = built.table("documents")
    return table[table.groupby("label").cumcount() % 10 == 9]


@pytest.mark.parametrize("layers", [0, 2])
def test_a_step_follows_the_gradient_of_a_plain_numpy_loss(layers):
    dim, rows, label = 20, [4, 1, 4], 2
    random, bounds = np.random.default_rng(0), np.cumsum([0, *[dim] * layers, 3])
    before = [random.normal(0, 0.3, shape) for shape in ((6, dim), (bounds[-1], dim), bounds[-1])]

    def loss():
        vectors, weights, biases = before
        values = vectors[rows].mean(axis=0)
        for layer in range(layers + 1):
            units = slice(bounds[layer], bounds[layer + 1])
            values = weights[units] @ (np.maximum(values, 0) if layer else values) + biases[units]
        return np.log(np.exp(values).sum()) - values[label]

    network, bags = (
        network_of(*before, bounds),
        Bags(np.array(rows, np.int32), np.int32([0, 3])),
    )
    assert probabilities(network, bags)[0, label] == pytest.approx(np.exp(-loss()), rel=1e-5)
    descend(
        network,
        bags,
        np.array([label], np.int32),
        np.array([0]),
        np.array([1, 0.5], np.float32),
        0.0,
        0,
    )
    after = (network.vectors[:, :dim], network.weights[:, :dim], network.biases)
    for old, new, rate in zip(before, after, (1, 0.5, 0.5), strict=True):
        gradient, untouched = np.zeros_like(old), loss()
        for place in np.ndindex(old.shape):
            old[place] += 1e-7
            gradient[place] = (loss() - untouched) / 1e-7
            old[place] -= 1e-7
        assert np.abs(gradient).max() > 0.01
        np.testing.assert_allclose(old - new, rate * gradient, atol=1e-5)


def test_dropout_leaves_out_its_share_of_the_vectors():
    network = network_of(np.zeros((2000, 2)), np.eye(2), np.zeros(2), np.array([0, 2]))
    bags = Bags(np.arange(2000, dtype=np.int32), np.int32([0, 2000]))
    descend(network, bags, np.array([0], np.int32), np.array([0]), np.ones(2, np.float32), 0.3, 1)
    assert (network.vectors[:, 0] == 0).mean() == pytest.approx(0.3, abs=0.03)


def test_it_learns_the_sample(sample):
    found = sample.classifier.predict(
        ["방이 깨끗하고 친절해서 좋았어요", "너무 불친절하고 맛도 없어서 실망했어요", "", "<br>"]
    )
    assert list(found.columns) == ["text", "label", "probability"]
    assert found["label"].tolist() == ["positive", "negative", "positive", "positive"]
    assert found["probability"][2:].tolist() == pytest.approx([0.6, 0.6], abs=0.03)
    assert sample.classifier.scores()["accuracy"][0] > 0.72
    assert sample.classifier.predict([]).empty
    assert len(sample.classifier.predict("")) == 1


def test_the_stored_scores_are_those_of_the_held_out_documents(sample, tmp_path):
    cases, scores = held_out(sample), sample.classifier.scores().set_index("model")
    rest = pd.read_csv(SAMPLE)
    rest.loc[rest["id"].isin(cases["id"]), "label"] = None
    topics = malmoi.build(rest, out=tmp_path, id="id", label="label", only="topics").topics.score(
        cases["text"]
    )
    predictions = {
        "classifier": sample.classifier.predict(cases["text"])["label"].to_numpy(),
        "topics": topics["label"][:2].to_numpy()[
            topics["probability"].to_numpy().reshape(-1, 2).argmax(axis=1)
        ],
    }
    for model, predicted in predictions.items():
        stored, accuracy = scores.loc[model], (predicted == cases["label"].to_numpy()).mean()
        expected = precision_recall_fscore_support(cases["label"], predicted, average=None)
        np.testing.assert_allclose(stored[["precision", "recall", "f1", "documents"]].T, expected)
        assert stored["accuracy"].tolist() == pytest.approx([accuracy] * 2)
        assert f"{accuracy:.1%}" in sample.manifest.stages["classifier"].notes[0]
    majority = cases["label"].value_counts(normalize=True).max()
    assert sample.classifier.majority == pytest.approx(majority)
    assert "majority" in sample.classifier._repr_html_()
    assert f"commonest label: {majority:.1%}" in sample.manifest.stages["classifier"].notes[0]


def test_probabilities_follow_the_noise_in_the_labels(tmp_path):
    """A text's first word gives its label three times in four, and its other words nothing."""
    random = np.random.default_rng(0)
    labels = random.integers(2, size=3000)
    cues = np.where(random.random(3000) < 0.75, labels, 1 - labels)
    noise = random.integers(2000, size=(3000, 8))
    texts = [
        f"c{cue} " + " ".join(f"w{n}" for n in row) for cue, row in zip(cues, noise, strict=True)
    ]
    settings = {**WITHOUT_WORD2VEC, "classifier.held_out": 0.3}
    built = build(tmp_path, texts[:1500], labels[:1500].astype(str), settings)
    found = built.classifier.predict(texts[1500:])
    accuracy = (found["label"] == labels[1500:].astype(str)).mean()
    assert accuracy > 0.55
    assert found["probability"].mean() == pytest.approx(accuracy, abs=0.06)


def test_a_few_right_answers_do_not_make_it_certain(tmp_path):
    built = build(tmp_path, ["좋다", "싫다"] * 20, ["up", "down"] * 20)
    held_out_documents = len(held_out(built))
    by_succession = (held_out_documents + 1) / (held_out_documents + 2)
    assert built.classifier.predict("좋다")["probability"][0] == pytest.approx(
        by_succession, abs=0.03
    )


def test_held_out_and_unlabelled_texts_teach_nothing(tmp_path):
    built = build(tmp_path, [f"w{n} w{n}" for n in range(90)], ["a", "b", None] * 30)
    table = built.table("documents").drop(held_out(built).index).dropna()
    assert len(table) == 54
    assert set(built.table("classifier_vectors")["token"]) == {
        "<unk>",
        "<s>",
        "</s>",
        *" ".join(table["text"]).split(),
    }


def test_word_order_tells_three_labels_apart_without_word2vec(tmp_path):
    orders = ["가 나 다", "다 나 가", "나 가 다"]
    built = build(tmp_path, orders * 40, ["x", "y", "z"] * 40)
    assert not built.has("word2vec")
    assert built.classifier.predict([f"<s> 처음 {text}" for text in orders])["label"].tolist() == [
        "x",
        "y",
        "z",
    ]
    assert built.classifier.probabilities(orders).sum(axis=1).tolist() == pytest.approx([1, 1, 1])


def test_tokens_start_from_their_terms_vectors(tmp_path):
    settings = {"classifier.learning_rate": 1e-9, "classifier.dim": 16, "word2vec.dim": 16}
    built = malmoi.build(SAMPLE, out=tmp_path, label="label", only="classifier", settings=settings)
    vectors = built.table("classifier_vectors").query("prefix < 0").set_index("token")["vector"]
    ours = np.stack(vectors[["숙소/NNG", "먹/VV", "깨끗/XR"]])
    theirs = np.stack(
        built.table("word2vec").set_index("term")["vector"][["숙소", "먹다", "깨끗하다"]]
    )
    np.testing.assert_allclose(
        ours @ ours.T / (ours**2).sum(), theirs @ theirs.T / (theirs**2).sum(), atol=1e-4
    )
    assert np.abs(vectors["이/JKS"]).max() < 1e-6


@pytest.mark.parametrize("memory", [10**5, 10**9])
def test_the_commonest_ngrams_get_vectors_in_any_memory(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(morphemes, "BLOCK", 500)
    texts = np.random.default_rng(0).choice(list("abcdefgh"), (300, 10))
    doc = np.repeat(np.arange(300), 10)
    tables = {
        "documents": pa.table({"label": ["x"] * 299 + ["y"]}),
        "morphemes": pa.table({"doc": doc, "form": texts.ravel(), "tag": [NO_TAG] * 3000}),
    }
    settings = ClassifierSettings(max_ngrams=30)
    examples = read_examples({k: MemoryTable(v) for k, v in tables.items()}, settings, tmp_path)
    features = choose_features(examples, settings, Context(None, tmp_path, Machine(1, memory)))
    ngrams = []
    for row in features.to_table().to_pylist():
        ngrams.append((*(ngrams[row["prefix"]] if row["prefix"] >= 0 else ()), row["token"]))

    row_of = {ngram: row for row, ngram in enumerate(ngrams)}
    marked = [("<s>", *text, "</s>") for text in texts[examples.is_training].tolist()]
    for n in (2, 3):
        counts = Counter(text[at : at + n] for text in marked for at in range(len(text) - n + 1))
        known = [ngram for ngram in counts if ngram[:-1] in row_of]
        known.sort(key=lambda ngram: (-counts[ngram], row_of[ngram[:-1]], row_of[ngram[-1:]]))
        assert {ngram for ngram in ngrams if len(ngram) == n} == set(known[:30])

    bags = features.bags(features.rows_of(texts[:2].ravel().tolist()), np.arange(20) % 10 == 0)
    second = marked[1]
    held = [second[at : at + n] for n in (1, 2, 3) for at in range(len(second) - n + 1)]
    expected = sorted(row_of[ngram] for ngram in held if ngram in row_of)
    assert sorted(bags.rows[bags.bounds[1] : bags.bounds[2]]) == expected


def test_workers_and_shards_change_no_byte(tmp_path, monkeypatch):
    monkeypatch.setattr(morphemes, "BLOCK", 300)
    reviews = pd.read_csv(SAMPLE)[:200]
    texts, labels = reviews["text"], reviews["category"].where(reviews.index % 3 > 0)
    first = build(tmp_path / "a", texts, labels, TOKENISED, workers=3)
    monkeypatch.setattr(documents, "SHARD_BYTES", 300)
    second = build(tmp_path / "b", texts, labels, TOKENISED, workers=1)
    assert_same_tables(first, second)
    assert (
        first.manifest.stages["classifier"].tables
        == second.manifest.stages["classifier"].tables
        != {}
    )


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        ([None] * 40, "no document"),
        (["a"] * 40, "fewer than two"),
        (["a", "b"] * 5, "too few"),
        (range(40), "too few"),
    ],
)
def test_too_little_to_learn_from_says_how_to_name_a_column(tmp_path, labels, reason):
    built = build(tmp_path, ["좋다"] * len(labels), list(labels))
    with pytest.raises(malmoi.InputError, match=f"{reason}.*--label COL"):
        built.classifier.predict("좋다")


def test_a_rate_that_diverges_is_an_error(tmp_path):
    with pytest.raises(malmoi.InputError, match="learning_rate below"):
        build(
            tmp_path,
            ["가", "나"] * 20,
            ["a", "b"] * 20,
            {**WITHOUT_WORD2VEC, "classifier.learning_rate": 1e30},
        )


def test_the_commands_on_a_kept_column(tmp_path):
    frame = pd.DataFrame({"text": ["좋다", "싫다"] * 20, "mood": ["up", "down"] * 20})
    out = tmp_path / "out"
    built = malmoi.build(
        frame, out=out, only="classifier", settings={**WITHOUT_WORD2VEC, "classifier.by": "mood"}
    )
    assert [row["label"] for row in run_json("classify", out, stdin="싫다\n좋다\n")] == [
        "down",
        "up",
    ]

    cases = tmp_path / "cases.csv"
    cases.write_text(
        "글,mood,답\n좋다,up,up\n싫다,down,down\n좋다,up,other\n싫다,down,\n", encoding="utf-8"
    )
    (figures,) = run_json("evaluate", out, "classify", cases, "--text", "글", "--label", "답")
    assert (figures["texts"], figures["accuracy"]) == (3, pytest.approx(2 / 3))
    assert figures["majority"] == pytest.approx(1 / 3)
    scores = {row["label"]: (row["precision"], row["recall"]) for row in figures["labels"]}
    assert scores == {"down": (1, 1), "other": (0, 0), "up": (0.5, 1)}
    assert built.evaluate("classify", cases, text="글")["accuracy"] == 1
    with pytest.raises(malmoi.InputError, match="has one of the labels"):
        built.evaluate("classify", cases, text="mood", label="글")


def test_importing_the_stage_loads_no_heavy_library():
    code = "import sys, malmoi.models.classifier.stage; print(*{'numba', 'pandas'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
