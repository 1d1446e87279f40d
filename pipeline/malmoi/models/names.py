"""The terms that only repeat a group's name, and so say nothing about it."""

import re
from collections.abc import Iterable

from malmoi.corpus.groups import PERIODS
from malmoi.corpus.letters import letters_of

# 3월, 2026년, 26.3.5, 1분기, and bare numbers, which are what is left of ’26. 3. 5.
_DATE = re.compile(r"(?:[\d./-]++(?:년도?|월|일|분기|주차)?)+")
_WORD = re.compile(r"[^\W_]+")


def is_date(term: str) -> bool:
    return _DATE.fullmatch(term) is not None


class OwnName:
    def __init__(self, values: Iterable[tuple[str, str | None]]) -> None:
        """Each value comes with its column."""
        self._has_period = False
        self._letters = []
        self._words: set[str] = set()
        for column, value in values:
            if column in ("date", *PERIODS):
                self._has_period = True
            elif value:
                self._letters.append(letters_of(value))
                self._words.update(_WORD.findall(value.lower()))

    def holds(self, feature: str) -> bool:
        """A feature is a term, or several with spaces between them."""
        return all(map(self._holds_term, feature.split()))

    def _holds_term(self, term: str) -> bool:
        if term.lower() in self._words or (self._has_period and is_date(term)):
            return True
        # A single letter stands inside many a name by chance, and so does a short Latin word.
        letters = letters_of(term)
        is_long = len(letters) >= (4 if letters.isascii() and letters.isalpha() else 2)
        return is_long and any(letters in name for name in self._letters)
