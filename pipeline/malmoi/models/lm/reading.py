"""Between Korean text and the model's tokens, both ways."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from malmoi.corpus.language import Language
from malmoi.korean.analyzer import load_kiwi
from malmoi.models.lm.settings import Unit
from malmoi.models.lm.tokens import MARKS, SPACE, sentences_in, token_of
from malmoi.support.arrays import bounds_of, changes


class Reader:
    def __init__(self, language: Language, unit: Unit) -> None:
        self._language, self.unit = language, unit
        self.has_tags = unit == "morphemes" and language.analyzer.name == "kiwi"

    def sentences(self, texts: Sequence[str]) -> list[tuple[int, list[str]]]:
        """Each sentence's text number and tokens."""
        if self.unit != "morphemes":
            cut = partial(
                sentences_in,
                unit=self.unit,
                is_tokenised=self._language.analyzer.name == "whitespace",
            )
            return [(number, tokens) for number, text in enumerate(texts) for tokens in cut(text)]
        m = self._language.morphemes(texts)
        text_of = np.repeat(np.arange(len(texts)), np.diff(m.bounds))
        tokens, bounds = (
            list(map(token_of, m.form, m.tag)),
            bounds_of(changes(text_of, m.sentence)).tolist(),
        )
        return [(int(text_of[start]), tokens[start:stop]) for start, stop in pairwise(bounds)]

    def last_sentence(self, text: str) -> list[str]:
        """The tokens that a continuation of the text follows."""
        tokens = next((tokens for _, tokens in reversed(self.sentences([text]))), [])
        if self.has_tags and tokens and tokens[-1].endswith("/SF"):
            return []
        return (
            [*tokens, SPACE]
            if self.unit == "syllables" and tokens and text[-1].isspace()
            else tokens
        )

    def form_and_tag(self, token: str) -> tuple[str, str]:
        form, _, tag = token.rpartition("/")
        return (form, tag) if self.has_tags and token not in MARKS else (token, "")

    def join(self, tokens: Sequence[str]) -> str:
        if self.has_tags:
            analyzer = self._language.analyzer
            return (
                str(
                    load_kiwi(analyzer.words, analyzer.threads).join(map(self.form_and_tag, tokens))
                )
                if tokens
                else ""
            )
        return "".join(tokens).replace(SPACE, " ") if self.unit == "syllables" else " ".join(tokens)
