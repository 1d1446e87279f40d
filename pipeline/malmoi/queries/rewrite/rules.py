"""The user's rules and protected words, which may span several typed words."""

import re
from collections.abc import Iterator, Sequence

from malmoi.korean.particles import stems_of
from malmoi.queries.path import Path
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.edits import Edit
from malmoi.queries.rewrite.settings import RewriteSettings

# Kiwi now and then takes 있는 for a noun. A reading that is this much rarer than the other is such a slip.
_SLIP_RATIO = 30
_PUNCTUATION = re.compile(r"(\W*)(.*?)\W*")
_WORD = re.compile(r"\S+")
_TWO_LATIN_LETTERS = re.compile("[A-Za-z]{2}")


class Rules:
    def __init__(self, settings: RewriteSettings, collection: Collection) -> None:
        self._collection = collection
        self._protected = {"".join(word.split()) for word in settings.protected}
        self._protected_lengths = sorted(set(map(len, self._protected)))
        # A protected word is a rule that replaces nothing.
        protected = {" ".join(word.split()): "" for word in settings.protected}
        self._rules = dict(settings.rules) | protected
        self._longest = max((len(typed.split()) for typed in self._rules), default=0)

    def replacement(self, typed: str) -> str | None:
        return self._rules.get(typed.lower())

    def edits(self, path: Path) -> list[Edit]:
        """One without a text marks a protected word."""
        if not self._rules:
            return []
        text = path.normalized.text
        return [*self._between_spaces(list(_WORD.finditer(text))), *self._protected_in(text)]

    def _between_spaces(self, words: Sequence[re.Match[str]]) -> Iterator[Edit]:
        """The longest rule first."""
        at = 0
        while at < len(words):
            for stop in range(min(at + self._longest, len(words)), at, -1):
                if edit := self._for_words(words[at:stop]):
                    yield edit
                    at = stop - 1
                    break
            at += 1

    def _for_words(self, words: Sequence[re.Match[str]]) -> Edit | None:
        """Without punctuation around them or a particle after them, where that helps."""
        whole = " ".join(word[0] for word in words).lower()
        match = _PUNCTUATION.fullmatch(whole)
        assert match
        bare = [(len(match[1]), stem) for stem in (match[2], *self._stems(match[2]))]
        for skipped, text in [(0, whole), *bare]:
            if text in self._rules:
                end = words[-1].end() - (len(whole) - skipped - len(text))
                return Edit(words[0].start() + skipped, end, self._rules[text])
        return None

    def _stems(self, text: str) -> Iterator[str]:
        """Without a particle, unless that cuts into a word: a rule for 고양 leaves 고양이 alone."""
        count, last = self._collection.count, text.rpartition(" ")[2]
        stems = list(stems_of(last, shortest=1))
        for at, stem in enumerate(stems):
            if (found := text.removesuffix(last[len(stem) :])) in self._rules and not any(
                _SLIP_RATIO * count(word) > count(stem)
                or self._collection.dictionary.of(word).entry is not None
                for word in (*stems[at + 1 :], last)
            ):
                yield found

    def _protected_in(self, text: str) -> Iterator[Edit]:
        """However it is spaced, and inside an unspaced query too."""
        places = [at for at, character in enumerate(text) if not character.isspace()]
        letters = "".join(text[at].lower()[0] for at in places)
        for length in self._protected_lengths:
            for first in range(len(letters) - length + 1):
                if letters[first : first + length] in self._protected:
                    start, end = places[first], places[first + length - 1] + 1
                    if not _is_chance(text, start, end):
                        yield Edit(start, end, "")


def _is_chance(text: str, start: int, end: int) -> bool:
    """Whether these letters are the ends of two words (도김 in 제주도 김치), or cut a Latin one."""
    spans_words = " " in text[start:end] and text[start - 1 : start].isalpha()
    edges = text[max(start - 1, 0) : start + 1], text[end - 1 : end + 1]
    return spans_words or any(map(_TWO_LATIN_LETTERS.fullmatch, edges))
