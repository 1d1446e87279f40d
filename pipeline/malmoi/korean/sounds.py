"""Words as sequences of sounds, and what it costs to confuse one sound with another.

A cost of 1 is an arbitrary slip. The confusions that Koreans really make cost less.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import combinations, product
from string import ascii_lowercase

import numpy as np
from rapidfuzz.distance import Levenshtein

from malmoi.korean.jamo import FINALS, INITIALS, PAIRS, SYLLABLES, VOWELS, syllable_of, to_jamo
from malmoi.korean.keyboard import from_keys, neighbouring_keys
from malmoi.support.arrays import Array

# A closing consonant is a sound of its own. It is written here as the letter with a dot: ㄱ.
_CLOSING = [f"{final}." for final in FINALS[1:] if final not in PAIRS]
_SOUNDS = ["end", *INITIALS, *VOWELS, *_CLOSING, *ascii_lowercase]
_CODE = {sound: code for code, sound in enumerate(_SOUNDS)}
WEAK = 128  # added to a sound's code where the sound is easily left out or put in
SWAP_COST = 0.6  # of two neighbouring sounds

_CONFUSIONS = {
    0.2: "ㅐㅔ ㅒㅖ ㅚㅙㅞ",
    0.25: "ㄱㄲ ㄷㄸ ㅂㅃ ㅅㅆ ㅈㅉ",
    0.35: "ㄲㅋ ㄸㅌ ㅃㅍ ㅉㅊ ㅔㅖ ㅐㅒ ㅢㅣ ㅞㅖ",
    0.45: "ㅏㅓ ㅓㅗ ㅏㅐ ㅑㅕ ㅕㅛ ㅘㅝ ㅘㅙ ㅝㅞ ㅟㅣ ㅔㅣ",
    0.5: "ㅏㅑ ㅓㅕ ㅗㅛ ㅜㅠ ㅗㅜ ㅜㅡ ㅢㅡ ㅍㅎ ㅆㅊ ㅐㅖ ㅙㅖ",
    0.55: "ㄱㅋ ㄷㅌ ㅂㅍ ㅈㅊ ㅓㅔ ㅓㅡ ㅝㅗ ㅝㅓ ㄴ.ㅇ.",
    0.6: "ㅅㅈ ㅅㅊ ㄴㄹ ㅡㅣ ㅘㅏ ㅑㅐ ㅕㅖ ㅢㅔ ㅞㅔ ㅚㅔ ㅙㅐ ㅟㅠ ㅘㅞ ㄴ.ㅁ.",
    0.65: "ㅏㅔ ㅓㅐ ㅓㅜ ㅏㅗ ㅔㅡ ㅓㅑ ㅏㅕ ㅗㅕ ㅕㅠ ㅁ.ㅇ.",
    0.7: "ㅗㅡ ㅐㅣ ㅓㅣ ㅏㅡ ㅕㅔ ㅋㅊ ㄱㅈ ㄱ.ㅇ. ㅂ.ㅁ. ㅅ.ㄴ. ㄴ.ㄹ. aeiouy ck cs sz",
}
_ALIKE_AT_THE_END = [
    "ㄱㄲㅋ",
    "ㄷㅅㅆㅈㅊㅌㅎ",
    "ㅂㅍ",
    "ㄴ",
    "ㄹ",
    "ㅁ",
]  # each group closes a syllable with one sound
_NEIGHBOUR_COST = 0.8
_WEAK_COST = 0.35
_LENGTHENING = "ㅏㅏ ㅓㅓ ㅗㅗ ㅗㅜ ㅛㅜ ㅜㅜ ㅠㅜ ㅔㅔ ㅔㅣ ㅐㅣ ㅣㅣ".split()

_PLAIN_CONSONANTS = str.maketrans("ㄲㅋㄸㅌㅃㅍㅎㅆㅉㅊㅈ", "ㄱㄱㄷㄷㅂㅂㅂㅅㅅㅅㅅ", VOWELS + "ㅇ")
_ENCODABLE = re.compile(f"[{SYLLABLES}a-z]+")
_DOUBLED = re.compile(r"(.)\1+")

# Sino-Korean words and names have few of the syllables that loanwords are made of.
_FOREIGN = re.compile(
    "[ㅋㄲㄸㅃㅉㅆ][ㅏ-ㅣ]|[ㄴㄷㄹㅁㅂㅅㅈㅊㅌㅍ]ㅡ(?![ㄱㄴㅂㅇ](?![ㅏ-ㅣ]))|[ㄴㄷㄹㅁㅂㅇㅌㅍㅎ]ㅔ|[ㄴㄹㅁㅌㅍ]ㅓ|[ㄷㅌ]ㅣ"
    "|ㅔ[ㄱ-ㅎ](?![ㅏ-ㅣ])|ㅐ[ㄴㄹㅁㅂㅅ](?![ㅏ-ㅣ])|ㄹㄹ|ㅅ[ㅑㅕㅛㅠㅖ]|[ㅈㅊ][ㅑㅕㅛㅠ]|ㅇㅞ"
)


def looks_foreign(word: str) -> bool:
    return bool(_FOREIGN.search(to_jamo(word)))


def consonants(word: str) -> str:
    """A word's consonants, without the differences of tension, breath and length that loanwords vary in."""
    return _DOUBLED.sub(r"\1", to_jamo(word).translate(_PLAIN_CONSONANTS))


