"""Candidates that sound like the typed word, or lie a slip of the finger away."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import OSA

from malmoi.korean.jamo import LOOSE_VOWEL, final_of, initials, is_korean, to_jamo
from malmoi.korean.keyboard import compose, keystrokes
from malmoi.korean.particles import agreeing, stems_of
from malmoi.korean.sounds import consonants, encode, looks_foreign
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.ranking import Candidate

_MOST = 6  # candidates for each reading
_BEAM = 0.8
_VIA_VARIANT = 0.3  # what it costs to go on from a rare spelling to the usual one
_LEAST_COST = 0.1  # of a different spelling with the same sounds
_SELDOM = -9.5  # a frequency
_ENDING = re.compile(
    "(?P<verb>.{2,}?)(?:다|는|은|고|게|지|어|어요|아요|었다|았다|었어요|았어요|습니다|네요|던|음)"
    "|(?P<root>.{2,}?)(?:한|함|해|해요|했다|했어요|합니다)"
)


class _Reading(NamedTuple):
    """One way to take a typed word apart: `before` and `after` stay, and `middle` is looked up."""

    before: str
    middle: str
    after: str
    length: int  # what a candidate replaces
    dictionary_ending: str = ""  # for a verb: 다 or 하다, which stands for `after` in the look-up


class Spelling:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._dictionary = collection.dictionary

    def candidates(self, typed: str, noun_length: int) -> list[Candidate]:
        """`noun_length` is where Kiwi thinks that the particles and endings begin."""
        found: dict[str, Candidate] = {}
        for reading in self._readings(typed, noun_length):
            # Only where the whole has no close spelling is a part of it looked up.
            is_part = (
                len(reading.before + reading.middle) < reading.length
                and not reading.dictionary_ending
            )
            if (reading.before or is_part) and any(c.features["cost"] < 1 for c in found.values()):
                continue
            if self._collection.count(reading.middle + reading.dictionary_ending):
                continue
            for candidate in self._near(typed, reading):
                candidate.features["unexpected_particle"] = candidate.length < noun_length
                candidate.features["unexpected_whole"] = candidate.length > noun_length
                rival = found.setdefault(candidate.word, candidate)
                if candidate.features["cost"] < rival.features["cost"]:
                    found[candidate.word] = candidate
        return list(found.values())

    def _readings(self, typed: str, noun_length: int) -> Iterator[_Reading]:
        stems = [typed, typed[:noun_length]] if noun_length > 1 else [typed]
        stems += [
            stem
            for stem in stems_of(typed)
            if agreeing(stem, typed[len(stem) :]) == typed[len(stem) :]
        ]
        for stem in dict.fromkeys(stems):
            yield _Reading("", stem, "", len(stem))
        if match := _ENDING.fullmatch(typed):
            stem = match["verb"] or match["root"]
            yield _Reading(
                "", stem, typed[len(stem) :], len(typed), "다" if match["verb"] else "하다"
            )
        noun, count = typed[:noun_length], self._collection.count
        cuts = range(2, len(noun) - 2) if not noun.isascii() else range(0)
        if cut := max((cut for cut in cuts if count(noun[:cut]) > 1), default=0):
            yield _Reading(noun[:cut], noun[cut:], "", len(noun))
        if cut := min((cut + 1 for cut in cuts if count(noun[cut + 1 :]) > 1), default=0):
            yield _Reading("", noun[:cut], noun[cut:], len(noun))

    def _near(self, typed: str, reading: _Reading) -> Iterator[Candidate]:
        collection, ending = self._collection, reading.dictionary_ending
        middle = (
            compose(keystrokes(reading.middle))
            if LOOSE_VOWEL.search(reading.middle)
            else reading.middle
        )
        is_latin = middle.isascii()
        is_malformed = not is_latin and not is_korean(middle)
        (sounds,) = encode([middle + ending])
        budget = (
            min(0.45 + 0.2 * len(sounds), 2.0)
            if not (is_latin or ending)
            else min(0.2 * len(sounds), 1.25)
        )
        half_typed = "ㄱ" <= middle[-1] <= "ㅎ"
        near = dict(collection.trie.near(sounds, budget, _BEAM, half_typed=half_typed)[:_MOST])
        usual = {row: collection.usual_spelling(row) for row in list(near)[:3] if near[row] < 1.2}
        costs = near | {
            to: min(near.get(to, math.inf), near[row] + _VIA_VARIANT)
            for row, to in usual.items()
            if to != row
        }
        for row, cost in costs.items():
            term = collection.words[row]
            new = term.removesuffix(ending)
            if new == reading.middle or term.isascii() != is_latin:
                continue
            if (collection.pos[row][:1] == "V") != bool(
                ending
            ):  # a verb is offered with the typed ending, or not at all
                continue
            if ending and (new in (term, "") or not _inflect_alike(new, middle)):
                continue
            cost, count = max(cost, _LEAST_COST), int(collection.counts[row])
            features: dict[str, float] = {
                "spelling": 1,
                "cost": cost,
                "cost_per_sound": 6 * cost / len(sounds),
                "frequency": collection.frequency(count),
                "has_usual_spelling": usual.get(row, row) != row,
                "is_usual_spelling": cost < near.get(row, math.inf),
                "keystrokes": min(
                    OSA.distance(spell(new), spell(middle)) for spell in (keystrokes, to_jamo)
                ),
                "one_holds_the_other": not is_malformed and (new in middle or middle in new),
            }
            if is_latin:
                features |= {"latin": 1, "latin_length": math.log(len(middle) / 6)}
            elif is_malformed:
                features |= {"loose_jamo": 1, "loose_jamo_inside": not is_korean(middle[:-1])}
            else:
                features |= self._as_korean(typed, reading, term, collection.pos[row], cost)
                # In a large collection, a word that is seen once or twice is often a slip itself.
                features["may_be_a_slip"] = min(max(_SELDOM - features["frequency"], 0), 1.5)
            terms = [
                part for part in (reading.before, term, "" if ending else reading.after) if part
            ]
            yield Candidate(
                reading.before + new + reading.after, "spelling", reading.length, terms, features
            )

    def _as_korean(
        self, typed: str, reading: _Reading, term: str, pos: str, cost: float
    ) -> dict[str, float]:
        as_typed = self._dictionary.of(
            reading.middle + (reading.after if reading.dictionary_ending else "")
        )
        offered = self._dictionary.of(term)
        is_noun = as_typed.entry is not None and len(as_typed.tags) == 1
        is_foreign = looks_foreign(term) or looks_foreign(reading.middle)
        # Two spellings of one word are used alike (쥬스, 주스); two words that only look alike are not (모텔, 모델).
        (similarity,) = (
            self._dictionary.similarities(reading.middle, [term]) if is_noun else [math.nan]
        )
        return {
            "syllables": math.log(len(reading.middle) / 3),
            "one_syllable": len(reading.middle) == 1 or len(term) == 1,
            "typed_strangeness": min(-as_typed.log_prob, 40) / 5 - 4,
            "typed_pieces": min(len(as_typed.tags), 4) - 1,
            "typed_is_listed_name": is_noun and as_typed.tags[0] == "NNP",
            "typed_is_listed_word": is_noun and as_typed.tags[0] != "NNP",
            "typed_is_unlisted": as_typed.has_unlisted_piece,
            "offered_strangeness": min(-offered.log_prob, 30) / 5 - 3,
            "offered_is_name": pos == "NNP" or offered.tags[:1] == ("NNP",),
            "offered_is_listed": offered.entry is not None,
            "offered_is_loanword": looks_foreign(term),
            "offered_is_native": looks_foreign(reading.middle) and not looks_foreign(term),
            "same_initials": initials(term) == initials(reading.middle),
            "used_alike": 0 if math.isnan(similarity) else 5 * (similarity - 0.7),
            "same_sound": cost < 0.4,
            "loanword": is_foreign,
            "same_length": len(term) == len(reading.middle),
            "consonants_changed": OSA.distance(
                consonants(term), consonants(reading.middle + reading.dictionary_ending)
            ),
            "loanword_keystrokes": is_foreign
            * OSA.distance(to_jamo(term), to_jamo(reading.middle)),
            "listed_loanword": is_foreign and is_noun,
            "part_of_compound": len(reading.before + reading.middle) < reading.length
            and not reading.dictionary_ending,
            "verb": bool(reading.dictionary_ending),
        }


def _inflect_alike(first: str, second: str) -> bool:
    """The typed ending is kept, so both stems must end in a consonant, or both in a vowel."""
    return bool(final_of(first[-1])) == bool(final_of(second[-1]))
