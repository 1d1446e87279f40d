"""Scores, continues and completes text with the stored n-grams."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from malmoi.corpus.language import Language, Texts, as_list
from malmoi.errors import InputError
from malmoi.models.lm.answers import around_blank, fill_frame, next_frame, text_scores, token_scores
from malmoi.models.lm.blanks import Fill, ranked_fills
from malmoi.models.lm.ngrams import NgramTable
from malmoi.models.lm.reading import Reader
from malmoi.models.lm.sampling import Sampler
from malmoi.models.lm.settings import LmSettings
from malmoi.models.lm.tokens import BEGIN, END, MARKS, SPACE, UNKNOWN
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, top

# The tags that a word can begin and end with.
_BEGINS_WORD = re.compile("N|V[VAX]|M|XP|XR|IC|S[LNH]")
_ENDS_WORD = re.compile("N|M|J|E[CFT]|XSN|XSM|IC|S[LNH]")


class LanguageModel:
    def __init__(self, tables: Tables, settings: LmSettings, language: Language) -> None:
        self.order = settings.order
        self.table = NgramTable(tables, settings)
        self._reader = Reader(language, settings.unit)
        self._tokens: list[str] = self.table.tokens.to_pylist()
        self._ids = {token: i for i, token in enumerate(self._tokens) if i > END}

    def ngrams(self, order: int | None = None) -> pd.DataFrame:
        """The n-grams of one order (by default the highest), the commonest first:
        ngram, count, probability."""
        order = self.order if order is None else order
        if not 1 <= order <= self.order:
            raise InputError(f"This model has the orders 1 to {self.order}, not {order}.")
        rows = self.table.rows_of(order)
        texts = self.table.texts(order)
        probability = 10 ** self.table.log_prob[rows].astype(float)
        frame = pd.DataFrame(
            {
                "ngram": texts.to_pandas(),
                "count": self.table.count[rows],
                "probability": probability,
            }
        )
        return frame.sort_values("count", ascending=False, kind="stable", ignore_index=True)

    def score(self, texts: Texts, *, per_token: bool = False) -> pd.DataFrame:
        """For each text: its log10 probability, its tokens (with one `</s>` per sentence), how many
        of them are unknown, and its perplexity.

        Or for each token: its text's number, token, log_prob and oov.
        """
        texts = as_list(texts)
        sentences = self._reader.sentences(texts)
        stream = self._to_stream(tokens for _, tokens in sentences)
        is_predicted = stream != BEGIN
        log_probs = self.table.log_probs(stream)[is_predicted]
        self.table.release()
        is_unknown = stream[is_predicted] == UNKNOWN
        text_of_sentence = np.array([number for number, _ in sentences], np.int64)
        text_of = text_of_sentence.repeat([len(tokens) + 1 for _, tokens in sentences])
        if per_token:
            predicted = []
            for _, tokens in sentences:
                predicted += [*tokens, MARKS[END]]
            return token_scores(predicted, text_of, log_probs, is_unknown)
        return text_scores(texts, text_of, log_probs, is_unknown)

    def next(self, text: str = "", k: int = 10) -> pd.DataFrame:
        """The likeliest tokens after a text: token, form, tag, probability."""
        given = self._reader.last_sentence(text)
        log_probs = self.table.next_log_probs([BEGIN, *self._to_ids(given)])
        self.table.release()
        rows = []
        for token_id in top(log_probs, k).tolist():
            if np.isfinite(log_probs[token_id]):
                token = self._tokens[token_id]
                form, tag = self._reader.form_and_tag(token)
                rows.append((token, form, tag, 10 ** log_probs[token_id]))
        return next_frame(rows)

    def generate(
        self,
        text: str = "",
        *,
        seed: int = 0,
        temperature: float = 1.0,
        top_k: int | None = 50,
        max_tokens: int = 80,
    ) -> str:
        """The text, continued to the end of its sentence.

        At temperature 0 each token is the likeliest one.
        """
        if temperature < 0 or seed < 0 or (top_k is not None and top_k < 1):
            raise InputError(
                "The temperature and the seed cannot be negative, and top_k must be 1 or more."
            )
        given = self._reader.last_sentence(text)
        sampler = Sampler(self.table, seed, temperature, top_k)
        ids = sampler.continuation([BEGIN, *self._to_ids(given)], max_tokens)
        self.table.release()
        new = [self._tokens[i] for i in ids]
        return self._continued(text, given, new)

    def fill(self, text: str, k: int = 10) -> pd.DataFrame:
        """The words that best fill the one blank (`___`) in a text: word, probability."""
        before, after = around_blank(text)
        left = [BEGIN, *self._to_ids(self._reader.last_sentence(before))]
        right = self._to_ids(self._tokens_after_blank(after)) or [END]
        words_have_parts = self._reader.has_tags or self._reader.unit == "syllables"
        longest = 3 if words_have_parts else 1
        shares: dict[str, float] = {}
        for fill, share in ranked_fills(self.table, left, right, self._is_word, longest):
            if len(shares) == k:
                break
            word = self._reader.join([self._tokens[i] for i in fill])
            shares.setdefault(word, share)
        self.table.release()
        return fill_frame(shares)

    def _tokens_after_blank(self, text: str) -> list[str]:
        """Up to the end of the blank's sentence."""
        sentences = self._reader.sentences([text])
        tokens = sentences[0][1] if sentences else []
        if self._reader.unit == "syllables" and text[:1].isspace():
            return [SPACE, *tokens]
        return tokens

    def _to_stream(self, sentences: Iterable[list[str]]) -> Array:
        ids = []
        for tokens in sentences:
            ids += [BEGIN, *self._to_ids(tokens), END]
        return np.array(ids, np.int32)

    def _to_ids(self, tokens: Iterable[str]) -> list[int]:
        return [self._ids.get(token, UNKNOWN) for token in tokens]

    def _is_word(self, fill: Fill) -> bool:
        tokens = [self._tokens[i] for i in fill]
        if not self._reader.has_tags:
            return SPACE not in tokens
        tags = [self._reader.form_and_tag(token)[1] for token in tokens]
        # Only particles, endings, affixes and the copula attach to the morpheme before them.
        is_one_word = all(tag[0] in "JEX" or tag == "VCP" for tag in tags[1:])
        return is_one_word and bool(_BEGINS_WORD.match(tags[0]) and _ENDS_WORD.match(tags[-1]))

    def _continued(self, text: str, given: list[str], new: list[str]) -> str:
        """The text stays as it was typed, unless its last word fuses with what follows (가 + 았다)."""
        before = self._reader.join(given)
        whole = self._reader.join([*given, *new])
        if not given:
            return f"{text.rstrip()} {whole}".strip()
        if whole.startswith(before):
            typed = text if before.endswith(" ") else text.rstrip()
            return typed + whole.removeprefix(before)
        kept = len(before.split()) - 1
        return " ".join([*text.split()[:-1], *whole.split()[kept:]])
