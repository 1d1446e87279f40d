"""Whether a Korean word may be a Latin word written in Hangul, judged by their consonants."""

import re

from malmoi.korean.jamo import final_of, initials, is_korean

_OPENING = dict(zip("ㄱㄲㅋㄷㄸㅌㅂㅃㅍㅅㅆㅈㅉㅊㄴㄹㅁ", "kkktttpppsssssnlm", strict=True))
_CLOSING = dict(zip("ㄱㅅㅂㄴㅇㄹㅁ", "ktpnnlm", strict=True))
# The consonants that a Latin spelling may stand for; "-" is none.
_LATIN = {
    **{
        "ch": "sk",
        "sh": "s",
        "ph": "p",
        "th": "ts",
        "gh": "kp-",
        "ti": "ts",
        "tu": "ts",
        "ng": "n",
    },
    **{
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
    },
    **{"d": "t", "t": "t", "s": "s", "z": "s", "l": "l", "r": "l-", "m": "m", "n": "n"},
}
_LATIN_SOUND = re.compile("|".join(_LATIN))
_VOWELS = re.compile("[aeiouy]+")


def sound_alike(korean: str, latin: str) -> bool:
    syllables = len(_VOWELS.findall(latin))
    if (
        len(korean) < 2
        or not is_korean(korean)
        or not syllables - 1 <= len(korean) <= 2 * syllables + 2
    ):
        return False
    if not syllables or (initials(korean[0]) == "ㅇ") != (latin[0] in "aeiouyw"):
        return False
    heard = "".join(_OPENING.get(initials(s), "") + _CLOSING.get(final_of(s), "") for s in korean)
    written = list(_LATIN_SOUND.finditer(latin.replace("x", "ks")))
    # Follow every way in which the written consonants can make up the heard ones; either side may double one.
    places = {0}
    for before, match in zip([None, *written], written, strict=False):
        sound, touches = match[0], before and before.end() == match.start()
        options = _LATIN[sound]
        stays = {
            at for at in places if "-" in options or (touches and at and heard[at - 1] in options)
        }
        moves = {at + 1 for at in places if at < len(heard) and heard[at] in options}
        extra = "k" if sound == "ng" else None
        places = (
            stays
            | moves
            | {at + 1 for at in moves if at < len(heard) and heard[at] in (heard[at - 1], extra)}
        )
    return len(heard) >= 2 and len(heard) in places
