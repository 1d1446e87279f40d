"""Labels new text with the stored network."""

import numpy as np
import pandas as pd

from malmoi.corpus.language import Language, Texts, as_list
from malmoi.models.classifier.features import Features
from malmoi.models.classifier.network import network_of, probabilities
from malmoi.models.classifier.settings import ClassifierSettings
from malmoi.models.lm.tokens import token_of
from malmoi.models.vectors.ngram_vectors import matrix_of
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, bounds_of, changes

_BATCH = 10_000  # texts that are analysed at once


class Classifier:
    def __init__(self, tables: Tables, settings: ClassifierSettings, language: Language) -> None:
        self._language = language
        self._scores = tables["classifier_scores"]
        vectors = tables["classifier_vectors"].read()
        units = tables["classifier_units"].read()
        labels = tables["classifier_labels"].read()
        self.labels: list[str] = labels["label"].to_pylist()
        self._sizes = labels["documents"].to_numpy()
        self._features = Features.from_table(vectors, settings.ngrams)
        layers = bounds_of(changes(units["layer"].to_numpy()))
        self._network = network_of(
            matrix_of(vectors), matrix_of(units), units["bias"].to_numpy(), layers
        )

    def predict(self, texts: Texts) -> pd.DataFrame:
        """A row per text: text, its likeliest label, and that label's probability."""
        texts = as_list(texts)
        chances = self._chances(texts)
        label = np.array(self.labels, dtype=object)[chances.argmax(axis=1)]
        return pd.DataFrame({"text": texts, "label": label, "probability": chances.max(axis=1)})

    def probabilities(self, texts: Texts) -> pd.DataFrame:
        """A row per text and a column per label.

        A text without tokens gets the labels' shares in training.
        """
        return pd.DataFrame(self._chances(as_list(texts)), columns=self.labels)

    def scores(self) -> pd.DataFrame:
        """On the held-out documents, for this model and the topic models: each label's
        scores, and the accuracy."""
        return self._scores.read().to_pandas()

    @property
    def majority(self) -> float:
        """The accuracy of always answering with the held-out documents' commonest label."""
        documents = self.scores().query("model == 'classifier'")["documents"]
        return float(documents.max() / documents.sum())

    def _chances(self, texts: list[str]) -> Array:
        result = np.tile(self._sizes / self._sizes.sum(), (len(texts), 1))
        for first in range(0, len(texts), _BATCH):
            batch = slice(first, first + _BATCH)
            self._fill(result[batch], texts[batch])
        return result

    def _fill(self, result: Array, texts: list[str]) -> None:
        """Overwrite the rows of the texts that have tokens."""
        morphemes = self._language.morphemes(texts)
        if not morphemes.form:
            return
        tokens = list(map(token_of, morphemes.form, morphemes.tag))
        sizes = np.diff(morphemes.bounds)
        begins = changes(np.repeat(np.arange(len(texts)), sizes))
        bags = self._features.bags(self._features.rows_of(tokens), begins)
        result[sizes > 0] = probabilities(self._network, bags)
