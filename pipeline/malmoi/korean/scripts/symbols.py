"""Words of both scripts as small numbers, and the ways of reading letters and digits aloud."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np

from malmoi.korean.jamo import FINALS, INITIALS, SYLLABLES, VOWELS, syllable_of
from malmoi.support.arrays import Array

# The words that can be read. Digits alone are neither.
HANGUL = re.compile(f"(?=[0-9]*[{SYLLABLES}])[{SYLLABLES}0-9]{{1,20}}")
LATIN = re.compile("(?=[0-9]*[a-z])[a-z0-9]{1,40}")

# A symbol is a place in one of these. The first place marks the edge of a word.
LETTERS = " abcdefghijklmnopqrstuvwxyz0123456789"
SOUNDS = " ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅇㅈㅊㅋㅌㅍㅎㅏㅐㅑㅓㅔㅕㅖㅗㅘㅛㅜㅝㅞㅟㅠㅡㅢㅣ"
SYMBOLS = max(len(LETTERS), len(SOUNDS))

_NAMES = (
    "에이 비 씨 디 이 에프 지 에이치 아이 제이 케이 엘 엠 엔 오 피 큐 알 에스 티 유 브이 더블유 엑스 와이 제트 "
    "제로 원 투 쓰리 포 파이브 식스 세븐 에잇 나인"
)
NAMES = dict(zip(LETTERS[1:], _NAMES.split(), strict=True))
KOREAN_DIGITS = dict(zip("0123456789", "공일이삼사오육칠팔구", strict=True))

_UNITS = "zero one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = [
    *_UNITS.split(),
    *_TEENS.split(),
    *(ten + unit for ten in _TENS.split() for unit in ["", *_UNITS.split()[1:]]),
]
_NUMBER = re.compile("[1-9][0-9]|[0-9]")  # 1984 is nineteen eighty-four

_LETTER_CODES = {ord(letter): code for code, letter in enumerate(LETTERS)}
# What writers of one loanword do not agree on: 쥬얼리 and 주얼리, 플래쉬 and 플래시.
_ALIKE = str.maketrans("ㅆㅉㅒㅙㅚㄳㄵㄶㄺㄻㄼㄽㄾㄿㅀㅄ", "ㅅㅈㅖㅞㅞㄱㄴㄴㄱㅁㄹㄹㄹㅍㄹㅂ")
_WITHOUT_GLIDE = str.maketrans("ㅑㅕㅖㅛㅠ", "ㅏㅓㅔㅗㅜ")


def letters_of(latin: str) -> bytes:
    return latin.translate(_LETTER_CODES).encode()


def sounds_of(hangul: str) -> bytes:
    """A closing consonant is the same as an opening one, so where the syllables part is lost."""
    return hangul.translate(_sound_codes()).encode()


def symbols_in(word: bytes) -> Array:
    return np.frombuffer(word, np.uint8)


def joined(words: Sequence[bytes]) -> Array:
    """The symbols of many words, each followed by an edge."""
    return symbols_in(b"\0".join([*words, b""]))


def by_names(latin: str) -> str:
    """mptu gives 엠피티유."""
    return "".join(NAMES[letter] for letter in latin)


def readings(latin: str) -> list[str]:
    """The word itself, and with its numbers in English: 8seconds and eightseconds."""
    in_english = _NUMBER.sub(lambda number: _NUMBERS[int(number[0])], latin)
    return [latin] if in_english == latin else [latin, in_english]


@cache
def _sound_codes() -> dict[int, str]:
    codes = {ord(sound): code for code, sound in enumerate(SOUNDS)}
    closings = [final.translate(_ALIKE).translate(codes) for final in FINALS]
    table = {ord(" "): "\0"}
    for initial, vowel in product(INITIALS, VOWELS):
        opening = _opening(initial, vowel).translate(codes)
        first = ord(syllable_of(initial, vowel))
        table.update(enumerate((opening + closing for closing in closings), first))
    return table | {ord(digit): table[ord(name)] for digit, name in KOREAN_DIGITS.items()}


def _opening(initial: str, vowel: str) -> str:
    sounds = (initial + vowel).translate(_ALIKE)
    if sounds[0] in "ㅈㅊ":
        return sounds.translate(_WITHOUT_GLIDE)
    return sounds.removeprefix("ㅇ").replace("ㅅㅟ", "ㅅㅣ")
