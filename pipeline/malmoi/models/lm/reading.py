"""Between Korean text and the model's tokens, both ways."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from malmoi.corpus.language import Language
from malmoi.korean.analyzer import load_kiwi
from malmoi.models.lm.settings import Unit
from malmoi.models.lm.tokens import MARKS, SPACE, sentences_in, token_of
from malmoi.support.arrays import bounds_of, changes


class Reader:
    def __init__(self, language: Language, unit: Unit) -> None:
        self._language = language
        self.unit = unit
        self.has_tags = unit == "morphemes" and language.analyzer.name == "kiwi"

    def sentences(self, texts: Sequence[str]) -> list[tuple[int, list[str]]]:
        """Each sentence's text number and tokens."""
        if self.unit == "morphemes":
            return self._morpheme_sentences(texts)
        is_tokenised = self._language.analyzer.name == "whitespace"
        sentences = []
        for number, text in enumerate(texts):
            for tokens in sentences_in(text, self.unit, is_tokenised=is_tokenised):
                sentences.append((number, tokens))
        return sentences

    def _morpheme_sentences(self, texts: Sequence[str]) -> list[tuple[int, list[str]]]:
        morphemes = self._language.morphemes(texts)
        tokens = list(map(token_of, morphemes.form, morphemes.tag))
        text_of = np.repeat(np.arange(len(texts)), np.diff(morphemes.bounds))
        bounds = bounds_of(changes(text_of, morphemes.sentence)).tolist()
        return [(int(text_of[start]), tokens[start:stop]) for start, stop in pairwise(bounds)]

    def last_sentence(self, text: str) -> list[str]:
        """The tokens that a continuation of the text follows."""
        sentences = self.sentences([text])
        tokens = sentences[-1][1] if sentences else []
        if not tokens:
            return []
        if self.has_tags and tokens[-1].endswith("/SF"):  # the sentence is over
            return []
        if self.unit == "syllables" and text[-1].isspace():
            return [*tokens, SPACE]
        return tokens

    def form_and_tag(self, token: str) -> tuple[str, str]:
        if not self.has_tags or token in MARKS:
            return token, ""
        form, _, tag = token.rpartition("/")
        return form, tag

    def join(self, tokens: Sequence[str]) -> str:
        if not tokens:
            return ""
        if self.has_tags:
            analyzer = self._language.analyzer
            kiwi = load_kiwi(analyzer.words, analyzer.threads)
            return str(kiwi.join(map(self.form_and_tag, tokens)))
        if self.unit == "syllables":
            return "".join(tokens).replace(SPACE, " ")
        return " ".join(tokens)
