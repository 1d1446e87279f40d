"""Letters typed on the wrong keyboard layout, or half on it: wpwneh, ㅜㅑㅏㄷ, sk이키."""

import math
import re
from collections.abc import Iterator

from malmoi.korean.jamo import LOOSE_VOWEL, SYLLABLES, is_korean
from malmoi.korean.keyboard import from_keys, keystrokes, to_keys
from malmoi.queries.path import Path
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.ranking import Candidate
from malmoi.queries.rewrite.stretches import EMOTICON

_LETTERS = re.compile(f"[{SYLLABLES}ㄱ-ㅣA-Za-z]{{1,60}}")
_LATIN = re.compile("[A-Za-z]+")
# macOS makes one tense consonant of a key that is pressed twice.
_TWICE = str.maketrans({"ㄲ": "ㄱㄱ", "ㄸ": "ㄷㄷ", "ㅃ": "ㅂㅂ", "ㅆ": "ㅅㅅ", "ㅉ": "ㅈㅈ"})


class Keyboard:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection

    def __call__(self, path: Path) -> Iterator[Candidate]:
        text = path.normalized.text
        for match in _LETTERS.finditer(text):
            typed = match[0]
            if EMOTICON.fullmatch(typed):
                continue
            yield from self._in_latin(typed, match.start())
            found = list(self._in_hangul(typed, match.start()))
            if not found and text[match.end() : match.end() + 1].isdigit():
                found += self._in_hangul(typed[:-1], match.start())  # the s of s24 is meant
            yield from found

    def _in_hangul(self, typed: str, start: int) -> Iterator[Candidate]:
        """Shift matters, but Caps Lock may be on, and a phone may capitalise the first letter."""
        if not _LATIN.search(typed):
            return
        for keys in [typed, typed[:1].lower() + typed[1:], typed.swapcase(), typed.lower()]:
            word = from_keys(to_keys(keys))
            if not is_korean(word) or word == typed:
                continue
            steps = self._collection.queries.path(word).steps
            if any(step.kind != "unknown" for step in steps):
                features = {
                    "to_hangul": 1.0,
                    "to_hangul_capitals": typed.isupper(),
                    "to_hangul_half": not typed.isascii(),
                    "to_hangul_keys": math.log(sum(map(str.isascii, typed)) / 6),
                }
                # One syllable never suffices: sk and dna are words too.
                yield Candidate(
                    start, start + len(typed), word, "keyboard", features, may_replace=len(word) > 1
                )
                return

    def _in_latin(self, typed: str, start: int) -> Iterator[Candidate]:
        keys = keystrokes(typed)
        for word in dict.fromkeys([to_keys(keys).lower(), to_keys(keys.translate(_TWICE)).lower()]):
            if len(word) > 1 and word != typed.lower() and self._collection.count(word):
                features = {
                    "to_latin": 1.0,
                    "to_latin_well_formed": is_korean(typed),
                    "to_latin_loose_vowel": bool(LOOSE_VOWEL.search(typed)),
                    "to_latin_keys": math.log(len(word) / 6),
                }
                end = start + len(typed)
                yield Candidate(start, end, word, "keyboard", features, may_replace=len(typed) > 1)
