"""Candidates for a word that was typed in another mode: on the wrong keyboard layout, or as initials."""

import math
import re
from collections.abc import Callable, Iterator

from malmoi.korean.jamo import LOOSE_VOWEL, is_korean
from malmoi.korean.keyboard import from_keys, keystrokes, to_keys
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.ranking import Candidate

_CONSONANTS = re.compile("[ㄱ-ㅎ]{2,}")
_MOST = 8


def hangul_for_latin(
    typed: str, collection: Collection, terms_of: Callable[[str], list[str]]
) -> Iterator[Candidate]:
    """wpwneh gives 제주도. Shift matters, but Caps Lock may be on, and a phone may capitalise the first letter."""
    for keys in dict.fromkeys(
        [typed, typed[0].lower() + typed[1:], typed.swapcase(), typed.lower()]
    ):
        word = from_keys(keys)
        if not is_korean(word):
            continue
        stem = collection.held_stem(word)
        terms = [stem] if stem else terms_of(word) if len(word) > 2 else []
        if count := min(map(collection.count, terms), default=0):
            features = {
                "keyboard": 1,
                "keyboard_one_syllable": len(word) == 1,
                "keyboard_capitals": typed.isupper(),
                "keyboard_length": math.log(len(typed) / 6),
                "frequency": collection.frequency(count),
            }
            yield Candidate(word, "keyboard", len(typed), terms, features)
            return


def latin_for_hangul(typed: str, collection: Collection) -> Iterator[Candidate]:
    """ㅜㅑㅏㄷ gives nike."""
    word = to_keys(typed).lower()
    if count := collection.count(word):
        is_well_formed = is_korean(typed)
        features = {
            "layout": 1,
            "layout_well_formed": is_well_formed,
            "layout_from_a_word": is_well_formed
            and not collection.dictionary.of(typed).has_unlisted_piece,
            "layout_loose_vowel": bool(LOOSE_VOWEL.search(typed)),
            "layout_length": math.log(len(word) / 6),
            "frequency": collection.frequency(count),
        }
        yield Candidate(word, "keyboard", len(typed), [word], features)


def are_initials(typed: str) -> bool:
    return bool(_CONSONANTS.fullmatch(keystrokes(typed)))


def words_for_initials(typed: str, collection: Collection) -> Iterator[Candidate]:
    """ㅈㅈㄷ gives 제주도."""
    letters = keystrokes(typed)
    for row in collection.by_initials.get(letters, [])[:_MOST]:
        features = {
            "initials": 1,
            "initials_length": math.log(len(letters) / 3),
            "initials_frequency": collection.frequency(int(collection.counts[row])),
            "initials_of_verb": collection.pos[row][:1] in ("V", "M"),
        }
        yield Candidate(
            collection.words[row], "initials", len(typed), [collection.words[row]], features
        )
