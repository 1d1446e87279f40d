"""The labelled documents as tokens, and the part of them that is held out."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from malmoi.corpus.groups import groups_of
from malmoi.models.classifier.morphemes import Morphemes
from malmoi.models.classifier.settings import ClassifierSettings
from malmoi.store.stage import Skip
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, offsets_of

_FEWEST = 20  # documents to learn from
_MOST_HELD_OUT = 10_000  # enough to know the accuracy to a third of a point
_ADVICE = "name a column with --label COL or --set classifier.by=COL"


class Block(NamedTuple):
    """Some whole documents."""

    token: Array  # for each morpheme: its place in the `tokens` of `Morphemes`
    begins: Array  # true at a document's first morpheme
    labels: Array  # for each document


@dataclass(frozen=True)
class Examples:
    labels: list[str]
    label_of: Array  # for each document: its place in `labels`, or -1
    is_training: Array  # for each document
    is_held_out: Array
    morphemes: Morphemes

    def blocks(self, is_chosen: Array) -> Iterator[Block]:
        """The chosen documents, in order."""
        for docs, token in self.morphemes.blocks():
            chosen = is_chosen[docs]
            if chosen.any():
                sizes = self.morphemes.sizes[docs]
                token = token[np.repeat(chosen, sizes)]
                begins = np.zeros(len(token), dtype=bool)
                begins[offsets_of(sizes[chosen])[:-1]] = True
                yield Block(token, begins, self.label_of[docs][chosen])


def read_examples(tables: Tables, settings: ClassifierSettings, scratch: Path) -> Examples:
    labels, label_of = groups_of(tables["documents"], settings.by)
    if not labels:
        raise Skip(f"no document has a label; {_ADVICE}")
    morphemes = Morphemes(tables, label_of >= 0, scratch)
    is_example = morphemes.sizes > 0
    label = label_of[is_example]
    if len(np.unique(label)) < 2:
        raise Skip(f"the documents with text have fewer than two different labels; {_ADVICE}")
    share = min(settings.held_out, _MOST_HELD_OUT / len(label))
    is_held_out = np.zeros_like(is_example)
    is_held_out[is_example] = _every_nth_of_a_label(label, share)
    is_training = is_example & ~is_held_out
    if is_training.sum() < _FEWEST or not is_held_out.any():
        raise Skip(
            f"{len(label):,} documents with {len(labels):,} labels are too few to learn from and to hold some out; "
            f"label more, or {_ADVICE}"
        )
    return Examples(labels, label_of, is_training, is_held_out, morphemes)


def _every_nth_of_a_label(label: Array, share: float) -> Array:
    """Documents stand in the order of a hash, so this is a random sample.

    A label's first document is never in it.
    """
    chosen = np.zeros(len(label), dtype=bool)
    order = np.argsort(label, kind="stable")
    for documents in np.split(order, np.cumsum(np.bincount(label))):
        due = np.arange(len(documents) + 1) * share  # of the label's first so many documents
        chosen[documents] = np.diff(due.astype(np.int32)) > 0
    return chosen
