"""What a half-typed text may become as more keys are pressed."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

from malmoi.korean.jamo import (
    INITIALS,
    PAIRS,
    VOWELS,
    final_of,
    initials,
    is_korean,
    syllable_of,
    to_jamo,
)
from malmoi.korean.keyboard import compose, from_keys, to_keys
from malmoi.korean.normalize import normalize

LOOSE_CONSONANT = re.compile(f"[{INITIALS}]")
_BEFORE_CONSONANT = re.compile(f".(?=[{INITIALS}])")
_LAST_CHARACTER = "\U0010ffff"

# Unicode puts the letters that a second key makes straight after the first one. These are the last of each.
_LAST_VOWEL = {"ㅗ": "ㅚ", "ㅜ": "ㅟ", "ㅡ": "ㅢ"}
_LAST_FINAL = {"": "ㅎ", "ㄱ": "ㄳ", "ㄴ": "ㄶ", "ㄹ": "ㅀ", "ㅂ": "ㅄ"}

# A keyboard joins the initials ㄱㅅ into ㄳ, and decomposed text has letters of its own.
_CONJOINING = {unicodedata.normalize("NFKD", letter): letter for letter in INITIALS + VOWELS}
_PLAIN_LETTERS = str.maketrans(PAIRS | _CONJOINING)


class Beginning(NamedTuple):
    """The texts that begin with `stem`, and go on with a character from `first` to `last`."""

    stem: str
    first: str = ""
    last: str = _LAST_CHARACTER

    @property
    def bounds(self) -> tuple[str, str]:
        return self.stem + self.first, self.stem + self.last + _LAST_CHARACTER

    @property
    def is_only_initials(self) -> bool:
        ends_in_initial = (self.first, self.last) in map(_syllables_of, INITIALS)
        return ends_in_initial and initials(self.stem) == self.stem

    @property
    def pattern(self) -> re.Pattern[str]:
        """In which a loose consonant stands for every syllable that it begins."""
        stem = LOOSE_CONSONANT.sub(_any_syllable, re.escape(self.stem))
        ending = f"[{re.escape(self.first)}-{re.escape(self.last)}]" if self.first else ""
        return re.compile(stem + ending)


def tidied(text: str) -> str:
    """With single spaces, of which a last one stays: it says that the word before it is finished."""
    plain = compose(normalize(text).text.translate(_PLAIN_LETTERS))
    return re.sub(r"\s+", " ", plain).lstrip()


def key_of(text: str) -> str:
    """What all spacings and cases of a query share."""
    return text.lower().replace(" ", "")


def cut_like(query: str, typed: str) -> tuple[str, str]:
    """A query's part up to where the typed text has its last space, and the rest."""
    letters = len(key_of(typed.rpartition(" ")[0]))
    ends = [at for at, letter in enumerate(query, 1) if letter != " "]
    cut = ends[:letters][-1]
    return query[:cut], query[cut:]


def in_other_layout(text: str) -> list[str]:
    """What the same keys give in the other mode of the keyboard, with and without Caps Lock."""
    others = [from_keys(text), from_keys(text.swapcase()), to_keys(text)]
    return [other for other in dict.fromkeys(others) if key_of(other) != key_of(text)]


def beginnings(text: str) -> list[Beginning]:
    """Every way to read a text. Only its last syllable can still change."""
    key = key_of(text)
    if not key or text.endswith(" "):
        return [Beginning(key)]
    return [_growing(reading) for reading in dict.fromkeys([key, *_with_finals_moved(key)])]


def cuts_at(word: str, cut: int) -> list[tuple[str, str]]:
    """A finished word of this length, and the beginning of the next. Nothing divides Latin letters."""
    head, tail = word[:cut], word[cut:]
    if not tail:
        return [(head[:-1] + opened[0], opened[1:]) for opened in _opened(head[-1])[:1]]
    return [] if (head[-1] + tail[0]).isascii() else [(head, tail)]


def _with_finals_moved(key: str) -> list[str]:
    """맨툼 may be 맨투ㅁ, and 나이킹ㄷ may be 나이키ㅇㄷ."""
    readings = [key[:-1] + opened for opened in _opened(key[-1])[:1]]
    if match := _BEFORE_CONSONANT.search(key):
        before, after = key[: match.start()], key[match.end() :]
        readings += [before + opened + after for opened in _opened(match[0])]
    return readings


def _opened(character: str) -> list[str]:
    """닭 gives 달ㄱ and 다ㄹㄱ."""
    if not (final := final_of(character)):
        return []
    initial, vowel, _ = list(to_jamo(character))
    keys = PAIRS.get(final, final)
    return [syllable_of(initial, vowel, keys[:kept]) + keys[kept:] for kept in range(len(keys))][
        ::-1
    ]


def _growing(key: str) -> Beginning:
    stem, last = key[:-1], key[-1]
    if last in INITIALS:
        return Beginning(stem, *_syllables_of(last))
    if not is_korean(last):
        return Beginning(stem, last, last)
    initial, vowel = list(to_jamo(last))[:2]
    final = final_of(last)
    last_vowel = vowel if final else _LAST_VOWEL.get(vowel, vowel)
    return Beginning(stem, last, syllable_of(initial, last_vowel, _LAST_FINAL.get(final, final)))


@cache
def _syllables_of(initial: str) -> tuple[str, str]:
    return syllable_of(initial, "ㅏ"), syllable_of(initial, "ㅣ", "ㅎ")


def _any_syllable(match: re.Match[str]) -> str:
    first, last = _syllables_of(match[0])
    return f"[{first}-{last}]"
