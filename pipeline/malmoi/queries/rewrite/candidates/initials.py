"""Words typed as their initial consonants: ㅈㅈㄷ for 제주도, and ㅁㅅㅇㅇㅍ for 무선 이어폰."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import product

import numpy as np

from malmoi.korean.jamo import initials
from malmoi.korean.keyboard import keystrokes
from malmoi.queries.path import Path
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.ranking import Candidate
from malmoi.queries.rewrite.stretches import stretches

_CONSONANTS = re.compile("[ㄱ-ㅎ]{2,14}")
_MOST = 5  # candidates, and words for either half


class Initials:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection

    def __call__(self, path: Path) -> Iterator[Candidate]:
        for stretch in stretches(path):
            letters = keystrokes(stretch.text)  # Windows makes ㄳ of ㄱㅅ
            if not _CONSONANTS.fullmatch(letters):
                continue
            found = {"".join(words): words for words in self._phrases(letters)}
            counts = {word: self._collection.occurrences(word) for word in found}
            for word in heapq.nlargest(_MOST, filter(counts.get, found), key=counts.__getitem__):
                features = {"initials": 1.0, "initials_length": math.log(len(letters) / 3)}
                yield Candidate(
                    stretch.start, stretch.end, self._written(found[word]), "initials", features
                )

    def _written(self, words: tuple[str, ...]) -> str:
        """Together or apart, as the collection mostly writes them."""
        joined = "".join(words)
        is_solid = 2 * self._collection.count(joined) >= self._collection.occurrences(joined)
        return joined if is_solid else " ".join(words)

    def _phrases(self, letters: str) -> Iterator[tuple[str, ...]]:
        """Of one word or two."""
        yield from product(self._words.get(letters, ()))
        for cut in range(2, len(letters) - 1):
            halves = [self._words.get(half, ()) for half in (letters[:cut], letters[cut:])]
            yield from product(*halves)

    @cached_property
    def _words(self) -> dict[str, list[str]]:
        """The commonest for any initials."""
        spellings = self._collection.spellings
        words: dict[str, list[str]] = defaultdict(list)
        for row in np.argsort(-spellings.counts, kind="stable").tolist():
            alike = words[initials(spellings.words[row])]
            if len(alike) < 2 * _MOST:
                alike.append(spellings.words[row])
        return dict(words)
