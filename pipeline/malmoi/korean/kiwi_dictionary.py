"""What Kiwi's own model of Korean makes of a lone word. It tells a real word that a collection lacks from a slip."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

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
        entry = self.of(word).entry
        if entry is None:
            return []
        nearest = self._kiwi().most_similar_morphemes(entry, _NEIGHBOURS)
        neighbours = []
        for morpheme in nearest:
            is_predicate = morpheme.tag[0] == "V"
            term = morpheme.form + "다" if is_predicate else morpheme.form
            neighbours.append((term, morpheme.score - nearest[-1].score))
        return neighbours

    def similarities(self, word: str, others: Iterable[str]) -> list[float]:
        """By Kiwi's embeddings, which only the commoner entries have; else NaN."""
        kiwi = self._kiwi()
        entry = self.of(word).entry
        if entry is None:
            return [math.nan for _ in others]
        entries = [self.of(other).entry for other in others]
        return [
            math.nan if other is None else kiwi.morpheme_similarity(entry, other)
            for other in entries
        ]

    def _kiwi(self) -> Any:
        return load_kiwi(self._analyzer.words, self._analyzer.threads)

    def _analyze(self, word: str) -> WordAnalysis:
        tokens = self._kiwi().tokenize(word, match_options=0)
        tags = tuple(token.tag for token in tokens)
        has_unlisted_piece = any(token.oov for token in tokens)
        only_endings_follow = all(tag[0] == "E" for tag in tags[1:])
        is_entry = tokens and only_endings_follow and not has_unlisted_piece
        return WordAnalysis(
            log_prob=sum(token.score for token in tokens),
            forms=tuple(token.form for token in tokens),
            tags=tags,
            has_unlisted_piece=has_unlisted_piece,
            entry=tokens[0].id if is_entry else None,
        )
