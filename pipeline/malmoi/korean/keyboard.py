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
_TO_LETTERS = str.maketrans(
    {key.upper(): letter for key, letter in _LETTER_OF.items()} | _LETTER_OF
)
_TO_KEYS = str.maketrans({letter: key for key, letter in _LETTER_OF.items()})
_SPLIT = str.maketrans(PAIRS)
_JOINED = {pair: letter for letter, pair in PAIRS.items()}

_VOWEL = "|".join([*(pair for pair in _JOINED if pair[0] in VOWELS), f"[{VOWELS}]"])
_FINAL = "|".join(
    [*(pair for pair in _JOINED if pair[0] in INITIALS), "[ㄱㄲㄴㄷㄹㅁㅂㅅㅆㅇㅈㅊㅋㅌㅍㅎ]"]
)
# A consonant closes a syllable unless a vowel follows it.
_SYLLABLE = re.compile(f"([{INITIALS}])({_VOWEL})(?:({_FINAL})(?![{VOWELS}]))?")


def keystrokes(text: str) -> str:
    """One letter per key: 닭 gives ㄷㅏㄹㄱ."""
    return to_jamo(text).translate(_SPLIT)


def compose(letters: str) -> str:
    """Put letters together as an input method does."""
    return _SYLLABLE.sub(
        lambda match: syllable_of(*(_JOINED.get(part, part) for part in match.groups(""))), letters
    )


def to_keys(text: str) -> str:
    """제주도 gives wpwneh."""
    return keystrokes(text).translate(_TO_KEYS)


def from_keys(keys: str) -> str:
    """wpwneh gives 제주도."""
    return compose(keys.translate(_TO_LETTERS))


def neighbouring_keys() -> list[tuple[str, str]]:
    """The pairs of keys that touch, as Latin letters."""
    place = {
        key: (row, column + row * 0.4)
        for row, keys in enumerate(_ROWS)
        for column, key in enumerate(keys)
    }
    return [
        (a, b)
        for a, (row_a, x_a) in place.items()
        for b, (row_b, x_b) in place.items()
        if a < b and abs(row_a - row_b) <= 1 and abs(x_a - x_b) <= 1.01
    ]
