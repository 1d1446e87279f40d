"""What the topic models make of the held-out documents, when they too learn without them."""

import numpy as np
import pyarrow as pa
from scipy import sparse

from malmoi.corpus.term_ids import term_id_shards
from malmoi.models.classifier.examples import Examples
from malmoi.models.topics.stage import TOPICS, TopicsSettings
from malmoi.store.stage import Context, Skip
from malmoi.store.tables import MemoryTable, Tables
from malmoi.support.arrays import Array, positions_in


def topic_predictions(tables: Tables, examples: Examples, context: Context) -> Array:
    """The likeliest label of each held-out document."""
    trained_on = examples.label_of[examples.is_training]
    with np.errstate(divide="ignore"):
        prior = np.log(np.bincount(trained_on, minlength=len(examples.labels)))
    try:
        evidence = _evidence(tables, examples, context)
    except Skip:  # there are no terms
        return np.full(examples.is_held_out.sum(), prior.argmax())
    scores = (_held_out_terms(tables, examples) @ evidence).toarray() + prior
    best: Array = scores.argmax(axis=1)
    return best


def _evidence(tables: Tables, examples: Examples, context: Context) -> sparse.csr_array:
    """By term and label: the log of the term's probability over what it would be had
    the label never seen it."""
    settings = TopicsSettings.model_validate({})
    documents = MemoryTable(pa.table({"label": _training_labels(examples)}))
    topics = dict(TOPICS.run({**tables, "documents": documents}, settings, context))["topics"]

    counts = tables["vocabulary"].read("count")["count"].to_numpy()
    term = topics["term"].to_numpy()
    label = positions_in(topics["label"], pa.array(examples.labels))
    if_unseen = settings.smoothing * counts[term] / counts.sum()
    ratio = topics["probability"].to_numpy() / if_unseen
    return sparse.csr_array((np.log(ratio), (term, label)), (len(counts), len(examples.labels)))


def _training_labels(examples: Examples) -> pa.Array:
    """Each document's label, or null if it is not one to learn from."""
    codes = pa.array(examples.label_of, mask=~examples.is_training)
    return pa.DictionaryArray.from_arrays(codes, examples.labels)


def _held_out_terms(tables: Tables, examples: Examples) -> sparse.csr_array:
    held_out = np.flatnonzero(examples.is_held_out)
    rows = []
    terms = []
    for shard in term_id_shards(tables):
        is_held_out = examples.is_held_out[shard.doc]
        rows.append(np.searchsorted(held_out, shard.doc[is_held_out]))
        terms.append(shard.term[is_held_out])
    row = np.concatenate(rows)
    term = np.concatenate(terms)
    shape = (len(held_out), tables["vocabulary"].rows)
    return sparse.csr_array((np.ones(len(row)), (row, term)), shape)
