"""Words as sequences of sounds, and what it costs to confuse one sound with another.

An arbitrary slip costs about 1, and the confusions that people really make cost less. benchmarks/fit_confusions.py
counts those.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from malmoi.korean.jamo import FINALS, INITIALS, PAIRS, SYLLABLES, VOWELS, syllable_of, to_jamo
from malmoi.support.arrays import Array

# A closing consonant is a sound of its own. It is written here as the letter with a dot: ㄱ.
_CLOSING = [f"{final}." for final in FINALS[1:] if final not in PAIRS]
SOUNDS = ["end", *INITIALS, *VOWELS, *_CLOSING, *ascii_lowercase]
_CODE = {sound: code for code, sound in enumerate(SOUNDS)}
WEAK = 128  # added to a sound's code where the sound is easily left out or put in
NATS_PER_SLIP = 6.0  # a cost is the negative logarithm of a probability, divided by this
CONFUSIONS = Path(__file__).with_name("confusions.npz")

# Each group closes a syllable with one sound.
ALIKE_AT_THE_END = ["ㄱㄲㅋ", "ㄷㅅㅆㅈㅊㅌㅎ", "ㅂㅍ", "ㄴ", "ㄹ", "ㅁ"]
_LENGTHENING = "ㅏㅏ ㅓㅓ ㅗㅗ ㅗㅜ ㅛㅜ ㅜㅜ ㅠㅜ ㅔㅔ ㅔㅣ ㅐㅣ ㅣㅣ".split()

_PLAIN_CONSONANTS = str.maketrans("ㄲㅋㄸㅌㅃㅍㅎㅆㅉㅊㅈ", "ㄱㄱㄷㄷㅂㅂㅂㅅㅅㅅㅅ", VOWELS + "ㅇ")
_ENCODABLE = re.compile(f"[{SYLLABLES}a-z]+")
_DOUBLED = re.compile(r"(.)\1+")


def consonants(word: str) -> str:
    """A word's consonants, without the differences of tension, breath and length that loanwords vary in."""
    return _DOUBLED.sub(r"\1", to_jamo(word).translate(_PLAIN_CONSONANTS))


def encode(words: Sequence[str]) -> list[bytes]:
    """Each word's sounds, a byte each. The words hold only Hangul and lower-case Latin letters."""
    if not words:
        return []
    # All words at once, with code 0 ("end") before and after each.
    joined = "\0" + "\0".join(words) + "\0"
    codes = joined.translate(_spelling()).encode("ascii")
    after, before = _weak_after(), _weak_before()
    marked = [
        code + WEAK if code in after[previous] or following in before[code] else code
        for previous, code, following in zip(codes, codes[1:], codes[2:], strict=False)
    ]
    return bytes(marked).split(b"\0")


def sizes(word: str) -> list[int]:
    """The number of sounds in each character."""
    spelling = _spelling()
    return [len(spelling[ord(character)]) for character in word]


def slip_cost(typed: str, meant: str) -> float:
    """A rough cost for one pair of words: exact only where they differ in swapped sounds."""
    if not _ENCODABLE.fullmatch(typed + meant):
        return float(Levenshtein.distance(to_jamo(typed), to_jamo(meant)))
    typed_sounds, meant_sounds = encode([typed, meant])
    first = [code % WEAK for code in typed_sounds]
    second = [code % WEAK for code in meant_sounds]
    substitution = costs().substitution
    step_costs = []
    for step in Levenshtein.editops(first, second):
        if step.tag == "replace":
            step_costs.append(float(substitution[second[step.dest_pos], first[step.src_pos]]))
        else:
            step_costs.append(1.0)
    return sum(step_costs)


class Costs(NamedTuple):
    """By the sounds' codes."""

    substitution: Array  # a row for the sound that was meant, and a column for the typed one
    left_out: Array
    put_in: Array
    swap: float  # of two neighbouring sounds


@cache
def costs() -> Costs:
    with np.load(CONFUSIONS) as stored:
        substitution, left_out, put_in, swap = (stored[name] for name in Costs._fields)
    # The same whether a sound is weak or not.
    return Costs(np.tile(substitution, (2, 2)), left_out, put_in, float(swap))


@cache
def completion_costs(last_sound_is_loose: bool) -> Array:
    """The cost of each sound that a half-typed word still lacks: 냉장ㄱ lacks a vowel, and maybe a closing sound."""
    cost = costs().left_out.copy()
    if last_sound_is_loose:
        for sound in [*VOWELS, *_CLOSING]:
            cost[_CODE[sound]] = 0.1
            cost[_CODE[sound] + WEAK] = 0.1
    return cost


@cache
def _spelling() -> dict[int, str]:
    """For `str.translate`: from a letter or a syllable to the codes of its sounds."""
    spelling = {ord(letter): _spell(letter) for letter in INITIALS + VOWELS + ascii_lowercase}
    for letter, pair in PAIRS.items():
        if letter not in VOWELS:
            spelling[ord(letter)] = _spell(*pair)

    endings = []
    for final in FINALS:
        closing = [f"{letter}." for letter in PAIRS.get(final, final)]
        endings.append(_spell(*closing))

    plain = dict(zip("ㅑㅕㅛㅠㅖㅒ", "ㅏㅓㅗㅜㅔㅐ", strict=True))  # 쥬 sounds like 주
    for initial, vowel in product(INITIALS, VOWELS):
        heard = plain.get(vowel, vowel) if initial in "ㅈㅉㅊ" else vowel
        opening = _spell(initial, heard)
        # Syllables that differ only in their final are consecutive in Unicode.
        for code, ending in enumerate(endings, ord(syllable_of(initial, vowel))):
            spelling[code] = opening + ending
    return spelling


def _spell(*sounds: str) -> str:
    """A character per sound. An opening ㅇ is silent."""
    return "".join(chr(_CODE[sound]) for sound in sounds if sound != "ㅇ")


@cache
def _weak_after() -> list[set[int]]:
    """By the codes of two sounds: whether the second is weak after the first."""
    pairs: list[Sequence[str]] = list(_LENGTHENING)
    pairs += product(INITIALS, "ㅡ")
    pairs += [(letter, letter) for letter in ascii_lowercase]
    pairs += product(_CLOSING, _CLOSING)
    return _pair_table(pairs)


@cache
def _weak_before() -> list[set[int]]:
    """By the codes of two sounds: whether the first is weak before the second."""
    pairs = [("ㅂ.", "ㅃ")]
    for group in ALIKE_AT_THE_END:
        pairs += [(f"{closing}.", opening) for closing, opening in product(group, group)]
    pairs += product(["ㅅ.", "ㅎ."], INITIALS)
    pairs += product(["ㅎ."], VOWELS)
    return _pair_table(pairs)


def _pair_table(pairs: Iterable[Sequence[str]]) -> list[set[int]]:
    table: list[set[int]] = [set() for _ in range(WEAK)]
    for first, second in pairs:
        table[_CODE[first]].add(_CODE[second])
    return table
