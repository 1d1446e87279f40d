"""What Kiwi's own model of Korean makes of a lone word. It tells a real word that a collection lacks from a slip."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from malmoi.korean.analyzer import Analyzer, load_kiwi

_NEIGHBOURS = 100


class WordAnalysis(NamedTuple):
    log_prob: float
    forms: tuple[str, ...]
    tags: tuple[str, ...]
    has_unlisted_piece: bool  # a morpheme that is not in Kiwi's dictionary
    entry: int | None  # the dictionary entry, if the word is one morpheme and its endings

    @property
    def is_common_word(self) -> bool:
        """A noun or adverb of the dictionary, and no name."""
        return self.entry is not None and self.tags in (("NNG",), ("MAG",))


class KiwiDictionary:
    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self.of = lru_cache(maxsize=1 << 16)(self._analyze)

    def neighbours(self, word: str) -> list[tuple[str, float]]:
        """Words of similar use, as terms, with the margin by which each beats the last of them."""
        if (entry := self.of(word).entry) is None:
            return []
        near = load_kiwi(self._analyzer.words, self._analyzer.threads).most_similar_morphemes(
            entry, _NEIGHBOURS
        )
        return [
            (m.form + ("다" if m.tag[0] == "V" else ""), m.score - near[-1].score) for m in near
        ]

    def similarities(self, word: str, others: Iterable[str]) -> list[float]:
        """By Kiwi's embeddings, which only the commoner entries have; else NaN."""
        kiwi, entry = load_kiwi(self._analyzer.words, self._analyzer.threads), self.of(word).entry
        entries = [None if entry is None else self.of(other).entry for other in others]
        return [
            math.nan if other is None else kiwi.morpheme_similarity(entry, other)
            for other in entries
        ]

    def _analyze(self, word: str) -> WordAnalysis:
        tokens = load_kiwi(self._analyzer.words, self._analyzer.threads).tokenize(
            word, match_options=0
        )
        forms, tags = tuple(token.form for token in tokens), tuple(token.tag for token in tokens)
        unlisted = any(token.oov for token in tokens)
        is_entry = tokens and not unlisted and all(tag[0] == "E" for tag in tags[1:])
        return WordAnalysis(
            sum(token.score for token in tokens),
            forms,
            tags,
            unlisted,
            tokens[0].id if is_entry else None,
        )