def encode(words: Sequence[str]) -> list[bytes]:
    """Each word's sounds, a byte each. The words hold only Hangul and lower-case Latin letters."""
    spelling, weak_after, weak_before = _encoding()
    codes = np.frombuffer(
        "".join(["\0", "\0".join(words), "\0"]).translate(spelling).encode("ascii"), np.uint8
    )
    weak = weak_after[codes[:-2], codes[1:-1]] | weak_before[codes[1:-1], codes[2:]]
    return (codes[1:-1] + weak * np.uint8(WEAK)).tobytes().split(b"\0") if words else []


def slip_cost(typed: str, meant: str) -> float:
    """A rough cost for one pair of words: exact only where they differ in swapped sounds."""
    if not _ENCODABLE.fullmatch(typed + meant):
        return float(Levenshtein.distance(to_jamo(typed), to_jamo(meant)))
    first, second = ([code % WEAK for code in sounds] for sounds in encode([typed, meant]))
    steps = Levenshtein.editops(first, second)
    return sum(
        float(costs()[0][first[s.src_pos], second[s.dest_pos]]) if s.tag == "replace" else 1.0
        for s in steps
    )


@cache
def costs() -> tuple[Array, Array]:
    """By code: the cost of one sound for another, and of leaving one out or putting it in."""
    swap = np.full((WEAK, WEAK), 1.2, dtype=np.float32)

    def confuse(sounds: Sequence[str], cost: float) -> None:
        for a, b in combinations([_CODE[sound] for sound in sounds], 2):
            swap[a, b] = swap[b, a] = min(swap[a, b], cost)

    confuse(VOWELS, 1.0)
    for cost, groups in _CONFUSIONS.items():
        for group in groups.split():
            confuse(re.findall(r".\.?", group), cost)
    for group in _ALIKE_AT_THE_END:
        confuse([f"{letter}." for letter in group], 0.25)
        for closing, opening in product(group, group):
            confuse([f"{closing}.", opening], 0.15 if closing == opening else 0.3)
    for keys in neighbouring_keys():
        letters = [from_keys(key) for key in keys]
        confuse(keys, _NEIGHBOUR_COST)
        confuse(letters, _NEIGHBOUR_COST)
        confuse([f"{letter}." for letter in letters if letter in FINALS], _NEIGHBOUR_COST)
    np.fill_diagonal(swap, 0)
    gap = np.full(2 * WEAK, _WEAK_COST, dtype=np.float32)
    gap[: len(_SOUNDS)] = [1.0 if sound in INITIALS else 0.85 for sound in _SOUNDS]
    return np.tile(swap, (2, 2)), gap


@cache
def completion_costs(last_sound_is_loose: bool) -> Array:
    """The cost of each sound that a half-typed word still lacks: 냉장ㄱ lacks a vowel, and maybe a closing sound."""
    cost = costs()[1].copy()
    for sound in [*VOWELS, *_CLOSING] if last_sound_is_loose else []:
        cost[[_CODE[sound], _CODE[sound] + WEAK]] = 0.1
    return cost


@cache
def _encoding() -> tuple[dict[int, str], Array, Array]:
    def spell(*sounds: str) -> str:
        return "".join(
            chr(_CODE[sound]) for sound in sounds if sound != "ㅇ"
        )  # an opening ㅇ is silent

    spelling = {ord(letter): spell(letter) for letter in INITIALS + VOWELS + ascii_lowercase}
    spelling |= {
        ord(letter): spell(*pair) for letter, pair in PAIRS.items() if letter not in VOWELS
    }
    plain = dict(zip("ㅑㅕㅛㅠㅖㅒ", "ㅏㅓㅗㅜㅔㅐ", strict=True))  # 쥬 sounds like 주
    endings = {
        final: spell(*(f"{letter}." for letter in PAIRS.get(final, final))) for final in FINALS
    }
    for initial, vowel in product(INITIALS, VOWELS):
        opening = spell(initial, plain.get(vowel, vowel) if initial in "ㅈㅉㅊ" else vowel)
        spelling |= dict(
            enumerate((opening + end for end in endings.values()), ord(syllable_of(initial, vowel)))
        )

    after: list[Sequence[str]] = [
        *_LENGTHENING,
        *product(INITIALS, "ㅡ"),
        *zip(ascii_lowercase, ascii_lowercase, strict=True),
    ]
    after += product(_CLOSING, _CLOSING)
    before: list[Sequence[str]] = [
        (f"{a}.", b) for group in _ALIKE_AT_THE_END for a, b in product(group, group)
    ]
    before += [*product(["ㅅ.", "ㅎ."], INITIALS), *product(["ㅎ."], VOWELS), ("ㅂ.", "ㅃ")]
    tables = np.zeros((2, WEAK, WEAK), dtype=bool)
    for table, pairs in zip(tables, (after, before), strict=True):
        for first, second in pairs:
            table[_CODE[first], _CODE[second]] = True
    return spelling, tables[0], tables[1]
