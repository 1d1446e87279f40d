"""Words as sequences of sounds, and what it costs to confuse one sound with another.

A cost of 1 is an arbitrary slip. The confusions that Koreans really make cost less.
"""

import re
from collections.abc import Iterable, Sequence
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
# Each group closes a syllable with one sound.
_ALIKE_AT_THE_END = ["ㄱㄲㅋ", "ㄷㅅㅆㅈㅊㅌㅎ", "ㅂㅍ", "ㄴ", "ㄹ", "ㅁ"]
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
    if not words:
        return []
    # All words at once, with code 0 ("end") before and after each.
    joined = "\0" + "\0".join(words) + "\0"
    codes = np.frombuffer(joined.translate(_spelling()).encode("ascii"), np.uint8)
    previous = codes[:-2]
    current = codes[1:-1]
    following = codes[2:]
    is_weak = _weak_after()[previous, current] | _weak_before()[current, following]
    return (current + is_weak * np.uint8(WEAK)).tobytes().split(b"\0")


def slip_cost(typed: str, meant: str) -> float:
    """A rough cost for one pair of words: exact only where they differ in swapped sounds."""
    if not _ENCODABLE.fullmatch(typed + meant):
        return float(Levenshtein.distance(to_jamo(typed), to_jamo(meant)))
    typed_sounds, meant_sounds = encode([typed, meant])
    first = [code % WEAK for code in typed_sounds]
    second = [code % WEAK for code in meant_sounds]
    substitution, _ = costs()
    step_costs = []
    for step in Levenshtein.editops(first, second):
        if step.tag == "replace":
            step_costs.append(float(substitution[first[step.src_pos], second[step.dest_pos]]))
        else:
            step_costs.append(1.0)
    return sum(step_costs)


@cache
def costs() -> tuple[Array, Array]:
    """By code: the cost of one sound for another, and of leaving one out or putting it in."""
    substitution = np.tile(_substitution_costs(), (2, 2))  # the same whether a sound is weak or not
    gap = np.full(2 * WEAK, _WEAK_COST, dtype=np.float32)
    gap[: len(_SOUNDS)] = [1.0 if sound in INITIALS else 0.85 for sound in _SOUNDS]
    return substitution, gap


def _substitution_costs() -> Array:
    table = np.full((WEAK, WEAK), 1.2, dtype=np.float32)

    def confuse(sounds: Sequence[str], cost: float) -> None:
        for a, b in combinations([_CODE[sound] for sound in sounds], 2):
            table[a, b] = table[b, a] = min(table[a, b], cost)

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
    np.fill_diagonal(table, 0)
    return table


@cache
def completion_costs(last_sound_is_loose: bool) -> Array:
    """The cost of each sound that a half-typed word still lacks: 냉장ㄱ lacks a vowel, and maybe a closing sound."""
    _, gap = costs()
    cost = gap.copy()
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
def _weak_after() -> Array:
    """By the codes of two sounds: whether the second is weak after the first."""
    pairs: list[Sequence[str]] = list(_LENGTHENING)
    pairs += product(INITIALS, "ㅡ")
    pairs += [(letter, letter) for letter in ascii_lowercase]
    pairs += product(_CLOSING, _CLOSING)
    return _pair_table(pairs)


@cache
def _weak_before() -> Array:
    """By the codes of two sounds: whether the first is weak before the second."""
    pairs = [("ㅂ.", "ㅃ")]
    for group in _ALIKE_AT_THE_END:
        pairs += [(f"{closing}.", opening) for closing, opening in product(group, group)]
    pairs += product(["ㅅ.", "ㅎ."], INITIALS)
    pairs += product(["ㅎ."], VOWELS)
    return _pair_table(pairs)


def _pair_table(pairs: Iterable[Sequence[str]]) -> Array:
    table = np.zeros((WEAK, WEAK), dtype=bool)
    for first, second in pairs:
        table[_CODE[first], _CODE[second]] = True
    return table
