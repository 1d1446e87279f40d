"""What causal and masked models share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd

from malmoi.corpus.language import Texts, as_list
from malmoi.errors import InputError
from malmoi.models.lm.answers import around_blank, fill_frame, text_scores, token_scores
from malmoi.models.pretrained.network import Network, Window
from malmoi.models.pretrained.vocabulary import Vocabulary
from malmoi.support.arrays import Array

_DEFAULT_WINDOW = 1024  # memory grows with the window times the vocabulary
_SMALLEST_WINDOW = 8


class PretrainedModel(ABC):
    kind: str

    def __init__(
        self, name: str, network: Network, vocabulary: Vocabulary, window: int | None
    ) -> None:
        self.name = name
        self._network = network
        self._vocabulary = vocabulary
        limit: int = vocabulary.tokenizer.model_max_length
        limit = min(limit, network.positions or limit)
        self.window = min(limit, _DEFAULT_WINDOW) if window is None else window
        if not _SMALLEST_WINDOW <= self.window <= limit:
            raise InputError(
                f"The window of {name} can be {_SMALLEST_WINDOW} to {limit:,} tokens, not {window}."
            )

    def __repr__(self) -> str:
        return f"<malmoi {self.kind} language model {self.name}>"

    def score(self, texts: Texts, *, per_token: bool = False) -> pd.DataFrame:
        """For each text: its log10 probability (from a masked model, its pseudo-log-likelihood),
        its tokens, how many of them are unknown, and its perplexity.

        Or for each token: its text's number, token, log_prob and oov.
        """
        texts = as_list(texts)
        ids_of = [self._vocabulary.ids(text) for text in texts]
        sizes = np.array([len(ids) for ids in ids_of], np.int64)
        text_of = np.arange(len(texts)).repeat(sizes)

        by_length = np.argsort(sizes, kind="stable")  # so that a batch needs little padding
        windows = chain.from_iterable(self._windows(ids_of[text]) for text in by_length)
        in_text_order = np.argsort(by_length.repeat(sizes[by_length]), kind="stable")
        log_probs = self._network.log_probs(windows)[in_text_order]

        ids = list(chain.from_iterable(ids_of))
        is_unknown = np.array([i == self._vocabulary.tokenizer.unk_token_id for i in ids], bool)
        if per_token:
            tokens = [self._vocabulary.token(i) for i in ids]
            return token_scores(tokens, text_of, log_probs, is_unknown)
        return text_scores(texts, text_of, log_probs, is_unknown)

    @abstractmethod
    def next(self, text: str = "", k: int = 10) -> pd.DataFrame:
        """The likeliest tokens after a text: token, form, tag, probability."""

    def fill(self, text: str, k: int = 10) -> pd.DataFrame:
        """The words of one token that best fill the one blank (`___`): word, probability."""
        before, after = around_blank(text)
        left = self._vocabulary.ids(before.rstrip(" "))  # the space belongs to the word's token
        right = self._vocabulary.continuing_ids(after)
        probability_of: dict[str, float] = {}
        for token_id, probability in self._fills(left, right, k):
            if len(probability_of) >= k:
                break
            probability_of.setdefault(self._vocabulary.form(token_id), probability)
        return fill_frame(probability_of)

    @abstractmethod
    def _windows(self, ids: list[int]) -> Iterator[Window]:
        """Together they predict each token once, in order."""

    @abstractmethod
    def _fills(self, left: list[int], right: list[int], k: int) -> Iterator[tuple[int, float]]:
        """Words with their probabilities, the likeliest first."""

    def _likeliest(self, probabilities: Array) -> list[int]:
        # A network may have more outputs than there are tokens.
        known = probabilities[: len(self._vocabulary)]
        order: list[int] = np.argsort(-known, kind="stable").tolist()
        return order


def centred(position: int, length: int, room: int) -> range:
    """Up to `room` of `length` places, with `position` as near to their middle as it can be."""
    start = max(0, min(position - room // 2, length - room))
    return range(start, min(start + room, length))
