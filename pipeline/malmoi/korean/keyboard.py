"""The standard two-set (두벌식) keyboard: what keys make a text, and what text keys make."""

import re

from malmoi.korean.jamo import INITIALS, PAIRS, VOWELS, syllable_of, to_jamo

_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_LETTER_OF = dict(
    zip(
        "".join(_ROWS) + "QWERTOP",
        "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡㅃㅉㄸㄲㅆㅒㅖ",
        strict=True,
    )
)
# Shift changes only the keys that have a second letter.
_SHIFTED = {key.upper(): letter for key, letter in _LETTER_OF.items()}
_TO_LETTERS = str.maketrans(_SHIFTED | _LETTER_OF)
_TO_KEYS = str.maketrans({letter: key for key, letter in _LETTER_OF.items()})
_SPLIT = str.maketrans(PAIRS)
_JOINED = {pair: letter for letter, pair in PAIRS.items()}

_VOWEL_PAIRS = [pair for pair in _JOINED if pair[0] in VOWELS]
_CONSONANT_PAIRS = [pair for pair in _JOINED if pair[0] in INITIALS]
_VOWEL = "|".join([*_VOWEL_PAIRS, f"[{VOWELS}]"])
_FINAL = "|".join([*_CONSONANT_PAIRS, "[ㄱㄲㄴㄷㄹㅁㅂㅅㅆㅇㅈㅊㅋㅌㅍㅎ]"])
# A consonant closes a syllable unless a vowel follows it.
_SYLLABLE = re.compile(f"([{INITIALS}])({_VOWEL})(?:({_FINAL})(?![{VOWELS}]))?")


def keystrokes(text: str) -> str:
    """One letter per key: 닭 gives ㄷㅏㄹㄱ."""
    return to_jamo(text).translate(_SPLIT)


def compose(letters: str) -> str:
    """Put letters together as an input method does."""
    return _SYLLABLE.sub(_syllable, letters)


def _syllable(match: re.Match[str]) -> str:
    initial, vowel, final = match.groups("")
    return syllable_of(initial, _JOINED.get(vowel, vowel), _JOINED.get(final, final))


def to_keys(text: str) -> str:
    """제주도 gives wpwneh."""
    return keystrokes(text).translate(_TO_KEYS)


def from_keys(keys: str) -> str:
    """wpwneh gives 제주도."""
    return compose(keys.translate(_TO_LETTERS))


def neighbouring_keys() -> list[tuple[str, str]]:
    """The pairs of keys that touch, as Latin letters."""
    place = {}
    for row, keys in enumerate(_ROWS):
        for column, key in enumerate(keys):
            place[key] = (row, column + row * 0.4)  # each row lies a little further right

    pairs = []
    for a, (row_a, x_a) in place.items():
        for b, (row_b, x_b) in place.items():
            if a < b and abs(row_a - row_b) <= 1 and abs(x_a - x_b) <= 1.01:
                pairs.append((a, b))
    return pairs
