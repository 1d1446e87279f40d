"""Whether a Korean word may be a Latin word written in Hangul, judged by their consonants."""

import re

from malmoi.korean.jamo import final_of, initials, is_korean

_OPENING = dict(zip("ㄱㄲㅋㄷㄸㅌㅂㅃㅍㅅㅆㅈㅉㅊㄴㄹㅁ", "kkktttpppsssssnlm", strict=True))
_CLOSING = dict(zip("ㄱㅅㅂㄴㅇㄹㅁ", "ktpnnlm", strict=True))
# The consonants that a Latin spelling may stand for; "-" is none.
_DIGRAPHS = {
    "ch": "sk",
    "sh": "s",
    "ph": "p",
    "th": "ts",
    "gh": "kp-",
    "ti": "ts",
    "tu": "ts",
    "ng": "n",
}
_LETTERS = {
    "b": "p",
    "v": "p",
    "p": "p",
    "f": "p",
    "c": "ks",
    "g": "ks",
    "k": "k",
    "q": "k",
    "x": "ks",
    "j": "s-",
    "d": "t",
    "t": "t",
    "s": "s",
    "z": "s",
    "l": "l",
    "r": "l-",
    "m": "m",
    "n": "n",
}
_LATIN = _DIGRAPHS | _LETTERS  # digraphs first, so that the pattern prefers them
_LATIN_SOUND = re.compile("|".join(_LATIN))
_VOWELS = re.compile("[aeiouy]+")


def sound_alike(korean: str, latin: str) -> bool:
    if len(korean) < 2 or not is_korean(korean):
        return False
    syllables = len(_VOWELS.findall(latin))
    if not syllables or not syllables - 1 <= len(korean) <= 2 * syllables + 2:
        return False
    korean_opens_with_vowel = initials(korean[0]) == "ㅇ"
    latin_opens_with_vowel = latin[0] in "aeiouyw"
    if korean_opens_with_vowel != latin_opens_with_vowel:
        return False
    heard = _heard_consonants(korean)
    return len(heard) >= 2 and _can_spell(latin, heard)


def _heard_consonants(korean: str) -> str:
    heard = ""
    for syllable in korean:
        heard += _OPENING.get(initials(syllable), "")
        heard += _CLOSING.get(final_of(syllable), "")
    return heard


def _can_spell(latin: str, heard: str) -> bool:
    """Follow every way in which the written consonants can make up the heard ones.

    Either side may double one.
    """
    places = {0}  # for each way, how many of the heard consonants it has made up
    previous_end = None
    for match in _LATIN_SOUND.finditer(latin.replace("x", "ks")):
        options = _LATIN[match[0]]
        touches_previous = match.start() == previous_end
        previous_end = match.end()

        reached = set()
        for at in places:
            is_written_twice = touches_previous and at > 0 and heard[at - 1] in options
            if "-" in options or is_written_twice:
                reached.add(at)
            if at < len(heard) and heard[at] in options:
                reached.add(at + 1)
                following = heard[at + 1 : at + 2]
                is_heard_twice = following == heard[at]
                if is_heard_twice or (match[0] == "ng" and following == "k"):
                    reached.add(at + 2)
        places = reached
    return len(heard) in places
