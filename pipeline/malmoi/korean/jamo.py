"""Hangul syllables as the letters (jamo) that they are made of."""

import re
from itertools import product

SYLLABLES = "가-힣"  # for a regular expression's character class
_KOREAN = re.compile(f"[{SYLLABLES}]+")
LOOSE_VOWEL = re.compile("[ㅏ-ㅣ]")
HALF_TYPED = re.compile("(?![ㅋㅎㅠㅜ])[ㄱ-ㅣ]")  # a loose letter that is no emoticon
INITIALS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ"
VOWELS = "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ"
FINALS = ["", *"ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ"]

# Unicode lists the syllables by initial, then vowel, then final.
_FIRST_SYLLABLE = ord("가")
_LETTERS = {
    code: "".join(letters)
    for code, letters in enumerate(product(INITIALS, VOWELS, FINALS), _FIRST_SYLLABLE)
}
_INITIALS = {code: letters[0] for code, letters in _LETTERS.items()}

# The letters that take two keys.
PAIRS = dict(
    zip(
        "ㄳㄵㄶㄺㄻㄼㄽㄾㄿㅀㅄㅘㅙㅚㅝㅞㅟㅢ",
        "ㄱㅅ ㄴㅈ ㄴㅎ ㄹㄱ ㄹㅁ ㄹㅂ ㄹㅅ ㄹㅌ ㄹㅍ ㄹㅎ ㅂㅅ ㅗㅏ ㅗㅐ ㅗㅣ ㅜㅓ ㅜㅔ ㅜㅣ ㅡㅣ".split(),
        strict=True,
    )
)


def to_jamo(text: str) -> str:
    """숙소 gives ㅅㅜㄱㅅㅗ. Other characters stay."""
    return text.translate(_LETTERS)


def initials(word: str) -> str:
    """제주도 gives ㅈㅈㄷ."""
    return word.translate(_INITIALS)


def is_korean(text: str) -> bool:
    """Whether a text is whole Hangul syllables, and nothing else."""
    return _KOREAN.fullmatch(text) is not None


def final_of(syllable: str) -> str:
    """The consonant that closes a syllable, or nothing."""
    return _LETTERS.get(ord(syllable), "")[2:]


def syllable_of(initial: str, vowel: str, final: str = "") -> str:
    opening = INITIALS.index(initial) * len(VOWELS) + VOWELS.index(vowel)
    return chr(_FIRST_SYLLABLE + opening * len(FINALS) + FINALS.index(final))
