"""The classifier stage. What needs numba or scipy is imported only to train."""

import numpy as np
import pyarrow as pa

from malmoi.corpus.groups import columns_for
from malmoi.models.classifier.examples import Examples, read_examples
from malmoi.models.classifier.scores import label_scores
from malmoi.models.classifier.settings import ClassifierSettings
from malmoi.models.vectors.ngram_vectors import with_vectors
from malmoi.store.stage import Batches, Context, Stage
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array

# In the first two, `vector`, a fixed_size_list<float32> of `dim` values, follows the
# declared columns.
VECTORS = pa.schema({"prefix": pa.int32(), "token": pa.string()})
UNITS = pa.schema({"layer": pa.int32(), "bias": pa.float32()})
LABELS = pa.schema({"label": pa.string(), "documents": pa.int64()})
SCORES = pa.schema(
    {"model": pa.string(), "label": pa.string(), "documents": pa.int64()}
    | dict.fromkeys(("precision", "recall", "f1", "accuracy"), pa.float64())
)

_LABELS_IN_NOTES = 5


def _run(tables: Tables, settings: ClassifierSettings, context: Context) -> Batches:
    examples = read_examples(tables, settings, context.scratch)
    from malmoi.models.classifier.baseline import topic_predictions
    from malmoi.models.classifier.calibration import apply_temperature, fit_temperature
    from malmoi.models.classifier.choosing import choose_features
    from malmoi.models.classifier.network import probabilities
    from malmoi.models.classifier.start import starting_vectors
    from malmoi.models.classifier.training import train

    features = choose_features(examples, settings, context)
    row_of = features.rows_of(examples.morphemes.tokens.to_pylist())
    vectors = starting_vectors(features, tables.get("word2vec"), settings.dim)
    training = (
        (features.bags(row_of.take(block.token), block.begins), block.labels)
        for block in examples.blocks(examples.is_training)
    )
    network = train(vectors, training, len(examples.labels), settings, context)

    unseen = (
        features.bags(row_of.take(block.token), block.begins)
        for block in examples.blocks(examples.is_held_out)
    )
    held_out = np.concatenate([probabilities(network, bags) for bags in unseen])
    apply_temperature(network, fit_temperature(held_out, examples.label_of[examples.is_held_out]))

    dims = slice(settings.dim)  # without the padding
    yield "classifier_vectors", with_vectors(features.to_table(), network.vectors[:, dims])
    layer = np.repeat(np.arange(settings.layers + 1), np.diff(network.layer_bounds))
    units = pa.table([layer, network.biases], UNITS.names)
    yield "classifier_units", with_vectors(units, network.weights[:, dims])
    sizes = np.bincount(examples.label_of[examples.is_training], minlength=len(examples.labels))
    yield "classifier_labels", pa.table([examples.labels, sizes], LABELS.names)

    ours = _scores("classifier", examples, held_out.argmax(axis=1))
    topics = _scores("topics", examples, topic_predictions(tables, examples, context))
    context.notes.extend(_notes(ours, topics))
    yield "classifier_scores", pa.concat_tables([ours, topics])


def _scores(model: str, examples: Examples, predicted: Array) -> pa.Table:
    truth = examples.label_of[examples.is_held_out]
    table = label_scores(examples.labels, truth, predicted)
    table = table.append_column("model", pa.repeat(model, len(table)))
    return table.append_column("accuracy", pa.repeat((truth == predicted).mean(), len(table)))


def _notes(ours: pa.Table, topics: pa.Table) -> list[str]:
    rows = ours.sort_by([("documents", "descending")]).to_pylist()
    documents = sum(row["documents"] for row in rows)
    accuracy = rows[0]["accuracy"]
    majority = rows[0]["documents"] / documents
    topics_accuracy = topics["accuracy"][0].as_py()
    notes = [
        f"Accuracy on {documents:,} held-out documents: {accuracy:.1%} "
        f"(always the commonest label: {majority:.1%}; topic models: {topics_accuracy:.1%})."
    ]
    line = "{label}: precision {precision:.1%}, recall {recall:.1%}, F1 {f1:.1%}."
    notes += [line.format(**row) for row in rows[:_LABELS_IN_NOTES] if row["documents"]]
    if len(rows) > _LABELS_IN_NOTES:
        notes.append("The table classifier_scores has every label.")
    return notes


CLASSIFIER = Stage(
    name="classifier",
    version=4,
    settings=ClassifierSettings,
    reads={
        "morphemes": ("doc", "form", "tag"),
        "terms": ("doc", "sentence", "term"),
        "vocabulary": ("term", "count"),
        "word2vec": ("term", "vector"),
    },
    also_reads=lambda settings: {"documents": columns_for(settings.by)},
    optional=("word2vec",),
    writes={
        "classifier_vectors": VECTORS,
        "classifier_units": UNITS,
        "classifier_labels": LABELS,
        "classifier_scores": SCORES,
    },
    libraries=("numba", "numpy", "scipy"),
    run=_run,
)
