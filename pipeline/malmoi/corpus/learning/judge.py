"""Decides whether a candidate is a word of the collection that Kiwi gets wrong."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from malmoi.corpus.learning.readings import Reading
from malmoi.korean.tags import COMMON_NOUN, NOUNS, PROPER_NOUN
from malmoi.korean.tails import TAILS
from malmoi.korean.terms import terms_of

# Shares of a word's occurrences.
_TOLERATED = 0.02  # that Kiwi may get wrong
_LEAST_CASED = 0.08  # that have a case particle, if it is a noun
_MOST_GRAMMAR = 0.25  # that may be another word with the same spelling: 가지 in 가지 않다
_LEAST_AS_NOUN = 0.5

# How many times likelier here than Kiwi expects, as a logarithm, a reading may be and still be grammar.
_SURPRISE = 7
_FEWEST_RUNS = 1_000_000  # in less text, chance alone makes a reading that surprising

_GRAMMAR = re.compile("[EJM]|X(SV|SA|SM|SN)|NP|NNB")
_SURE_ENDINGS = re.compile(
    ".(니다|[어아여에예해네세구고데지나래까]요|[어아여해네]용|[습읍]니당|는데|지만|으면|다면|해서|해도)$"
)
_VERB_NOUN = re.compile(r"(?:\S+/NN[GP] )?\S+/VV\S* ᆷ/E(?:TN|F)")  # 끈적임, 속당김
_NOUN_AND_SHORT_PARTICLE = re.compile(r"(?:\S+/NN[GP] )+./J\S+")
_NOMINALISED = re.compile(r"\S*/(?:V[VAX]|VCP|XS[VA])\S* (?:\S+/EP )?(?:기/ETN|[ᆷ음]/E(?:TN|F))$")
_MODIFIED_NOUN = re.compile(r".*/(?:ETM|MM) \S+/(?:NN[GP]|XSN)")

# How many times as often as it is written solid a word may be written with a space.
_MOST_SPACED_COMPOUND = 3
_MOST_SPACED_PHRASE = 0.3  # 붉은기 is a word, and 다른크림 a forgotten space


class Evidence(NamedTuple):
    word: str
    times: int  # alone, or before a particle or the copula
    bare: int
    cased: int
    cases: int
    listed: int
    unlisted: int
    as_name: int
    readings: list[Reading]  # those in which it is not one noun


class Verdict(NamedTuple):
    tag: str
    times: int
    parts: list[str]  # the nouns that Kiwi mostly cuts it into
    most_spaced: float


@dataclass(frozen=True)
class Judge:
    runs: int
    has_particles: bool  # it is prose, not titles
    counts: Mapping[str, int]  # of every candidate
    user_words: frozenset[str]

    def __call__(self, evidence: Evidence) -> Verdict | None:
        word = evidence.word
        readings = evidence.readings
        total = evidence.listed + evidence.unlisted + _times(readings)
        forms = {form for reading in readings for form, _ in reading.morphemes}
        if word in self.user_words or not self.user_words.isdisjoint(forms):
            return None
        if _SURE_ENDINGS.search(word):
            return None

        joined = [reading for reading in readings if _nouns_of(reading) == [word]]
        wrong = [reading for reading in readings if reading not in joined]
        compounds = [reading for reading in wrong if "".join(_nouns_of(reading)) == word]
        takes_cases = evidence.cases > 1 and evidence.cased >= _LEAST_CASED * evidence.times
        # A compound may mostly stand bare, in headlines and before a bracket: 금융위원회(위원장 …)는.
        takes_cases |= evidence.cases > 1 and _times(compounds) > _LEAST_AS_NOUN * total
        grammar = [
            reading
            for reading in wrong
            if not (takes_cases and reading in compounds) and self._is_grammar(reading, takes_cases)
        ]
        if evidence.unlisted + _times(wrong) - _times(grammar) <= _TOLERATED * total:
            return None
        if _times(grammar) > _MOST_GRAMMAR * total or self._is_noun_and_tail(evidence, takes_cases):
            return None

        if not takes_cases:
            as_one_noun = evidence.listed + evidence.unlisted + _times(joined)
            has_a_case = evidence.cased > _TOLERATED * evidence.times
            is_noun_in_prose = has_a_case and as_one_noun >= _LEAST_AS_NOUN * total
            stands_alone = 2 * evidence.bare > evidence.times
            if not stands_alone or (self.has_particles and not is_noun_in_prose):
                return None

        phrases = [reading for reading in wrong if _MODIFIED_NOUN.fullmatch(_spelt(reading))]
        is_phrase = self.has_particles and 2 * _times(phrases) > total
        most_spaced = total * (_MOST_SPACED_PHRASE if is_phrase else _MOST_SPACED_COMPOUND)
        parts = _parts(word, [r for r in readings if r in (*compounds, *joined)], wrong, total)
        names = evidence.as_name + _times(r for r in readings if r.morphemes[0][1] == PROPER_NOUN)
        return Verdict(PROPER_NOUN if 2 * names > total else COMMON_NOUN, total, parts, most_spaced)

    def _is_grammar(self, reading: Reading, takes_cases: bool) -> bool:
        """An inflection, a function word or a phrase without its space, about as common as Kiwi expects."""
        tags = [tag for _, tag in reading.morphemes]
        if tags != ["IC"] and not any(map(_GRAMMAR.match, tags)):
            return False
        if "Z_CODA" in tags and not self.has_particles:
            return False  # a playful last consonant, as in 좋아욧, belongs to chat: 커버낫 has none
        spelt = _spelt(reading)
        if takes_cases:
            is_noun_and_particle = _NOUN_AND_SHORT_PARTICLE.fullmatch(
                spelt
            )  # 앰프 + ㄹ, yet 앰플을
            # Its spacing decides.
            is_descriptive = "/ETM" in spelt and _MODIFIED_NOUN.fullmatch(spelt)
            if is_noun_and_particle or is_descriptive or _VERB_NOUN.fullmatch(spelt):
                return False
        if self.has_particles and (
            _NOMINALISED.search(spelt) or (len(tags) > 1 and tags[-1] == "NNB")
        ):
            return True  # these are made from any word, and take particles too
        share = reading.times / max(self.runs, _FEWEST_RUNS)
        return math.log(share) - reading.score < _SURPRISE

    def _is_noun_and_tail(self, evidence: Evidence, takes_cases: bool) -> bool:
        """세럼이 is, beside a commoner 세럼. 발렌시아가 is not, since 발렌시아 hardly stands without it."""
        word = evidence.word
        for cut in range(2, len(word)):
            tail = TAILS.get(word[cut:])
            if tail is None or not tail.may_follow(word[cut - 1]):
                continue
            if takes_cases and not tail.takes_more:  # 곰돌이를
                continue
            if self.counts.get(word[:cut], 0) >= 2 * evidence.bare:
                return True
        return False


def _parts(word: str, in_nouns: list[Reading], wrong: list[Reading], total: int) -> list[str]:
    """The nouns that Kiwi mostly cuts it into or, failing that, the one that it sees at its end: 아 + 이 + 크림."""
    if _times(in_nouns) > _MOST_GRAMMAR * total:
        return [form for form, _ in in_nouns[0].morphemes]
    if wrong and 2 * wrong[0].times > total:
        head, tag = wrong[0].morphemes[-1]
        if tag == COMMON_NOUN and word.endswith(head) and 2 <= len(head) <= len(word) - 2:
            return [word.removesuffix(head), head]
    return []


def _times(readings: Iterable[Reading]) -> int:
    return sum(reading.times for reading in readings)


def _spelt(reading: Reading) -> str:
    return " ".join(map("/".join, reading.morphemes))


def _nouns_of(reading: Reading) -> list[str]:
    """Its terms, if they are all nouns."""
    terms = terms_of(reading.morphemes)
    are_nouns = reading.is_aligned and all(term.pos in NOUNS for term in terms)
    return [term.text for term in terms] if are_nouns else []
