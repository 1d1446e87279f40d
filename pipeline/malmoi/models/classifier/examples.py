"""The labelled documents as tokens, and the part of them that is held out."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from malmoi.corpus.groups import groups_of
from malmoi.models.classifier.settings import ClassifierSettings
from malmoi.models.lm.tokens import token_column
from malmoi.store.stage import Skip
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, changes, positions_of_shards

_FEWEST = 20  # documents to learn from
_MOST_HELD_OUT = 10_000  # enough to know the accuracy to a third of a point
_ADVICE = "name a column with --label COL or --set classifier.by=COL"


@dataclass(frozen=True)
class Examples:
    labels: list[str]
    label_of: Array  # for each document: its place in `labels`, or -1
    training: Array  # documents
    held_out: Array
    tokens: pa.Array  # distinct, in alphabetical order
    token: Array  # for each morpheme of a labelled document: its place in `tokens`
    doc: Array  # and its document

    def morphemes_of(self, documents: Array) -> tuple[Array, Array]:
        """The part of `token` that is in these documents, and where each of them begins."""
        is_chosen = np.zeros(len(self.label_of), dtype=bool)
        is_chosen[documents] = True
        chosen = is_chosen[self.doc]
        return self.token[chosen], changes(self.doc[chosen])


def read_examples(tables: Tables, settings: ClassifierSettings) -> Examples:
    labels, label_of = groups_of(tables["documents"], settings.by)
    if not labels:
        raise Skip(f"no document has a label; {_ADVICE}")
    tokens, token, doc = _labelled_morphemes(tables, label_of >= 0)
    documents = doc[changes(doc)]
    if len(np.unique(label_of[documents])) < 2:
        raise Skip(f"the documents with text have fewer than two different labels; {_ADVICE}")
    share = min(settings.held_out, _MOST_HELD_OUT / len(documents))
    is_held_out = _every_nth_of_a_label(label_of[documents], share)
    training = documents[~is_held_out]
    held_out = documents[is_held_out]
    if len(training) < _FEWEST or not len(held_out):
        raise Skip(
            f"{len(documents):,} documents with {len(labels):,} labels are too few to learn from and to hold some out; "
            f"label more, or {_ADVICE}"
        )
    return Examples(labels, label_of, training, held_out, tokens, token, doc)


def _labelled_morphemes(tables: Tables, is_labelled: Array) -> tuple[pa.Array, Array, Array]:
    """The `tokens`, `token` and `doc` of `Examples`."""
    columns = []
    docs = []
    for shard in tables["morphemes"].shards("doc", "form", "tag"):
        labelled = shard.filter(is_labelled[shard["doc"].to_numpy()])
        if len(labelled):
            columns.append(token_column(labelled))
            docs.append(labelled["doc"].to_numpy())
    dictionaries = [column.chunk(0).dictionary for column in columns]
    tokens = pa.chunked_array(dictionaries, pa.string()).unique().sort()
    empty = np.zeros(0, np.int32)  # there may be no shards
    token = np.concatenate([empty, *positions_of_shards(lambda: columns, tokens)])
    doc = np.concatenate([empty, *docs])
    return tokens, token, doc


def _every_nth_of_a_label(label: Array, share: float) -> Array:
    """Documents stand in the order of a hash, so this is a random sample.

    A label's first document is never in it.
    """
    order = np.argsort(label, kind="stable")
    sorted_labels = label[order]
    first_of_label = np.searchsorted(sorted_labels, sorted_labels)
    rank = np.empty(len(label), np.int64)  # among the documents with the same label
    rank[order] = np.arange(len(label)) - first_of_label
    chosen: Array = np.floor((rank + 1) * share) > np.floor(rank * share)
    return chosen
